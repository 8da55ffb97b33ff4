package view

import (
	"cmp"
	"slices"

	"github.com/kubestep/kubestep/engine/model"
	"github.com/kubestep/kubestep/web/internal/words"
)

// managerName stands for all the controllers in a target. It is no component, and cannot be stopped as one.
const managerName = "controller-manager"

// Reconcile is one pass of a controller.
type Reconcile struct{ Wanted, Found, Did words.Sentence }

// reconcile is nil for a reason that is not a controller's.
func (s *Scene) reconcile(reason model.Reason) *Reconcile {
	lines := s.words.Lines(model.Reason{Key: reason.Key + ".loop", Values: reason.Values})
	if len(lines) != 3 {
		return nil
	}
	return &Reconcile{lines[0], lines[1], lines[2]}
}

// Loop is what a controller has before it, and what it did last.
type Loop struct {
	Keys, Timers         []Chore
	MoreKeys, MoreTimers string
	Empty                string
	Last                 *Reconcile
	LastAt               model.Moment
	LastClock            string
}

// Chore is a key in a controller's queue, or one that a timer will put there.
type Chore struct {
	Key   string
	Timer *Timer
}

// LoopSwitch is a controller in the list of them all.
type LoopSwitch struct {
	Actor
	Toggle Action
}

func (s *Scene) controllerDetails(d *Details, name string) {
	all, _ := s.workloadControllers()
	all = slices.Concat(all, controllers, occasionalControllers)
	if name == managerName {
		d.Name, d.About, d.Actions = s.words.Say("plane.controllers"), s.words.Say("loop.manager"), nil
		for _, name := range all {
			d.Switches = append(d.Switches, s.switchOf(name))
		}
	} else if slices.Contains(all, name) {
		d.Loop = s.loop(model.Actor{Name: name})
		if s.actor(model.Actor{Name: name}).Stopped {
			d.Status = &Badge{Text: s.words.Say("plane.stopped"), Tone: Bad}
		}
	}
}

func (s *Scene) switchOf(name string) LoopSwitch {
	actor, command := s.actor(model.Actor{Name: name}), model.Command{Target: model.Ref{Kind: model.ComponentKind, Name: name}.String()}
	actor.Label = s.words.Say("actor." + name)
	key := "loop.stop"
	if actor.Stopped {
		key, command.Cure = "loop.start", "stop"
	} else {
		command.Fault = "stop"
	}
	return LoopSwitch{actor, Action{Label: s.words.Say(key, "name", actor.Label), Command: asJSON(command)}}
}

func (s *Scene) loop(actor model.Actor) *Loop {
	const mostChores, mostSteps = 8, 20_000
	loop := &Loop{Empty: s.words.Say("loop.idle")}
	if s.actor(actor).Stopped {
		loop.Empty = s.words.Say("loop.stopped")
	}
	for _, task := range s.cluster.Queue(actor) {
		chore := Chore{Key: cmp.Or(task.Key, s.words.Say("loop.everything"))}
		if task.Purpose == "" {
			loop.Keys = append(loop.Keys, chore)
			continue
		}
		label := cmp.Or(s.words.Say("timer."+task.Purpose), s.words.Say("wait."+task.Purpose), s.words.Say("timer.other"))
		chore.Timer = &Timer{Label: label, Tip: s.words.Say("wait.tip"), From: task.From, Due: task.Due}
		loop.Timers = append(loop.Timers, chore)
	}
	fit := func(chores []Chore) ([]Chore, string) {
		if len(chores) <= mostChores {
			return chores, ""
		}
		return chores[:mostChores], moreThings(s.words, len(chores)-mostChores)
	}
	loop.Keys, loop.MoreKeys = fit(loop.Keys)
	loop.Timers, loop.MoreTimers = fit(loop.Timers)
	steps := s.History.Steps()
	for _, step := range slices.Backward(steps[max(len(steps)-mostSteps, 0):]) {
		if step.Actor == actor {
			loop.Last, loop.LastAt, loop.LastClock = s.reconcile(step.Why), step.At, Clock(step.At.Time)
			break
		}
	}
	return loop
}
