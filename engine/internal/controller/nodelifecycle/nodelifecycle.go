// Package nodelifecycle is the controller that notices silent nodes, and taints those that are not Ready or are under pressure.
// It goes by the API alone, and writes Nodes and their Pods' Ready condition. It deletes nothing.
package nodelifecycle

import (
	"fmt"
	"slices"

	v1 "k8s.io/api/core/v1"

	"github.com/kubestep/kubestep/engine/internal/api"
	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

const (
	// monitorPeriod is how often the controller looks at the nodes, so it sees a heartbeat up to that much late.
	monitorPeriod = 5 * model.Second
	gracePeriod   = 50 * model.Second

	// Purposes of its timers.
	silenceDue  = "silence"
	monitorDue  = "monitor"
	registerDue = "register"

	// Silence is how the timer is shown that runs out if a node sends no heartbeat.
	Silence = "heartbeat"
)

var (
	// Actor is the node lifecycle controller.
	Actor = sim.Actor{Name: model.NodeLifecycle, Watch: watch, Act: act, Start: start}

	self    = model.Actor{Name: model.NodeLifecycle}
	monitor = sim.Work{Actor: self, Purpose: monitorDue}
	events  = api.Recorder{Component: "node-controller"}

	kubeletConditions = []v1.NodeConditionType{v1.NodeReady, v1.NodeMemoryPressure, v1.NodeDiskPressure, v1.NodePIDPressure}

	// conditionTaints are the NoSchedule taints that a node has while a condition is true.
	conditionTaints = []struct {
		condition v1.NodeConditionType
		key       string
	}{
		{v1.NodeMemoryPressure, v1.TaintNodeMemoryPressure}, {v1.NodeDiskPressure, v1.TaintNodeDiskPressure},
		{v1.NodePIDPressure, v1.TaintNodePIDPressure}, {v1.NodeNetworkUnavailable, v1.TaintNodeNetworkUnavailable},
	}
)

func watch(w *sim.World, change model.Change) {
	if _, lease, ok := api.Leases.Changed(change); ok && lease != nil && lease.Namespace == v1.NamespaceNodeLease {
		expectHeartbeat(w, lease.Name)
	}
	before, after, ok := api.Nodes.Changed(change)
	switch {
	case !ok:
	case after == nil:
		w.CancelKey(self, before.Name)
		deleted.Set(w, before.Name, before)
		foundNotReady.Delete(w, before.Name)
		monitorAt(w, w.NextTick(monitorPeriod))
	case before == nil:
		// The nodes that a cluster starts with are written by nobody, and count as long known.
		if w.Acting().Name != "" {
			w.Arm(sim.Work{Actor: self, Key: after.Name, Purpose: registerDue}, w.NextTick(monitorPeriod))
		}
		expectHeartbeat(w, after.Name)
		w.Wake(self, after.Name)
	case api.Readiness(before) != api.Readiness(after) || !slices.Equal(after.Spec.Taints, wantedTaints(w, after)) ||
		len(after.Spec.Taints) < len(before.Spec.Taints):
		// A silent node whose status was overwritten has to be found silent again.
		if api.Readiness(after) != v1.ConditionUnknown && w.Armed(sim.Work{Actor: self, Key: after.Name, Purpose: silenceDue}) == nil {
			expectHeartbeat(w, after.Name)
		}
		w.Wake(self, after.Name)
	}
}

func start(w *sim.World) {
	for name := range api.Nodes.All(w) {
		expectHeartbeat(w, name)
		w.Wake(self, name)
	}
}

func expectHeartbeat(w *sim.World, node string) {
	due := w.NextTick(monitorPeriod) + gracePeriod
	w.ArmShown(sim.Work{Actor: self, Key: node, Purpose: silenceDue}, due, model.Ref{Kind: "Node", Name: node}, Silence)
}

func monitorAt(w *sim.World, due model.Time) {
	if armed := w.Armed(monitor); armed == nil || due < armed.Due {
		w.Arm(monitor, due)
	}
}

func act(w *sim.World, work sim.Work) {
	if work.Purpose == monitorDue {
		noticeDeleted(w)
		settleEvictionTaints(w)
		noticeNotReady(w)
		return
	}
	node := api.Nodes.Get(w, work.Key)
	if node == nil {
		return
	}
	w.Saw(model.RefOf(node))
	if work.Purpose == registerDue {
		events.Normal(w, node, "RegisteredNode", fmt.Sprintf("Node %s event: Registered Node %s in Controller", node.Name, node.Name))
		return
	}
	if work.Purpose == silenceDue {
		markUnknown(w, node)
		return
	}
	if taints := wantedTaints(w, node); !slices.Equal(taints, node.Spec.Taints) {
		w.Tell(model.Minor, model.RefOf(node), "node.taints", "node", node.Name)
		setTaints(w, node, taints)
	}
	// A node that has gone silent was found by the pass that is under way; any other waits for the next.
	if api.Readiness(node) == v1.ConditionUnknown {
		monitorAt(w, w.Now()+sim.Hop)
	} else {
		monitorAt(w, w.NextTick(monitorPeriod))
	}
}

// deleted holds the nodes that have gone since the last pass.
var deleted = sim.NewTable[*v1.Node]()

func noticeDeleted(w *sim.World) {
	for _, name := range deleted.Keys(w, "") {
		if api.Nodes.Get(w, name) == nil {
			events.Normal(w, deleted.At(w, name), "RemovingNode", fmt.Sprintf("Node %s event: Removing Node %s from Controller", name, name))
		}
		deleted.Delete(w, name)
	}
}

// foundNotReady holds the nodes that said that they were not Ready at the last pass.
var foundNotReady = sim.NewTable[struct{}]()

// noticeNotReady marks the Pods of a node unready, once, when its own kubelet says that it is not Ready.
func noticeNotReady(w *sim.World) {
	for _, node := range api.Nodes.List(w, "") {
		if api.Readiness(node) != v1.ConditionFalse {
			foundNotReady.Delete(w, node.Name)
		} else if !foundNotReady.Has(w, node.Name) {
			foundNotReady.Set(w, node.Name, struct{}{})
			markPodsUnready(w, node)
		}
	}
}

func markUnknown(w *sim.World, node *v1.Node) {
	if api.Readiness(node) == v1.ConditionUnknown {
		return
	}
	w.BlameSilence(sim.Heartbeat(node.Name))
	w.Tell(model.Major, model.RefOf(node), "node.silent", "node", node.Name, "grace", sim.Number(gracePeriod))
	conditions := slices.Clone(node.Status.Conditions)
	if api.Readiness(node) == "" {
		conditions = append(conditions, v1.NodeCondition{Type: v1.NodeReady})
	}
	for i := range conditions {
		c := &conditions[i]
		if !slices.Contains(kubeletConditions, c.Type) {
			continue
		}
		c.Status, c.Reason, c.Message, c.LastTransitionTime = v1.ConditionUnknown, "NodeStatusUnknown", "Kubelet stopped posting node status.", api.Now(w)
	}
	api.Nodes.Update(w, node, func(next *v1.Node) { next.Status.Conditions = conditions })
	events.Normal(w, node, "NodeNotReady", fmt.Sprintf("Node %s status is now: NodeNotReady", node.Name))
	markPodsUnready(w, node)
}

func markPodsUnready(w *sim.World, node *v1.Node) {
	for _, pod := range api.PodsOn(w, node.Name) {
		if api.IsReady(pod) {
			w.Tell(model.Major, model.RefOf(node), "node.podsUnready", "node", node.Name)
			api.SetPodCondition(w, pod, v1.PodCondition{Type: v1.PodReady, Status: v1.ConditionFalse})
			events.Warn(w, pod, "NodeNotReady", "Node is not ready")
		}
	}
}

// wantedTaints is a node's taints with the NoSchedule ones that mirror its state made right.
func wantedTaints(w *sim.World, node *v1.Node) []v1.Taint {
	readiness, taints := api.Readiness(node), node.Spec.Taints
	if readiness == "" {
		return taints
	}
	taints = withTaint(w, taints, v1.TaintNodeNotReady, v1.TaintEffectNoSchedule, readiness == v1.ConditionFalse)
	taints = withTaint(w, taints, v1.TaintNodeUnreachable, v1.TaintEffectNoSchedule, readiness == v1.ConditionUnknown)
	for _, mirror := range conditionTaints {
		holds := func(c v1.NodeCondition) bool { return c.Type == mirror.condition && c.Status == v1.ConditionTrue }
		taints = withTaint(w, taints, mirror.key, v1.TaintEffectNoSchedule, slices.ContainsFunc(node.Status.Conditions, holds))
	}
	return withTaint(w, taints, v1.TaintNodeUnschedulable, v1.TaintEffectNoSchedule, node.Spec.Unschedulable)
}

func withTaint(w *sim.World, taints []v1.Taint, key string, effect v1.TaintEffect, present bool) []v1.Taint {
	same := func(taint v1.Taint) bool { return taint.Key == key && taint.Effect == effect }
	switch has := slices.ContainsFunc(taints, same); {
	case has == present:
		return taints
	case present:
		return append(slices.Clip(taints), v1.Taint{Key: key, Effect: effect, TimeAdded: new(api.Now(w))})
	}
	return slices.DeleteFunc(slices.Clone(taints), same)
}

func setTaints(w *sim.World, node *v1.Node, taints []v1.Taint) {
	api.Nodes.Update(w, node, func(next *v1.Node) { next.Spec.Taints = taints })
}
