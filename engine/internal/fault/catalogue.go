// Package fault is the catalogue of things that can be broken, and the record of those that are.
// Faults act on machines, processes and actors, never on status fields.
package fault

import (
	v1 "k8s.io/api/core/v1"

	"github.com/kubestep/kubestep/engine/internal/kubelet"
	"github.com/kubestep/kubestep/engine/internal/machine"
	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

// entry is a fault with its behaviour. One that has a cure lasts until it is cured.
type entry struct {
	model.Fault
	inject func(w *sim.World, t target) error
	cure   func(w *sim.World, t target)
}

const containerParam = "container"

var catalogue = []entry{
	{model.Fault{Name: "crash", Target: "Pod", Params: []string{containerParam}}, crash, nil},
	{model.Fault{Name: "crash-loop", Target: "Pod", Params: []string{containerParam}}, crashLoop, relieve(machine.CrashesAlways)},
	{model.Fault{Name: "fail-readiness", Target: "Pod", Params: []string{containerParam}}, failReadiness, relieve(machine.FailsReadiness)},
	{model.Fault{Name: hanging, Target: "Pod", Params: []string{containerParam}}, hang, relieve(machine.Hangs)},
	afflicting("slow-start", machine.StartsSlowly),
	afflicting("ignore-term", machine.IgnoresTerm),
	afflicting("leak-memory", machine.LeaksMemory),
	afflicting("burn-cpu", machine.BurnsCPU),
	afflicting("answer-500", machine.Answers500),
	{model.Fault{Name: "lose-sandbox", Target: "Pod"}, loseSandbox, nil},
	{model.Fault{Name: poweredOff, Target: "Node"}, powerOff, powerOn},
	{model.Fault{Name: "cut-off", Target: "Node"}, cutOff, mendLink},
	{model.Fault{Name: "reboot", Target: "Node"}, reboot, nil},
	troubling("stop-kubelet", kubelet.Disabled),
	troubling("break-cni", kubelet.CNIFails),
	troubling("remove-cni", kubelet.CNIMissing),
	troubling("break-mounts", kubelet.MountsFail),
	filling("fill-memory", v1.ResourceMemory, "50Mi"),
	filling("fill-disk", v1.ResourceEphemeralStorage, "500Mi"),
	{model.Fault{Name: "lose-zone", Target: model.ZoneKind}, powerOff, powerOn},
	{model.Fault{Name: "registry-down", Target: model.Registry.Kind}, stopRegistry, startRegistry},
	{model.Fault{Name: stop, Target: model.ComponentKind}, stopComponent, startComponent},
}

// Catalogue lists every fault.
func Catalogue() []model.Fault {
	faults := make([]model.Fault, len(catalogue))
	for i, e := range catalogue {
		faults[i] = e.Fault
		faults[i].Lasts = e.cure != nil
	}
	return faults
}
