// Package machine is what really runs: hosts, images, sandboxes and processes.
// It knows nothing of the API; only a kubelet carries news between the two.
package machine

import (
	"fmt"

	v1 "k8s.io/api/core/v1"

	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

// Host is the machine behind a node.
type Host struct {
	Name        string
	Capacity    v1.ResourceList
	Allocatable v1.ResourceList
	Powered     bool
	// KubeletUp is false while the machine is off or still booting.
	KubeletUp bool
	Boots     int
	// Ballast is what SetBallast has put on the machine.
	Ballast Usage

	// cores and memory are its capacity, in millicores and bytes.
	cores, memory int64
	number        int
	lastIP        int
	pullsDone     model.Time
	usageWork     sim.Work
	usagePeriod   model.Time
}

const (
	bootTime = 5 * model.Second
	// relistPeriod is how often the kubelet asks the runtime what changed (the PLEG).
	relistPeriod = model.Second

	// Booted is the purpose of the kubelet's work when its machine has come up.
	Booted = "booted"
)

var hosts = sim.NewTable[Host]()

// HostNamed returns a machine, or the zero Host if there is none.
func HostNamed(w *sim.World, name string) Host { return hosts.At(w, name) }

// Provision makes sure that a machine of this size exists, and reports whether it is new. A new one is off.
func Provision(w *sim.World, name string, capacity, allocatable v1.ResourceList) bool {
	host, found := hosts.Get(w, name)
	if !found {
		host = Host{Name: name, number: hosts.Len(w) + 1}
	}
	host.Capacity, host.Allocatable = capacity, allocatable
	host.cores, host.memory = max(capacity.Cpu().MilliValue(), 1), capacity.Memory().Value()
	hosts.Set(w, name, host)
	addresses.Set(w, host.IP(), name)
	return !found
}

// PowerOn boots a machine. Its kubelet starts when that is done.
func PowerOn(w *sim.World, name string) {
	host := hosts.At(w, name)
	host.Powered = true
	host.Boots++
	hosts.Set(w, name, host)
	w.ArmShown(sim.Work{Actor: KubeletOf(name), Purpose: Booted}, w.Now()+bootTime, model.Ref{Kind: "Node", Name: name}, "boot")
}

// KubeletStarted records that a machine's kubelet is running.
func KubeletStarted(w *sim.World, name string) {
	host := hosts.At(w, name)
	host.KubeletUp = true
	hosts.Set(w, name, host)
	w.EndSilence(sim.Heartbeat(name))
}

// KubeletStopped ends a machine's kubelet with all its work. The containers run on.
func KubeletStopped(w *sim.World, name string) {
	host := hosts.At(w, name)
	host.KubeletUp = false
	hosts.Set(w, name, host)
	w.CancelActor(KubeletOf(name))
	w.NoteSilence(sim.Heartbeat(name))
}

// PowerOff stops everything on a machine at once, and tells nobody.
func PowerOff(w *sim.World, name string) {
	KubeletStopped(w, name)
	host := hosts.At(w, name)
	host.Powered, host.pullsDone = false, 0
	hosts.Set(w, name, host)
	for _, container := range containers.Values(w, name+"/") {
		if container.Running {
			// The runtime finds these after the next boot, and cannot tell how they ended.
			finish(w, container.id, 255, "Unknown")
		}
	}
	for _, key := range sandboxes.Keys(w, name+"/") {
		StopSandbox(w, key)
	}
}

// KubeletOf is the kubelet on a machine.
func KubeletOf(host string) model.Actor { return model.Actor{Name: model.Kubelet, Node: host} }

// Relist has the kubelet look at a Pod when it next asks the runtime what changed.
func Relist(w *sim.World, host, podKey string) {
	if !hosts.At(w, host).KubeletUp {
		return
	}
	phase := w.Jitter(relistPeriod, "relist", host)
	w.WakeIn(KubeletOf(host), podKey, relistPeriod-(w.Now()+phase)%relistPeriod)
}

// IP is the machine's own address.
func (h Host) IP() string {
	return "10.0." + sim.Number(h.number/200) + "." + sim.Number(10+h.number%200)
}

// HostNames lists every machine, whether or not it has a Node.
func HostNames(w *sim.World) []string { return hosts.Keys(w, "") }

// PodCIDR is the range that the machine's Pods take their addresses from.
func (h Host) PodCIDR() string { return h.podIP(0) + "/24" }

func (h Host) podIP(last int) string {
	return fmt.Sprintf("10.%d.%d.%d", (244+h.number/256)%256, h.number%256, last)
}

// Facts says what is true of a machine.
func Facts(w *sim.World, name string) model.Machine {
	host, usage := hosts.At(w, name), hosts.At(w, name).inUse(w)
	return model.Machine{Powered: host.Powered, KubeletUp: host.KubeletUp, CutOff: IsCutOff(w, name), CPU: usage.CPU, Memory: usage.Memory}
}
