package attachdetach

import (
	"slices"
	"strings"

	v1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"

	"github.com/kubestep/kubestep/engine/internal/api"
	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

// patience is how long a node that is not Ready is given to unmount a volume.
const patience = 6 * model.Minute

func patienceFor(memoKey string) sim.Work {
	volume, node, _ := strings.Cut(memoKey, "/")
	return sim.Work{Actor: self, Key: volume, Purpose: "unmount/" + node}
}

func isMounted(w *sim.World, a *storagev1.VolumeAttachment, node *v1.Node) bool {
	return node != nil && slices.Contains(node.Status.VolumesInUse, deviceOf(w, a))
}

// detach takes a volume off a node that no longer needs it, once that is safe or there is no more hope of it.
func detach(w *sim.World, a *storagev1.VolumeAttachment) {
	key, node := memoKey(a), api.Nodes.Get(w, a.Spec.NodeName)
	note, healthy := memos.At(w, key), node != nil && api.Readiness(node) == v1.ConditionTrue
	tell := func(reason string) {
		w.Tell(model.Major, model.Ref{Kind: "Node", Name: a.Spec.NodeName}, reason, "volume", api.AttachedVolume(a), "node", a.Spec.NodeName, "patience", sim.Number(patience))
	}
	switch {
	case !isMounted(w, a, node) && !note.stranded:
		tell("detach.unmounted")
	case api.IsOutOfService(node):
		tell("detach.outOfService")
	case note.deadline == 0:
		if !healthy {
			tell("detach.waiting")
		}
		note.deadline = w.Now() + patience
		memos.Set(w, key, note)
		w.ArmShown(patienceFor(key), note.deadline, model.RefOf(a), "unmount")
		return
	case healthy || w.Now() < note.deadline:
		return
	default:
		tell("detach.forced")
	}
	w.Cancel(patienceFor(key))
	report(w, a, false)
	_ = api.Attachments.Delete(w, a.Name, api.Deletion{}) // it was listed in this step
}

// unlistLost takes a volume off the lists of nodes whose attachment someone else has deleted.
func unlistLost(w *sim.World, volume string) {
	attachments := api.AttachmentsOf(w, volume)
	for _, node := range api.Nodes.List(w, "") {
		if len(node.Status.VolumesAttached) == 0 ||
			slices.ContainsFunc(attachments, func(a *storagev1.VolumeAttachment) bool {
				return a.Spec.NodeName == node.Name && a.DeletionTimestamp == nil
			}) {
			continue
		}
		lost := storagev1.VolumeAttachmentSpec{NodeName: node.Name, Source: storagev1.VolumeAttachmentSource{PersistentVolumeName: &volume}}
		if report(w, &storagev1.VolumeAttachment{Spec: lost}, false) {
			w.Tell(model.Minor, model.RefOf(node), "attach.reported", "node", node.Name)
		}
	}
}
