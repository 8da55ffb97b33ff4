package view

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kubestep/kubestep/engine/model"
)

// Decision is the scheduler's table, with a column for each node and a row for each plugin.
type Decision struct {
	Nodes   []string
	Chosen  int
	Filters []DecisionRow
	Scores  []DecisionRow
	Totals  []string
	// Refusals has a line for each node shown that does not fit.
	Refusals []string
	Message  string
	Omitted  string
}

// DecisionRow is one plugin's word on each node.
type DecisionRow struct {
	Plugin string
	Weight string
	Tip    string
	Cells  []Badge
}

func pluginLabel(name string) string {
	return strings.Replace(name, "NodeResourcesBalanced", "Balanced", 1)
}

func (s *Scene) table(d *model.Decision, phase model.Phase) *Decision {
	table, columns := &Decision{Chosen: -1, Message: d.Message}, columnsOf(d)
	if omitted := len(d.Nodes) - len(columns); omitted > 0 {
		table.Omitted = s.words.Say("decision.omitted", "count", number(omitted))
	}
	for _, node := range columns {
		table.Nodes = append(table.Nodes, d.Nodes[node])
		if refusal, refused := d.Refusals[node]; refused && d.Message == "" {
			table.Refusals = append(table.Refusals, d.Nodes[node]+": "+strings.Join(refusal.Reasons, ", "))
		}
	}
	for turn, filter := range d.Filters {
		row := DecisionRow{Plugin: filter, Tip: s.words.Say("plugin." + filter)}
		for _, node := range columns {
			row.Cells = append(row.Cells, s.filterCell(d, node, turn))
		}
		table.Filters = append(table.Filters, row)
	}
	if phase == model.FilterPhase {
		return table
	}
	table.Chosen = slices.Index(columns, d.Chosen)
	orDash := func(node, score int) string {
		if _, refused := d.Refusals[node]; refused {
			return "–"
		}
		return number(score)
	}
	for i, scorer := range d.Scorers {
		row := DecisionRow{Plugin: pluginLabel(scorer.Name), Weight: "×" + number(scorer.Weight), Tip: s.words.Say("plugin." + scorer.Name)}
		for _, node := range columns {
			row.Cells = append(row.Cells, Badge{Text: orDash(node, int(d.Scores[node*len(d.Scorers)+i]))})
		}
		table.Scores = append(table.Scores, row)
	}
	for _, node := range columns {
		table.Totals = append(table.Totals, orDash(node, d.Total(node)))
	}
	return table
}

// columnsOf picks the nodes to show: all of a few, or else the chosen one and the best of the rest.
func columnsOf(d *model.Decision) []int {
	const most = 6
	columns := make([]int, len(d.Nodes))
	for i := range columns {
		columns[i] = i
	}
	rank := func(node int) int {
		if node == d.Chosen {
			return d.Total(node) + 1
		}
		return d.Total(node)
	}
	slices.SortStableFunc(columns, func(a, b int) int { return cmp.Compare(rank(b), rank(a)) })
	return slices.Sorted(slices.Values(columns[:min(len(columns), most)]))
}

func (s *Scene) filterCell(d *model.Decision, node, turn int) Badge {
	refusal, refused := d.Refusals[node]
	switch at := slices.Index(d.Filters, refusal.Filter); {
	case !refused || turn < at:
		return Badge{Text: "✓", Tone: Good, Tip: s.words.Say("decision.passed")}
	case turn == at:
		return Badge{Text: "✕", Tone: Bad, Tip: s.words.Say("decision.refused") + ": " + strings.Join(refusal.Reasons, ", ")}
	}
	return Badge{Text: "–"}
}
