package api

import (
	"slices"

	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

// index maps "owner/UID/Kind/key", "orphan/Kind/key", "node/NAME/key", "clusterIP/IP" and "nodePort/PORT" to objects.
// Pods that have not finished are there again under "unfinished/", as finished ones can pile up without end.
// The keys for claims, volumes and attachments are those of storageKeys.
var index = sim.NewTable[model.Ref]()

const unfinished = "unfinished/"

func indexKeys(object model.Object, ref model.Ref) []string {
	if object == nil {
		return nil
	}
	var keys []string
	for _, owner := range object.GetOwnerReferences() {
		keys = append(keys, "owner/"+string(owner.UID)+"/"+ref.Kind+"/"+KeyOf(ref))
	}
	if adoptable := ref.Kind == "Pod" || ref.Kind == "ReplicaSet" || ref.Kind == "ControllerRevision"; adoptable && metav1.GetControllerOfNoCopy(object) == nil {
		keys = append(keys, "orphan/"+ref.Kind+"/"+KeyOf(ref))
	}
	if pod, ok := object.(*v1.Pod); ok && pod.Spec.NodeName != "" {
		keys = append(keys, "node/"+pod.Spec.NodeName+"/"+KeyOf(ref))
	}
	if pod, ok := object.(*v1.Pod); ok && !IsTerminal(pod) {
		for _, key := range keys {
			keys = append(keys, unfinished+key)
		}
	}
	if service, ok := object.(*v1.Service); ok {
		keys = append(keys, allocationKeys(service)...)
	}
	return append(keys, storageKeys(object)...)
}

// indexedAlike reports whether a write to a Pod plainly leaves its index keys as they are, as most do.
func indexedAlike(before, after *v1.Pod) bool {
	return before != nil && after != nil && before.Spec.NodeName == after.Spec.NodeName && IsTerminal(before) == IsTerminal(after) &&
		slices.Equal(before.OwnerReferences, after.OwnerReferences) && slices.Equal(ClaimKeys(before), ClaimKeys(after))
}

// arrivals holds, by UID, the version at which an object was created or, for a bound Pod, was bound.
// Timestamps cannot give that order, as they are in whole seconds.
var arrivals = sim.NewTable[uint64]()

// Arrival orders objects by when they came to their place.
func Arrival(w *sim.World, object metav1.Object) uint64 {
	return arrivals.At(w, string(object.GetUID()))
}

func noteArrival(w *sim.World, change model.Change) {
	before, _ := change.Before.(*v1.Pod)
	after, _ := change.After.(*v1.Pod)
	switch {
	case change.Ref.Kind == "Event":
	case change.After == nil:
		arrivals.Delete(w, string(change.Before.GetUID()))
	case change.Before == nil || before != nil && before.Spec.NodeName != after.Spec.NodeName:
		arrivals.Set(w, string(change.After.GetUID()), Version(w))
	}
}

func reindex(w *sim.World, change model.Change) {
	noteArrival(w, change)
	noteSeat(w, change)
	if before, after, isPod := Pods.Changed(change); isPod && indexedAlike(before, after) {
		return
	}
	before, after := indexKeys(change.Before, change.Ref), indexKeys(change.After, change.Ref)
	for _, key := range before {
		if !slices.Contains(after, key) {
			index.Delete(w, key)
		}
	}
	for _, key := range after {
		if !slices.Contains(before, key) {
			index.Set(w, key, change.Ref)
		}
	}
}

func (k *Of[T]) indexed(w *sim.World, prefix string) []T {
	var objects []T
	for _, ref := range index.Scan(w, prefix) {
		objects = append(objects, k.Get(w, KeyOf(ref)))
	}
	return objects
}

// ControlledBy lists the objects of this kind whose controller is owner.
func (k *Of[T]) ControlledBy(w *sim.World, owner metav1.Object) []T {
	return k.controlledBy(w, "", owner)
}

func (k *Of[T]) controlledBy(w *sim.World, among string, owner metav1.Object) []T {
	owned := k.indexed(w, among+"owner/"+string(owner.GetUID())+"/"+k.resource.Kind+"/"+owner.GetNamespace()+"/")
	return slices.DeleteFunc(owned, func(object T) bool {
		return !metav1.IsControlledBy(object, owner) || metav1.GetControllerOfNoCopy(object).Name != owner.GetName()
	})
}

// Orphans lists the objects of this kind in a namespace that have no controller.
func (k *Of[T]) Orphans(w *sim.World, namespace string) []T {
	return k.indexed(w, "orphan/"+k.resource.Kind+"/"+namespace+"/")
}

// PodsOn lists the Pods that are bound to a node.
func PodsOn(w *sim.World, node string) []*v1.Pod { return Pods.indexed(w, "node/"+node+"/") }

// UnfinishedPodsOn is PodsOn without those that have succeeded or failed.
func UnfinishedPodsOn(w *sim.World, node string) []*v1.Pod {
	return Pods.indexed(w, unfinished+"node/"+node+"/")
}

// ActivePods is Pods as a controller counts them: without those that have finished or are being deleted.
type ActivePods struct{}

// ControlledBy lists the active Pods whose controller is owner.
func (ActivePods) ControlledBy(w *sim.World, owner metav1.Object) []*v1.Pod {
	return onlyActive(Pods.controlledBy(w, unfinished, owner))
}

// Orphans lists the active Pods in a namespace that have no controller.
func (ActivePods) Orphans(w *sim.World, namespace string) []*v1.Pod {
	return onlyActive(Pods.indexed(w, unfinished+"orphan/Pod/"+namespace+"/"))
}

// Update is that of Pods.
func (ActivePods) Update(w *sim.World, pod *v1.Pod, change func(*v1.Pod)) *v1.Pod {
	return Pods.Update(w, pod, change)
}

func onlyActive(pods []*v1.Pod) []*v1.Pod {
	return slices.DeleteFunc(pods, func(pod *v1.Pod) bool { return !IsActive(pod) })
}

// Dependents lists the objects that name owner in an owner reference.
func Dependents(w *sim.World, owner types.UID) []model.Ref {
	return index.Values(w, "owner/"+string(owner)+"/")
}

// WithoutOwner returns a copy of references in which owner is not named.
func WithoutOwner(references []metav1.OwnerReference, owner types.UID) []metav1.OwnerReference {
	return slices.DeleteFunc(slices.Clone(references), func(r metav1.OwnerReference) bool { return r.UID == owner })
}
