package conformance

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	v1 "k8s.io/api/core/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/kubestep/kubestep/e2e/conformance/internal/plane"
	"github.com/kubestep/kubestep/engine/model"
	"github.com/kubestep/kubestep/scenarios"
	"github.com/kubestep/kubestep/server"
)

// cluster is what a story needs beside the Kubernetes API: a clock, and a hand on the machines.
type cluster interface {
	config() *rest.Config
	now() time.Time
	pass(time.Duration)
	Exit(pod *v1.Pod, code int32)
	SetReady(pod *v1.Pod, ready bool)
	Silence(node string, silent bool)
}

type realCluster struct {
	*plane.Kubelets
	plane *plane.Plane
}

func (c realCluster) config() *rest.Config    { return c.plane.Config }
func (realCluster) now() time.Time            { return time.Now() }
func (realCluster) pass(length time.Duration) { time.Sleep(length) }

// serve runs kubestep until the test ends, and returns its address.
func serve(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	ctx, stop := context.WithCancel(context.Background())
	options, ended := server.Options{DataDir: t.TempDir()}, make(chan error)
	go func() { ended <- server.Serve(ctx, listener, options) }()
	t.Cleanup(func() {
		stop()
		assert.NoError(t, <-ended)
	})
	return "http://" + listener.Addr().String()
}

// lab is a paused lab, reached as any outside script would reach it.
type lab struct {
	t          *testing.T
	url, token string
	kubeconfig string
	rest       *rest.Config
	elapsed    time.Duration
}

func newLab(t *testing.T, address string) *lab {
	text, err := os.ReadFile("testdata/lab.yaml")
	require.NoError(t, err)
	scenario, err := scenarios.Parse(text)
	require.NoError(t, err)
	return newLabOf(t, address, scenario)
}

func newLabOf(t *testing.T, address string, scenario scenarios.Scenario) *lab {
	packed, err := scenarios.Pack(scenario)
	require.NoError(t, err)
	l := &lab{t: t, url: address + "/api/labs"}
	created := l.post("", tree{"link": address + "/open#" + packed})
	l.url, l.token = l.url+"/"+created["id"].(string), created["token"].(string)
	l.kubeconfig = created["kubeconfig"].(string)
	l.rest, err = clientcmd.RESTConfigFromKubeConfig([]byte(l.kubeconfig))
	require.NoError(t, err)
	l.rest.QPS, l.rest.WarningHandler = -1, rest.NoWarnings{}
	l.post("/commands", model.Command{Delete: "storageclass/standard"}) // a bare control plane has none
	return l
}

func (l *lab) post(path string, body any) (reply tree) {
	request, err := http.NewRequestWithContext(l.t.Context(), http.MethodPost, l.url+path, bytes.NewReader(encode(body)))
	require.NoError(l.t, err)
	request.Header.Set("Authorization", "Bearer "+l.token)
	response, err := http.DefaultClient.Do(request)
	require.NoError(l.t, err)
	require.NoError(l.t, errors.Join(json.NewDecoder(response.Body).Decode(&reply), response.Body.Close()))
	require.Less(l.t, response.StatusCode, http.StatusBadRequest, reply)
	require.Empty(l.t, reply["halted"])
	return reply
}

func (l *lab) config() *rest.Config { return l.rest }
func (l *lab) now() time.Time       { return model.Time(0).Stamp().Add(l.elapsed) }

func (l *lab) pass(length time.Duration) {
	l.post("/advance", tree{"for": length.String()})
	l.elapsed += length
}

func (l *lab) exec(pod *v1.Pod, script string) {
	l.post("/commands", model.Command{Target: "pod/" + pod.Namespace + "/" + pod.Name, Exec: &model.Exec{Command: []string{"sh", "-c", script}}})
}

func (l *lab) Exit(pod *v1.Pod, code int32) {
	l.exec(pod, fmt.Sprintf("echo %d > /tmp/code; kill -USR1 1", code))
}

func (l *lab) SetReady(pod *v1.Pod, ready bool) {
	if ready {
		l.exec(pod, "rm /tmp/unready")
	} else {
		l.exec(pod, "touch /tmp/unready")
	}
}

func (l *lab) Silence(node string, silent bool) {
	if silent {
		l.post("/commands", model.Command{Fault: "stop-kubelet", Target: "node/" + node})
	} else {
		l.post("/commands", model.Command{Cure: "stop-kubelet", Target: "node/" + node})
	}
}

func encode(value any) []byte {
	data, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return data
}
