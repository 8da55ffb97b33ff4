package api

import (
	"slices"
	"strconv"
	"strings"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/kubestep/kubestep/engine/internal/sim"
)

// Nodes report the capacity and health of machines.
var Nodes = define(core, "nodes", clusterScoped, rules[*v1.Node]{
	defaults: func(node *v1.Node) {
		roundAmounts(node.Status.Capacity, node.Status.Allocatable)
		if node.Status.Allocatable == nil {
			node.Status.Allocatable = node.Status.Capacity
		}
		// The older, single field wins where the two disagree.
		if spec := &node.Spec; len(spec.PodCIDRs) > 0 && spec.PodCIDR == "" {
			spec.PodCIDR = spec.PodCIDRs[0]
		} else if spec.PodCIDR != "" && (len(spec.PodCIDRs) == 0 || spec.PodCIDRs[0] != spec.PodCIDR) {
			spec.PodCIDRs = []string{spec.PodCIDR}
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
	validateUpdate: validateNodeUpdate,
	validateStatus: validateNodeStatus,
	fields: func(node *v1.Node) fields.Set {
		return fields.Set{"spec.unschedulable": strconv.FormatBool(node.Spec.Unschedulable)}
	},
	columns: nodeColumns,
}, "no")

func validateNode(node *v1.Node) field.ErrorList {
	var p problems
	seen := map[v1.Taint]bool{}
	for i, taint := range node.Spec.Taints {
		at := field.NewPath("metadata", "taints").Index(i)
		p.add(metavalidation.ValidateLabelName(taint.Key, at.Child("key"))...)
		if messages := validation.IsValidLabelValue(taint.Value); len(messages) > 0 {
			p.add(field.Invalid(at.Child("value"), taint.Value, strings.Join(messages, ";")))
		}
		if p.require(at.Child("effect"), taint.Effect != "") {
			p.taintEffect(taint.Effect, at.Child("effect"))
		}
		identity := v1.Taint{Key: taint.Key, Effect: taint.Effect}
		if seen[identity] {
			repeated := field.Duplicate(at, internalForm(taint))
			repeated.Detail = "taints must be unique by key and effect pair"
			p.add(repeated)
		}
		seen[identity] = true
	}
	p.nodeAmounts(node)
	for i, block := range node.Spec.PodCIDRs {
		p.addressBlock(field.NewPath("spec", "podCIDRs").Index(i), block)
	}
	return field.ErrorList(p)
}

func (p *problems) nodeAmounts(node *v1.Node) {
	check := func(path *field.Path, list v1.ResourceList) {
		for _, name := range resourceNames(list) {
			amount := list[name]
			p.invalidIf(amount.Sign() < 0, path.Child(string(name)), amount.String(), "must be greater than or equal to 0")
		}
	}
	check(field.NewPath("status", "capacity"), node.Status.Capacity)
	check(field.NewPath("status", "allocatable"), node.Status.Allocatable)
}

func validateNodeUpdate(node, old *v1.Node) field.ErrorList {
	var p problems
	p.forbidIf(len(old.Spec.PodCIDRs) > 0 && !slices.Equal(node.Spec.PodCIDRs, old.Spec.PodCIDRs),
		field.NewPath("spec", "podCIDRs"), `node updates may not change podCIDR except from "" to valid`)
	p.forbidIf(old.Spec.ProviderID != "" && node.Spec.ProviderID != old.Spec.ProviderID,
		field.NewPath("spec", "providerID"), `node updates may not change providerID except from "" to valid`)
	return field.ErrorList(p)
}

func validateNodeStatus(node, _ *v1.Node) field.ErrorList {
	var p problems
	p.nodeAmounts(node)
	seen := map[v1.NodeAddress]bool{}
	for i, address := range node.Status.Addresses {
		if seen[address] {
			p.add(field.Duplicate(field.NewPath("status", "addresses").Index(i), internalForm(address)))
		}
		seen[address] = true
	}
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
