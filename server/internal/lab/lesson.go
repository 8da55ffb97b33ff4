package lab

import (
	"errors"
	"fmt"
	"log/slog"
	"slices"

	"github.com/kubestep/kubestep/engine/model"
	"github.com/kubestep/kubestep/scenarios"
	"github.com/kubestep/kubestep/server/internal/lesson"
)

var (
	errNoLesson = errors.New("this lab has no lesson")
	// ErrConcealed refuses what would give a challenge away.
	ErrConcealed = errors.New("that is hidden until the challenge is solved or given up")
)

// beat is the present beat of the lesson and the progress in it, if there is one.
func (l *Lab) beat() (beat scenarios.Beat, progress scenarios.Progress, found bool) {
	at := len(l.scenario.Progress) - 1
	if l.scenario.Lesson == nil || at < 0 {
		return beat, progress, false
	}
	return l.scenario.Lesson.Beats[at], l.scenario.Progress[at], true
}

// keepProgress stores how the beat with an index stands, and forgets those after it.
func (l *Lab) keepProgress(at int, progress scenarios.Progress) error {
	scenario := l.scenario
	scenario.Progress = append(slices.Clip(scenario.Progress[:at]), progress)
	if err := l.store.SaveScenario(l.id, scenario); err != nil {
		return err
	}
	l.scenario, l.stale = scenario, true
	if l.readChecks(); l.hub.Progressed != nil {
		l.hub.Progressed(l.id, scenario)
	}
	return nil
}

// readChecks readies what the present beat waits for. That is nothing while it waits for an answer, or is done.
func (l *Lab) readChecks() {
	l.checks, l.dues = nil, nil
	if beat, progress, found := l.beat(); found && !progress.Done && (len(beat.Predict) == 0 || progress.Answer > 0) {
		l.checks, _ = lesson.Checks(beat.Until) // the lesson has been validated
		l.dues = lesson.Dues(beat.Until, progress.Began)
	}
}

// openLesson begins the first beat of a lesson that has not begun.
func (l *Lab) openLesson() {
	if l.scenario.Lesson != nil && len(l.scenario.Progress) == 0 {
		if err := l.beginBeat(0); err != nil {
			slog.Warn("a lesson could not begin", "error", err)
		}
	}
}

func (l *Lab) beginBeat(at int) error {
	l.Pause()
	if len(l.scenario.Lesson.Beats[at].Predict) > 0 {
		return l.keepProgress(at, scenarios.Progress{Began: l.Cluster().Now()})
	}
	return l.playBeat(at, 0)
}

// playBeat does what a beat does once its question, if it has one, is answered.
func (l *Lab) playBeat(at, answer int) error {
	beat := l.scenario.Lesson.Beats[at]
	if err := l.keepProgress(at, scenarios.Progress{Began: l.Cluster().Now(), Answer: answer, Done: len(beat.Until) == 0}); err != nil {
		return err
	}
	// The beat cannot be done halfway through its own commands.
	l.checks = nil
	defer l.readChecks()
	for i, command := range beat.Do {
		if err := l.Give(command); err != nil {
			return scenarios.Within(err, "do", i)
		}
	}
	return nil
}

// Give takes a lesson's command, whose targets may be queries.
func (l *Lab) Give(command model.Command) error {
	aimed, err := l.scenario.Aimed(l.Cluster(), command)
	if err == nil {
		_, err = l.apply(aimed)
	}
	return err
}

// Answer chooses an answer to the present question, counting from 1.
func (l *Lab) Answer(choice int) error {
	switch beat, progress, _ := l.beat(); {
	case len(beat.Predict) == 0 || progress.Answer > 0:
		return errors.New("no question is open")
	case choice < 1 || choice > len(beat.Predict):
		return fmt.Errorf("the answers are numbered from 1 to %d", len(beat.Predict))
	}
	l.Pause()
	return l.playBeat(len(l.scenario.Progress)-1, choice)
}

// GoToBeat begins the next beat, or goes back to the start of one that has begun, on a branch of its own. Beats count from 1.
func (l *Lab) GoToBeat(number int) error {
	at, begun := number-1, len(l.scenario.Progress)
	switch {
	case l.scenario.Lesson == nil:
		return errNoLesson
	case at < 0 || at > begun || at >= len(l.scenario.Lesson.Beats):
		return fmt.Errorf("beat %d is neither the next one nor one that has begun", number)
	case at < begun:
		l.history.Retry(l.scenario.Progress[at].Began)
		l.moved(model.WholeStep)
		l.opening = at == 0
	}
	return l.beginBeat(at)
}

// Help shows the next hint of the present beat, or its solution, which gives a challenge up.
func (l *Lab) Help(solution bool) error {
	beat, progress, found := l.beat()
	if !found {
		return errNoLesson
	}
	if progress.Revealed = progress.Revealed || solution; !solution {
		progress.Hints = min(progress.Hints+1, len(beat.Hints))
	}
	return l.keepProgress(len(l.scenario.Progress)-1, progress)
}

// RunBeat plays at the present beat's speed.
func (l *Lab) RunBeat() error {
	beat, _, found := l.beat()
	if !found {
		return errNoLesson
	}
	l.Play()
	return l.SetSpeed(beat.Speed)
}

// finishesBeat pauses the lab if what the beat waits for has come about.
func (l *Lab) finishesBeat() bool {
	_, progress, _ := l.beat()
	if len(l.checks) == 0 || l.Cluster().Now().Before(progress.Began) || l.Unmet() != "" {
		return false
	}
	progress.Done = true
	if l.keepProgress(len(l.scenario.Progress)-1, progress) != nil {
		return false // the next look tries again
	}
	l.moved(model.WholeStep)
	l.Pause()
	return true
}

// Unmet says what the present beat still waits for, or is "".
func (l *Lab) Unmet() string {
	_, progress, _ := l.beat()
	return lesson.Unmet(l.checks, l.history, progress.Began)
}

// met says which of the present beat's conditions hold.
func (l *Lab) met() (met []bool) {
	_, progress, _ := l.beat()
	for _, check := range l.checks {
		holds, _ := check(l.history, progress.Began)
		met = append(met, holds)
	}
	return met
}

// Holds says which of some conditions fails in the present beat, or is "".
func (l *Lab) Holds(conditions []scenarios.Condition) string {
	_, progress, _ := l.beat()
	checks, _ := lesson.Checks(conditions) // the lesson has been validated
	return lesson.Unmet(checks, l.history, progress.Began)
}

// Wait lets a length of time pass, unless the beat is done or a breakpoint is met sooner.
func (l *Lab) Wait(length model.Time) { l.proceed(model.EndOf(l.Cluster().Now().Time + length)) }

// AwaitBeat runs the clock until the beat is done, for a length of time at most. Breakpoints do not stop it.
func (l *Lab) AwaitBeat(length model.Time) {
	for until := model.EndOf(l.Cluster().Now().Time + length); len(l.checks) > 0 && !l.finishesBeat() && !l.proceed(until); {
		continue
	}
}
