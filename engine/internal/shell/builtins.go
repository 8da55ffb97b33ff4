package shell

import (
	"errors"
	"slices"
	"strings"
)

// builtins run in the shell's own process.
var builtins map[string]Tool

// The table refers to code that looks things up in it, so it cannot be initialised where it is declared.
func init() {
	builtins = map[string]Tool{
		":": succeed, "true": succeed, "false": func(*Call) int { return 1 }, "echo": echo, "printf": printf, "test": test, "[": test,
		"cd": changeDirectory, "pwd": printDirectory, "set": setOptions, "shift": shift, "unset": unset, "read": readLine,
		"trap": trap, "wait": wait, "kill": kill, "umask": succeed, "ulimit": succeed,
	}
}

func succeed(*Call) int { return 0 }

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
