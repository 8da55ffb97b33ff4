package shell

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/kubestep/kubestep/engine/model"
)

// lineCount reads the options of head and tail, for which -5 is short for -n 5.
func (c *Call) lineCount(list string) (options map[string]string, names []string, lines int, known bool) {
	c.Args = slices.Clone(c.Args)
	for i, arg := range c.Args {
		if len(arg) > 1 && arg[0] == '-' && arg[1] >= '0' && arg[1] <= '9' {
			c.Args[i] = "-n" + arg[1:]
		}
	}
	options, names, known = c.Options(list)
	lines, err := strconv.Atoi(cmp.Or(options["n"], "10"))
	return options, names, lines, known && err == nil && lines >= 0
}

func head(c *Call) int {
	_, names, lines, known := c.lineCount("n|lines=")
	if !known {
		return c.Unsure()
	}
	text, ended := c.input(names)
	length := 0
	for line := range strings.Lines(text) {
		if c.Memo.Count < int64(lines) {
			c.Memo.Count++
			length += len(line)
		}
	}
	return until(ended || c.Memo.Count == int64(lines), c.Print(text[:length]))
}

func tail(c *Call) int {
	options, names, count, known := c.lineCount("n|lines= f|follow F q")
	if !known {
		return c.Unsure()
	}
	if slices.Contains(endlessFiles, first(names)) {
		// It keeps all that it reads, in search of an end.
		c.Memo.Count += 64 << 20
		c.turn.system.Hold(c.PID(), c.Memo.Count)
		return c.Sleep(100 * model.Millisecond)
	}
	end := func(text string) string {
		lines := slices.Collect(strings.Lines(text))
		if strings.HasPrefix(options["n"], "+") {
			return strings.Join(lines[min(max(count-1, 0), len(lines)):], "")
		}
		return strings.Join(lines[max(len(lines)-count, 0):], "")
	}
	if options["f"]+options["F"] == "" || len(names) == 0 {
		return c.whole(names, end)
	}
	return c.follow(names[:min(len(names), 16)], end, options["F"] != "")
}

// follow prints the ends of files, and then whatever is added. Its marks are their sizes, or -1 for one that is missing.
func (c *Call) follow(names []string, end func(string) string, retries bool) int {
	begun, marks := c.Memo.Marks != nil, make([]int64, len(names))
	for i, name := range names {
		f, err := c.turn.system.Stat(c.process.resolve(name))
		c.process.watching = c.process.watching || name != "/dev/null"
		switch marks[i] = f.Size(); {
		case name == "/dev/null", errors.Is(err, ErrUnknown):
		case err != nil:
			if marks[i] = -1; !begun {
				c.Warn(fmt.Sprintf("tail: can't open '%s': %v\n", name, err))
			}
		case !begun:
			c.Print(end(f.Text))
		case c.Memo.Marks[i] < 0:
			c.Warn(fmt.Sprintf("tail: %s has appeared; following end of new file\n", name))
			c.Print(f.Text)
		case c.Memo.Marks[i] > f.Size():
			c.Print(f.Text)
		default:
			c.Print(f.Text[max(c.Memo.Marks[i]-f.Bulk, 0):])
		}
	}
	if !begun && !retries && slices.Max(marks) < 0 {
		return c.Fail(1, "no files")
	}
	c.Memo.Marks = marks
	return Pending
}
