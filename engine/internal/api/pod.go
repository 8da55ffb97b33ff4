package api

import (
	"fmt"
	"slices"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/kubectl/pkg/util/qos"

	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

// Pods are the unit of placement.
var Pods = define(core, "pods", namespaced, rules[*v1.Pod]{
	defaults:       defaultPod,
	admit:          admitPod,
	validate:       func(pod *v1.Pod) field.ErrorList { return validatePodSpec(&pod.Spec, field.NewPath("spec")) },
	validateUpdate: validatePodUpdate,
	generations:    true,
	grace:          podGrace,
	unsimulated:    func(pod *v1.Pod) []string { return unsimulatedInPod(&pod.Spec, "spec") },
	columns:        podColumns,
}, "po")

const (
	defaultServiceAccount    = "default"
	defaultTolerationSeconds = 300
	tokenVolumePrefix        = "kube-api-access-"
	tokenMountPath           = "/var/run/secrets/kubernetes.io/serviceaccount"
	// longestWait, a century in seconds, keeps deadlines within what a timestamp can hold.
	longestWait = 100 * 365 * 24 * 60 * 60
)

// tokenSource is the same for every Pod, so they share it.
var tokenSource = &v1.ProjectedVolumeSource{
	DefaultMode: new(v1.ProjectedVolumeSourceDefaultMode),
	Sources: []v1.VolumeProjection{
		{ServiceAccountToken: &v1.ServiceAccountTokenProjection{ExpirationSeconds: new(int64(3607)), Path: "token"}},
		{ConfigMap: &v1.ConfigMapProjection{
			LocalObjectReference: v1.LocalObjectReference{Name: "kube-root-ca.crt"},
			Items:                []v1.KeyToPath{{Key: "ca.crt", Path: "ca.crt"}},
		}},
		{DownwardAPI: &v1.DownwardAPIProjection{Items: []v1.DownwardAPIVolumeFile{
			{Path: "namespace", FieldRef: &v1.ObjectFieldSelector{APIVersion: "v1", FieldPath: "metadata.namespace"}},
		}}},
	},
}

func admitPod(w *sim.World, pod, old *v1.Pod) error {
	spec := &pod.Spec
	for _, key := range []string{v1.TaintNodeNotReady, v1.TaintNodeUnreachable} {
		covered := slices.ContainsFunc(spec.Tolerations, func(t v1.Toleration) bool {
			return (t.Key == key || t.Key == "") && (t.Effect == v1.TaintEffectNoExecute || t.Effect == "")
		})
		if !covered {
			spec.Tolerations = append(spec.Tolerations, v1.Toleration{
				Key: key, Operator: v1.TolerationOpExists, Effect: v1.TaintEffectNoExecute,
				TolerationSeconds: new(int64(defaultTolerationSeconds)),
			})
		}
	}
	if old != nil {
		return nil
	}
	setDefault(&spec.Priority, new(int32))
	setDefault(&spec.PreemptionPolicy, new(v1.PreemptLowerPriority))
	pod.Status = v1.PodStatus{Phase: v1.PodPending, QOSClass: qos.ComputePodQOS(pod)}
	return admitServiceAccount(w, pod)
}

func admitServiceAccount(w *sim.World, pod *v1.Pod) error {
	spec := &pod.Spec
	setDefault(&spec.ServiceAccountName, defaultServiceAccount)
	spec.DeprecatedServiceAccount = spec.ServiceAccountName
	if key := JoinKey(pod.Namespace, spec.ServiceAccountName); spec.ServiceAccountName != defaultServiceAccount && !serviceAccounts.rows.Has(w, key) {
		return fmt.Errorf("error looking up service account %s: serviceaccount %q not found", key, spec.ServiceAccountName)
	}
	if spec.AutomountServiceAccountToken != nil && !*spec.AutomountServiceAccountToken {
		return nil
	}
	name, mounted := tokenVolumePrefix+w.Suffix("token", string(pod.UID)), false
	for container := range containersOf(spec) {
		if !slices.ContainsFunc(container.VolumeMounts, IsTokenMount) {
			container.VolumeMounts = append(container.VolumeMounts, v1.VolumeMount{Name: name, ReadOnly: true, MountPath: tokenMountPath})
			mounted = true
		}
	}
	if mounted {
		spec.Volumes = append(spec.Volumes, v1.Volume{Name: name, VolumeSource: v1.VolumeSource{Projected: tokenSource}})
	}
	return nil
}

// IsTokenMount reports whether a mount is that of the service account's token.
func IsTokenMount(mount v1.VolumeMount) bool { return mount.MountPath == tokenMountPath }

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
