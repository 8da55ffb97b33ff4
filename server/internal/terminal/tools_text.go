package terminal

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var (
	echoFlags     = regexp.MustCompile(`^-[neE]+$`)
	escapes       = strings.NewReplacer(`\n`, "\n", `\t`, "\t", `\r`, "\r", `\\`, `\`)
	bareCount     = regexp.MustCompile(`^-\d+$`)
	leadingNumber = regexp.MustCompile(`^\s*(-?\d+(\.\d+)?)`)
)

func echo(c call) error {
	args, flags := c.args, ""
	for ; len(args) > 0 && echoFlags.MatchString(args[0]); args = args[1:] {
		flags += args[0]
	}
	text := strings.Join(args, " ")
	if strings.Contains(flags, "e") {
		text = escapes.Replace(text)
	}
	if !strings.Contains(flags, "n") {
		text += "\n"
	}
	return c.print(text)
}

func seq(c call) error {
	bounds := []int{1}
	for _, arg := range c.args {
		bound, err := strconv.ParseInt(arg, 10, 32)
		if err != nil {
			return fmt.Errorf("%q is not a whole number", arg)
		}
		bounds = append(bounds, int(bound))
	}
	if len(bounds) != 2 && len(bounds) != 3 {
		return errors.New("give the last number, or the first and the last")
	}
	first, last := bounds[len(bounds)-2], bounds[len(bounds)-1]
	if last-first >= mostWords {
		return fmt.Errorf("it counts %d numbers at most", mostWords)
	}
	var numbers strings.Builder
	for n := first; n <= last; n++ {
		fmt.Fprintln(&numbers, n)
	}
	return c.print(numbers.String())
}

// lineCount reads the -n of head and tail, which may be written as -5. fromStart is set for +5.
func (c call) lineCount() (count int, fromStart bool, names []string, err error) {
	if len(c.args) > 0 && bareCount.MatchString(c.args[0]) {
		c.args = append([]string{"-n", c.args[0][1:]}, c.args[1:]...)
	}
	text := c.flags.StringP("lines", "n", "10", "how many lines")
	if names, err = c.operands(); err != nil {
		return 0, false, nil, err
	}
	if count, err = strconv.Atoi(*text); err != nil || count < 0 {
		return 0, false, nil, fmt.Errorf("invalid number of lines: '%s'", *text)
	}
	return count, strings.HasPrefix(*text, "+"), names, nil
}

func head(c call) error {
	count, _, names, err := c.lineCount()
	if err != nil || count == 0 {
		return err
	}
	return c.eachInput(names, func(_ string, in io.Reader) error {
		left := count
		return c.eachLine(in, func(line string, out io.Writer) bool {
			_, err := fmt.Fprintln(out, line)
			left--
			return err == nil && left > 0
		})
	})
}

func tail(c call) error {
	count, fromStart, names, err := c.lineCount()
	if err != nil {
		return err
	}
	text, err := c.readAll(names)
	lines := slices.Collect(strings.Lines(text))
	first := len(lines) - count
	if fromStart {
		first = count - 1
	}
	return errors.Join(err, c.print(strings.Join(lines[min(max(first, 0), len(lines)):], "")))
}

func wc(c call) error {
	asked := []*bool{
		c.flags.BoolP("lines", "l", false, "count lines"), c.flags.BoolP("words", "w", false, "count words"), c.flags.BoolP("bytes", "c", false, "count bytes"),
	}
	names, err := c.operands()
	if err != nil {
		return err
	}
	return c.eachInput(names, func(name string, in io.Reader) error {
		c.in = in
		text, err := c.readAll(nil)
		var cells []string
		for i, count := range []int{strings.Count(text, "\n"), len(strings.Fields(text)), len(text)} {
			if *asked[i] || c.flags.NFlag() == 0 {
				cells = append(cells, strconv.Itoa(count))
			}
		}
		if name != "-" {
			cells = append(cells, name)
		}
		return errors.Join(err, c.print(strings.Join(cells, " ")+"\n"))
	})
}

// linesOf is for the tools that work on whole lines.
func (c call) linesOf() ([]string, error) {
	names, err := c.operands()
	if err != nil {
		return nil, err
	}
	text, err := c.readAll(names)
	if err != nil || text == "" {
		return nil, err
	}
	const lineCost = 100
	return strings.Split(strings.TrimSuffix(text, "\n"), "\n"), c.budget.spend(lineCost * strings.Count(text, "\n"))
}

func (c call) printLines(lines []string) error {
	if len(lines) == 0 {
		return nil
	}
	return c.print(strings.Join(lines, "\n") + "\n")
}

func sortLines(c call) error {
	numeric, reverse := c.flags.BoolP("numeric-sort", "n", false, "by number"), c.flags.BoolP("reverse", "r", false, "greatest first")
	unique, column := c.flags.BoolP("unique", "u", false, "drop repeats"), c.flags.IntP("key", "k", 1, "the column from which to compare")
	lines, err := c.linesOf()
	if err != nil {
		return err
	}
	type keyed struct {
		line, key string
		number    float64
	}
	rows := make([]keyed, len(lines))
	for i, line := range lines {
		if rows[i] = (keyed{line: line, key: line}); *column > 1 {
			fields := strings.Fields(line)
			rows[i].key = strings.Join(fields[min(*column-1, len(fields)):], " ")
		}
		if *numeric {
			rows[i].number, _ = strconv.ParseFloat(strings.TrimSpace(leadingNumber.FindString(rows[i].key)), 64) // what is no number counts as 0
		}
	}
	slices.SortFunc(rows, func(a, b keyed) int {
		return cmp.Or(cmp.Compare(a.number, b.number), cmp.Compare(a.key, b.key), cmp.Compare(a.line, b.line))
	})
	for i, row := range rows {
		lines[i] = row.line
	}
	if *reverse {
		slices.Reverse(lines)
	}
	if *unique {
		lines = slices.Compact(lines)
	}
	return c.printLines(lines)
}

func uniq(c call) error {
	counted := c.flags.BoolP("count", "c", false, "count the repeats")
	lines, err := c.linesOf()
	if err != nil {
		return err
	}
	var kept []string
	for first, i := 0, 1; i <= len(lines); i++ {
		if i < len(lines) && lines[i] == lines[first] {
			continue
		}
		line := lines[first]
		if *counted {
			line = fmt.Sprintf("%7d %s", i-first, line)
		}
		kept, first = append(kept, line), i
	}
	return c.printLines(kept)
}

func base64Tool(c call) error {
	decode, width := c.flags.BoolP("decode", "d", false, "decode"), c.flags.IntP("wrap", "w", 76, "the length of lines, or 0 for one line")
	c.flags.BoolVarP(decode, "Decode", "D", false, "decode, as on macOS")
	names, err := c.operands()
	if err != nil {
		return err
	}
	text, err := c.readAll(names)
	if err != nil {
		return err
	}
	if *decode {
		plain, err := base64.StdEncoding.DecodeString(text)
		if err != nil {
			return errors.New("invalid input")
		}
		return c.print(string(plain))
	}
	encoded := base64.StdEncoding.EncodeToString([]byte(text))
	if *width <= 0 {
		return c.print(encoded)
	}
	var lines []string
	for line := range slices.Chunk([]byte(encoded), *width) {
		lines = append(lines, string(line))
	}
	return c.printLines(lines)
}
