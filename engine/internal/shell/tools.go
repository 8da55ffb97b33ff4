package shell

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"
)

// tools run in a child of the shell, unless a native program calls them.
var tools map[string]Tool

// The table refers to code that looks things up in it, so it cannot be initialised where it is declared.
func init() {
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

// run has the process go on as another command.
func (c *Call) run(argv []string) int {
	if len(argv) == 0 {
		return c.Unsure()
	}
	c.process.argv, c.process.unstarted = argv, true
	return Pending
}

func wrapper(c *Call) int {
	if first(c.Args) == "--" {
		return c.run(c.Args[1:])
	}
	return c.run(c.Args)
}

func timeout(c *Call) int {
	length, valid := ParseLength(first(c.Args))
	if !valid {
		return c.Unsure()
	}
	if length > 0 {
		c.process.deadline = c.turn.system.Now() + length
	}
	return c.run(c.Args[1:])
}

func env(c *Call) int {
	for i, arg := range c.Args {
		name, value, assigns := strings.Cut(arg, "=")
		switch {
		case strings.HasPrefix(arg, "-"):
			return c.Unsure()
		case !assigns:
			return c.run(c.Args[i:])
		case c.turn.set(c.process, name, variable{values: []string{value}, exported: true}) != nil:
			return c.Unsure()
		}
	}
	c.Args = nil
	return printEnv(c)
}

func printEnv(c *Call) int {
	if len(c.Args) == 0 {
		return c.Print(linesOf(c.turn.environment(c.process)))
	}
	status := 0
	for _, name := range c.Args {
		if v := c.turn.lookUp(c.process, name); v.exported && v.values != nil && c.turn.Work < 2*workPerTurn {
			c.Print(first(v.values) + "\n")
		} else {
			status = 1
		}
	}
	return status
}

func linesOf(lines []string) string {
	if len(lines) == 0 {
		return ""
	}
	return strings.Join(lines, "\n") + "\n"
}

// hostname goes by the last line of /etc/hosts, as the real one does for an address or a full name.
func hostname(c *Call) int {
	name, _ := c.turn.system.Stat("/etc/hostname") // a container that has lost these files has no name
	hosts, _ := c.turn.system.Stat("/etc/hosts")
	own := strings.Fields(hosts.Text[strings.LastIndexByte(strings.TrimSpace(hosts.Text), '\n')+1:])
	switch option := first(c.Args); {
	case option == "", option == "-s":
		return c.Print(name.Text)
	case len(own) > 1 && slices.Contains([]string{"-i", "-I"}, option):
		return c.Print(own[0] + "\n")
	case len(own) > 1 && option == "-f":
		return c.Print(own[1] + "\n")
	}
	return c.Unsure()
}

func seq(c *Call) int {
	var numbers []int64
	for _, arg := range c.Args {
		n, err := strconv.ParseInt(arg, 10, 48)
		if err != nil {
			return c.Unsure()
		}
		numbers = append(numbers, n)
	}
	from, by := int64(1), int64(1)
	switch len(numbers) {
	case 1:
	case 2:
		from = numbers[0]
	case 3:
		from, by = numbers[0], numbers[1]
	default:
		return c.Unsure()
	}
	var out []byte
	for to := numbers[len(numbers)-1]; len(out) < pipeCapacity; c.Memo.Count++ {
		n := from + c.Memo.Count*by
		if by >= 0 && n > to || by < 0 && n < to {
			return c.Print(string(out))
		}
		out = append(strconv.AppendInt(out, n, 10), '\n')
	}
	c.Print(string(out))
	return Pending
}

func yes(c *Call) int {
	line := cmp.Or(strings.Join(c.Args, " "), "y") + "\n"
	c.Print(strings.Repeat(line, 1+1024/len(line)))
	return Pending
}

func baseName(c *Call) int {
	name := path.Base(first(c.Args))
	if len(c.Args) > 1 {
		name = strings.TrimSuffix(name, c.Args[1])
	}
	return c.Print(name + "\n")
}

func directoryName(c *Call) int { return c.Print(path.Dir(first(c.Args)) + "\n") }

func clearScreen(c *Call) int { return c.Print("\x1b[H\x1b[J") }
