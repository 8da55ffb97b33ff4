package lab

import (
	"slices"

	"github.com/kubestep/kubestep/engine/model"
)

// phases lists those of the step that has just been taken, if any has.
func (l *Lab) phases() []model.Phase {
	now := l.Cluster().Now()
	if step := l.history.LastMajor(now); step != nil && step.At == now {
		return l.stopsIn(step)
	}
	return []model.Phase{model.WholeStep}
}

// stopsIn lists where Step stops within a step. The last stop shows all of it.
func (l *Lab) stopsIn(step *model.Step) []model.Phase {
	phases := step.Phases(l.allPhases)
	return append(phases[:max(len(phases)-1, 0)], model.WholeStep)
}

// StopAtAllPhases chooses whether Step stops at every phase of scheduling. A cycle that is being shown begins again.
func (l *Lab) StopAtAllPhases(all bool) {
	l.allPhases, l.stale = all, true
	if !l.opening {
		l.phase = l.phases()[0]
	}
}

// moved notes that the present is another, and how much of its step is shown.
func (l *Lab) moved(phase model.Phase) {
	l.phase, l.opening, l.atRest = phase, false, false
	l.journey, l.hit, l.hitBy, l.stale = nil, nil, nil, true
}

// Seek goes to a moment.
func (l *Lab) Seek(to model.Moment) {
	// What came before a challenge would give it away.
	if l.scenario.Concealed() && !l.scenario.Hidden && len(l.scenario.Progress) > 0 && to.Before(l.scenario.Progress[0].Began) {
		to = l.scenario.Progress[0].Began
	}
	l.history.Seek(to)
	l.moved(model.WholeStep)
	l.finishesBeat()
}

// Step shows the next phase of a scheduling cycle, or goes to the next major step.
// If none is coming, it lets the bookkeeping finish and leaves the clock alone.
func (l *Lab) Step() {
	if l.revealPhase() {
		return
	}
	next := l.nextStop()
	if next == nil || l.arriveAt(next) {
		l.atRest, l.hit, l.hitBy, l.stale = next == nil || next.Weight != model.Major, nil, nil, true
	}
}

func (l *Lab) nextStop() *model.Step {
	if l.followed != nil {
		return l.history.AheadOf(l.follows)
	}
	return l.history.Ahead()
}

// lastStop is the latest step by a moment that Step stops at, or nil.
func (l *Lab) lastStop(by model.Moment) *model.Step {
	for _, step := range slices.Backward(l.history.Steps()) {
		if step.Weight == model.Major && !by.Before(step.At) && l.follows(step) {
			return step
		}
	}
	return nil
}

func (l *Lab) revealPhase() bool {
	if l.phase == model.WholeStep {
		return false
	}
	phases := l.phases()
	l.moved(phases[slices.Index(phases, l.phase)+1])
	return true
}

// arriveAt reports whether it has come to the step with no breakpoint met.
func (l *Lab) arriveAt(step *model.Step) bool {
	arrived := l.proceed(step.At)
	if arrived {
		l.phase = l.stopsIn(step)[0]
	}
	return arrived
}

// Back undoes a Step. From a command it goes to just before it, however long ago the step before that was.
func (l *Lab) Back() {
	phases := l.phases()
	if at := slices.Index(phases, l.phase); at > 0 {
		l.moved(phases[at-1])
		return
	}
	now := l.Cluster().Now()
	target := l.lastStop(now)
	if target != nil && !l.atRest && (l.hitBy == nil || l.hitBy.Weight == model.Major) && now.Time-target.At.Time < model.Second {
		before := model.Moment{Time: target.At.Time, Steps: target.At.Steps - 1}
		if target.Command != nil {
			l.Seek(before)
			return
		}
		target = l.lastStop(before)
	}
	if target == nil {
		l.Seek(model.Moment{})
	} else {
		l.Seek(target.At)
	}
}

// Skip goes to the end of a wait, and on to the step that this brings at once.
// With no time given, it is the next wait that is more than a moment long, whether or not it has begun.
func (l *Lab) Skip(due model.Time) {
	if due <= l.Cluster().Now().Time {
		due = l.reachLongWait()
	}
	if due != 0 {
		due = l.settle(due)
	}
	if due == 0 || !l.proceed(model.Moment{Time: due}) {
		return
	}
	if next := l.history.Ahead(); next != nil && next.At.Time-due <= model.Second {
		l.arriveAt(next)
	} else {
		l.proceed(model.EndOf(due))
	}
	l.holdForReading()
}

// settle lets a second of a wait pass, in which a kubelet may still move its countdown, and returns when the wait then ends.
// It returns 0 at a breakpoint.
func (l *Lab) settle(due model.Time) model.Time {
	endsThen := func(wait model.Wait) bool { return wait.Due == due }
	before, soon := l.Cluster().Waits(), l.Cluster().Now().Time+model.Second
	at := slices.IndexFunc(before, endsThen)
	if at < 0 || due <= soon {
		return due
	}
	if !l.proceed(model.EndOf(soon)) {
		return 0
	}
	if after := l.Cluster().Waits(); !slices.ContainsFunc(after, endsThen) {
		for _, wait := range after {
			if wait.Subject == before[at].Subject && wait.For == before[at].For {
				return wait.Due
			}
		}
	}
	return due
}

// reachLongWait takes the steps that follow close on each other, and returns when the soonest long wait ends.
// If there is none, it takes a Step and returns 0.
func (l *Lab) reachLongWait() model.Time {
	// A container's start and the kubelet's noticing it are up to 1.4 s apart, with no wait to show for it.
	const mostSteps, closeBy = 300, 2 * model.Second
	for taken := 0; ; taken++ {
		wait, next := l.soonestLongWait(), l.history.Ahead()
		if next == nil && wait.Due == 0 {
			l.Step()
			return 0
		}
		if next == nil || wait.Due != 0 && next.At.Time >= wait.Due {
			return wait.Due
		}
		switch {
		case taken < mostSteps && next.At.Time-l.Cluster().Now().Time <= closeBy:
			if !l.proceed(next.At) {
				return 0
			}
		// A rollout's deadline is what the cluster waits for only when nothing else comes before it.
		case wait.Due == 0 || wait.For == "deadline":
			l.arriveAt(next)
			return 0
		default:
			return wait.Due
		}
	}
}

// soonestLongWait passes over the waits that end in this very instant. It is the zero Wait if there is none.
func (l *Lab) soonestLongWait() model.Wait {
	for _, wait := range l.Cluster().Waits() {
		if wait.Due-wait.From > model.Second && wait.Due > l.Cluster().Now().Time {
			return wait
		}
	}
	return model.Wait{}
}
