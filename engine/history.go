package engine

import (
	"fmt"
	"slices"

	"github.com/kubestep/kubestep/engine/model"
)

const (
	checkpointPeriod = model.Minute
	mostCheckpoints  = 256
)

// History is a cluster that can go back. Its commands form a tree: one given in the past starts a branch,
// and the commands of the old future stay in the tree.
type History struct {
	present *Cluster
	records []model.Record
	// branch holds the IDs of the records from the root to the tip, and entries their entries.
	branch  []int
	entries []model.Entry
	// number is the branch's. previews are other runs, kept for as long as someone compares.
	number   int
	others   []model.Branch
	previews []*History

	// steps are the kept steps of the branch, as far as it has been run.
	steps       []*model.Step
	checkpoints []*Cluster
	// furthest is the cluster as far as the branch had been run when it last went back, or nil.
	furthest *Cluster
	end      model.Moment
	version  uint64

	observer func(model.Change)
}

// NewHistory returns a history at its start.
func NewHistory(setup model.Setup) (*History, error) {
	return RestoreHistory(setup, nil, model.Bookmark{})
}

// RestoreHistory rebuilds a history from its records, by replaying as far as the bookmark.
func RestoreHistory(setup model.Setup, records []model.Record, bookmark model.Bookmark) (*History, error) {
	start, err := NewCluster(setup)
	if err != nil {
		return nil, err
	}
	for i, record := range records {
		if record.ID != i+1 || record.Parent < 0 || record.Parent > i {
			return nil, fmt.Errorf("record %d of the history is out of order", i+1)
		}
	}
	for _, branch := range append(slices.Clip(bookmark.Others), model.Branch{Tip: bookmark.Tip}) {
		if branch.Tip < 0 || branch.Tip > len(records) {
			return nil, fmt.Errorf("the history has no record %d", branch.Tip)
		}
	}
	h := &History{records: slices.Clone(records), checkpoints: []*Cluster{start}, end: bookmark.End, version: bookmark.Version}
	h.number, h.others = max(bookmark.Branch, 1), bookmark.Others
	h.follow(h.Path(bookmark.Tip))
	h.resume(start)
	h.Seek(bookmark.At)
	return h, nil
}

// Cluster is the present, to be read and not stepped or changed. It is valid until the history next moves.
func (h *History) Cluster() *Cluster { return h.present }

// Furthest is the cluster at the latest moment to which the branch has been run, and so knows all of its past.
// It is to be used as Cluster is.
func (h *History) Furthest() *Cluster {
	if h.furthest != nil && h.present.Now().Before(h.furthest.Now()) {
		return h.furthest
	}
	return h.present
}

// Bookmark is where the history stands.
func (h *History) Bookmark() model.Bookmark {
	return model.Bookmark{Tip: h.tip(), At: h.present.Now(), End: h.end, Version: h.version, Branch: h.number, Others: h.others}
}

// Entries lists the commands of the present branch: those that are done, and those that lie ahead.
func (h *History) Entries() (done, ahead []model.Entry) {
	return slices.Clip(h.entries[:h.present.entered]), slices.Clip(h.entries[h.present.entered:])
}

// Steps lists the kept steps up to the present. The step with ID n is at index n-1.
func (h *History) Steps() []*model.Step {
	_, kept := h.present.world.Steps()
	return slices.Clip(h.steps[:kept])
}

// Reached lists the kept steps as far as the branch has been run, those after the present too.
func (h *History) Reached() []*model.Step { return slices.Clip(h.steps) }

// LastMajor is the latest major step that ended before the given moment or at it, or nil.
func (h *History) LastMajor(by model.Moment) *model.Step {
	for _, step := range slices.Backward(h.Steps()) {
		if step.Weight == model.Major && !by.Before(step.At) {
			return step
		}
	}
	return nil
}

// Step takes the next step as Cluster.Step does.
func (h *History) Step(until model.Moment) *model.Step {
	step := h.present.Step(until)
	h.note(step)
	return step
}

// Observe has observer told of each write from now on, routine ones too, or nobody if it is nil.
// When going back has undone writes, it is told of a change that has only the Version that is now the latest.
func (h *History) Observe(observer func(model.Change)) { h.observer = observer }

// Seek goes to a moment, back or forward.
func (h *History) Seek(to model.Moment) {
	if observer, version := h.observer, h.present.Version(); observer != nil && to.Before(h.present.Now()) {
		h.observer = nil
		h.Seek(to)
		if h.observer = observer; h.present.Version() != version {
			observer(model.Change{Version: h.present.Version()})
		}
		return
	}
	after, _ := slices.BinarySearchFunc(h.checkpoints, to, func(checkpoint *Cluster, to model.Moment) int {
		if to.Before(checkpoint.Now()) {
			return 1
		}
		return -1
	})
	if nearest := h.checkpoints[max(after-1, 0)]; to.Before(h.present.Now()) || h.observer == nil && h.present.Now().Before(nearest.Now()) {
		h.furthest = h.Furthest()
		h.resume(nearest)
	}
	for h.Step(to) != nil {
		continue
	}
}

// Apply takes a command now. save, if given, must put its record in a safe place;
// if that fails, or the command is refused, nothing changes.
func (h *History) Apply(command model.Command, save func(model.Record, model.Bookmark) error) (model.Outcome, error) {
	c := h.present
	record := model.Record{ID: len(h.records) + 1, Entry: model.Entry{At: c.Now(), Command: command}}
	if c.entered > 0 {
		record.Parent = h.branch[c.entered-1]
	}
	if h.version > c.Version() {
		record.Entry.VersionFloor = h.version + 1
	}
	number, others := h.branchesAfterCommand()
	w, step, outcome, err := c.attempt(record.Entry, false)
	if err == nil && save != nil {
		err = save(record, model.Bookmark{Tip: record.ID, At: step.At, End: step.At, Version: h.version, Branch: number, Others: others})
	}
	if err != nil {
		return model.Outcome{}, err
	}
	h.abandonFuture()
	h.number, h.others = number, others
	h.records, h.branch, h.entries = append(h.records, record), append(h.branch, record.ID), append(h.entries, record.Entry)
	c.world, c.entries, c.entered = w, h.entries, c.entered+1
	h.note(step)
	return outcome, nil
}

func (h *History) resume(checkpoint *Cluster) {
	h.present = checkpoint.copy()
	h.present.entries = h.entries
}

func (h *History) abandonFuture() {
	now := h.present.Now()
	h.steps, h.end, h.furthest = h.Steps(), now, nil
	h.branch, h.entries = slices.Clip(h.branch[:h.present.entered]), slices.Clip(h.entries[:h.present.entered])
	h.checkpoints = slices.DeleteFunc(h.checkpoints, func(checkpoint *Cluster) bool { return now.Before(checkpoint.Now()) })
}

// note records what is new in the present.
func (h *History) note(step *model.Step) {
	now := h.present.Now()
	if step != nil && step.ID > len(h.steps) {
		h.steps = append(h.steps, step)
	}
	if h.end.Before(now) {
		h.end = now
	}
	if step != nil && len(step.Changes) > 0 {
		h.version = max(h.version, h.present.Version())
	}
	if step != nil && h.observer != nil {
		for _, change := range step.Changes {
			h.observer(change)
		}
	}
	if last := h.checkpoints[len(h.checkpoints)-1]; now.Time >= last.Now().Time+checkpointPeriod {
		h.checkpoints = append(h.checkpoints, h.present.copy())
		h.thinCheckpoints()
	}
}

// thinCheckpoints drops, once there are too many, the one that leaves the smallest gap for its age.
func (h *History) thinCheckpoints() {
	if len(h.checkpoints) <= mostCheckpoints {
		return
	}
	now := h.present.Now().Time
	cost := func(i int) float64 {
		gap := h.checkpoints[i+1].Now().Time - h.checkpoints[i-1].Now().Time
		return float64(gap) / float64(now-h.checkpoints[i].Now().Time+model.Hour)
	}
	least := 1
	for i := 2; i < len(h.checkpoints)-1; i++ {
		if cost(i) < cost(least) {
			least = i
		}
	}
	h.checkpoints = slices.Delete(h.checkpoints, least, least+1)
}

// Refused lists the steps of the commands that no longer apply, as far as the present branch has been run.
func (h *History) Refused() (steps []*model.Step) {
	for _, step := range h.steps {
		if step.Command != nil && step.Why.Key == "user.refused" {
			steps = append(steps, step)
		}
	}
	return steps
}
