package view

import (
	"cmp"
	"slices"

	"github.com/kubestep/kubestep/scenarios"
	"github.com/kubestep/kubestep/web/internal/assets"
	"github.com/kubestep/kubestep/web/internal/words"
)

// Page is what stays the same while a lab is open.
type Page struct {
	HTMLLanguage  string
	OtherLanguage string
	Title         string
	Try           words.Sentence
	// First is set for the scenario of a first visit.
	First  bool
	Topics []Topic
	Config Config
}

// Topic is a heading of the menu of scenarios.
type Topic struct {
	Title     string
	Scenarios []ScenarioChoice
}

// ScenarioChoice is an entry of the menu of scenarios.
type ScenarioChoice struct {
	Name    string
	Title   string
	Try     words.Sentence
	Current bool
}

// Config is what the page's script is told.
type Config struct {
	// Lab is empty on the page that opens one.
	Lab string `json:"lab"`
	// Embed is the path of the link that an embedded view opens, in a lab that its script makes.
	Embed string `json:"embed,omitempty"`
	// Class is set on the page of one.
	Class      *Seat             `json:"class,omitempty"`
	Language   string            `json:"language"`
	Words      map[string]string `json:"words"`
	Files      map[string]string `json:"files,omitempty"`
	Examples   map[string]string `json:"examples,omitempty"`
	CodeMirror string            `json:"codeMirror,omitempty"`
}

// NewPage works out the page of a lab, or with no ID the page that opens one.
func NewPage(language, lab string, scenario scenarios.Scenario, local ...scenarios.Scenario) Page {
	w := words.In(language)
	page := Page{
		HTMLLanguage: "en", OtherLanguage: "zh",
		Title: cmp.Or(scenario.Title.In(language), w.Say("page.shared")), Try: words.Styled(cmp.Or(scenario.Try.In(language), w.Say("node.invite"))),
		Config: Config{Lab: lab, Language: language, Words: w.WithPrefix("client."), Files: scenario.Files, Examples: examples(), CodeMirror: assets.CodeMirror()},
	}
	if page.First = scenario.Name == scenarios.Builtin()[0].Name; language == "zh" {
		page.HTMLLanguage, page.OtherLanguage = "zh-Hans", "en"
	}
	topics := scenarios.Topics()
	if len(local) > 0 {
		topics = append(slices.Clip(topics), scenarios.Topic{Name: "local", Scenarios: local})
	}
	for _, topic := range topics {
		listed := Topic{Title: w.Say("topic." + topic.Name)}
		for _, choice := range topic.Scenarios {
			listed.Scenarios = append(listed.Scenarios, ScenarioChoice{
				Name: choice.Name, Title: choice.Title.In(language), Try: words.Styled(choice.Try.In(language)), Current: choice.Name == scenario.Name,
			})
		}
		page.Topics = append(page.Topics, listed)
	}
	return page
}

// Role is the viewer's in a class, or "".
func (p Page) Role() string {
	if p.Config.Class == nil {
		return ""
	}
	return p.Config.Class.Role
}

// Asset is the address of a file of the page.
func (Page) Asset(name string) string { return assets.URL(name) }
