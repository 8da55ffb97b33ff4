package source

import (
	"bytes"
	"errors"
	"io"
	"math"
	"regexp"
	"slices"
	"strings"

	yamlnodes "go.yaml.in/yaml/v3"
)

// Repairs of a paste keep every line at its number.

var (
	fence = regexp.MustCompile("^(```+|~~~+) *[\\w-]*( +\\w+=.*)?$")
	// entry begins a line of a manifest, and no sentence.
	entry = regexp.MustCompile(`^(- +)?([a-z][\w./-]*(：|:([\s\pZ]|$))|\{|["“]\w+["”] *[:：])`)
	// topLine is at the top level of a manifest, and nothing can be nested in it.
	topLine = regexp.MustCompile(`^---$|^(apiVersion|kind)[:：][\s\pZ]*[^\s\pZ#]`)
	// tabWidths are those that editors and web pages use.
	tabWidths = []int{2, 4, 8}
)

// unwrap takes away what a page put around the YAML: code fences, the text between them, and a margin.
func (n *notes) unwrap(lines []string) {
	unwrapped, repairs := slices.Clone(lines), notes{}
	fences, start := fencesOf(lines), 0
	for _, end := range append(fences, len(lines)) {
		part := unwrapped[start:end]
		switch {
		case isBlank(part):
		case len(fences) > 0 && !slices.ContainsFunc(part, func(line string) bool { return entry.MatchString(trimGaps(line)) }):
			repairs.add(fixedProse.At(start + 1 + slices.IndexFunc(part, hasContent)))
			commentOut(part)
		default:
			if removeMargin(part) {
				repairs.add(fixedMargin.At(start + 1 + slices.IndexFunc(part, hasContent)))
			}
			if start > 0 && !isBlank(unwrapped[:start]) {
				unwrapped[start-1] = "---"
			}
		}
		if end < len(lines) {
			repairs.add(fixedFence.At(end + 1))
			unwrapped[end] = ""
		}
		start = end + 1
	}
	if len(repairs) == 0 || isYAML(joinLines(lines)) {
		return
	}
	if mended, _ := mendLines(lines, 0); slices.Equal(mended, lines) || !isYAML(joinLines(mended)) {
		copy(lines, unwrapped)
		*n = append(*n, repairs...)
	}
}

// fencesOf finds the fences that are no deeper than the outermost key, and so are not part of a block scalar.
func fencesOf(lines []string) []int {
	var fences []int
	for i, line := range lines {
		if text := trimGaps(line); (strings.HasPrefix(text, "```") || strings.HasPrefix(text, "~~~")) && fence.MatchString(text) {
			fences = append(fences, i)
		}
	}
	outermost := math.MaxInt
	for i := 0; i < len(lines) && len(fences) > 0; i++ {
		if entry.MatchString(trimGaps(lines[i])) {
			outermost = min(outermost, indentOf(lines[i]))
		}
	}
	return slices.DeleteFunc(fences, func(i int) bool { return indentOf(lines[i]) > outermost })
}

func commentOut(lines []string) {
	for i, line := range lines {
		if hasContent(line) {
			lines[i] = "# " + line
		}
	}
}

// removeMargin takes away the indentation that all lines share. The first may have more or less of it,
// as a selection seldom begins at the very edge.
func removeMargin(lines []string) (removed bool) {
	first := slices.IndexFunc(lines, hasContent)
	loose := isTopLine(lines[first]) && slices.ContainsFunc(lines[first+1:], isTopLine)
	var margin []rune
	found := false
	for i, line := range lines {
		if !hasContent(line) || line == "---" || loose && i == first {
			continue
		}
		gap, _ := cutGap(line)
		own := []rune(strings.Map(plainSpace, gap))
		if !found {
			margin, found = own, true
		}
		shared := 0
		for shared < min(len(margin), len(own)) && margin[shared] == own[shared] {
			shared++
		}
		if margin = margin[:shared]; shared == 0 {
			break
		}
	}
	for i, line := range lines {
		switch {
		case loose && i == first:
			_, lines[i] = cutGap(line)
		case len(margin) > 0:
			gap, rest := cutGap(line)
			own := []rune(gap)
			lines[i] = string(own[min(len(own), len(margin)):]) + rest
		}
		removed = removed || lines[i] != line
	}
	return removed
}

func isTopLine(line string) bool { return topLine.MatchString(trimGaps(line)) }

// isYAML reports whether a text is a series of mappings as it stands.
func isYAML(text string) bool {
	decoder := yamlnodes.NewDecoder(strings.NewReader(text))
	for {
		var read yamlnodes.Node
		if err := decoder.Decode(&read); err != nil {
			return errors.Is(err, io.EOF)
		}
		if root := read.Content[0]; root.Kind != yamlnodes.MappingNode && root.Tag != "!!null" {
			return false
		}
	}
}

// mend replaces the characters of one document that only look like YAML's own.
func mend(lines []string, room int) ([]string, notes, *Problem) {
	source := joinLines(lines)
	if !strings.ContainsFunc(source, func(r rune) bool { return r == '\t' || isLookalike(r) }) || readJSON(source) != nil {
		return lines, nil, nil
	}
	mended, repairs := mendLines(lines, 0)
	if original, err := parse(source); err == nil && !keepsStrings(original, joinLines(mended)) {
		return lines, nil, nil
	}
	if !strings.Contains(source, "\t") {
		return mended, repairs, nil
	}
	if _, err := parse(joinLines(mended)); err == nil {
		return mended, repairs, nil
	}
	return mendTabs(lines, room)
}

// mendTabs accepts tabs if every width that makes YAML of them makes the same.
func mendTabs(lines []string, room int) (mended []string, repairs notes, _ *Problem) {
	var meaning []byte
	var furthest *Problem
	for _, width := range tabWidths {
		tried, triedRepairs := mendLines(lines, width)
		tab := slices.IndexFunc(triedRepairs, func(note *Problem) bool { return note.Code == string(fixedTabs) })
		if tab < 0 {
			return tried, triedRepairs, nil
		}
		switch read, problem := readYAML(joinLines(tried), room); {
		case problem != nil:
			if furthest == nil || problem.Line > furthest.Line {
				furthest = problem
			}
		case meaning == nil:
			mended, repairs, meaning = tried, triedRepairs, read.json
		case !bytes.Equal(meaning, read.json):
			return nil, nil, unclearTab.At(triedRepairs[tab].Line)
		}
	}
	if meaning != nil {
		return mended, repairs, nil
	}
	// No width will do. Where that is a matter of alignment, it is the tabs that are in the way.
	if code := Cause(furthest.Code); code == misaligned || code == strayColon {
		for number := min(furthest.Line, len(lines)); number >= max(furthest.Line-1, 1); number-- {
			if match(slips, lines[number-1]) == unclearTab {
				return nil, nil, unclearTab.At(number)
			}
		}
	}
	return nil, nil, furthest
}

// keepsStrings reports whether the quoted strings and block scalars of valid YAML have all come through a repair.
// The mender knows less of YAML than the parser does, so the parser has the last word.
func keepsStrings(original *yamlnodes.Node, mended string) bool {
	lost := map[string]int{}
	count := func(root *yamlnodes.Node, by int) {
		Walk(root, func(node *yamlnodes.Node) {
			const written = yamlnodes.DoubleQuotedStyle | yamlnodes.SingleQuotedStyle | yamlnodes.LiteralStyle | yamlnodes.FoldedStyle
			if node.Style&written != 0 && trimGaps(strings.ReplaceAll(node.Value, "\n", "")) != "" {
				lost[node.Value] += by
			}
		})
	}
	count(original, 1)
	if repaired, err := parse(mended); err == nil {
		count(repaired, -1)
	}
	for _, times := range lost {
		if times > 0 {
			return false
		}
	}
	return true
}

func joinLines(lines []string) string { return strings.Join(lines, "\n") + "\n" }

func hasContent(line string) bool {
	_, text := cutGap(line)
	return text != "" && text[0] != '#'
}

func isBlank(lines []string) bool {
	// From the end, where a caller that asks about ever longer beginnings finds its answer at once.
	for _, line := range slices.Backward(lines) {
		if hasContent(line) {
			return false
		}
	}
	return true
}
