// Package lab hosts the live scenarios. One goroutine owns each, and is the only one to touch its cluster.
// It reaches the disk through storage alone, and knows nothing of HTTP or of who may use a lab.
package lab

import (
	"cmp"
	"errors"
	"io"
	"reflect"
	"slices"
	"time"

	"github.com/kubestep/kubestep/engine"
	"github.com/kubestep/kubestep/engine/model"
	"github.com/kubestep/kubestep/scenarios"
	"github.com/kubestep/kubestep/server/internal/lesson"
	"github.com/kubestep/kubestep/server/internal/storage"
	"github.com/kubestep/kubestep/web"
)

// ErrMoveNotSaved is the answer to a move through time that a restart would undo.
var ErrMoveNotSaved = errors.New("the lab has moved, but the server could not save where it stands; its disk may be full")

// Lab is one person's live scenario. Its methods may be called only from within Hub.Do.
type Lab struct {
	id       string
	hub      *Hub
	store    *storage.Store
	pacer    *pacer
	scenario scenarios.Scenario
	history  *engine.History

	phase     model.Phase
	allPhases bool
	opening   bool
	atRest    bool
	differs   bool
	player
	debugger
	// checks are what the lesson's present beat waits for.
	checks []lesson.Check
	// dues are the times at which one of them comes to hold with no step.
	dues []model.Time
	// commands counts the records of every branch, and commandBytes their size.
	commands, commandBytes int

	audience
	feed
	saved   storage.Position
	savedAt time.Time
}

func (h *Hub) restore(id string, kept storage.Lab, allowed time.Duration) (l *Lab, err error) {
	position := kept.Position
	l = &Lab{
		id: id, hub: h, store: h.store, pacer: &pacer{hub: h}, scenario: kept.Scenario, saved: position,
		allPhases: position.AllPhases, opening: position.Opening, player: player{speed: position.Speed},
		commands: len(kept.Records), commandBytes: sizeOf(kept.Records),
	}
	setup := kept.Scenario.Setup()
	setup.Limits, setup.MayStep = h.clusterLimits(), l.pacer.mayStep
	stopped := l.pacer.do(allowed, func() { l.history, l.differs, err = replay(setup, kept) })
	if err = cmp.Or(stopped, err); err != nil {
		return nil, err
	}
	l.differs = l.differs || position.Differs
	if l.debugger, err = debuggerOf(l.scenario); err != nil {
		return nil, err
	}
	if l.readChecks(); slices.Contains(l.phases(), position.Phase) {
		l.phase = position.Phase
	}
	return l, nil
}

// Cluster is the present, to be read within the same call of Hub.Do.
func (l *Lab) Cluster() *engine.Cluster { return l.history.Cluster() }

// Scenario is what the lab began as, with its files as they are now.
func (l *Lab) Scenario() scenarios.Scenario { return l.scenario }

// Freeze is the lab as a scenario that opens at the present moment. Commands that lie ahead go along.
func (l *Lab) Freeze() scenarios.Scenario {
	done, ahead := l.history.Entries()
	frozen := l.scenario.WithEntries(append(done, ahead...))
	frozen.Start, frozen.Phase, frozen.Digest = l.Cluster().Now(), l.phase, l.Cluster().Digest()
	frozen.AllPhases = l.allPhases
	return frozen
}

// Command takes a command, which is on disk before this returns.
func (l *Lab) Command(command model.Command) (model.Outcome, error) {
	// Whether a fault is taken would tell whether it is there already.
	if (command.Fault != "" || command.Chaos != nil) && l.scenario.Concealed() {
		return model.Outcome{}, ErrConcealed
	}
	return l.apply(command)
}

func (l *Lab) apply(command model.Command) (model.Outcome, error) {
	if command.Cure != "" && l.scenario.Concealed() {
		return model.Outcome{}, ErrConcealed
	}
	outcome, err := l.history.Apply(command, func(record model.Record, bookmark model.Bookmark) error {
		return l.addRecords([]model.Record{record}, storage.Position{Bookmark: bookmark, AllPhases: l.allPhases, Speed: l.speed, Differs: l.differs}, l.fingerprint())
	})
	if err == nil {
		l.moved(model.WholeStep)
		l.saved = l.position()
		l.holdForReading()
		l.finishesBeat()
	}
	return outcome, err
}

// Refusal is the first command of the history that no longer applies, or nil.
func (l *Lab) Refusal() error {
	if refused := l.history.Refused(); len(refused) > 0 {
		return &scenarios.RefusedError{Step: refused[0]}
	}
	return nil
}

// WritePanel writes a panel of the page.
func (l *Lab) WritePanel(w io.Writer, language, panel string) error {
	return web.WritePanel(w, language, l.state(), panel)
}

// Record exports what has happened, as web.Record does.
func (l *Lab) Record(language, format, pod, uid string) (web.Download, error) {
	if l.scenario.Concealed() {
		return web.Download{}, ErrConcealed
	}
	return web.Record(language, l.state(), format, pod, uid)
}

// WritePreview writes a beat of a lesson that is being written, as it would look beside this cluster while a field of it matters.
func (l *Lab) WritePreview(w io.Writer, language string, draft scenarios.Scenario, beat int, field string) error {
	return web.WritePreview(w, language, l.state(), draft, beat, field)
}

func (l *Lab) state() web.State {
	return web.State{
		History: l.history, Script: l.scenario.Commands, Phase: l.phase, AllPhases: l.allPhases, Playing: l.playing, Speed: l.speed,
		Opening: l.opening, AtRest: l.atRest, Differs: l.differs, Namespace: l.namespace,
		Scenario: l.scenario, Met: l.met(), Hit: l.hit, HitBy: l.hitBy,
	}
}

func (l *Lab) position() storage.Position {
	return storage.Position{
		Bookmark: l.history.Bookmark(), Phase: l.phase, AllPhases: l.allPhases, Speed: l.speed, Opening: l.opening, Differs: l.differs,
	}
}

// savePosition stores where the lab stands, if that has changed.
func (l *Lab) savePosition() error {
	position := l.position()
	if reflect.DeepEqual(position, l.saved) {
		return nil
	}
	l.savedAt = time.Now()
	if err := l.store.SavePosition(l.id, position, l.fingerprint()); err != nil {
		return ErrMoveNotSaved // the store has logged why
	}
	l.saved = position
	return nil
}
