package engine

import (
	"github.com/kubestep/kubestep/engine/internal/machine"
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

// ComponentNames lists the actors of the control plane.
func ComponentNames() (names []string) {
	for _, actor := range components {
		names = append(names, actor.Name)
	}
	return names
}

// Rewire changes an actor in every cluster, until it is mended.
func Rewire(name string, change func(*sim.Actor)) (mend func()) {
	actor := actorNamed(name)
	sound := *actor
	change(actor)
	return func() { *actor = sound }
}

// MachineNames lists the machines, those whose Node is gone too.
func (c *Cluster) MachineNames() []string { return machine.HostNames(c.world) }
