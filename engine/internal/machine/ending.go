package machine

import (
	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

// Ending is how the processes of a Pod came to stop. A time is 0 until it has come.
type Ending struct {
	Signalled, Closed, Ended model.Time
	Killed                   bool
}

// endings outlast their Pods, by the Pod's key.
var endings = sim.NewTable[Ending]()

// WatchEnding has a Pod's Ending recorded from now on, until ForgetEnding.
func WatchEnding(w *sim.World, podKey string) {
	if !endings.Has(w, podKey) {
		endings.Set(w, podKey, Ending{})
		noteEnding(w, podKey)
	}
}

// EndingOf returns what has been recorded.
func EndingOf(w *sim.World, podKey string) Ending { return endings.At(w, podKey) }

// ForgetEnding drops the record.
func ForgetEnding(w *sim.World, podKey string) { endings.Delete(w, podKey) }

func noteEnding(w *sim.World, podKey string) {
	ending, watched := endings.Get(w, podKey)
	if !watched || ending.Ended != 0 {
		return
	}
	var signalled, listens, runs, killed bool
	for _, c := range containers.Scan(w, podKey+"/") {
		signalled, listens, runs = signalled || c.terminated, listens || len(c.ports()) > 0, runs || c.Running
		killed = killed || c.FinishedAt == w.Now() && c.ExitCode == killedCode
	}
	mark := func(at *model.Time, holds bool) {
		if holds && *at == 0 {
			*at = w.Now()
		}
	}
	mark(&ending.Signalled, signalled)
	mark(&ending.Closed, !listens)
	mark(&ending.Ended, !runs)
	ending.Killed = killed
	endings.Set(w, podKey, ending)
}
