package view

import (
	"slices"
	"strconv"

	"github.com/kubestep/kubestep/engine/model"
	"github.com/kubestep/kubestep/scenarios"
)

// Lesson is the panel of the present beat. It holds nothing that the learner is not to see yet.
type Lesson struct {
	Present bool
	// Name is the scenario's, and Outcome is "finished", "solved" or "given-up" at the end, for the browser to remember.
	Name, Outcome string
	ID, Heading   string
	Beats         []BeatDot
	// Points is JSON: the targets to point at.
	Points string

	Say      []Prose
	Choices  []Choice
	Actions  []Move
	Goals    []Goal
	Hints    [][]Prose
	Solution []Move
	Verdict  *Badge
	Explain  []Prose
	Evidence []Move

	// Main is what to do next, and Helps are the lesser choices.
	Main  *Toggle
	Helps []Toggle
	// Onward is the scenario that comes after a finished lesson, and Again that of a challenge with other causes.
	Onward, OnwardLabel, Again, NextSeed string
}

// BeatDot is a beat among the lesson's. Send goes back to its start, if it has begun.
type BeatDot struct{ State, Tip, Send string }

// Choice is an answer. State is "", "chosen", "other", "right" or "wrong".
type Choice struct {
	Text        []Prose
	State, Send string
}

// Move is a line for the terminal to Run, a message to Send, or only a Label.
type Move struct {
	Run, Label, Send string
	Fault            bool
}

// Goal is a condition for the learner to bring about.
type Goal struct {
	Text []Prose
	Met  bool
}

func beatMessage(number int) string { return asJSON(map[string]any{"do": "beat", "number": number}) }

// Lesson works out the panel.
func (s *Scene) Lesson() Lesson {
	plan, at := s.Scenario.Lesson, len(s.Scenario.Progress)-1
	if plan == nil || at < 0 {
		return Lesson{}
	}
	beat, progress := plan.Beats[at], s.Scenario.Progress[at]
	l := Lesson{
		Present: true, Name: s.Scenario.Name, ID: "beat-" + number(at+1), Heading: s.words.Say("lesson.heading", "number", number(at+1), "count", number(len(plan.Beats))),
		Beats: s.beatDots(), Points: s.points(beat.Point), Say: s.prose(beat.Say), Choices: s.choices(beat, progress),
	}
	if plan.Challenge {
		l.Heading = s.words.Say("lesson.challenge")
	}
	if len(beat.Predict) > 0 && progress.Answer == 0 {
		return l
	}
	l.Actions = s.moves(beat.Actions)
	for i, condition := range beat.Until {
		if condition.Label != nil {
			l.Goals = append(l.Goals, Goal{s.prose(condition.Label), progress.Done || i < len(s.Met) && s.Met[i]})
		}
	}
	if progress.Revealed {
		l.Solution = s.moves(beat.Solution)
	}
	if progress.Done || progress.Revealed && plan.Challenge {
		l.Explain, l.Evidence = s.prose(beat.Explain), s.moves(beat.Evidence)
	}
	if progress.Done {
		s.concludeBeat(&l, beat, progress)
	} else {
		s.offerHelp(&l, beat, progress)
	}
	if plan.Challenge && !s.Scenario.Concealed() {
		s.concludeChallenge(&l, progress)
	}
	return l
}

func (s *Scene) beatDots() (dots []BeatDot) {
	for i := range s.Scenario.Lesson.Beats {
		dot := BeatDot{State: "ahead"}
		if i < len(s.Scenario.Progress) {
			dot = BeatDot{map[bool]string{true: "done", false: "begun"}[s.Scenario.Progress[i].Done], s.words.Say("lesson.backTo", "number", number(i+1)), beatMessage(i + 1)}
		}
		dots = append(dots, dot)
	}
	return dots
}

func (s *Scene) points(queries []string) string {
	const most = 30
	targets := []string{}
	for _, text := range queries {
		query, _ := scenarios.ParseQuery(text) // one that cannot be read finds nothing
		if objects := query.Objects(s.cluster); len(objects) == 0 {
			targets = append(targets, text)
		} else {
			for _, object := range objects {
				targets = append(targets, model.RefOf(object).String())
			}
		}
	}
	return asJSON(targets[:min(len(targets), most)])
}

func (s *Scene) choices(beat scenarios.Beat, progress scenarios.Progress) (choices []Choice) {
	for i, written := range beat.Predict {
		choice, chosen := Choice{Text: s.prose(written.Text), State: "other"}, progress.Answer == i+1
		switch {
		case progress.Answer == 0:
			choice.State, choice.Send = "", asJSON(map[string]any{"do": "answer", "number": i + 1})
		case progress.Done && written.Right:
			choice.State = "right"
		case progress.Done && chosen:
			choice.State = "wrong"
		case chosen:
			choice.State = "chosen"
		}
		choices = append(choices, choice)
	}
	return choices
}

func (s *Scene) moves(written []scenarios.Move) (moves []Move) {
	for _, move := range written {
		if length, err := model.ParseTime(move.Wait); err == nil {
			send := asJSON(map[string]any{"do": "wait", "to": model.EndOf(length)})
			moves = append(moves, Move{Label: s.words.Say("lesson.wait", "length", number(length)), Send: send})
		} else if move.Run != "" {
			moves = append(moves, Move{Run: move.Run})
		} else if command, err := s.Scenario.Aimed(s.cluster, move.Command); err != nil {
			moves = append(moves, Move{Label: err.Error()})
		} else {
			moves = append(moves, s.commandMove(command))
		}
	}
	return moves
}

func (s *Scene) commandMove(command model.Command) Move {
	send := asJSON(map[string]any{"do": "command", "command": command})
	if kubectlFor(command) == "" {
		command.Target = shortTarget(command.Target)
	}
	return Move{Label: describeCommand(s.words, command), Send: send, Fault: command.Fault != ""}
}

func (s *Scene) offerHelp(l *Lesson, beat scenarios.Beat, progress scenarios.Progress) {
	challenge := s.Scenario.Lesson.Challenge
	help := func(key, send string) {
		l.Helps = append(l.Helps, Toggle{Label: s.words.Say("lesson." + key), Tip: s.words.Say("lesson." + key + ".tip"), Send: send})
	}
	l.Main = &Toggle{Label: s.words.Say("lesson.run"), Tip: s.words.Say("lesson.run.tip"), Send: `{"do":"run"}`}
	// Until the learner has acted, it is their move that stands out.
	l.Main.On = len(beat.Actions)+len(beat.Solution) > 0 && s.commandsSince(progress.Began) <= len(beat.Do)
	if s.Playing {
		l.Main = &Toggle{Label: s.words.Say("control.pause"), Send: `{"do":"pause"}`, On: true}
	}
	for _, hint := range beat.Hints[:min(progress.Hints, len(beat.Hints))] {
		l.Hints = append(l.Hints, s.prose(hint))
	}
	if progress.Hints < len(beat.Hints) && !progress.Revealed {
		help("hint", `{"do":"hint"}`)
	}
	if len(beat.Solution) > 0 && !progress.Revealed {
		help(map[bool]string{true: "giveUp", false: "solution"}[challenge], `{"do":"solution"}`)
	}
	if begun := len(s.Scenario.Progress); s.Scenario.Progress[begun-1].Began != s.cluster.Now() {
		help("again", beatMessage(begun))
	}
}

func (s *Scene) commandsSince(began model.Moment) (count int) {
	done, _ := s.History.Entries()
	for _, entry := range done {
		if !entry.At.Before(began) {
			count++
		}
	}
	return count
}

func (s *Scene) concludeBeat(l *Lesson, beat scenarios.Beat, progress scenarios.Progress) {
	switch {
	case progress.Answer > 0 && beat.Predict[progress.Answer-1].Right:
		l.Verdict = &Badge{Text: s.words.Say("lesson.foreseen"), Tone: Good}
	case progress.Answer > 0:
		l.Verdict = &Badge{Text: s.words.Say("lesson.surprise"), Tone: Waiting}
	case len(beat.Until) > 0 && len(beat.Actions)+len(beat.Solution) > 0:
		l.Verdict = &Badge{Text: s.words.Say("lesson.done"), Tone: Good}
	}
	if len(beat.Until) > 0 {
		l.Actions, l.Solution, l.Goals = nil, nil, nil
	}
	if begun := len(s.Scenario.Progress); begun < len(s.Scenario.Lesson.Beats) {
		l.Main = &Toggle{Label: s.words.Say("lesson.next"), Send: beatMessage(begun + 1)}
		return
	}
	l.Outcome = "finished"
	var course []scenarios.Scenario
	for _, chapter := range scenarios.Course() {
		course = append(course, chapter.Scenarios...)
	}
	if at := slices.IndexFunc(course, func(other scenarios.Scenario) bool { return other.Name == l.Name }); at >= 0 && at+1 < len(course) {
		l.Onward, l.OnwardLabel = course[at+1].Name, s.words.Say("lesson.onward", "title", course[at+1].Title.In(s.language))
	}
}

func (s *Scene) concludeChallenge(l *Lesson, progress scenarios.Progress) {
	if l.Outcome = "given-up"; !progress.Revealed {
		l.Outcome, l.Verdict = "solved", &Badge{Text: s.words.Say("lesson.solved"), Tone: Good}
	}
	l.Helps = append(l.Helps, Toggle{Label: s.words.Say("lesson.replay"), Tip: s.words.Say("lesson.replay.tip"), Send: asJSON(map[string]any{"do": "seek", "to": s.lastScripted()})})
	if original, err := scenarios.Named(l.Name); err == nil && len(original.Variants) > 1 {
		l.Again, l.NextSeed = l.Name, strconv.FormatUint(s.Scenario.Seed%1_000_000+1, 10)
	}
}

// lastScripted is just before the last thing that the script did before the challenge began, which is most likely its cause.
func (s *Scene) lastScripted() (at model.Moment) {
	for _, entry := range s.Script {
		if entry.At.Time <= s.Scenario.Progress[0].Began.Time {
			at.Time = max(at.Time, entry.At.Time)
		}
	}
	return at
}
