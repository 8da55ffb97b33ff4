package machine

import (
	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

// Usage is what is in use now: CPU in millicores, memory and disk in bytes.
type Usage struct{ CPU, Memory, Disk int64 }

// UsageOf is what a container uses. Its disk is what it has written outside its mounts; VolumeSize tells the rest.
func UsageOf(w *sim.World, c Container) Usage {
	if c.setting == nil || !containers.Has(w, c.id) {
		return Usage{}
	}
	c = containers.At(w, c.id)
	return Usage{CPU: c.share(w, c.counted.cpu), Memory: c.counted.memory, Disk: VolumeSize(w, c.layer)}
}

// HostUsage adds up a machine's containers, the files of its Pods and host paths, and its ballast. Images are left out.
func HostUsage(w *sim.World, name string) Usage {
	usage := hosts.At(w, name).inUse(w)
	usage.Disk += VolumeSize(w, Volume(name))
	return usage
}

// inUse leaves out the files, which take longer to add up.
func (h Host) inUse(w *sim.World) Usage {
	total := loads.At(w, h.Name)
	return Usage{CPU: min(total.cpu, h.cores), Memory: total.memory + h.Ballast.Memory, Disk: h.Ballast.Disk}
}

// SetBallast has something outside all Pods take up a machine's memory and disk. It never causes an OOM kill.
func SetBallast(w *sim.World, name string, memory, disk int64) {
	host := hosts.At(w, name)
	host.Ballast = Usage{Memory: memory, Disk: disk}
	hosts.Set(w, name, host)
	usageChanged(w, name)
}

// WatchUsage has work of the kubelet's armed, for the next multiple of period, whenever the use of memory or disk changes
// on its machine and the work is not armed already. So an idle machine needs no polling.
func WatchUsage(w *sim.World, work sim.Work, period model.Time) {
	host := hosts.At(w, work.Actor.Node)
	host.usageWork, host.usagePeriod = work, period
	hosts.Set(w, work.Actor.Node, host)
}

func usageChanged(w *sim.World, name string) {
	if host := hosts.At(w, name); host.KubeletUp && host.usagePeriod > 0 && w.Armed(host.usageWork) == nil {
		w.Arm(host.usageWork, w.NextTick(host.usagePeriod))
	}
}
