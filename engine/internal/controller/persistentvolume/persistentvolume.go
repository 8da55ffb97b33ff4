// Package persistentvolume is the controller that binds claims to volumes, and reclaims a volume whose claim is gone.
// It writes those two kinds, and wipes the files of a volume that it reclaims.
package persistentvolume

import (
	"strings"

	v1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"

	"github.com/kubestep/kubestep/engine/internal/api"
	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

const (
	// bindTime stands for the four writes of a binding, which a Pod made with its claim does not wait for.
	bindTime = 20 * model.Millisecond
	// No watch tells a waiting claim of a new volume or class. It finds them when everything is looked at again.
	resyncPeriod = 15 * model.Second
)

// A claim's key has a namespace and a volume's has none, so one queue serves both.
var (
	// Actor is the PersistentVolume controller.
	Actor = sim.Actor{Name: model.VolumeController, Watch: watch, Act: act, Start: start}

	self   = model.Actor{Name: model.VolumeController}
	events = api.Recorder{Component: "persistentvolume-controller"}
)

func watch(w *sim.World, change model.Change) {
	switch change.Ref.Kind {
	case "PersistentVolumeClaim":
		watchClaim(w, change)
	case "PersistentVolume":
		watchVolume(w, change)
	case "StorageClass":
		resync(w)
	case "Pod":
		watchPod(w, change)
	}
}

// watchPod has a claim that waits for its first consumer name, at the next round, a Pod that is not being placed.
func watchPod(w *sim.World, change model.Change) {
	_, pod, _ := api.Pods.Changed(change)
	if pod == nil || pod.Spec.NodeName != "" || api.PodCondition(pod.Status.Conditions, v1.PodScheduled) == nil {
		return
	}
	for _, key := range api.ClaimKeys(pod) {
		if claim := api.Claims.Get(w, key); claim != nil && claim.Spec.VolumeName == "" && api.WaitsForConsumer(api.ClassOf(w, claim)) {
			w.Arm(sim.Work{Actor: self, Key: key, Purpose: "consumer"}, w.NextTick(resyncPeriod))
		}
	}
}

func watchClaim(w *sim.World, change model.Change) {
	key := api.KeyOf(change.Ref)
	_, after, _ := api.Claims.Changed(change)
	if after == nil {
		w.CancelKey(self, key)
	} else if w.Acting() != self {
		w.WakeIn(self, key, bindTime)
	}
	for _, pv := range api.VolumesPromised(w, key) {
		if after == nil || pv.Name != after.Spec.VolumeName {
			w.Wake(self, pv.Name)
		}
	}
}

func watchVolume(w *sim.World, change model.Change) {
	_, after, _ := api.PersistentVolumes.Changed(change)
	if after != nil && after.Status.Phase == v1.VolumeAvailable {
		resync(w)
	}
	if after != nil && w.Acting() == self {
		return
	}
	w.Wake(self, change.Ref.Name)
	for _, claim := range api.ClaimsNaming(w, change.Ref.Name) {
		w.WakeIn(self, api.Key(claim), bindTime)
	}
}

func resync(w *sim.World) {
	for _, claim := range api.UnboundClaims(w) {
		if work := (sim.Work{Actor: self, Key: api.Key(claim), Purpose: "resync"}); w.Armed(work) == nil {
			w.ArmShown(work, w.NextTick(resyncPeriod), model.RefOf(claim), "claim-resync")
		}
	}
}

func start(w *sim.World) {
	for name := range api.PersistentVolumes.All(w) {
		w.Wake(self, name)
	}
	for key := range api.Claims.All(w) {
		w.WakeIn(self, key, bindTime)
	}
}

func act(w *sim.World, work sim.Work) {
	if claim := api.Claims.Get(w, work.Key); claim != nil {
		syncClaim(w, claim)
	} else if pv := api.PersistentVolumes.Get(w, work.Key); pv != nil {
		syncVolume(w, pv)
	}
}

func tell(w *sim.World, weight model.Weight, subject model.Object, key string, values ...string) {
	w.Tell(weight, model.RefOf(subject), "volume."+key, append(values, "name", subject.GetName())...)
}

// isExternal reports whether a provisioner runs outside the controller manager.
func isExternal(provisioner string) bool { return !strings.HasPrefix(provisioner, "kubernetes.io/") }

// migrated maps the provisioners that were once built in to the CSI drivers that now do their work.
var migrated = map[string]string{
	"kubernetes.io/aws-ebs":         "ebs.csi.aws.com",
	"kubernetes.io/azure-disk":      "disk.csi.azure.com",
	"kubernetes.io/azure-file":      "file.csi.azure.com",
	"kubernetes.io/cinder":          "cinder.csi.openstack.org",
	"kubernetes.io/gce-pd":          "pd.csi.storage.gke.io",
	"kubernetes.io/portworx-volume": "pxd.portworx.com",
	"kubernetes.io/vsphere-volume":  "csi.vsphere.vmware.com",
}

func provisionerOf(class *storagev1.StorageClass) string {
	if driver, moved := migrated[class.Provisioner]; moved {
		return driver
	}
	return class.Provisioner
}
