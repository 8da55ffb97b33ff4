package shell

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/kubestep/kubestep/engine/model"
)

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

var dateLayouts = map[byte]string{
	'Y': "2006", 'y': "06", 'm': "01", 'd': "02", 'e': "_2", 'H': "15", 'M': "04", 'S': "05", 'F': "2006-01-02", 'T': "15:04:05",
	'a': "Mon", 'A': "Monday", 'b': "Jan", 'B': "January", 'Z': "MST", 'z': "-0700", 'R': "15:04", 'D': "01/02/06", 'X': "15:04:05",
}

// formatDate writes a time by a format of date's.
func formatDate(at model.Time, format string) string {
	stamp, text := at.Stamp(), make([]byte, 0, 64)
	for {
		before, rest, _ := strings.Cut(format, "%")
		if rest == "" {
			return string(append(text, format...))
		}
		switch text, format = append(text, before...), rest[1:]; {
		case rest[0] == 's':
			text = strconv.AppendInt(text, stamp.Unix(), 10)
		case rest[0] == 'N':
			text = fmt.Appendf(text, "%09d", stamp.Nanosecond())
		case strings.HasPrefix(rest, "3N"):
			text, format = fmt.Appendf(text, "%03d", at%model.Second), rest[2:]
		case rest[0] == '%':
			text = append(text, '%')
		case dateLayouts[rest[0]] != "":
			text = stamp.AppendFormat(text, dateLayouts[rest[0]])
		default:
			text = append(text, '%', rest[0])
		}
	}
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
