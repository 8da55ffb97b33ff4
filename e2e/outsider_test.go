package e2e

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/kubestep/kubestep/e2e/internal/toolrun"
)

// kubectlBinary is built beside the program, by the first test that needs it.
var kubectlBinary = sync.OnceValues(func() (string, error) {
	path := filepath.Join(filepath.Dir(binary), "kubectl")
	if output, err := exec.Command("go", "build", "-ldflags=-w", "-o", path, "./internal/kubectl").CombinedOutput(); err != nil {
		return "", fmt.Errorf("%w: %s", err, output)
	}
	return path, nil
})

// outsider uses a lab with the tools of their own computer.
type outsider struct {
	t     *testing.T
	home  string
	api   string
	token string
}

// newOutsider makes a lab of the empty scenario, which is paused.
func newOutsider(t *testing.T, server *program) *outsider {
	o := &outsider{t: t, api: server.url + "/api/labs"}
	lab := o.post("", `{"scenario": "empty"}`)
	o.api, o.token = o.api+"/"+lab["id"].(string), lab["token"].(string)
	return o.using(lab["kubeconfig"].(string))
}

func (o *outsider) using(kubeconfig string) *outsider {
	o.home = o.t.TempDir()
	require.NoError(o.t, os.WriteFile(filepath.Join(o.home, "config"), []byte(kubeconfig), 0o600))
	return o
}

func (o *outsider) post(path, body string) (reply map[string]any) {
	request, err := http.NewRequestWithContext(o.t.Context(), http.MethodPost, o.api+path, strings.NewReader(body))
	require.NoError(o.t, err)
	request.Header.Set("Authorization", "Bearer "+o.token)
	response, err := http.DefaultClient.Do(request)
	require.NoError(o.t, err)
	require.NoError(o.t, errors.Join(json.NewDecoder(response.Body).Decode(&reply), response.Body.Close()))
	require.Less(o.t, response.StatusCode, http.StatusBadRequest, reply)
	return reply
}

func (o *outsider) run(tool, stdin string, args ...string) toolrun.Run {
	run, err := toolrun.Do(o.t.Context(), tool, o.home, filepath.Join(o.home, "config"), stdin, args...)
	require.NoError(o.t, err)
	return run
}

func (o *outsider) kubectl(stdin string, args ...string) toolrun.Run {
	tool, err := kubectlBinary()
	require.NoError(o.t, err)
	return o.run(tool, stdin, args...)
}

// says runs a kubectl command line of plain words, which must succeed.
func (o *outsider) says(line string) string {
	o.t.Helper()
	run := o.kubectl("", strings.Fields(line)...)
	require.Zero(o.t, run.Exit, run.Stderr)
	return run.Stdout
}
