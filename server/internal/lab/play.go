package lab

import (
	"fmt"
	"math"
	"time"

	"github.com/kubestep/kubestep/engine/model"
	"github.com/kubestep/kubestep/server/internal/lesson"
)

const (
	// readingTime is how long the pace of a story stays on each sentence.
	readingTime = 1200 * time.Millisecond
	// longestSlice bounds one turn of play; a cluster that needs more falls behind its speed.
	longestSlice = 100 * time.Millisecond
)

// player paces simulated time against real time.
type player struct {
	playing bool
	// speed is simulated time over real time, or 0 for the pace of a story.
	speed     float64
	playedAt  time.Time
	owed      float64
	holdUntil time.Time
	journey   *journey
}

// journey is a story's way to the next major step. With none coming, the clock runs as a real one does.
type journey struct {
	next  *model.Step
	speed float64
}

// SetSpeed chooses how fast the lab plays. 0 is the pace of a story.
func (l *Lab) SetSpeed(speed float64) error {
	if speed < 0 || speed > lesson.Fastest {
		return fmt.Errorf("the speed must be between 0 and %d", lesson.Fastest)
	}
	l.speed, l.journey, l.stale = speed, nil, true
	return nil
}

// Play lets the clock run.
func (l *Lab) Play() {
	l.hit, l.hitBy = nil, nil
	l.playing, l.playedAt, l.holdUntil, l.stale = true, time.Now(), time.Time{}, true
}

// Pause holds the clock.
func (l *Lab) Pause() { l.playing, l.stale = false, true }

func (l *Lab) holdForReading() { l.holdUntil = time.Now().Add(readingTime) }

// standing is what a slice of play can change besides the clock and what routine steps do.
type standing struct {
	steps           int
	phase           model.Phase
	playing, atRest bool
}

func (l *Lab) standing() standing {
	return standing{len(l.history.Steps()), l.phase, l.playing, l.atRest}
}

func (l *Lab) playAndPublish() {
	changed, before := l.stale, l.standing()
	if l.playing {
		l.playSlice()
	}
	due := changed || l.standing() != before || time.Since(l.drawnAt) >= redrawInterval
	if l.playing && l.speed > 0 && !changed {
		l.send(due && !l.hasUnsent(), playBytes)
	} else {
		l.send(due, math.MaxInt)
	}
}

// playSlice runs the simulated time that the real time since the last slice is worth.
func (l *Lab) playSlice() {
	now := time.Now()
	elapsed := min(now.Sub(l.playedAt), time.Second)
	l.playedAt = now
	if l.speed > 0 {
		l.moved(model.WholeStep)
		l.run(l.endOfSlice(elapsed, l.speed))
	} else if !now.Before(l.holdUntil) {
		l.tellStory(elapsed)
	}
	if l.finishesBeat(); l.Cluster().Halted() != nil {
		l.Pause()
	}
}

func (l *Lab) endOfSlice(elapsed time.Duration, speed float64) model.Moment {
	whole, fraction := math.Modf(l.owed + elapsed.Seconds()*speed*float64(model.Second))
	l.owed = fraction
	return model.EndOf(l.Cluster().Now().Time + model.Time(whole))
}

// run reports whether it took any step that is kept.
func (l *Lab) run(until model.Moment) (eventful bool) {
	l.stale = true
	for began := l.pacer.spent; l.pacer.spent-began < longestSlice; {
		step, stopped := l.take(until)
		if step == nil || stopped {
			break
		}
		eventful = eventful || step.Weight != model.Routine
	}
	return eventful
}

func (l *Lab) tellStory(elapsed time.Duration) {
	if l.revealPhase() {
		l.holdForReading()
		return
	}
	if l.journey == nil {
		l.journey = l.planJourney()
	}
	until := l.endOfSlice(elapsed, l.journey.speed)
	if next := l.journey.next; next == nil {
		if l.run(until) {
			l.journey = nil
		}
	} else if until.Time < next.At.Time {
		l.run(until)
	} else {
		l.arriveAt(next)
		l.holdForReading()
	}
}

// planJourney shortens a wait to a time that grows with its logarithm: 3 s pass in under one, and 300 s in about three.
func (l *Lab) planJourney() *journey {
	next := l.history.Ahead()
	if next == nil || next.Weight != model.Major {
		l.atRest = true
		return &journey{speed: 1}
	}
	wait := (next.At.Time - l.Cluster().Now().Time).Duration().Seconds()
	return &journey{next: next, speed: max(wait/(0.4*math.Log2(2+wait)), 1)}
}
