package web

import (
	"reflect"
	"strings"

	"github.com/a-h/templ"

	"github.com/kubestep/kubestep/web/internal/ui"
	"github.com/kubestep/kubestep/web/internal/view"
)

// Screen is the live parts of one lab's page in one language. It renders a part only when its view model has changed.
type Screen struct {
	language string
	parts    map[string]renderedPart
	// order puts each part after the one that holds its slot.
	order []string
}

// Part is the HTML of the element with an id.
type Part struct {
	ID   string `json:"id"`
	HTML string `json:"html"`
}

type renderedPart struct {
	model any
	html  string
}

// NewScreen returns a screen that has rendered nothing yet.
func NewScreen(language string) *Screen { return &Screen{language: language} }

// Update looks at the lab again. It returns the parts that changed, and for the page's script how the latest step moves.
func (s *Screen) Update(state State) (changed []Part, motion any) {
	scene, earlier, ctx := view.NewScene(s.language, state), s.parts, ui.In(s.language)
	s.parts, s.order = map[string]renderedPart{}, nil
	show := func(id string, model any, component templ.Component) {
		part, known := earlier[id]
		if !known || !reflect.DeepEqual(part.model, model) {
			var html strings.Builder
			_ = component.Render(ctx, &html) // a Builder takes everything
			part = renderedPart{model, html.String()}
			changed = append(changed, Part{id, part.html})
		}
		s.parts[id], s.order = part, append(s.order, id)
	}
	add(show, "controls", scene.Controls(), ui.Controls)
	add(show, "marks", scene.Marks(), ui.Marks)
	add(show, "turns", scene.Turns(), ui.Turns)
	add(show, "debugger", scene.Debugger(), ui.Debugger)
	add(show, "lesson", scene.Lesson(), ui.Lesson)
	add(show, "say", scene.Narration(), ui.Narration)
	add(show, "controllers", scene.Controllers(), ui.Controllers)
	add(show, "namespaces", scene.Namespaces(), ui.Namespaces)
	add(show, "api", scene.API(), ui.API)
	add(show, "scheduler", scene.Scheduler(), ui.Scheduler)
	replay := scene.Replay()
	add(show, "replay", replay, ui.Replay)
	add(show, "refused-marks", replay, ui.RefusedMarks)
	add(show, "faults", scene.Faults(), ui.Faults)
	add(show, "step", scene.Step(), ui.Step)
	add(show, "services", scene.Services(), ui.Services)
	area, nodes := scene.Nodes()
	add(show, "nodes", area, ui.Nodes)
	for _, node := range nodes {
		add(show, node.ID, node, ui.Node)
	}
	return changed, scene.Motion()
}

func add[M any](show func(string, any, templ.Component), id string, model M, render func(M) templ.Component) {
	show(id, model, render(model))
}

// Parts is every part as of the last Update, for a viewer who has just come.
func (s *Screen) Parts() []Part {
	parts := make([]Part, len(s.order))
	for i, id := range s.order {
		parts[i] = Part{id, s.parts[id].html}
	}
	return parts
}
