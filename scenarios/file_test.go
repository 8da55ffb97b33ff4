package scenarios_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubestep/kubestep/scenarios"
)

func TestAPastedScenarioIsRepairedAndKeepsItsTextsAndLines(t *testing.T) {
	const text = "version: 1\nlesson:\n  beats:\n  - say:\n      zh: 注意：先看“节点”，再看 Pod\n      en: |\n        ```sh\n        ls\n        ```\n    speed: 5\n"
	want, err := scenarios.Read("", []byte(text))
	require.NoError(t, err)
	for pasted, line := range map[string]string{
		"```yaml\n" + text + "```\n":                   "f:11:",
		strings.ReplaceAll(text, ": ", ":\u00a0"):      "f:10:",
		strings.Replace(text, "zh: ", "zh：", 1):        "f:10:",
		strings.Replace(text, "  beats", "\tbeats", 1): "f:10:",
	} {
		file, err := scenarios.Read("f", []byte(pasted))
		require.NoError(t, err, pasted)
		assert.Equal(t, want.Scenario, file.Scenario)
		_, err = scenarios.Read("f", []byte(strings.Replace(pasted, "speed", "sped", 1)))
		assert.ErrorContains(t, err, line+` unknown field "sped"`)
	}
}
