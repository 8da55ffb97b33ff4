// Package sim is the deterministic core: copy-on-write tables, the agenda and keyed choice.
// It holds all of a cluster's state, and imports only model.
package sim

import (
	"github.com/tidwall/btree"

	"github.com/kubestep/kubestep/engine/model"
)

// World is all of a cluster's state. Actors keep theirs in its tables.
type World struct {
	Limits model.Limits

	seed     uint64
	now      model.Moment
	sequence uint64
	steps    int
	kept     int
	stirs    int
	edition  *edition
	tables   []rows
	agenda   *btree.BTreeG[slot]

	// step is the one being taken. It is nil between steps, so a copy never shares it.
	step *model.Step
	// taken is the step's task, if it has one.
	taken *Task
}

// NewWorld returns an empty world at time 0.
func NewWorld(seed uint64, limits model.Limits) *World {
	return &World{
		Limits:  limits,
		seed:    seed,
		edition: new(edition),
		tables:  make([]rows, tableCount),
		agenda:  btree.NewBTreeGOptions(dueBefore, btree.Options{NoLocks: true, Degree: degree}),
	}
}

// Copy returns an independent world, in time that depends only on the rows that are new since the last copy.
func (w *World) Copy() *World {
	twin := *w
	twin.agenda = w.agenda.Copy()
	w.edition, twin.edition = new(edition), new(edition)
	twin.tables = make([]rows, len(w.tables))
	for i := range w.tables {
		twin.tables[i] = w.tables[i].copy()
	}
	return &twin
}

// Now is the simulated time.
func (w *World) Now() model.Time { return w.now.Time }

// Moment is the present moment.
func (w *World) Moment() model.Moment { return w.now }

// Steps counts all steps taken, and the kept ones among them.
func (w *World) Steps() (all, kept int) { return w.steps, w.kept }

// Advance moves the clock forward to t. The caller has taken every task due before then.
func (w *World) Advance(t model.Time) {
	if t > w.now.Time {
		w.now = model.Moment{Time: t}
	}
}

// Stir notes that a request might now fare differently.
func (w *World) Stir() { w.stirs++ }

// Stirred is a number that stays the same for as long as no step is kept and nothing is stirred.
func (w *World) Stirred() int { return w.stirs + w.kept }
