package machine

import (
	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

// Affliction is something wrong with a Pod's program, which every new run has too.
type Affliction string

// The afflictions.
const (
	CrashesAlways  Affliction = "crashes"
	FailsReadiness Affliction = "unready"
	StartsSlowly   Affliction = "slow"
	IgnoresTerm    Affliction = "deaf"
	LeaksMemory    Affliction = "leaks"
	BurnsCPU       Affliction = "burns"
	Answers500     Affliction = "broken"
	// Hangs alone is of one run only.
	Hangs Affliction = "hangs"
)

// SlowStart is how much longer a container takes to start under StartsSlowly.
const SlowStart = model.Minute

type afflicted struct {
	container string
	// run is the ID of the run that there was at the time.
	run   string
	cause sim.Cause
}

var afflictions = sim.NewTable[afflicted]()

// Afflict makes a Pod's container misbehave until it is relieved.
func Afflict(w *sim.World, podKey, container string, affliction Affliction) {
	c, _ := ContainerOf(w, podKey, container)
	afflictions.Set(w, podKey+"/"+string(affliction), afflicted{container, c.ID, w.Cause()})
	if c.Running && affliction == Hangs {
		c.freeze(w, Never)
	}
	applyAfflictions(w, podKey+"/"+container)
}

// Relieve ends an affliction.
func Relieve(w *sim.World, podKey string, affliction Affliction) {
	key := podKey + "/" + string(affliction)
	c, found := ContainerOf(w, podKey, afflictions.At(w, key).container)
	if found && c.suffers(w, affliction) {
		c.relief = relief{affliction, w.Now(), w.Cause()}
		containers.Set(w, c.id, c)
	}
	held := c.Running && c.suffers(w, affliction) && (affliction == Hangs || affliction == StartsSlowly && !c.suffers(w, Hangs))
	if afflictions.Delete(w, key); held {
		c.freeze(w, 0)
		c.armBy(w, w.Now()+model.Millisecond)
	}
	if c.Running {
		applyAfflictions(w, c.id)
	}
}

// StillHangs reports whether the run of a Pod that was made to hang has not ended.
func StillHangs(w *sim.World, podKey string) bool {
	c, _ := ContainerOf(w, podKey, afflictions.At(w, podKey+"/"+string(Hangs)).container)
	return c.Running && c.suffers(w, Hangs)
}

// applyAfflictions has a running container use what its afflictions have it use.
func applyAfflictions(w *sim.World, id string) {
	c := containers.At(w, id)
	if !c.Running {
		return
	}
	if c.burning = 0; c.suffers(w, BurnsCPU) {
		c.burning = hosts.At(w, c.host).cores
	}
	if !c.suffers(w, LeaksMemory) {
		c.leaked = 0
	}
	c.store(w)
	c.keepGrowing(w)
}

func (c Container) freeze(w *sim.World, until model.Time) {
	r := runtimes.At(w, c.id)
	r.box.Frozen = until
	runtimes.Set(w, c.id, r)
}

// hangs reports whether a fault keeps the container's own processes from running.
func (c Container) hangs(w *sim.World) bool {
	return runtimes.At(w, c.id).box.Frozen > max(w.Now(), c.StartedAt+model.Millisecond)
}

func (c Container) suffers(w *sim.World, affliction Affliction) bool {
	if afflictions.Len(w) == 0 {
		return false
	}
	found, present := afflictions.Get(w, c.podKey+"/"+string(affliction))
	return present && found.container == c.Name && (affliction != Hangs || found.run == c.ID)
}

// blame makes an affliction the cause of the present step, and reports whether the container has it.
func (c Container) blame(w *sim.World, affliction Affliction) bool {
	suffers := c.suffers(w, affliction)
	if suffers {
		w.Blame(afflictions.At(w, c.podKey+"/"+string(affliction)).cause)
	}
	return suffers
}

// causeOf is what gave the container an affliction, if it has it.
func (c Container) causeOf(w *sim.World, affliction Affliction) sim.Cause {
	if !c.suffers(w, affliction) {
		return sim.Cause{}
	}
	return afflictions.At(w, c.podKey+"/"+string(affliction)).cause
}

// failsReadiness goes by what is asked, not by who asks: a liveness probe that asks the same fails too.
func (c Container) failsReadiness(w *sim.World, request Request) bool {
	return request == c.launch.Readiness && c.blame(w, FailsReadiness)
}
