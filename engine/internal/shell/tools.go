package shell

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/kubestep/kubestep/engine/model"
)

var timeUnits = map[string]model.Time{
	"": model.Second, "ms": model.Millisecond, "s": model.Second, "m": model.Minute, "h": model.Hour, "d": 24 * model.Hour,
}

// ParseLength reads a length of time as sleep does: 30, 0.5, 2m or infinity.
func ParseLength(text string) (model.Time, bool) {
	digits := strings.TrimRight(text, "smhd")
	number, err := strconv.ParseFloat(digits, 64)
	unit, known := timeUnits[text[len(digits):]]
	if valid := err == nil && known && number >= 0; !valid {
		return 0, false
	}
	return model.Time(min(number*float64(unit), float64(Never))), true
}

var sizeForm = regexp.MustCompile(`^(\d{1,13})(?:([kKmMgG])i?)?[bB]?$`)

// ParseSize reads a number of bytes such as 512, 250M or 1Gi. The units are powers of 1024.
func ParseSize(text string) (int64, bool) {
	const most = 1 << 44
	found := sizeForm.FindStringSubmatch(text)
	if found == nil {
		return 0, false
	}
	size, _ := strconv.ParseInt(found[1], 10, 64) // sizeForm has matched it
	for range strings.Index(" kmg", strings.ToLower(found[2])) {
		size = min(size<<10, most)
	}
	return size, true
}

func sleep(c *Call) int {
	if len(c.Args) == 0 {
		return c.Fail(1, "missing operand")
	}
	var total model.Time
	for _, text := range c.Args {
		length, valid := ParseLength(text)
		if !valid {
			return c.Fail(1, "invalid number '%s'", text)
		}
		total = min(total+length, Never)
	}
	if c.Memo.Count++; c.Memo.Count > 1 || total == 0 {
		return 0
	}
	return c.Sleep(total)
}

var escapes = strings.NewReplacer(`\\`, `\`, `\n`, "\n", `\t`, "\t", `\r`, "\r", `\e`, "\x1b", `\033`, "\x1b", `\'`, "'")

func unescape(text string) string { return escapes.Replace(text) }

func echo(c *Call) int {
	args, letters := c.Args, ""
	for len(args) > 0 && len(args[0]) > 1 && args[0][0] == '-' && strings.Trim(args[0][1:], "neE") == "" {
		letters, args = letters+args[0], args[1:]
	}
	text := strings.Join(args, " ")
	if strings.Contains(letters, "e") {
		text = unescape(text)
	}
	if !strings.Contains(letters, "n") {
		text += "\n"
	}
	return c.Print(text)
}

var directive = regexp.MustCompile(`%[-+ 0#]{0,3}\d{0,2}(\.\d{1,2})?.?`)

func printf(c *Call) int {
	if len(c.Args) == 0 {
		return c.Fail(2, "usage: printf FORMAT [ARGUMENT...]")
	}
	format, args, size, known := unescape(c.Args[0]), c.Args[1:], 0, true
	fill := func(found string) string {
		if found == "%%" {
			return "%"
		}
		argument, flags := first(args), found[:len(found)-1]
		args = args[min(1, len(args)):]
		switch verb := found[len(found)-1]; verb {
		case 's':
			return fmt.Sprintf(found, argument)
		case 'b':
			return fmt.Sprintf(flags+"s", unescape(argument))
		case 'd', 'i', 'u', 'x', 'o':
			n, _ := strconv.ParseInt(argument, 10, 64) // what is no number prints as 0
			return fmt.Sprintf(flags+strings.NewReplacer("i", "d", "u", "d").Replace(string(verb)), n)
		case 'f':
			n, _ := strconv.ParseFloat(argument, 64) // likewise
			return fmt.Sprintf(found, n)
		}
		known = false
		return ""
	}
	for left := -1; left != len(args) && (left < 0 || len(args) > 0); {
		left = len(args)
		text := directive.ReplaceAllStringFunc(format, fill)
		if size += len(text) + len(format); !known || size > 4*longestText {
			return c.Unsure()
		}
		c.Print(text)
	}
	return 0
}

var dateLayouts = map[byte]string{
	'Y': "2006", 'y': "06", 'm': "01", 'd': "02", 'e': "_2", 'H': "15", 'M': "04", 'S': "05", 'F': "2006-01-02", 'T': "15:04:05",
	'a': "Mon", 'A': "Monday", 'b': "Jan", 'B': "January", 'Z': "MST", 'z': "-0700", 'R': "15:04", 'D': "01/02/06", 'X': "15:04:05",
}

var dateDirective = regexp.MustCompile(`%3?.`)

// formatDate writes a time by a format of date's.
func formatDate(at model.Time, format string) string {
	stamp := at.Stamp()
	return dateDirective.ReplaceAllStringFunc(format, func(found string) string {
		switch found {
		case "%s":
			return strconv.FormatInt(stamp.Unix(), 10)
		case "%N":
			return fmt.Sprintf("%09d", stamp.Nanosecond())
		case "%3N":
			return fmt.Sprintf("%03d", at%model.Second)
		case "%%":
			return "%"
		}
		return cmp.Or(stamp.Format(dateLayouts[found[1]]), found)
	})
}

func date(c *Call) int {
	format := "%a %b %e %T %Z %Y"
	for _, arg := range c.Args {
		switch {
		case strings.HasPrefix(arg, "+"):
			format = arg[1:]
		case arg == "-Iseconds", arg == "-Is":
			format = "%FT%T+00:00"
		case arg != "-u":
			return c.Unsure()
		}
	}
	return c.Print(formatDate(c.turn.system.Now(), format) + "\n")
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
