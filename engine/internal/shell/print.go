package shell

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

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
