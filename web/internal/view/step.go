package view

import (
	"strings"

	"github.com/kubestep/kubestep/web/internal/words"
)

// Step is what the side panel adds to the sentence: a lesson, the scheduler's table, and the causes.
type Step struct {
	Reconcile  *Reconcile
	Rollout    *Rollout
	Arithmetic *Arithmetic
	Note       words.Sentence
	Kubectl    string
	Request    string
	Warnings   []string
	Cycle      *Cycle
	Forked     *BranchCard
	// Story is the panel that keeps Causes and Effects.
	Causes, Effects []Line
	Story           string
}

// Step works out the side panel's account of the step being told of.
func (s *Scene) Step() Step {
	if s.step == nil {
		return Step{}
	}
	step := Step{Note: s.words.Rich(s.reason().Key + ".note")}
	if s.step.Command != nil {
		step.Kubectl, step.Request, step.Warnings = kubectlFor(*s.step.Command), requestLine(*s.step.Command), s.unsimulated()
	}
	step.Cycle, step.Reconcile, step.Rollout = s.cycle(), s.reconcile(s.step.Why), s.rolloutOfStep()
	step.Arithmetic = s.arithmeticOfStep()
	step.Causes, step.Effects, step.Story = s.chain(s.History.Why(s.step)), s.effects(s.step), storyPanel(s.step)
	if step.Forked = s.forkedFrom(); s.concealed {
		step.Causes, step.Effects, step.Story = nil, nil, ""
	}
	return step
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
