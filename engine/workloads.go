package engine

import (
	appsv1 "k8s.io/api/apps/v1"

	"github.com/kubestep/kubestep/engine/internal/api"
	"github.com/kubestep/kubestep/engine/internal/controller/daemonset"
	"github.com/kubestep/kubestep/engine/internal/controller/deployment"
	"github.com/kubestep/kubestep/engine/model"
)

// DaemonSlots says, for each node, whether a DaemonSet wants a Pod there and which it has.
func (c *Cluster) DaemonSlots(set *appsv1.DaemonSet) []model.DaemonSlot {
	return daemonset.Slots(c.world, set)
}

// RolloutBounds is the most Pods that a Deployment's rolling update may ask for, and the fewest that it must keep available.
func RolloutBounds(d *appsv1.Deployment) (ceiling, floor int) { return deployment.Bounds(d) }

// Dependents lists the objects that name owner in their owner references.
func (c *Cluster) Dependents(owner model.Object) []model.Object {
	var dependents []model.Object
	for _, ref := range api.Dependents(c.world, owner.GetUID()) {
		if dependent, found := c.Get(ref); found {
			dependents = append(dependents, dependent)
		}
	}
	return dependents
}

// Queue lists the keys that an actor has yet to look at and its timers, the soonest first.
func (c *Cluster) Queue(actor model.Actor) []model.Task {
	var tasks []model.Task
	for task := range c.world.Agenda() {
		if task.Actor == actor {
			tasks = append(tasks, model.Task{Key: task.Key, Purpose: task.Purpose, From: task.From, Due: task.Due})
		}
	}
	return tasks
}
