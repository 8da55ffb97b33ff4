// Package tainteviction is the controller that deletes Pods from nodes whose NoExecute taints they do not, or no longer, tolerate.
// It writes only those Pods.
package tainteviction

import (
	"cmp"
	"slices"

	v1 "k8s.io/api/core/v1"

	"github.com/kubestep/kubestep/engine/internal/api"
	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

// evictionDue is the purpose of a timer, whose key is a Pod's. Queued keys are nodes'.
const evictionDue = "evict"

var (
	// Actor is the taint eviction controller.
	Actor = sim.Actor{Name: model.TaintEviction, Watch: watch, Act: act, Start: start}

	self   = model.Actor{Name: model.TaintEviction}
	events = api.Recorder{Component: "taint-eviction-controller"}
)

func evictionOf(pod *v1.Pod) sim.Work {
	return sim.Work{Actor: self, Key: api.Key(pod), Purpose: evictionDue}
}

func evictingTaints(node *v1.Node) []v1.Taint {
	if node == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(node.Spec.Taints), func(t v1.Taint) bool { return t.Effect != v1.TaintEffectNoExecute })
}

func watch(w *sim.World, change model.Change) {
	if before, after, ok := api.Nodes.Changed(change); ok && !slices.Equal(evictingTaints(before), evictingTaints(after)) {
		w.Wake(self, change.Ref.Name)
	}
	before, after, ok := api.Pods.Changed(change)
	switch {
	case !ok:
	case after == nil:
		w.Cancel(evictionOf(before))
	case after.DeletionTimestamp != nil:
		w.Cancel(evictionOf(after))
	case before == nil || before.Spec.NodeName != after.Spec.NodeName || before.Generation != after.Generation:
		if len(evictingTaints(api.Nodes.Get(w, after.Spec.NodeName))) > 0 {
			w.Wake(self, after.Spec.NodeName)
		}
	}
}

func start(w *sim.World) {
	for name := range api.Nodes.All(w) {
		w.Wake(self, name)
	}
}

func act(w *sim.World, work sim.Work) {
	if work.Purpose == evictionDue {
		evict(w, api.Pods.Get(w, work.Key))
		return
	}
	node := model.Ref{Kind: "Node", Name: work.Key}
	taints := evictingTaints(api.Nodes.Get(w, work.Key))
	w.Saw(node)
	var countdowns []countdown
	for _, pod := range api.PodsOn(w, work.Key) {
		patience, limited := patienceOf(pod, taints)
		switch counting := w.Armed(evictionOf(pod)) != nil; {
		case pod.DeletionTimestamp != nil:
		case limited && patience == 0:
			if counting {
				cancel(w, pod)
			}
			evict(w, pod)
		case limited && !counting:
			countdowns = append(countdowns, countdown{pod, patience})
		case !limited && counting:
			w.Tell(model.Major, node, "eviction.cancelled", "node", work.Key)
			cancel(w, pod)
		}
	}
	if len(countdowns) > 0 {
		startCountdowns(w, node, countdowns)
	}
}

type countdown struct {
	pod      *v1.Pod
	patience model.Time
}

// startCountdowns tells before it arms, so that the timers have this step as their cause.
func startCountdowns(w *sim.World, node model.Ref, countdowns []countdown) {
	shortest := slices.MinFunc(countdowns, func(a, b countdown) int { return cmp.Compare(a.patience, b.patience) })
	w.Tell(model.Major, node, "eviction.counting", "node", node.Name, "patience", sim.Number(shortest.patience))
	for _, c := range countdowns {
		w.Saw(model.RefOf(c.pod))
		w.ArmShown(evictionOf(c.pod), w.Now()+c.patience, model.RefOf(c.pod), "toleration")
	}
}

func cancel(w *sim.World, pod *v1.Pod) {
	w.Cancel(evictionOf(pod))
	events.Normal(w, pod, "TaintManagerEviction", "Cancelling deletion of Pod "+api.Key(pod))
}

// patienceOf is how long a Pod may stay under these taints. limited is false if it may stay for ever.
func patienceOf(pod *v1.Pod, taints []v1.Taint) (patience model.Time, limited bool) {
	for _, taint := range taints {
		at := slices.IndexFunc(pod.Spec.Tolerations, func(t v1.Toleration) bool { return t.ToleratesTaint(&taint) })
		if at < 0 {
			return 0, true
		}
		if seconds := pod.Spec.Tolerations[at].TolerationSeconds; seconds != nil && (!limited || api.Seconds(*seconds) < patience) {
			patience, limited = api.Seconds(*seconds), true
		}
	}
	return patience, limited
}

func evict(w *sim.World, pod *v1.Pod) {
	w.Tell(model.Major, model.RefOf(pod), "eviction.evicted", "pod", pod.Name, "node", pod.Spec.NodeName)
	events.Normal(w, pod, "TaintManagerEviction", "Marking for deletion Pod "+api.Key(pod))
	api.SetPodCondition(w, pod, v1.PodCondition{
		Type: v1.DisruptionTarget, Status: v1.ConditionTrue,
		Reason: "DeletionByTaintManager", Message: "Taint manager: deleting due to NoExecute taint",
	})
	_ = api.Pods.Delete(w, api.Key(pod), api.Deletion{}) // it was just written
}
