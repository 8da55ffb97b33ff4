package machine

import (
	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

// What is here tells "why" which fault or cure lies behind a step. No decision may rest on it.

// relief is the end of an affliction.
type relief struct {
	of    Affliction
	at    model.Time
	cause sim.Cause
}

// Relief is what has last cured the run, if that was at the given time or later.
func (c Container) Relief(since model.Time) sim.Cause {
	if c.relief.at < since {
		return sim.Cause{}
	}
	return c.relief.cause
}

// Deafness is the fault that keeps the run from heeding SIGTERM, if there is one.
func (c Container) Deafness(w *sim.World) sim.Cause {
	if c.suffers(w, IgnoresTerm) {
		return c.causeOf(w, IgnoresTerm)
	}
	return c.causeOf(w, Hangs)
}

// delay is what has a run not listening yet: a slow start that it began with, the cure of one, or else its start itself.
func (c Container) delay(w *sim.World) sim.Cause {
	if slow := afflictions.At(w, c.podKey+"/"+string(StartsSlowly)); slow.container == c.Name && slow.run != c.ID {
		return slow.cause
	} else if c.relief.of == StartsSlowly && c.relief.at <= c.StartedAt+SlowStart {
		return c.relief.cause
	}
	return c.started
}

// Interruption is what has last ended or restarted a container of a Pod.
func Interruption(w *sim.World, podKey string) (cause sim.Cause) {
	for _, c := range containers.Scan(w, podKey+"/") {
		if !c.Running && c.ExitCode != 0 {
			return c.Ended
		} else if c.Restarts > 0 {
			cause = c.started
		}
	}
	return cause
}

// BlameAffliction blames an affliction of any running container of a machine or of a Pod, which its key names.
func BlameAffliction(w *sim.World, place string, affliction Affliction) {
	w.Blame(afflictionIn(w, place, affliction))
}

func afflictionIn(w *sim.World, place string, affliction Affliction) sim.Cause {
	if afflictions.Len(w) > 0 {
		for _, c := range containers.Scan(w, place+"/") {
			if c.Running && c.suffers(w, affliction) {
				return c.causeOf(w, affliction)
			}
		}
	}
	return sim.Cause{}
}

// BlameRelief blames the cure of a Pod's affliction, if that was at the given time or later.
func BlameRelief(w *sim.World, podKey string, affliction Affliction, since model.Time) {
	for _, c := range containers.Scan(w, podKey+"/") {
		if c.relief.of == affliction {
			w.Blame(c.Relief(since))
		}
	}
}

// Crowding is the fault that takes the CPU of the server's machine, if there is one.
func (s Server) Crowding(w *sim.World) sim.Cause {
	if c, found := containers.Get(w, s.id); found {
		return afflictionIn(w, c.host, BurnsCPU)
	}
	return sim.Cause{}
}

// Mending is why a server that has just failed its clients no longer does: a cure since the given time, or else its start.
func (s Server) Mending(w *sim.World, since model.Time) sim.Cause {
	c, found := containers.Get(w, s.id)
	if !found {
		return sim.Cause{}
	} else if c.relief.at >= since {
		return c.relief.cause
	}
	for _, neighbour := range containers.Scan(w, c.host+"/") {
		if neighbour.relief.of == BurnsCPU && neighbour.relief.at >= since {
			return neighbour.relief.cause
		}
	}
	if w.Now()-c.StartedAt <= 2*SlowStart {
		return c.started
	}
	return sim.Cause{}
}
