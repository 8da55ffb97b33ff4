package web_test

import (
	"encoding/json"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/kubestep/kubestep/engine/model"
	"github.com/kubestep/kubestep/web"
)

var tagsAndSpaces = regexp.MustCompile(`(?:<[^>]*>|\s)+`)

func wordsIn(html string) string { return tagsAndSpaces.ReplaceAllString(html, " ") }

func wholeScreen(state web.State) string {
	var html strings.Builder
	parts, _ := web.NewScreen("en").Update(state)
	for _, part := range parts {
		html.WriteString(part.HTML)
	}
	return html.String()
}

func TestTheAutoscaleButtonIsAKubectlLineAndItsAutoscalerSaysWhatIsMissing(t *testing.T) {
	state := scenarioAt(t, "lost-zone", model.Minute)
	pressButton(t, state, "deployment/web", "Autoscale")
	screen := wholeScreen(state)
	assert.Contains(t, screen, "kubectl autoscale deployment/web --cpu=50% --min=1 --max=10")
	assert.Contains(t, wordsIn(screen), "HPA 1–10 &lt;unknown&gt; You")
	assert.NotContains(t, panel(t, state, "deployment/web"), ">Autoscale<")
	assert.Regexp(t, "no request.*missing request for cpu in container nginx", wordsIn(panel(t, state, "hpa/web")))

	give(t, state, model.Command{Delete: "deployment/web"})
	letMinutesPass(state, 1)
	assert.Contains(t, wordsIn(wholeScreen(state)), "HPA web 1–10 Cannot scale")
}

func TestTheArithmeticNamesWhatDecided(t *testing.T) {
	decisive := func(state web.State) string {
		return wordsIn(regexp.MustCompile(`<li class="decisive">.*?</li>`).FindString(panel(t, state, "hpa/php-apache")))
	}
	state := scenarioAt(t, "autoscale", 10*model.Second)
	assert.Contains(t, panel(t, state, "hpa/php-apache"), "It has not looked yet")
	letMinutesPass(state, 4)
	assert.Regexp(t, `Divide \d+% ÷ 50% = [\d.]+ Within 10% of the target`, decisive(state))
	give(t, state, model.Command{Delete: "pod/load-generator"})
	letMinutesPass(state, 2)
	assert.Contains(t, decisive(state), "The highest result of the last 300 s")
	give(t, state, model.Command{Target: "hpa/php-apache", Patch: json.RawMessage(`{"spec":{"maxReplicas":3}}`)})
	letMinutesPass(state, 1)
	assert.Contains(t, decisive(state), "maxReplicas is 3")
}

func TestChartsKeepTheFutureAndFollowTheChoice(t *testing.T) {
	state := scenarioAt(t, "lost-zone", model.Minute)
	give(t, state, model.Command{Target: "statefulset/db", Patch: json.RawMessage(`{"spec":{"replicas":3}}`)})
	letMinutesPass(state, 2)
	state.History.Seek(model.EndOf(50 * model.Second))
	assert.Contains(t, wordsIn(panel(t, state, "charts:pod/absent")), "ready 4 wanted 4")
	chart := panel(t, state, "charts:statefulset/db")
	assert.Contains(t, wordsIn(chart), "ready 1 wanted 1 3")
	assert.Contains(t, chart, "kubectl scale statefulset/db --replicas=3")
	assert.Contains(t, panel(t, scenarioAt(t, "empty", 0), "charts:"), "Nothing to chart yet")
}
