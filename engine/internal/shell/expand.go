package shell

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/pattern"
	"mvdan.cc/sh/v3/syntax"
)

// expander turns the words of one command into text. After its first error it gives nothing more.
type expander struct {
	turn    *Turn
	process *process
	err     error
	guessed bool
	size    int
}

// piece is a part of an expanded word.
type piece struct {
	text string
	// quoted text is no pattern. Text that splits is the value of an unquoted expansion. A piece that breaks begins a new field.
	quoted, splits, breaks bool
}

func (t *Turn) expander(p *process) *expander { return &expander{turn: t, process: p} }

func (e *expander) fail(err error) {
	if e.err == nil {
		e.err = err
	}
}

// spend counts text against the bound for one command, and reports whether there is room for more.
func (e *expander) spend(bytes int) bool {
	e.turn.Work += (e.size+bytes)/bytesPerWork - e.size/bytesPerWork
	if e.size += bytes; e.size > 4*longestText {
		e.fail(unmodelled("a command this long"))
	}
	return e.err == nil
}

func (e *expander) pieces(parts []syntax.WordPart, quoted bool) []piece {
	return e.appendPieces(make([]piece, 0, len(parts)), parts, quoted)
}

func (e *expander) appendPieces(pieces []piece, parts []syntax.WordPart, quoted bool) []piece {
	start := len(pieces)
	for _, part := range parts {
		if !e.spend(8) {
			return pieces[:start]
		}
		before := len(pieces)
		switch part := part.(type) {
		case *syntax.Lit:
			pieces = appendLiteral(pieces, part.Value, quoted)
		case *syntax.SglQuoted:
			text := part.Value
			if part.Dollar {
				text = unescape(text)
			}
			pieces = append(pieces, piece{text: text, quoted: true})
		case *syntax.DblQuoted:
			if len(part.Parts) == 0 {
				pieces = append(pieces, piece{quoted: true})
			}
			pieces = e.appendPieces(slices.Grow(pieces, len(part.Parts)), part.Parts, true)
		case *syntax.ParamExp:
			pieces = e.appendParameter(pieces, part, quoted)
		case *syntax.CmdSubst:
			pieces = append(pieces, piece{text: strings.TrimRight(e.substitution(part), "\n"), quoted: quoted, splits: !quoted})
		case *syntax.ArithmExp:
			pieces = append(pieces, piece{text: strconv.FormatInt(e.calculate(part.X), 10), quoted: quoted})
		default:
			e.fail(unmodelled("this syntax"))
		}
		for _, added := range pieces[before:] {
			e.spend(1 + len(added.text))
		}
	}
	return pieces
}

func appendLiteral(pieces []piece, text string, quoted bool) []piece {
	for {
		before, after, escapes := strings.Cut(text, `\`)
		if !escapes || after == "" {
			return append(pieces, piece{text: text, quoted: quoted})
		}
		escaped := after[:1]
		if quoted && !strings.ContainsAny(escaped, "$`\"\\") {
			escaped = `\` + escaped
		}
		pieces, text = append(pieces, piece{text: before, quoted: quoted}, piece{text: escaped, quoted: true}), after[1:]
	}
}

func (e *expander) substitution(node *syntax.CmdSubst) string {
	if name := fileRead(node); name != nil {
		f, guessed, _ := e.turn.load(e.process, e.text(name)) // a file that cannot be read gives nothing
		e.guessed = e.guessed || guessed
		return f.Text
	}
	for _, captured := range e.process.captures {
		if captured.node == node {
			e.guessed = e.guessed || captured.guessed
			return captured.text
		}
	}
	e.fail(unmodelled("this substitution"))
	return ""
}

// join puts pieces together, with those that are quoted passed through quote.
func join(pieces []piece, quote func(string) string) string {
	if len(pieces) == 1 && quote == nil {
		return pieces[0].text
	}
	var text strings.Builder
	for _, piece := range pieces {
		if piece.breaks {
			text.WriteByte(' ')
		}
		if piece.quoted && quote != nil {
			piece.text = quote(piece.text)
		}
		text.WriteString(piece.text)
	}
	return text.String()
}

func quotePattern(text string) string { return pattern.QuoteMeta(text, 0) }

func (e *expander) quoting(word *syntax.Word, quote func(string) string) string {
	if word == nil {
		return ""
	}
	return join(e.pieces(word.Parts, false), quote)
}

// text expands a word without splitting it.
func (e *expander) text(word *syntax.Word) string { return e.quoting(word, nil) }

func (e *expander) pattern(word *syntax.Word) string { return e.quoting(word, quotePattern) }

var leadingTabs = regexp.MustCompile(`(?m)^\t+`)

func (e *expander) document(r *syntax.Redirect) (text string) {
	switch delimiter := r.Word.Lit(); {
	case r.Hdoc == nil:
	case delimiter == "" || strings.Contains(delimiter, `\`):
		text = r.Hdoc.Lit()
	default:
		text = join(e.pieces(r.Hdoc.Parts, true), nil)
	}
	if r.Op == syntax.DashHdoc {
		return leadingTabs.ReplaceAllString(text, "")
	}
	return text
}

// fields expands words as the arguments of a command: with ranges, splitting and the names of files.
func (e *expander) fields(words []*syntax.Word) []string {
	fields := make([]string, 0, len(words))
	for _, word := range words {
		literal := word.Lit()
		if literal != "" && !strings.ContainsAny(literal, `\*?[{~`) || literal == "[" {
			fields = append(fields, literal)
			e.spend(8 + len(literal))
		} else if bounds := rangeIn(literal); bounds != nil {
			fields = append(fields, e.count(bounds[1], bounds[2])...)
		} else {
			fields = e.split(fields, e.home(e.pieces(word.Parts, false)))
		}
	}
	return fields
}

var numberRange = regexp.MustCompile(`^\{(\d{1,9})\.\.(\d{1,9})\}$`)

func rangeIn(literal string) []string {
	if literal == "" {
		return nil
	}
	return numberRange.FindStringSubmatch(literal)
}

func (e *expander) count(from, to string) (numbers []string) {
	n, _ := strconv.Atoi(from) // numberRange has matched both
	end, _ := strconv.Atoi(to)
	for ; e.spend(16); n += cmp.Compare(end, n) {
		if numbers = append(numbers, strconv.Itoa(n)); n == end {
			break
		}
	}
	return numbers
}

func (e *expander) home(pieces []piece) []piece {
	if len(pieces) > 0 && !pieces[0].quoted && !pieces[0].splits && (pieces[0].text == "~" || strings.HasPrefix(pieces[0].text, "~/")) {
		pieces[0].text = first(e.turn.lookUp(e.process, "HOME").values) + pieces[0].text[1:]
	}
	return pieces
}

func (e *expander) split(fields []string, pieces []piece) []string {
	field := make([]piece, 0, 16)
	finish := func() {
		if len(field) > 0 && e.spend(8) {
			fields = append(fields, e.glob(field)...)
		}
		field = field[:0]
	}
	separators := e.turn.separators(e.process)
	for _, next := range pieces {
		if next.breaks {
			finish()
		}
		next.breaks = false
		for next.splits {
			at := strings.IndexAny(next.text, separators)
			if at < 0 {
				break
			}
			if at > 0 {
				field = append(field, piece{text: next.text[:at]})
			}
			finish()
			next.text = next.text[at+1:]
		}
		if next.text != "" || next.quoted {
			field = append(field, next)
		}
	}
	finish()
	return fields
}

// glob lists the files that a field matches in one directory, or else gives the field itself.
func (e *expander) glob(field []piece) (names []string) {
	text := join(field, nil)
	if slices.ContainsFunc(field, func(p piece) bool { return !p.quoted && strings.ContainsAny(p.text, "*?[") }) {
		directory, _ := path.Split(text)
		_, wanted := path.Split(join(field, quotePattern))
		for _, name := range e.turn.system.List(e.process.resolve(directory)) {
			if e.spend(16+len(name)) && (name[0] != '.' || strings.HasPrefix(wanted, ".")) && e.turn.matches(wanted, name) {
				names = append(names, directory+name)
			}
		}
	}
	if names == nil {
		return []string{text}
	}
	return names
}

// matches reports whether a shell pattern matches the whole text.
func (t *Turn) matches(wanted, text string) bool {
	if !strings.ContainsAny(wanted, `*?[\`) {
		return wanted == text
	}
	// Unlike the names of files, this text has nothing special about its slashes.
	plain := strings.ReplaceAll(strings.ReplaceAll(wanted, "/", "\x00"), "[!", "[^")
	if t.Work += 1 + len(wanted)*len(text)/(16*bytesPerWork); t.Work > 20*workPerTurn {
		return false
	}
	matched, _ := path.Match(plain, strings.ReplaceAll(text, "/", "\x00")) // a bad pattern matches nothing
	return matched
}

func (e *expander) appendParameter(pieces []piece, node *syntax.ParamExp, quoted bool) []piece {
	if node.Param == nil || node.Param.Value == "" || node.Excl {
		e.fail(unmodelled("this expansion"))
		return pieces
	}
	name := node.Param.Value
	v, index := e.turn.parameter(e.process, name), name
	e.guessed = e.guessed || v.guessed
	if word, isWord := node.Index.(*syntax.Word); isWord && (word.Lit() == "@" || word.Lit() == "*") {
		index = word.Lit()
	} else if node.Index != nil {
		at := min(max(e.calculate(node.Index), 0), int64(len(v.values)))
		v.values = v.values[at:]
	}
	all, value := index == "@" || index == "*", first(v.values)
	if all {
		value = strings.Join(v.values, " ")
	}
	switch isSet := len(v.values) > 0; {
	case node.Exp != nil:
		if word, chosen := e.alternative(node, value, isSet); chosen {
			return e.appendPieces(append(pieces, piece{quoted: quoted}), word, quoted)
		}
		value = e.edit(node, value)
	case !isSet && !all && e.process.options.noUnset:
		e.fail(fmt.Errorf("%s: parameter not set", name))
	case node.Length && all:
		value = strconv.Itoa(len(v.values))
	case node.Length:
		value = strconv.Itoa(len(value))
	case node.Slice != nil, node.Repl != nil:
		value = e.edit(node, value)
	case index == "@":
		for i, value := range v.values {
			pieces = append(pieces, piece{text: value, quoted: quoted, splits: !quoted, breaks: i > 0})
		}
		return pieces
	}
	return append(pieces, piece{text: value, quoted: quoted, splits: !quoted})
}
