package view

import (
	"slices"
	"strings"

	"github.com/kubestep/kubestep/engine/model"
	"github.com/kubestep/kubestep/web/internal/words"
)

// Step is what the side panel adds to the sentence: a lesson, the scheduler's table, and the causes.
type Step struct {
	Present    bool
	Reconcile  *Reconcile
	Rollout    *Rollout
	Arithmetic *Arithmetic
	Note       words.Sentence
	Kubectl    string
	Request    string
	Warnings   []string
	Cycle      *Cycle
	Causes     []Line
}

// Line is a step in a list.
type Line struct {
	At       model.Moment
	Clock    string
	Who      string
	Sentence words.Sentence
	Minor    bool
	Own      bool
}

// Step works out the side panel's account of the step being told of.
func (s *Scene) Step() Step {
	if s.step == nil {
		return Step{}
	}
	step := Step{Present: true, Note: s.words.Rich(s.reason().Key + ".note")}
	if s.step.Command != nil {
		step.Kubectl, step.Request, step.Warnings = kubectlFor(*s.step.Command), requestLine(*s.step.Command), s.unsimulated()
	}
	step.Cycle, step.Reconcile, step.Rollout = s.cycle(), s.reconcile(s.step.Why), s.rolloutOfStep()
	step.Arithmetic = s.arithmeticOfStep()
	step.Causes = s.chain(s.History.Why(s.step))
	return step
}

// chain tells the major steps of a chain of causes.
func (s *Scene) chain(causes []*model.Step) (lines []Line) {
	causes = slices.DeleteFunc(causes, func(cause *model.Step) bool { return cause.Weight != model.Major })
	// The origin matters most, so a long chain loses its middle.
	if most := 6; len(causes) > most {
		causes = append(causes[:most-1], causes[len(causes)-1])
	}
	for _, cause := range causes {
		lines = append(lines, s.line(cause))
	}
	return lines
}

// unsimulated says what in a client's request is only stored. The editor says that of its own files.
func (s *Scene) unsimulated() (sentences []string) {
	var fields []string
	for _, warning := range s.step.Warnings {
		switch {
		case s.step.Command.Request == nil, warning.Message != "":
		case warning.Field == "":
			sentences = append(sentences, s.words.Say("side.unsimulatedKind", "kind", warning.Object.Kind))
		default:
			fields = append(fields, strings.TrimPrefix(warning.Field, "spec.template."))
		}
	}
	if len(fields) > 0 {
		sentences = append(sentences, s.words.Say("side.unsimulatedFields", "fields", strings.Join(fields, ", ")))
	}
	return sentences
}

func (s *Scene) line(step *model.Step) Line {
	reason := step.Why
	if step == s.step {
		reason = s.reason()
	}
	return Line{
		At: step.At, Clock: Clock(step.At.Time), Who: Who(s.words, step.Actor), Sentence: s.words.Reason(reason),
		Minor: step.Weight == model.Minor, Own: step.Command != nil,
	}
}

const longestList = 200

// Steps lists the latest steps, newest first.
func (s *Scene) Steps(withMinor bool) []Line {
	var lines []Line
	for _, step := range slices.Backward(s.History.Steps()) {
		if len(lines) == longestList {
			break
		}
		if withMinor || step.Weight == model.Major {
			lines = append(lines, s.line(step))
		}
	}
	return lines
}
