package view

import (
	"cmp"
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/kubestep/kubestep/engine/model"
	"github.com/kubestep/kubestep/web/internal/words"
)

// Report is what the page would show of some decisions, as plain text.
func Report(w words.Words, decisions []*model.Decision) string {
	if len(decisions) == 0 {
		return w.Say("report.none") + "\n"
	}
	reports := make([]string, len(decisions))
	for i, d := range decisions {
		reports[i] = strings.Join(report(w, d), "\n") + "\n"
	}
	return strings.Join(reports, "\n")
}

func report(w words.Words, d *model.Decision) []string {
	lines := []string{d.Pod.String() + ": " + verdictOn(w, d)}
	if len(d.Nodes) == 0 {
		return lines
	}
	heading := func(key string) { lines = append(lines, "", w.Say(key)+":") }
	list := func(indent string, all []Finding) {
		for _, finding := range all {
			lines = append(lines, indent+finding.Sentence.String())
		}
	}
	list("  ", findings(w, d.Working.Requests(), ""))
	lines = append(lines, "", plainTable(w, tableOf(w, 0, d, model.WholeStep)))
	if d.Chosen >= 0 {
		return lines
	}
	if nominated, _ := d.Nominated(); nominated != "" {
		heading("report.preemption")
		victims, _ := explainPreemption(w, d, d.Preemption.Chosen)
		list("  ", victims)
	}
	diagnosis := diagnose(w, d)
	heading("pending.obstacles")
	for _, obstacles := range diagnosis.Obstacles {
		lines = append(lines, "  "+obstacles.Nodes)
		list("    ", obstacles.Lines)
	}
	if diagnosis.Remedies != nil {
		heading("pending.remedies")
	}
	for _, remedy := range diagnosis.Remedies {
		line := "  -"
		for _, change := range remedy.Changes {
			line += " " + change.Sentence.String()
		}
		lines = append(lines, line+" "+remedy.Result.String())
	}
	return lines
}

func verdictOn(w words.Words, d *model.Decision) string {
	var best []string
	for _, node := range d.Best() {
		best = append(best, d.Nodes[node])
	}
	switch {
	case d.Chosen < 0:
		return d.Message
	case len(best) > 1:
		return w.Say("report.tie", "nodes", listNodes(w, best), "score", number(d.Total(d.Chosen)))
	case len(d.Scorers) > 0:
		return w.Say("report.best", "node", best[0], "score", number(d.Total(d.Chosen)))
	case d.AsNominated:
		return w.Say("report.nominated", "node", best[0])
	}
	return w.Say("report.only", "node", best[0])
}

// plainTable has a line for each node. To stay narrow, it gives the filters one column, which names the one that refused.
func plainTable(w words.Words, t *Table) string {
	var text strings.Builder
	columns := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	printRow := func(first, total, filter string, cellOf func(plugin int) string) {
		cells := []string{"  " + first}
		for i, plugin := range t.Plugins {
			if plugin.Weight != "" {
				cells = append(cells, cmp.Or(cellOf(i), "-"))
			}
		}
		if t.Scored {
			cells = append(cells, cmp.Or(total, "-"))
		}
		_, _ = fmt.Fprintln(columns, strings.Join(append(cells, filter), "\t")) // a Builder takes everything
	}
	printRow(w.Say("table.node"), w.Say("table.total"), w.Say("table.filter"), func(i int) string { return t.Plugins[i].Name + t.Plugins[i].Weight })
	for _, node := range t.Nodes {
		verdict := w.Say("node.fits")
		for i := len(node.Cells) - 1; i >= 0; i-- {
			if node.Cells[i].Tone == Bad {
				verdict = t.Plugins[i].Name + ": " + node.Refusal
			}
		}
		printRow(node.Name, node.Total, verdict, func(i int) string { return node.Cells[i].Text })
	}
	_ = columns.Flush()
	return strings.TrimSuffix(text.String(), "\n")
}
