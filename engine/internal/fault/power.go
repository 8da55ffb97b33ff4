package fault

import (
	"fmt"
	"slices"

	"github.com/kubestep/kubestep/engine/internal/kubelet"
	"github.com/kubestep/kubestep/engine/internal/machine"
	"github.com/kubestep/kubestep/engine/internal/sim"
)

const poweredOff = "power-off"

// machines are the node that a fault is on, or those of its zone.
func (t target) machines() []string {
	if t.nodes == nil {
		return []string{t.Name}
	}
	return t.nodes
}

func powerOff(w *sim.World, t target) error {
	for _, name := range t.machines() {
		if machine.HostNamed(w, name).Powered {
			machine.PowerOff(w, name)
		}
	}
	return nil
}

// powerOn leaves off the machines that another fault keeps so.
func powerOn(w *sim.World, t target) {
	for _, name := range t.machines() {
		keepsOff := func(f activeFault) bool {
			return f.Name == poweredOff && f.Target.Name == name || slices.Contains(f.Nodes, name)
		}
		if !slices.ContainsFunc(active.Values(w, ""), keepsOff) {
			machine.PowerOn(w, name)
		}
	}
}

func reboot(w *sim.World, t target) error {
	if !machine.HostNamed(w, t.Name).Powered {
		return fmt.Errorf("%s is off, so it cannot reboot; power it on instead", t.Ref)
	}
	machine.PowerOff(w, t.Name)
	machine.PowerOn(w, t.Name)
	return nil
}

func cutOff(w *sim.World, t target) error {
	if machine.HostNamed(w, t.Name).KubeletUp {
		w.NoteSilence(sim.Heartbeat(t.Name))
	}
	machine.SetCutOff(w, t.Name, true)
	kubelet.LinkChanged(w, t.Name)
	return nil
}

func mendLink(w *sim.World, t target) {
	machine.SetCutOff(w, t.Name, false)
	kubelet.LinkChanged(w, t.Name)
}
