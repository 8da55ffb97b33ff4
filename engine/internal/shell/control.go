package shell

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// control is a built-in command that changes where the shell goes on.
type control func(t *Turn, p *process, args []string, at place) error

var controls map[string]control

// The tables refer to code that looks things up in them, so they cannot be initialised where they are declared.
func init() {
	controls = map[string]control{
		"exit": exitShell, "return": returnFrom, "exec": replaceShell, "eval": evaluate, ".": source, "source": source,
		"break":    func(_ *Turn, p *process, args []string, _ place) error { return p.leaveLoop(args, false) },
		"continue": func(_ *Turn, p *process, args []string, _ place) error { return p.leaveLoop(args, true) },
	}
	builtins = map[string]Tool{
		":": succeed, "true": succeed, "false": func(*Call) int { return 1 }, "echo": echo, "printf": printf, "test": test, "[": test,
		"cd": changeDirectory, "pwd": printDirectory, "set": setOptions, "shift": shift, "unset": unset, "read": readLine,
		"trap": trap, "wait": wait, "kill": kill, "umask": succeed, "ulimit": succeed,
	}
	tools = map[string]Tool{
		"sleep": sleep, "date": date, "env": env, "printenv": printEnv, "hostname": hostname, "seq": seq, "expr": expr, "yes": yes,
		"timeout": timeout, "nohup": wrapper, "tini": wrapper, "dumb-init": wrapper, "basename": baseName, "dirname": directoryName,
		"ps": listProcesses, "killall": killByName, "pkill": killByName, "pidof": findByName, "pgrep": findByName, "clear": clearScreen,
		"cat": cat, "touch": touch, "rm": remove, "mkdir": makeDirectory, "ls": list, "cp": copyFiles, "mv": copyFiles, "tee": tee,
		"dd": dd, "fallocate": allocate, "chmod": succeed, "chown": succeed, "sync": succeed,
		"grep": grep, "egrep": grep, "head": head, "tail": tail, "wc": count, "cut": cut, "tr": translate, "sort": sortLines,
		"sed": sed, "awk": awk, "base64": encode,
	}
}

// builtins run in the shell's own process, and tools in a child.
var builtins, tools map[string]Tool

func succeed(*Call) int { return 0 }

func codeOf(args []string, otherwise int) (int, error) {
	if len(args) == 0 {
		return otherwise, nil
	}
	code, err := strconv.ParseUint(args[0], 10, 31)
	if err != nil {
		return 0, fmt.Errorf("illegal number: %s", args[0])
	}
	return int(code), nil
}

func exitShell(t *Turn, p *process, args []string, _ place) error {
	code, err := codeOf(args, p.status)
	switch {
	case p.guessed:
		t.exit(p, 0)
	case err != nil:
		return err
	case code != 0 && p.doubts():
		// The failure would rest on a guess, so the script goes on.
		p.status, p.guessed = 0, true
	default:
		t.exit(p, code)
	}
	return nil
}

func returnFrom(t *Turn, p *process, args []string, at place) (err error) {
	depth := p.innermost(called)
	if depth < 0 {
		return exitShell(t, p, args, at)
	}
	doubted := p.doubts()
	p.unwind(depth)
	if p.status, err = codeOf(args, p.status); doubted || p.guessed {
		p.status, p.guessed = 0, true
	}
	return err
}

func (p *process) leaveLoop(args []string, again bool) error {
	levels, err := codeOf(args, 1)
	depth := -1
	for i := len(p.frames) - 1; i >= 0 && levels > 0 && p.frames[i].kind < called; i-- {
		if p.frames[i].kind == looping {
			depth, levels = i, levels-1
		}
	}
	if p.status = 0; depth >= 0 {
		p.unwind(depth + 1)
		if p.position = p.frames[depth].back; again {
			p.next = p.frames[depth].again
		}
	}
	return err
}

func replaceShell(t *Turn, p *process, args []string, _ place) error {
	if len(args) > 0 {
		p.last = p.last || p.pid == 1
		t.exec(p, args)
	} else if top := len(p.frames) - 1; top >= 0 && p.frames[top].kind == redirected {
		p.frames[top].fds, p.status = p.fds, 0
	}
	return nil
}

func evaluate(t *Turn, p *process, args []string, at place) error {
	program, err := t.compile(strings.Join(args, " "), false)
	if err != nil {
		return err
	}
	return p.enter(evaluating, position{program: program}, at)
}

func source(t *Turn, p *process, args []string, at place) error {
	f, guessed, err := t.load(p, first(args))
	if err != nil {
		return fmt.Errorf(".: can't open '%s': %w", first(args), err)
	}
	program, err := t.compile(f.Text, false)
	if p.status, p.guessed = 0, guessed; err != nil {
		return err
	}
	return p.enter(called, position{program: program}, at)
}

func changeDirectory(c *Call) int {
	name := first(c.Args)
	if name == "" {
		name = c.Variable("HOME")
	}
	switch f, err := c.turn.system.Stat(c.process.resolve(name)); {
	case errors.Is(err, ErrUnknown):
	case err != nil:
		return c.Fail(2, "can't cd to %s: %v", name, err)
	case !f.Directory:
		return c.Fail(2, "can't cd to %s: %v", name, ErrNotDirectory)
	}
	c.process.directory = c.process.resolve(name)
	return 0
}

func printDirectory(c *Call) int { return c.Print(c.process.directory + "\n") }

func setOptions(c *Call) int {
	if len(c.Args) == 0 {
		return printEnv(c)
	}
	if operands, letters := c.process.options.parse(c.Args); len(operands) > 0 || strings.HasSuffix(letters, "-") {
		c.process.params = slices.Concat(c.process.params[:1], operands)
	}
	return 0
}

func shift(c *Call) int {
	params := c.process.params
	places, err := codeOf(c.Args, 1)
	if err != nil || places >= len(params) {
		return 1
	}
	c.process.params = slices.Concat(params[:1], params[1+places:])
	return 0
}

func unset(c *Call) int {
	for _, name := range c.Args {
		if c.turn.lookUp(c.process, name).values != nil {
			c.process.variables = with(c.process.variables, name, variable{})
			c.turn.Work += len(c.process.variables) / 8
		}
	}
	return 0
}

func readLine(c *Call) int {
	_, names, known := c.Options("r s p=")
	if !known {
		return c.Unsure()
	}
	line, ended := c.turn.read(c.process, true)
	if line == "" && !ended {
		return Pending
	}
	if len(names) == 0 {
		names = []string{"REPLY"}
	}
	separators := c.turn.separators(c.process)
	blank := func(r rune) bool { return strings.ContainsRune(" \t", r) && strings.ContainsRune(separators, r) }
	rest := strings.TrimFunc(strings.TrimSuffix(line, "\n"), blank)
	for i, name := range names {
		value := rest
		if at := strings.IndexAny(rest, separators); at >= 0 && i < len(names)-1 {
			value, rest = rest[:at], strings.TrimLeftFunc(rest[at+1:], blank)
		} else {
			rest = ""
		}
		if !c.Set(name, value) {
			return c.Unsure()
		}
	}
	return statusOf(!ended)
}
