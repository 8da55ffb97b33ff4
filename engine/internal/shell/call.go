package shell

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/kubestep/kubestep/engine/model"
)

// Tool is a command written in Go. It returns an exit status, or Pending to be called again when something has changed.
// It keeps nothing between calls but its Memo.
type Tool func(c *Call) int

// Pending is the status of a tool that has to wait.
const Pending = -1

// guessedLap is how long a command that is not modelled takes in an endless loop.
const guessedLap = model.Second

// Memo is what a tool remembers while it waits. It begins as the zero value.
type Memo struct {
	Count int64
	Text  string
	// Marks must be replaced, not changed.
	Marks []int64
}

// Call is one call of a tool.
type Call struct {
	Name string
	Args []string
	Memo *Memo

	turn    *Turn
	process *process
	failed  bool
}

// invoke calls the tool under way, and reports whether it has ended.
func (t *Turn) invoke(p *process) bool {
	t.Work++
	argv := p.call
	p.wake, p.reading, p.watching = 0, false, false
	c := &Call{Name: path.Base(argv[0]), Args: argv[1:], Memo: &p.memo, turn: t, process: p}
	status := p.tool(c)
	switch {
	case p.ended:
		// A signal has ended it meanwhile, and what the tool did since then does not count.
		*p = process{pid: p.pid, parent: p.parent, job: p.job, background: p.background, ended: true, status: p.status}
		return true
	case status == Pending:
		return p.unstarted || p.call == nil
	case p.guessed:
		status = 0
	case c.failed:
		status = max(status, 1)
	}
	p.call, p.tool, p.temporary, p.memo, p.reading, p.status = nil, nil, nil, Memo{}, false, status
	if p.program == nil {
		t.end(p, status)
	}
	return true
}

// System is the container that the tool runs in.
func (c *Call) System() System { return c.turn.system }

// PID is the number of the tool's process.
func (c *Call) PID() int { return c.process.pid }

// Print writes to stdout, and returns the status of having done so.
func (c *Call) Print(text string) int {
	if err := c.turn.write(c.process, 1, text); err != nil {
		return c.Fail(1, "write error: %v", err)
	}
	return 0
}

// Warn writes to stderr.
func (c *Call) Warn(text string) {
	_ = c.turn.write(c.process, 2, text) // there is nowhere else to say it
}

// Fail complains in the tool's name, and returns status. The tool fails even if it goes on.
func (c *Call) Fail(status int, format string, values ...any) int {
	c.Warn(c.Name + ": " + fmt.Sprintf(format, values...) + "\n")
	c.failed = true
	return status
}

// Unsure says that the tool is not modelled with these arguments, which makes its output and status a guess.
func (c *Call) Unsure() int {
	if !c.process.ended {
		c.turn.system.Assume(c.process.job, strings.Join(append([]string{c.Name}, c.Args...), " "))
		c.process.guessed = true
	}
	return 0
}

// Guess gives up the whole process as not modelled.
func (c *Call) Guess(what string) int {
	c.turn.guess(c.process, what)
	return Pending
}

// Sleep has the tool called again after a time. It returns Pending.
func (c *Call) Sleep(length model.Time) int {
	c.process.wake = min(c.turn.system.Now()+max(length, model.Millisecond), Never)
	return Pending
}

// Watch has the tool called again when a file changes. It returns Pending.
func (c *Call) Watch() int {
	c.process.watching = true
	return Pending
}

// Spend counts work that the tool has done outside the shell.
func (c *Call) Spend(work int) { c.turn.Work += work }

// Variable is the value of a variable.
func (c *Call) Variable(name string) string { return first(c.turn.lookUp(c.process, name).values) }

// Set gives a variable of the calling shell a value, and reports whether there was room.
func (c *Call) Set(name, value string) bool {
	return c.turn.set(c.process, name, variable{values: []string{value}, guessed: c.process.guessed}) == nil
}

// Save writes a file, or a device such as /dev/null.
func (c *Call) Save(name, text string, appending bool) error {
	p := c.process
	s, err := c.turn.create(p, name, appending)
	if err != nil {
		return err
	}
	stdout := p.fds[1]
	p.fds[1] = s
	err = c.turn.write(p, 1, text)
	p.fds[1] = stdout
	return err
}

// Options reads the arguments by a list such as "q|quiet O|output=", in which "=" marks those that take a value.
// The result has each option under its first name. known is false if any other was given.
func (c *Call) Options(list string) (options map[string]string, operands []string, known bool) {
	options = map[string]string{}
	for args := c.Args; len(args) > 0; {
		word := args[0]
		switch args = args[1:]; {
		case word == "--":
			return options, append(operands, args...), true
		case len(word) < 2 || word[0] != '-':
			operands = append(operands, word)
			continue
		}
		for rest := word[1:]; rest != ""; {
			var given string
			if given, rest = rest[:1], rest[1:]; word[1] == '-' {
				given, rest, _ = strings.Cut(word[2:], "=")
			}
			name, takesValue := findOption(list, given)
			switch {
			case name == "", takesValue && rest == "" && len(args) == 0, !takesValue && word[1] == '-' && rest != "":
				return nil, nil, false
			case !takesValue:
				options[name] = "on"
			case rest == "":
				options[name], args = args[0], args[1:]
			default:
				options[name], rest = rest, ""
			}
		}
	}
	return options, operands, true
}

func findOption(list, given string) (name string, takesValue bool) {
	for entry := range strings.FieldsSeq(list) {
		entry, takesValue = strings.CutSuffix(entry, "=")
		if names := strings.Split(entry, "|"); slices.Contains(names, given) {
			return names[0], takesValue
		}
	}
	return "", false
}

// input is the text of the files, or else the lines that have come on stdin since the last call.
func (c *Call) input(names []string) (text string, ended bool) {
	if len(names) == 0 || len(names) == 1 && names[0] == "-" {
		return c.turn.read(c.process, false)
	}
	var all strings.Builder
	for _, name := range names {
		f, guessed, err := c.turn.load(c.process, name)
		if err != nil {
			c.Fail(1, "can't open '%s': %v", name, err)
		}
		if c.process.guessed = c.process.guessed || guessed; all.Len() > 4*longestText {
			c.Unsure()
			break
		}
		all.WriteString(f.Text)
	}
	return all.String(), true
}

// whole passes all of the input to finish, once it has ended, and prints the result.
func (c *Call) whole(names []string, finish func(text string) string) int {
	text, ended := c.input(names)
	c.turn.Work += len(c.Memo.Text) / (16 * bytesPerWork) * min(len(text), 1)
	switch c.Memo.Text += text; {
	case ended:
		return c.Print(finish(c.Memo.Text))
	case len(c.Memo.Text) > longestText:
		return c.Unsure()
	}
	return Pending
}

// eachLine prints what change makes of each line of the input, as it comes. Lines are given without their newline.
func (c *Call) eachLine(text string, ended bool, change func(line string) string) int {
	var out strings.Builder
	for line := range strings.Lines(text) {
		if c.turn.Work++; out.Len() > 4*longestText {
			return c.Unsure()
		}
		out.WriteString(change(strings.TrimSuffix(line, "\n")))
	}
	return until(ended, c.Print(out.String()))
}

// until is status once the input has ended, and Pending before.
func until(ended bool, status int) int {
	if ended {
		return status
	}
	return Pending
}
