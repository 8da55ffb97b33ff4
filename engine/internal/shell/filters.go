package shell

import (
	"cmp"
	"encoding/base64"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// basicSyntax turns a basic regular expression into an extended one.
var basicSyntax = strings.NewReplacer(
	`\\`, `\\`, `\(`, "(", `\)`, ")", `\|`, "|", `\+`, "+", `\?`, "?", `\{`, "{", `\}`, "}",
	"(", `\(`, ")", `\)`, "|", `\|`, "+", `\+`, "?", `\?`, "{", `\{`, "}", `\}`,
)

func grep(c *Call) int {
	options, names, known := c.Options("q|quiet v i c o w x s E F e=")
	has := func(name string) bool { return options[name] != "" }
	wanted := options["e"]
	if !has("e") && len(names) > 0 {
		wanted, names = names[0], names[1:]
	}
	if has("F") {
		wanted = regexp.QuoteMeta(wanted)
	} else if !has("E") && c.Name == "grep" {
		wanted = basicSyntax.Replace(wanted)
	}
	for _, form := range [][3]string{{"w", `\b(?:`, `)\b`}, {"x", "^(?:", ")$"}, {"i", "(?i)", ""}} {
		if has(form[0]) {
			wanted = form[1] + wanted + form[2]
		}
	}
	if !known {
		return c.Unsure()
	}
	text, ended := c.input(names)
	if text == "" && !ended {
		return Pending
	}
	expression, err := c.turn.regexp(wanted, len(text))
	if err != nil {
		return c.Unsure()
	}
	c.eachLine(text, ended, func(line string) string {
		if expression.MatchString(line) == has("v") {
			return ""
		}
		switch c.Memo.Count++; {
		case has("q"), has("c"):
			return ""
		case has("o"):
			return linesOf(expression.FindAllString(line, mostMatches))
		}
		return line + "\n"
	})
	if ended && has("c") {
		c.Print(strconv.FormatInt(c.Memo.Count, 10) + "\n")
	}
	return until(ended || has("q") && c.Memo.Count > 0, statusOf(c.Memo.Count > 0))
}

// mostMatches bounds the matches in one line, each of which may cost a search of the whole line.
const mostMatches = 100

func count(c *Call) int {
	options, names, known := c.Options("l w c|m")
	if !known || len(names) > 1 {
		return c.Unsure()
	}
	return c.whole(names, func(text string) string {
		var columns []string
		for i, n := range []int{strings.Count(text, "\n"), len(strings.Fields(text)), len(text)} {
			if len(options) == 0 || options["lwc"[i:i+1]] != "" {
				columns = append(columns, strconv.Itoa(n))
			}
		}
		return strings.Join(append(columns, names...), " ") + "\n"
	})
}

var fieldRange = regexp.MustCompile(`^(\d{1,4})(-(\d{0,4}))?$`)

func cut(c *Call) int {
	options, names, known := c.Options("d= f= c=")
	bounds := fieldRange.FindStringSubmatch(cmp.Or(options["f"], options["c"]))
	if !known || bounds == nil {
		return c.Unsure()
	}
	from, _ := strconv.Atoi(bounds[1]) // fieldRange has matched both
	to, _ := strconv.Atoi(bounds[3])
	if bounds[2] == "" {
		to = from
	} else if bounds[3] == "" {
		to = longestText
	}
	separator := cmp.Or(options["d"], "\t")
	if options["f"] == "" {
		separator = ""
	}
	text, ended := c.input(names)
	return c.eachLine(text, ended, func(line string) string {
		if !strings.Contains(line, separator) {
			return line + "\n"
		}
		fields := strings.Split(line, separator)
		fields = fields[:min(to, len(fields))]
		return strings.Join(fields[min(max(from-1, 0), len(fields)):], separator) + "\n"
	})
}

var (
	letterRange = regexp.MustCompile(`[ -~]-[ -~]`)
	classes     = strings.NewReplacer("[:upper:]", "A-Z", "[:lower:]", "a-z", "[:digit:]", "0-9", "[:space:]", " \t\n\r")
)

func translate(c *Call) int {
	options, sets, known := c.Options("d")
	deletes := options["d"] != ""
	if !known || len(sets) != 1+statusOf(deletes) || slices.Contains(sets, "") || len(strings.Join(sets, "")) > 128 {
		return c.Unsure()
	}
	letters := func(set string) []rune {
		return []rune(letterRange.ReplaceAllStringFunc(classes.Replace(unescape(set)), func(span string) string {
			all := span[:1]
			for letter := span[0] + 1; letter <= span[2]; letter++ {
				all += string(letter)
			}
			return all
		}))
	}
	to, changes := letters(sets[len(sets)-1]), map[rune]rune{}
	for i, letter := range letters(sets[0]) {
		if changes[letter] = to[min(i, len(to)-1)]; deletes {
			changes[letter] = -1
		}
	}
	text, ended := c.input(nil)
	return until(ended, c.Print(strings.Map(func(letter rune) rune { return cmp.Or(changes[letter], letter) }, text)))
}

func sortLines(c *Call) int {
	options, names, known := c.Options("r n u")
	if !known {
		return c.Unsure()
	}
	return c.whole(names, func(text string) string {
		if text == "" {
			return ""
		}
		lines := strings.Split(strings.TrimSuffix(text, "\n"), "\n")
		c.turn.Work += len(lines)
		if slices.Sort(lines); options["n"] != "" {
			slices.SortStableFunc(lines, func(a, b string) int { return cmp.Compare(leadingNumber(a), leadingNumber(b)) })
		}
		if options["r"] != "" {
			slices.Reverse(lines)
		}
		if options["u"] != "" {
			lines = slices.Compact(lines)
		}
		return linesOf(lines)
	})
}

func leadingNumber(line string) float64 {
	word, _, _ := strings.Cut(strings.TrimSpace(line), " ")
	number, _ := strconv.ParseFloat(word, 64) // what is no number sorts as 0
	return number
}

var groupReference = regexp.MustCompile(`\\.|[&$]`)

// sed is modelled for one s command.
func sed(c *Call) int {
	options, names, known := c.Options("E|r i e=")
	script := options["e"]
	if script == "" && len(names) > 0 {
		script, names = names[0], names[1:]
	}
	if !known || len(script) < 4 || script[0] != 's' || options["i"] != "" && len(names) != 1 {
		return c.Unsure()
	}
	parts := strings.Split(script[2:], script[1:2])
	if len(parts) != 3 || parts[2] != "" && parts[2] != "g" {
		return c.Unsure()
	}
	if options["E"] == "" {
		parts[0] = basicSyntax.Replace(parts[0])
	}
	text, ended := c.input(names)
	expression, err := c.turn.regexp(parts[0], len(text))
	if err != nil {
		return c.Unsure()
	}
	template, times := groupReference.ReplaceAllStringFunc(parts[1], templateFor), 1+len(parts[2])*mostMatches
	var out []byte
	for line := range strings.Lines(text) {
		content, done := strings.TrimSuffix(line, "\n"), 0
		for _, match := range expression.FindAllStringSubmatchIndex(content, times) {
			if len(out)+len(template)*(1+match[1]-match[0]) > 4*longestText {
				return c.Unsure()
			}
			out, done = expression.ExpandString(append(out, content[done:match[0]]...), template, content, match), match[1]
		}
		out = append(out, line[done:]...)
	}
	if options["i"] == "" {
		return until(ended, c.Print(string(out)))
	}
	if !c.failed && !c.process.guessed {
		c.report(c.Save(names[0], string(out), false), "%s", names[0])
	}
	return 0
}

// templateFor turns a special part of sed's replacement into what package regexp expects.
func templateFor(found string) string {
	switch last := found[len(found)-1]; {
	case found == "&":
		return "${0}"
	case last == '$':
		return "$$"
	case last >= '0' && last <= '9':
		return "${" + found[1:] + "}"
	case last == 'n':
		return "\n"
	}
	return found[1:]
}

var (
	awkProgram = regexp.MustCompile(`^\s*(?:/([^/]*)/)?\s*\{\s*print\s*((?:\$(?:\d{1,3}|NF)\s*,\s*){0,9}\$(?:\d{1,3}|NF))\s*;?\s*\}\s*$`)
	awkField   = regexp.MustCompile(`\d+|NF`)
)

// awk is modelled for printing fields of the lines that match.
func awk(c *Call) int {
	options, names, known := c.Options("F=")
	program := awkProgram.FindStringSubmatch(first(names))
	if !known || program == nil || len(options["F"]) > 1 {
		return c.Unsure()
	}
	text, ended := c.input(names[1:])
	wanted, err := c.turn.regexp(program[1], len(text))
	if err != nil {
		return c.Unsure()
	}
	columns := awkField.FindAllString(program[2], -1)
	return c.eachLine(text, ended, func(line string) string {
		if !wanted.MatchString(line) {
			return ""
		}
		fields := strings.Fields(line)
		if options["F"] != "" {
			fields = strings.Split(line, options["F"])
		}
		fields = append([]string{line}, fields...)
		printed := make([]string, len(columns))
		for i, column := range columns {
			if n, err := strconv.Atoi(column); err != nil {
				printed[i] = fields[len(fields)-1]
			} else if n < len(fields) {
				printed[i] = fields[n]
			}
		}
		return strings.Join(printed, " ") + "\n"
	})
}

func encode(c *Call) int {
	options, names, known := c.Options("d|decode w=")
	if !known {
		return c.Unsure()
	}
	return c.whole(names, func(text string) string {
		if options["d"] == "" {
			return base64.StdEncoding.EncodeToString([]byte(text)) + "\n"
		}
		decoded, err := base64.StdEncoding.DecodeString(text)
		if err != nil {
			c.Fail(1, "invalid input")
		}
		return string(decoded)
	})
}
