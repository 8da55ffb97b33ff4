// Package protection is the controller that lets a deleted claim or volume go once nothing uses it.
// It edits only their finalizers.
package protection

import (
	"slices"

	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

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
	if pod, after, ok := api.Pods.Changed(change); ok && (after == nil || isShutDown(after)) {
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
		for _, pod := range api.PodsUsing(w, work.Key) {
			if holds(pod, claim) {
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

// holds is true from when a Pod has a node until it is gone. The claim of an ephemeral volume is let go once the Pod has shut down,
// since a Pod that is deleted in the foreground waits for that claim in turn.
func holds(pod *v1.Pod, claim *v1.PersistentVolumeClaim) bool {
	namesIt := func(source v1.Volume) bool {
		return source.PersistentVolumeClaim != nil && source.PersistentVolumeClaim.ClaimName == claim.Name
	}
	return pod.Spec.NodeName != "" && (slices.ContainsFunc(pod.Spec.Volumes, namesIt) || metav1.IsControlledBy(claim, pod) && !isShutDown(pod))
}

// isShutDown is true of a Pod that only a finalizer keeps.
func isShutDown(pod *v1.Pod) bool {
	return pod.DeletionGracePeriodSeconds != nil && *pod.DeletionGracePeriodSeconds == 0
}

func release(w *sim.World, kind api.Kind, object model.Object) {
	w.Tell(model.Major, model.RefOf(object), "protection.released", "kind", kind.Resource().Kind, "name", object.GetName())
	kind.Edit(w, object, func(next model.Object) {
		next.SetFinalizers(slices.DeleteFunc(slices.Clone(next.GetFinalizers()), func(name string) bool { return name == finalizerOf(object) }))
	})
}
