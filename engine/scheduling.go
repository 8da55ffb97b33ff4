package engine

import (
	"encoding/json"
	"math"

	v1 "k8s.io/api/core/v1"

	"github.com/kubestep/kubestep/engine/internal/api"
	"github.com/kubestep/kubestep/engine/internal/scheduler"
	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

// SchedulerPlugins lists the plugins of the default profile, in its order.
func SchedulerPlugins() []model.SchedulerPlugin { return scheduler.Plugins() }

// SchedulerSettings are those that the scheduler runs with.
func (c *Cluster) SchedulerSettings() model.SchedulerSettings { return scheduler.Settings(c.world) }

// SchedulerQueue lists the Pods that the scheduler has yet to bind, those nearest to it first.
func (c *Cluster) SchedulerQueue() []model.QueuedPod { return scheduler.Queue(c.world) }

// Attempt is what a scheduling cycle would decide now for a Pod that has no node, bound or reserved.
func (c *Cluster) Attempt(pod *v1.Pod) *model.Decision { return scheduler.Attempt(c.world, pod) }

// Schedule takes objects as they are, such as a dump of a real cluster, and makes one attempt for each Pod that waits
// for a node, in the order of their names. No attempt sees the result of another. Its errors are model.ObjectErrors.
func Schedule(objects []json.RawMessage) ([]*model.Decision, error) {
	w := sim.NewWorld(0, model.Limits{Objects: math.MaxInt})
	err := w.Prepare(func(step *model.Step) error {
		if err := api.Bootstrap(w); err != nil {
			return err
		}
		if err := api.Load(w, objects); err != nil {
			return err
		}
		for _, change := range step.Changes {
			// Of an object that is given twice, the later stands.
			if stored, _ := api.Find(w, change.Ref); stored == change.After {
				scheduler.Actor.Watch(w, model.Change{Ref: change.Ref, After: change.After})
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	var decisions []*model.Decision
	for _, pod := range api.Pods.All(w) {
		if pod.Spec.NodeName == "" && api.IsActive(pod) {
			decisions = append(decisions, scheduler.Attempt(w, pod))
		}
	}
	return decisions, nil
}
