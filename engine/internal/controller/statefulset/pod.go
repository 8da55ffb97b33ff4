package statefulset

import (
	"fmt"
	"slices"
	"strconv"

	appsv1 "k8s.io/api/apps/v1"
	v1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/kubestep/kubestep/engine/internal/api"
	"github.com/kubestep/kubestep/engine/internal/controller/workload"
	"github.com/kubestep/kubestep/engine/model"
)

// create makes an ordinal's claims and then its Pod, and reports whether it did.
func (r *roster) create(ordinal int) bool {
	name := r.podName(ordinal)
	if claim := r.doomedClaim(name); claim != nil {
		loop.TellWait(r.w, r.set, string(claim.UID), "waitClaim", "pod", name, "claim", claim.Name)
		return false
	}
	pod := r.newPod(ordinal)
	if r.refusal = r.createClaims(name); r.refusal == nil {
		r.refusal = api.Pods.Create(r.w, pod)
	}
	switch {
	case r.refusal == nil:
		r.announce("SuccessfulCreate", "create", name)
		r.applyRetention(pod)
	case !apierrors.IsAlreadyExists(r.refusal):
		events.Warn(r.w, r.set, "FailedCreate", fmt.Sprintf("create Pod %s in StatefulSet %s failed error: %v", name, r.set.Name, r.refusal))
	}
	return r.refusal == nil
}

func (r *roster) delete(pod *v1.Pod) {
	_ = api.Pods.Delete(r.w, api.Key(pod), api.Deletion{}) // it was listed in this step
	r.announce("SuccessfulDelete", "delete", pod.Name)
}

func (r *roster) announce(reason, verb, pod string) {
	events.Normal(r.w, r.set, reason, fmt.Sprintf("%s Pod %s in StatefulSet %s successful", verb, pod, r.set.Name))
}

func (r *roster) newPod(ordinal int) *v1.Pod {
	template, revision := &r.set.Spec.Template, r.update
	if r.current != r.update && r.keepsCurrent(ordinal) {
		template, revision = r.history.Template(r.current), r.current
	}
	pod := workload.NewPod(r.set, template)
	pod.Name = r.podName(ordinal)
	pod.Labels = labels.Merge(pod.Labels, r.identity(ordinal))
	pod.Labels[appsv1.StatefulSetRevisionLabel] = revision
	pod.Spec.Hostname, pod.Spec.Subdomain = pod.Name, r.set.Spec.ServiceName
	var claimed []v1.Volume
	for _, claim := range r.set.Spec.VolumeClaimTemplates {
		named := func(volume v1.Volume) bool { return volume.Name == claim.Name }
		source := v1.VolumeSource{PersistentVolumeClaim: &v1.PersistentVolumeClaimVolumeSource{ClaimName: claimName(&claim, pod.Name)}}
		claimed = append(slices.DeleteFunc(claimed, named), v1.Volume{Name: claim.Name, VolumeSource: source})
		pod.Spec.Volumes = slices.DeleteFunc(pod.Spec.Volumes, named)
	}
	pod.Spec.Volumes = slices.Concat(claimed, pod.Spec.Volumes)
	return pod
}

// keepsCurrent reports whether an ordinal is one that the update is not to reach, or not yet.
func (r *roster) keepsCurrent(ordinal int) bool {
	if r.rolls() && r.set.Spec.UpdateStrategy.RollingUpdate == nil {
		return ordinal < r.first+int(r.set.Status.CurrentReplicas)
	}
	return ordinal < r.partition()
}

func (r *roster) identity(ordinal int) labels.Set {
	return labels.Set{appsv1.StatefulSetPodNameLabel: r.podName(ordinal), appsv1.PodIndexLabel: strconv.Itoa(ordinal)}
}

// restoreIdentity labels a Pod that was adopted, or whose name was taken out of its labels.
func (r *roster) restoreIdentity(pod *v1.Pod) (changed bool) {
	ordinal := r.ordinalOf(pod)
	if changed = r.wants(ordinal) && pod.Labels[appsv1.StatefulSetPodNameLabel] != pod.Name; changed {
		r.tell(model.Minor, "identity", "pod", pod.Name)
		api.Pods.Update(r.w, pod, func(next *v1.Pod) { next.Labels = labels.Merge(pod.Labels, r.identity(ordinal)) })
	}
	return changed
}
