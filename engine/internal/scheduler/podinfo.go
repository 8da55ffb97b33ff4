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

// personalLabels are those that a controller gives each of its Pods a value of its own for.
var personalLabels = []string{appsv1.StatefulSetPodNameLabel, appsv1.PodIndexLabel, batchv1.JobCompletionIndexAnnotation}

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
