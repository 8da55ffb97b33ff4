package scenarios_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/kubestep/kubestep/engine/model"
	"github.com/kubestep/kubestep/scenarios"
)

func formatted(t require.TestingT, scenario scenarios.Scenario) string {
	text, err := scenarios.Format(scenario)
	require.NoError(t, err)
	read, err := scenarios.Parse(text)
	require.NoError(t, err, "%s", text)
	want, err := json.Marshal(scenario)
	require.NoError(t, err)
	got, err := json.Marshal(read)
	require.NoError(t, err)
	require.JSONEq(t, string(want), string(got), "%s", text)
	return string(text)
}

func TestEachBuiltinScenarioIsFoundByItsName(t *testing.T) {
	for _, scenario := range scenarios.Builtin() {
		named, err := scenarios.Named(scenario.Name)
		require.NoError(t, err)
		assert.Equal(t, scenario.Title, named.Title)
	}
}

func TestAFormattedScenarioReadsAsOneWrittenByHand(t *testing.T) {
	for _, scenario := range scenarios.Builtin() {
		formatted(t, scenario)
	}
	scenario, err := scenarios.Named("node-dies")
	require.NoError(t, err)
	powerOff := model.Entry{At: model.Moment{Time: 30 * model.Second}, Command: model.Command{Fault: "power-off", Target: "node/node-3"}}
	text := formatted(t, scenario.WithEntries([]model.Entry{powerOff}))
	assert.Contains(t, text, "\nversion: 1\nname: node-dies\n")
	assert.Contains(t, text, "\n  web.yaml: |\n    apiVersion: apps/v1\n")
	assert.Contains(t, text, "\ncommands:\n- {at: 0s, file: web.yaml}\n- {at: 30s/0, fault: power-off, target: node/node-3}\n")

	scenario.Files = map[string]string{"web.yaml": strings.Replace(scenario.Files["web.yaml"], "replicas: 6", "replicas: 1", 1)}
	assert.Contains(t, formatted(t, scenario), "replicas: 6", "a command keeps what its file no longer says")
}

func TestAnyTextSurvivesFormat(t *testing.T) {
	piece := rapid.OneOf(rapid.String(), rapid.SampledFrom([]string{
		"\n", "\n", " ", "\t", "\r", "\u0085", "\u2028", "\ufeff", "\x00", "#", ":", "-", "---", "...", "?", ",", "'", `"`, `\`, "|", "{", "<<", "=", "~",
		"a", "y", "No", "on", "null", "true", "1", "0x1f", "0o7", "0b1", "1_0", "1e3", ".5", ".inf", "1:20", "2026-01-01", "你好", "😀",
	}))
	text := rapid.Map(rapid.SliceOfN(piece, 0, 5), func(pieces []string) string { return strings.Join(pieces, "") })
	rapid.Check(t, func(t *rapid.T) {
		patch, err := json.Marshal(map[string]any{
			"data": rapid.MapOfN(text, text, 0, 3).Draw(t, "data"), "list": rapid.SliceOfN(text, 0, 3).Draw(t, "list"),
			"others": []any{nil, true, rapid.Int32().Draw(t, "number"), 0.5},
		})
		require.NoError(t, err)
		formatted(t, scenarios.Scenario{
			Version: 1, Seed: rapid.Uint64().Draw(t, "seed"), Files: map[string]string{"f": text.Draw(t, "file")},
			Commands: []model.Entry{{Command: model.Command{Patch: patch}}},
		})
	})
}

func TestOddJSONSurvivesFormat(t *testing.T) {
	deep := strings.Repeat(`{"a":`, 2000) + "1" + strings.Repeat("}", 2000)
	for _, patch := range []string{`{"a": 1, "a": 2}`, deep} {
		text := formatted(t, scenarios.Scenario{Version: 1, Commands: []model.Entry{{Command: model.Command{Patch: []byte(patch)}}}})
		assert.Less(t, len(text), 30_000)
	}
}
