package view

import (
	"slices"
	"strings"

	"github.com/pmezard/go-difflib/difflib"

	"github.com/kubestep/kubestep/engine/model"
)

// Diff is one write, as the lines of YAML that it changed.
type Diff struct {
	Target, Title, What string
	Open                bool
	Lines               []DiffLine
}

// DiffLine has the Sign "+" or "−", or " " for context.
type DiffLine struct{ Sign, Text string }

// writesOf is a step's changes, one for each object, without events and leases.
func writesOf(step *model.Step) (changes []model.Change) {
	place := map[model.Ref]int{}
	for _, change := range step.Changes {
		if at, written := place[change.Ref]; written {
			changes[at].After = change.After
		} else if change.Ref.Kind != "Event" && change.Ref.Kind != "Lease" {
			place[change.Ref], changes = len(changes), append(changes, change)
		}
	}
	return changes
}

func (s *Scene) diffs(step *model.Step) (diffs []Diff) {
	const most = 20
	changes := writesOf(step)
	for _, change := range changes[:min(len(changes), most)] {
		diffs = append(diffs, Diff{
			Target: change.Ref.String(), Title: change.Ref.Kind + " " + change.Ref.Name, What: s.describe(change),
			Open: len(changes) == 1 && change.Before != nil && change.After != nil, Lines: diffLines(comparedLines(change.Before), comparedLines(change.After)),
		})
	}
	return diffs
}

func comparedLines(object model.Object) []string {
	const mostLines = 2000
	if object == nil {
		return nil
	}
	lines := slices.DeleteFunc(yamlLines(object), func(line string) bool { return strings.HasPrefix(line, "  resourceVersion:") })
	return lines[:min(len(lines), mostLines)]
}

// diffLines keeps the changed lines, and the keys that they stand under.
func diffLines(before, after []string) (lines []DiffLine) {
	var all []DiffLine
	add := func(sign string, texts []string) {
		for _, text := range texts {
			all = append(all, DiffLine{sign, strings.TrimSuffix(text, "\n")})
		}
	}
	for _, op := range difflib.NewMatcherWithJunk(before, after, false, nil).GetOpCodes() {
		if op.Tag == 'e' {
			add(" ", after[op.J1:op.J2])
		} else {
			add("−", before[op.I1:op.I2])
			add("+", after[op.J1:op.J2])
		}
	}
	depth := 0
	for i, line := range slices.Backward(all) {
		indent := len(line.Text) - len(strings.TrimLeft(line.Text, " -"))
		// A condition's status says nothing without its type, which comes next.
		names := i > 0 && all[i-1].Sign != " " && strings.HasPrefix(line.Text[indent:], "type: ")
		if line.Sign != " " || names || indent < depth && strings.HasSuffix(line.Text, ":") {
			lines, depth = append(lines, line), indent
		}
	}
	slices.Reverse(lines)
	return lines
}
