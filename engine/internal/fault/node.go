package fault

import (
	"github.com/kubestep/kubestep/engine/internal/machine"
	"github.com/kubestep/kubestep/engine/internal/sim"
)

func powerOff(w *sim.World, t target) error {
	machine.PowerOff(w, t.Name)
	return nil
}

func powerOn(w *sim.World, t target) { machine.PowerOn(w, t.Name) }
