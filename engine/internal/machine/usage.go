package machine

import (
	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

// Usage is what is in use now: CPU in millicores, memory and disk in bytes.
type Usage struct{ CPU, Memory, Disk int64 }

// UsageOf is what a container uses. Its disk is what it has written outside its mounts; VolumeSize tells the rest.
func UsageOf(w *sim.World, c Container) Usage {
	usage := Usage{Disk: VolumeSize(w, c.layer())}
	if c.Running {
		usage.CPU, usage.Memory = c.program.cpu, c.program.memory
	}
	return usage
}

// HostUsage adds up a machine's containers, the files of its Pods and host paths, and its ballast. Images are left out.
func HostUsage(w *sim.World, host string) Usage {
	total := hosts.At(w, host).Ballast
	total.Disk += VolumeSize(w, Volume(host))
	for _, c := range containers.Scan(w, host+"/") {
		if c.Running {
			total.CPU += c.program.cpu
			total.Memory += c.program.memory
		}
	}
	return total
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
