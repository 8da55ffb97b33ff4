package source

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Characters that web pages, word processors and input methods put in place of YAML's own.
const (
	doubleQuotes = "“”„″＂"
	singleQuotes = "‘’′＇"
	dashes       = "–—−‐‑－"
	wideColon    = '：'
	wideComma    = '，'
	wideSpace    = '\u3000'
)

func isInvisible(r rune) bool { return r == '\u200b' || r == '\u2060' || r == '\ufeff' }

func isOddSpace(r rune) bool { return r >= utf8.RuneSelf && unicode.Is(unicode.Zs, r) }

func isGap(r rune) bool { return r == ' ' || r == '\t' || isOddSpace(r) || isInvisible(r) }

func isLookalike(r rune) bool {
	return r >= utf8.RuneSelf && (isGap(r) || r == wideColon || r == wideComma || strings.ContainsRune(doubleQuotes+singleQuotes+dashes, r))
}

// plainSpace is a space for any character that is as wide as one.
func plainSpace(r rune) rune {
	if isOddSpace(r) && r != wideSpace {
		return ' '
	}
	return r
}

func trimGaps(text string) string { return strings.TrimFunc(text, isGap) }

func cutGap(text string) (gap, rest string) {
	rest = strings.TrimLeftFunc(text, isGap)
	return text[:len(text)-len(rest)], rest
}

// endsWord reports whether what follows a character sets it apart.
func endsWord(rest string) bool {
	r, _ := utf8.DecodeRuneInString(strings.TrimLeftFunc(rest, isInvisible))
	return r == utf8.RuneError && trimGaps(rest) == "" || isGap(r)
}

// advance is the column after a character of a gap.
func advance(column int, r rune, tabWidth int) int {
	switch {
	case isInvisible(r):
		return column
	case r == wideSpace:
		return column + 2
	case r == '\t' && tabWidth > 0:
		return column + tabWidth - column%tabWidth
	}
	return column + 1
}

func widthOf(gap string, tabWidth int) (column int) {
	for _, r := range gap {
		column = advance(column, r, tabWidth)
	}
	return column
}

func indentOf(line string) int {
	gap, _ := cutGap(line)
	return widthOf(gap, 0)
}

func leadingSpaces(line string) int { return len(line) - len(strings.TrimLeft(line, " ")) }
