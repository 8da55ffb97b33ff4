package web

import (
	"io"
	"strings"

	"github.com/kubestep/kubestep/scenarios"
	"github.com/kubestep/kubestep/web/internal/ui"
	"github.com/kubestep/kubestep/web/internal/view"
)

// What the pages of a class are made from.
type (
	// Seat is who looks at a page of a class.
	Seat = view.Seat
	// Class is as much of one as that viewer may know.
	Class = view.Class
	// Question is put to the whole class.
	Question = view.ClassQuestion
	// Learner is someone who has joined.
	Learner = view.Learner
	// Work is a learner's own lab.
	Work = view.Work
	// PlanItem is an entry of the plan.
	PlanItem = view.PlanItem
	// NotedItem is an entry of the teacher's notes.
	NotedItem = view.NotedItem
)

// The roles of a Seat.
const (
	Teacher    = view.Teacher
	Looking    = view.Looking
	Projector  = view.Projector
	Projecting = view.Projecting
	Following  = view.Following
	Working    = view.AtWork
)

// WriteJoin writes the form to join a class, with its code if that is known.
func WriteJoin(w io.Writer, language, code string) error {
	return ui.Join(view.NewPage(language, "", scenarios.Scenario{}), code).Render(ui.In(language), w)
}

// WriteClassPage writes the page of a lab as part of a class.
func WriteClassPage(w io.Writer, language, lab string, scenario scenarios.Scenario, seat Seat, local ...scenarios.Scenario) error {
	page := view.NewPage(language, lab, scenario, local...)
	if page.Config.Class, page.First = &seat, false; seat.Watches() {
		page.Config.Files = nil
	}
	return ui.Lab(page).Render(ui.In(language), w)
}

// RenderClass is the HTML of the parts of a page that show the class.
func RenderClass(language string, class Class) string {
	var html strings.Builder
	_ = ui.ClassParts(view.NewClassroom(language, class)).Render(ui.In(language), &html) // a Builder takes everything
	return html.String()
}

// WriteNotes writes a plan for the teacher to print, with its answers.
func WriteNotes(w io.Writer, language string, items []NotedItem) error {
	return ui.Notes(view.NewNotes(language, items)).Render(ui.In(language), w)
}
