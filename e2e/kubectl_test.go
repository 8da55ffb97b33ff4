package e2e

import (
	"encoding/json"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubestep/kubestep/e2e/internal/toolrun"
)

// TestRecordedKubectlRuns replays what kubectl printed against Kubernetes 1.34.3, with no controller manager.
func TestRecordedKubectlRuns(t *testing.T) {
	server := start(t)
	data, err := os.ReadFile("testdata/api.jsonl")
	require.NoError(t, err)
	for line := range strings.Lines(string(data)) {
		var recorded toolrun.Case
		require.NoError(t, json.Unmarshal([]byte(line), &recorded))
		t.Run(recorded.Name, func(t *testing.T) {
			t.Parallel()
			o := newOutsider(t, server)
			o.post("/commands", `{"delete": "storageclass/standard"}`) // the recorded cluster had none
			for _, want := range recorded.Steps {
				assert.Equal(t, want.Masked(), o.kubectl(want.Stdin, want.Args...).Masked())
				if strings.Contains(want.Stdin, "kind: ResourceQuota") {
					o.post("/advance", `{"for": "1s"}`) // the recording had the quota's status filled in
				}
			}
		})
	}
}

func TestKubectlFromOutside(t *testing.T) {
	o := newOutsider(t, start(t))
	assert.Equal(t, "deployment.apps/web created\n", o.says("create deployment web --image=nginx:1.27 --replicas=2"), "this one is sent as protobuf")
	assert.Empty(t, o.says("get pods -o name"), "the lab is paused")
	o.post("/advance", `{"for": "10m"}`)
	assert.Regexp(t, `web +2/2 +2 +2 +10m\n`, o.says("get deploy"))
	assert.Regexp(t, `ScalingReplicaSet +10m `, o.says("describe deploy web"))
	assert.Contains(t, o.says("explain pod.spec.containers.name"), "Name of the container")

	list := o.says("get deploy -o yaml")
	assert.Equal(t, "deployment.apps/web configured\n", o.kubectl(list, "apply", "-f", "-").Stdout)
	assert.Contains(t, o.kubectl(strings.Replace(list, "  replicas: 2", "  replica: 2", 1), "apply", "-f", "-").Stderr, `unknown field "replica"`)
	assert.Equal(t, "Warning: Role objects are stored, but not simulated\n", o.kubectl("", "create", "role", "r", "--verb=get", "--resource=pods").Stderr)

	assert.Contains(t, o.says("logs deploy/web"), "start worker process")
	inside := o.kubectl("typed", "exec", "-i", "deploy/web", "--", "sh", "-c", "cat; echo aside >&2; exit 2")
	assert.Equal(t, []any{"typed", "aside\ncommand terminated with exit code 2\n", 2}, []any{inside.Stdout, inside.Stderr, inside.Exit})

	o.says("set image deploy/web nginx=nginx:1.28")
	o.post("/play", `{"speed": 60}`)
	assert.Contains(t, o.says("rollout status deploy/web --timeout=2m"), "successfully rolled out")
	assert.Contains(t, o.says("drain node-1 --timeout=2m"), "drained")

	o.post("/commands", `{"fault": "power-off", "target": "node/node-2"}`)
	assert.Contains(t, o.kubectl("", "get", "--raw", "/api/v1/nodes/node-2/proxy/healthz").Stderr, "no route to host")
	o.post("/play", `{"speed": 0}`)
	o.post("/seek", `{"to": "5m"}`)
	assert.Equal(t, "nginx:1.27", o.says("get deploy web -o jsonpath={..image}"))
}

func TestHelm(t *testing.T) {
	helm, err := exec.LookPath("helm")
	if err != nil {
		t.Skip("helm is not installed")
	}
	o := newOutsider(t, start(t))
	o.post("/play", `{"speed": 60}`)
	for _, line := range []string{
		"install shop testdata/chart --create-namespace --wait", "upgrade shop testdata/chart --set replicas=3,tag=1.28 --wait",
	} {
		run := o.run(helm, "", strings.Fields(line+" --namespace shop --timeout 2m")...)
		require.Zero(t, run.Exit, run.Stderr)
	}
	assert.Equal(t, "3 nginx:1.28", o.kubectl("", "get", "deploy", "shop", "-n", "shop", "-o", "jsonpath={.status.readyReplicas} {..image}").Stdout)
	assert.Regexp(t, `(?s)superseded.*deployed`, o.run(helm, "", "history", "shop", "-n", "shop").Stdout)
	assert.Zero(t, o.run(helm, "", "uninstall", "shop", "-n", "shop").Exit)
	assert.Empty(t, o.says("get deploy,svc,secrets -n shop -o name"))
}
