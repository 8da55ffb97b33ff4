// Package garbage is the garbage collector: it deletes what has lost its owners.
// It may delete any kind, and edits only owner references and finalizers.
package garbage

import (
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kubestep/kubestep/engine/internal/api"
	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

var (
	// Actor is the garbage collector. Its keys stand for owners, which may be gone.
	Actor = sim.Actor{Name: model.GarbageCollector, Watch: watch, WatchesEvents: true, Act: collect, Start: start}

	self   = model.Actor{Name: model.GarbageCollector}
	events = api.Recorder{Component: "garbage-collector-controller"}
)

// owner identifies an object as an owner reference does.
type owner struct {
	model.Ref
	uid types.UID
}

func ownerNamedBy(reference metav1.OwnerReference, dependent model.Object) owner {
	ref := model.Ref{Kind: reference.Kind, Name: reference.Name}
	if kind := api.KindNamed(reference.Kind); kind != nil && kind.Resource().Namespaced {
		ref.Namespace = dependent.GetNamespace()
	}
	return owner{ref, reference.UID}
}

func (o owner) key() string {
	return strings.Join([]string{o.Kind, o.Namespace, o.Name, string(o.uid)}, "\n")
}

func ownerAt(key string) owner {
	parts := strings.SplitN(key, "\n", 4)
	return owner{model.Ref{Kind: parts[0], Namespace: parts[1], Name: parts[2]}, types.UID(parts[3])}
}

// find returns the owner, or nil if it is gone.
func (o owner) find(w *sim.World) model.Object {
	if object, found := api.Find(w, o.Ref); found && object.GetUID() == o.uid {
		return object
	}
	return nil
}

// isOutOfScope is true of an owner whose kind has namespaces, when its dependent has none to look for it in.
func (o owner) isOutOfScope() bool {
	kind := api.KindNamed(o.Kind)
	return kind != nil && kind.Resource().Namespaced && o.Namespace == ""
}

// keeps reports whether the owner still justifies its dependents. One that cannot be checked does.
func (o owner) keeps(w *sim.World) bool {
	object := o.find(w)
	return api.KindNamed(o.Kind) == nil || o.isOutOfScope() || object != nil && !awaits(object, metav1.FinalizerDeleteDependents)
}

// owns goes by more than the UID: a reference with the right UID and a wrong name is to another owner.
func (o owner) owns(dependent model.Object) bool {
	return slices.ContainsFunc(dependent.GetOwnerReferences(), func(r metav1.OwnerReference) bool { return ownerNamedBy(r, dependent) == o })
}

func awaits(object model.Object, finalizer string) bool {
	return object.GetDeletionTimestamp() != nil && slices.Contains(object.GetFinalizers(), finalizer)
}

func watch(w *sim.World, change model.Change) {
	// Most writes share the references of the object before. Equal ones that are not shared only cost a look.
	sameOwners := change.Before != nil && change.After != nil && slices.Equal(change.After.GetOwnerReferences(), change.Before.GetOwnerReferences())
	if sameOwners && change.After.GetDeletionTimestamp() == nil {
		return
	}
	if change.After != nil {
		examine(w, change.After)
	} else if uid := change.Before.GetUID(); change.Ref.Kind != "Event" && len(api.Dependents(w, uid)) > 0 {
		w.Wake(self, owner{change.Ref, uid}.key())
	}
	if change.Before != nil && !sameOwners {
		for _, reference := range change.Before.GetOwnerReferences() {
			if o := ownerNamedBy(reference, change.Before); o.find(w) != nil && !o.keeps(w) {
				w.Wake(self, o.key())
			}
		}
	}
}

func examine(w *sim.World, object model.Object) {
	if awaits(object, metav1.FinalizerDeleteDependents) || awaits(object, metav1.FinalizerOrphanDependents) {
		w.Wake(self, owner{model.RefOf(object), object.GetUID()}.key())
	}
	if object.GetDeletionTimestamp() != nil {
		return
	}
	for _, reference := range object.GetOwnerReferences() {
		if o := ownerNamedBy(reference, object); !o.keeps(w) || o.isOutOfScope() {
			w.Wake(self, o.key())
		}
	}
}

func start(w *sim.World) {
	for _, kind := range api.Kinds {
		for _, object := range kind.Objects(w, "") {
			examine(w, object)
		}
	}
}

func collect(w *sim.World, work sim.Work) {
	o := ownerAt(work.Key)
	object := o.find(w)
	switch {
	case o.isOutOfScope():
		warnOfScope(w, o)
	case object == nil:
		deleteDependents(w, o, "garbage.collect")
	case awaits(object, metav1.FinalizerOrphanDependents):
		w.Tell(model.Major, o.Ref, "garbage.orphan", "kind", o.Kind, "name", o.Name)
		for _, ref := range api.Dependents(w, o.uid) {
			disown(w, ref, o)
		}
		finalize(w, o, metav1.FinalizerOrphanDependents)
	case awaits(object, metav1.FinalizerDeleteDependents):
		deleteDependents(w, o, "garbage.foreground")
		if !slices.ContainsFunc(api.Dependents(w, o.uid), func(ref model.Ref) bool { return blocks(w, ref, o) }) {
			w.Tell(model.Major, o.Ref, "garbage.finalize", "kind", o.Kind, "name", o.Name)
			finalize(w, o, metav1.FinalizerDeleteDependents)
		}
	}
}

func deleteDependents(w *sim.World, o owner, why string) {
	for _, ref := range api.Dependents(w, o.uid) {
		dependent, _ := api.Find(w, ref)
		if dependent == nil || dependent.GetDeletionTimestamp() != nil || !o.owns(dependent) {
			continue
		}
		weight := model.Major
		if ref.Kind == "Lease" {
			weight = model.Minor
		}
		w.Tell(weight, ref, why, "kind", o.Kind, "name", o.Name, "dependents", ref.Kind)
		if slices.ContainsFunc(dependent.GetOwnerReferences(), func(r metav1.OwnerReference) bool { return ownerNamedBy(r, dependent).keeps(w) }) {
			disown(w, ref, o)
			continue
		}
		var deletion api.Deletion
		if o.find(w) != nil && len(api.Dependents(w, dependent.GetUID())) > 0 {
			deletion.Cascade = metav1.DeletePropagationForeground
			breakCircle(w, dependent)
		}
		_ = api.KindNamed(ref.Kind).Delete(w, api.KeyOf(ref), deletion) // it was just found
	}
}

// breakCircle stops an object from blocking its owners if one of its dependents is waiting already, since each might wait for the other.
func breakCircle(w *sim.World, object model.Object) {
	if !slices.ContainsFunc(api.Dependents(w, object.GetUID()), func(ref model.Ref) bool {
		dependent, found := api.Find(w, ref)
		return found && awaits(dependent, metav1.FinalizerDeleteDependents)
	}) {
		return
	}
	references := slices.Clone(object.GetOwnerReferences())
	for i := range references {
		if references[i].BlockOwnerDeletion != nil {
			references[i].BlockOwnerDeletion = new(false)
		}
	}
	api.KindNamed(model.RefOf(object).Kind).Edit(w, object, func(next model.Object) { next.SetOwnerReferences(references) })
}

// warnOfScope tells objects without a namespace that they cannot have an owner in one.
func warnOfScope(w *sim.World, o owner) {
	for _, ref := range api.Dependents(w, o.uid) {
		if dependent, found := api.Find(w, ref); found && o.owns(dependent) {
			events.Warn(w, dependent, "OwnerRefInvalidNamespace", fmt.Sprintf(`ownerRef [%s/%s, namespace: , name: %s, uid: %s] does not exist in namespace ""`,
				api.KindNamed(o.Kind).Resource().GroupVersion(), o.Kind, o.Name, o.uid))
		}
	}
}

func blocks(w *sim.World, ref model.Ref, o owner) bool {
	dependent, found := api.Find(w, ref)
	return found && slices.ContainsFunc(dependent.GetOwnerReferences(), func(r metav1.OwnerReference) bool {
		return r.UID == o.uid && r.BlockOwnerDeletion != nil && *r.BlockOwnerDeletion
	})
}

func disown(w *sim.World, ref model.Ref, o owner) {
	if dependent, found := api.Find(w, ref); found {
		api.KindNamed(ref.Kind).Edit(w, dependent, func(next model.Object) {
			next.SetOwnerReferences(api.WithoutOwner(next.GetOwnerReferences(), o.uid))
		})
	}
}

func finalize(w *sim.World, o owner, finalizer string) {
	if object := o.find(w); object != nil {
		api.KindNamed(o.Kind).Edit(w, object, func(next model.Object) {
			next.SetFinalizers(slices.DeleteFunc(slices.Clone(next.GetFinalizers()), func(f string) bool { return f == finalizer }))
		})
	}
}
