package view

import (
	"github.com/kubestep/kubestep/engine/model"
	"github.com/kubestep/kubestep/scenarios"
	"github.com/kubestep/kubestep/web/internal/words"
)

// NotedItem is an entry of a plan. A break's scenario has only a title.
type NotedItem struct {
	Minutes  int
	Scenario scenarios.Scenario
}

// Notes is a plan for the teacher to print, with its answers.
type Notes struct {
	Page
	Items []NoteItem
}

// NoteItem is a lesson. Each cause of a challenge is one more beat.
type NoteItem struct {
	Title, When string
	About       words.Sentence
	Beats       []NoteBeat
}

// NoteBeat is what is said, answered, done and explained.
type NoteBeat struct {
	Say, Explain []Prose
	Choices      []Choice
	Moves        []string
}

// NewNotes works out the page.
func NewNotes(language string, items []NotedItem) Notes {
	s := &Scene{language: language, words: words.In(language)}
	notes, minutes := Notes{Page: NewPage(language, "", scenarios.Scenario{})}, 0
	for _, item := range items {
		noted := NoteItem{Title: item.Scenario.Title.In(language), When: s.words.Say("class.homework"), About: words.Styled(item.Scenario.Try.In(language))}
		if item.Minutes > 0 {
			noted.When = number(minutes) + "–" + s.words.Say("course.minutes", "count", number(minutes+item.Minutes))
		}
		if minutes += item.Minutes; item.Scenario.Lesson != nil {
			for _, beat := range item.Scenario.Lesson.Beats {
				noted.Beats = append(noted.Beats, s.noteBeat(beat))
			}
		}
		for _, variant := range item.Scenario.Variants {
			noted.Beats = append(noted.Beats, s.noteBeat(scenarios.Beat{Explain: variant.Explain, Solution: variant.Solution}))
		}
		notes.Items = append(notes.Items, noted)
	}
	return notes
}

func (s *Scene) noteBeat(beat scenarios.Beat) NoteBeat {
	noted := NoteBeat{Say: s.prose(beat.Say), Explain: s.prose(beat.Explain)}
	for _, choice := range beat.Predict {
		noted.Choices = append(noted.Choices, Choice{Text: s.prose(choice.Text), State: map[bool]string{true: "right"}[choice.Right]})
	}
	for _, moves := range [][]scenarios.Move{beat.Actions, beat.Solution, beat.Evidence} {
		for _, move := range moves {
			if length, err := model.ParseTime(move.Wait); err == nil {
				noted.Moves = append(noted.Moves, "# "+s.words.Say("lesson.wait", "length", number(length)))
			} else if move.Run != "" {
				noted.Moves = append(noted.Moves, move.Run)
			} else {
				noted.Moves = append(noted.Moves, "# "+describeCommand(s.words, move.Command))
			}
		}
	}
	return noted
}
