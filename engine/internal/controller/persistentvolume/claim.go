package persistentvolume

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/component-helpers/storage/volume"
	"k8s.io/utils/ptr"

	"github.com/kubestep/kubestep/engine/internal/api"
	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

func syncClaim(w *sim.World, claim *v1.PersistentVolumeClaim) {
	w.Saw(model.RefOf(claim))
	pv := api.PersistentVolumes.Get(w, claim.Spec.VolumeName)
	switch {
	case metav1.HasAnnotation(claim.ObjectMeta, volume.AnnBindCompleted):
		checkBinding(w, claim, pv)
	case claim.Spec.VolumeName != "":
		bindNamed(w, claim, pv)
	default:
		findVolume(w, claim)
	}
}

func findVolume(w *sim.World, claim *v1.PersistentVolumeClaim) {
	class, className := api.ClassOf(w, claim), volume.GetPersistentVolumeClaimClass(claim)
	match, fallback := bestMatch(w, claim, api.WaitsForConsumer(class)), api.DefaultStorageClass(w)
	switch {
	case match != nil:
		bind(w, claim, match)
	case !volume.PersistentVolumeClaimHasClass(claim) && fallback != nil:
		tell(w, model.Major, claim, "defaulted", "class", *fallback)
		api.Claims.Update(w, claim, func(next *v1.PersistentVolumeClaim) { next.Spec.StorageClassName = fallback })
		w.WakeIn(self, api.Key(claim), bindTime)
	case api.WaitsForConsumer(class) && !volume.IsDelayBindingProvisioning(claim):
		awaitConsumer(w, claim, className)
	case className == "":
		tell(w, model.Major, claim, "noMatch")
		events.Normal(w, claim, "FailedBinding", "no persistent volumes available for this claim and no storage class is set")
	case class == nil:
		tell(w, model.Major, claim, "noClass", "class", className)
		events.Warn(w, claim, "ProvisioningFailed", fmt.Sprintf("storageclass.storage.k8s.io %q not found", className))
	case !isExternal(provisionerOf(class)):
		tell(w, model.Major, claim, "noProvisioner", "class", className)
		events.Warn(w, claim, "ProvisioningFailed", "no volume plugin matched name: "+class.Provisioner)
	default:
		handOver(w, claim, provisionerOf(class))
	}
}

// bestMatch is a volume set aside for the claim, or else the smallest of those with the fewest access modes that will do.
func bestMatch(w *sim.World, claim *v1.PersistentVolumeClaim, delayed bool) *v1.PersistentVolume {
	byModes := map[int][]*v1.PersistentVolume{}
	for _, pv := range api.VolumesOpenTo(w, claim) {
		if modes := min(len(pv.Spec.AccessModes), mostModes); volume.CheckAccessModes(claim, pv) {
			byModes[modes] = append(byModes[modes], pv)
		}
	}
	for modes := range mostModes + 1 {
		// The only error is a selector that cannot be read, which matches nothing.
		if match, _ := volume.FindMatchingVolume(claim, byModes[modes], nil, nil, delayed, true); match != nil {
			return match
		}
	}
	return nil
}

const mostModes = 3

func awaitConsumer(w *sim.World, claim *v1.PersistentVolumeClaim, class string) {
	tell(w, model.Major, claim, "awaitsPod", "class", class)
	var waiting []string
	for _, pod := range api.PodsUsing(w, api.Key(claim)) {
		if pod.Spec.NodeName == "" && !api.IsTerminal(pod) {
			waiting = append(waiting, pod.Name)
		}
	}
	switch len(waiting) {
	case 0:
		events.Normal(w, claim, "WaitForFirstConsumer", "waiting for first consumer to be created before binding")
	case 1:
		events.Normal(w, claim, "WaitForPodScheduled", "waiting for pod "+waiting[0]+" to be scheduled")
	default:
		events.Normal(w, claim, "WaitForPodScheduled", "waiting for pods "+strings.Join(waiting, ",")+" to be scheduled")
	}
}

// handOver marks a claim for the provisioner that is to make its volume.
func handOver(w *sim.World, claim *v1.PersistentVolumeClaim, provisioner string) {
	weight, key := model.Minor, "handedOver"
	if provisioner != api.DiskDriver {
		key = "foreignProvisioner"
	}
	if claim.Annotations[volume.AnnStorageProvisioner] != provisioner {
		weight = model.Major
		api.Claims.Update(w, claim, func(next *v1.PersistentVolumeClaim) {
			api.Annotate(next, volume.AnnStorageProvisioner, provisioner)
			api.Annotate(next, volume.AnnBetaStorageProvisioner, provisioner)
		})
	}
	tell(w, weight, claim, key, "provisioner", provisioner, "driver", api.DiskDriver)
	events.Normal(w, claim, "ExternalProvisioning", "Waiting for a volume to be created either by the external provisioner '"+provisioner+
		"' or manually by the system administrator. If volume creation is delayed, please verify that the provisioner is running and correctly registered.")
}

// bindNamed serves a claim whose author has chosen its volume.
func bindNamed(w *sim.World, claim *v1.PersistentVolumeClaim, pv *v1.PersistentVolume) {
	switch {
	case pv == nil:
		tell(w, model.Major, claim, "absent", "volume", claim.Spec.VolumeName)
	case pv.Spec.ClaimRef == nil && mismatch(claim, pv) != "":
		tell(w, model.Major, claim, "mismatch", "volume", pv.Name, "error", mismatch(claim, pv))
		events.Warn(w, claim, "VolumeMismatch", fmt.Sprintf("Cannot bind to requested volume %q: %s", pv.Name, mismatch(claim, pv)))
	case pv.Spec.ClaimRef == nil || volume.IsVolumeBoundToClaim(pv, claim):
		bind(w, claim, pv)
	default:
		tell(w, model.Major, claim, "taken", "volume", pv.Name)
		events.Warn(w, claim, "FailedBinding", fmt.Sprintf("volume %q already bound to a different claim.", pv.Name))
	}
}

func mismatch(claim *v1.PersistentVolumeClaim, pv *v1.PersistentVolume) string {
	switch {
	case pv.DeletionTimestamp != nil:
		return fmt.Sprintf("the volume is marked for deletion %q", pv.Name)
	case pv.Spec.Capacity.Storage().Cmp(*claim.Spec.Resources.Requests.Storage()) < 0:
		return "requested PV is too small"
	case volume.GetPersistentVolumeClass(pv) != volume.GetPersistentVolumeClaimClass(claim):
		return "storageClassName does not match"
	case ptr.Deref(pv.Spec.VolumeAttributesClassName, "") != ptr.Deref(claim.Spec.VolumeAttributesClassName, ""):
		return "volumeAttributesClassName does not match"
	case volume.CheckVolumeModeMismatches(&claim.Spec, &pv.Spec):
		return "incompatible volumeMode"
	case !volume.CheckAccessModes(claim, pv):
		return "incompatible accessMode"
	}
	return ""
}

// checkBinding looks after a claim that has been bound before.
func checkBinding(w *sim.World, claim *v1.PersistentVolumeClaim, pv *v1.PersistentVolume) {
	switch {
	case claim.Spec.VolumeName == "":
		lose(w, claim, "ClaimLost", "Bound claim has lost reference to PersistentVolume. Data on the volume is lost!")
	case pv == nil:
		lose(w, claim, "ClaimLost", "Bound claim has lost its PersistentVolume. Data on the volume is lost!")
	case pv.Spec.ClaimRef == nil || pv.Spec.ClaimRef.UID == claim.UID:
		bind(w, claim, pv)
	default:
		lose(w, claim, "ClaimMisbound", "Two claims are bound to the same volume, this one is bound incorrectly")
	}
}

func lose(w *sim.World, claim *v1.PersistentVolumeClaim, reason, message string) {
	if claim.Status.Phase == v1.ClaimLost {
		return
	}
	tell(w, model.Major, claim, "lost")
	api.Claims.Update(w, claim, func(next *v1.PersistentVolumeClaim) {
		next.Status.Phase, next.Status.AccessModes, next.Status.Capacity = v1.ClaimLost, nil, nil
	})
	events.Warn(w, claim, reason, message)
}

// bind makes a claim and a volume point at each other. It writes only what is not so already.
func bind(w *sim.World, claim *v1.PersistentVolumeClaim, pv *v1.PersistentVolume) {
	w.Saw(model.RefOf(pv))
	w.Cancel(sim.Work{Actor: self, Key: api.Key(claim), Purpose: "resync"})
	given, bound := *pv, *claim
	api.Promise(&given, claim)
	enter(w, &given, v1.VolumeBound, "")
	if claim.Spec.VolumeName == "" {
		api.Annotate(&bound, volume.AnnBoundByController, "yes")
	}
	api.Annotate(&bound, volume.AnnBindCompleted, cmp.Or(claim.Annotations[volume.AnnBindCompleted], "yes"))
	bound.Spec.VolumeName, bound.Status.Phase, bound.Status.AccessModes = pv.Name, v1.ClaimBound, slices.Clip(pv.Spec.AccessModes)
	// Later the two sizes may differ, while a file system has yet to grow.
	if claim.Status.Phase != v1.ClaimBound {
		bound.Status.Capacity = pv.Spec.Capacity
	}
	before := api.Version(w)
	if !equality.Semantic.DeepEqual(&given, pv) {
		api.PersistentVolumes.Update(w, pv, func(next *v1.PersistentVolume) { *next = given })
	}
	if !equality.Semantic.DeepEqual(&bound, claim) {
		api.Claims.Update(w, claim, func(next *v1.PersistentVolumeClaim) { *next = bound })
	}
	if api.Version(w) != before {
		tell(w, model.Major, claim, "bound", "volume", pv.Name, "size", pv.Spec.Capacity.Storage().String())
	}
}
