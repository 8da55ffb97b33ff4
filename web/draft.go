package web

import (
	"cmp"
	"io"

	"github.com/kubestep/kubestep/scenarios"
	"github.com/kubestep/kubestep/web/internal/ui"
	"github.com/kubestep/kubestep/web/internal/view"
	"github.com/kubestep/kubestep/web/internal/words"
)

// NewLesson is what a draft begins with: a title, which is the given one if any, and a lesson of one beat as YAML.
func NewLesson(language, title string) (scenarios.Text, string) {
	return scenarios.Text{language: cmp.Or(title, words.In(language).Say("draft.untitled"))}, view.Snippet(language, "first")
}

// WritePreview writes the beat with an index of a valid lesson, beside a lab's cluster, at the stage that shows a field of it.
func WritePreview(w io.Writer, language string, state State, draft scenarios.Scenario, beat int, field string) error {
	return ui.Preview(view.NewScene(language, state).Preview(draft, beat, field)).Render(ui.In(language), w)
}

// Misprint finds the first thing in a lesson's text that would not show as it was meant, or returns nil.
func Misprint(markdown string) *scenarios.Problem { return view.Misprint(markdown) }
