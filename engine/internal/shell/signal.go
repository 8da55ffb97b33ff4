package shell

import (
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"
)

const (
	sigExit = 0
	sigInt  = 2
	sigKill = 9
	sigPipe = 13
	sigTerm = 15
	// killedBase plus a signal's number is the status of a process that it has killed.
	killedBase = 128
)

var signalNumbers = map[string]int{
	"EXIT": sigExit, "HUP": 1, "INT": sigInt, "QUIT": 3, "ABRT": 6, "KILL": sigKill, "USR1": 10, "SEGV": 11, "USR2": 12,
	"PIPE": sigPipe, "ALRM": 14, "TERM": sigTerm,
}

func signalNamed(name string) (int, bool) {
	if number, err := strconv.Atoi(name); err == nil {
		return number, number >= 0 && number <= sigTerm
	}
	number, known := signalNumbers[strings.TrimPrefix(strings.ToUpper(name), "SIG")]
	return number, known
}

func (t *Turn) signal(p *process, number int) {
	switch {
	case p.ended, number == 0:
	case number != sigKill && p.traps[number] != nil, number == sigInt && p.interactive:
		if !slices.Contains(p.pending, number) {
			p.pending, t.changed = append(slices.Clip(p.pending), number), true
		}
	// The kernel gives process 1 only the signals that it has a handler for.
	case p.pid == 1, p.interactive && number == sigTerm:
	default:
		p.guessed = false
		t.end(p, killedBase+number)
	}
}

// takeSignal begins a trap, and reports whether it did. A shell first lets the command in its foreground end.
func (t *Turn) takeSignal(p *process) bool {
	if len(p.pending) == 0 || p.children != nil || p.stages != nil || p.innermost(trapped) >= 0 {
		return false
	}
	number, trap := p.pending[0], p.traps[p.pending[0]]
	if trap != nil && len(trap.code) == 1 {
		p.pending = p.pending[1:]
		return true
	}
	// A command is not cut off from its substitutions, and of a shell's own commands only wait and read are interrupted.
	if trap != nil && (p.captures != nil || p.call != nil && !p.native() && !p.reading && p.call[0] != "wait") {
		return false
	}
	if p.pending = p.pending[1:]; p.call != nil || trap == nil {
		p.status = killedBase + number
	}
	p.call, p.tool, p.temporary, p.memo, p.wake, p.reading, p.watching = nil, nil, nil, Memo{}, 0, false, false
	if trap == nil {
		if p.captures = nil; p.interactive {
			p.unwind(0)
			_ = t.write(p, 2, "\n") // only to move the prompt
		}
	} else if err := p.enter(trapped, position{program: trap}, place{}); err != nil {
		t.fail(p, err, place{})
	}
	return true
}

func trap(c *Call) int {
	args := c.Args
	if first(args) == "--" {
		args = args[1:]
	}
	if len(args) < 2 {
		return 0
	}
	var handler *Program
	if c.process.native() {
		handler = c.process.program.handlers[args[0]]
	}
	if handler != nil {
		c.turn.Work += workToCompile(args[0])
	} else if args[0] != "-" {
		var err error
		if handler, err = c.turn.compile(args[0], false); err != nil {
			return c.Fail(2, "%v", err)
		}
		handler.native = c.process.native()
	}
	for _, name := range args[1:] {
		if number, known := signalNamed(name); known {
			c.process.traps = with(c.process.traps, number, handler)
		}
	}
	return 0
}

func wait(c *Call) int {
	var awaited []*process
	for _, child := range c.turn.processes {
		if child.parent == c.process.pid && (len(c.Args) == 0 || slices.Contains(c.Args, strconv.Itoa(child.pid)) || c.Args[0] == "-n") {
			awaited = append(awaited, child)
		}
	}
	if at := slices.IndexFunc(awaited, func(child *process) bool { return child.ended }); at >= 0 && first(c.Args) == "-n" {
		awaited = awaited[at : at+1]
	}
	if slices.ContainsFunc(awaited, func(child *process) bool { return !child.ended }) {
		return Pending
	}
	status := 0
	for _, child := range awaited {
		if c.turn.reap(child); len(c.Args) > 0 {
			status = child.status
		}
	}
	return status
}

// signalOption reads the -TERM, -9 or -s TERM that may lead a command's arguments.
func signalOption(args []string) (number int, rest []string, known bool) {
	switch {
	case len(args) > 1 && args[0] == "-s":
		number, known = signalNamed(args[1])
		return number, args[2:], known
	case strings.HasPrefix(first(args), "-") && args[0] != "-f":
		number, known = signalNamed(args[0][1:])
		return number, args[1:], known
	}
	return sigTerm, args, true
}

func kill(c *Call) int {
	number, targets, known := signalOption(c.Args)
	if !known {
		return c.Unsure()
	}
	status := 0
	for _, target := range targets {
		pid, err := strconv.Atoi(target)
		switch victim := c.turn.process(pid); {
		case err != nil || pid <= 0:
			return c.Unsure()
		case victim == nil || victim.ended:
			status = c.Fail(1, "can't kill pid %d: No such process", pid)
		default:
			c.turn.signal(victim, number)
		}
	}
	return status
}

// named lists the other processes that killall, pkill, pidof or pgrep means.
func (c *Call) named(args []string) (found []*process) {
	whole, partly := first(args) == "-f", c.Name == "pkill" || c.Name == "pgrep"
	for _, p := range c.turn.processes {
		if p.ended || p == c.process {
			continue
		}
		name := path.Base(p.argv[0])
		if whole {
			name = strings.Join(p.argv, " ")
		}
		if slices.ContainsFunc(args, func(wanted string) bool { return name == wanted || partly && strings.Contains(name, wanted) }) {
			found = append(found, p)
		}
	}
	// A process that stands in for one that is not modelled may really have any name.
	if standIn := c.turn.system.StandIn(); found == nil && c.turn.find(func(p *process) bool { return p.program == standIn }) != nil {
		c.Unsure()
	}
	return found
}

func killByName(c *Call) int {
	number, names, known := signalOption(c.Args)
	if !known {
		return c.Unsure()
	}
	victims := c.named(names)
	for _, victim := range victims {
		c.turn.signal(victim, number)
	}
	if victims == nil && c.Name == "killall" && !c.process.guessed {
		return c.Fail(1, "%s: no process killed", first(names))
	}
	return statusOf(victims != nil)
}

func findByName(c *Call) int {
	found := c.named(c.Args)
	for _, p := range found {
		c.Print(strconv.Itoa(p.pid) + "\n")
	}
	return statusOf(found != nil)
}

func listProcesses(c *Call) int {
	table := "PID   USER     TIME  COMMAND\n"
	for _, p := range c.turn.processes {
		if !p.ended {
			table += fmt.Sprintf("%5d root      0:00 %.100s\n", p.pid, strings.ReplaceAll(strings.Join(p.argv, " "), "\n", " "))
		}
	}
	return c.Print(table)
}
