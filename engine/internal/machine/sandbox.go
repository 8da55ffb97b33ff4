package machine

import (
	"k8s.io/apimachinery/pkg/types"

	"github.com/kubestep/kubestep/engine/internal/sim"
)

// Sandbox holds a Pod's network address, and outlives the containers in it.
type Sandbox struct {
	Up bool
	// IP stays after the sandbox is stopped, though the address is free again.
	IP string
	// Attempt counts the Pod's sandboxes from 1.
	Attempt int
	// HostNetwork is set if the IP, and so the ports, are the machine's own.
	HostNetwork bool
}

var (
	sandboxes = sim.NewTable[Sandbox]()
	// addresses maps the IP of each sandbox that is up to its Pod's key, and that of each machine to its name.
	addresses = sim.NewTable[string]()
)

// PodKey identifies a Pod on a machine.
func PodKey(host string, uid types.UID) string { return host + "/" + string(uid) }

// SandboxOf returns a Pod's latest sandbox, or the zero Sandbox.
func SandboxOf(w *sim.World, podKey string) Sandbox { return sandboxes.At(w, podKey) }

// StartSandbox gives a Pod a new sandbox with the machine's next free address. It fails when there is none.
// On the host's network it shares the machine's address and ports instead.
func StartSandbox(w *sim.World, hostName, podKey string, hostNetwork bool) bool {
	const firstIP, ipCount = 2, 253
	host := hosts.At(w, hostName)
	attempt := sandboxes.At(w, podKey).Attempt + 1
	if hostNetwork {
		sandboxes.Set(w, podKey, Sandbox{Up: true, IP: host.IP(), Attempt: attempt, HostNetwork: true})
		return true
	}
	for range ipCount {
		ip := host.podIP(firstIP + host.lastIP%ipCount)
		host.lastIP++
		if !addresses.Has(w, ip) {
			hosts.Set(w, hostName, host)
			addresses.Set(w, ip, podKey)
			sandboxes.Set(w, podKey, Sandbox{Up: true, IP: ip, Attempt: attempt})
			return true
		}
	}
	return false
}

// StopSandbox frees a Pod's address.
func StopSandbox(w *sim.World, podKey string) {
	if sandbox := sandboxes.At(w, podKey); sandbox.Up {
		if !sandbox.HostNetwork {
			addresses.Delete(w, sandbox.IP)
		}
		w.Stir()
		sandbox.Up = false
		sandboxes.Set(w, podKey, sandbox)
	}
}

// LoseSandbox is the death of a Pod's pause container, which takes the others with it (code 137).
// The kubelet learns of it at its next relist.
func LoseSandbox(w *sim.World, host, podKey string) {
	for _, c := range containers.Values(w, podKey+"/") {
		Kill(w, c)
	}
	StopSandbox(w, podKey)
	Relist(w, host, podKey)
}

// Forget removes every trace of a Pod, its own volumes too, killing whatever still runs.
func Forget(w *sim.World, podKey string) {
	for _, c := range containers.Values(w, podKey+"/") {
		if c.Running {
			finish(w, c.id, killedCode, "Error")
		}
		w.CancelKey(c.work("").Actor, c.id)
		containers.Delete(w, c.id)
		journals.Delete(w, c.journal)
		journals.Delete(w, c.journalKey(c.Previous))
		usageChanged(w, c.host)
	}
	for _, name := range jobs.Keys(w, podKey+"/") {
		jobs.Delete(w, name)
	}
	DropVolume(w, Volume(podKey))
	StopSandbox(w, podKey)
	sandboxes.Delete(w, podKey)
}
