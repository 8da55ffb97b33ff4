package attachdetach

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	v1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubestep/kubestep/engine/internal/api"
	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

func attach(w *sim.World, pv *v1.PersistentVolume, node string, wanted users) {
	key, pod := pv.Name+"/"+node, wanted[node][0]
	manyNodes := slices.Contains(pv.Spec.AccessModes, v1.ReadWriteMany) || slices.Contains(pv.Spec.AccessModes, v1.ReadOnlyMany)
	if others := api.AttachmentsOf(w, pv.Name); len(others) > 0 && !manyNodes {
		holder := others[0].Spec.NodeName
		if memos.At(w, key).complaint == "" {
			w.Tell(model.Major, model.RefOf(pod), "attach.multi", "pod", pod.Name, "node", node, "holder", holder)
			w.Saw(model.RefOf(others[0]))
			complain(w, key, wanted[node], fmt.Sprintf("Multi-Attach error for volume %q %s", pv.Name, heldBy(wanted[holder])))
		}
		return
	}
	err := api.Attachments.Create(w, &storagev1.VolumeAttachment{
		ObjectMeta: metav1.ObjectMeta{Name: fmt.Sprintf("csi-%x", sha256.Sum256([]byte(pv.Spec.CSI.VolumeHandle+pv.Spec.CSI.Driver+node)))},
		Spec: storagev1.VolumeAttachmentSpec{
			Attacher: pv.Spec.CSI.Driver, NodeName: node, Source: storagev1.VolumeAttachmentSource{PersistentVolumeName: new(pv.Name)},
		},
	})
	if err != nil {
		failed(w, pv.Name, wanted[node], err.Error())
		return
	}
	memos.Delete(w, key)
	w.Tell(model.Major, model.RefOf(pod), "attach.requested", "pod", pod.Name, "node", node)
	w.Saw(model.RefOf(pv))
}

func heldBy(pods []*v1.Pod) string {
	if len(pods) == 0 {
		return "Volume is already exclusively attached to one node and can't be attached to another"
	}
	names := make([]string, len(pods))
	for i, pod := range pods {
		names[i] = pod.Name
	}
	return "Volume is already used by pod(s) " + strings.Join(names, ", ")
}

func complain(w *sim.World, key string, pods []*v1.Pod, message string) {
	memos.Set(w, key, memo{complaint: message})
	for _, pod := range pods {
		events.Warn(w, pod, "FailedAttachVolume", message)
	}
}

func failed(w *sim.World, volume string, pods []*v1.Pod, cause string) {
	key, message := volume+"/"+pods[0].Spec.NodeName, fmt.Sprintf("AttachVolume.Attach failed for volume %q : %s", volume, cause)
	if memos.At(w, key).complaint != message {
		w.Tell(model.Major, model.RefOf(pods[0]), "attach.failed", "pod", pods[0].Name, "error", cause)
		complain(w, key, pods, message)
	}
}

// confirm passes on what the driver says of an attachment that is wanted.
func confirm(w *sim.World, a *storagev1.VolumeAttachment, pods []*v1.Pod) {
	note := memos.At(w, memoKey(a))
	note.device, note.deadline = deviceOf(w, a), 0
	memos.Set(w, memoKey(a), note)
	w.Cancel(patienceFor(memoKey(a)))
	if a.Status.AttachError != nil {
		failed(w, api.AttachedVolume(a), pods, a.Status.AttachError.Message)
	}
	attached := a.Status.Attached && a.DeletionTimestamp == nil
	if !report(w, a, attached) {
		return
	}
	w.Tell(model.Minor, model.Ref{Kind: "Node", Name: a.Spec.NodeName}, "attach.reported", "node", a.Spec.NodeName)
	for i := 0; attached && i < len(pods); i++ {
		events.Normal(w, pods[i], "SuccessfulAttachVolume", fmt.Sprintf("AttachVolume.Attach succeeded for volume %q ", api.AttachedVolume(a)))
	}
}
