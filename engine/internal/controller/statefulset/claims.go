package statefulset

import (
	"fmt"
	"reflect"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/kubestep/kubestep/engine/internal/api"
	"github.com/kubestep/kubestep/engine/internal/controller/ownership"
	"github.com/kubestep/kubestep/engine/model"
)

func claimName(template *v1.PersistentVolumeClaim, pod string) string {
	return template.Name + "-" + pod
}

func (r *roster) claim(template *v1.PersistentVolumeClaim, pod string) *v1.PersistentVolumeClaim {
	return api.Claims.Get(r.w, api.JoinKey(r.set.Namespace, claimName(template, pod)))
}

// createClaims makes those of a Pod's claims that do not exist.
func (r *roster) createClaims(pod string) error {
	for _, template := range r.set.Spec.VolumeClaimTemplates {
		name := claimName(&template, pod)
		if claim := r.claim(&template, pod); claim != nil && claim.DeletionTimestamp != nil {
			return fmt.Errorf("pvc %s is being deleted", name)
		} else if claim != nil {
			continue
		}
		claim := template.DeepCopy()
		claim.Name, claim.Namespace, claim.Labels = name, r.set.Namespace, labels.Merge(claim.Labels, r.set.Spec.Selector.MatchLabels)
		claim.Status = v1.PersistentVolumeClaimStatus{Phase: v1.ClaimPending}
		if err := api.Claims.Create(r.w, claim); err != nil {
			events.Warn(r.w, r.set, "FailedCreate", fmt.Sprintf("create Claim %s for Pod %s in StatefulSet %s failed error: %v", name, pod, r.set.Name, err))
			return fmt.Errorf("failed to create PVC %s: %w", name, err)
		}
		r.tell(model.Minor, "claim", "pod", pod, "claim", name)
		events.Normal(r.w, r.set, "SuccessfulCreate", fmt.Sprintf("create Claim %s Pod %s in StatefulSet %s success", name, pod, r.set.Name))
	}
	return nil
}

// doomedClaim is a claim that is about to be collected with an earlier Pod of that name, or nil.
func (r *roster) doomedClaim(pod string) *v1.PersistentVolumeClaim {
	if r.set.Spec.PersistentVolumeClaimRetentionPolicy.WhenScaled != appsv1.DeletePersistentVolumeClaimRetentionPolicyType {
		return nil
	}
	for _, template := range r.set.Spec.VolumeClaimTemplates {
		if claim := r.claim(&template, pod); claim != nil && ownership.ControllerKey(claim, "Pod") == api.JoinKey(r.set.Namespace, pod) {
			return claim
		}
	}
	return nil
}

// applyRetention gives a Pod's claims the owner that they are to be deleted with, if any. The garbage collector does the rest.
func (r *roster) applyRetention(pod *v1.Pod) (changed bool) {
	var owners []metav1.OwnerReference
	switch policy := r.set.Spec.PersistentVolumeClaimRetentionPolicy; {
	case policy.WhenScaled == appsv1.DeletePersistentVolumeClaimRetentionPolicyType && !r.wants(r.ordinalOf(pod)):
		owners = append(owners, ownership.Reference(pod))
	case policy.WhenDeleted == appsv1.DeletePersistentVolumeClaimRetentionPolicyType:
		owners = append(owners, ownership.Reference(r.set))
	}
	for _, template := range r.set.Spec.VolumeClaimTemplates {
		claim := r.claim(&template, pod.Name)
		if claim == nil {
			continue
		}
		references := api.WithoutOwner(api.WithoutOwner(claim.OwnerReferences, pod.UID), r.set.UID)
		if metav1.GetControllerOfNoCopy(&metav1.ObjectMeta{OwnerReferences: references}) == nil {
			references = append(references, owners...)
		}
		if !slices.EqualFunc(references, claim.OwnerReferences, func(a, b metav1.OwnerReference) bool { return reflect.DeepEqual(a, b) }) {
			r.tell(model.Minor, "retention", "claim", claim.Name)
			api.Claims.Update(r.w, claim, func(next *v1.PersistentVolumeClaim) { next.OwnerReferences = references })
			changed = true
		}
	}
	return changed
}
