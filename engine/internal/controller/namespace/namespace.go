// Package namespace is the controller that furnishes a new namespace, and empties a deleted one.
// It may delete anything in a namespace that is going.
package namespace

import (
	"slices"

	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubestep/kubestep/engine/internal/api"
	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

// settling is how long the controller leaves a deleted namespace alone, so that every API server has heard of it.
const settling = 5 * model.Second

var (
	// Actor is the namespace controller. Its keys are names of namespaces.
	Actor = sim.Actor{Name: model.NamespaceController, Watch: watch, WatchesEvents: true, Act: act, Start: start}

	self = model.Actor{Name: model.NamespaceController}
)

func settlingOf(name string) sim.Work { return sim.Work{Actor: self, Key: name, Purpose: "settling"} }

func watch(w *sim.World, change model.Change) {
	before, after, isNamespace := api.Namespaces.Changed(change)
	switch {
	case !isNamespace:
		if api.IsFurniture(change.Ref) && change.Before != nil || lessRemains(change) && isEmptying(w, change.Ref.Namespace) {
			w.Wake(self, change.Ref.Namespace)
		}
	case after == nil:
		w.Cancel(settlingOf(change.Ref.Name))
	case before == nil:
		w.Wake(self, after.Name)
	case before.DeletionTimestamp == nil && after.DeletionTimestamp != nil:
		w.Arm(settlingOf(after.Name), w.Now()+settling)
	}
}

func lessRemains(change model.Change) bool {
	return change.After == nil || change.Before != nil && len(change.After.GetFinalizers()) < len(change.Before.GetFinalizers())
}

func isEmptying(w *sim.World, name string) bool {
	namespace := api.Namespaces.Get(w, name)
	return namespace != nil && namespace.DeletionTimestamp != nil
}

func start(w *sim.World) {
	for name := range api.Namespaces.All(w) {
		w.Wake(self, name)
	}
}

func act(w *sim.World, work sim.Work) {
	namespace := api.Namespaces.Get(w, work.Key)
	if namespace == nil || w.Armed(settlingOf(work.Key)) != nil {
		return
	}
	w.Saw(model.RefOf(namespace))
	if namespace.DeletionTimestamp != nil {
		empty(w, namespace)
	} else if wrote, err := api.Furnish(w, namespace.Name); err != nil {
		tell(w, model.Major, namespace, "refused", "error", err.Error())
	} else if wrote {
		tell(w, model.Major, namespace, "furnished")
	}
}

func tell(w *sim.World, weight model.Weight, namespace *v1.Namespace, key string, values ...string) {
	w.Tell(weight, model.RefOf(namespace), "namespace."+key, append(values, "namespace", namespace.Name)...)
}

// empty deletes the Pods first, so that none outlives the NetworkPolicies and Secrets around it.
func empty(w *sim.World, namespace *v1.Namespace) {
	if !slices.Contains(namespace.Spec.Finalizers, v1.FinalizerKubernetes) {
		return
	}
	if deleted := deleteAll(w, namespace.Name, api.Pods); deleted > 0 {
		tell(w, model.Major, namespace, "pods", "count", sim.Number(deleted))
		report(w, namespace, remains{})
		return
	}
	if len(api.Pods.List(w, namespace.Name)) > 0 {
		return
	}
	kinds := slices.DeleteFunc(slices.Clone(api.Kinds), func(kind api.Kind) bool { return !kind.Resource().Namespaced })
	deleted := deleteAll(w, namespace.Name, kinds...)
	if deleted > 0 {
		tell(w, model.Major, namespace, "contents", "count", sim.Number(deleted))
	}
	left := remainsOf(w, namespace.Name, kinds)
	if namespace = report(w, namespace, left); deleted == 0 && len(left.kinds) == 0 {
		release(w, namespace)
	}
}

// deleteAll counts the objects that were not already being deleted.
func deleteAll(w *sim.World, namespace string, kinds ...api.Kind) (deleted int) {
	for _, kind := range kinds {
		for _, object := range kind.Objects(w, namespace) {
			if object.GetDeletionTimestamp() == nil && kind.Delete(w, api.Key(object), api.Deletion{Cascade: metav1.DeletePropagationBackground}) == nil {
				deleted++
			}
		}
	}
	return deleted
}

func release(w *sim.World, namespace *v1.Namespace) {
	tell(w, model.Major, namespace, "released")
	api.Namespaces.Update(w, namespace, func(next *v1.Namespace) {
		next.Spec.Finalizers = slices.DeleteFunc(slices.Clone(next.Spec.Finalizers), func(name v1.FinalizerName) bool { return name == v1.FinalizerKubernetes })
	})
	// The API server keeps this one in being. It is refused only if other finalizers hold the old one.
	if namespace.Name == v1.NamespaceNodeLease {
		_ = api.Namespaces.Create(w, &v1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: namespace.Name}})
	}
}
