package server

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/kubestep/kubestep/engine/model"
	"github.com/kubestep/kubestep/scenarios"
	"github.com/kubestep/kubestep/server/internal/class"
	"github.com/kubestep/kubestep/server/internal/lab"
	"github.com/kubestep/kubestep/server/internal/storage"
)

// teaching is one action of the teacher.
type teaching struct {
	*server
	seat
	ctx context.Context
}

func (t teaching) act(a classAction) error {
	if a.Do == "point" {
		t.room.Touch(func(c *class.Class) { c.Pointing = a.Target[:min(len(a.Target), 600)] })
		return nil
	}
	t.room.Moves.Lock()
	defer t.room.Moves.Unlock()
	switch a.Do {
	case "go":
		return t.goTo(a.Number)
	case "show":
		return t.show(class.Item{Scenario: a.Text}, 0)
	case "again":
		return t.startOver()
	case "add":
		return t.addScenario(a.Text)
	case "add-moment":
		return t.addMoment(a.Text)
	case "ask":
		return t.askTyped(a.Text, a.Choices)
	case "ask-lesson":
		return t.askLesson()
	case "reveal":
		return t.reveal()
	case "hands-on":
		return t.handOut()
	case "hide":
		return t.hide(model.Command{Fault: a.Text, Target: a.Target})
	case "unhide":
		return t.unhide()
	}
	return t.room.Change(func(c *class.Class) error { return arrange(c, a) })
}

// arrange does what touches no lab.
func arrange(c *class.Class, a classAction) error {
	switch a.Do {
	case "plan":
		if a.Number < 1 || a.Number > len(class.Plans()) {
			return errors.New("there is no such plan")
		}
		c.Plan, c.At = slices.Clone(class.Plans()[a.Number-1].Items), 0
	case "raise":
		return c.Raise(a.Number)
	case "drop":
		return c.Drop(a.Number)
	case "longer", "shorter":
		item, err := c.Item(a.Number)
		if err == nil {
			item.Minutes = max(item.Minutes+map[string]int{"longer": 1, "shorter": -1}[a.Do], 0)
		}
		return err
	case "close":
		c.Question = nil
	case "call-back":
		c.HandsOn, c.Projected = false, ""
		for i := range c.Members {
			c.Members[i].Lab = ""
		}
	case "project":
		if member, _ := c.WorkIn(a.Text); member == nil && a.Text != "" {
			return errors.New("no learner of this class has that lab")
		}
		c.Projected = a.Text
	case "remove", "lower":
		member, err := c.Numbered(a.Number)
		if err == nil {
			member.Removed, member.Hand = member.Removed || a.Do == "remove", false
		}
		return err
	case "lock":
		c.Locked = !c.Locked
	case "end":
		c.Ended, c.HandsOn, c.Question, c.Projected = !c.Ended, false, nil, ""
	default:
		return fmt.Errorf("a teacher cannot %.40q", a.Do)
	}
	return nil
}

func (s *server) scenarioOfItem(item class.Item) (scenarios.Scenario, error) {
	if item.Packed != "" {
		return scenarios.Unpack(item.Packed)
	}
	return s.named(item.Scenario)
}

// createInClass makes a lab whose token nobody has.
func (s *server) createInClass(code, owner string, scenario scenarios.Scenario) (string, error) {
	return s.hub.Create(scenario, storage.Access{Token: hashOf(rand.Text()), Owner: owner, Class: code})
}

func (t teaching) newStage(scenario scenarios.Scenario) (string, error) {
	if err := t.countMaking(t.client); err != nil {
		return "", err
	}
	code := t.room.Class().Code
	return t.createInClass(code, teacherOf(code), scenario)
}

func (t teaching) onStage(run func(*lab.Lab) error) error {
	return t.hub.Do(t.ctx, t.room.Class().Stage, run)
}

// goTo shows an item of the plan, as it was left. A break leaves the stage as it is.
func (t teaching) goTo(number int) error {
	item, err := t.room.Class().Item(number)
	if err != nil {
		return err
	}
	return t.show(*item, number)
}

func (t teaching) show(item class.Item, number int) error {
	if item.Lab == "" && item.Scenario+item.Packed != "" {
		scenario, err := t.scenarioOfItem(item)
		if err == nil {
			item.Lab, err = t.newStage(scenario)
		}
		if err != nil {
			return err
		}
	}
	return t.stage(item.Lab, number)
}

func (t teaching) stage(id string, number int) error {
	_ = t.onStage(func(l *lab.Lab) error { l.Pause(); return nil }) // a stage that is gone does not run on
	return t.room.Change(func(c *class.Class) error {
		c.Stage, c.At, c.Question, c.Pointing = cmp.Or(id, c.Stage), cmp.Or(number, c.At), nil, ""
		if number > 0 {
			c.Plan[number-1].Lab = id
		}
		return nil
	})
}

func (t teaching) startOver() error {
	var scenario scenarios.Scenario
	if err := t.onStage(func(l *lab.Lab) error { scenario = l.Scenario(); return nil }); err != nil {
		return err
	}
	c := t.room.Class()
	id, err := t.newStage(scenario)
	if err != nil {
		return err
	}
	return t.stage(id, 1+slices.IndexFunc(c.Plan, func(item class.Item) bool { return item.Lab == c.Stage }))
}

const usualMinutes = 5

func (t teaching) addScenario(name string) error {
	scenario, err := t.named(name)
	if err != nil {
		return err
	}
	item := class.Item{Scenario: name, Minutes: usualMinutes}
	if scenario.Lesson != nil {
		item.Minutes = cmp.Or(scenario.Lesson.Minutes, usualMinutes)
	}
	return t.room.Change(func(c *class.Class) error { return c.Insert(item) })
}

// moment is the stage as it stands.
func (t teaching) moment() (item class.Item, frozen scenarios.Scenario, err error) {
	if err = t.onStage(func(l *lab.Lab) error { frozen = l.FreezePresent(); return nil }); err == nil {
		item.Title = frozen.Title
		item.Packed, err = scenarios.Pack(frozen)
	}
	return item, frozen, err
}

func (t teaching) addMoment(title string) error {
	item, _, err := t.moment()
	if err != nil {
		return err
	}
	if letters := []rune(strings.TrimSpace(title)); len(letters) > 0 {
		item.Title = scenarios.Text{"en": string(letters[:min(len(letters), longestName)])}
	}
	item.Minutes = usualMinutes
	return t.room.Change(func(c *class.Class) error { return c.Insert(item) })
}
