package scenarios_test

import (
	"io/fs"
	"os"
	"path"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubestep/kubestep/engine"
	"github.com/kubestep/kubestep/scenarios"
)

// refusedInPublic holds the files that a new cluster of Kubernetes 1.34.3 refuses, with words from its refusal.
var refusedInPublic = map[string]string{
	"a.core_concepts-L42.yaml": "namespaces", "d.configuration-L370.yaml": "namespaces", "d.configuration-L408.yaml": "namespaces",
	"d.configuration-L456.yaml": "namespaces", "d.configuration-L490.yaml": "namespaces", "d.configuration-L535.yaml": "namespaces",
	"d.configuration-L760.yaml": "namespaces", "d.configuration-L823.yaml": "namespaces", "qos-pod.yaml": "namespaces",
	"cpu-request-limit.yaml": "namespaces", "memory-request-limit-2.yaml": "namespaces", "memory-request-limit-3.yaml": "namespaces",
	"d.configuration-L921.yaml": "service account", "d.configuration-L943.yaml": "service account", "f.services-L65.yaml": "failed to allocate IP",
	"i.crd-L81.yaml": "no matches for kind", "cockroachdb-statefulset.yaml": "no matches for kind", "cronjob.yaml": "no matches for kind",
}

func TestPublicManifestsFareAsOnARealCluster(t *testing.T) {
	folder := os.DirFS("../../shared/manifests")
	if _, err := fs.Stat(folder, "."); err != nil {
		t.Skip("the public manifests are absent")
	}
	empty, err := scenarios.Named("empty")
	require.NoError(t, err)
	require.NoError(t, fs.WalkDir(folder, ".", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || !slices.Contains([]string{".yaml", ".yml", ".json"}, path.Ext(name)) {
			return err
		}
		text, err := fs.ReadFile(folder, name)
		require.NoError(t, err)
		manifests, err := scenarios.ReadManifests(name, text)
		require.NoError(t, err)
		cluster, err := engine.NewCluster(empty.Setup())
		require.NoError(t, err)
		_, _, err = cluster.Apply(manifests.Command())
		if cause, refused := refusedInPublic[path.Base(name)]; refused {
			assert.ErrorContains(t, err, cause, name)
		} else {
			assert.NoError(t, err, name)
		}
		return nil
	}))
}
