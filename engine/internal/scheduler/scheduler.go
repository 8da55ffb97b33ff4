// Package scheduler places Pods on nodes: a queue, a cycle of filters and scores, preemption, and a binding.
// It goes by the API alone, and writes bindings, Pods' conditions and nominations, the victims' deletion, and claims and
// volumes at PreBind.
package scheduler

import (
	"cmp"
	"fmt"
	"slices"

	v1 "k8s.io/api/core/v1"

	"github.com/kubestep/kubestep/engine/internal/api"
	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

// Purposes of the scheduler's timers. The key of each is a Pod's; the next cycle has neither key nor purpose.
const (
	bindDue   = "bind"
	retryDue  = "retry"
	evictDue  = "evict"
	permitDue = "permit"
)

// A binding runs beside the next cycle, and outlasts one that had nothing to score.
const (
	filterTime = 1 * model.Millisecond
	scoreTime  = 3 * model.Millisecond
	bindTime   = 3 * model.Millisecond
)

var (
	// Actor is kube-scheduler.
	Actor = sim.Actor{Name: model.Scheduler, Watch: watch, Act: act, Start: start}

	self   = model.Actor{Name: model.Scheduler}
	events = api.Recorder{Component: v1.DefaultSchedulerName}
)

func watch(w *sim.World, change model.Change) {
	switch change.Ref.Kind {
	case "Namespace":
		cacheNamespace(w, change.Ref.Name, change.After)
	case "Node":
		before, after, _ := api.Nodes.Changed(change)
		storeNode(w, change.Ref.Name, cachedNode(w, change.Ref.Name).describing(after))
		announce(w, news{oldNode: before, node: after})
		if after == nil {
			pollAll(w)
		}
	case "PersistentVolumeClaim", "PersistentVolume", "StorageClass":
		watchStorage(w, change)
	case "Pod":
		before, after, _ := api.Pods.Changed(change)
		watchPod(w, api.KeyOf(change.Ref), before, after)
	}
}

func watchPod(w *sim.World, key string, before, after *v1.Pod) {
	switch {
	case after == nil || api.IsTerminal(after) || after.Spec.NodeName == "" && after.DeletionTimestamp != nil:
		forget(w, key)
		nominate(w, key, nil)
		if gone := release(w, key); gone != nil {
			announce(w, news{oldPod: gone})
		}
	case after.Spec.NodeName != "" && (before == nil || before.Spec.NodeName == ""):
		forget(w, key)
		reserved := placed.At(w, key)
		p := boundInfoOf(after, reserved)
		if reserved != nil && !reserved.standsAs(p) {
			announce(w, news{oldPod: reserved})
		}
		take(w, p)
		announce(w, news{pod: p})
	case after.Spec.NodeName != "":
		if old := placed.At(w, key); old == nil || differs(before, after) || old.resizedBy(after) {
			p := infoOf(after, after.Spec.NodeName)
			occupy(w, p)
			announce(w, news{oldPod: old, pod: p})
		}
	case !placed.Has(w, key):
		changed := before == nil || differs(before, after)
		if node := after.Status.NominatedNodeName; node == "" {
			nominate(w, key, nil)
		} else if changed || before.Status.NominatedNodeName != node {
			nominate(w, key, infoOf(after, node))
		}
		if changed {
			enqueue(w, after)
		}
	}
}

// nominate notes the node that is being cleared for a Pod, or with nil that none is. Room that was held elsewhere is news.
func nominate(w *sim.World, key string, p *podInfo) {
	old := nominees.At(w, key)
	if p != nil {
		nominees.Set(w, key, p)
	} else if old != nil {
		nominees.Delete(w, key)
	}
	if old != nil && (p == nil || !old.standsAs(p)) {
		announce(w, news{oldPod: old})
	}
}

// take counts a Pod on its node, which ends any nomination.
func take(w *sim.World, p *podInfo) {
	key := api.Key(p.pod)
	if old := nominees.At(w, key); old != nil && old.standsAs(p) {
		nominees.Delete(w, key)
	}
	nominate(w, key, nil)
	occupy(w, p)
}

// start forgets the queue and the reservations, which were only in memory, and finds the Pods that have no node.
func start(w *sim.World) {
	var waiting []*v1.Pod
	for _, key := range tickets.Keys(w, "") {
		forget(w, key)
		release(w, key)
		waiting = append(waiting, api.Pods.Get(w, key))
	}
	slices.SortFunc(waiting, func(a, b *v1.Pod) int { return cmp.Compare(api.Arrival(w, a), api.Arrival(w, b)) })
	for _, pod := range waiting {
		watchPod(w, api.Key(pod), nil, pod)
	}
}

func act(w *sim.World, work sim.Work) {
	switch work.Purpose {
	case bindDue:
		bind(w, api.Pods.Get(w, work.Key))
	case volumesDue:
		abandon(w, api.Pods.Get(w, work.Key), errVolumesLate)
	case retryDue:
		enqueue(w, api.Pods.Get(w, work.Key))
	case evictDue:
		evict(w, api.Pods.Get(w, work.Key))
	case permitDue:
		timeOut(w, placed.At(w, work.Key))
	default:
		if pod, turn := pop(w); pod != nil {
			took := schedule(w, pod, turn)
			if w.Cancel(sim.Work{Actor: self}); turns.Len(w) > 0 {
				w.WakeIn(self, "", took)
			}
		}
	}
}

// schedule runs one cycle, and returns how long it takes.
func schedule(w *sim.World, pod *v1.Pod, turn model.Turn) model.Time {
	c := newCycle(w, pod)
	d := c.decide(w)
	d.Turn = turn
	w.Saw(d.Pod)
	w.Decided(d)
	if d.Chosen < 0 {
		fail(w, c.podInfo, d)
		return filterTime
	}
	reserved := *c.podInfo
	reserved.node = d.Nodes[d.Chosen]
	w.Tell(model.Major, d.Pod, "scheduler.reserved", "pod", pod.Name, "node", reserved.node)
	take(w, &reserved)
	c.reserveVolumes(w, reserved.node)
	d.Gang = permit(w, &reserved)
	if len(d.Scorers) == 0 {
		return filterTime
	}
	return filterTime + scoreTime
}

func fail(w *sim.World, p *podInfo, d *model.Decision) {
	pod := p.pod
	nominated, victims := d.Nominated()
	weight, key := model.Major, "scheduler.unschedulable"
	if said := api.PodCondition(pod.Status.Conditions, v1.PodScheduled); said != nil && said.Message == d.Message && nominated == "" {
		weight = model.Minor
	}
	if nominated != "" {
		key = "scheduler.nominated"
	} else if d.Preemption == nil || d.Preemption.Ineligible != "" {
		// Only a search that finds no node withdraws a nomination.
		if nominated = pod.Status.NominatedNodeName; nominated != "" && d.Preemption != nil && d.Preemption.Ineligible == victimsRemain {
			key = "scheduler.stillNominated"
		}
	}
	w.Tell(weight, d.Pod, key, "pod", pod.Name, "nodes", sim.Number(len(d.Nodes)), "node", nominated, "count", sim.Number(len(victims)))
	if victims != nil {
		planEviction(w, pod, nominated, victims)
	}
	var refusedBy []string
	for _, name := range d.Filters {
		if slices.ContainsFunc(d.Refusals, func(r *model.Refusal) bool { return r.Filter == name }) {
			refusedBy = append(refusedBy, name)
		}
	}
	reject(w, p, d.Message, nominated, refusedBy)
}

// reject records a failed attempt on the Pod, and parks it.
func reject(w *sim.World, p *podInfo, message, nominated string, refusedBy []string) {
	recordFailure(w, api.Key(p.pod), v1.PodReasonUnschedulable, message, nominated)
	park(w, p, refusedBy)
}

func recordFailure(w *sim.World, key, reason, message, nominated string) {
	pod := api.Pods.Get(w, key)
	events.Warn(w, pod, "FailedScheduling", message)
	conditions := api.WithPodCondition(w, pod, v1.PodCondition{
		Type: v1.PodScheduled, Status: v1.ConditionFalse, Reason: reason, Message: message,
	})
	if nominated != pod.Status.NominatedNodeName || !slices.Equal(conditions, pod.Status.Conditions) {
		api.Pods.Update(w, pod, func(next *v1.Pod) { next.Status.Conditions, next.Status.NominatedNodeName = conditions, nominated })
	}
}

func startBinding(w *sim.World, key string) {
	setState(w, key, model.Binding)
	w.Arm(sim.Work{Actor: self, Key: key, Purpose: bindDue}, w.Now()+bindTime)
}

func bind(w *sim.World, pod *v1.Pod) {
	if !preBind(w, pod) {
		return
	}
	key := api.Key(pod)
	node := placed.At(w, key).node
	w.Tell(model.Major, model.RefOf(pod), "scheduler.bound", "pod", pod.Name, "node", node, "claims", awaited.At(w, key).claimNames())
	api.Bind(w, pod, node)
	events.Normal(w, pod, "Scheduled", fmt.Sprintf("Successfully assigned %s to %s", key, node))
}
