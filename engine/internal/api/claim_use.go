package api

import (
	"net/url"
	"path"
	"slices"

	v1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	corehelpers "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/component-helpers/storage/ephemeral"
	"k8s.io/component-helpers/storage/volume"

	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

// DiskDriver is the one provisioner that a cluster has.
const DiskDriver = "disk.csi.kubestep"

// storageKeys are the index's keys for what ties Pods, claims, volumes and nodes together.
func storageKeys(object model.Object) (keys []string) {
	switch o := object.(type) {
	case *v1.Pod:
		for _, claim := range ClaimKeys(o) {
			keys = append(keys, "uses/"+claim+"/"+o.Name)
		}
	case *v1.PersistentVolumeClaim:
		if o.Spec.VolumeName != "" {
			keys = append(keys, "names/"+o.Spec.VolumeName+"/"+Key(o))
		}
		if o.Status.Phase != v1.ClaimBound {
			keys = append(keys, "unbound/"+Key(o))
		}
	case *v1.PersistentVolume:
		if claim := o.Spec.ClaimRef; claim != nil {
			return []string{"promised/" + JoinKey(claim.Namespace, claim.Name) + "/" + o.Name}
		}
		return []string{"unclaimed/" + o.Name}
	case *storagev1.VolumeAttachment:
		return []string{"attached/" + AttachedVolume(o) + "/" + o.Name, "attachedTo/" + o.Spec.NodeName + "/" + o.Name}
	}
	return keys
}

// ClaimName names the claim behind one of a Pod's volumes, or is empty if it has none.
func ClaimName(pod *v1.Pod, source *v1.Volume) string {
	switch {
	case source.PersistentVolumeClaim != nil:
		return source.PersistentVolumeClaim.ClaimName
	case source.Ephemeral != nil:
		return ephemeral.VolumeClaimName(pod, source)
	}
	return ""
}

// ClaimKeys lists the claims that a Pod names, each once. The Pod may be nil.
func ClaimKeys(pod *v1.Pod) (keys []string) {
	for i := 0; pod != nil && i < len(pod.Spec.Volumes); i++ {
		if name := ClaimName(pod, &pod.Spec.Volumes[i]); name != "" && !slices.Contains(keys, JoinKey(pod.Namespace, name)) {
			keys = append(keys, JoinKey(pod.Namespace, name))
		}
	}
	return keys
}

// PodsUsing lists the Pods that name a claim.
func PodsUsing(w *sim.World, claimKey string) []*v1.Pod { return Pods.indexed(w, "uses/"+claimKey+"/") }

// UnboundClaims lists the claims that are Pending or Lost.
func UnboundClaims(w *sim.World) []*v1.PersistentVolumeClaim { return Claims.indexed(w, "unbound/") }

// ClaimsNaming lists the claims whose volumeName is this.
func ClaimsNaming(w *sim.World, name string) []*v1.PersistentVolumeClaim {
	return Claims.indexed(w, "names/"+name+"/")
}

// VolumesPromised lists the volumes whose claimRef has a claim's name.
func VolumesPromised(w *sim.World, claimKey string) []*v1.PersistentVolume {
	return PersistentVolumes.indexed(w, "promised/"+claimKey+"/")
}

// VolumesOpenTo lists the volumes that no other claim has.
func VolumesOpenTo(w *sim.World, claim *v1.PersistentVolumeClaim) []*v1.PersistentVolume {
	return append(VolumesPromised(w, Key(claim)), PersistentVolumes.indexed(w, "unclaimed/")...)
}

// BoundVolume is the volume of a Bound claim, or nil. The claim may be nil.
func BoundVolume(w *sim.World, claim *v1.PersistentVolumeClaim) *v1.PersistentVolume {
	if claim == nil || claim.Status.Phase != v1.ClaimBound {
		return nil
	}
	return PersistentVolumes.Get(w, claim.Spec.VolumeName)
}

// DiskName identifies the storage behind a volume. A new PersistentVolume for the same storage finds the same files.
func DiskName(pv *v1.PersistentVolume) string {
	switch source := pv.Spec.PersistentVolumeSource; {
	case source.CSI != nil:
		return url.PathEscape(source.CSI.Driver + "^" + source.CSI.VolumeHandle)
	case source.NFS != nil:
		return url.PathEscape(source.NFS.Server + ":" + path.Clean(source.NFS.Path))
	}
	return pv.Name
}

// ClassOf is a claim's StorageClass, or nil.
func ClassOf(w *sim.World, claim *v1.PersistentVolumeClaim) *storagev1.StorageClass {
	return StorageClasses.Get(w, claimClass(claim))
}

// WaitsForConsumer reports whether a class, which may be nil, leaves the choice of a volume to the scheduler.
func WaitsForConsumer(class *storagev1.StorageClass) bool {
	return class != nil && *class.VolumeBindingMode == storagev1.VolumeBindingWaitForFirstConsumer
}

// ClassAllows reports whether a class may make a volume where a node is.
func ClassAllows(class *storagev1.StorageClass, node *v1.Node) bool {
	terms := make([]v1.NodeSelectorTerm, len(class.AllowedTopologies))
	for i, term := range class.AllowedTopologies {
		for _, rule := range term.MatchLabelExpressions {
			terms[i].MatchExpressions = append(terms[i].MatchExpressions, v1.NodeSelectorRequirement{Key: rule.Key, Operator: v1.NodeSelectorOpIn, Values: rule.Values})
		}
	}
	matches, _ := corehelpers.MatchNodeSelectorTerms(node, &v1.NodeSelector{NodeSelectorTerms: terms}) // a term that cannot be read matches nothing
	return matches || len(terms) == 0
}

// ClaimReference is the claimRef that gives a volume to a claim.
func ClaimReference(claim *v1.PersistentVolumeClaim) *v1.ObjectReference {
	return &v1.ObjectReference{
		APIVersion: "v1", Kind: "PersistentVolumeClaim", Namespace: claim.Namespace, Name: claim.Name, UID: claim.UID, ResourceVersion: claim.ResourceVersion,
	}
}

// Promise points a shallow copy of a volume at a claim, and notes if it was not the volume's author who chose that.
func Promise(pv *v1.PersistentVolume, claim *v1.PersistentVolumeClaim) {
	if !volume.IsVolumeBoundToClaim(pv, claim) {
		Annotate(pv, volume.AnnBoundByController, "yes")
	}
	if pv.Spec.ClaimRef == nil || pv.Spec.ClaimRef.UID != claim.UID {
		pv.Spec.ClaimRef = ClaimReference(claim)
	}
}

// Annotate sets an annotation on a shallow copy of an object, or with an empty value removes it.
func Annotate(object metav1.Object, key, value string) {
	annotations := labels.Merge(object.GetAnnotations(), labels.Set{key: value})
	if value == "" {
		delete(annotations, key)
	}
	object.SetAnnotations(annotations)
}
