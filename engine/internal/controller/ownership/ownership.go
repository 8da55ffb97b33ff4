// Package ownership is what the workload controllers share: finding, adopting and releasing what they own.
// It is no actor, and edits only owner references.
package ownership

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/kubestep/kubestep/engine/internal/api"
	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

// Children is a kind of object that a controller can own.
type Children[T model.Object] interface {
	ControlledBy(w *sim.World, owner metav1.Object) []T
	Orphans(w *sim.World, namespace string) []T
	Update(w *sim.World, object T, change func(T)) T
}

// Reference is the owner reference that makes owner an object's controller.
func Reference(owner model.Object) metav1.OwnerReference {
	return *metav1.NewControllerRef(owner, owner.GetObjectKind().GroupVersionKind())
}

// Claim returns what owner controls, after releasing what its selector no longer matches and adopting orphans that it does.
func Claim[T model.Object](w *sim.World, kind Children[T], owner model.Object, selector *metav1.LabelSelector) []T {
	return ClaimIf(w, kind, owner, selector, func(T) bool { return true })
}

// ClaimIf is Claim for an owner that asks more of its children than their labels.
func ClaimIf[T model.Object](w *sim.World, kind Children[T], owner model.Object, selector *metav1.LabelSelector, suits func(T) bool) []T {
	if owner.GetDeletionTimestamp() != nil {
		return kind.ControlledBy(w, owner)
	}
	compiled := api.Selector(selector)
	tell := func(key string, child T) {
		w.Tell(model.Major, model.RefOf(child), key, "kind", model.RefOf(child).Kind, "name", child.GetName(), "owner", owner.GetName(), "selector", compiled.String())
	}
	var claimed []T
	for _, child := range kind.ControlledBy(w, owner) {
		if compiled.Matches(labels.Set(child.GetLabels())) && suits(child) {
			claimed = append(claimed, child)
			continue
		}
		tell("owner.released", child)
		kind.Update(w, child, func(next T) { next.SetOwnerReferences(api.WithoutOwner(next.GetOwnerReferences(), owner.GetUID())) })
	}
	for _, orphan := range kind.Orphans(w, owner.GetNamespace()) {
		if orphan.GetDeletionTimestamp() == nil && compiled.Matches(labels.Set(orphan.GetLabels())) && suits(orphan) {
			tell("owner.adopted", orphan)
			claimed = append(claimed, kind.Update(w, orphan, func(next T) {
				next.SetOwnerReferences(append([]metav1.OwnerReference{Reference(owner)}, api.WithoutOwner(next.GetOwnerReferences(), owner.GetUID())...))
			}))
		}
	}
	return claimed
}

// ControllerKey is the key of an object's controller if that is of the given kind, and otherwise "".
func ControllerKey(object metav1.Object, kind string) string {
	if owner := metav1.GetControllerOfNoCopy(object); owner != nil && owner.Kind == kind {
		return api.JoinKey(object.GetNamespace(), owner.Name)
	}
	return ""
}

// WouldAdopt reports whether an owner with this selector would adopt object.
func WouldAdopt(selector *metav1.LabelSelector, object metav1.Object) bool {
	return metav1.GetControllerOfNoCopy(object) == nil && api.Selector(selector).Matches(labels.Set(object.GetLabels()))
}
