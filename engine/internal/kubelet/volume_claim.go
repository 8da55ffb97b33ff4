package kubelet

import (
	"errors"
	"fmt"

	v1 "k8s.io/api/core/v1"
	storage "k8s.io/component-helpers/storage/volume"

	"github.com/kubestep/kubestep/engine/internal/api"
	"github.com/kubestep/kubestep/engine/internal/machine"
	"github.com/kubestep/kubestep/engine/model"
)

// mountClaim mounts the PersistentVolume that a claim is bound to. Its files outlive the Pod.
func (p *podWork) mountClaim(volume *v1.Volume) (machine.Volume, error) {
	name := api.ClaimName(p.pod, volume)
	disk, err := p.boundVolume(name)
	if err != nil {
		return "", awaited{fmt.Errorf("%s: unmounted volumes=[%[2]s], unattached volumes=[], failed to process volumes=[%[2]s]: "+
			"error processing PVC %[3]s/%[4]s: %[5]w", "Unable to attach or mount volumes", volume.Name, p.pod.Namespace, name, err)}
	}
	if err := p.useDevice(disk); err != nil {
		return "", err
	}
	if node := api.Nodes.Get(p.w, p.host); node != nil {
		if err := storage.CheckNodeAffinity(disk, node.Labels); err != nil {
			return "", awaited{fmt.Errorf("MountVolume.NodeAffinity check failed for volume %q : %w", disk.Name, err)}
		}
	}
	// Only now is there anything to mount.
	if p.runsInto(MountsFail) {
		return "", errMountFailed
	}
	place := machine.DiskVolume(api.DiskName(disk))
	switch source := disk.Spec.PersistentVolumeSource; {
	case source.HostPath != nil:
		return p.mountHostPath(source.HostPath)
	case source.Local != nil:
		place = machine.HostVolume(p.host, source.Local.Path)
	}
	machine.CreateVolume(p.w, place)
	return place, nil
}

func (p *podWork) boundVolume(claimName string) (*v1.PersistentVolume, error) {
	claim := api.Claims.Get(p.w, api.JoinKey(p.pod.Namespace, claimName))
	switch {
	case claim == nil:
		return nil, fmt.Errorf("failed to fetch PVC from API server: persistentvolumeclaims %q not found", claimName)
	case claim.DeletionTimestamp != nil && p.sandbox().Attempt == 0:
		return nil, errors.New("PVC is being deleted")
	case claim.Status.Phase != v1.ClaimBound || claim.Spec.VolumeName == "":
		return nil, errors.New("PVC is not bound")
	}
	p.w.Saw(model.RefOf(claim))
	disk := api.PersistentVolumes.Get(p.w, claim.Spec.VolumeName)
	if disk == nil {
		return nil, fmt.Errorf("failed to fetch PV %[1]s from API server: persistentvolumes %[1]q not found", claim.Spec.VolumeName)
	}
	return disk, nil
}
