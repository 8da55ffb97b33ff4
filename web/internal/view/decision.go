package view

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/kubestep/kubestep/engine/model"
	"github.com/kubestep/kubestep/web/internal/words"
)

// Table is a scheduling cycle: each plugin's word on each node.
type Table struct {
	Title string
	// Panel names the whole table, for one that is brief.
	Panel   string
	Plugins []Plugin
	// Nodes has the best first.
	Nodes  []TableNode
	Scored bool
	// Outcome names the winner or the tie, and Message is Kubernetes' own where nothing fits.
	Outcome words.Sentence
	Message string
	More    string
}

// Plugin heads a line of a table. Opens is set for the first of its phase, and names it.
type Plugin struct {
	Name, Weight, Tip string
	Opens             string
}

// TableNode is one node's part of a table.
type TableNode struct {
	Name         string
	Chosen, Tied bool
	Cells        []Cell
	Total        string
	Refusal      string
}

// Cell is one plugin's word on one node. Panel names its working, if it has any.
type Cell struct {
	Text  string
	Tone  Tone
	Label string
	Panel string
}

const preemptionPlugin = "DefaultPreemption"

func pluginLabel(name string) string {
	return strings.Replace(name, "NodeResourcesBalanced", "Balanced", 1)
}

// reached reports whether a phase has been revealed when another is being shown.
func reached(phase, shown model.Phase) bool {
	return shown == model.WholeStep || slices.Index(allPhases, phase) <= slices.Index(allPhases, shown)
}

// tableOf lays out the decision of a step, as far as a phase reveals it.
func tableOf(w words.Words, step int, d *model.Decision, shown model.Phase) *Table {
	t := &Table{Title: w.Say("table.title", "pod", d.Pod.Name), Panel: "table:" + number(step), Message: d.Message}
	t.Scored = len(d.Scorers) > 0 && reached(model.ScorePhase, shown)
	for _, name := range d.Nodes {
		t.Nodes = append(t.Nodes, TableNode{Name: name})
	}
	var last model.Phase
	add := func(phase model.Phase, plugin, weight string, cellOf func(node int) Cell) {
		line := Plugin{Name: pluginLabel(plugin), Weight: weight, Tip: w.Say("plugin." + plugin)}
		if phase != last {
			line.Opens, last = w.Say("table."+string(phase)), phase
		}
		t.Plugins = append(t.Plugins, line)
		for node := range t.Nodes {
			cell := cellOf(node)
			if cell.Text != "" {
				cell.Panel = "cell:" + strings.Join([]string{number(step), string(phase), plugin, number(node)}, ":")
				cell.Label = line.Name + ", " + d.Nodes[node] + ": " + cell.Text
			}
			t.Nodes[node].Cells = append(t.Nodes[node].Cells, cell)
		}
	}
	for _, filter := range d.Filters {
		add(model.FilterPhase, filter, "", func(node int) Cell { return filterCell(d, node, filter) })
	}
	if p := d.Preemption; p != nil && reached(model.PostFilterPhase, shown) {
		add(model.PostFilterPhase, preemptionPlugin, "", func(node int) Cell { return preemptionCell(p, node) })
	}
	for i := 0; t.Scored && i < len(d.Scorers); i++ {
		add(model.ScorePhase, d.Scorers[i].Name, "×"+number(d.Scorers[i].Weight), func(node int) Cell {
			if d.Refusals[node] != nil {
				return Cell{}
			}
			return Cell{Text: number(int(d.Row(node)[i]))}
		})
	}
	t.conclude(w, d, shown)
	return t
}

func filterCell(d *model.Decision, node int, filter string) Cell {
	switch refusal := d.Refusals[node]; {
	case refusal != nil && refusal.Filter == filter:
		return Cell{Text: "✕", Tone: Bad}
	case refusal == nil || !refusal.Early && slices.Index(d.Filters, filter) < slices.Index(d.Filters, refusal.Filter):
		return Cell{Text: "✓", Tone: Good}
	}
	return Cell{}
}

func preemptionCell(p *model.Preemption, node int) Cell {
	if p.Options == nil || p.Options[node].Victims == nil {
		return Cell{Text: "✕", Tone: Bad}
	}
	return Cell{Text: "−" + number(len(p.Options[node].Victims)), Tone: Waiting}
}

// conclude adds the totals and marks the winners, and ranks the nodes.
func (t *Table) conclude(w words.Words, d *model.Decision, shown model.Phase) {
	ranks := map[string]int{}
	for node, refusal := range d.Refusals {
		if refusal != nil {
			t.Nodes[node].Refusal = strings.Join(refusal.Reasons, ", ")
			ranks[d.Nodes[node]] = slices.Index(d.Filters, refusal.Filter) - len(d.Filters)
		} else if ranks[d.Nodes[node]] = 2 * d.Total(node); t.Scored {
			t.Nodes[node].Total = number(d.Total(node))
		}
	}
	chosen := d.Chosen
	if d.Preemption != nil {
		chosen = d.Preemption.Chosen
	}
	if chosen >= 0 {
		ranks[d.Nodes[chosen]] = max(ranks[d.Nodes[chosen]], 0) + 1
		t.Nodes[chosen].Chosen = reached(model.PostFilterPhase, shown) && shown != model.PreScorePhase
	}
	if best := d.Best(); t.Scored && len(best) > 1 {
		for _, node := range best {
			t.Nodes[node].Tied = true
		}
		t.Outcome = w.Rich("table.tie", "tied", number(len(best)), "node", d.Nodes[chosen])
	}
	slices.SortFunc(t.Nodes, func(a, b TableNode) int { return cmp.Or(ranks[b.Name]-ranks[a.Name], byNodeName(a.Name, b.Name)) })
}

// brief keeps the few nodes that the side panel has room for, in the order of the picture.
func (t *Table) brief(w words.Words) *Table {
	const most, room = 3, 21
	kept, width := 0, 0
	for ; kept < min(len(t.Nodes), most); kept++ {
		if width += len(t.Nodes[kept].Name); width > room && kept > 1 {
			break
		}
	}
	if kept < len(t.Nodes) {
		t.More = w.Say("table.more", "shown", number(kept), "nodes", number(len(t.Nodes)))
	}
	t.Nodes = slices.SortedFunc(slices.Values(t.Nodes[:kept]), func(a, b TableNode) int { return byNodeName(a.Name, b.Name) })
	return t
}

// cycleNumbered finds the scheduling cycle that a panel names, or returns nil. It may have been rewound since.
func (s *Scene) cycleNumbered(id string) *model.Step {
	steps := s.History.Steps()
	if n, err := strconv.Atoi(id); err == nil && n >= 1 && n <= len(steps) && steps[n-1].Decision != nil {
		return steps[n-1]
	}
	return nil
}

// WholeTable is a step's table with every node.
func (s *Scene) WholeTable(id string) *Table {
	if step := s.cycleNumbered(id); step != nil {
		return tableOf(s.words, step.ID, step.Decision, model.WholeStep)
	}
	return &Table{Title: s.words.Say("table.gone")}
}

// Working is what lies behind one cell.
type Working struct {
	Plugin, Node string
	About        string
	Lines        []Finding
	Verbatim     string
}

// Finding is a rule or a line of arithmetic.
type Finding struct {
	Sentence words.Sentence
	Tone     Tone
}

func findings(w words.Words, all []model.Finding, toneOfHolding Tone) []Finding {
	lines := make([]Finding, len(all))
	for i, finding := range all {
		if lines[i] = (Finding{w.Reason(finding.Reason), toneOfHolding}); finding.Fails {
			lines[i].Tone = Bad
		}
	}
	return lines
}

// Working explains the cell that a table names.
func (s *Scene) Working(cell string) Working {
	parts := append(strings.Split(cell, ":"), "", "", "")
	step, phase, plugin := s.cycleNumbered(parts[0]), model.Phase(parts[1]), parts[2]
	node, err := strconv.Atoi(parts[3])
	if step == nil || err != nil || node < 0 || node >= len(step.Decision.Nodes) {
		return Working{About: s.words.Say("table.gone")}
	}
	d := step.Decision
	working := Working{Plugin: pluginLabel(plugin), Node: d.Nodes[node], About: s.words.Say("plugin." + plugin)}
	switch {
	case phase == model.ScorePhase:
		working.Lines = findings(s.words, d.Working.Score(plugin, node), "")
	case phase == model.PostFilterPhase && d.Preemption != nil:
		working.Lines, working.Verbatim = explainPreemption(s.words, d, node)
	default:
		if plugin == "NodeResourcesFit" {
			working.Lines = findings(s.words, slices.DeleteFunc(d.Working.Requests(), func(f model.Finding) bool { return f.Key == "math.request" }), "")
		}
		working.Lines = append(working.Lines, findings(s.words, d.Working.Filter(plugin, node), Good)...)
		if refusal := d.Refusals[node]; refusal != nil && refusal.Filter == plugin {
			working.Verbatim = strings.Join(refusal.Reasons, ", ")
		}
	}
	return working
}

func explainPreemption(w words.Words, d *model.Decision, node int) (lines []Finding, verbatim string) {
	p := d.Preemption
	say := func(tone Tone, key string, values ...string) {
		lines = append(lines, Finding{w.Rich(key, append(values, "priority", number(d.Turn.Priority))...), tone})
	}
	if p.Ineligible != "" {
		say(Bad, "preemption.ineligible")
		return lines, p.Ineligible
	}
	option := p.Options[node]
	for _, victim := range option.Victims {
		if victim.Budget == "" {
			say("", "preemption.victim", "pod", victim.Pod.Name, "theirs", number(victim.Priority))
		} else {
			say(Bad, "preemption.victim.protected", "pod", victim.Pod.Name, "theirs", number(victim.Priority), "budget", victim.Budget)
		}
	}
	switch {
	case !d.Refusals[node].Curable:
		say(Bad, "preemption.useless")
	case option.Victims == nil:
		say(Bad, "preemption.notEnough")
	case node == p.Chosen:
		say(Good, "preemption.by."+p.DecidedBy, "node", d.Nodes[p.Chosen])
	default:
		say("", "preemption.by."+p.DecidedBy, "node", d.Nodes[p.Chosen])
	}
	return lines, strings.Join(option.Reasons, ", ")
}
