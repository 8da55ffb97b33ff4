package scheduler

import (
	"maps"
	"slices"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/labels"
	resourcehelper "k8s.io/component-helpers/resource"

	"github.com/kubestep/kubestep/engine/internal/api"
	"github.com/kubestep/kubestep/engine/internal/sim"
)

// amounts is a quantity of each resource. other is never changed in place.
type amounts struct {
	cpu, memory, pods int64
	other             map[v1.ResourceName]int64
}

// demand is what a Pod takes of a node.
type demand struct {
	requested amounts
	// assumed counts a container that requests nothing as a small one. Only scoring uses it.
	assumed amounts
}

// nodeInfo is a node with the totals of its Pods, reserved ones too. It is never changed in place.
type nodeInfo struct {
	// node is nil where Pods name a node that does not exist.
	node        *v1.Node
	allocatable amounts
	demand
	groups []labelGroup
}

// labelGroup counts the Pods on a node that have one namespace and the same labels, apart from terminating ones.
type labelGroup struct {
	id        string
	namespace string
	labels    labels.Set
	count     int
}

// placement is a Pod's share of a nodeInfo.
type placement struct {
	node string
	demand
	group labelGroup
}

var (
	nodeInfos  = sim.NewTable[*nodeInfo]()
	placements = sim.NewTable[placement]()

	smallContainer = v1.ResourceList{v1.ResourceCPU: resource.MustParse("100m"), v1.ResourceMemory: resource.MustParse("200Mi")}
)

// placedOn is the node that the scheduler counts a Pod on, bound or not yet, or "".
func placedOn(w *sim.World, podKey string) string { return placements.At(w, podKey).node }

func amountsOf(list v1.ResourceList) amounts {
	var a amounts
	for name, quantity := range list {
		switch amount := api.Amount(name, quantity); name {
		case v1.ResourceCPU:
			a.cpu = amount
		case v1.ResourceMemory:
			a.memory = amount
		case v1.ResourcePods:
			a.pods = amount
		default:
			if a.other == nil {
				a.other = map[v1.ResourceName]int64{}
			}
			a.other[name] = amount
		}
	}
	return a
}

func (a amounts) plus(b amounts, sign int64) amounts {
	sum := amounts{cpu: a.cpu + sign*b.cpu, memory: a.memory + sign*b.memory, pods: a.pods + sign*b.pods, other: a.other}
	if len(b.other) > 0 {
		sum.other = map[v1.ResourceName]int64{}
		maps.Copy(sum.other, a.other)
		for name, amount := range b.other {
			sum.other[name] += sign * amount
		}
	}
	return sum
}

func demandOf(pod *v1.Pod) demand {
	d := demand{
		requested: amountsOf(resourcehelper.PodRequests(pod, resourcehelper.PodResourcesOptions{})),
		assumed:   amountsOf(resourcehelper.PodRequests(pod, resourcehelper.PodResourcesOptions{NonMissingContainerRequests: smallContainer})),
	}
	d.requested.pods = 1
	return d
}

func copyOfInfo(w *sim.World, name string) nodeInfo {
	if info := nodeInfos.At(w, name); info != nil {
		return *info
	}
	return nodeInfo{}
}

func cacheNode(w *sim.World, name string, node *v1.Node) {
	info := copyOfInfo(w, name)
	if info.node = node; node != nil {
		info.allocatable = amountsOf(node.Status.Allocatable)
	}
	nodeInfos.Set(w, name, &info)
}

// occupy counts a Pod on a node, and reports whether that changes what spreading sees.
func occupy(w *sim.World, pod *v1.Pod, node string) bool {
	key := api.Key(pod)
	group := labelGroup{namespace: pod.Namespace, labels: pod.Labels}
	if pod.DeletionTimestamp == nil {
		group.count = 1
	}
	if old, found := placements.Get(w, key); found && old.group.count == group.count && maps.Equal(old.group.labels, group.labels) {
		return false
	}
	release(w, key)
	group.id = pod.Namespace + "/" + group.labels.String()
	placed := placement{node: node, demand: demandOf(pod), group: group}
	placements.Set(w, key, placed)
	tally(w, placed, 1)
	return true
}

// release stops counting a Pod, and reports whether it was counted.
func release(w *sim.World, podKey string) bool {
	placed, found := placements.Get(w, podKey)
	if found {
		placements.Delete(w, podKey)
		tally(w, placed, -1)
	}
	return found
}

func tally(w *sim.World, placed placement, sign int) {
	info := copyOfInfo(w, placed.node)
	info.requested = info.requested.plus(placed.requested, int64(sign))
	info.assumed = info.assumed.plus(placed.assumed, int64(sign))
	info.groups = slices.Clone(info.groups)
	if at := slices.IndexFunc(info.groups, func(g labelGroup) bool { return g.id == placed.group.id }); at >= 0 {
		info.groups[at].count += sign * placed.group.count
	} else {
		info.groups = append(info.groups, placed.group)
	}
	info.groups = slices.DeleteFunc(info.groups, func(g labelGroup) bool { return g.count == 0 })
	nodeInfos.Set(w, placed.node, &info)
}
