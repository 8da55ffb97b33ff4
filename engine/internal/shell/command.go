package shell

import (
	"errors"
	"path"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

var (
	shells = []string{"sh", "bash", "ash", "dash"}
	// otherInterpreter matches the first line of a script that is not for a shell.
	otherInterpreter = regexp.MustCompile(`^#!.*\b(python|perl|ruby|node|php)`)
)

// command runs a simple command: in the shell if it is a function or built in, and else in a child.
func (t *Turn) command(p *process, in *instruction) error {
	e := t.expander(p)
	call, isCall := in.node.(*syntax.CallExpr)
	if !isCall {
		t.declare(e, in.node.(*syntax.DeclClause))
		p.captures, p.status, p.guessed = nil, 0, false
		return e.err
	}
	argv := e.fields(call.Args)
	_, isFunction := p.functions[first(argv)]
	for _, assign := range call.Assigns {
		t.assign(e, assign, len(argv) > 0 && !isFunction)
	}
	substituted := len(p.captures) > 0
	if p.captures = nil; e.err != nil {
		return e.err
	}
	if len(argv) == 0 {
		if !substituted {
			p.status, p.guessed = 0, false
		}
		return nil
	}
	if p.options.trace {
		if _ = t.write(p, 2, "+ "+strings.Join(argv, " ")+"\n"); p.ended { // a trace that is lost stops nothing
			return nil
		}
	}
	// exit and return hand the last status on, and with it whether that was a guess.
	p.guessed = e.guessed || p.guessed && len(argv) == 1 && (argv[0] == "exit" || argv[0] == "return")
	return t.dispatch(p, argv, in.place)
}

func first(words []string) string {
	if len(words) == 0 {
		return ""
	}
	return words[0]
}

func (t *Turn) dispatch(p *process, argv []string, at place) error {
	if body, found := p.functions[argv[0]]; found {
		err := p.enter(called, body, at)
		if err == nil {
			p.params = slices.Concat(p.params[:1], argv[1:])
		}
		return err
	}
	if control, found := controls[argv[0]]; found {
		err := control(t, p, argv[1:], at)
		p.temporary = nil
		return err
	}
	tool := builtins[argv[0]]
	if tool == nil && p.native() {
		if tool = t.system.Find(argv[0]).Tool; tool == nil {
			tool = tools[argv[0]]
		}
	}
	if tool != nil {
		p.call, p.tool = argv, tool
		return nil
	}
	if at.tail && len(p.traps) == 0 {
		t.exec(p, argv)
		return nil
	}
	child, err := t.fork(p, p.last && at.last)
	if p.temporary = nil; err == nil {
		child.argv, child.unstarted, p.children = argv, true, []int{child.pid}
	}
	return err
}

// exec has a process run a command in place of what it ran.
func (t *Turn) exec(p *process, argv []string) {
	t.Work += 2
	p.argv = argv
	p.become(nil, argv)
	name := path.Base(argv[0])
	if f, err := t.system.Stat(p.resolve(argv[0])); err == nil && !f.Directory && strings.Contains(argv[0], "/") {
		t.runScript(p, f.Text, argv, false)
		return
	}
	switch found := t.system.Find(argv[0]); {
	case found.Missing && !p.guessed, strings.HasPrefix(name, "@"):
		if t.complain(p, argv[0]+": not found"); !p.ended {
			t.end(p, 127)
		}
	case found.Program != nil:
		p.program = found.Program
	case found.Tool != nil:
		p.call, p.tool = argv, found.Tool
	case slices.Contains(shells, name):
		t.startShell(p, argv)
	case tools[name] != nil:
		p.call, p.tool = argv, tools[name]
	case builtins[name] != nil:
		p.call, p.tool = argv, builtins[name]
	default:
		t.guess(p, name)
	}
}

// guess stands in for a whole process that is not modelled.
func (t *Turn) guess(p *process, what string) {
	t.system.Assume(p.job, what)
	if p.guessed, t.changed = true, true; p.last {
		p.become(t.system.StandIn(), p.argv)
		return
	}
	p.become(nil, p.argv)
	p.call, p.tool = p.argv, func(*Call) int { return 0 }
	// It may be what takes the time in a loop, which would otherwise seem to burn CPU.
	if p.job == MainJob && t.Looping() {
		p.wake = t.system.Now() + guessedLap
	}
}

func (t *Turn) startShell(p *process, argv []string) {
	var chosen options
	operands, letters := chosen.parse(argv[1:])
	switch {
	case strings.Contains(letters, "c") && len(operands) > 0:
		params := operands[1:]
		if len(params) == 0 {
			params = argv[:1]
		}
		t.runScript(p, operands[0], params, true)
	case len(operands) > 0 && !strings.Contains(letters, "s"):
		switch f, err := t.system.Stat(p.resolve(operands[0])); {
		case errors.Is(err, ErrUnknown):
			t.guess(p, operands[0])
		case err != nil:
			p.program = quittingProgram
			t.fail(p, errors.New("can't open '"+operands[0]+"': "+err.Error()), place{})
		default:
			t.runScript(p, f.Text, operands, false)
		}
	default:
		p.become(readingProgram, slices.Concat(argv[:1], operands))
		stdin := t.pipeOf(p.fds[0])
		p.interactive = strings.Contains(letters, "i") || p.tty && stdin != nil && stdin.fed
	}
	if !p.native() {
		p.options = chosen
	}
}

func (t *Turn) runScript(p *process, script string, params []string, replaces bool) {
	if otherInterpreter.MatchString(script) || script == "" && !replaces {
		t.guess(p, params[0])
		return
	}
	program, err := t.compile(script, replaces)
	if what, is := errors.AsType[unmodelled](err); is {
		t.guess(p, string(what))
	} else if err != nil {
		p.become(quittingProgram, params)
		t.fail(p, err, place{})
	} else {
		p.become(program, params)
	}
}

// parse takes the options of sh and of set. It returns the operands, and the letters that were given.
func (o *options) parse(args []string) (operands []string, letters string) {
	for len(args) > 0 && len(args[0]) > 1 && strings.ContainsAny(args[0][:1], "-+") {
		word, on := args[0], args[0][0] == '-'
		if args = args[1:]; word == "--" {
			return args, letters + "-"
		} else if word[1] == '-' {
			continue
		}
		letters += word[1:]
		names := strings.Split(word[1:], "")
		if strings.Contains(word, "o") && len(args) > 0 {
			names, args = append(names, args[0]), args[1:]
		}
		for _, name := range names {
			switch name {
			case "e", "errexit":
				o.exitOnError = on
			case "u", "nounset":
				o.noUnset = on
			case "x", "xtrace":
				o.trace = on
			case "pipefail":
				o.pipeFail = on
			}
		}
	}
	return args, letters
}
