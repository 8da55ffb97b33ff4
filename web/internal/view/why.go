package view

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/kubestep/kubestep/engine/model"
)

// Story is one step with its causes, its writes and its effects. It stays as it is while the viewer jumps between them.
type Story struct {
	ID string
	// Lost is set if the step is not on the present branch.
	Lost    bool
	Causes  []Line
	Step    Line
	Diffs   []Diff
	Effects []Line
}

// Question is a way into a story.
type Question struct{ Label, Panel string }

// storyPanel names a step by its moment too, as its ID may be another's on another branch.
func storyPanel(step *model.Step) string { return fmt.Sprintf("step:%d@%s", step.ID, step.At) }

// Story works out the panel that storyPanel names.
func (s *Scene) Story(name string) Story {
	digits, _, _ := strings.Cut(name, "@")
	id, _ := strconv.Atoi(digits) // what is no number names no step
	steps := s.History.Reached()
	if id < 1 || id > len(steps) || storyPanel(steps[id-1]) != "step:"+name {
		return Story{Lost: true}
	}
	step := steps[id-1]
	story := Story{ID: name, Causes: s.chain(s.History.Why(step)), Step: s.line(step), Diffs: s.diffs(step), Effects: s.effects(step)}
	slices.Reverse(story.Causes)
	return story
}

// chain tells a chain of causes, the nearest first, in a few sentences.
func (s *Scene) chain(causes []*model.Step) (lines []Line) {
	const most = 8
	told := gistOf(causes)
	for i, cause := range told {
		// The origin matters most, so a long chain loses its middle.
		switch hidden := len(told) - most; {
		case hidden <= 0 || i < most/2 || i >= most/2+hidden:
			lines = append(lines, s.line(cause))
		case i == most/2:
			lines = append(lines, Line{Gap: s.words.Say("why.between", "count", number(hidden)), Panel: storyPanel(cause)})
		}
	}
	return lines
}

// gistOf keeps the major steps of a chain. Of a loop, such as crash after crash, it keeps no round twice, and of the stages
// that a kubelet or the scheduler takes one Pod through, only the last.
func gistOf(causes []*model.Step) (gist []*model.Step) {
	for _, cause := range causes {
		if cause.Weight != model.Major {
			continue
		}
		again := slices.IndexFunc(gist, func(later *model.Step) bool { return later.Why.Key == cause.Why.Key && later.Subject == cause.Subject })
		switch last := len(gist) - 1; {
		case again >= 0 && cause.Command == nil:
			gist = gist[:again+1]
		case last >= 0 && gist[last].Actor == cause.Actor && gist[last].Subject == cause.Subject && isStage(cause):
		default:
			gist = append(gist, cause)
		}
	}
	return gist
}

// isStage reports whether a step is one that every Pod takes on its way to being ready.
func isStage(step *model.Step) bool {
	return slices.Contains([]string{
		"scheduler.reserved", "kubelet.mount", "kubelet.sandbox", "kubelet.sandboxOnHost", "kubelet.pull", "kubelet.pullAlways", "kubelet.pullAgain",
		"kubelet.startPulled", "kubelet.startCached", "kubelet.started", "kubelet.startupPassed", "kubelet.readinessPassed",
	}, step.Why.Key)
}

// effects tells what a step has led to: the first of each kind of consequence, and how many there are like it.
func (s *Scene) effects(origin *model.Step) (lines []Line) {
	const most = 14
	var firsts []*model.Step
	counts := map[string]int{}
	for _, step := range s.History.Effects(origin) {
		if step.Weight != model.Major || isStage(step) {
			continue
		}
		if counts[step.Why.Key]++; counts[step.Why.Key] == 1 {
			firsts = append(firsts, step)
		}
	}
	for i, step := range firsts {
		if i < most || turningPoints[step.Why.Key] != "" {
			line := s.line(step)
			if count := counts[step.Why.Key]; count > 1 {
				line.Times = "×" + number(count)
			}
			lines = append(lines, line)
		}
	}
	return lines
}

// questions asks why an object is as it is, and why it exists. status is the word for how it is, if it has one.
func (s *Scene) questions(ref model.Ref, exists bool, status *Badge) (asked []Question) {
	var latest, creation *model.Step
	for _, step := range slices.Backward(s.History.Steps()) {
		at := slices.IndexFunc(step.Changes, func(change model.Change) bool { return change.Ref == ref })
		switch {
		case latest != nil:
		case !exists && at >= 0, exists && step.Weight == model.Major && (at >= 0 || step.Subject == ref && step.Actor.Name != model.Clients):
			latest = step
		}
		if at >= 0 && step.Changes[at].Before == nil {
			creation = step
			break
		}
	}
	switch {
	case latest == nil, latest == creation && status == nil:
	case !exists:
		asked = append(asked, Question{s.words.Say("why.gone"), storyPanel(latest)})
	case status != nil:
		asked = append(asked, Question{s.words.Say("why.status", "status", status.Text), storyPanel(latest)})
	default:
		asked = append(asked, Question{s.words.Say("why.changed"), storyPanel(latest)})
	}
	if creation != nil && exists {
		asked = append(asked, Question{s.words.Say("why.exists"), storyPanel(creation)})
	}
	return asked
}
