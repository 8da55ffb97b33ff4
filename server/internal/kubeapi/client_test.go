package kubeapi_test

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/kubestep/kubestep/engine/model"
	"github.com/kubestep/kubestep/scenarios"
	"github.com/kubestep/kubestep/server/internal/kubeapi"
	"github.com/kubestep/kubestep/server/internal/lab"
	"github.com/kubestep/kubestep/server/internal/storage"
)

type tree = map[string]any

// client talks to a Kubernetes API, a lab's or a real one.
type client struct {
	t    *testing.T
	http *http.Client
	url  string
	api  kubeapi.API
}

func newHub(t *testing.T) *lab.Hub {
	store, err := storage.Open(t.TempDir(), nil)
	require.NoError(t, err)
	hub := lab.NewHub(store, nil)
	t.Cleanup(func() {
		hub.Close()
		require.NoError(t, store.Close())
	})
	return hub
}

// newLab serves a new lab of the empty scenario, paused.
func newLab(t *testing.T, hub *lab.Hub) client {
	empty, err := scenarios.Named("empty")
	require.NoError(t, err)
	id, err := hub.Create(empty, storage.Access{})
	require.NoError(t, err)
	api := kubeapi.API{Closing: t.Context().Done(), Do: func(ctx context.Context, run func(*lab.Lab) error) error { return hub.Do(ctx, id, run) }}
	server := httptest.NewServer(api)
	t.Cleanup(server.Close)
	return client{t: t, http: server.Client(), url: server.URL, api: api}
}

func (c client) seek(to model.Time) {
	require.NoError(c.t, c.api.Do(c.t.Context(), func(l *lab.Lab) error {
		l.Seek(model.EndOf(to))
		return nil
	}))
}

// open sends a request. A body that is not bytes goes as JSON; headers are pairs of name and value.
func (c client) open(method, path string, body any, headers ...string) *http.Response {
	raw, isRaw := body.([]byte)
	if !isRaw && body != nil {
		raw, _ = json.Marshal(body)
	}
	request, err := http.NewRequestWithContext(c.t.Context(), method, c.url+path, bytes.NewReader(raw))
	require.NoError(c.t, err)
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "tester/1")
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	response, err := c.http.Do(request)
	require.NoError(c.t, err)
	return response
}

type reply struct {
	code   int
	header http.Header
	text   string
	body   tree
}

func (c client) call(method, path string, body any, headers ...string) reply {
	response := c.open(method, path, body, headers...)
	text, err := io.ReadAll(response.Body)
	require.NoError(c.t, err)
	require.NoError(c.t, response.Body.Close())
	answer := reply{code: response.StatusCode, header: response.Header, text: string(text)}
	_ = json.Unmarshal(text, &answer.body)
	return answer
}

// at follows a path of keys into JSON, and is nil where there is nothing.
func at(value any, keys ...string) any {
	for _, key := range keys {
		object, _ := value.(tree)
		value = object[key]
	}
	return value
}

func textAt(value any, keys ...string) string {
	text, _ := at(value, keys...).(string)
	return text
}
