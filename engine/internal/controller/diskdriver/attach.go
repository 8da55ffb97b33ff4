package diskdriver

import (
	"fmt"
	"slices"
	"strings"

	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/component-helpers/storage/volume"

	"github.com/kubestep/kubestep/engine/internal/api"
	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

// attacherFinalizer keeps an attachment until the disk is really off the node.
var attacherFinalizer = "external-attacher/" + strings.ReplaceAll(api.DiskDriver, ".", "-")

// syncAttachment serves the volumes of every CSI driver, so that those written for another cluster can be used here.
func syncAttachment(w *sim.World, work sim.Work, a *storagev1.VolumeAttachment) {
	values := []string{"volume", api.AttachedVolume(a), "node", a.Spec.NodeName}
	switch {
	case a.DeletionTimestamp != nil:
		if slices.Contains(a.Finalizers, attacherFinalizer) && detaching.done(w, work, a, func() {}) {
			tell(w, model.Major, a, "detached", values...)
			hold(w, api.Attachments, a, attacherFinalizer, false)
		}
	case a.Status.Attached || a.Status.AttachError != nil && a.Status.AttachError.Message == obstacleTo(w, a):
	case attaching.done(w, work, a, func() {
		tell(w, model.Minor, a, "attaching", values...)
		hold(w, api.Attachments, a, attacherFinalizer, true)
	}):
		status := storagev1.VolumeAttachmentStatus{Attached: true}
		if obstacle := obstacleTo(w, a); obstacle != "" {
			status = storagev1.VolumeAttachmentStatus{AttachError: &storagev1.VolumeError{Time: api.Now(w), Message: obstacle}}
			tell(w, model.Major, a, "attachFailed", append(values, "error", obstacle)...)
		}
		tell(w, model.Major, a, "attached", values...)
		api.Attachments.Update(w, a, func(next *storagev1.VolumeAttachment) { next.Status = status })
	}
}

func obstacleTo(w *sim.World, a *storagev1.VolumeAttachment) string {
	pv, node := api.PersistentVolumes.Get(w, api.AttachedVolume(a)), api.Nodes.Get(w, a.Spec.NodeName)
	switch {
	case pv == nil:
		return fmt.Sprintf("persistentvolume %q not found", api.AttachedVolume(a))
	case node == nil:
		return fmt.Sprintf("node %q not found", a.Spec.NodeName)
	case volume.CheckNodeAffinity(pv, node.Labels) != nil:
		return "rpc error: code = InvalidArgument desc = the disk cannot be reached from node " + node.Name
	}
	return ""
}
