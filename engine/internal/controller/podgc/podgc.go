// Package podgc is the controller that removes the Pods of a Node that no longer exists.
package podgc

import (
	v1 "k8s.io/api/core/v1"

	"github.com/kubestep/kubestep/engine/internal/api"
	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

const (
	checkPeriod = 20 * model.Second
	// quarantine gives a node time to come back.
	quarantine = 40 * model.Second
)

var (
	// Actor is the Pod garbage collector. Its keys are names of nodes.
	Actor = sim.Actor{Name: model.PodCollector, Watch: watch, Act: collect, Start: start}

	self = model.Actor{Name: model.PodCollector}
)

func watch(w *sim.World, change model.Change) {
	if _, after, ok := api.Nodes.Changed(change); ok && after == nil {
		suspect(w, change.Ref.Name)
	}
	if before, after, ok := api.Pods.Changed(change); ok && after != nil && (before == nil || before.Spec.NodeName == "") {
		suspect(w, after.Spec.NodeName)
	}
}

func start(w *sim.World) {
	for _, pod := range api.Pods.All(w) {
		suspect(w, pod.Spec.NodeName)
	}
}

func suspect(w *sim.World, node string) {
	work := sim.Work{Actor: self, Key: node, Purpose: "quarantine"}
	if node != "" && api.Nodes.Get(w, node) == nil && w.Armed(work) == nil {
		w.ArmShown(work, w.NextTick(checkPeriod)+quarantine, model.Ref{Kind: "Node", Name: node}, "quarantine")
	}
}

func collect(w *sim.World, work sim.Work) {
	if api.Nodes.Get(w, work.Key) != nil {
		return
	}
	for _, pod := range api.PodsOn(w, work.Key) {
		w.Tell(model.Major, model.RefOf(pod), "podgc.collect", "node", work.Key)
		if !api.IsTerminal(pod) {
			api.Pods.Update(w, pod, func(next *v1.Pod) {
				next.Status.Phase = v1.PodFailed
				next.Status.Conditions = api.WithPodCondition(w, pod, v1.PodCondition{
					Type: v1.DisruptionTarget, Status: v1.ConditionTrue, Reason: "DeletionByPodGC", Message: "PodGC: node no longer exists",
				})
			})
		}
		_ = api.Pods.Delete(w, api.Key(pod), api.Immediately) // it was listed in this step
	}
}
