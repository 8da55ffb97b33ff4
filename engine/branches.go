package engine

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/kubestep/kubestep/engine/model"
)

// mostBranches bounds the list. Beyond it the oldest is no longer listed, though its records stay.
const mostBranches = 50

// Branches lists every branch, the present one too, the oldest first.
func (h *History) Branches() []model.Branch {
	all := append(slices.Clone(h.others), model.Branch{Number: h.number, Tip: h.tip(), End: h.end})
	slices.SortFunc(all, func(a, b model.Branch) int { return cmp.Compare(a.Number, b.Number) })
	return all
}

// Path lists the records from the root to a branch's tip.
func (h *History) Path(tip int) (path []model.Record) {
	for id := tip; id > 0; id = h.records[id-1].Parent {
		path = append(path, h.records[id-1])
	}
	slices.Reverse(path)
	return path
}

func (h *History) tip() int {
	if len(h.branch) == 0 {
		return 0
	}
	return h.branch[len(h.branch)-1]
}

// branchesAfterCommand is the present branch's number and the others, once a command has been given now.
func (h *History) branchesAfterCommand() (int, []model.Branch) {
	if !h.present.Now().Before(h.end) && h.present.entered == len(h.entries) {
		return h.number, h.others
	}
	all := h.Branches()
	return all[len(all)-1].Number + 1, all[max(len(all)+1-mostBranches, 0):]
}

func (h *History) branchNumbered(number int) (model.Branch, error) {
	for _, branch := range h.Branches() {
		if branch.Number == number {
			return branch, nil
		}
	}
	return model.Branch{}, fmt.Errorf("this history has no branch %d", number)
}

// Switch goes to another branch, at the same time of the clock.
func (h *History) Switch(number int) error {
	to, err := h.branchNumbered(number)
	if err != nil || number == h.number {
		return err
	}
	h.others = slices.DeleteFunc(h.Branches(), func(branch model.Branch) bool { return branch.Number == number })
	h.number = number
	h.turnTo(to.Tip, to.End, model.EndOf(h.present.Now().Time))
	return nil
}

// Retry goes back to a moment on a new branch, which has none of the commands that came after it.
func (h *History) Retry(from model.Moment) {
	h.Seek(from)
	if h.present.entered < len(h.entries) {
		h.number, h.others = h.branchesAfterCommand()
	}
	h.abandonFuture()
	h.present.entries = h.entries
}

// turnTo makes the path to a tip the present branch, and goes to a moment of it.
func (h *History) turnTo(tip int, end, at model.Moment) {
	observer, path, shared := h.observer, h.Path(tip), 0
	h.observer = nil
	for shared < min(len(path), len(h.branch)) && path[shared].ID == h.branch[shared] {
		shared++
	}
	parting := h.present.Now()
	if shared < len(path) && path[shared].Entry.At.Before(parting) {
		parting = path[shared].Entry.At
	}
	if shared < len(h.entries) && h.entries[shared].At.Before(parting) {
		parting = h.entries[shared].At
	}
	// A repeated command may have come sooner in its instant than its moment says, so the whole instant is replayed.
	h.Seek(model.Moment{Time: parting.Time})
	h.abandonFuture()
	h.follow(path)
	h.present.entries = h.entries
	// Going to its end first makes its whole future known.
	h.Seek(end)
	h.Seek(at)
	if h.observer = observer; observer != nil {
		observer(model.Change{Version: h.present.Version()})
	}
}

func (h *History) follow(path []model.Record) {
	h.branch, h.entries = nil, nil
	for _, record := range path {
		h.branch, h.entries = append(h.branch, record.ID), append(h.entries, record.Entry)
	}
}

// Repeat gives the commands of some records of other branches on the present one too, each at its own moment.
// save is as for Apply.
func (h *History) Repeat(ids []int, save func([]model.Record, model.Bookmark) error) error {
	if len(ids) == 0 {
		return errors.New("name the commands to repeat")
	}
	path := h.Path(h.tip())
	for _, id := range slices.Compact(slices.Sorted(slices.Values(ids))) {
		if id < 1 || id > len(h.records) {
			return fmt.Errorf("this history has no command %d", id)
		} else if slices.Contains(h.branch, id) {
			return fmt.Errorf("command %d is on this branch already", id)
		}
		path = append(path, model.Record{Entry: h.records[id-1].Entry})
	}
	slices.SortStableFunc(path, func(a, b model.Record) int { return a.Entry.At.Compare(b.Entry.At) })
	// A record names its parent, so all that follow a repeated one are written anew.
	first := slices.IndexFunc(path, func(record model.Record) bool { return record.ID == 0 })
	for i := first; i < len(path); i++ {
		path[i].ID, path[i].Parent, path[i].Entry.VersionFloor = len(h.records)+1+i-first, 0, 0
		if i > 0 {
			path[i].Parent = path[i-1].ID
		}
	}
	path[first].Entry.VersionFloor = h.version + 1
	last, bookmark := path[len(path)-1], h.Bookmark()
	if bookmark.Tip = last.ID; !last.Entry.At.Before(bookmark.End) {
		bookmark.End = model.Moment{Time: last.Entry.At.Time, Steps: last.Entry.At.Steps + 1}
	}
	if save != nil {
		if err := save(path[first:], bookmark); err != nil {
			return err
		}
	}
	h.records = append(h.records, path[first:]...)
	h.turnTo(last.ID, bookmark.End, bookmark.At)
	return nil
}

// Preview runs a branch to a moment without moving this history. What it returns is only to be read,
// and lasts until the next preview of that branch.
func (h *History) Preview(number int, at model.Moment) (*History, error) {
	const mostKept = 2
	branch, err := h.branchNumbered(number)
	if err != nil {
		return nil, err
	}
	if known := slices.IndexFunc(h.previews, func(preview *History) bool { return preview.tip() == branch.Tip }); known >= 0 {
		preview := h.previews[known]
		preview.Seek(at)
		h.previews = append(slices.Delete(h.previews, known, known+1), preview)
		return preview, nil
	}
	preview := &History{
		present: h.present.copy(), records: slices.Clip(h.records), branch: h.branch, entries: h.entries,
		steps: slices.Clip(h.steps), checkpoints: slices.Clone(h.checkpoints), number: number,
	}
	if branch.Tip == h.tip() {
		preview.Seek(at)
	} else {
		preview.turnTo(branch.Tip, at, at)
	}
	h.previews = append(h.previews[max(len(h.previews)+1-mostKept, 0):], preview)
	return preview, nil
}
