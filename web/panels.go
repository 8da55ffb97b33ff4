package web

import (
	"fmt"
	"io"
	"strings"

	"github.com/a-h/templ"

	"github.com/kubestep/kubestep/engine"
	"github.com/kubestep/kubestep/web/internal/ui"
	"github.com/kubestep/kubestep/web/internal/view"
)

// WritePanel writes what the page asks for on demand: the details of a target, or a panel that the page's own HTML names.
func WritePanel(w io.Writer, language string, state State, panel string) error {
	component, err := panelNamed(view.NewScene(language, state), panel)
	if err != nil {
		return err
	}
	return component.Render(ui.In(language), w)
}

func panelNamed(scene *view.Scene, panel string) (templ.Component, error) {
	ref, notATarget := engine.ParseTarget(panel)
	if notATarget == nil {
		return ui.Details(scene.Details(ref)), nil
	}
	name, rest, _ := strings.Cut(panel, ":")
	if scene.Conceals(name) {
		return ui.Concealed(), nil
	}
	switch name {
	case "steps":
		return ui.Steps(scene.Steps(rest)), nil
	case "step":
		return ui.Story(scene.Story(rest)), nil
	case "events":
		return ui.Events(scene.Events("")), nil
	case "table":
		return ui.WholeTable(scene.WholeTable(rest)), nil
	case "cell":
		return ui.Working(scene.Working(rest)), nil
	case "selector":
		return ui.Finder(scene.Finder(rest)), nil
	case "selects":
		return ui.Matches(scene.Selected(rest)), nil
	case "charts":
		return ui.Chart(scene.Charts(strings.Split(rest, ","))), nil
	case "lanes":
		return ui.Lanes(scene.Lanes(rest)), nil
	case "breakpoints":
		return ui.Breakpoints(scene.Breakpoints()), nil
	case "branches":
		return ui.Branches(scene.Branches()), nil
	case "compare":
		other, chosen, _ := strings.Cut(rest, ":")
		comparison, err := scene.Compare(other, strings.Split(chosen, ","))
		return ui.Comparison(comparison), err
	}
	return nil, fmt.Errorf("there is no such panel: %w", notATarget)
}
