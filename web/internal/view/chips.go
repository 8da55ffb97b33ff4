package view

import (
	"slices"

	"github.com/kubestep/kubestep/engine/model"
)

// Tone is the meaning of a colour.
type Tone string

// The tones. Each has a shape of its own too.
const (
	Good    Tone = "good"
	Waiting Tone = "waiting"
	Bad     Tone = "bad"
	Leaving Tone = "leaving"
	Acting  Tone = "acting"
)

// Badge is a word in a tone, with a line that explains it.
type Badge struct {
	Text string
	Tone Tone
	Tip  string
}

// Toggle is a button that sends a message to the lab, and may be pressed.
type Toggle struct {
	Label, Tip string
	Send       string
	On         bool
}

// Timer is a running wait. The browser counts it down.
type Timer struct {
	Label     string
	Tip       string
	From, Due model.Time
}

// timer is the wait to show on an object, or nil. An operation under way says more than a probe does.
func (s *Scene) timer(ref model.Ref) *Timer {
	waits := s.waits[ref]
	if len(waits) == 0 {
		return nil
	}
	wait := waits[max(slices.IndexFunc(waits, func(w model.Wait) bool { return stageOf(w) != "probe" }), 0)]
	return &Timer{Label: s.words.Say("wait." + wait.For), Tip: s.words.Say("wait.tip"), From: wait.From, Due: wait.Due}
}

func stageOf(wait model.Wait) string {
	if wait.For == "quiet-probe" {
		return "probe"
	}
	return wait.For
}

// Actor is the chip of a loop.
type Actor struct {
	ID     string
	Label  string
	Tip    string
	Target string
	Acting bool
	// State is "stopped" or "2 queued", in the viewer's words.
	State   string
	Queued  bool
	Stopped bool
}

func actorID(actor model.Actor) string {
	if actor.Node != "" {
		return "kubelet-" + actor.Node
	}
	return "actor-" + actor.Name
}

func (s *Scene) actor(actor model.Actor) Actor {
	ref := model.Ref{Kind: model.ComponentKind, Name: actor.Name}
	if actor.Node != "" {
		ref = nodeRef(actor.Node)
	}
	chip := Actor{
		ID: actorID(actor), Label: s.words.Say("actor." + actor.Name + ".chip"), Tip: s.words.Say("actor." + actor.Name + ".tip"),
		Target: ref.String(), Acting: s.isActing(actor), Queued: s.queued[actor] > 0, Stopped: len(s.faults[ref]) > 0,
	}
	if actor.Node != "" {
		chip.Stopped = slices.ContainsFunc(s.faults[ref], func(f model.ActiveFault) bool { return f.Name == "power-off" || f.Name == "stop-kubelet" })
	}
	if chip.Stopped {
		chip.State = s.words.Say("plane.stopped")
	} else if chip.Queued {
		chip.State = s.words.Say("plane.queued", "count", number(s.queued[actor]))
	}
	return chip
}
