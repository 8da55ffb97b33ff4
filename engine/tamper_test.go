package engine

import (
	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

// Tamper takes a step from outside that writes past validation, to show what the actors make of any object at all.
func (c *Cluster) Tamper(write func(*sim.World)) {
	step := c.world.BeginCommand()
	step.Weight = model.Routine // the history does not keep it
	write(c.world)
	notify(c.world, step)
	c.world.End()
}
