package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestRunRepairsAPasteAndSaysSo(t *testing.T) {
	out, warnings, err := kubestep(t, "```yaml\n"+strings.ReplaceAll(pod, "  ", "\u00a0\u00a0")+"```\n", "run", "-f", "-")
	require.NoError(t, err)
	assert.Len(t, readyRow.FindAllString(out, -1), 1)
	assert.Contains(t, warnings, "Warning: -, line 1: the code fence was left out\nWarning: -, line 6: non-breaking")
}

type endless struct{}

func (endless) Read(into []byte) (int, error) { return len(into), nil }

func TestRunRefusesEndlessInputAndAddresses(t *testing.T) {
	for name, cause := range map[string]string{"-": "larger than 4 MiB", "http://localhost/pod.yaml": "fetches nothing"} {
		root := newRoot()
		root.SetArgs([]string{"run", "-f", name})
		root.SetIn(endless{})
		assert.ErrorContains(t, root.ExecuteContext(t.Context()), cause)
	}
}
