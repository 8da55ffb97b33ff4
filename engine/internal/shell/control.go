package shell

import (
	"fmt"
	"strconv"
	"strings"
)

// control is a built-in command that changes where the shell goes on.
type control func(t *Turn, p *process, args []string, at place) error

var controls map[string]control

// The table refers to code that looks things up in it, so it cannot be initialised where it is declared.
func init() {
	controls = map[string]control{
		"exit": exitShell, "return": returnFrom, "exec": replaceShell, "eval": evaluate, ".": source, "source": source,
		"break":    func(_ *Turn, p *process, args []string, _ place) error { return p.leaveLoop(args, false) },
		"continue": func(_ *Turn, p *process, args []string, _ place) error { return p.leaveLoop(args, true) },
	}
}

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
