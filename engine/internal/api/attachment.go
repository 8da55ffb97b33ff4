package api

import (
	"slices"

	v1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"

	"github.com/kubestep/kubestep/engine/internal/sim"
)

// Attachments ask a CSI driver to attach a volume to a node.
var Attachments = define(storagev1.SchemeGroupVersion, "volumeattachments", clusterScoped, rules[*storagev1.VolumeAttachment]{
	validate: func(a *storagev1.VolumeAttachment) field.ErrorList {
		var p problems
		path := field.NewPath("spec")
		p.require(path.Child("attacher"), a.Spec.Attacher != "")
		p.requireBecause(path.Child("source"), a.Spec.Source.PersistentVolumeName != nil || a.Spec.Source.InlineVolumeSpec != nil,
			"must specify exactly one of inlineVolumeSpec and persistentVolumeName")
		p.require(path.Child("nodeName"), a.Spec.NodeName != "")
		return field.ErrorList(p)
	},
	validateUpdate: func(a, old *storagev1.VolumeAttachment) field.ErrorList {
		var p problems
		p.unchanged(field.NewPath("spec"), a.Spec, old.Spec)
		return field.ErrorList(p)
	},
	columns: betweenNameAndAge(
		shown("Attacher", func(a *storagev1.VolumeAttachment) any { return a.Spec.Attacher }),
		shown("PV", func(a *storagev1.VolumeAttachment) any { return AttachedVolume(a) }),
		shown("Node", func(a *storagev1.VolumeAttachment) any { return a.Spec.NodeName }),
		shown("Attached", func(a *storagev1.VolumeAttachment) any { return a.Status.Attached }),
	),
})

// AttachedVolume names the PersistentVolume of an attachment.
func AttachedVolume(a *storagev1.VolumeAttachment) string {
	return ptr.Deref(a.Spec.Source.PersistentVolumeName, "")
}

// AttachmentsOf lists the attachments of a PersistentVolume.
func AttachmentsOf(w *sim.World, volume string) []*storagev1.VolumeAttachment {
	return Attachments.indexed(w, "attached/"+volume+"/")
}

// AttachmentsOn lists the attachments to a node.
func AttachmentsOn(w *sim.World, node string) []*storagev1.VolumeAttachment {
	return Attachments.indexed(w, "attachedTo/"+node+"/")
}

// DeviceName is what a node's status calls a volume. It is empty for one that needs no attaching.
func DeviceName(pv *v1.PersistentVolume) v1.UniqueVolumeName {
	if pv == nil || pv.Spec.CSI == nil {
		return ""
	}
	return v1.UniqueVolumeName("kubernetes.io/csi/" + pv.Spec.CSI.Driver + "^" + pv.Spec.CSI.VolumeHandle)
}

// IsOutOfService reports whether a node, which may be nil, has been marked as shut down for good.
func IsOutOfService(node *v1.Node) bool {
	return node != nil && slices.ContainsFunc(node.Spec.Taints, func(taint v1.Taint) bool { return taint.Key == v1.TaintNodeOutOfService })
}
