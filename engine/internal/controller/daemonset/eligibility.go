package daemonset

import (
	"cmp"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	corehelpers "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"

	"github.com/kubestep/kubestep/engine/internal/api"
	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

// fit is what a node is to a DaemonSet.
type fit struct {
	selected bool
	// taint is one that the Pods do not tolerate, or "".
	taint string
	// stays is set where a Pod that is there already may remain.
	stays bool
}

func (f fit) wanted() bool { return f.selected && f.taint == "" }

// rules are a template's demands on a node. Free resources are not among them: those are for the scheduler.
type rules struct {
	nodeName    string
	affinity    nodeaffinity.RequiredNodeAffinity
	tolerations []v1.Toleration
}

func rulesOf(set *appsv1.DaemonSet) rules {
	spec := &set.Spec.Template.Spec
	return rules{spec.NodeName, nodeaffinity.GetRequiredNodeAffinity(&v1.Pod{Spec: *spec}), tolerationsOf(spec)}
}

func (r rules) judge(node *v1.Node) fit {
	if matches, _ := r.affinity.Match(node); !matches || r.nodeName != "" && r.nodeName != node.Name {
		return fit{}
	}
	for _, effect := range []v1.TaintEffect{v1.TaintEffectNoExecute, v1.TaintEffectNoSchedule} {
		hasEffect := func(taint *v1.Taint) bool { return taint.Effect == effect }
		if taint, found := corehelpers.FindMatchingUntoleratedTaint(node.Spec.Taints, r.tolerations, hasEffect); found {
			return fit{selected: true, taint: taint.ToString(), stays: effect == v1.TaintEffectNoSchedule}
		}
	}
	return fit{selected: true, stays: true}
}

// tolerationsOf adds those that let a daemon run on a node in trouble, for as long as the trouble lasts.
func tolerationsOf(spec *v1.PodSpec) []v1.Toleration {
	tolerations := slices.Clone(spec.Tolerations)
	tolerate := func(effect v1.TaintEffect, keys ...string) {
		for _, key := range keys {
			added := v1.Toleration{Key: key, Operator: v1.TolerationOpExists, Effect: effect}
			if at := slices.IndexFunc(tolerations, func(t v1.Toleration) bool { return t.MatchToleration(&added) }); at >= 0 {
				tolerations[at] = added
			} else {
				tolerations = append(tolerations, added)
			}
		}
	}
	tolerate(v1.TaintEffectNoExecute, v1.TaintNodeNotReady, v1.TaintNodeUnreachable)
	tolerate(v1.TaintEffectNoSchedule, v1.TaintNodeDiskPressure, v1.TaintNodeMemoryPressure, v1.TaintNodePIDPressure, v1.TaintNodeUnschedulable)
	if spec.HostNetwork {
		tolerate(v1.TaintEffectNoSchedule, v1.TaintNodeNetworkUnavailable)
	}
	return tolerations
}

// pin replaces a Pod's required node affinity with one that only the node meets.
func pin(spec *v1.PodSpec, node string) {
	spec.Affinity = cmp.Or(spec.Affinity, &v1.Affinity{})
	spec.Affinity.NodeAffinity = cmp.Or(spec.Affinity.NodeAffinity, &v1.NodeAffinity{})
	spec.Affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution = &v1.NodeSelector{NodeSelectorTerms: []v1.NodeSelectorTerm{{
		MatchFields: []v1.NodeSelectorRequirement{{Key: metav1.ObjectNameField, Operator: v1.NodeSelectorOpIn, Values: []string{node}}},
	}}}
}

func isUnbound(pod *v1.Pod) bool { return pod.Spec.NodeName == "" }

// nodeOf is the node that a Pod is bound or pinned to, or "".
func nodeOf(pod *v1.Pod) string {
	affinity := pod.Spec.Affinity
	if !isUnbound(pod) || affinity == nil || affinity.NodeAffinity == nil || affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution == nil {
		return pod.Spec.NodeName
	}
	for _, term := range affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution.NodeSelectorTerms {
		for _, field := range term.MatchFields {
			if field.Operator == v1.NodeSelectorOpIn && len(field.Values) == 1 {
				return field.Values[0]
			}
		}
	}
	return ""
}

// byNode groups Pods, the bound and the oldest first. One that has ended and is being deleted holds no place.
func byNode(w *sim.World, pods []*v1.Pod) map[string][]*v1.Pod {
	groups := map[string][]*v1.Pod{}
	for _, pod := range pods {
		if pod.DeletionTimestamp == nil || !api.IsTerminal(pod) {
			groups[nodeOf(pod)] = append(groups[nodeOf(pod)], pod)
		}
	}
	for _, group := range groups {
		slices.SortFunc(group, func(a, b *v1.Pod) int {
			return cmp.Or(cmp.Compare(b.Spec.NodeName, a.Spec.NodeName), cmp.Compare(api.Arrival(w, a), api.Arrival(w, b)))
		})
	}
	return groups
}

// Slots says, for each node, whether a DaemonSet wants a Pod there and which it has.
func Slots(w *sim.World, set *appsv1.DaemonSet) []model.DaemonSlot {
	var slots []model.DaemonSlot
	for _, s := range slotsOf(w, set, api.Pods.ControlledBy(w, set)) {
		slots = append(slots, model.DaemonSlot{Node: s.node, Wanted: s.wanted(), Taint: s.taint, Pods: s.pods})
	}
	return slots
}

func slotsOf(w *sim.World, set *appsv1.DaemonSet, pods []*v1.Pod) []slot {
	var slots []slot
	rules, podsOn := rulesOf(set), byNode(w, pods)
	for name, node := range api.Nodes.All(w) {
		slots = append(slots, slot{rules.judge(node), name, podsOn[name]})
	}
	return slots
}
