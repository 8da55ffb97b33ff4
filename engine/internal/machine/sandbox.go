package machine

import (
	"k8s.io/apimachinery/pkg/types"

	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

// Sandbox holds a Pod's network address, and outlives the containers in it.
type Sandbox struct {
	Up bool
	// IP stays after the sandbox is stopped, though the address is free again.
	IP string
	// Attempt counts the Pod's sandboxes from 1.
	Attempt int
}

var (
	sandboxes = sim.NewTable[Sandbox]()
	// addresses maps the IP of each sandbox that is up to its Pod's key.
	addresses = sim.NewTable[string]()
)

// PodKey identifies a Pod on a machine.
func PodKey(host string, uid types.UID) string { return host + "/" + string(uid) }

// SandboxOf returns a Pod's latest sandbox, or the zero Sandbox.
func SandboxOf(w *sim.World, podKey string) Sandbox { return sandboxes.At(w, podKey) }

// StartSandbox gives a Pod a new sandbox with the machine's next free address. It fails when there is none.
func StartSandbox(w *sim.World, hostName, podKey string) bool {
	const firstIP, ipCount = 2, 253
	host := hosts.At(w, hostName)
	for range ipCount {
		ip := host.podIP(firstIP + host.lastIP%ipCount)
		host.lastIP++
		if !addresses.Has(w, ip) {
			hosts.Set(w, hostName, host)
			addresses.Set(w, ip, podKey)
			sandboxes.Set(w, podKey, Sandbox{Up: true, IP: ip, Attempt: sandboxes.At(w, podKey).Attempt + 1})
			return true
		}
	}
	return false
}

// StopSandbox frees a Pod's address.
func StopSandbox(w *sim.World, podKey string) {
	if sandbox := sandboxes.At(w, podKey); sandbox.Up {
		addresses.Delete(w, sandbox.IP)
		sandbox.Up = false
		sandboxes.Set(w, podKey, sandbox)
	}
}

// Forget removes every trace of a Pod, killing whatever still runs.
func Forget(w *sim.World, podKey string) {
	for _, container := range containers.Values(w, podKey+"/") {
		w.Cancel(container.work())
		containers.Delete(w, container.key())
	}
	StopSandbox(w, podKey)
	sandboxes.Delete(w, podKey)
}

// PodsOn lists the keys of the Pods that have left anything on a machine.
func PodsOn(w *sim.World, host string) []string { return sandboxes.Keys(w, host+"/") }

// PodAt returns the key of the Pod that holds an address, and whether any does.
func PodAt(w *sim.World, ip string) (string, bool) { return addresses.Get(w, ip) }

// SandboxFacts says what really runs for a Pod.
func SandboxFacts(w *sim.World, podKey string) model.Sandbox {
	sandbox := sandboxes.At(w, podKey)
	facts := model.Sandbox{Up: sandbox.Up, IP: sandbox.IP}
	for _, c := range containers.Scan(w, podKey+"/") {
		facts.Containers = append(facts.Containers, model.Container{
			Name: c.Name, Running: c.Running, ExitCode: c.ExitCode, Restarts: c.Restarts, Assumed: c.program.assumed,
		})
	}
	return facts
}
