package diskdriver

import (
	"errors"
	"fmt"
	"slices"

	v1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/component-helpers/storage/volume"

	"github.com/kubestep/kubestep/engine/internal/api"
	"github.com/kubestep/kubestep/engine/internal/machine"
	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

// isShared reports whether a class makes file shares, which any number of nodes in any zone can mount, and not disks.
func isShared(class *storagev1.StorageClass) bool { return class.Parameters["type"] == "shared" }

func provision(w *sim.World, work sim.Work, claim *v1.PersistentVolumeClaim) {
	class, name, selected := api.ClassOf(w, claim), "pvc-"+string(claim.UID), claim.Annotations[volume.AnnSelectedNode]
	if class == nil || class.Provisioner != api.DiskDriver || claim.Annotations[volume.AnnStorageProvisioner] != api.DiskDriver ||
		api.WaitsForConsumer(class) && selected == "" || api.PersistentVolumes.Get(w, name) != nil {
		return
	}
	if !creating.done(w, work, claim, func() {
		tell(w, model.Minor, claim, "creating")
		events.Normal(w, claim, "Provisioning", fmt.Sprintf("External provisioner is provisioning volume for claim %q", api.Key(claim)))
	}) {
		return
	}
	if selected != "" && api.Nodes.Get(w, selected) == nil {
		tell(w, model.Major, claim, "nodeGone", "node", selected)
		events.Warn(w, claim, "ProvisioningFailed", fmt.Sprintf("failed to get target node: node %q not found", selected))
		api.Claims.Update(w, claim, func(next *v1.PersistentVolumeClaim) { api.Annotate(next, volume.AnnSelectedNode, "") })
		return
	}
	zone, err := placeFor(w, claim, class)
	if err == nil {
		err = api.PersistentVolumes.Create(w, newVolume(name, zone, claim, class))
	}
	if err != nil {
		tell(w, model.Major, claim, "refused", "error", err.Error())
		events.Warn(w, claim, "ProvisioningFailed", fmt.Sprintf("failed to provision volume with StorageClass %q: %v", class.Name, err))
		return
	}
	key := "createdForNode"
	if zone == "" {
		key = "createdAnywhere"
	} else if selected == "" {
		key = "createdBlind"
	}
	tell(w, model.Major, claim, key, "size", claim.Spec.Resources.Requests.Storage().String(), "zone", zone, "node", selected)
	events.Normal(w, claim, "ProvisioningSucceeded", "Successfully provisioned volume "+name)
}

// placeFor chooses the zone of a claim's disk, which is empty for one that is in none, or says why there can be no disk.
func placeFor(w *sim.World, claim *v1.PersistentVolumeClaim, class *storagev1.StorageClass) (string, error) {
	switch {
	case claim.Spec.Selector != nil:
		return "", errors.New("claim Selector is not supported")
	case claim.Spec.DataSourceRef != nil:
		return "", errors.New("rpc error: code = InvalidArgument desc = this driver makes only empty volumes, and takes no dataSource")
	case isShared(class):
		return "", nil
	case slices.Contains(claim.Spec.AccessModes, v1.ReadWriteMany):
		return "", errors.New("rpc error: code = InvalidArgument desc = a disk cannot be ReadWriteMany; use a StorageClass with the parameter type: shared")
	}
	if node := api.Nodes.Get(w, claim.Annotations[volume.AnnSelectedNode]); node != nil {
		return node.Labels[v1.LabelTopologyZone], nil
	}
	zones := sets.New[string]()
	for _, node := range api.Nodes.All(w) {
		if api.ClassAllows(class, node) {
			zones.Insert(node.Labels[v1.LabelTopologyZone])
		}
	}
	if len(zones) == 0 {
		return "", errors.New("error generating accessibility requirements: no available topology found")
	}
	return sets.List(zones)[w.Choose("zone", string(claim.UID))%uint64(len(zones))], nil
}

func newVolume(name, zone string, claim *v1.PersistentVolumeClaim, class *storagev1.StorageClass) *v1.PersistentVolume {
	pv := &v1.PersistentVolume{
		ObjectMeta: metav1.ObjectMeta{Name: name, Annotations: map[string]string{volume.AnnDynamicallyProvisioned: api.DiskDriver}},
		Spec: v1.PersistentVolumeSpec{
			Capacity:                      v1.ResourceList{v1.ResourceStorage: *claim.Spec.Resources.Requests.Storage()},
			PersistentVolumeSource:        v1.PersistentVolumeSource{CSI: &v1.CSIPersistentVolumeSource{Driver: api.DiskDriver, VolumeHandle: name}},
			AccessModes:                   claim.Spec.AccessModes,
			ClaimRef:                      api.ClaimReference(claim),
			PersistentVolumeReclaimPolicy: *class.ReclaimPolicy,
			StorageClassName:              class.Name,
			MountOptions:                  class.MountOptions,
			VolumeMode:                    claim.Spec.VolumeMode,
			VolumeAttributesClassName:     claim.Spec.VolumeAttributesClassName,
		},
	}
	if *class.ReclaimPolicy == v1.PersistentVolumeReclaimDelete {
		pv.Finalizers = []string{volume.PVDeletionProtectionFinalizer}
	}
	if zone != "" {
		pv.Spec.NodeAffinity = &v1.VolumeNodeAffinity{Required: &v1.NodeSelector{NodeSelectorTerms: []v1.NodeSelectorTerm{{
			MatchExpressions: []v1.NodeSelectorRequirement{{Key: v1.LabelTopologyZone, Operator: v1.NodeSelectorOpIn, Values: []string{zone}}},
		}}}}
	}
	return pv
}

// reclaim deletes a released disk if its policy says so. Until then a finalizer keeps the volume, so that no disk is forgotten.
func reclaim(w *sim.World, work sim.Work, pv *v1.PersistentVolume) {
	if pv.Annotations[volume.AnnDynamicallyProvisioned] != api.DiskDriver || pv.Spec.CSI == nil {
		return
	}
	doomed := pv.Spec.PersistentVolumeReclaimPolicy == v1.PersistentVolumeReclaimDelete
	if !doomed || pv.Status.Phase != v1.VolumeReleased {
		held := doomed && pv.Spec.ClaimRef != nil
		if (!held || pv.DeletionTimestamp == nil) && hold(w, api.PersistentVolumes, pv, volume.PVDeletionProtectionFinalizer, held) {
			tell(w, model.Minor, pv, "finalizer")
		}
		return
	}
	if attachments := api.AttachmentsOf(w, pv.Name); len(attachments) > 0 {
		tell(w, model.Minor, pv, "stillAttached", "node", attachments[0].Spec.NodeName)
		events.Warn(w, pv, "VolumeFailedDelete", fmt.Sprintf("persistentvolume %s is still attached to node %s", pv.Name, attachments[0].Spec.NodeName))
		return
	}
	if pv.DeletionTimestamp != nil && !slices.Contains(pv.Finalizers, volume.PVDeletionProtectionFinalizer) || !deleting.done(w, work, pv, func() {}) {
		return
	}
	tell(w, model.Major, pv, "deleted")
	machine.DropVolume(w, machine.DiskVolume(api.DiskName(pv)))
	hold(w, api.PersistentVolumes, pv, volume.PVDeletionProtectionFinalizer, false)
	_ = api.PersistentVolumes.Delete(w, pv.Name, api.Deletion{}) // if it was deleted before, it is gone by now
}
