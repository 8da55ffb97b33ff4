package persistentvolume

import (
	"fmt"
	"strings"

	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/component-helpers/storage/volume"

	"github.com/kubestep/kubestep/engine/internal/api"
	"github.com/kubestep/kubestep/engine/internal/machine"
	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

func syncVolume(w *sim.World, pv *v1.PersistentVolume) {
	w.Saw(model.RefOf(pv))
	ref := pv.Spec.ClaimRef
	if ref == nil || ref.UID == "" {
		if setPhase(w, pv, v1.VolumeAvailable, "") != pv {
			tell(w, model.Major, pv, "available")
		}
		return
	}
	switch claim := api.Claims.Get(w, api.JoinKey(ref.Namespace, ref.Name)); {
	case claim == nil || claim.UID != ref.UID:
		release(w, pv)
	case claim.Spec.VolumeName == "" || claim.Spec.VolumeName == pv.Name:
		w.WakeIn(self, api.Key(claim), bindTime)
	case metav1.HasAnnotation(pv.ObjectMeta, volume.AnnDynamicallyProvisioned) && pv.Spec.PersistentVolumeReclaimPolicy == v1.PersistentVolumeReclaimDelete:
		release(w, pv)
	default:
		tell(w, model.Major, pv, "available")
		unbind(w, pv)
	}
}

// enter gives a shallow copy of a volume a phase.
func enter(w *sim.World, pv *v1.PersistentVolume, phase v1.PersistentVolumePhase, message string) {
	if pv.Status.Phase != phase {
		pv.Status = v1.PersistentVolumeStatus{Phase: phase, Message: message, LastPhaseTransitionTime: new(api.Now(w))}
	}
}

// setPhase returns the volume itself if it has the phase already.
func setPhase(w *sim.World, pv *v1.PersistentVolume, phase v1.PersistentVolumePhase, message string) *v1.PersistentVolume {
	if pv.Status.Phase == phase {
		return pv
	}
	return api.PersistentVolumes.Update(w, pv, func(next *v1.PersistentVolume) { enter(w, next, phase, message) })
}

// unbind frees a volume. One that its author set aside stays so, for the next claim of that name.
func unbind(w *sim.World, pv *v1.PersistentVolume) {
	api.PersistentVolumes.Update(w, pv, func(next *v1.PersistentVolume) {
		ref := *pv.Spec.ClaimRef
		ref.UID, next.Spec.ClaimRef = "", &ref
		if metav1.HasAnnotation(pv.ObjectMeta, volume.AnnBoundByController) {
			next.Spec.ClaimRef = nil
			api.Annotate(next, volume.AnnBoundByController, "")
		}
		enter(w, next, v1.VolumeAvailable, "")
	})
}

// release marks a volume that its claim has left, and in the next step follows its reclaim policy.
func release(w *sim.World, pv *v1.PersistentVolume) {
	policy := pv.Spec.PersistentVolumeReclaimPolicy
	switch {
	case pv.Status.Phase != v1.VolumeReleased && pv.Status.Phase != v1.VolumeFailed:
		key := "released"
		if policy == v1.PersistentVolumeReclaimRetain {
			key = "retained"
		}
		tell(w, model.Major, pv, key, "claim", pv.Spec.ClaimRef.Name, "policy", string(policy))
		setPhase(w, pv, v1.VolumeReleased, "")
		w.Wake(self, pv.Name)
	case policy == v1.PersistentVolumeReclaimRecycle:
		recycle(w, pv)
	case policy == v1.PersistentVolumeReclaimDelete:
		remove(w, pv)
	}
}

func recycle(w *sim.World, pv *v1.PersistentVolume) {
	if pv.Spec.HostPath == nil && pv.Spec.NFS == nil {
		fail(w, pv, "VolumeFailedRecycle", "No recycler plugin found for the volume!")
		return
	}
	tell(w, model.Major, pv, "recycled")
	wipe(w, pv)
	events.Normal(w, pv, "VolumeRecycled", "Volume recycled")
	unbind(w, pv)
}

func remove(w *sim.World, pv *v1.PersistentVolume) {
	const failed = "VolumeFailedDelete"
	maker, provisioned := pv.Annotations[volume.AnnDynamicallyProvisioned]
	switch {
	case provisioned && isExternal(maker), pv.Spec.CSI != nil, pv.DeletionTimestamp != nil:
		// It is for its provisioner to delete, or is on its way.
	case pv.Spec.HostPath == nil:
		fail(w, pv, failed, fmt.Sprintf("error getting deleter volume plugin for volume %q: no deletable volume plugin matched", pv.Name))
	case !strings.Contains(strings.TrimSuffix(pv.Spec.HostPath.Path, "/"), "/tmp/"):
		fail(w, pv, failed, "host_path deleter only supports /tmp/.+ but received provided "+pv.Spec.HostPath.Path)
	default:
		tell(w, model.Major, pv, "deleted")
		wipe(w, pv)
		_ = api.PersistentVolumes.Delete(w, pv.Name, api.Deletion{}) // it was read in this step
	}
}

// wipe removes a volume's files, which for a hostPath may be on any machine.
func wipe(w *sim.World, pv *v1.PersistentVolume) {
	if pv.Spec.HostPath == nil {
		machine.DropVolume(w, machine.DiskVolume(api.DiskName(pv)))
		return
	}
	for name := range api.Nodes.All(w) {
		machine.DropVolume(w, machine.HostVolume(name, pv.Spec.HostPath.Path))
	}
}

func fail(w *sim.World, pv *v1.PersistentVolume, reason, message string) {
	if setPhase(w, pv, v1.VolumeFailed, message) != pv {
		tell(w, model.Major, pv, "failed", "error", message)
		events.Warn(w, pv, reason, message)
	}
}
