package scheduler

import (
	"hash/fnv"
	"maps"
	"slices"
	"unique"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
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
	identity unique.Handle[string]
	// kin is equal for Pods that differ at most in their personal labels, and have the same affinity.
	kin         unique.Handle[string]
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
	node *v1.Node
	// These are of node. A cycle reads them of every node, and each pointer that it need not follow counts.
	domains []domain
	// builtIn repeats those of domains that the built-in spreading goes by.
	builtIn     [2]domain
	taints      []v1.Taint
	cordoned    bool
	allocatable amounts
	images      map[string]int64
	// imageBits has a bit for each of their names.
	imageBits uint64

	pods []*podInfo
	// groups counts the Pods that are alike.
	groups []podGroup
	// fewGroups is where groups is kept if it fits.
	fewGroups [2]podGroup
	demand
	// terms counts the affinity terms of its Pods.
	terms int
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

// personalLabels are those that a controller gives each of its Pods a value of its own for.
var personalLabels = []string{appsv1.StatefulSetPodNameLabel, appsv1.PodIndexLabel, batchv1.JobCompletionIndexAnnotation}

// domain is the nodes that have one value for one label.
type domain struct{ key, value unique.Handle[string] }

func (d domain) String() string { return d.key.Value() + "=" + d.value.Value() }

// roll lists the nodes that exist, in the order of their names. Cycles share it.
type roll struct {
	names []string
	nodes []*nodeInfo
}

var (
	nodeInfos = sim.NewTable[*nodeInfo]()
	// rolls has one row.
	rolls = sim.NewTable[roll]()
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
	shared, affinity := labels.Set{}, ""
	for key, value := range pod.Labels {
		if info.labelBits |= labelBit(key, value); !slices.Contains(personalLabels, key) {
			shared[key] = value
		}
	}
	if info.terms != nil {
		affinity = " " + pod.Spec.Affinity.PodAffinity.String() + pod.Spec.Affinity.PodAntiAffinity.String()
	}
	info.kin = unique.Make(pod.Namespace + "/" + shared.String() + affinity)
	return info
}

// boundInfoOf is infoOf for a Pod that has just been bound. What was worked out to reserve it, if it was, mostly stands.
func boundInfoOf(pod *v1.Pod, reserved *podInfo) *podInfo {
	if reserved == nil || reserved.pod.UID != pod.UID || differs(reserved.pod, pod) || reserved.resizedBy(pod) {
		return infoOf(pod, pod.Spec.NodeName)
	}
	bound := *reserved
	bound.pod, bound.node = pod, pod.Spec.NodeName
	return &bound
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
	// personal is set if it can tell the Pods of a group apart.
	personal bool
}

func selectorOf(selector labels.Selector) podSelector {
	compiled := podSelector{Selector: selector}
	requirements, _ := selector.Requirements()
	for _, r := range requirements {
		compiled.personal = compiled.personal || slices.Contains(personalLabels, r.Key())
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
	for _, d := range &n.builtIn {
		if d.key == key {
			return d, true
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
	r := rolls.At(w, "")
	switch at, listed := slices.BinarySearch(r.names, name); {
	case listed && info.node != nil:
		r.nodes = slices.Clone(r.nodes)
		r.nodes[at] = info
	case listed:
		r = roll{slices.Concat(r.names[:at], r.names[at+1:]), slices.Concat(r.nodes[:at], r.nodes[at+1:])}
	case info.node != nil:
		r = roll{slices.Concat(r.names[:at], []string{name}, r.names[at:]), slices.Concat(r.nodes[:at], []*nodeInfo{info}, r.nodes[at:])}
	}
	rolls.Set(w, "", roll{slices.Clip(r.names), slices.Clip(r.nodes)})
}

// occupy counts a Pod on its node, in place of what was counted for it before.
func occupy(w *sim.World, p *podInfo) {
	key := api.Key(p.pod)
	var replaced []*podInfo
	if old := placed.At(w, key); old != nil && old.node == p.node {
		replaced = []*podInfo{old}
	} else {
		release(w, key)
	}
	placed.Set(w, key, p)
	storeNode(w, p.node, cachedNode(w, p.node).with([]*podInfo{p}, replaced))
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
