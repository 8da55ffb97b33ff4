package lab

import (
	"slices"

	"github.com/kubestep/kubestep/engine/model"
)

// phases lists those of the step that has just been taken, if any has.
func (l *Lab) phases() []model.Phase {
	now := l.Cluster().Now()
	if step := l.history.LastMajor(now); step != nil && step.At == now {
		return step.Phases()
	}
	return []model.Phase{model.WholeStep}
}

// moved notes that the present is another, and how much of its step is shown.
func (l *Lab) moved(phase model.Phase) {
	l.phase, l.opening, l.atRest = phase, false, false
	l.journey, l.stale = nil, true
}

// Seek goes to a moment.
func (l *Lab) Seek(to model.Moment) {
	l.history.Seek(to)
	l.moved(model.WholeStep)
}

// Step shows the next phase of a scheduling cycle, or goes to the next major step.
// If none is coming, it lets the bookkeeping finish and leaves the clock alone.
func (l *Lab) Step() {
	if l.revealPhase() {
		return
	}
	next := l.history.Ahead()
	if next != nil {
		l.arriveAt(next)
	}
	l.atRest, l.stale = next == nil || next.Weight != model.Major, true
}

func (l *Lab) revealPhase() bool {
	if l.phase == model.WholeStep {
		return false
	}
	phases := l.phases()
	l.moved(phases[slices.Index(phases, l.phase)+1])
	return true
}

func (l *Lab) arriveAt(step *model.Step) {
	l.history.Seek(step.At)
	l.moved(step.Phases()[0])
}

// Back undoes a Step. From a command it goes to just before it, however long ago the step before that was.
func (l *Lab) Back() {
	phases := l.phases()
	if at := slices.Index(phases, l.phase); at > 0 {
		l.moved(phases[at-1])
		return
	}
	now := l.Cluster().Now()
	target := l.history.LastMajor(now)
	if target != nil && !l.atRest && now.Time-target.At.Time < model.Second {
		before := model.Moment{Time: target.At.Time, Steps: target.At.Steps - 1}
		if target.Command != nil {
			l.Seek(before)
			return
		}
		target = l.history.LastMajor(before)
	}
	if target == nil {
		l.Seek(model.Moment{})
	} else {
		l.Seek(target.At)
	}
}

// Skip goes to the end of a wait, and on to the step that this brings at once.
// With no time given, it is the soonest wait that is more than a moment long.
func (l *Lab) Skip(due model.Time) {
	waits, now := l.Cluster().Waits(), l.Cluster().Now().Time
	if len(waits) == 0 {
		return
	}
	if due <= now {
		due = waits[max(slices.IndexFunc(waits, func(wait model.Wait) bool { return wait.Due-now > model.Second }), 0)].Due
	}
	l.Seek(model.Moment{Time: due})
	if next := l.history.Ahead(); next != nil && next.At.Time-due <= model.Second {
		l.arriveAt(next)
	} else {
		l.Seek(model.EndOf(due))
	}
	l.holdForReading()
}
