package scheduler

import (
	"maps"
	"slices"
	"strconv"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	resourcehelper "k8s.io/component-helpers/resource"

	"github.com/kubestep/kubestep/engine/internal/api"
	"github.com/kubestep/kubestep/engine/internal/sim"
)

const mebi = 1 << 20

// amounts is a quantity of each resource. other is never changed in place.
type amounts struct {
	cpu, memory, pods int64
	other             map[v1.ResourceName]int64
}

// demand is what Pods take of a node.
type demand struct {
	requested amounts
	// assumed counts a container that requests nothing as a small one. Only scoring uses it.
	assumed amounts
}

var smallContainer = v1.ResourceList{v1.ResourceCPU: resource.MustParse("100m"), v1.ResourceMemory: resource.MustParse("200Mi")}

func demandOf(pod *v1.Pod) demand {
	options := resourcehelper.PodResourcesOptions{UseStatusResources: true}
	requested := amountsOf(resourcehelper.PodRequests(pod, options))
	requested.pods, options.NonMissingContainerRequests = 1, smallContainer
	return demand{requested, amountsOf(resourcehelper.PodRequests(pod, options))}
}

func amountsOf(list v1.ResourceList) amounts {
	var a amounts
	for name, quantity := range list {
		a = a.with(name, api.Amount(name, quantity))
	}
	return a
}

func (a amounts) of(name v1.ResourceName) int64 {
	switch name {
	case v1.ResourceCPU:
		return a.cpu
	case v1.ResourceMemory:
		return a.memory
	case v1.ResourcePods:
		return a.pods
	}
	return a.other[name]
}

func (a amounts) with(name v1.ResourceName, amount int64) amounts {
	switch name {
	case v1.ResourceCPU:
		a.cpu = amount
	case v1.ResourceMemory:
		a.memory = amount
	case v1.ResourcePods:
		a.pods = amount
	default:
		other := map[v1.ResourceName]int64{}
		maps.Copy(other, a.other)
		other[name], a.other = amount, other
	}
	return a
}

// names lists the resources of which there is any, in the order that they are checked.
func (a amounts) names() []v1.ResourceName {
	names := append([]v1.ResourceName{v1.ResourcePods, v1.ResourceCPU, v1.ResourceMemory}, slices.Sorted(maps.Keys(a.other))...)
	return slices.DeleteFunc(names, func(name v1.ResourceName) bool { return a.of(name) <= 0 })
}

func (a amounts) plus(b amounts, sign int64) amounts {
	a.cpu, a.memory, a.pods = a.cpu+sign*b.cpu, a.memory+sign*b.memory, a.pods+sign*b.pods
	for name, amount := range b.other {
		a = a.with(name, a.other[name]+sign*amount)
	}
	return a
}

// fitsBeside looks only at CPU, memory and the count of Pods.
func (a *amounts) fitsBeside(taken, all *amounts) bool {
	return a.cpu <= all.cpu-taken.cpu && a.memory <= all.memory-taken.memory && a.pods <= all.pods-taken.pods
}

// grain is the unit in which a resource is shown, and to which a suggested amount is rounded.
func grain(name v1.ResourceName) int64 {
	if name == v1.ResourceMemory || name == v1.ResourceEphemeralStorage {
		return mebi
	}
	return 1
}

// show writes an amount in one unit for each resource, so that the figures of a line can be compared.
func show(name v1.ResourceName, amount int64) string {
	switch {
	case name == v1.ResourceCPU:
		return sim.Number(amount) + "m"
	case grain(name) == 1:
		return sim.Number(amount)
	case amount%mebi == 0:
		return sim.Number(amount/mebi) + "Mi"
	}
	return decimal(float64(amount)/mebi) + "Mi"
}

func decimal(x float64) string { return strconv.FormatFloat(x, 'f', 3, 64) }
