package engine

import (
	"github.com/kubestep/kubestep/engine/internal/machine"
	"github.com/kubestep/kubestep/engine/model"
)

const (
	// settling is how soon bookkeeping follows on what it keeps the books of.
	settling = 2 * model.Second
	// scoutingBudget bounds the steps of one look ahead.
	scoutingBudget = 200_000
)

// Ahead finds the next major step without taking it. Failing that it returns the last of the minor ones
// that are about to happen, or nil if all is at rest.
func (h *History) Ahead() *model.Step { return h.present.copy().scout(new(scoutingBudget)) }

// AheadOf finds the next major step that is wanted, within an hour and without taking it, or returns nil.
func (h *History) AheadOf(wanted func(*model.Step) bool) *model.Step {
	scout, budget := h.present.copy(), scoutingBudget
	for limit := scout.Now().Time + model.Hour; scout.Now().Time <= limit; {
		if step := scout.scout(&budget); step == nil || step.Weight != model.Major {
			break
		} else if wanted(step) {
			return step
		}
	}
	return nil
}

// scout runs a copy of the cluster to what Ahead returns.
func (c *Cluster) scout(budget *int) (found *model.Step) {
	soon, horizon := c.Now().Time+settling, c.horizon()+settling
	for ; *budget > 0; *budget-- {
		task := c.world.Next()
		switch step := c.Step(model.EndOf(horizon)); {
		case step == nil:
			return found
		case step.Weight == model.Major:
			*budget--
			return step
		case step.Weight == model.Minor && step.At.Time <= soon:
			found, soon, horizon = step, step.At.Time+settling, c.horizon()+settling
		case step.Actor.Name == model.Process:
			// A script may go quietly from one sleep to the next, and end after that.
			horizon = max(horizon, machine.NextProgress(c.world, task.Work)+settling)
		}
	}
	return found
}

// horizon is when everything that is now on the agenda has had its turn. What is still quiet by then stays so.
func (c *Cluster) horizon() model.Time {
	latest := c.Now().Time
	for task := range c.world.Agenda() {
		latest = task.Due
	}
	for _, ahead := range [][]model.Entry{c.script[c.scripted:], c.entries[c.entered:]} {
		if len(ahead) > 0 {
			latest = max(latest, ahead[0].At.Time)
		}
	}
	return latest + c.autoscalingLag()
}
