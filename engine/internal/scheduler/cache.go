package scheduler

import (
	"hash/fnv"
	"maps"
	"slices"
	"unique"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"

	"github.com/kubestep/kubestep/engine/internal/api"
	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

// podInfo is a Pod with what the plugins need of it worked out. It is never changed in place.
type podInfo struct {
	// labelBits has a bit for each label, to rule most Pods out of a selector at a glance.
	labelBits uint64
	// identity is equal for Pods of one namespace with the same labels.
	identity    unique.Handle[string]
	terminating bool
	// pod is as of its last change that matters to a filter; its status may be out of date.
	pod *v1.Pod
	// node is where it is bound, reserved or nominated.
	node string
	demand
	ports     []v1.ContainerPort
	terms     []affinityTerm
	claimKeys []string
}

// nodeInfo is a node with its Pods, reserved ones too. It is never changed in place, so a cycle's record can keep it.
type nodeInfo struct {
	// node is nil where Pods name a node that does not exist.
	node        *v1.Node
	allocatable amounts
	images      map[string]int64
	pods        []*podInfo
	// groups counts the Pods that are not terminating, by identity.
	groups []podGroup
	demand
	// terms counts the affinity terms of its Pods.
	terms int
	// actual is set on a node that is only imagined with other Pods, and is the one that the filters were prepared with.
	actual *nodeInfo
}

type podGroup struct {
	labelBits uint64
	identity  unique.Handle[string]
	sample    *podInfo
	count     int
}

var (
	nodeInfos = sim.NewTable[*nodeInfo]()
	// placed holds the bound and reserved Pods, and nominees those for which a node is being cleared.
	placed   = sim.NewTable[*podInfo]()
	nominees = sim.NewTable[*podInfo]()
	// namespaceLabels has one row, which holds the labels of every namespace.
	namespaceLabels = sim.NewTable[map[string]labels.Set]()
)

func infoOf(pod *v1.Pod, node string) *podInfo {
	info := &podInfo{
		pod: pod, node: node, identity: unique.Make(pod.Namespace + "/" + labels.Set(pod.Labels).String()),
		terminating: pod.DeletionTimestamp != nil,
		demand:      demandOf(pod), ports: api.HostPorts(pod), terms: affinityTermsOf(pod), claimKeys: api.ClaimKeys(pod),
	}
	for key, value := range pod.Labels {
		info.labelBits |= labelBit(key, value)
	}
	return info
}

func (p *podInfo) priority() int32 { return *p.pod.Spec.Priority }
func (p *podInfo) ref() model.Ref  { return model.RefOf(p.pod) }

// standsAs reports whether two records of one Pod look the same to other Pods.
func (p *podInfo) standsAs(other *podInfo) bool {
	return p.node == other.node && p.identity == other.identity
}

// differs reports whether a Pod has changed in a way that matters to a filter.
func differs(before, after *v1.Pod) bool {
	return before.Generation != after.Generation || !maps.Equal(before.Labels, after.Labels) ||
		(before.DeletionTimestamp == nil) != (after.DeletionTimestamp == nil)
}

// resizedBy reports whether a Pod's status has caught up with a change to its requests.
func (p *podInfo) resizedBy(pod *v1.Pod) bool {
	if pod.Generation <= 1 {
		return false
	}
	now := demandOf(pod).requested
	return now.cpu != p.requested.cpu || now.memory != p.requested.memory
}

func labelBit(key, value string) uint64 {
	hash := fnv.New32a()
	_, _ = hash.Write([]byte(key + "=" + value)) // a hash takes everything
	return 1 << (hash.Sum32() >> 8 % 64)
}

// podSelector is a label selector with the bits that any Pod it selects must have.
type podSelector struct {
	labels.Selector
	bits uint64
}

func selectorOf(selector labels.Selector) podSelector {
	compiled := podSelector{Selector: selector}
	requirements, _ := selector.Requirements()
	for _, r := range requirements {
		if values := r.ValuesUnsorted(); len(values) == 1 && (r.Operator() == selection.Equals || r.Operator() == selection.In) {
			compiled.bits |= labelBit(r.Key(), values[0])
		}
	}
	return compiled
}

func (s podSelector) selects(p *podInfo) bool {
	return p.labelBits&s.bits == s.bits && s.Matches(labels.Set(p.pod.Labels))
}

// describing returns the same Pods on a node that has changed.
func (n nodeInfo) describing(node *v1.Node) *nodeInfo {
	if n.node = node; node != nil {
		n.allocatable, n.images = amountsOf(node.Status.Allocatable), imagesOf(node)
	}
	return &n
}

// with returns the node with other Pods on it.
func (n nodeInfo) with(added, removed []*podInfo) *nodeInfo {
	n.pods = slices.DeleteFunc(slices.Concat(n.pods, added), func(p *podInfo) bool { return slices.Contains(removed, p) })
	n.groups = slices.Clone(n.groups)
	tally := func(pods []*podInfo, sign int64) {
		for _, p := range pods {
			n.requested, n.assumed = n.requested.plus(p.requested, sign), n.assumed.plus(p.assumed, sign)
			n.terms += int(sign) * len(p.terms)
			if p.terminating {
				continue
			}
			if at := slices.IndexFunc(n.groups, func(g podGroup) bool { return g.identity == p.identity }); at >= 0 {
				n.groups[at].count += int(sign)
			} else {
				n.groups = append(n.groups, podGroup{p.labelBits, p.identity, p, 1})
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

func cachedNode(w *sim.World, name string) nodeInfo {
	if info := nodeInfos.At(w, name); info != nil {
		return *info
	}
	return nodeInfo{}
}

func storeNode(w *sim.World, name string, info *nodeInfo) {
	if info.node == nil && len(info.pods) == 0 {
		nodeInfos.Delete(w, name)
	} else {
		nodeInfos.Set(w, name, info)
	}
}

// occupy counts a Pod on its node, in place of what was counted for it before.
func occupy(w *sim.World, p *podInfo) {
	release(w, api.Key(p.pod))
	placed.Set(w, api.Key(p.pod), p)
	storeNode(w, p.node, cachedNode(w, p.node).with([]*podInfo{p}, nil))
}

// release stops counting a Pod, and returns what was counted, or nil.
func release(w *sim.World, key string) *podInfo {
	p := placed.At(w, key)
	if p != nil {
		placed.Delete(w, key)
		storeNode(w, p.node, cachedNode(w, p.node).with(nil, []*podInfo{p}))
	}
	return p
}

func cacheNamespace(w *sim.World, name string, namespace model.Object) {
	all := map[string]labels.Set{}
	maps.Copy(all, namespaceLabels.At(w, ""))
	if delete(all, name); namespace != nil {
		all[name] = namespace.GetLabels()
	}
	namespaceLabels.Set(w, "", all)
}
