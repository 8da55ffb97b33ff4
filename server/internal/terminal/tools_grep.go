package terminal

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"regexp/syntax"
	"strings"
)

const (
	longestPattern = 1000
	// plainSteps is how large a pattern may be before matching it counts as more work than reading.
	plainSteps = 16
)

// basicOperators are special in grep's basic syntax only after a backslash, which is the other way round from Go's.
var basicOperators = regexp.MustCompile(`\\.|[|(){}+?]`)

type grepOptions struct {
	patterns                                                                  []string
	ignoreCase, invert, count, quiet, only, numbered, word, whole, ere, fixed bool
	after, before, around                                                     int
}

func (o *grepOptions) declare(c call) {
	c.flags.StringArrayVarP(&o.patterns, "regexp", "e", nil, "a pattern")
	c.flags.BoolVarP(&o.ignoreCase, "ignore-case", "i", false, "in any case")
	c.flags.BoolVarP(&o.invert, "invert-match", "v", false, "the lines that do not match")
	c.flags.BoolVarP(&o.count, "count", "c", false, "only count")
	c.flags.BoolVarP(&o.quiet, "quiet", "q", false, "print nothing")
	c.flags.BoolVarP(&o.only, "only-matching", "o", false, "print only what matches")
	c.flags.BoolVarP(&o.numbered, "line-number", "n", false, "number the lines")
	c.flags.BoolVarP(&o.word, "word-regexp", "w", false, "whole words")
	c.flags.BoolVarP(&o.whole, "line-regexp", "x", false, "whole lines")
	c.flags.BoolVarP(&o.ere, "extended-regexp", "E", false, "extended syntax")
	c.flags.BoolVarP(&o.fixed, "fixed-strings", "F", false, "plain text")
	c.flags.IntVarP(&o.after, "after-context", "A", 0, "lines to show after")
	c.flags.IntVarP(&o.before, "before-context", "B", 0, "lines to show before")
	c.flags.IntVarP(&o.around, "context", "C", 0, "lines to show on both sides")
}

// compile also says how much work matching one byte is.
func (o *grepOptions) compile() (pattern *regexp.Regexp, cost int, err error) {
	var choices []string
	for _, text := range o.patterns {
		if o.fixed {
			text = regexp.QuoteMeta(text)
		} else if !o.ere {
			text = basicOperators.ReplaceAllStringFunc(text, swapEscape)
		}
		choices = append(choices, text)
	}
	text := "(?:" + strings.Join(choices, "|") + ")"
	if o.word {
		text = `\b` + text + `\b`
	}
	if o.whole {
		text = "^" + text + "$"
	}
	if o.ignoreCase {
		text = "(?i)" + text
	}
	if len(text) > longestPattern {
		return nil, 0, errors.New("the pattern is too long")
	}
	parsed, err := syntax.Parse(text, syntax.Perl)
	if err != nil {
		return nil, 0, err
	}
	program, _ := syntax.Compile(parsed.Simplify()) // what parses compiles
	pattern, err = regexp.Compile(text)
	return pattern, len(program.Inst) / plainSteps, err
}

func swapEscape(token string) string {
	if len(token) == 1 {
		return `\` + token
	}
	if strings.ContainsAny(token[1:], "|(){}+?") {
		return token[1:]
	}
	return token
}

func grep(c call) error {
	var o grepOptions
	o.declare(c)
	names, err := c.operands()
	if err != nil {
		return err
	}
	if len(o.patterns) == 0 && len(names) == 0 {
		return errors.New("give a pattern")
	} else if len(o.patterns) == 0 {
		o.patterns, names = names[:1], names[1:]
	}
	pattern, cost, err := o.compile()
	if err != nil {
		return err
	}
	o.after, o.before = max(o.after, o.around, 0), max(o.before, o.around, 0)
	total := 0
	err = c.eachInput(names, func(name string, in io.Reader) error {
		s := search{grepOptions: o, pattern: pattern}
		if len(names) > 1 {
			s.file = name
		}
		err := c.eachLine(in, func(line string, out io.Writer) bool {
			return c.budget.spend(cost*len(line)) == nil && s.take(line, out)
		})
		if total += s.matches; o.count && err == nil {
			err = c.print(fmt.Sprintf("%s%d\n", s.label(0, ":"), s.matches))
		}
		return err
	})
	if err == nil && total == 0 {
		return errSilent
	}
	return err
}

// search is grep's way through one input.
type search struct {
	grepOptions
	pattern *regexp.Regexp
	file    string

	number, matches int
	// held are the latest lines that were not printed; owed counts those still to print after a match.
	held              []string
	owed, lastPrinted int
}

func (s *search) take(line string, out io.Writer) (more bool) {
	s.number++
	matched := s.pattern.MatchString(line) != s.invert
	if matched {
		s.matches++
	}
	switch {
	case s.quiet || s.count:
		return !s.quiet || !matched
	case matched && s.only:
		for _, found := range s.pattern.FindAllString(line, mostWords) {
			s.show(out, s.number, ":", found)
		}
	case matched:
		for i, earlier := range s.held {
			s.show(out, s.number-len(s.held)+i, "-", earlier)
		}
		s.held, s.owed = nil, s.after
		s.show(out, s.number, ":", line)
	case s.owed > 0:
		s.owed--
		s.show(out, s.number, "-", line)
	default:
		s.held = append(s.held, line)
		s.held = s.held[max(len(s.held)-s.before, 0):]
	}
	return true
}

func (s *search) show(out io.Writer, number int, mark, text string) {
	gap := ""
	if s.after+s.before > 0 && s.lastPrinted > 0 && number > s.lastPrinted+1 {
		gap = "--\n"
	}
	s.lastPrinted = number
	_, _ = fmt.Fprint(out, gap, s.label(number, mark), text, "\n") // the next flush reports it
}

func (s *search) label(number int, mark string) (label string) {
	if s.file != "" {
		label = s.file + mark
	}
	if s.numbered && number > 0 {
		label += fmt.Sprint(number, mark)
	}
	return label
}
