package view

import (
	"embed"
	"slices"

	"github.com/kubestep/kubestep/scenarios"
)

//go:embed beats
var beatFiles embed.FS

// Snippets are the kinds of beat that a click adds to a draft.
var Snippets = []string{"predict", "task", "run"}

// Snippet is the YAML of a kind of beat, or with "first" that of a lesson of one.
func Snippet(language, kind string) string {
	text, _ := beatFiles.ReadFile("beats/" + kind + "." + language + ".yaml") // embedded
	return string(text)
}

// Preview is the panel of a draft's beat, at the stage at which a learner sees one of its fields.
func (s *Scene) Preview(draft scenarios.Scenario, at int, field string) Lesson {
	beat, progress := draft.Lesson.Beats[at], scenarios.Progress{Began: s.cluster.Now()}
	progress.Done = field == "explain" || field == "evidence"
	if !slices.Contains([]string{"", "say", "point", "predict"}, field) {
		progress.Answer = 1 + slices.IndexFunc(beat.Predict, func(choice scenarios.Choice) bool { return choice.Right })
	}
	if field == "hints" || field == "solution" {
		progress.Hints, progress.Revealed = len(beat.Hints), field == "solution"
	}
	draft.Progress = append(make([]scenarios.Progress, at), progress)
	s.Scenario, s.Met = draft, nil
	l := s.Lesson()
	for i := range l.Beats {
		l.Beats[i] = BeatDot{State: map[bool]string{true: "done", false: "ahead"}[i == at], Tip: s.words.Say("draft.goTo", "number", number(i+1))}
	}
	return l
}
