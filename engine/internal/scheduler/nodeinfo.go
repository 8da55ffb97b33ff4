package scheduler

import (
	"maps"
	"slices"
	"unique"

	v1 "k8s.io/api/core/v1"
)

// nodeInfo is a node with its Pods, reserved ones too. It is never changed in place, so a cycle's record can keep it.
type nodeInfo struct {
	// A cycle reads the fields down to fewGroups of every node, so they stand together, and lead to as few pointers as can be.

	// terms counts the affinity terms of its Pods.
	terms    int
	cordoned bool
	taints   []v1.Taint
	// imageBits has a bit for each name in images.
	imageBits   uint64
	allocatable amounts
	demand
	// builtIn repeats those of domains that the built-in spreading goes by.
	builtIn [2]domain
	// groups counts the Pods that are alike.
	groups []podGroup
	// fewGroups is where groups is kept if it fits.
	fewGroups [2]podGroup

	// node is nil where Pods name a node that does not exist.
	node    *v1.Node
	domains []domain
	images  map[string]int64
	pods    []*podInfo
	// actual is set on a node that is only imagined with other Pods, and is the one that the filters were prepared with.
	actual *nodeInfo
}

type podGroup struct {
	labelBits   uint64
	kin         unique.Handle[string]
	terminating bool
	sample      *podInfo
	count       int
}

// domain is the nodes that have one value for one label.
type domain struct{ key, value unique.Handle[string] }

func (d domain) String() string { return d.key.Value() + "=" + d.value.Value() }

// describing returns the same Pods on a node that has changed.
func (n nodeInfo) describing(node *v1.Node) *nodeInfo {
	if n.node, n.groups = node, append(n.fewGroups[:0], n.groups...); node == nil {
		return &n
	}
	n.allocatable, n.builtIn = amountsOf(node.Status.Allocatable), [2]domain{}
	n.images, n.imageBits = imagesOf(node)
	n.taints, n.cordoned, n.domains = node.Spec.Taints, node.Spec.Unschedulable, make([]domain, 0, len(node.Labels))
	for _, key := range slices.Sorted(maps.Keys(node.Labels)) {
		d := domain{unique.Make(key), unique.Make(node.Labels[key])}
		n.domains = append(n.domains, d)
		if at := slices.IndexFunc(builtInSkew, func(s v1.TopologySpreadConstraint) bool { return s.TopologyKey == key }); at >= 0 {
			n.builtIn[at] = d
		}
	}
	return &n
}

// grouped is the node's groups, or with apart a group for each Pod.
func (n *nodeInfo) grouped(apart bool) []podGroup {
	if !apart {
		return n.groups
	}
	groups := make([]podGroup, len(n.pods))
	for i, p := range n.pods {
		groups[i] = podGroup{p.labelBits, p.identity, p.terminating, p, 1}
	}
	return groups
}

var noValue = unique.Make("")

// domainOf is the node's domain for a label. Without the label its value is empty.
func (n *nodeInfo) domainOf(key unique.Handle[string]) (d domain, labelled bool) {
	for i := range n.builtIn {
		if n.builtIn[i].key == key {
			return n.builtIn[i], true
		}
	}
	for _, d := range n.domains {
		if d.key == key {
			return d, true
		}
	}
	return domain{key, noValue}, false
}

// with returns the node with other Pods on it.
func (n nodeInfo) with(added, removed []*podInfo) *nodeInfo {
	n.pods = slices.DeleteFunc(slices.Concat(n.pods, added), func(p *podInfo) bool { return slices.Contains(removed, p) })
	n.groups = append(n.fewGroups[:0], n.groups...)
	tally := func(pods []*podInfo, sign int64) {
		for _, p := range pods {
			n.requested, n.assumed = n.requested.plus(p.requested, sign), n.assumed.plus(p.assumed, sign)
			n.terms += int(sign) * len(p.terms)
			if at := slices.IndexFunc(n.groups, func(g podGroup) bool { return g.kin == p.kin && g.terminating == p.terminating }); at >= 0 {
				n.groups[at].count += int(sign)
			} else {
				n.groups = append(n.groups, podGroup{p.labelBits, p.kin, p.terminating, p, 1})
			}
		}
	}
	tally(added, 1)
	tally(removed, -1)
	n.groups = slices.DeleteFunc(n.groups, func(g podGroup) bool { return g.count == 0 })
	return &n
}

// imagined is with, for a node that is to be put to filters which were prepared without the change.
func (n *nodeInfo) imagined(added, removed []*podInfo) *nodeInfo {
	other := n.with(added, removed)
	if other.actual == nil {
		other.actual = n
	}
	return other
}

func (n *nodeInfo) label(key string) (string, bool) {
	value, labelled := n.node.Labels[key]
	return value, labelled
}
