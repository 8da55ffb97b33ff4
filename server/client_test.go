package server_test

import (
	"context"
	"encoding/json"
	"io"
	"net"
	"net/http"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
	v1 "k8s.io/api/core/v1"

	"github.com/kubestep/kubestep/server"
)

// site is a server that a test has started on loopback.
type site struct {
	t    *testing.T
	url  string
	stop func()
}

func serve(t *testing.T, data string) *site { return serveWith(t, server.Options{DataDir: data}) }

func loopback(t *testing.T) net.Listener {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	return listener
}

func serveWith(t *testing.T, options server.Options) *site {
	listener := loopback(t)
	ctx, cancel := context.WithCancel(context.Background())
	stopped := make(chan error, 1)
	go func() { stopped <- server.Serve(ctx, listener, options) }()
	s := &site{t: t, url: "http://" + listener.Addr().String(), stop: sync.OnceFunc(func() {
		http.DefaultClient.CloseIdleConnections()
		cancel()
		require.NoError(t, <-stopped)
	})}
	t.Cleanup(s.stop)
	return s
}

// request sends a request, with headers as pairs of name and value.
func (s *site) request(method, path, body string, headers ...string) (int, string) {
	request, err := http.NewRequestWithContext(s.t.Context(), method, s.url+path, strings.NewReader(body))
	require.NoError(s.t, err)
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	request.Host = request.Header.Get("Host")
	response, err := http.DefaultClient.Do(request)
	require.NoError(s.t, err)
	defer func() { _ = response.Body.Close() }()
	text, err := io.ReadAll(response.Body)
	require.NoError(s.t, err)
	return response.StatusCode, string(text)
}

// lab is a lab as a script holds it.
type lab struct {
	*site
	ID, URL, Token, Kubeconfig string
}

func (s *site) create(body string) *lab {
	status, text := s.request(http.MethodPost, "/api/labs", body)
	require.Equal(s.t, http.StatusCreated, status, text)
	created := &lab{site: s}
	require.NoError(s.t, json.Unmarshal([]byte(text), created))
	return created
}

func (l *lab) try(call, body string) (int, string) {
	return l.request(http.MethodPost, "/api/labs/"+l.ID+"/"+call, body, "Authorization", "Bearer "+l.Token)
}

type reply struct{ At, Short, Long, Embed string }

func (l *lab) call(call, body string) (answer reply) {
	status, text := l.try(call, body)
	require.Equal(l.t, http.StatusOK, status, text)
	require.NoError(l.t, json.Unmarshal([]byte(text), &answer))
	return answer
}

// kube reads a path of the Kubernetes API, at the address in the kubeconfig.
func (l *lab) kube(path string, headers ...string) (int, string) {
	return l.request(http.MethodGet, regexp.MustCompile(`/kube/[^"]+`).FindString(l.Kubeconfig)+path, "", headers...)
}

func (l *lab) podsJSON() string {
	status, text := l.kube("/api/v1/namespaces/default/pods")
	require.Equal(l.t, http.StatusOK, status, text)
	return text
}

func (l *lab) pods() []v1.Pod {
	var list v1.PodList
	require.NoError(l.t, json.Unmarshal([]byte(l.podsJSON()), &list))
	return list.Items
}

const powerOff = `{"fault": "power-off", "target": "node/node-3"}`
