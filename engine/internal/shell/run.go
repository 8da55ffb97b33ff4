package shell

import (
	"errors"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// step has a process do one thing, and reports whether it could.
func (t *Turn) step(p *process) bool {
	now := t.system.Now()
	switch {
	case p.ended, p.job == MainJob && t.Frozen > now:
		return false
	case p.deadline > 0 && p.deadline <= now:
		p.deadline = 0
		t.signal(p, sigTerm)
	case t.takeSignal(p):
	case p.wake > now:
		return false
	case p.children != nil:
		return t.collect(p)
	case t.isStalled(p):
		p.wake = 0
		return false
	case p.unstarted:
		t.exec(p, p.argv)
	case p.call != nil:
		return t.invoke(p)
	default:
		t.Work++
		in := &p.program.code[p.next]
		if in.op == opRead {
			return t.readCommand(p)
		}
		p.next++
		if err := t.execute(p, in); err != nil {
			t.fail(p, err, in.place)
		}
	}
	return true
}

// fail deals with an error of the shell itself. What is merely not modelled is a guess, and the script goes on.
func (t *Turn) fail(p *process, err error, at place) {
	p.captures, p.temporary, p.stages, p.piped = nil, nil, nil, stream{}
	if what, is := errors.AsType[unmodelled](err); is {
		t.system.Assume(p.job, string(what))
		if p.status, p.guessed = 0, true; p.last && at.last {
			p.become(t.system.StandIn(), p.argv)
		}
		return
	}
	t.complain(p, err.Error())
	switch _, mild := errors.AsType[failedRedirect](err); {
	case p.ended:
	case mild:
		p.status, p.guessed = 1, false
	case p.interactive:
		p.unwind(0)
		p.status, p.guessed = 2, false
	default:
		p.guessed = false
		t.exit(p, 2)
	}
}

func (t *Turn) complain(p *process, text string) {
	_ = t.write(p, 2, "sh: "+text+"\n") // there is nowhere else to say it
}

func (t *Turn) execute(p *process, in *instruction) error {
	switch in.op {
	case opCommand:
		return t.command(p, in)
	case opCondition:
		return t.condition(p, in.node)
	case opUnmodelled:
		return unmodelled(keywordOf(in.node))
	case opCapture:
		if slices.ContainsFunc(in.within, func(node *syntax.ParamExp) bool { return t.passesOver(p, node) }) {
			p.next = in.target
			return nil
		}
		return t.branchOff(p, in)
	case opSubshell, opBackground, opStage, opLastStage:
		return t.branchOff(p, in)
	case opQuit:
		t.exit(p, p.status)
	case opRedirect:
		return t.redirectAll(p, in)
	case opLoop:
		return t.beginLoop(p, in)
	case opWhile, opNext:
		return t.goRound(p, in)
	case opPop:
		p.pop()
	case opCase:
		return t.chooseCase(p, in)
	case opBranch:
		if p.guessed && !p.doubts() {
			p.doubt = position{p.program, in.again}
		}
		if (p.status != 0) != in.wantsFailure {
			p.next = in.target
		}
	case opJump:
		p.next = in.target
	case opNot:
		p.status = statusOf(p.status != 0)
	case opSucceed:
		p.status, p.guessed = 0, false
	case opCheck:
		if p.status != 0 && p.options.exitOnError && !p.isTested() && !p.doubts() {
			t.exit(p, p.status)
		}
	case opDefine:
		return p.define(in)
	case opReturn:
		if len(p.frames) == 0 {
			t.exit(p, p.status)
		} else {
			p.pop()
		}
	}
	return nil
}

func keywordOf(node syntax.Node) string {
	switch node.(type) {
	case *syntax.LetClause:
		return "let"
	case *syntax.TimeClause:
		return "time"
	}
	return "this syntax"
}

func statusOf(holds bool) int {
	if holds {
		return 0
	}
	return 1
}

// doubts reports whether the process is in a branch that a guess has chosen, or in a call from one.
func (p *process) doubts() bool {
	within := func(at position) bool { return at.program == p.doubt.program && at.next <= p.doubt.next }
	return p.doubt.program != nil &&
		(within(p.position) || slices.ContainsFunc(p.frames, func(f frame) bool { return f.kind >= called && within(f.back) }))
}

func (p *process) define(in *instruction) error {
	body, name := p.position, in.node.(*syntax.FuncDecl).Name
	p.next, p.status = in.target, 0
	if name == nil || len(p.functions) >= mostVariables {
		return unmodelled("this function")
	}
	p.functions = with(p.functions, name.Value, body)
	return nil
}

func (t *Turn) branchOff(p *process, in *instruction) error {
	// What the main script leaves in the background may be the container's real job.
	child, err := t.fork(p, p.last && (in.last || in.op == opBackground))
	p.next = in.target
	if err != nil {
		return err
	}
	child.captures = nil
	if p.piped.kind != null {
		child.fds[0], p.piped = p.piped, stream{}
	}
	switch in.op {
	case opBackground:
		child.background, child.fds[0], p.latestJob, p.status, p.guessed = true, stream{}, child.pid, 0, false
		return nil
	case opStage:
		child.fds[1] = t.newPipe(pipe{})
		p.piped, p.stages = child.fds[1], append(slices.Clip(p.stages), child.pid)
		return nil
	case opCapture:
		child.fds[1] = t.newPipe(pipe{captured: true})
		p.piped, p.captures = child.fds[1], append(slices.Clip(p.captures), capture{node: in.node})
	}
	p.children, p.stages = append(slices.Clip(p.stages), child.pid), nil
	return nil
}

func (t *Turn) redirectAll(p *process, in *instruction) error {
	if err := p.push(frame{kind: redirected, fds: p.fds}); err != nil {
		p.next = in.target + 1
		return err
	}
	for _, r := range in.node.(*syntax.Stmt).Redirs {
		if err := t.redirect(p, r); err != nil {
			p.next = in.target
			return err
		}
	}
	return nil
}

func (t *Turn) beginLoop(p *process, in *instruction) error {
	loop, e := frame{kind: looping, back: position{p.program, in.target}, again: in.again}, t.expander(p)
	if words, isFor := in.node.(*syntax.WordIter); isFor && words.InPos.IsValid() {
		loop.items, loop.guessed = e.fields(words.Items), e.guessed
	} else if isFor {
		loop.items = p.params[1:]
	}
	if e.err == nil {
		e.err = p.push(loop)
	}
	if p.captures, p.status = nil, 0; e.err != nil {
		p.next = in.target + 1
	}
	return e.err
}

func (t *Turn) goRound(p *process, in *instruction) error {
	loop := &p.frames[len(p.frames)-1]
	p.doubt = position{}
	switch {
	case in.op == opNext && len(loop.items) > 0:
		item := loop.items[0]
		loop.items = loop.items[1:]
		return t.set(p, in.node.(*syntax.WordIter).Name.Value, variable{values: []string{item}, guessed: loop.guessed})
	case in.op == opNext:
		p.next = loop.back.next
	// A guess at the condition could keep the loop going for ever, so it ends the loop.
	case p.guessed && !in.endless || (p.status != 0) != in.wantsFailure:
		p.next, p.status = loop.back.next, 0
	case p.job == MainJob && in.endless:
		t.laps = mostLaps
	case p.job == MainJob:
		t.laps++
	}
	return nil
}

func (t *Turn) chooseCase(p *process, in *instruction) error {
	clause, e := in.node.(*syntax.CaseClause), t.expander(p)
	subject := e.text(clause.Word)
	p.next, p.status = in.target, 0
	arm := slices.IndexFunc(clause.Items, func(item *syntax.CaseItem) bool {
		return slices.ContainsFunc(item.Patterns, func(word *syntax.Word) bool { return t.matches(e.pattern(word), subject) })
	})
	if p.captures = nil; arm >= 0 && e.err == nil {
		p.next = in.arms[arm]
	}
	if e.guessed {
		p.doubt = position{p.program, in.target}
	}
	return e.err
}

// readCommand runs the next command on stdin, once all its lines have come.
func (t *Turn) readCommand(p *process) bool {
	if p.interactive && p.memo.Count == 0 {
		p.memo.Count = 1
		t.prompt(p)
		return true
	}
	line, ended := t.read(p, true)
	if line == "" && !ended {
		return false
	}
	script := p.memo.Text + line
	p.memo, p.reading = Memo{}, false
	if script == "" {
		t.exit(p, p.status)
		return true
	}
	program, err := t.compile(script, false)
	broken, _ := errors.AsType[syntaxError](err)
	if !ended && (syntax.IsIncomplete(broken.cause) || err == nil && strings.HasSuffix(script, "\\\n")) {
		p.memo.Text = script
		return true
	}
	if p.next++; err == nil {
		err = p.enter(evaluating, position{program: program}, place{})
	}
	if err != nil {
		t.fail(p, err, place{})
	}
	return true
}

func (t *Turn) prompt(p *process) {
	prompt := p.directory + " # "
	if p.memo.Text != "" {
		prompt = "> "
	}
	_ = t.write(p, 2, prompt) // a prompt that cannot be shown is no reason to stop
}

// syntaxError is the parser's complaint.
type syntaxError struct{ cause error }

func (e syntaxError) Error() string { return "syntax error: " + e.cause.Error() }

func workToCompile(script string) int { return 4 + len(script)/8 }

func (t *Turn) compile(script string, replaces bool) (*Program, error) {
	t.Work += workToCompile(script)
	program, err := compile(script, replaces)
	if _, tooLong := errors.AsType[unmodelled](err); err != nil && !tooLong {
		return nil, syntaxError{err}
	}
	return program, err
}
