package view

import (
	"cmp"

	"github.com/kubestep/kubestep/engine/model"
)

// Replay says how a history has come out other than it was recorded.
type Replay struct {
	Differs bool
	// Count says how many commands no longer apply, or is "". Refused lists the first of them.
	Count   string
	Refused []RefusedCommand
}

// RefusedCommand is a command that no longer applies.
type RefusedCommand struct {
	At      model.Moment
	Clock   string
	Command string
	Error   string
	Tip     string
}

// Replay looks at the present branch, as far as it has been run.
func (s *Scene) Replay() Replay {
	const most = 100
	replay, steps := Replay{Differs: s.Differs}, s.History.Refused()
	if s.concealed {
		steps = nil // one of them may be the cause
	}
	if len(steps) > 0 {
		replay.Count = s.words.Say("replay.refused", "count", number(len(steps)))
	}
	for _, step := range steps[:min(len(steps), most)] {
		refused := RefusedCommand{
			At: step.At, Clock: Clock(step.At.Time), Error: step.Why.Values["error"],
			Command: cmp.Or(describeCommand(s.words, *step.Command), s.words.Say("replay.command")),
		}
		refused.Tip = refused.Clock + "  " + s.words.Say("replay.mark", "command", refused.Command)
		replay.Refused = append(replay.Refused, refused)
	}
	return replay
}
