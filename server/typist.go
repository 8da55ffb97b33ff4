package server

import (
	"context"
	"errors"
	"strings"
	"sync"
	"time"

	"github.com/kubestep/kubestep/engine/model"
	"github.com/kubestep/kubestep/server/internal/lab"
	"github.com/kubestep/kubestep/server/internal/terminal"
)

const (
	// A command that waits for the cluster gets a simulated second for each turn, and longestWait in all.
	waitingTurn = 20 * time.Millisecond
	longestWait = 20 * model.Minute
	// longestLine is the real time after which a line is taken to hang.
	longestLine = 3 * time.Minute
)

// typist uses a lab's terminal as a person would, and lets the clock run while a command waits.
type typist struct {
	ctx     context.Context
	do      func(func(*lab.Lab) error) error
	session *terminal.Session
	events  chan terminal.Event
	close   func()
	// prompted is set once the terminal's first prompt has been read.
	prompted bool
}

func (s *server) newTypist(ctx context.Context, id string) *typist {
	ctx, cancel := context.WithCancel(ctx)
	t := &typist{ctx: ctx, events: make(chan terminal.Event), do: func(run func(*lab.Lab) error) error { return s.hub.Do(ctx, id, run) }}
	t.session = terminal.NewSession(s.apiOf(id), s.kubectl, func(event terminal.Event) {
		select {
		case t.events <- event:
		case <-ctx.Done():
		}
	})
	var serving sync.WaitGroup
	serving.Go(func() { t.session.Serve(ctx) })
	t.close = func() {
		cancel()
		serving.Wait()
	}
	return t
}

// wait lets a length of simulated time pass, through any breakpoint.
func (t *typist) wait(length model.Time) error {
	return t.do(func(l *lab.Lab) error {
		until := l.Cluster().Now().Time + length
		t.await(l, length)
		l.Seek(model.EndOf(until))
		return nil
	})
}

// await is AwaitBeat in slices, between which it can be called off.
func (t *typist) await(l *lab.Lab, length model.Time) {
	const slice = 10 * model.Minute
	for left := length; left >= 0 && t.ctx.Err() == nil; left -= slice {
		l.AwaitBeat(min(left, slice))
	}
}

// run types a line, and returns what it printed and its exit status.
func (t *typist) run(line string) (printed string, code int, err error) {
	var out strings.Builder
	if err := t.session.Type(strings.TrimSpace(line) + "\n"); err != nil {
		return "", 0, err
	}
	var turns <-chan time.Time
	deadline := time.After(longestLine)
	for waited := model.Time(0); waited < longestWait; {
		select {
		case <-t.ctx.Done():
			return out.String(), 0, t.ctx.Err()
		case <-deadline:
			return out.String(), 0, errors.New("it does not end")
		case <-turns:
			if err := t.wait(model.Second); err != nil {
				return out.String(), 0, err
			}
			turns, waited = time.After(waitingTurn), waited+model.Second
		case event := <-t.events:
			switch event.Type {
			case terminal.Stdout, terminal.Stderr, terminal.Redraw:
				out.WriteString(event.Text)
			case terminal.Waiting:
				turns = time.After(waitingTurn)
			case terminal.Running:
				turns = nil
			case terminal.Edit:
				return out.String(), 0, errors.New("it opens the editor, which a test cannot use")
			case terminal.Prompt:
				if t.prompted {
					return out.String(), event.Code, nil
				}
				t.prompted = true
			}
		}
	}
	return out.String(), 0, errors.New("it still waits after " + longestWait.String() + " of simulated time")
}
