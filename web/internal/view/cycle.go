package view

import (
	"cmp"
	"slices"
	"strings"

	v1 "k8s.io/api/core/v1"

	"github.com/kubestep/kubestep/engine"
	"github.com/kubestep/kubestep/engine/model"
)

var (
	allPhases = []model.Phase{
		model.QueueSortPhase, model.PreFilterPhase, model.FilterPhase, model.PostFilterPhase, model.PreScorePhase,
		model.ScorePhase, model.ReservePhase, model.PermitPhase, model.PreBindPhase, model.BindPhase,
	}
	mainPhases = []model.Phase{model.FilterPhase, model.ScorePhase, model.ReservePhase, model.BindPhase}
)

// phase is the phase of scheduling that is being told of, or WholeStep for any other step.
func (s *Scene) phase() model.Phase {
	if s.step == nil || s.Phase != model.WholeStep {
		return s.Phase
	}
	if phases := s.step.Phases(s.AllPhases); phases != nil {
		return phases[len(phases)-1]
	}
	return model.WholeStep
}

// asShown is a Pod as it was before the step, while the phase that writes it has yet to be revealed.
func (s *Scene) asShown(pod *v1.Pod) *v1.Pod {
	if s.step != nil && s.Phase != model.WholeStep {
		for _, change := range s.step.Changes {
			if before, _ := change.Before.(*v1.Pod); before != nil && before.UID == pod.UID {
				return before
			}
		}
	}
	return pod
}

// reason is the step's own, or for scheduling that of the phase being shown.
func (s *Scene) reason() model.Reason {
	d, phase := s.decision(), s.phase()
	if phase == model.PreBindPhase && s.step.Why.Values["claims"] != "" {
		return model.Reason{Key: "scheduler.preBind.ready", Values: s.step.Why.Values}
	}
	if phase == model.PreBindPhase {
		return model.Reason{Key: "scheduler.preBind", Values: s.step.Why.Values}
	} else if d == nil {
		return s.step.Why
	}
	values := map[string]string{
		"pod": d.Pod.Name, "nodes": number(len(d.Nodes)), "fitting": number(d.Fitting()), "priority": number(d.Turn.Priority),
		"behind": number(d.Turn.Behind), "attempt": number(d.Turn.Attempt), "filters": number(len(d.Filters)), "scorers": number(len(d.Scorers)),
	}
	if d.Chosen >= 0 {
		values["node"], values["score"], values["tied"] = d.Nodes[d.Chosen], number(d.Total(d.Chosen)), number(len(d.Best()))
	}
	if d.Gang != nil {
		values["gang"], values["placed"], values["size"] = d.Gang.Name, number(d.Gang.Placed), number(d.Gang.Size)
	}
	key := s.phaseKey(d, phase)
	switch key {
	case "":
		return s.step.Why
	case "score":
		values["plugin"] = decisivePlugin(d)
	}
	return model.Reason{Key: "scheduler." + key, Values: values}
}

// phaseKey picks the sentence for a phase of a cycle, or is "" where the step's own is the one.
func (s *Scene) phaseKey(d *model.Decision, phase model.Phase) string {
	nominated, _ := d.Nominated()
	switch {
	case phase == model.QueueSortPhase && d.Turn.Backoff > 0:
		return "queueSort.early"
	case phase == model.FilterPhase && d.AsNominated:
		return "filter.nominated"
	case phase == model.FilterPhase && d.Chosen < 0 && s.Phase != model.WholeStep:
		return "filter.none"
	case phase == model.FilterPhase && d.Chosen < 0, phase == model.ReservePhase:
		return ""
	case phase == model.FilterPhase && d.Fitting() == 1:
		return "filter.one"
	case phase == model.PostFilterPhase && (nominated != "" || s.step.Why.Key == "scheduler.stillNominated"):
		return ""
	case phase == model.ScorePhase && len(d.Best()) > 1:
		return "tie"
	case phase == model.PermitPhase && d.Gang != nil && d.Gang.Placed < d.Gang.Size:
		return "permit.wait"
	case phase == model.PermitPhase && d.Gang != nil:
		return "permit.gang"
	}
	return string(phase)
}

// decisivePlugin is the one in which the chosen node leads the runner-up by most.
func decisivePlugin(d *model.Decision) string {
	second := -1
	for node, refusal := range d.Refusals {
		if refusal == nil && node != d.Chosen && (second < 0 || d.Total(node) > d.Total(second)) {
			second = node
		}
	}
	leads := slices.Clone(d.Row(d.Chosen))
	for i, score := range d.Row(second) {
		leads[i] -= score
	}
	return pluginLabel(d.Scorers[slices.Index(leads, slices.Max(leads))].Name)
}

// Cycle is the side panel's account of a step of scheduling.
type Cycle struct {
	// Phases is set when Step stops at all of them.
	Phases []Stage
	Lines  []Finding
	Table  *Table
	// Pending is the target of a Pod that nothing fits.
	Pending string
	Stops   Switch
}

func (s *Scene) cycle() *Cycle {
	d, phase := s.decision(), s.phase()
	if phase == model.WholeStep {
		return nil
	}
	c := &Cycle{Stops: s.stopsSwitch()}
	if s.AllPhases {
		c.Phases = s.phaseStages(allPhases)
	}
	switch {
	case d == nil || phase == model.QueueSortPhase:
	case phase == model.PreFilterPhase:
		c.Lines = append(findings(s.words, d.Working.Requests(), ""), s.passedOver(d.Filters, func(p model.SchedulerPlugin) bool { return p.Filters })...)
	case phase == model.PreScorePhase:
		var asked []string
		for _, scorer := range d.Scorers {
			asked = append(asked, scorer.Name)
		}
		c.Lines = s.passedOver(asked, func(p model.SchedulerPlugin) bool { return p.Weight > 0 })
	default:
		c.Table = tableOf(s.words, s.step.ID, d, phase).brief(s.words)
		if nominated, _ := d.Nominated(); nominated != "" && phase == model.PostFilterPhase {
			c.Lines, _ = explainPreemption(s.words, d, d.Preemption.Chosen)
			c.Table.Message = ""
		} else if d.Chosen < 0 && s.Phase == model.WholeStep {
			c.Pending = d.Pod.String()
		}
	}
	return c
}

// passedOver says which of the plugins for a phase take part, and which do not.
func (s *Scene) passedOver(asked []string, belongs func(model.SchedulerPlugin) bool) (lines []Finding) {
	byKey := map[string][]string{}
	for _, plugin := range engine.SchedulerPlugins() {
		key := "cycle.skipped"
		if slices.Contains(asked, plugin.Name) {
			key = "cycle.asked"
		} else if slices.Contains(s.cluster.SchedulerSettings().Disabled, plugin.Name) {
			key = "cycle.disabled"
		}
		if belongs(plugin) {
			byKey[key] = append(byKey[key], pluginLabel(plugin.Name))
		}
	}
	for _, key := range []string{"cycle.asked", "cycle.skipped", "cycle.disabled"} {
		if names := byKey[key]; names != nil {
			lines = append(lines, Finding{Sentence: s.words.Rich(key, "plugins", strings.Join(names, ", "))})
		}
	}
	return lines
}

// phaseStages marks, among some phases, the one being shown and those that the Pod has been through.
func (s *Scene) phaseStages(phases []model.Phase) []Stage {
	now, passed := s.phase(), s.step.Phases(true)
	stages := make([]Stage, len(phases))
	for i, phase := range phases {
		through := slices.Contains(passed, phase) || s.decision() == nil && phase != model.PostFilterPhase
		stages[i] = Stage{Label: s.words.Say("phase." + string(phase)), Now: phase == now, Done: through && phase != now && reached(phase, now)}
	}
	return stages
}

// Verdict is what the cycle being told of has to say of a node: a mark for each filter, and the upshot.
type Verdict struct {
	// ID changes with each cycle, so that its marks appear one by one again.
	ID    string
	Marks []Cell
	Badge Badge
}

func (s *Scene) verdict(name string) *Verdict {
	d, phase := s.decision(), s.phase()
	if d == nil || phase == model.QueueSortPhase {
		return nil
	}
	node, tried := slices.BinarySearch(d.Nodes, name)
	if !tried || phase == model.PreFilterPhase && (d.Refusals[node] == nil || !d.Refusals[node].Early) {
		return nil
	}
	v := &Verdict{ID: "verdict-" + number(s.step.ID) + "-" + name, Badge: Badge{Text: s.words.Say("node.fits"), Tone: Good}}
	for i := 0; phase == model.FilterPhase && i < len(d.Filters); i++ {
		if mark := filterCell(d, node, d.Filters[i]); mark.Text != "" {
			mark.Label = d.Filters[i]
			v.Marks = append(v.Marks, mark)
		}
	}
	chosen := d.Chosen
	switch refusal, p := d.Refusals[node], d.Preemption; {
	case phase == model.PostFilterPhase && p != nil && p.Options != nil && p.Options[node].Victims != nil:
		v.Badge, chosen = Badge{Text: s.words.Say("node.victims", "count", number(len(p.Options[node].Victims))), Tone: Leaving}, p.Chosen
	case refusal != nil:
		v.Badge = Badge{Text: cmp.Or(s.words.Say("node.refused."+refusal.Filter), refusal.Filter), Tone: Bad, Tip: strings.Join(refusal.Reasons, ", ")}
	case len(d.Scorers) > 0 && reached(model.ScorePhase, phase):
		v.Badge = Badge{Text: s.words.Say("node.score", "score", number(d.Total(node))), Tone: Leaving}
	}
	if node == chosen && v.Badge.Tone == Leaving {
		v.Badge.Tone = Acting
	}
	return v
}
