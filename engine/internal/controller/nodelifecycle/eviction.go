package nodelifecycle

import (
	"slices"

	v1 "k8s.io/api/core/v1"

	"github.com/kubestep/kubestep/engine/internal/api"
	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

const (
	// A zone gives up one node in this time, or more slowly when much of it is down.
	usualPace = 10 * model.Second
	slowPace  = 100 * model.Second
	largeZone = 50
)

var (
	unreachable = v1.Taint{Key: v1.TaintNodeUnreachable, Effect: v1.TaintEffectNoExecute}
	notReady    = v1.Taint{Key: v1.TaintNodeNotReady, Effect: v1.TaintEffectNoExecute}

	// nextTaint holds, for a zone, the earliest time for its next NoExecute taint.
	nextTaint = sim.NewTable[model.Time]()
)

type zoneHealth struct{ nodes, down int }

// pace is the time between a zone's taints, or 0 if it gives up none.
func (z zoneHealth) pace() model.Time {
	switch partly := z.down > 2 && z.down < z.nodes && 100*z.down >= 55*z.nodes; {
	case !partly:
		return usualPace
	case z.nodes > largeZone:
		return slowPace
	}
	return 0
}

func zoneOf(node *v1.Node) string {
	return node.Labels[v1.LabelTopologyRegion] + "/" + node.Labels[v1.LabelTopologyZone]
}

// settleEvictionTaints puts a NoExecute taint on the nodes that are silent or not Ready, and takes it off the others.
func settleEvictionTaints(w *sim.World) {
	nodes, zones := api.Nodes.List(w, ""), map[string]zoneHealth{}
	for _, node := range nodes {
		zone := zones[zoneOf(node)]
		if zone.nodes++; api.Readiness(node) != v1.ConditionTrue {
			zone.down++
		}
		zones[zoneOf(node)] = zone
	}
	// With every node silent, the fault is more likely the control plane's own, and evicting would do only harm.
	allDown := !slices.ContainsFunc(nodes, func(node *v1.Node) bool { return api.Readiness(node) == v1.ConditionTrue })
	for _, node := range nodes {
		silent, failing := api.Readiness(node) == v1.ConditionUnknown && !allDown, api.Readiness(node) == v1.ConditionFalse && !allDown
		wasSilent, wasFailing := api.HasTaint(node, unreachable), api.HasTaint(node, notReady)
		// A node that has had its turn changes one taint for the other at once.
		if silent == wasSilent && failing == wasFailing || !wasSilent && !wasFailing && !takeTurn(w, zoneOf(node), zones[zoneOf(node)].pace()) {
			continue
		}
		key := "node.untainted"
		switch {
		case silent:
			key = "node.tainted"
		case failing:
			key = "node.taintedNotReady"
		case allDown:
			key = "node.allDown"
		}
		w.Tell(model.Major, model.RefOf(node), key, "node", node.Name)
		taints := withTaint(w, node.Spec.Taints, unreachable.Key, unreachable.Effect, silent)
		setTaints(w, node, withTaint(w, taints, notReady.Key, notReady.Effect, failing))
	}
}

func takeTurn(w *sim.World, zone string, pace model.Time) bool {
	if pace == 0 {
		return false
	}
	if turn := nextTaint.At(w, zone); w.Now() < turn {
		monitorAt(w, turn)
		return false
	}
	nextTaint.Set(w, zone, w.Now()+pace)
	return true
}
