// Package podgc is the controller that removes the Pods that no kubelet will: above all, those of a Node that no longer exists.
// It marks and deletes Pods, and touches no machine.
package podgc

import (
	v1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/kubestep/kubestep/engine/internal/api"
	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

const (
	checkPeriod = 20 * model.Second
	// quarantine gives a node time to come back.
	quarantine = 40 * model.Second

	// Purposes of its timers.
	quarantineDue = "quarantine"
	serviceDue    = "out-of-service"
	unboundDue    = "unbound"
)

var (
	// Actor is the Pod garbage collector. Its keys are names of nodes, or for unboundDue the keys of Pods.
	Actor = sim.Actor{Name: model.PodCollector, Watch: watch, Act: collect, Start: start}

	self = model.Actor{Name: model.PodCollector}
)

func watch(w *sim.World, change model.Change) {
	if _, after, ok := api.Nodes.Changed(change); ok && after == nil {
		suspect(w, change.Ref.Name)
	} else if isOutOfService(after) {
		for _, pod := range api.PodsOn(w, after.Name) {
			noteDeletion(w, pod)
		}
	}
	if before, after, ok := api.Pods.Changed(change); ok && after != nil {
		if noteDeletion(w, after); before == nil || before.Spec.NodeName == "" {
			suspect(w, after.Spec.NodeName)
		}
	}
}

func start(w *sim.World) {
	for _, pod := range api.Pods.All(w) {
		suspect(w, pod.Spec.NodeName)
		noteDeletion(w, pod)
	}
}

func isOutOfService(node *v1.Node) bool {
	return api.IsOutOfService(node) && api.Readiness(node) != v1.ConditionTrue
}

// isAbandoned reports whether a Pod is being deleted, held by a finalizer, and has no kubelet to give it its last phase.
func isAbandoned(pod *v1.Pod) bool {
	return pod != nil && pod.DeletionTimestamp != nil && pod.Spec.NodeName == "" && !api.IsTerminal(pod)
}

// awaitsKubelet reports whether a Pod is being deleted, and has yet to be ended and let go.
func awaitsKubelet(pod *v1.Pod) bool {
	return pod.DeletionTimestamp != nil && (!api.IsTerminal(pod) || ptr.Deref(pod.DeletionGracePeriodSeconds, 0) > 0)
}

// noteDeletion puts a Pod down for the next check if it is being deleted and no kubelet will see to that.
func noteDeletion(w *sim.World, pod *v1.Pod) {
	work := sim.Work{Actor: self, Key: pod.Spec.NodeName, Purpose: serviceDue}
	if isAbandoned(pod) {
		w.Arm(sim.Work{Actor: self, Key: api.Key(pod), Purpose: unboundDue}, w.NextTick(checkPeriod))
	} else if awaitsKubelet(pod) && isOutOfService(api.Nodes.Get(w, work.Key)) && w.Armed(work) == nil {
		w.ArmShown(work, w.NextTick(checkPeriod), model.Ref{Kind: "Node", Name: work.Key}, serviceDue)
	}
}

func suspect(w *sim.World, node string) {
	work := sim.Work{Actor: self, Key: node, Purpose: quarantineDue}
	if node != "" && api.Nodes.Get(w, node) == nil && w.Armed(work) == nil {
		w.ArmShown(work, w.NextTick(checkPeriod)+quarantine, model.Ref{Kind: "Node", Name: node}, quarantineDue)
	}
}

func collect(w *sim.World, work sim.Work) {
	if work.Purpose == unboundDue {
		if pod := api.Pods.Get(w, work.Key); isAbandoned(pod) {
			w.Tell(model.Minor, model.RefOf(pod), "podgc.unscheduled", "pod", pod.Name)
			remove(w, pod, pod.Status.Conditions)
		}
		return
	}
	node := api.Nodes.Get(w, work.Key)
	for _, pod := range api.PodsOn(w, work.Key) {
		switch {
		case work.Purpose == quarantineDue && node == nil:
			w.Tell(model.Major, model.RefOf(pod), "podgc.collect", "node", work.Key)
			remove(w, pod, api.WithPodCondition(w, pod, v1.PodCondition{
				Type: v1.DisruptionTarget, Status: v1.ConditionTrue, Reason: "DeletionByPodGC", Message: "PodGC: node no longer exists",
			}))
		case isOutOfService(node) && awaitsKubelet(pod):
			w.Tell(model.Major, model.RefOf(pod), "podgc.outOfService", "node", work.Key)
			remove(w, pod, pod.Status.Conditions)
		}
	}
}

// remove deletes a Pod by force, having first failed one that had not ended.
func remove(w *sim.World, pod *v1.Pod, conditions []v1.PodCondition) {
	if !api.IsTerminal(pod) {
		api.Pods.Update(w, pod, func(next *v1.Pod) { next.Status.Phase, next.Status.Conditions = v1.PodFailed, conditions })
	}
	_ = api.Pods.Delete(w, api.Key(pod), api.Immediately) // it was listed in this step
}
