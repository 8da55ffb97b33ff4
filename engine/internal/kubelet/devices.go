package kubelet

import (
	"errors"
	"slices"

	v1 "k8s.io/api/core/v1"

	"github.com/kubestep/kubestep/engine/internal/api"
	"github.com/kubestep/kubestep/engine/internal/machine"
	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

const devicesDue = "devices"

// errUnattached is no event: it is for the attach/detach controller to say what holds a disk up.
var errUnattached = awaited{errors.New("the volume is not attached to the node yet")}

// devices holds the attached disks that are mounted, under the key of their Pod. Mounts outlast a kubelet.
var devices = sim.NewTable[v1.UniqueVolumeName]()

// useDevice takes a disk that needs attaching into use, once the Node's status says that it is attached.
func (p *podWork) useDevice(disk *v1.PersistentVolume) error {
	device, node := api.DeviceName(disk), api.Nodes.Get(p.w, p.host)
	if device == "" {
		return nil
	}
	if node == nil || !slices.Contains(node.Status.VolumesAttached, v1.AttachedVolume{Name: device}) {
		return errUnattached
	}
	devices.Set(p.w, p.key+"/"+disk.Name, device)
	p.w.Arm(sim.Work{Actor: machine.KubeletOf(p.host), Purpose: devicesDue}, p.w.Now())
	return nil
}

func releaseDevices(w *sim.World, host, podKey string) {
	for _, key := range devices.Keys(w, podKey+"/") {
		devices.Delete(w, key)
		w.Arm(sim.Work{Actor: machine.KubeletOf(host), Purpose: devicesDue}, w.Now())
	}
}

func devicesInUse(w *sim.World, host string) []v1.UniqueVolumeName {
	inUse := devices.Values(w, host+"/")
	slices.Sort(inUse)
	return slices.Compact(inUse)
}

func reportDevices(w *sim.World, host string) {
	if node, inUse := api.Nodes.Get(w, host), devicesInUse(w, host); node != nil && InTouch(w, host) && !slices.Equal(node.Status.VolumesInUse, inUse) {
		w.Tell(model.Minor, model.RefOf(node), "kubelet.volumesInUse", "node", host)
		api.Nodes.Update(w, node, func(next *v1.Node) { next.Status.VolumesInUse = inUse })
	}
}

// watchAttached wakes the Pods that wait for a disk, when the disks of their node change.
func watchAttached(w *sim.World, before, after *v1.Node) {
	if before == nil || slices.Equal(before.Status.VolumesAttached, after.Status.VolumesAttached) || !InTouch(w, after.Name) {
		return
	}
	for key, known := range workers.Scan(w, after.Name+"/") {
		if known.volumes.obstacle.Message == errUnattached.Error() {
			w.WakeIn(machine.KubeletOf(after.Name), key, noticeDelay)
		}
	}
}
