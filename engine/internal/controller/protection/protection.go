// Package protection is the controller that lets a deleted claim or volume go once nothing uses it.
// It edits only their finalizers.
package protection

import (
	"slices"

	v1 "k8s.io/api/core/v1"

	"github.com/kubestep/kubestep/engine/internal/api"
	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

// A claim's key has a namespace and a volume's has none, so one queue serves both.
var (
	// Actor is the storage protection controller.
	Actor = sim.Actor{Name: model.StorageProtection, Watch: watch, Act: act, Start: start}

	self = model.Actor{Name: model.StorageProtection}
)

func finalizerOf(object model.Object) string {
	switch object.(type) {
	case *v1.PersistentVolumeClaim:
		return api.ClaimProtection
	case *v1.PersistentVolume:
		return api.VolumeProtection
	}
	return ""
}

func consider(w *sim.World, object model.Object) {
	if isHeld(object) {
		w.Wake(self, api.Key(object))
	}
}

func isHeld(object model.Object) bool {
	finalizer := finalizerOf(object)
	return finalizer != "" && object.GetDeletionTimestamp() != nil && slices.Contains(object.GetFinalizers(), finalizer)
}

func watch(w *sim.World, change model.Change) {
	consider(w, change.After)
	if pod, after, ok := api.Pods.Changed(change); ok && after == nil {
		for _, key := range api.ClaimKeys(pod) {
			if claim, found := api.Claims.Lookup(w, key); found {
				consider(w, claim)
			}
		}
	}
}

func start(w *sim.World) {
	for _, object := range append(api.Claims.Objects(w, ""), api.PersistentVolumes.Objects(w, "")...) {
		consider(w, object)
	}
}

func act(w *sim.World, work sim.Work) {
	if claim := api.Claims.Get(w, work.Key); claim != nil && isHeld(claim) {
		// A Pod holds its claims from when it has a node until it is gone.
		for _, pod := range api.PodsUsing(w, work.Key) {
			if pod.Spec.NodeName != "" {
				w.Tell(model.Major, model.RefOf(claim), "protection.inUse", "name", claim.Name, "pod", pod.Name)
				w.Saw(model.RefOf(pod))
				return
			}
		}
		release(w, api.Claims, claim)
	}
	if disk := api.PersistentVolumes.Get(w, work.Key); disk != nil && isHeld(disk) && disk.Status.Phase != v1.VolumeBound {
		release(w, api.PersistentVolumes, disk)
	}
}

func release(w *sim.World, kind api.Kind, object model.Object) {
	w.Tell(model.Major, model.RefOf(object), "protection.released", "kind", kind.Resource().Kind, "name", object.GetName())
	kind.Edit(w, object, func(next model.Object) {
		next.SetFinalizers(slices.DeleteFunc(slices.Clone(next.GetFinalizers()), func(name string) bool { return name == finalizerOf(object) }))
	})
}
