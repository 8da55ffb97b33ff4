package fault

import (
	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

const stop = "stop"

func stopComponent(w *sim.World, t target) error {
	w.Suspend(model.Actor{Name: t.Name})
	return nil
}

func startComponent(w *sim.World, t target) {
	w.Resume(model.Actor{Name: t.Name})
	t.actor.Start(w)
}
