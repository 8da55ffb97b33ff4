// Package scheduler places Pods on nodes: a queue, a cycle of filters and scores, and a binding.
package scheduler

import (
	"fmt"

	v1 "k8s.io/api/core/v1"

	"github.com/kubestep/kubestep/engine/internal/api"
	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

// Purposes of the scheduler's timers. The key of both is a Pod's; the next cycle has neither key nor purpose.
const (
	bindDue  = "bind"
	flushDue = "flush"

	bindTime  = 3 * model.Millisecond
	cycleTime = 4 * model.Millisecond
)

var (
	// Actor is kube-scheduler.
	Actor = sim.Actor{Name: model.Scheduler, Watch: watch, Act: act, Start: start}

	self   = model.Actor{Name: model.Scheduler}
	events = api.Recorder{Component: v1.DefaultSchedulerName}
)

func watch(w *sim.World, change model.Change) {
	if before, after, ok := api.Nodes.Changed(change); ok {
		cacheNode(w, change.Ref.Name, after)
		if after != nil && (before == nil || schedulingDiffers(before, after)) {
			retryAfter(w, nodeChanged)
		}
	}
	before, after, ok := api.Pods.Changed(change)
	if !ok {
		return
	}
	key := api.KeyOf(change.Ref)
	switch {
	case after == nil || api.IsTerminal(after):
		dequeue(w, key)
		if release(w, key) {
			retryAfter(w, podLeft|podsRearranged)
		}
	case after.Spec.NodeName != "":
		dequeue(w, key)
		if occupy(w, after, after.Spec.NodeName) {
			retryAfter(w, podsRearranged)
		}
	case before == nil || before.Generation != after.Generation:
		enqueue(w, after)
	}
}

// start queues every Pod that has no node, and forgets reservations that were never bound.
func start(w *sim.World) {
	for _, pod := range api.Pods.List(w, "") {
		if pod.Spec.NodeName == "" {
			dequeue(w, api.Key(pod))
			release(w, api.Key(pod))
			enqueue(w, pod)
		}
	}
}

func act(w *sim.World, work sim.Work) {
	switch work.Purpose {
	case bindDue:
		bind(w, work.Key)
	case flushDue:
		enqueue(w, api.Pods.Get(w, work.Key))
	default:
		if pod := pop(w); pod != nil {
			schedule(w, pod)
		}
		if active.Len(w) > 0 {
			w.WakeIn(self, "", cycleTime)
		}
	}
}

func schedule(w *sim.World, pod *v1.Pod) {
	ref := model.RefOf(pod)
	decision, waitsFor := decide(w, pod)
	w.Saw(ref)
	w.Decided(decision)
	if decision.Chosen >= 0 {
		node := decision.Nodes[decision.Chosen]
		w.Tell(model.Major, ref, "scheduler.reserved", "pod", pod.Name, "node", node)
		dequeue(w, api.Key(pod))
		occupy(w, pod, node)
		w.Arm(sim.Work{Actor: self, Key: api.Key(pod), Purpose: bindDue}, w.Now()+bindTime)
		return
	}
	weight := model.Major
	if said := api.PodCondition(pod.Status.Conditions, v1.PodScheduled); said != nil && said.Message == decision.Message {
		weight = model.Minor
	}
	w.Tell(weight, ref, "scheduler.unschedulable", "pod", pod.Name, "nodes", sim.Number(len(decision.Nodes)))
	events.Warn(w, pod, "FailedScheduling", decision.Message)
	api.SetPodCondition(w, pod, v1.PodCondition{
		Type: v1.PodScheduled, Status: v1.ConditionFalse, Reason: v1.PodReasonUnschedulable, Message: decision.Message,
	})
	park(w, api.Key(pod), waitsFor)
}

func bind(w *sim.World, key string) {
	pod, node := api.Pods.Get(w, key), placedOn(w, key)
	if pod == nil || node == "" || pod.Spec.NodeName != "" {
		return
	}
	w.Tell(model.Major, model.RefOf(pod), "scheduler.bound", "pod", pod.Name, "node", node)
	api.Pods.Update(w, pod, func(next *v1.Pod) {
		next.Spec.NodeName = node
		next.Status.Conditions = api.WithPodCondition(w, pod, v1.PodCondition{Type: v1.PodScheduled, Status: v1.ConditionTrue})
	})
	events.Normal(w, pod, "Scheduled", fmt.Sprintf("Successfully assigned %s to %s", key, node))
}
