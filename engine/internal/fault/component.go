package fault

import (
	"github.com/kubestep/kubestep/engine/internal/drain"
	"github.com/kubestep/kubestep/engine/internal/kubelet"
	"github.com/kubestep/kubestep/engine/internal/machine"
	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

const stop = "stop"

// stopComponent stops one actor or, with the API server, all: each loses its leader's lease and exits, with all that it remembers.
func stopComponent(w *sim.World, t target) error {
	for _, actor := range t.actors {
		w.Suspend(model.Actor{Name: actor.Name})
		w.NoteSilence(actor.Name)
		if actor.Stop != nil {
			actor.Stop(w)
		}
	}
	if t.Name == model.APIServer {
		t.tell(w, "stop.api")
		setAPIStopped(w, true)
		drain.Interrupt(w)
	}
	return nil
}

func startComponent(w *sim.World, t target) {
	if t.Name == model.APIServer {
		setAPIStopped(w, false)
	}
	for _, actor := range t.actors {
		if (!machine.APIStopped(w) || outlivesAPI(actor)) && !Afflicts(w, model.Ref{Kind: model.ComponentKind, Name: actor.Name}) {
			w.Resume(model.Actor{Name: actor.Name})
			w.EndSilence(actor.Name)
			actor.Start(w)
		}
	}
}

// outlivesAPI is true of metrics-server, which holds no lease.
func outlivesAPI(actor *sim.Actor) bool { return actor.Name == model.MetricsServer }

func setAPIStopped(w *sim.World, stopped bool) {
	machine.SetAPIStopped(w, stopped)
	for _, host := range machine.HostNames(w) {
		kubelet.LinkChanged(w, host)
	}
}
