package lab

import (
	"github.com/kubestep/kubestep/engine/model"
	"github.com/kubestep/kubestep/scenarios"
)

// Hide gives the lab a fault that its page does not show.
func (l *Lab) Hide(fault model.Command) error {
	if _, err := l.Cluster().DryRun(fault); err != nil {
		return err
	}
	if err := l.setHidden(true); err != nil {
		return err
	}
	_, err := l.apply(fault)
	return err
}

// Unhide shows the faults that Hide has given.
func (l *Lab) Unhide() error { return l.setHidden(false) }

func (l *Lab) setHidden(hidden bool) error {
	scenario := l.scenario
	scenario.Hidden = hidden
	err := l.store.SaveScenario(l.id, scenario)
	if err == nil {
		l.scenario, l.stale = scenario, true
	}
	return err
}

// picks is whether a breakpoint, or what is followed, picks a step. Stopping at a hidden fault would name its target.
func (l *Lab) picks(matches func(*model.Step) bool, step *model.Step) bool {
	return matches(step) && (step.Command == nil || step.Command.Fault == "" || !l.scenario.Concealed())
}

func (l *Lab) follows(step *model.Step) bool { return l.followed == nil || l.picks(l.followed, step) }

// FreezePresent is Freeze without the commands that lie ahead, which would show what is to come.
func (l *Lab) FreezePresent() scenarios.Scenario {
	done, _ := l.history.Entries()
	return l.Freeze().WithEntries(done)
}

// OpenQuestion is the lesson's present beat and its number, if that waits for an answer. Otherwise the number is 0.
func (l *Lab) OpenQuestion() (scenarios.Beat, int) {
	if beat, progress, _ := l.beat(); len(beat.Predict) > 0 && progress.Answer == 0 {
		return beat, len(l.scenario.Progress)
	}
	return scenarios.Beat{}, 0
}
