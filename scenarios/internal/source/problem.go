package source

import (
	"fmt"
	"strings"
)

// Problem is something wrong, or worth a warning, at a place in a file.
type Problem struct {
	File string `json:"file,omitempty"`
	// Line counts from 1. It is 0 for a problem of the whole file.
	Line    int    `json:"line,omitempty"`
	Message string `json:"message"`
	// Code and Values let a page say it in another language. Most of Kubernetes' own messages have none.
	Code   string            `json:"code,omitempty"`
	Values map[string]string `json:"values,omitempty"`
}

func (p *Problem) Error() string {
	switch {
	case p.Line == 0 && p.File == "":
		return p.Message
	case p.Line == 0:
		return p.File + ": " + p.Message
	case p.File == "":
		return fmt.Sprintf("line %d: %s", p.Line, p.Message)
	}
	return fmt.Sprintf("%s, line %d: %s", p.File, p.Line, p.Message)
}

// in places a problem of a document that begins after the given number of a file's lines.
func (p *Problem) in(file string, offset int) *Problem {
	placed := *p
	placed.File, placed.Line = file, offset+p.Line
	return &placed
}

// Cause is the code of a Problem.
type Cause string

// Why a file is refused.
const (
	badEncoding  Cause = "encoding"
	fileTooLarge Cause = "file-too-large"
	tooLarge     Cause = "object-too-large"
	tooDeep      Cause = "too-deep"
	tooAliased   Cause = "too-aliased"
	noObjects    Cause = "no-objects"
	notAnObject  Cause = "not-an-object"
	fieldNotSet  Cause = "not-set"
	noSeparator  Cause = "no-separator"
	lostBreaks   Cause = "lost-line-breaks"
	shellCommand Cause = "shell-command"
	template     Cause = "template"
	lineNumbers  Cause = "line-numbers"
	slashComment Cause = "slash-comment"
	unclearTab   Cause = "tab"
	unclearQuote Cause = "curly-quote"
	unclearColon Cause = "full-width-colon"
	tightColon   Cause = "no-space-after-colon"
	strayColon   Cause = "stray-colon"
	noColon      Cause = "no-colon"
	misaligned   Cause = "indentation"
	openQuote    Cause = "open-quote"
	openBracket  Cause = "open-bracket"
	bareQuestion Cause = "bare-question-mark"
	noAnchor     Cause = "unknown-anchor"
	badCharacter Cause = "control-character"
	badSyntax    Cause = "syntax"
	NoNamespace  Cause = "namespace-missing"
)

// Why a scenario is refused.
const (
	UnknownField  Cause = "unknown-field"
	MistypedField Cause = "mistyped-field"
	setTwice      Cause = "set-twice"
	NoLanguage    Cause = "no-language"
	BareOff       Cause = "bare-off"
	WantsLanguage Cause = "wants-language"
	WantsMoment   Cause = "wants-moment"
	WantsText     Cause = "wants-text"
	WantsBoolean  Cause = "wants-boolean"
	WantsInteger  Cause = "wants-integer"
	WantsNumber   Cause = "wants-number"
	WantsList     Cause = "wants-list"
	WantsMapping  Cause = "wants-mapping"
)

// What was repaired, or read in a way that may surprise.
const (
	fixedFence     Cause = "repaired-fence"
	fixedProse     Cause = "repaired-prose"
	fixedMargin    Cause = "repaired-margin"
	fixedTabs      Cause = "repaired-tabs"
	fixedSpaces    Cause = "repaired-spaces"
	fixedQuotes    Cause = "repaired-quotes"
	fixedMarks     Cause = "repaired-punctuation"
	keptLookalike  Cause = "kept-lookalike"
	repeatedKey    Cause = "repeated-key"
	repeatedObject Cause = "repeated-kind"
	lateMerge      Cause = "late-merge"
)

var messages = map[Cause]string{
	badEncoding:  "this is not UTF-8 or UTF-16 text; save the file as UTF-8",
	fileTooLarge: "the file is larger than 4 MiB",
	tooLarge:     "this object is larger than 1 MiB",
	tooDeep:      "this object is nested more than 100 levels deep",
	tooAliased:   "the aliases here expand to more than 4 MiB, or refer to themselves",
	noObjects:    "no objects passed to apply",
	notAnObject:  "this is not a Kubernetes object, which is a mapping with apiVersion, kind and metadata",
	fieldNotSet:  "error validating data: {field} not set",
	noSeparator:  "another document begins here; put a line with only --- before it",
	lostBreaks:   "the line breaks were lost, and the indentation with them; copy the manifest again from its raw text",
	shellCommand: "this is a shell command; keep only the YAML",
	template:     "{{ }} belongs to a template, such as Helm's; render it first, or put in the value",
	lineNumbers:  "the line numbers were copied too; remove them",
	slashComment: "neither YAML nor JSON has // or /* comments; remove this one",
	unclearTab:   "this line has a tab, and how deep it indents is unclear; indent with spaces",
	unclearQuote: "this line has a curly quote without a clear partner; use straight quotes",
	unclearColon: "this line has a full-width colon; use a plain one, and a space after it",
	tightColon:   "a space must follow the colon after a key",
	strayColon:   "{detail}: the line is indented too far, or a value with a colon needs quotes",
	noColon:      "{detail}: a key needs a colon and a space after it",
	misaligned:   "{detail}: the line does not line up with those above it",
	openQuote:    "{detail}: a quote opens here and is never closed",
	openBracket:  "{detail}: a comma or a closing bracket is missing",
	bareQuestion: "between braces or brackets, a value with a ? needs quotes",
	noAnchor:     "*{name} has no anchor &{name} before it in this document; if it is text, put it in quotes",
	badCharacter: "this line has the control character {character}; remove it",
	badSyntax:    "{detail}",

	UnknownField:  `unknown field "{field}"; the fields here are {known}`,
	MistypedField: `unknown field "{field}"; did you mean "{near}"?`,
	setTwice:      `key "{key}" already set`,
	NoLanguage:    `"{key}" is neither en nor zh; between braces, a text with a comma needs quotes`,
	BareOff:       `YAML reads off as false; write "off" in quotes`,
	WantsLanguage: "{field} needs its language: put en: or zh: before the text, on a line of its own",
	WantsMoment:   "{field} must be a moment, such as 30s or 1m30s",
	WantsText:     "{field} must be text; put the value in quotes",
	WantsBoolean:  "{field} must be true or false, without quotes",
	WantsInteger:  "{field} must be a whole number within its range, without quotes",
	WantsNumber:   "{field} must be a number, without quotes",
	WantsList:     "{field} must be a list; begin each item with a dash",
	WantsMapping:  "{field} must have fields, each as name: value",

	fixedFence:     "the code fence was left out",
	fixedProse:     "the text around the code was left out",
	fixedMargin:    "the indentation that came with the paste was removed",
	fixedTabs:      "tabs were read as spaces",
	fixedSpaces:    "non-breaking, full-width or invisible spaces were read as plain spacing",
	fixedQuotes:    "curly quotes were read as straight ones",
	fixedMarks:     "full-width or typographic punctuation was read as plain colons, commas and dashes",
	keptLookalike:  "{character} was kept, as it is inside a value; check that it is meant",
	repeatedKey:    `key "{key}" already set; kubectl takes the last value`,
	repeatedObject: "kind is set twice, so kubectl reads two objects as one and the first is lost; put a line with only --- between them",
	lateMerge:      `this merge replaces the "{key}" above it, as in kubectl; put << first to override it`,
}

// At is the problem on a line. values are pairs of name and text.
func (c Cause) At(line int, values ...string) *Problem {
	problem := &Problem{Line: line, Code: string(c), Message: messages[c]}
	if len(values) > 0 {
		problem.Values = map[string]string{}
	}
	for i := 0; i+1 < len(values); i += 2 {
		problem.Values[values[i]] = values[i+1]
		problem.Message = strings.ReplaceAll(problem.Message, "{"+values[i]+"}", values[i+1])
	}
	return problem
}

// notes are the warnings about a text. A repair is told once, at the first line that needed it.
type notes []*Problem

const mostNotes = 20

func (n *notes) add(note *Problem) {
	alike := 0
	for _, known := range *n {
		if known.Line == note.Line && known.Message == note.Message {
			return
		}
		if known.Code == note.Code {
			alike++
		}
	}
	if alike == 0 || note.Values != nil && alike < mostNotes {
		*n = append(*n, note)
	}
}
