package source

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

// mender goes through a document that no parser may accept, and knows just enough of YAML to tell its structure,
// where it replaces lookalikes, from its strings and comments, which it copies.
type mender struct {
	// tabWidth is 0 to leave tabs alone.
	tabWidth int
	notes    notes
	kept     []rune

	// What goes on from one line to the next.
	parent    int    // the column of the last key or dash
	key       string // the last plain word before a colon
	keyColumn int
	quote     byte // of a string that is open
	brackets  []rune
	inPlain   bool
	inBlock   bool
	indent    int // of the block scalar, or 0 until its first line

	// The line at hand.
	number  int
	rest    string
	out     strings.Builder
	inValue bool
	start   int // the column of what may turn out to be a key, or -1
}

func mendLines(lines []string, tabWidth int) ([]string, notes) {
	m := mender{tabWidth: tabWidth, parent: -1}
	// With no plain space left, those in strings have been replaced too.
	allReplaced := !slices.ContainsFunc(lines, func(line string) bool { return strings.Contains(line, " ") })
	mended := make([]string, len(lines))
	for i, line := range lines {
		m.number, m.rest, m.inValue, m.start = i+1, line, m.inValue && len(m.brackets) > 0, -1
		if allReplaced && strings.Contains(line, "\u00a0") {
			m.rest = strings.ReplaceAll(line, "\u00a0", " ")
			m.note(fixedSpaces)
		}
		m.out.Reset()
		m.line()
		mended[i] = m.out.String()
	}
	return mended, m.notes
}

func (m *mender) note(repair Cause) { m.notes.add(repair.At(m.number)) }

func (m *mender) copy(length int) { m.replace(length, m.rest[:length]) }

func (m *mender) replace(length int, with string) {
	m.out.WriteString(with)
	m.rest = m.rest[length:]
}

// copyValue copies the user's own text, and warns of lookalikes that may break a command or an address.
// Among other scripts they are that script's punctuation.
func (m *mender) copyValue(length int) {
	text := m.rest[:length]
	at := strings.IndexFunc(text, func(r rune) bool { return isLookalike(r) && !strings.ContainsRune(dashes+"’", r) })
	if at >= 0 && !strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf && !isLookalike(r) }) {
		m.keep(text[at:])
	}
	m.copy(length)
}

// keep warns of the character that a text begins with, the first time it is met.
func (m *mender) keep(text string) {
	if r, _ := utf8.DecodeRuneInString(text); !slices.Contains(m.kept, r) {
		m.kept = append(m.kept, r)
		m.notes.add(keptLookalike.At(m.number, "character", fmt.Sprintf("%#U", r)))
	}
}

func (m *mender) line() {
	switch {
	case m.quote != 0:
		m.quoted()
	case m.inBlock && m.blockLine():
		return
	case m.inPlain && hasContent(m.rest):
		gap, _ := cutGap(m.rest)
		if m.inPlain = widthOf(gap, m.tabWidth) > m.parent; m.inPlain {
			m.inValue = true
			m.gap(len(gap))
			m.plain()
		}
	}
	for m.rest != "" {
		if gap, _ := cutGap(m.rest); gap != "" {
			m.gap(len(gap))
		} else {
			m.token()
		}
	}
}

// gap writes spacing as plain spaces. A tab is wrong only where it indents.
func (m *mender) gap(length int) {
	for _, r := range m.rest[:length] {
		if r == ' ' || r == '\t' && (m.tabWidth == 0 || m.start >= 0 || len(m.brackets) > 0) {
			m.copy(1)
			continue
		}
		if r == '\t' {
			m.note(fixedTabs)
		} else {
			m.note(fixedSpaces)
		}
		m.replace(utf8.RuneLen(r), strings.Repeat(" ", advance(m.out.Len(), r, m.tabWidth)-m.out.Len()))
	}
}

// blockLine takes a line of a block scalar, or reports that the scalar has ended.
func (m *mender) blockLine() bool {
	gap, text := cutGap(m.rest)
	spaces, width := leadingSpaces(gap), widthOf(gap, m.tabWidth)
	if m.indent == 0 && spaces > m.parent && spaces < len(m.rest) {
		m.indent = spaces
	} else if m.indent == 0 && width > m.parent && text != "" {
		m.indent = width
	}
	switch {
	case m.indent > 0 && spaces >= m.indent:
	case text == "":
		m.gap(len(gap))
	case m.indent == 0 || width < m.indent:
		m.inBlock = false
		return false
	default:
		// A tab beyond the scalar's own indentation is part of its text, as in a Makefile.
		for r, size := utf8.DecodeRuneInString(m.rest); isGap(r) && (r != '\t' || m.out.Len() < m.indent); r, size = utf8.DecodeRuneInString(m.rest) {
			m.gap(size)
		}
		if strings.HasPrefix(m.rest, "\t") {
			m.keep(m.rest)
		}
	}
	m.copyValue(len(m.rest))
	return true
}

func (m *mender) token() {
	r, size := utf8.DecodeRuneInString(m.rest)
	inFlow := len(m.brackets) > 0
	if (r == '-' || r == '?' || strings.ContainsRune(dashes, r)) && !inFlow && m.start < 0 && endsWord(m.rest[size:]) {
		// The items of these lists are text, whatever they look like.
		m.parent, m.inValue = m.out.Len(), (m.key == "args" || m.key == "command") && m.out.Len() >= m.keyColumn
		m.mark(r, "-")
		return
	}
	follows := m.start >= 0
	if !follows {
		m.start = m.out.Len()
	}
	switch {
	case r == '#':
		m.inPlain = false
		m.copy(len(m.rest))
	case r == ':' && (inFlow || endsWord(m.rest[1:])), r == wideColon && follows && !m.inValue:
		m.colon(r)
	case r == '[' || r == '{':
		m.brackets, m.inValue = append(m.brackets, r), r == '['
		m.copy(1)
	case inFlow && (r == ']' || r == '}'):
		m.brackets = m.brackets[:len(m.brackets)-1]
		m.copy(1)
	case inFlow && (r == ',' || r == wideComma):
		m.inValue = m.brackets[len(m.brackets)-1] == '['
		m.mark(r, ",")
	case r == '"' || r == '\'':
		m.quote = byte(r)
		m.copy(1)
		m.quoted()
	case !inFlow && (r == '|' || r == '>'):
		m.blockHeader()
	case r == '&' || r == '*' || r == '!':
		m.copy(lengthUntil(m.rest, func(r rune) bool { return isGap(r) || inFlow && strings.ContainsRune(",]}", r) }))
	case m.curlyQuoted(doubleQuotes, `"`), m.curlyQuoted(singleQuotes, `'`):
	default:
		m.plain()
	}
}

// mark writes a piece of punctuation, in its plain form if it is a lookalike.
func (m *mender) mark(r rune, plain string) {
	if r < utf8.RuneSelf {
		m.copy(1)
		return
	}
	m.note(fixedMarks)
	m.replace(utf8.RuneLen(r), plain)
}

func (m *mender) colon(r rune) {
	m.mark(r, ":")
	if r == wideColon && !endsWord(m.rest) {
		m.out.WriteByte(' ')
	}
	m.inValue, m.inPlain = true, false
	if len(m.brackets) == 0 {
		m.parent = m.start
	}
}

func (m *mender) blockHeader() {
	header := m.rest[:lengthUntil(m.rest, isGap)]
	m.inBlock, m.indent = true, 0
	if at := strings.IndexAny(header, "123456789"); at >= 0 {
		m.indent = max(m.parent, 0) + int(header[at]-'0')
	}
	m.copy(len(header))
}

// quoted copies a string up to its closing quote, or to the end of the line. A doubled ' reads as two strings.
func (m *mender) quoted() {
	for i := 0; i < len(m.rest); i++ {
		if m.rest[i] == '\\' && m.quote == '"' {
			i++
		} else if m.rest[i] == m.quote {
			m.quote = 0
			m.copyValue(i + 1)
			return
		}
	}
	m.copyValue(len(m.rest))
}

// curlyQuoted straightens the quotes around a whole key or value. Those around a part of one are punctuation.
func (m *mender) curlyQuoted(curly, straight string) bool {
	r, size := utf8.DecodeRuneInString(m.rest)
	if !strings.ContainsRune(curly, r) {
		return false
	}
	if length := strings.IndexAny(m.rest[size:], curly+straight); length >= 0 {
		_, closer := utf8.DecodeRuneInString(m.rest[size+length:])
		gap, after := cutGap(m.rest[size+length+closer:])
		next, _ := utf8.DecodeRuneInString(after)
		if after == "" || next == '#' && gap != "" || !m.inValue && (next == ':' || next == wideColon) ||
			len(m.brackets) > 0 && strings.ContainsRune(",，]}", next) {
			m.note(fixedQuotes)
			m.replace(size, straight)
			m.copyValue(length)
			m.replace(closer, straight)
			return true
		}
	}
	m.keep(m.rest)
	return false
}

// plain takes a key or a value without quotes.
func (m *mender) plain() {
	length := m.plainLength()
	word := m.rest[:length]
	if strings.ContainsFunc(word, isInvisible) {
		m.note(fixedSpaces)
		word = strings.Join(strings.FieldsFunc(word, isInvisible), "")
	}
	if m.inValue && m.key == "image" && strings.ContainsRune(word, wideColon) {
		m.note(fixedMarks)
		word = strings.ReplaceAll(word, string(wideColon), ":")
	}
	if !m.inValue {
		m.key, m.keyColumn = word, m.start
	}
	after := m.rest[length:]
	m.rest = word
	m.copyValue(len(word))
	m.rest, m.inPlain = after, len(m.brackets) == 0
}

func (m *mender) plainLength() (length int) {
	inFlow, couldBeName := len(m.brackets) > 0, !m.inValue
	for i, r := range m.rest {
		switch {
		case i == 0:
		case isGap(r):
			continue
		case r == '#' && i > length && widthOf(m.rest[length:i], 0) > 0,
			r == ':' && (m.inValue && strings.HasPrefix(m.rest[i:], ": ") || !m.inValue && endsWord(m.rest[i+1:])),
			r == wideColon && couldBeName,
			inFlow && strings.ContainsRune(",[]{}", r):
			return length
		}
		couldBeName = couldBeName && i == length && r < utf8.RuneSelf
		length = i + utf8.RuneLen(r)
	}
	return length
}

func lengthUntil(text string, ends func(rune) bool) int {
	if at := strings.IndexFunc(text, ends); at >= 0 {
		return at
	}
	return len(text)
}
