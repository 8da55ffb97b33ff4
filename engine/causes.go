package engine

import "github.com/kubestep/kubestep/engine/model"

// Why follows the main causes from a step back to their origin, and lists them nearest first.
func (h *History) Why(step *model.Step) []*model.Step {
	var chain []*model.Step
	for len(step.Causes) > 0 {
		step = h.steps[step.Causes[0]-1]
		chain = append(chain, step)
	}
	return chain
}

// Effects lists the steps whose Why leads back to a kept step, as far as the branch has been run, the earliest first.
func (h *History) Effects(origin *model.Step) (effects []*model.Step) {
	later := h.steps[origin.ID:]
	follows := make([]bool, len(later))
	for i, step := range later {
		if len(step.Causes) == 0 {
			continue
		}
		if cause := step.Causes[0]; cause == origin.ID || cause > origin.ID && follows[cause-origin.ID-1] {
			follows[i], effects = true, append(effects, step)
		}
	}
	return effects
}
