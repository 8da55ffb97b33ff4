// Package diskdriver is the cluster's CSI driver with its sidecars: it makes, attaches, grows and deletes disks.
// It writes volumes, claims and attachments, and the disks that hold their files.
package diskdriver

import (
	"maps"
	"slices"
	"strings"

	v1 "k8s.io/api/core/v1"

	"github.com/kubestep/kubestep/engine/internal/api"
	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

var (
	// Actor is the disk driver. Its keys are a kind, a colon and the key of an object.
	Actor = sim.Actor{Name: model.DiskDriver, Watch: watch, Act: act, Start: start}

	self   = model.Actor{Name: model.DiskDriver}
	events = api.Recorder{Component: api.DiskDriver}
)

func keyOf(object model.Object) string { return model.RefOf(object).Kind + ":" + api.Key(object) }

func watch(w *sim.World, change model.Change) {
	switch change.Ref.Kind {
	case "PersistentVolumeClaim", "PersistentVolume":
		if change.After != nil && w.Acting() != self {
			w.Wake(self, keyOf(change.After))
		}
	case "VolumeAttachment":
		before, after, _ := api.Attachments.Changed(change)
		if after != nil {
			w.Wake(self, keyOf(after))
		} else if pv := api.PersistentVolumes.Get(w, api.AttachedVolume(before)); pv != nil {
			w.Wake(self, keyOf(pv))
		}
	case "Node", "StorageClass":
		if change.Before == nil || change.After != nil && !maps.Equal(change.Before.GetLabels(), change.After.GetLabels()) {
			retry(w, change.Ref.Name)
		}
	case "Pod":
		_, pod, _ := api.Pods.Changed(change)
		for _, key := range api.ClaimKeys(pod) {
			if claim := api.Claims.Get(w, key); claim != nil && resizeStatus(claim) == v1.PersistentVolumeClaimNodeResizePending {
				w.Wake(self, keyOf(claim))
			}
		}
	}
}

// retry looks again at what may have failed for want of a class, or of a node in the right place.
func retry(w *sim.World, name string) {
	for _, claim := range api.UnboundClaims(w) {
		w.Wake(self, keyOf(claim))
	}
	for _, attachment := range api.AttachmentsOn(w, name) {
		w.Wake(self, keyOf(attachment))
	}
}

func start(w *sim.World) {
	for _, kind := range []api.Kind{api.Claims, api.PersistentVolumes, api.Attachments} {
		for _, object := range kind.Objects(w, "") {
			w.Wake(self, keyOf(object))
		}
	}
}

func act(w *sim.World, work sim.Work) {
	kind, key, _ := strings.Cut(work.Key, ":")
	if claim := api.Claims.Get(w, key); claim != nil {
		if claim.Spec.VolumeName == "" {
			provision(w, work, claim)
		} else {
			resize(w, work, claim)
		}
	} else if pv := api.PersistentVolumes.Get(w, key); pv != nil && kind == pv.Kind {
		reclaim(w, work, pv)
	} else if attachment := api.Attachments.Get(w, key); attachment != nil && kind == attachment.Kind {
		syncAttachment(w, work, attachment)
	}
}

// operation is a call to the storage system, which takes time. Its name is the purpose of its timer.
type operation struct {
	name  string
	takes model.Time
}

var (
	creating  = operation{"creating", 3 * model.Second}
	deleting  = operation{"deleting", model.Second}
	attaching = operation{"attaching", 2 * model.Second}
	detaching = operation{"detaching", 2 * model.Second}
	growing   = operation{"growing", 3 * model.Second}
	// stretching is the growing of a file system, which is done on the node.
	stretching = operation{"stretching", model.Second}
)

// done reports whether work is the end of the operation. If not it begins it, unless it is under way.
func (o operation) done(w *sim.World, work sim.Work, subject model.Object, begin func()) bool {
	if work.Purpose == o.name {
		return true
	}
	if work.Purpose = o.name; w.Armed(work) == nil {
		begin()
		w.ArmShown(work, w.Now()+o.takes, model.RefOf(subject), "disk-"+o.name)
	}
	return false
}

func tell(w *sim.World, weight model.Weight, subject model.Object, key string, values ...string) {
	w.Tell(weight, model.RefOf(subject), "disk."+key, append(values, "name", subject.GetName())...)
}

// hold adds or removes a finalizer, and reports whether that was a change.
func hold(w *sim.World, kind api.Kind, object model.Object, finalizer string, held bool) bool {
	if slices.Contains(object.GetFinalizers(), finalizer) == held {
		return false
	}
	finalizers := slices.DeleteFunc(slices.Clone(object.GetFinalizers()), func(name string) bool { return name == finalizer })
	if held {
		finalizers = append(finalizers, finalizer)
	}
	kind.Edit(w, object, func(next model.Object) { next.SetFinalizers(finalizers) })
	return true
}
