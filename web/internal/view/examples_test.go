package view

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubestep/kubestep/engine"
	"github.com/kubestep/kubestep/scenarios"
	"github.com/kubestep/kubestep/web/internal/words"
)

func TestEveryTemplateApplies(t *testing.T) {
	files, err := exampleFiles.ReadDir("examples")
	require.NoError(t, err)
	require.Len(t, examples(), len(files))
	empty, err := scenarios.Named("empty")
	require.NoError(t, err)
	for kind, text := range examples() {
		t.Run(kind, func(t *testing.T) {
			assert.NotEmpty(t, words.In("en").Say("example."+kind))
			manifests, err := scenarios.ReadManifests(kind, []byte(text))
			require.NoError(t, err)
			assert.Empty(t, manifests.Notes)
			cluster, err := engine.NewCluster(empty.Setup())
			require.NoError(t, err)
			before := len(cluster.List(kind, ""))
			_, _, err = cluster.Apply(manifests.Command())
			require.NoError(t, err)
			assert.Len(t, cluster.List(kind, ""), before+1)
		})
	}
}
