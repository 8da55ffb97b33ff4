package web_test

import (
	"fmt"
	"html"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubestep/kubestep/engine"
	"github.com/kubestep/kubestep/engine/model"
	"github.com/kubestep/kubestep/scenarios"
	"github.com/kubestep/kubestep/web"
)

func partsOf(language string, state web.State) map[string]string {
	parts, _ := web.NewScreen(language).Update(state)
	byID := map[string]string{}
	for _, part := range parts {
		byID[part.ID] = part.HTML
	}
	return byID
}

func TestAStrangersLessonIsOnlyText(t *testing.T) {
	state := settled(t)
	say := "<script>alert(1)</script>\n\nSee <b onclick=x>this</b> ![a cat](https://example.com/cat.png) [a](javascript:alert(1)) " +
		"[b](https://example.com/?\"><i>) [c](pod?app=web) `a\\*b` **d**\n\n```sh\nkubectl get pods\n```"
	state.Scenario = scenarios.Scenario{Lesson: &scenarios.Lesson{Beats: []scenarios.Beat{{Say: scenarios.Text{"en": say}}}}, Progress: []scenarios.Progress{{}}}
	lesson := partsOf("en", state)["lesson"]
	for _, unwanted := range []string{"<script", "<b ", "<i>", "<img", "cat.png", "javascript:"} {
		assert.NotContains(t, lesson, unwanted)
	}
	for _, wanted := range []string{"&lt;script&gt;", "a cat", `data-select="pod/web-`, `<code>a\*b</code>`, "<strong>d</strong>", `data-run="kubectl get pods"`} {
		assert.Contains(t, lesson, wanted)
	}
}

// everyCourseScenario gives each variant of each, standing at its start.
func everyCourseScenario(t *testing.T, check func(web.State)) {
	for _, chapter := range scenarios.Course() {
		for _, scenario := range chapter.Scenarios {
			for range max(len(scenario.Variants), 1) {
				varied := scenario.Varied()
				history, err := engine.NewHistory(varied.Setup())
				require.NoError(t, err)
				history.Seek(varied.Start)
				check(web.State{History: history, Scenario: varied, Script: varied.Commands})
				scenario.Seed++
			}
		}
	}
}

func TestEveryBeatReadsWellInBothLanguagesAndKeepsItsAnswer(t *testing.T) {
	everyCourseScenario(t, func(state web.State) {
		if state.Scenario.Lesson == nil {
			return
		}
		for i, beat := range state.Scenario.Lesson.Beats {
			where := fmt.Sprintf("%s, beat %d", state.Scenario.Name, i+1)
			texts := append([]scenarios.Text{beat.Say, beat.Explain, state.Scenario.Title, state.Scenario.Try}, beat.Hints...)
			for _, choice := range beat.Predict {
				texts = append(texts, choice.Text)
			}
			for _, condition := range beat.Until {
				texts = append(texts, condition.Label)
			}
			for _, text := range texts {
				assert.True(t, text == nil || len(text) == 2 && text["en"] != "" && text["zh"] != "", "%s: %v", where, text)
			}
			state.Scenario.Progress = make([]scenarios.Progress, i+1)
			assert.NotRegexp(t, `class="prose right"|id="explanation"|id="solution"`, partsOf("en", state)["lesson"], where)
			state.Scenario.Progress[i] = scenarios.Progress{Answer: min(len(beat.Predict), 1), Hints: len(beat.Hints), Revealed: true}
			for _, state.Scenario.Progress[i].Done = range []bool{false, true} {
				for _, language := range []string{"en", "zh"} {
					assert.NotRegexp(t, "\\*\\*|`|\\]\\(", partsOf(language, state)["lesson"], "%s has Markdown that is not read", where)
				}
			}
		}
	})
}

var giveaway = regexp.MustCompile(`(?:"cure"|"fault"|class="told|id="diagnosis"|data-select="step:|class="[^"]*\b(?:off|cut|dead|stray|stopped|afflicted)\b).{0,80}`)

func TestNothingOnThePageGivesAChallengeAway(t *testing.T) {
	everyCourseScenario(t, func(state web.State) {
		if !state.Scenario.Concealed() {
			return
		}
		state.Scenario.Progress = []scenarios.Progress{{Began: state.History.Cluster().Now()}}
		state.History.Seek(model.EndOf(state.Scenario.Start.Time + 20*model.Second))
		var page strings.Builder
		for _, part := range partsOf("en", state) {
			page.WriteString(part)
		}
		names := []string{"steps", "steps:minor=on", "events", "charts:", "breakpoints", "branches", "component/scheduler", "component/replicaset"}
		for _, object := range state.History.Cluster().List("", "") {
			if ref := model.RefOf(object); ref.Kind != "Event" {
				names = append(names, ref.String())
			}
		}
		for _, name := range names {
			page.WriteString(panel(t, state, name))
		}
		shown := html.UnescapeString(page.String())
		assert.Empty(t, giveaway.FindAllString(shown, 3), state.Scenario.Name)
	})
}

func TestAHiddenFaultThatNoLongerAppliesStaysHidden(t *testing.T) {
	fault := model.Entry{At: model.EndOf(0), Command: model.Command{Fault: "power-off", Target: "node/gone"}}
	history, err := engine.NewHistory(model.Setup{Script: []model.Entry{fault}})
	require.NoError(t, err)
	history.Seek(model.EndOf(model.Second))
	for _, hidden := range []bool{false, true} {
		page := fmt.Sprint(partsOf("en", web.State{History: history, Scenario: scenarios.Scenario{Hidden: hidden}}))
		assert.Equal(t, !hidden, strings.Contains(page, "node/gone"))
	}
}
