package main

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const docsFolder = "../../docs/"

var wholeScenario = regexp.MustCompile("(?ms)^```yaml\n(version: 1\n.*?)^```$")

func TestTheScenarioAndTheLessonInTheDocsPlay(t *testing.T) {
	for _, page := range []string{"scenarios.md", "lessons.md"} {
		text, err := os.ReadFile(docsFolder + page)
		require.NoError(t, err)
		example, path := wholeScenario.FindSubmatch(text), filepath.Join(t.TempDir(), "example.yaml")
		require.NotNil(t, example, page)
		require.NoError(t, os.WriteFile(path, example[1], 0o600))
		out, _, err := kubestep(t, "", "test", path)
		assert.NoError(t, err, out)
	}
}

func TestTheManifestForHostingComesUp(t *testing.T) {
	out, _, err := kubestep(t, "", "run", "-f", docsFolder+"kubestep.yaml")
	require.NoError(t, err)
	assert.Len(t, readyRow.FindAllString(out, -1), 1)
}
