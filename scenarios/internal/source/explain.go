package source

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	kubeyaml "go.yaml.in/yaml/v2"
)

type sign struct {
	pattern *regexp.Regexp
	cause   Cause
}

var (
	// foreignSigns show, anywhere in a text that cannot be read, that it is not a manifest as it stands.
	foreignSigns = []sign{
		{regexp.MustCompile(`^[^{"']*(apiVersion[:：].*(kind|metadata)[:：]|kind[:：].*(apiVersion|metadata)[:：])`), lostBreaks},
		{regexp.MustCompile(`^([$%>] |PS .*> )?(sudo )?(kubectl|cat|helm) `), shellCommand},
		{regexp.MustCompile(`^\s*\d+[\s.:|]*(apiVersion|kind):`), lineNumbers},
		{slashSign, slashComment},
	}
	slashSign    = regexp.MustCompile(`^\s*(//|/\*)`)
	templateSign = regexp.MustCompile(`^\s*(- )?([\w./-]+:\s+)?\{\{`)

	// slips are causes that the library's messages do not name, on the line of an error or just before it.
	slips = []sign{
		{regexp.MustCompile(`^[ -]*\t`), unclearTab},
		{templateSign, template},
		{slashSign, slashComment},
		{regexp.MustCompile(`^[^"]*("[^"]*"[^"]*)*"[^"]*[“”][^"]*$|^[^']*: '[^']*[‘’][^']*$`), unclearQuote},
		{regexp.MustCompile(`^[ -]*[^\s:#"']+：`), unclearColon},
		{regexp.MustCompile(`^ *[\w./-]+:[^\s/]|^ *- name:\S`), tightColon},
	}

	// complaints sort the library's messages.
	complaints = []sign{
		{regexp.MustCompile(`^exceeded max depth`), tooDeep},
		{regexp.MustCompile(`excessive aliasing`), tooAliased},
		{regexp.MustCompile(`^mapping values are not allowed`), strayColon},
		{regexp.MustCompile(`^could not find expected ':'`), noColon},
		{regexp.MustCompile(`^did not find expected (key|'-'|<document start>)|^block sequence entries`), misaligned},
		{regexp.MustCompile(`^found unexpected (end of stream|document indicator)`), openQuote},
		{regexp.MustCompile(`^did not find expected ',' or`), openBracket},
	}

	quoted    = regexp.MustCompile(`"[^"]*"|'[^']*'|\s#.*`)
	yamlError = regexp.MustCompile(`^(?:yaml: )?(?:line (\d+): )?(.{0,200})`)
	// The library counts lines from 0 in these messages, and from 1 in its others.
	countedFromZero = regexp.MustCompile(`^did not find expected (key|node content|'-' indicator|',' or|<document start>)`)
	unknownAnchor   = regexp.MustCompile(`^unknown anchor '(.*)' referenced`)
)

// explain names the cause and the line of the YAML library's error.
func explain(source string, err error) *Problem {
	lines := splitLines(source)
	if problem := foreignText(lines); problem != nil {
		return problem
	}
	if problem, known := errors.AsType[*Problem](err); known {
		return problem
	}
	line, detail := locateError(source, err)
	if problem := findUnplaced(lines, detail); problem != nil {
		return problem
	}
	line = min(max(line, 1), len(lines))
	for number := line; number >= max(line-1, 1); number-- {
		if slip := match(slips, lines[number-1]); slip != "" {
			return slip.At(number)
		}
	}
	complaint := match(complaints, detail)
	switch {
	case complaint == "":
		complaint = badSyntax
	case complaint == openBracket && strings.Contains(quoted.ReplaceAllString(lines[line-1], ""), "?"):
		return bareQuestion.At(line)
	case complaint == misaligned && slices.ContainsFunc(lines[:line-1], func(text string) bool { return strings.HasPrefix(text, "...") }):
		return noSeparator.At(line)
	}
	return complaint.At(line, "detail", detail)
}

func match(signs []sign, text string) Cause {
	const enough = 2000
	for _, sign := range signs {
		if sign.pattern.MatchString(text[:min(len(text), enough)]) {
			return sign.cause
		}
	}
	return ""
}

// foreignText looks at the first few lines only: further on, the same signs may be part of a script or a text.
func foreignText(lines []string) *Problem {
	looked := 0
	for i, line := range lines {
		comment := strings.HasPrefix(line, "#")
		if found := match(foreignSigns, line); found != "" && (!comment || isBlank(lines)) {
			return found.At(i + 1)
		}
		if line != "" && !comment {
			if looked++; looked == 2 {
				break
			}
		}
	}
	return nil
}

// unread lets a document be parsed and not converted.
type unread struct{}

func (unread) UnmarshalYAML(func(any) error) error { return nil }

// locateError has two opinions to choose from. Version 3 of the library names the line on which the unfinished
// thing began, and version 2, which kubectl uses, the line on which reading stopped.
func locateError(source string, err error) (line int, detail string) {
	line, detail = splitError(err)
	if complaint := match(complaints, detail); complaint == openQuote || complaint == noColon {
		if line > strings.Count(source, "\n") {
			return 1, detail
		}
		return line, detail
	}
	decoder := kubeyaml.NewDecoder(strings.NewReader(source))
	for range 2 {
		if err := decoder.Decode(&unread{}); err != nil {
			if stopped, why := splitError(err); stopped > 0 {
				return stopped, why
			}
			break
		}
	}
	return line, detail
}

func splitError(err error) (line int, detail string) {
	found := yamlError.FindStringSubmatch(err.Error())
	line, _ = strconv.Atoi(found[1])
	if countedFromZero.MatchString(found[2]) {
		line++
	}
	return line, found[2]
}

// findUnplaced looks for the line of the errors that the library reports without one.
func findUnplaced(lines []string, detail string) *Problem {
	anchor := unknownAnchor.FindStringSubmatch(detail)
	for i, line := range lines {
		switch {
		case anchor != nil && strings.Contains(line, "*"+anchor[1]):
			return noAnchor.At(i+1, "name", anchor[1])
		case strings.Contains(detail, "map key") && templateSign.MatchString(line):
			return template.At(i + 1)
		case strings.HasPrefix(detail, "control characters"):
			for _, r := range line {
				if unicode.IsControl(r) && r != '\t' && r != '\u0085' {
					return badCharacter.At(i+1, "character", fmt.Sprintf("%U", r))
				}
			}
		}
	}
	return nil
}
