package api

import (
	"slices"
	"strconv"

	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/kubectl/pkg/util/qos"

	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

// Pods are the unit of placement.
var Pods = define(core, "pods", namespaced, rules[*v1.Pod]{
	defaults:       defaultPod,
	admit:          admitPod,
	prepare:        preparePod,
	approve:        approvePod,
	validate:       validatePod,
	validateUpdate: validatePodUpdate,
	validateStatus: validatePodStatus,
	warn:           warnOfPod,
	generations:    true,
	grace:          podGrace,
	unsimulated:    func(pod *v1.Pod) []string { return unsimulatedInPod(&pod.Spec, "spec") },
	fields:         podFields,
	columns:        podColumns,
}, "po")

func podFields(pod *v1.Pod) fields.Set {
	return fields.Set{
		"spec.nodeName":            pod.Spec.NodeName,
		"spec.restartPolicy":       string(pod.Spec.RestartPolicy),
		"spec.schedulerName":       pod.Spec.SchedulerName,
		"spec.serviceAccountName":  pod.Spec.ServiceAccountName,
		"spec.hostNetwork":         strconv.FormatBool(pod.Spec.HostNetwork),
		"status.phase":             string(pod.Status.Phase),
		"status.podIP":             pod.Status.PodIP,
		"status.podIPs":            "",
		"status.nominatedNodeName": pod.Status.NominatedNodeName,
	}
}

// longestWait, a century in seconds, keeps deadlines within what a timestamp can hold.
const longestWait = 100 * 365 * 24 * 60 * 60

// preparePod gives a new Pod its first status, and writes its own labels into the selectors that ask for them.
func preparePod(w *sim.World, pod, old *v1.Pod) error {
	if old != nil {
		return nil
	}
	pod.Status = v1.PodStatus{Phase: v1.PodPending, QOSClass: qos.ComputePodQOS(pod)}
	if len(pod.Spec.SchedulingGates) > 0 {
		pod.Status.Conditions = []v1.PodCondition{{
			Type: v1.PodScheduled, Status: v1.ConditionFalse, LastTransitionTime: Now(w),
			Reason: v1.PodReasonSchedulingGated, Message: "Scheduling is blocked due to non-empty scheduling gates",
		}}
	}
	copyAppArmorAnnotations(pod)
	for _, term := range affinityTerms(pod.Spec.Affinity, nil) {
		narrow(term.LabelSelector, term.MatchLabelKeys, metav1.LabelSelectorOpIn, pod.Labels)
		narrow(term.LabelSelector, term.MismatchLabelKeys, metav1.LabelSelectorOpNotIn, pod.Labels)
	}
	for _, constraint := range pod.Spec.TopologySpreadConstraints {
		narrow(constraint.LabelSelector, constraint.MatchLabelKeys, metav1.LabelSelectorOpIn, pod.Labels)
	}
	return nil
}

func narrow(selector *metav1.LabelSelector, keys []string, operator metav1.LabelSelectorOperator, own map[string]string) {
	for _, key := range keys {
		if value, labelled := own[key]; labelled && selector != nil {
			selector.MatchExpressions = append(selector.MatchExpressions,
				metav1.LabelSelectorRequirement{Key: key, Operator: operator, Values: []string{value}})
		}
	}
}

// podGrace is zero for a Pod that has nothing running to stop.
func podGrace(pod *v1.Pod, requested *int64) int64 {
	if pod.Spec.NodeName == "" || IsTerminal(pod) {
		return 0
	}
	if requested == nil {
		requested = pod.Spec.TerminationGracePeriodSeconds
	}
	if *requested < 0 {
		return 1
	}
	return min(*requested, longestWait)
}

// Seconds turns a field such as tolerationSeconds into a length that is safe to add to the clock.
func Seconds[N int32 | int64](seconds N) model.Time {
	return model.Time(min(max(int64(seconds), 0), longestWait)) * model.Second
}

// IsTerminal reports whether a Pod has reached phase Succeeded or Failed.
func IsTerminal(pod *v1.Pod) bool {
	return pod.Status.Phase == v1.PodSucceeded || pod.Status.Phase == v1.PodFailed
}

// IsActive reports whether a Pod counts towards its controller's replicas.
func IsActive(pod *v1.Pod) bool { return pod.DeletionTimestamp == nil && !IsTerminal(pod) }

// IsSidecar reports whether an init container keeps running beside the others.
func IsSidecar(container *v1.Container) bool {
	return container.RestartPolicy != nil && *container.RestartPolicy == v1.ContainerRestartPolicyAlways
}

// PodCondition returns the condition of a type, or nil.
func PodCondition(conditions []v1.PodCondition, conditionType v1.PodConditionType) *v1.PodCondition {
	for i := range conditions {
		if conditions[i].Type == conditionType {
			return &conditions[i]
		}
	}
	return nil
}

// IsReady reports whether a Pod's Ready condition is true.
func IsReady(pod *v1.Pod) bool {
	ready := PodCondition(pod.Status.Conditions, v1.PodReady)
	return ready != nil && ready.Status == v1.ConditionTrue
}

// SetPodCondition writes a condition, unless the Pod has it already. It returns the Pod as stored.
func SetPodCondition(w *sim.World, pod *v1.Pod, condition v1.PodCondition) *v1.Pod {
	conditions := WithPodCondition(w, pod, condition)
	if slices.Equal(conditions, pod.Status.Conditions) {
		return pod
	}
	return Pods.Update(w, pod, func(next *v1.Pod) { next.Status.Conditions = conditions })
}

// WithPodCondition returns a copy of a Pod's conditions in which condition is set.
func WithPodCondition(w *sim.World, pod *v1.Pod, condition v1.PodCondition) []v1.PodCondition {
	conditions := slices.Clone(pod.Status.Conditions)
	if old := PodCondition(conditions, condition.Type); old != nil {
		*old = StampCondition(w, pod, condition)
		return conditions
	}
	return append(conditions, StampCondition(w, pod, condition))
}

// StampCondition gives a condition the Pod's generation, and the time since which it has had its status.
func StampCondition(w *sim.World, pod *v1.Pod, condition v1.PodCondition) v1.PodCondition {
	condition.ObservedGeneration, condition.LastTransitionTime = pod.Generation, Now(w)
	if old := PodCondition(pod.Status.Conditions, condition.Type); old != nil && old.Status == condition.Status {
		condition.LastTransitionTime = old.LastTransitionTime
	}
	return condition
}
