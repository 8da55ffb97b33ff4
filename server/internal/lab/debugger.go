package lab

import (
	"fmt"
	"slices"

	"github.com/kubestep/kubestep/engine"
	"github.com/kubestep/kubestep/engine/model"
	"github.com/kubestep/kubestep/scenarios"
)

const mostBreakpoints = 20

// debugger is the scenario's breakpoints and what it follows, ready to be tested.
type debugger struct {
	matchers []func(*model.Step) bool
	// followed is nil unless Step follows something.
	followed func(*model.Step) bool
	// hit is the breakpoint that has stopped the lab where it stands, and hitBy the step that met it.
	hit   *model.Breakpoint
	hitBy *model.Step
	// lookedAt is the second in which the lesson's conditions were last checked.
	lookedAt model.Time
}

func debuggerOf(scenario scenarios.Scenario) (d debugger, err error) {
	if len(scenario.Breakpoints) > mostBreakpoints {
		return d, fmt.Errorf("a lab has at most %d breakpoints", mostBreakpoints)
	}
	for _, breakpoint := range scenario.Breakpoints {
		matches, err := engine.Matcher(breakpoint)
		if err != nil {
			return d, err
		}
		d.matchers = append(d.matchers, matches)
	}
	if scenario.Follow != (model.Breakpoint{}) {
		d.followed, err = engine.Matcher(scenario.Follow)
	}
	return d, err
}

// SetBreakpoint adds a breakpoint, or takes it away.
func (l *Lab) SetBreakpoint(breakpoint model.Breakpoint, on bool) error {
	scenario := l.scenario
	scenario.Breakpoints = slices.DeleteFunc(slices.Clone(scenario.Breakpoints), func(b model.Breakpoint) bool { return b == breakpoint })
	if on {
		scenario.Breakpoints = append(scenario.Breakpoints, breakpoint)
	}
	return l.debug(scenario)
}

// Follow has Step and Back stop only at the steps that a breakpoint picks, or with the zero one at all.
func (l *Lab) Follow(what model.Breakpoint) error {
	scenario := l.scenario
	scenario.Follow = what
	return l.debug(scenario)
}

func (l *Lab) debug(scenario scenarios.Scenario) error {
	d, err := debuggerOf(scenario)
	if err == nil {
		err = l.store.SaveScenario(l.id, scenario)
	}
	if err == nil {
		d.hit, d.hitBy = l.hit, l.hitBy
		l.scenario, l.debugger, l.atRest, l.stale = scenario, d, false, true
	}
	return err
}

// stopsFor pauses the lab if the step that has just been taken finishes a lesson's beat, or meets a breakpoint.
func (l *Lab) stopsFor(step *model.Step) bool {
	// What changes with no kept step, such as a count of requests, is looked at once a second.
	if second := step.At.Time / model.Second; step.Weight != model.Routine || second != l.lookedAt {
		if l.lookedAt = second; l.finishesBeat() {
			return true
		}
	}
	at := slices.IndexFunc(l.matchers, func(matches func(*model.Step) bool) bool { return l.picks(matches, step) })
	if at < 0 {
		return false
	}
	l.moved(l.stopsIn(step)[0])
	l.Pause()
	l.hit, l.hitBy = new(l.scenario.Breakpoints[at]), step
	return true
}

// take takes the next step by a moment, if there is one, and reports whether the lab has stopped.
// It may stop with no step, where time alone finishes a beat.
func (l *Lab) take(until model.Moment) (step *model.Step, stopped bool) {
	for _, due := range l.dues {
		if step == nil && l.Cluster().Now().Time < due && due <= until.Time {
			if step = l.history.Step(model.Moment{Time: due}); step == nil && l.finishesBeat() {
				return nil, true
			}
		}
	}
	if step == nil {
		step = l.history.Step(until)
	}
	return step, step != nil && l.stopsFor(step)
}

// proceed goes forward to a moment, and reports whether nothing has stopped it on the way.
func (l *Lab) proceed(to model.Moment) bool {
	for len(l.matchers)+len(l.checks) > 0 {
		if step, stopped := l.take(to); stopped {
			return false
		} else if step == nil {
			break
		}
	}
	l.Seek(to)
	return true
}
