package web_test

import (
	"html"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubestep/kubestep/engine"
	"github.com/kubestep/kubestep/engine/model"
	"github.com/kubestep/kubestep/scenarios"
	"github.com/kubestep/kubestep/web"
)

var cellName = regexp.MustCompile(`data-cell="([^"]+)"`)

func TestEveryPhaseAndCellOfTheSchedulersScenariosHasItsWords(t *testing.T) {
	for _, name := range []string{"why-pending", "last-slot", "preemption", "gang", "keep-apart", "bin-packing"} {
		scenario, err := scenarios.Named(name)
		require.NoError(t, err)
		history, err := engine.NewHistory(scenario.Setup())
		require.NoError(t, err)
		for step := history.Step(model.EndOf(70 * model.Second)); step != nil; step = history.Step(model.EndOf(70 * model.Second)) {
			if step.Actor.Name != model.Scheduler || step.Weight != model.Major {
				continue
			}
			phases := step.Phases(true)
			for _, phase := range append(phases[:max(len(phases)-1, 0)], model.WholeStep) {
				state := web.State{History: history, Phase: phase, AllPhases: true}
				parts, _ := web.NewScreen("en").Update(state)
				page := panel(t, state, step.Subject.String()) + panel(t, state, "component/scheduler")
				for _, part := range parts {
					page += part.HTML
				}
				say := parts[slices.IndexFunc(parts, func(part web.Part) bool { return part.ID == "say" })].HTML
				assert.Contains(t, strings.ToLower(say), "<b>"+strings.ToLower(string(phase)), name)
				for _, cell := range cellName.FindAllStringSubmatch(page, -1) {
					if phase == model.WholeStep {
						working := panel(t, state, html.UnescapeString(cell[1]))
						require.Contains(t, working, "<li", cell[1])
						page += working
					}
				}
				require.NotRegexp(t, `\{\w+(:\w+)?\}`, page, name)
			}
		}
	}
}

func TestACellThatIsNoMoreSaysSo(t *testing.T) {
	state := settled(t)
	for _, name := range []string{"cell:", "cell:1:score:X:0", "cell:99999:filter:NodeName:0", "cell:4:filter:NodeName:-1", "table:x"} {
		assert.Contains(t, panel(t, state, name), "not in the past any more", name)
	}
}
