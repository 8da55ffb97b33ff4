package server

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/kubestep/kubestep/scenarios"
	"github.com/kubestep/kubestep/server/internal/class"
	"github.com/kubestep/kubestep/server/internal/lab"
)

// learning is one action of a learner.
type learning struct {
	*server
	seat
	ctx context.Context
}

func (l learning) change(edit func(*class.Class, *class.Member) error) error {
	return l.room.Change(func(c *class.Class) error {
		member := l.member(c)
		if member == nil {
			return class.ErrOutsider
		}
		member.Stir("")
		return edit(c, member)
	})
}

func (l learning) act(a classAction) error {
	switch a.Do {
	case "fork":
		return l.fork()
	case "homework":
		return l.beginHomework(a.Number)
	}
	return l.change(func(c *class.Class, member *class.Member) error {
		switch a.Do {
		case "vote":
			return c.Vote(member, a.Number)
		case "hand":
			member.Hand = !member.Hand
		case "follow":
			member.Lab = ""
		case "return":
			if a.Number < 1 || a.Number > len(member.Works) {
				return fmt.Errorf("you have no lab %d in this class", a.Number)
			}
			member.Lab = member.Works[a.Number-1].Lab
		default:
			return class.ErrTeacher
		}
		return nil
	})
}

// fork gives the learner a copy of the stage as it stands.
func (l learning) fork() error {
	c := l.room.Class()
	if c.Asking() {
		return class.ErrAsking
	}
	var frozen scenarios.Scenario
	if err := l.hub.Do(l.ctx, c.Stage, func(stage *lab.Lab) error { frozen = stage.FreezePresent(); return nil }); err != nil {
		return err
	}
	return l.begin(frozen, 0)
}

// beginHomework opens an item of the plan, once the class has ended.
func (l learning) beginHomework(number int) error {
	c := l.room.Class()
	item, err := c.Item(number)
	if err != nil || !c.Ended {
		return errors.Join(errors.New("the plan opens to learners when the class has ended"), err)
	} else if c.Asking() {
		return class.ErrAsking
	}
	return l.beginItem(*item, 0)
}

// catchUp gives the learner their copy of what has been handed out, unless they have had it or a question is open.
func (l learning) catchUp() error {
	isOwed := func(c *class.Class) bool {
		member := l.member(c)
		return c.HandsOn && !c.Asking() && member != nil && member.Handed < len(c.Tasks)
	}
	if !isOwed(l.room.Class()) {
		return nil
	}
	// No fault may be hidden between reading the task and noting the copy, and two tabs must not get one each.
	l.room.Moves.Lock()
	defer l.room.Moves.Unlock()
	if c := l.room.Class(); isOwed(c) {
		return l.beginItem(c.Tasks[len(c.Tasks)-1].Item, len(c.Tasks))
	}
	return nil
}

func (l learning) beginItem(item class.Item, task int) error {
	scenario, err := l.scenarioOfItem(item)
	if err != nil {
		return err
	}
	// Neighbours get different causes.
	if member := l.member(l.room.Class()); member != nil && len(scenario.Variants) > 0 {
		scenario.Seed += uint64(member.Number + len(member.Works))
	}
	return l.begin(scenario, task)
}

func (l learning) begin(scenario scenarios.Scenario, task int) error {
	c := l.room.Class()
	if member := l.member(c); member == nil {
		return class.ErrOutsider
	} else if err := member.HasRoom(); err != nil {
		return err
	} else if err := l.countMaking(l.client); err != nil {
		return err
	}
	// What the teacher has been shown of a lesson is not the learner's to keep.
	scenario.Progress = slices.Clone(scenario.Progress)
	for i := range scenario.Progress {
		scenario.Progress[i].Hints = 0
	}
	id, err := l.createInClass(c.Code, strings.TrimSuffix(l.browser, rehearsing), scenario)
	if err != nil {
		return err
	}
	if task > 0 && len(c.Tasks[task-1].Hidden) > 0 {
		// The copy is theirs from now on, so it gets the fault even if they have just closed the page.
		_ = l.hub.Do(context.WithoutCancel(l.ctx), id, func(own *lab.Lab) error { // a copy that lacks the fault is better than none
			for _, fault := range c.Tasks[task-1].Hidden {
				err = errors.Join(err, own.Hide(fault))
			}
			if c.Tasks[task-1].Revealed {
				return own.Unhide()
			}
			return err
		})
	}
	work := class.Work{Lab: id, Title: scenario.Title, Task: task}
	work.Read(scenario)
	// An outcome that came with the copy is the teacher's.
	work.Outcome = ""
	return l.change(func(_ *class.Class, member *class.Member) error {
		member.Begin(work)
		return nil
	})
}
