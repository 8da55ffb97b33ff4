package web_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubestep/kubestep/engine"
	"github.com/kubestep/kubestep/engine/model"
	"github.com/kubestep/kubestep/scenarios"
	"github.com/kubestep/kubestep/web"
	"github.com/kubestep/kubestep/web/internal/view"
)

func settled(t *testing.T) web.State {
	history, err := engine.NewHistory(scenarios.Builtin()[0].Setup())
	require.NoError(t, err)
	history.Seek(model.EndOf(model.Minute))
	return web.State{History: history}
}

func give(t *testing.T, state web.State, command model.Command) {
	_, err := state.History.Apply(command, nil)
	require.NoError(t, err)
}

func panel(t *testing.T, state web.State, name string) string {
	var html strings.Builder
	require.NoError(t, web.WritePanel(&html, "en", state, name))
	return html.String()
}

func TestOnlyWhatChangedIsRenderedAgain(t *testing.T) {
	state, screen := settled(t), web.NewScreen("en")
	first, _ := screen.Update(state)
	assert.Equal(t, first, screen.Parts())

	state.History.Seek(model.EndOf(10 * model.Minute))
	changed, _ := screen.Update(state)
	assert.Empty(t, changed)

	give(t, state, model.Command{Fault: "power-off", Target: "node/node-2"})
	changed, _ = screen.Update(state)
	var ids []string
	for _, part := range changed {
		ids = append(ids, part.ID)
	}
	assert.Contains(t, ids, "node-node-2")
	assert.NotContains(t, ids, "node-node-1")
}

func TestUsersTextStaysText(t *testing.T) {
	state, screen := settled(t), web.NewScreen("en")
	const hostile = `<img src=x onerror=alert(1)>`
	give(t, state, model.Command{Target: "deployment/web", Patch: json.RawMessage(
		`{"spec": {"template": {"spec": {"containers": [{"name": "nginx", "image": "` + hostile + `"}]}}}}`)})
	state.History.Seek(model.EndOf(2 * model.Minute))
	parts, _ := screen.Update(state)
	html := panel(t, state, "deployment/web") + panel(t, state, "events") + panel(t, state, "steps:minor=on")
	for _, part := range parts {
		html += part.HTML
	}
	assert.Contains(t, html, "&lt;img src=x")
	assert.NotContains(t, html, "<img")
}

func TestADeploymentSuggestsTheNextVersionEvenAfterATypo(t *testing.T) {
	scenario, err := scenarios.Named("bad-rollout")
	require.NoError(t, err)
	history, err := engine.NewHistory(scenario.Setup())
	require.NoError(t, err)
	history.Seek(model.EndOf(model.Minute))
	html := panel(t, web.State{History: history}, "deployment/web")
	assert.Regexp(t, `>nginx:1\.28</button>.*>nginx:1\.27</button>.*>nginx:nope</button>`, html)
}

func TestLanguage(t *testing.T) {
	assert.Equal(t, "zh", web.Language("", "zh-CN,zh;q=0.9,en;q=0.8"))
	assert.Equal(t, "zh", web.Language("zh-TW"))
	assert.Equal(t, "en", web.Language("en", "zh-CN"))
	assert.Equal(t, "en", web.Language("de-DE"))
}

func TestEveryCommandBetweenTwoFramesIsEchoed(t *testing.T) {
	state, screen := settled(t), web.NewScreen("en")
	echoed := func() (lines []string) {
		_, motion := screen.Update(state)
		for _, echo := range motion.(view.Motion).Echoes {
			lines = append(lines, echo.Line)
		}
		return lines
	}
	give(t, state, model.Command{Delete: "node/node-3"})
	give(t, state, model.Command{Fault: "power-off", Target: "node/node-2"})
	give(t, state, model.Command{Delete: "deployment/web"})
	assert.Equal(t, []string{"kubectl delete node/node-3", "kubectl delete deployment/web"}, echoed())

	state.History.Seek(model.EndOf(2 * model.Minute))
	assert.Empty(t, echoed())
}
