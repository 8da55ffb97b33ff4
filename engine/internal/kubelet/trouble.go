package kubelet

import (
	"github.com/kubestep/kubestep/engine/internal/machine"
	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

// Trouble is something wrong with what a kubelet relies on in its machine.
type Trouble string

// The troubles.
const (
	// CNIFails is a network plugin that gives no sandbox an address.
	CNIFails Trouble = "cni-fails"
	// CNIMissing is a runtime with no network plugin configured.
	CNIMissing Trouble = "cni-missing"
	// MountsFail keeps any new volume from being mounted.
	MountsFail Trouble = "mounts-fail"
	// Disabled keeps the kubelet itself from running, across reboots too.
	Disabled Trouble = "disabled"
)

const startUpTime = model.Second

// troubles holds what began each trouble that lasts, and mendings what ended the others.
var troubles, mendings = sim.NewTable[sim.Cause](), sim.NewTable[sim.Cause]()

// Break starts a trouble on a machine.
func Break(w *sim.World, host string, trouble Trouble) {
	troubles.Set(w, host+"/"+string(trouble), w.Cause())
	reviewSoon(w, host)
	if trouble == Disabled && machine.HostNamed(w, host).KubeletUp {
		machine.KubeletStopped(w, host)
	}
}

// Mend ends a trouble.
func Mend(w *sim.World, host string, trouble Trouble) {
	troubles.Delete(w, host+"/"+string(trouble))
	mendings.Set(w, host+"/"+string(trouble), w.Cause())
	reviewSoon(w, host)
	start := sim.Work{Actor: machine.KubeletOf(host), Purpose: machine.Booted}
	if trouble == Disabled && machine.HostNamed(w, host).Powered && w.Armed(start) == nil {
		w.ArmShown(start, w.Now()+startUpTime, nodeRef(host), "boot")
	}
}

// Has reports whether a machine has a trouble.
func Has(w *sim.World, host string, trouble Trouble) bool {
	return troubles.Has(w, host+"/"+string(trouble))
}

// runsInto is Has for a step that the trouble then decides.
func runsInto(w *sim.World, host string, trouble Trouble) bool {
	cause, found := troubles.Get(w, host+"/"+string(trouble))
	if found {
		w.Blame(cause)
	}
	return found
}

// runsInto also has the first attempt that gets past a trouble blame its cure.
func (p *podWork) runsInto(trouble Trouble) bool {
	found := runsInto(p.w, p.host, trouble)
	if found {
		p.heldUpBy = trouble
	} else if p.heldUpBy == trouble {
		blameMending(p.w, p.host, trouble)
		// Without a network the volumes have failed too, and may still be backing off.
		if p.volumes.ready {
			p.heldUpBy = ""
		}
	}
	return found
}

func blameMending(w *sim.World, host string, trouble Trouble) {
	w.Blame(mendings.At(w, host+"/"+string(trouble)))
}
