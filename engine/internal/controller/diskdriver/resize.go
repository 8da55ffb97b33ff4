package diskdriver

import (
	"fmt"

	v1 "k8s.io/api/core/v1"

	"github.com/kubestep/kubestep/engine/internal/api"
	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

var (
	expandEvents = api.Recorder{Component: "volume_expand"}
	resizeEvents = api.Recorder{Component: "external-resizer " + api.DiskDriver}
)

func resizeStatus(claim *v1.PersistentVolumeClaim) v1.ClaimResourceStatus {
	return claim.Status.AllocatedResourceStatuses[v1.ResourceStorage]
}

// resize grows first the disk, and then, where a Pod has it mounted, the file system on it.
func resize(w *sim.World, work sim.Work, claim *v1.PersistentVolumeClaim) {
	pv, wanted := api.BoundVolume(w, claim), claim.Spec.Resources.Requests.Storage()
	switch {
	case api.DeviceName(pv) == "":
	case wanted.Cmp(*pv.Spec.Capacity.Storage()) > 0:
		growDisk(w, work, claim, pv)
	case resizeStatus(claim) != "":
		growFileSystem(w, work, claim, pv)
	}
}

func growDisk(w *sim.World, work sim.Work, claim *v1.PersistentVolumeClaim, pv *v1.PersistentVolume) {
	size := v1.ResourceList{v1.ResourceStorage: *claim.Spec.Resources.Requests.Storage()}
	if !growing.done(w, work, claim, func() {
		tell(w, model.Minor, claim, "growing", "size", size.Storage().String())
		expandEvents.Normal(w, claim, "ExternalExpanding", "waiting for an external controller to expand this PVC")
		resizeEvents.Normal(w, claim, "Resizing", "External resizer is resizing volume "+pv.Name)
		markResize(w, claim, size, v1.PersistentVolumeClaimControllerResizeInProgress, v1.PersistentVolumeClaimCondition{Type: v1.PersistentVolumeClaimResizing})
	}) {
		return
	}
	tell(w, model.Major, claim, "grown", "size", size.Storage().String())
	api.PersistentVolumes.Update(w, pv, func(next *v1.PersistentVolume) { next.Spec.Capacity = size })
	markResize(w, claim, size, v1.PersistentVolumeClaimNodeResizePending, v1.PersistentVolumeClaimCondition{
		Type:    v1.PersistentVolumeClaimFileSystemResizePending,
		Message: "Waiting for user to (re-)start a pod to finish file system resize of volume on node.",
	})
	resizeEvents.Normal(w, claim, "FileSystemResizeRequired", "Require file system resize of volume on node")
	w.Wake(self, work.Key)
}

func markResize(w *sim.World, claim *v1.PersistentVolumeClaim, size v1.ResourceList, status v1.ClaimResourceStatus, condition v1.PersistentVolumeClaimCondition) {
	condition.Status, condition.LastTransitionTime = v1.ConditionTrue, api.Now(w)
	api.Claims.Update(w, claim, func(next *v1.PersistentVolumeClaim) {
		next.Status.AllocatedResources = size
		next.Status.AllocatedResourceStatuses = map[v1.ResourceName]v1.ClaimResourceStatus{v1.ResourceStorage: status}
		next.Status.Conditions = []v1.PersistentVolumeClaimCondition{condition}
	})
}

func growFileSystem(w *sim.World, work sim.Work, claim *v1.PersistentVolumeClaim, pv *v1.PersistentVolume) {
	for _, pod := range api.PodsUsing(w, api.Key(claim)) {
		node := api.Nodes.Get(w, pod.Spec.NodeName)
		if pod.Status.Phase != v1.PodRunning || node == nil || api.Readiness(node) != v1.ConditionTrue {
			continue
		}
		if stretching.done(w, work, claim, func() {}) {
			tell(w, model.Major, claim, "stretched", "size", pv.Spec.Capacity.Storage().String(), "node", node.Name)
			api.Claims.Update(w, claim, func(next *v1.PersistentVolumeClaim) {
				next.Status.Capacity, next.Status.AllocatedResourceStatuses, next.Status.Conditions = pv.Spec.Capacity, nil, nil
			})
			for _, about := range []model.Object{pod, claim} {
				api.Recorder{Component: "kubelet", Host: node.Name}.Normal(w, about, "FileSystemResizeSuccessful",
					fmt.Sprintf("MountVolume.NodeExpandVolume succeeded for volume %q %s", pv.Name, node.Name))
			}
		}
		return
	}
}
