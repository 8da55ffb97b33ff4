package server

import (
	"errors"
	"fmt"
	"slices"

	"github.com/kubestep/kubestep/engine/model"
	"github.com/kubestep/kubestep/server/internal/class"
	"github.com/kubestep/kubestep/server/internal/lab"
)

// handOut has everyone get a copy of the stage. Of a challenge that has not been touched, each gets a cause of their own.
func (t teaching) handOut() error {
	item, frozen, err := t.moment()
	if err != nil {
		return err
	}
	touched := slices.ContainsFunc(frozen.Commands, func(entry model.Entry) bool { return !entry.At.IsEnd() })
	if original, unknown := t.named(frozen.Name); unknown == nil && len(original.Variants) > 0 && !touched {
		item.Scenario, item.Packed = frozen.Name, ""
	}
	return t.room.Change(func(c *class.Class) error { return c.HandOut(item) })
}

var errNoCopies = errors.New("nobody has a copy; hand one out first")

// hide gives every copy of the present task one fault. The stage, which the projector shows, does not get it.
func (t teaching) hide(fault model.Command) error {
	if err := t.onStage(func(l *lab.Lab) error { _, err := l.Cluster().DryRun(fault); return err }); err != nil {
		return err
	}
	return t.inCopies(func(task *class.Task) {
		task.Hidden, task.Revealed = append(slices.Clip(task.Hidden), fault), false
	}, func(l *lab.Lab) error { return l.Hide(fault) })
}

func (t teaching) unhide() error {
	return t.inCopies(func(task *class.Task) { task.Revealed = true }, (*lab.Lab).Unhide)
}

// inCopies changes the present task and each of its copies, and says in how many that failed.
func (t teaching) inCopies(change func(*class.Task), run func(*lab.Lab) error) error {
	err := t.room.Change(func(c *class.Class) error {
		if len(c.Tasks) == 0 {
			return errNoCopies
		}
		change(&c.Tasks[len(c.Tasks)-1])
		return nil
	})
	if err != nil {
		return err
	}
	c := t.room.Class()
	var failures []error
	for _, member := range c.Members {
		for _, work := range member.Works {
			if work.Task != len(c.Tasks) {
				continue
			}
			if err := t.hub.Do(t.ctx, work.Lab, run); err != nil {
				failures = append(failures, fmt.Errorf("%s: %w", member.Name, err))
			}
		}
	}
	if len(failures) > 0 {
		return fmt.Errorf("this failed in %d of the copies, such as that of %w", len(failures), failures[0])
	}
	return nil
}
