// Package web turns a lab into HTML, in the viewer's language. It decides nothing about the cluster.
// It reads the history that it is handed and its own embedded files, and knows nothing of who may see a page.
package web

import (
	"io"
	"net/http"

	"golang.org/x/text/language"

	"github.com/kubestep/kubestep/engine/model"
	"github.com/kubestep/kubestep/scenarios"
	"github.com/kubestep/kubestep/web/internal/assets"
	"github.com/kubestep/kubestep/web/internal/ui"
	"github.com/kubestep/kubestep/web/internal/view"
	"github.com/kubestep/kubestep/web/internal/words"
)

// State is a lab as the page needs to know it.
type State = view.State

var languages = language.NewMatcher([]language.Tag{language.English, language.SimplifiedChinese, language.TraditionalChinese})

// Language picks "en" or "zh" by the first preference that it can meet. Each is a tag or an Accept-Language header.
func Language(preferences ...string) string {
	if _, index := language.MatchStrings(languages, preferences...); index > 0 {
		return "zh"
	}
	return "en"
}

// Assets serves the page's files under /assets/.
func Assets() http.Handler { return assets.Handler() }

// WritePage writes the page of a lab. With no lab ID it writes the page that opens one from its own address.
// Its menu has the local scenarios too.
func WritePage(w io.Writer, language, lab string, scenario scenarios.Scenario, local ...scenarios.Scenario) error {
	page := ui.Lab
	if lab == "" {
		page = ui.Door
	}
	return page(view.NewPage(language, lab, scenario, local...)).Render(ui.In(language), w)
}

// WriteCourse writes the page that lists chapters of lessons, challenges and showcases.
func WriteCourse(w io.Writer, language string, chapters []scenarios.Chapter) error {
	return ui.Course(view.NewCourse(language, chapters)).Render(ui.In(language), w)
}

// WriteEmbedded writes the view of a link for another site to frame. With no scenario, it is the page that says why there is none.
func WriteEmbedded(w io.Writer, language, link string, scenario *scenarios.Scenario) error {
	render := ui.Lab
	if scenario == nil {
		render, scenario = ui.Door, &scenarios.Scenario{}
	}
	page := view.NewPage(language, "", *scenario)
	page.Config.Embed = link
	return render(page).Render(ui.In(language), w)
}

// Explain puts scheduling decisions into plain text: each one's table and, where nothing fits, the obstacles and remedies.
func Explain(language string, decisions []*model.Decision) string {
	return view.Report(words.In(language), decisions)
}

// Narrate puts a kept step into plain words: when, who, and what for which reason.
func Narrate(language string, step *model.Step) (clock, who, sentence string) {
	w := words.In(language)
	return view.Clock(step.At.Time), view.Who(w, step.Actor), w.Reason(step.Why).String()
}
