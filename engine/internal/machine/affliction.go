package machine

import "github.com/kubestep/kubestep/engine/internal/sim"

// Affliction is something wrong with a Pod's program, which every new run has too.
type Affliction string

// The afflictions.
const (
	CrashesAlways  Affliction = "crashes"
	FailsReadiness Affliction = "unready"
)

type afflicted struct {
	container string
	cause     sim.Cause
}

var afflictions = sim.NewTable[afflicted]()

// Afflict makes a Pod's container misbehave until it is relieved.
func Afflict(w *sim.World, podKey, container string, affliction Affliction) {
	afflictions.Set(w, podKey+"/"+string(affliction), afflicted{container: container, cause: w.Cause()})
}

// Relieve ends an affliction.
func Relieve(w *sim.World, podKey string, affliction Affliction) {
	afflictions.Delete(w, podKey+"/"+string(affliction))
}

func (c Container) affliction(w *sim.World, affliction Affliction) (sim.Cause, bool) {
	found, present := afflictions.Get(w, c.podKey+"/"+string(affliction))
	return found.cause, present && found.container == c.Name
}
