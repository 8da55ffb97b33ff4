package lab

import (
	"errors"
	"log/slog"
	"reflect"
	"runtime/debug"
	"sync/atomic"
	"time"
)

const (
	saveInterval = 3 * time.Second
	// longestQueue is how late a slice of play may be before it goes ahead outside the lane.
	longestQueue = 400 * time.Millisecond
	// unattended is how long a lab plays on with no viewer and no request.
	unattended = 2 * time.Minute
	// idle is how long a lab stays in memory with no viewer and no request.
	idle = 10 * time.Minute
)

// ErrCrashed is the answer to a request during which the lab panicked.
var ErrCrashed = errors.New("this lab hit a bug in kubestep; it goes on from what was last saved")

// host is the goroutine that owns a lab.
type host struct {
	requests chan request
	// evict asks the lab to leave memory.
	evict chan struct{}
	// loaded has nil once the lab is in memory, or why it could not be loaded.
	loaded chan error
	// done is closed when it has left, or could not be loaded; err then says why not.
	done chan struct{}
	err  error

	// These tell the hub which lab is to leave memory. One is resting while it has no viewer and no request.
	worked, usedAt atomic.Int64
	resting        atomic.Bool
}

type request struct {
	run   func(*Lab) error
	reply chan error
}

func newHost() *host {
	return &host{requests: make(chan request), evict: make(chan struct{}, 1), loaded: make(chan error, 1), done: make(chan struct{})}
}

func (h *host) unused() time.Duration { return time.Since(time.Unix(0, h.usedAt.Load())) }

func (h *host) leave() {
	select {
	case h.evict <- struct{}{}:
	default: // it has been asked already
	}
}

// live loads the lab and serves it until it leaves memory. A panic ends this lab alone.
func (h *host) live(load func() (*Lab, error)) {
	var l *Lab
	var current request
	defer func() {
		if cause := recover(); cause != nil {
			slog.Error("a lab panicked", "cause", cause, "stack", string(debug.Stack()))
			if l == nil {
				h.err = ErrCrashed
				h.loaded <- h.err
			}
		}
		if current.reply != nil {
			current.reply <- ErrCrashed
		}
		if l != nil {
			l.pacer.leaveLane()
			l.dismiss()
		}
	}()
	l, h.err = load()
	if h.loaded <- h.err; h.err != nil {
		return
	}
	_ = l.pacer.do(l.hub.longestWork(), l.openLesson) // it takes few steps, if any
	h.usedAt.Store(time.Now().UnixNano())
	for alarm, stays := time.NewTimer(0), true; stays; {
		h.worked.Store(int64(l.pacer.total))
		h.resting.Store(!l.isWatched())
		// Play queues in the lane, so that a click finds a free processor and not every other lab's slice before it.
		var lane chan struct{}
		wait := l.nextTurn()
		if l.playing && wait <= 0 {
			lane, wait = l.hub.lane, wait+longestQueue
		}
		alarm.Reset(wait)
		select {
		case current = <-h.requests:
			h.resting.Store(false)
			current.reply <- l.serve(current.run)
			current = request{}
			h.usedAt.Store(time.Now().UnixNano())
		case lane <- struct{}{}:
			l.pacer.enteredLane()
			stays = l.turn(h.unused())
		case <-alarm.C:
			if !l.playing || lane != nil {
				stays = l.turn(h.unused())
			}
		case <-h.evict:
			_ = l.savePosition() // a failure is logged
			return
		}
	}
}

func (l *Lab) serve(run func(*Lab) error) (err error) {
	before, wasPlaying := l.position(), l.playing
	if stopped := l.pacer.do(l.hub.longestWork(), func() { err = run(l) }); stopped != nil {
		l.atRest = false
		return errors.Join(stopped, l.savePosition())
	}
	l.hurry()
	// What only reads must not fail with the disk: it is how a lab is rescued from a full one.
	if err != nil || reflect.DeepEqual(l.position(), before) && (l.playing || !wasPlaying) {
		return err
	}
	return l.savePosition()
}

func (l *Lab) isWatched() bool { return len(l.viewers)+len(l.watches) > 0 }

// dismiss sends away the viewers and watches of a lab that is leaving memory.
func (l *Lab) dismiss() {
	for len(l.viewers) > 0 {
		l.Leave(l.viewers[0])
	}
	l.endWatches(nil)
}

// nextTurn is how long the lab can sleep if no request comes.
func (l *Lab) nextTurn() time.Duration {
	if l.playing || l.stale {
		return time.Until(l.frameDue)
	}
	return time.Minute
}

// turn plays a slice and sends a frame. It reports whether the lab is to stay in memory.
func (l *Lab) turn(unused time.Duration) bool {
	l.tendFeed()
	alone := !l.isWatched()
	if l.playing && alone && unused > unattended {
		l.Pause()
	}
	if stopped := l.pacer.do(l.hub.longestWork(), l.playAndPublish); stopped != nil && l.playing {
		l.Pause()
		l.atRest, l.journey = false, nil
		l.warn(stopped)
	}
	if l.playing {
		l.frameDue = time.Now().Add(frameInterval)
	}
	if !l.playing || time.Since(l.savedAt) > saveInterval {
		_ = l.savePosition() // a failure is logged, and the next turn tries again
	}
	return !alone || unused < idle
}
