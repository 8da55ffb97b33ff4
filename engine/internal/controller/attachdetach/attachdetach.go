// Package attachdetach is the controller that has each volume attached to the nodes whose Pods use it, and to no others.
// It writes VolumeAttachments, and the attached volumes in a Node's status.
package attachdetach

import (
	"cmp"
	"maps"
	"slices"

	v1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"

	"github.com/kubestep/kubestep/engine/internal/api"
	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

var (
	// Actor is the attach/detach controller. Its keys are names of PersistentVolumes.
	Actor = sim.Actor{Name: model.AttachDetach, Watch: watch, Act: act, Start: start}

	self   = model.Actor{Name: model.AttachDetach}
	events = api.Recorder{Component: "attachdetach-controller"}
)

// memo is what the controller remembers of one volume on one node.
type memo struct {
	device v1.UniqueVolumeName
	// complaint is the last thing that it told the node's Pods, which it does not repeat.
	complaint string
	// deadline is when it stops waiting for the node to unmount the volume. It is 0 while the volume is wanted there.
	deadline model.Time
	// stranded is set if the Node was deleted while it had the volume mounted.
	stranded bool
}

// memos are keyed by volume, a slash and node.
var memos = sim.NewTable[memo]()

func watch(w *sim.World, change model.Change) {
	switch change.Ref.Kind {
	case "Pod":
		before, after, _ := api.Pods.Changed(change)
		if nodeNeeding(before) != nodeNeeding(after) {
			wakeFor(w, before)
			wakeFor(w, after)
		}
	case "PersistentVolumeClaim":
		before, after, _ := api.Claims.Changed(change)
		wake(w, api.BoundVolume(w, before))
		wake(w, api.BoundVolume(w, after))
	case "PersistentVolume":
		if before, after, _ := api.PersistentVolumes.Changed(change); before == nil || after == nil {
			wake(w, cmp.Or(before, after))
		}
	case "VolumeAttachment":
		before, after, _ := api.Attachments.Changed(change)
		w.Wake(self, api.AttachedVolume(cmp.Or(after, before)))
	case "Node":
		watchNode(w, change)
	}
}

func watchNode(w *sim.World, change model.Change) {
	before, after, _ := api.Nodes.Changed(change)
	if before != nil && after != nil && api.Readiness(before) == api.Readiness(after) && api.IsOutOfService(before) == api.IsOutOfService(after) &&
		slices.Equal(before.Status.VolumesInUse, after.Status.VolumesInUse) && slices.Equal(before.Status.VolumesAttached, after.Status.VolumesAttached) {
		return
	}
	for _, a := range api.AttachmentsOn(w, change.Ref.Name) {
		note := memos.At(w, memoKey(a))
		note.stranded = after == nil && isMounted(w, a, before)
		memos.Set(w, memoKey(a), note)
		w.Wake(self, api.AttachedVolume(a))
	}
	if before == nil {
		for _, pod := range api.UnfinishedPodsOn(w, after.Name) {
			wakeFor(w, pod)
		}
	}
}

func memoKey(a *storagev1.VolumeAttachment) string {
	return api.AttachedVolume(a) + "/" + a.Spec.NodeName
}

func wakeFor(w *sim.World, pod *v1.Pod) {
	for _, key := range api.ClaimKeys(pod) {
		wake(w, api.BoundVolume(w, api.Claims.Get(w, key)))
	}
}

func wake(w *sim.World, pv *v1.PersistentVolume) {
	if api.DeviceName(pv) != "" {
		w.Wake(self, pv.Name)
	}
}

// start begins every wait anew, as they were only in memory.
func start(w *sim.World) {
	for _, key := range memos.Keys(w, "") {
		memos.Delete(w, key)
	}
	for _, pv := range api.PersistentVolumes.All(w) {
		wake(w, pv)
	}
	for _, a := range api.Attachments.All(w) {
		w.Wake(self, api.AttachedVolume(a))
	}
}

// nodeNeeding is the node on which a Pod, which may be nil, needs its volumes. It is empty if there is none.
func nodeNeeding(pod *v1.Pod) string {
	if pod == nil || api.IsTerminal(pod) {
		return ""
	}
	runs := func(status v1.ContainerStatus) bool { return status.State.Running != nil }
	if pod.DeletionTimestamp != nil && !slices.ContainsFunc(pod.Status.ContainerStatuses, runs) && !slices.ContainsFunc(pod.Status.InitContainerStatuses, runs) {
		return ""
	}
	return pod.Spec.NodeName
}

// users holds the Pods that need a volume, by node.
type users map[string][]*v1.Pod

func usersOf(w *sim.World, name string) users {
	found := users{}
	for _, claim := range api.ClaimsNaming(w, name) {
		if api.DeviceName(api.BoundVolume(w, claim)) == "" {
			continue
		}
		for _, pod := range api.PodsUsing(w, api.Key(claim)) {
			if node := nodeNeeding(pod); node != "" {
				found[node] = append(found[node], pod)
			}
		}
	}
	return found
}

func act(w *sim.World, work sim.Work) {
	wanted, involved := usersOf(w, work.Key), map[string]bool{}
	for _, a := range api.AttachmentsOf(w, work.Key) {
		involved[memoKey(a)] = true
		if pods := wanted[a.Spec.NodeName]; pods != nil {
			confirm(w, a, pods)
		} else if a.DeletionTimestamp == nil {
			detach(w, a)
		}
	}
	unlistLost(w, work.Key)
	for _, node := range slices.Sorted(maps.Keys(wanted)) {
		if key := work.Key + "/" + node; !involved[key] && api.Nodes.Get(w, node) != nil {
			involved[key] = true
			attach(w, api.PersistentVolumes.Get(w, work.Key), node, wanted)
		}
	}
	for _, key := range memos.Keys(w, work.Key+"/") {
		if !involved[key] {
			memos.Delete(w, key)
			w.Cancel(patienceFor(key))
		}
	}
}

// report puts a volume on its node's list of those attached, which the kubelet waits for, or takes it off. It tells whether that was news.
func report(w *sim.World, a *storagev1.VolumeAttachment, attached bool) bool {
	node, entry := api.Nodes.Get(w, a.Spec.NodeName), v1.AttachedVolume{Name: deviceOf(w, a)}
	if node == nil || slices.Contains(node.Status.VolumesAttached, entry) == attached {
		return false
	}
	list := slices.DeleteFunc(slices.Clone(node.Status.VolumesAttached), func(other v1.AttachedVolume) bool { return other == entry })
	if attached {
		list = append(list, entry)
	}
	api.Nodes.Update(w, node, func(next *v1.Node) { next.Status.VolumesAttached = list })
	return true
}

// deviceOf is what a node's status calls an attachment's volume, even if the PersistentVolume has been forced out since.
func deviceOf(w *sim.World, a *storagev1.VolumeAttachment) v1.UniqueVolumeName {
	return cmp.Or(api.DeviceName(api.PersistentVolumes.Get(w, api.AttachedVolume(a))), memos.At(w, memoKey(a)).device)
}
