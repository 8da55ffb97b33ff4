package main

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const module = "github.com/kubestep/kubestep/"

// importsByPackage lists what each package of the module imports, tests aside.
func importsByPackage(t *testing.T) map[string][]string {
	listed, err := exec.CommandContext(t.Context(), "go", "list", "-f", `{{if .GoFiles}}{{.ImportPath}} {{join .Imports " "}}{{end}}`, module+"...").Output()
	require.NoError(t, err)
	imports := map[string][]string{}
	for line := range strings.Lines(strings.ReplaceAll(string(listed), module, "./")) {
		if paths := strings.Fields(line); len(paths) > 0 {
			imports[paths[0]] = paths[1:]
		}
	}
	require.Contains(t, imports, "./engine")
	return imports
}

func TestImportsPointOneWay(t *testing.T) {
	layerOf := func(path string) int {
		return slices.IndexFunc([]string{"./engine", "./scenarios", "./web", "./server", "./cmd"}, func(top string) bool { return strings.HasPrefix(path, top) })
	}
	// These define no actor: they are what the controllers share.
	shared := []string{"controller/ownership", "controller/revision", "controller/workload"}
	isActor := func(path string) bool {
		name := strings.TrimPrefix(path, "./engine/internal/")
		return name == "scheduler" || name == "kubelet" || strings.HasPrefix(name, "controller/") && !slices.Contains(shared, name)
	}
	impure := []string{"net", "net/http", "os", "sync", "sync/atomic", "math/rand", "math/rand/v2", "crypto/rand"}
	var public []string
	for path, imports := range importsByPackage(t) {
		if !strings.Contains(path, "/internal/") && !strings.HasPrefix(path, "./cmd") {
			public = append(public, path)
		}
		for _, imported := range imports {
			assert.LessOrEqual(t, layerOf(imported), layerOf(path), "%s imports %s", path, imported)
			assert.False(t, isActor(path) && isActor(imported), "the actor %s imports the actor %s", path, imported)
			assert.False(t, layerOf(path) == 0 && slices.Contains(impure, imported), "%s imports %s", path, imported)
		}
	}
	assert.ElementsMatch(t, []string{"./engine", "./engine/model", "./scenarios", "./web", "./server"}, public)
}
