package api

import (
	"slices"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

// Nodes report the capacity and health of machines.
var Nodes = define(core, "nodes", clusterScoped, rules[*v1.Node]{
	defaults: func(node *v1.Node) {
		if node.Status.Allocatable == nil {
			node.Status.Allocatable = node.Status.Capacity
		}
	},
	// A node takes no Pods until its kubelet has reported it Ready.
	admit: func(_ *sim.World, node, old *v1.Node) error {
		if taint := (v1.Taint{Key: v1.TaintNodeNotReady, Effect: v1.TaintEffectNoSchedule}); old == nil && !HasTaint(node, taint) {
			node.Spec.Taints = append(node.Spec.Taints, taint)
		}
		return nil
	},
	validate:       validateNode,
	bornWithStatus: true,
	columns: []column[*v1.Node]{
		nameColumn[*v1.Node](),
		{name: "Status", cell: func(node *v1.Node, _ model.Time) any { return nodeStatusWord(node) }},
		ageColumn[*v1.Node](),
		{name: "Version", cell: func(node *v1.Node, _ model.Time) any { return node.Status.NodeInfo.KubeletVersion }},
	},
}, "no")

func validateNode(node *v1.Node) field.ErrorList {
	var p problems
	for i, taint := range node.Spec.Taints {
		at := field.NewPath("metadata", "taints").Index(i)
		p.add(metavalidation.ValidateLabelName(taint.Key, at.Child("key"))...)
		p.invalid(at.Child("value"), taint.Value, validation.IsValidLabelValue(taint.Value))
		if p.require(at.Child("effect"), taint.Effect != "") {
			p.taintEffect(taint.Effect, at.Child("effect"))
		}
	}
	for name, list := range map[string]v1.ResourceList{"capacity": node.Status.Capacity, "allocatable": node.Status.Allocatable} {
		for resource, quantity := range list {
			if quantity.Sign() < 0 {
				p.add(field.Invalid(field.NewPath("status", name, string(resource)), quantity.String(), "must be greater than or equal to 0"))
			}
		}
	}
	sortProblems(field.ErrorList(p))
	return field.ErrorList(p)
}

// HasTaint reports whether a node has a taint of the same key and effect.
func HasTaint(node *v1.Node, taint v1.Taint) bool {
	return slices.ContainsFunc(node.Spec.Taints, func(t v1.Taint) bool { return t.MatchTaint(&taint) })
}

// Readiness is the status of a node's Ready condition, or "" if it has never reported.
func Readiness(node *v1.Node) v1.ConditionStatus {
	for _, condition := range node.Status.Conditions {
		if condition.Type == v1.NodeReady {
			return condition.Status
		}
	}
	return ""
}

func nodeStatusWord(node *v1.Node) string {
	word := "NotReady"
	switch Readiness(node) {
	case v1.ConditionTrue:
		word = "Ready"
	case "":
		word = "Unknown"
	}
	if node.Spec.Unschedulable {
		word += ",SchedulingDisabled"
	}
	return word
}

// Amount is a quantity as the scheduler and the kubelet count it: CPU in millicores, the rest in whole units.
// It is capped far above any real machine, so that sums and percentages cannot overflow.
func Amount(name v1.ResourceName, quantity resource.Quantity) int64 {
	const most = 1 << 50
	switch {
	case quantity.AsApproximateFloat64() > most:
		return most
	case name == v1.ResourceCPU:
		return min(quantity.MilliValue(), most)
	}
	return quantity.Value()
}
