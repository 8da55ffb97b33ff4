package workload

import (
	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubestep/kubestep/engine/internal/api"
	"github.com/kubestep/kubestep/engine/internal/controller/ownership"
	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

// Burst is the most Pods that one sync creates, or that a ReplicaSet deletes in one.
const Burst = 500

// NewPod is a Pod for owner to create. It shares nothing with the template.
func NewPod(owner model.Object, template *v1.PodTemplateSpec) *v1.Pod {
	template = template.DeepCopy()
	return &v1.Pod{Spec: template.Spec, ObjectMeta: metav1.ObjectMeta{
		GenerateName: owner.GetName() + "-", Namespace: owner.GetNamespace(),
		Labels: template.Labels, Annotations: template.Annotations, Finalizers: template.Finalizers,
		OwnerReferences: []metav1.OwnerReference{ownership.Reference(owner)},
	}}
}

// CreatePod creates a Pod, with the event that says how it went.
func CreatePod(w *sim.World, events api.Recorder, owner model.Object, pod *v1.Pod) error {
	refusal := api.Pods.Create(w, pod)
	if refusal == nil {
		events.Normal(w, owner, "SuccessfulCreate", "Created pod: "+pod.Name)
	} else {
		events.Warn(w, owner, "FailedCreate", "Error creating: "+refusal.Error())
	}
	return refusal
}

// DeletePod deletes a Pod that was listed in this step, with the event that says so.
func DeletePod(w *sim.World, events api.Recorder, owner model.Object, pod *v1.Pod) {
	_ = api.Pods.Delete(w, api.Key(pod), api.Deletion{})
	events.Normal(w, owner, "SuccessfulDelete", "Deleted pod: "+pod.Name)
}

// Progress ranks a Pod by how far it has come: unscheduled, pending, unready, ready.
func Progress(pod *v1.Pod) int {
	switch {
	case pod.Spec.NodeName == "":
		return 0
	case pod.Status.Phase == v1.PodPending:
		return 1
	case !api.IsReady(pod):
		return 2
	}
	return 3
}

// ReadySince is 0 for a Pod that is not Ready, or does not say since when.
func ReadySince(pod *v1.Pod) model.Time {
	if !api.IsReady(pod) {
		return 0
	}
	return max(model.TimeOf(api.PodCondition(pod.Status.Conditions, v1.PodReady).LastTransitionTime.Time), 0)
}

// IsAvailable reports whether a Pod has been Ready for minReadySeconds.
func IsAvailable(w *sim.World, pod *v1.Pod, minReadySeconds int32) bool {
	return api.IsReady(pod) && (minReadySeconds == 0 || ReadySince(pod)+api.Seconds(minReadySeconds) <= w.Now())
}

// NextAvailable is when the first of the Pods that are Ready and not yet available will be, or 0.
func NextAvailable(w *sim.World, pods []*v1.Pod, minReadySeconds int32) (soonest model.Time) {
	for _, pod := range pods {
		if api.IsReady(pod) && !IsAvailable(w, pod, minReadySeconds) {
			soonest = Sooner(soonest, ReadySince(pod)+api.Seconds(minReadySeconds))
		}
	}
	return soonest
}

// Sooner is the earlier of two times, of which the first may be 0 for none.
func Sooner(soonest, due model.Time) model.Time {
	if soonest == 0 {
		return due
	}
	return min(soonest, due)
}
