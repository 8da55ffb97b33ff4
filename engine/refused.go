package engine

import "github.com/kubestep/kubestep/engine/model"

// Refused lists the steps of the commands that no longer apply, as far as the present branch has been run.
func (h *History) Refused() (steps []*model.Step) {
	for _, step := range h.steps {
		if step.Command != nil && step.Why.Key == "user.refused" {
			steps = append(steps, step)
		}
	}
	return steps
}
