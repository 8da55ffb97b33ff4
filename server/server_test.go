package server_test

import (
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubestep/kubestep/scenarios"
)

func TestAScriptDrivesALab(t *testing.T) {
	l := serve(t, t.TempDir()).create(`{"scenario": "node-dies"}`)
	l.call("commands", powerOff)
	assert.Regexp(t, `^1m50s/`, l.call("advance", `{"for": "90s"}`).At)
	_, nodes := l.kube("/api/v1/nodes", "Accept", "application/json;as=Table;v=v1;g=meta.k8s.io")
	assert.Contains(t, nodes, `["node-3","NotReady","\u003cnone\u003e","110s","v1.34.3",`)
	l.call("advance", `{"for": "5m"}`)
	assert.Len(t, l.pods(), 8)

	l.call("seek", `{"to": "45s"}`)
	assert.Len(t, l.pods(), 6)
	l.call("commands", `{"cure": "power-off", "target": "node/node-3"}`)
	l.call("advance", `{"for": "10m"}`)
	assert.Len(t, l.pods(), 6)
}

func TestTheEmptyScenario(t *testing.T) {
	l := serve(t, t.TempDir()).create(`{"scenario": "empty"}`)
	assert.Empty(t, l.pods())
	_, node := l.kube("/api/v1/nodes/node-2")
	for _, fact := range []string{`"cpu":"4"`, `"memory":"8Gi"`, `"topology.kubernetes.io/zone":"zone-b"`, `"type":"Ready","status":"True"`} {
		assert.Contains(t, node, fact)
	}
	_, classes := l.kube("/apis/storage.k8s.io/v1/storageclasses")
	assert.Contains(t, classes, `"storageclass.kubernetes.io/is-default-class":"true"`)
}

func TestALabPlaysWithoutAViewerUntilItIsPaused(t *testing.T) {
	l := serve(t, t.TempDir()).create(`{}`)
	l.call("play", `{"speed": 100}`)
	require.Eventually(t, func() bool { return strings.Count(l.podsJSON(), `"phase":"Running"`) == 3 }, time.Minute, 20*time.Millisecond)
	paused := l.call("play", `{"speed": 0}`).At
	time.Sleep(250 * time.Millisecond)
	assert.Equal(t, paused, l.call("play", `{"speed": 0}`).At)
}

func TestBothLinksOpenTheSameMomentInANewLab(t *testing.T) {
	here, elsewhere := serve(t, t.TempDir()), serve(t, t.TempDir())
	l := here.create(`{"scenario": "node-dies"}`)
	l.call("advance", `{"for": "1m"}`)
	l.call("seek", `{"to": "30s"}`)
	l.call("commands", powerOff)
	l.call("advance", `{"for": "7m"}`)
	links, state := l.call("links", ""), l.podsJSON()
	for _, opened := range []*lab{here.create(`{"link": "` + links.Short + `"}`), elsewhere.create(`{"link": "` + links.Long + `"}`)} {
		assert.Equal(t, state, opened.podsJSON())
		opened.call("commands", `{"cure": "all"}`)
		opened.call("advance", `{"for": "1m"}`)
		assert.Len(t, opened.pods(), 6)
	}
	assert.Equal(t, state, l.podsJSON())

	for cause, link := range map[string]string{
		"cut short": links.Long[:len(links.Long)-20], "no such short link": links.Short + "x", "not a kubestep link": "about:blank",
	} {
		status, text := here.request(http.MethodPost, "/api/labs", `{"link": "`+link+`"}`)
		assert.GreaterOrEqual(t, status, http.StatusBadRequest)
		assert.Contains(t, text, cause)
	}
}

func TestALinkThatReplaysDifferentlySaysSo(t *testing.T) {
	scenario := scenarios.Builtin()[0]
	scenario.Digest = "from another engine"
	packed, err := scenarios.Pack(scenario)
	require.NoError(t, err)
	viewer := serve(t, t.TempDir()).create(`{"link": "/open#` + packed + `"}`).watch()
	assert.Contains(t, viewer.parts["replay"], "replays differently")
}

func TestARestartLosesNothing(t *testing.T) {
	data := filepath.Join(t.TempDir(), "a folder?#%")
	l := serve(t, data).create(`{"scenario": "node-dies"}`)
	l.call("commands", powerOff)
	l.call("advance", `{"for": "10m"}`)
	future := l.podsJSON()
	l.call("seek", `{"to": "2m"}`)
	links, present := l.call("links", ""), l.podsJSON()
	l.stop()

	l.site = serve(t, data)
	assert.Equal(t, present, l.podsJSON())
	assert.Equal(t, present, l.create(`{"link": "`+links.Short+`"}`).podsJSON())
	l.call("seek", `{"to": "10m20s"}`)
	assert.Equal(t, future, l.podsJSON())

	stored, err := os.ReadFile(filepath.Join(data, "kubestep.db"))
	require.NoError(t, err)
	assert.NotContains(t, string(stored), l.Token)
}

func TestManyLabsWriteAtOnce(t *testing.T) {
	s := serve(t, t.TempDir())
	var all sync.WaitGroup
	for range 40 {
		l := s.create(`{"scenario": "empty"}`)
		all.Go(func() {
			for _, command := range []string{powerOff, `{"cure": "all"}`, powerOff} {
				status, text := l.try("commands", command)
				assert.Equal(t, http.StatusOK, status, text)
			}
		})
	}
	all.Wait()
}

func TestBadCallsNameTheirCauseAndChangeNothing(t *testing.T) {
	l := serve(t, t.TempDir()).create(`{"scenario": "node-dies"}`)
	before := l.podsJSON()
	for _, c := range []struct {
		call, body string
		status     int
		cause      string
	}{
		{"advance", `{"for": "soon"}`, 400, "not a length of time"},
		{"advance", `{"for": "-5s"}`, 400, "not a length of time"},
		{"advance", `{"four": "5s"}`, 400, `unknown field "four"`},
		{"seek", `{}`, 400, "say where to"},
		{"play", `{"speed": -1}`, 400, "between 0 and"},
		{"commands", `{"fault": `, 400, "unexpected EOF"},
		{"commands", `{"fault": "power-off", "target": "node/node-9"}`, 404, `nodes "node-9" not found`},
		{"apply?file=x.yaml", "kind: Pod\n  name: x", 400, "x.yaml, line 2: mapping values are not allowed"},
		{"apply?file=x.yaml", "apiVersion: v1\nkind: Pod\nmetadata: {name: p}\nspec: {}", 422, `x.yaml, line 4: The Pod "p" is invalid: spec.containers`},
		{"apply", strings.Repeat("#", 9<<20), 413, "at most 8 MiB in one request"},
	} {
		status, text := l.try(c.call, c.body)
		var refusal struct{ Error string }
		require.NoError(t, json.Unmarshal([]byte(text), &refusal))
		assert.Equal(t, c.status, status, text)
		assert.Contains(t, refusal.Error, c.cause)
	}
	assert.Equal(t, before, l.podsJSON())
}

func TestOnlyItsOwnerDrivesALab(t *testing.T) {
	s := serve(t, t.TempDir())
	l, other := s.create(`{}`), s.create(`{}`)
	advance := func(headers ...string) int {
		status, _ := s.request(http.MethodPost, "/api/labs/"+l.ID+"/advance", `{"for": "1s"}`, headers...)
		return status
	}
	assert.Equal(t, http.StatusUnauthorized, advance())
	assert.Equal(t, http.StatusUnauthorized, advance("Authorization", "Bearer "+other.Token))
	assert.Equal(t, http.StatusUnauthorized, advance("Cookie", "kubestep=first"))

	for _, browser := range []string{"first", "second"} {
		s.request(http.MethodPost, "/api/labs/"+l.ID+"/claim", "", "Authorization", "Bearer "+l.Token, "Cookie", "kubestep="+browser)
	}
	assert.Equal(t, http.StatusOK, advance("Cookie", "kubestep=first"))
	assert.Equal(t, http.StatusUnauthorized, advance("Cookie", "kubestep=second"))
	assert.Equal(t, http.StatusForbidden, advance("Cookie", "kubestep=first", "Origin", "http://elsewhere.test"))
	assert.Equal(t, http.StatusForbidden, advance("Cookie", "kubestep=first", "Sec-Fetch-Site", "same-site"))
	assert.Equal(t, http.StatusForbidden, advance("Cookie", "kubestep=first", "Host", "elsewhere.test"))
}

func TestAPlainGetCreatesNoLab(t *testing.T) {
	s := serve(t, t.TempDir())
	for _, path := range []string{"/", "/", "/open", "/l/abc", "/labs/abc"} {
		status, page := s.request(http.MethodGet, path, "", "Cookie", "kubestep=browser")
		assert.Equal(t, http.StatusOK, status)
		assert.Contains(t, page, `"lab":""`)
	}
	status, _ := s.request(http.MethodGet, "/healthz", "")
	assert.Equal(t, http.StatusOK, status)
}

func TestAVersionFromAnAbandonedFutureIsGone(t *testing.T) {
	l := serve(t, t.TempDir()).create(`{}`)
	l.call("advance", `{"for": "1m"}`)
	version := l.pods()[0].ResourceVersion
	l.call("seek", `{"to": "1s"}`)
	l.call("commands", powerOff)
	l.call("advance", `{"for": "10m"}`)
	status, _ := l.kube("/api/v1/pods?resourceVersion=" + version)
	assert.Equal(t, http.StatusGone, status)
}
