package server_test

import (
	"bytes"
	"compress/zlib"
	"database/sql"
	"encoding/base64"
	"encoding/json"
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubestep/kubestep/scenarios"
	"github.com/kubestep/kubestep/server"
)

// source is the body that creates a lab.
func source(field, text string) string {
	quoted, _ := json.Marshal(text)
	return `{"` + field + `": ` + string(quoted) + `}`
}

func (l *lab) send(method, call, body string) (int, string) {
	return l.request(method, "/api/labs/"+l.ID+call, body, "Authorization", "Bearer "+l.Token)
}

func (l *lab) saved(query string) string {
	status, text := l.send(http.MethodGet, "/scenario"+query, "")
	require.Equal(l.t, http.StatusOK, status, text)
	return text
}

// worked is a lab that stands at 7m30s, with a file of its own, a Pod deleted at 30s and a node off.
func worked(s *site) (l *lab, deleted string) {
	l = s.create(`{"scenario": "node-dies"}`)
	l.send(http.MethodPut, "/files/notes.txt", "watch node-3\n")
	l.call("advance", `{"for": "10s"}`)
	deleted = l.pods()[0].Name
	l.call("commands", `{"delete": "pod/`+deleted+`"}`)
	l.call("commands", powerOff)
	l.call("advance", `{"for": "7m"}`)
	return l, deleted
}

func TestEveryWayOfSharingOpensAtTheMomentOrAtTheStart(t *testing.T) {
	s := serve(t, t.TempDir())
	l, _ := worked(s)
	start, end := s.create(`{"scenario": "node-dies"}`).podsJSON(), l.podsJSON()
	for query, want := range map[string]string{"": end, "?at=start": start} {
		links := l.call("links"+query, "")
		for _, body := range []string{
			source("link", links.Short), source("link", links.Embed), source("file", l.saved(query)),
			source("link", links.Long[:70]+"\n  "+links.Long[70:]),
		} {
			opened := s.create(body)
			assert.JSONEq(t, want, opened.podsJSON())
			assert.Contains(t, opened.watch().parts["replay"], "hidden")
			opened.call("seek", `{"to": "7m30s"}`)
			assert.JSONEq(t, end, opened.podsJSON())
			_, files := opened.send(http.MethodGet, "/files", "")
			assert.Contains(t, files, "watch node-3")
		}
	}
	status, text := l.try("links?at=noon", "")
	assert.Equal(t, http.StatusBadRequest, status)
	assert.Contains(t, text, "must be now or start")
}

func TestTheStartOfALinkComesBeforeItsFirstCommand(t *testing.T) {
	l := serve(t, t.TempDir()).create(`{"scenario": "node-dies"}`)
	l.call("seek", `{"to": "2s"}`)
	l.call("commands", powerOff)
	l.call("advance", `{"for": "1m"}`)
	viewer := l.create(source("file", l.saved("?at=start"))).watch()
	assert.Equal(t, 2000, viewer.last.Now)
	assert.NotContains(t, viewer.parts["faults"], "node-3")
}

// Another seed stands for a corrected engine: the Pods get other names, and the one that was deleted never exists.
func TestALabThatReplaysDifferentlyOpensAndMarksWhatNoLongerApplies(t *testing.T) {
	data := t.TempDir()
	l, deleted := worked(serve(t, data))
	files := []string{l.saved(""), l.saved("?at=start")}
	l.stop()
	l.site = serve(t, data)
	assert.Contains(t, l.watch().parts["replay"], "hidden")
	l.stop()

	db, err := sql.Open("sqlite", filepath.Join(data, "kubestep.db"))
	require.NoError(t, err)
	_, err = db.Exec(`UPDATE labs SET scenario = CAST(json_set(CAST(scenario AS TEXT), '$.seed', 4) AS BLOB)`)
	require.NoError(t, errors.Join(err, db.Close()))
	l.site = serve(t, data)
	labs := []*lab{l}
	for _, file := range files {
		labs = append(labs, l.create(source("file", strings.Replace(file, "seed: 3", "seed: 4", 1))))
	}
	check := func(opened *lab) {
		parts := opened.watch().parts
		assert.Regexp(t, `(?s)replays differently.*One command no longer applies.*00:30.*kubectl delete pod/`+deleted+`.*not found`, parts["replay"])
		assert.Equal(t, 1, strings.Count(parts["refused-marks"], `data-seek="30s/`))
		assert.Contains(t, opened.saved(""), deleted, "the command is kept")
	}
	for _, opened := range labs {
		check(opened)
	}
	l.call("advance", `{"for": "1s"}`)
	l.stop()
	l.site = serve(t, data)
	check(l)
}

// The fixtures were saved by the first release, and are never made again: each later one has to open them.
func TestWhatTheFirstReleaseSavedOpensWhole(t *testing.T) {
	const folder = "testdata/release-1"
	read := func(name string) string {
		text, err := os.ReadFile(filepath.Join(folder, name))
		require.NoError(t, err)
		return string(text)
	}
	data := t.TempDir()
	require.NoError(t, os.CopyFS(data, os.DirFS(folder)))
	s := serve(t, data)
	kept := s.labsOf("fixture")
	require.Len(t, kept, 1)
	assert.Equal(t, listed{ID: kept[0].ID, Name: "Week 3", Now: 450_000, Commands: 7}, kept[0])
	_, page := s.request(http.MethodGet, "/labs/"+kept[0].ID, "", "Cookie", "kubestep=fixture")
	assert.Contains(t, page, `"lab":"`+kept[0].ID)

	saved, err := scenarios.Parse([]byte(read("week-3.kubestep.yaml")))
	require.NoError(t, err)
	require.Len(t, saved.Commands, 7)
	inputs := func(of scenarios.Scenario) string {
		encoded, err := json.Marshal([]any{of.Title, of.Try, of.Seed, of.Nodes, of.Files, of.Commands, of.Start.Time})
		require.NoError(t, err)
		return string(encoded)
	}
	for name, body := range map[string]string{
		"database": source("copy", kept[0].ID), "file": source("file", read("week-3.kubestep.yaml")),
		"long link": source("link", read("long-link.txt")), "short link": source("link", read("short-link.txt")),
	} {
		l := s.create(body)
		parts := l.watch().parts
		assert.NotContains(t, parts["refused-marks"], "<button", name)
		assert.Contains(t, parts["faults"], "node-3", name)
		_, secret := l.kube("/api/v1/namespaces/default/secrets/login")
		assert.Contains(t, secret, `"word":"c2VzYW1l"`, name)
		_, web := l.kube("/apis/apps/v1/namespaces/default/deployments/web")
		assert.Contains(t, web, `"readyReplicas":4`, name)

		again, err := scenarios.Parse([]byte(l.saved("")))
		require.NoError(t, err)
		assert.JSONEq(t, inputs(saved), inputs(again), name)
	}
}

func TestWhatCannotBeOpenedIsRefusedWithACodeThatBothLanguagesHave(t *testing.T) {
	s := serve(t, t.TempDir())
	long := s.create(`{}`).call("links", "").Long
	link := func(plain []byte) string {
		var packed bytes.Buffer
		packer := zlib.NewWriter(&packed)
		_, err := packer.Write(plain)
		require.NoError(t, errors.Join(err, packer.Close()))
		return source("link", "/open#z."+base64.RawURLEncoding.EncodeToString(packed.Bytes()))
	}
	_, english := s.request(http.MethodGet, "/?lang=en", "")
	_, chinese := s.request(http.MethodGet, "/?lang=zh", "")
	for _, c := range [][2]string{
		{"newer", link([]byte(`{"version": 2, "wormholes": true}`))},
		{"newer", source("link", "/open#b2.AAAA")},
		{"newer", source("file", "version: 2\nwormholes: true")},
		{"link-cut", source("link", long[:len(long)/2])},
		{"link-cut", source("link", "/open")},
		{"link-damaged", source("link", "/open#hello")},
		{"link-too-large", link(make([]byte, 32<<20))},
		{"link-unknown", source("link", "/l/nosuchcode")},
		{"link-foreign", source("link", "about:blank")},
		{"not-scenario", source("file", "kind: Pod")},
		{"not-scenario", source("file", "")},
	} {
		status, text := s.request(http.MethodPost, "/api/labs", c[1])
		assert.Equal(t, 4, status/100, text)
		assert.Contains(t, text, `"code":"`+c[0]+`"`)
		assert.Regexp(t, `"`+c[0]+`":"\w`, english)
		assert.Regexp(t, `"`+c[0]+`":"\p{Han}`, chinese)
	}
}

func TestShortLinksExpireOnlyIfTheOperatorSaysSo(t *testing.T) {
	data := t.TempDir()
	s := serve(t, data)
	old := s.create(`{}`).call("links", "")
	s.stop()
	db, err := sql.Open("sqlite", filepath.Join(data, "kubestep.db"))
	require.NoError(t, err)
	defer func() { _ = db.Close() }()
	_, err = db.Exec("UPDATE links SET made = 0")
	require.NoError(t, err)

	s = serve(t, data)
	s.create(source("link", old.Short))
	s.stop()

	s = serveWith(t, server.Options{DataDir: data, LinkLifetime: 24 * time.Hour})
	_, text := s.request(http.MethodPost, "/api/labs", source("link", old.Short))
	assert.Contains(t, text, "it has expired")
	s.create(source("link", old.Long))
	s.create(source("link", s.create(`{"scenario": "empty"}`).call("links", "").Short))
	s.stop()
	var left int
	require.NoError(t, db.QueryRow("SELECT count(*) FROM links").Scan(&left))
	assert.Equal(t, 1, left)
}

func TestTheDialogIsToldOfEverySecretThatGoesAlong(t *testing.T) {
	l := serve(t, t.TempDir()).create(`{"scenario": "empty"}`)
	secrets := func() []string {
		var offer struct{ Secrets []string }
		_, text := l.try("share", "")
		require.NoError(t, json.Unmarshal([]byte(text), &offer))
		return offer.Secrets
	}
	secret := func(name string) string {
		return `{"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "` + name + `"}, "stringData": {"a": "b"}}`
	}
	l.call("apply", `{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "plain"}, "data": {"kind": "Secret"}}`)
	assert.Empty(t, secrets())

	l.call("apply", secret("deleted"))
	l.call("commands", `{"delete": "secret/deleted"}`)
	l.call("commands", `{"request": {"verb": "create", "apiVersion": "v1", "resource": "secrets", "namespace": "default", "body": `+secret("requested")+`}}`)
	l.send(http.MethodPut, "/files/a.yaml", secret("unapplied"))
	l.send(http.MethodPut, "/files/broken.yaml", "kind: Secret\nstringData: {a: 'b")
	l.call("seek", `{"to": "0s/0"}`)
	assert.Equal(t, []string{"broken.yaml", "deleted", "requested", "unapplied"}, secrets())
}

func TestOnlyTheEmbeddedViewMayBeFramed(t *testing.T) {
	s := serve(t, t.TempDir())
	l := s.create(`{}`)
	links := l.call("links", "")
	headers := func(address string) http.Header {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, address, nil)
		require.NoError(t, err)
		request.Header.Set("Authorization", "Bearer "+l.Token)
		response, err := http.DefaultClient.Do(request)
		require.NoError(t, err)
		require.NoError(t, response.Body.Close())
		return response.Header
	}
	for _, address := range []string{s.url, links.Short, links.Long, s.url + "/labs/" + l.ID, s.url + "/embed/", links.Embed + "/more"} {
		assert.Contains(t, headers(address).Get("Content-Security-Policy"), "frame-ancestors 'none'", address)
	}
	embedded := headers(links.Embed + "?lang=zh")
	assert.Contains(t, embedded.Get("Content-Security-Policy"), "default-src 'self'")
	assert.NotContains(t, embedded.Get("Content-Security-Policy"), "frame-ancestors")
	assert.Empty(t, embedded.Values("Set-Cookie"))

	s.request(http.MethodPost, "/api/labs", `{"link": "`+links.Embed+`", "embedded": true}`, "Cookie", "kubestep=reader")
	assert.Empty(t, s.labsOf("reader"))
	status, _ := s.request(http.MethodGet, "/api/labs/"+l.ID+"/files?token="+l.Token, "")
	assert.Equal(t, http.StatusUnauthorized, status, "only a WebSocket may have its token in the query")
}

type listed struct {
	ID, Name      string
	Now, Commands int
}

func (s *site) labsOf(browser string) []listed {
	var reply struct{ Labs []listed }
	_, text := s.request(http.MethodGet, "/api/labs", "", "Cookie", "kubestep="+browser)
	require.NoError(s.t, json.Unmarshal([]byte(text), &reply))
	return reply.Labs
}

func TestABrowserListsRenamesAndDeletesOnlyItsOwnLabs(t *testing.T) {
	s := serve(t, t.TempDir())
	l, _ := worked(s)
	assert.Empty(t, s.labsOf(""), "a script's lab is not everybody's")
	s.request(http.MethodPost, "/api/labs/"+l.ID+"/claim", "", "Authorization", "Bearer "+l.Token, "Cookie", "kubestep=mine")
	assert.Equal(t, []listed{{l.ID, "A node dies", 450_000, 2}}, s.labsOf("mine"))
	assert.Empty(t, s.labsOf("other"))
	as := func(browser, method, body string) int {
		status, _ := s.request(method, "/api/labs/"+l.ID, body, "Cookie", "kubestep="+browser)
		return status
	}
	assert.Equal(t, http.StatusUnauthorized, as("other", http.MethodPatch, `{"name": "x"}`))
	assert.Equal(t, http.StatusUnauthorized, as("other", http.MethodDelete, ""))
	for _, bad := range []string{`{}`, `{"name": "a\nb"}`, source("name", strings.Repeat("长", 81))} {
		assert.Equal(t, http.StatusBadRequest, as("mine", http.MethodPatch, bad))
	}

	assert.Equal(t, http.StatusOK, as("mine", http.MethodPatch, source("name", ` "><b>第三周 `)))
	assert.Equal(t, `"><b>第三周`, s.labsOf("mine")[0].Name)
	var offer struct{ Short, Snippet, FileName string }
	_, text := l.try("share", "")
	require.NoError(t, json.Unmarshal([]byte(text), &offer))
	assert.Contains(t, offer.Snippet, `title="&#34;&gt;&lt;b&gt;第三周"`)
	assert.Equal(t, "b-第三周.kubestep.yaml", offer.FileName)
	assert.Equal(t, http.StatusOK, as("mine", http.MethodPatch, `{"name": ""}`))
	assert.Equal(t, "A node dies", s.labsOf("mine")[0].Name)

	viewer := l.watch()
	assert.Equal(t, http.StatusOK, as("mine", http.MethodDelete, ""))
	_, _, err := viewer.socket.Read(t.Context())
	require.Error(t, err, "its viewers are sent away")
	assert.Empty(t, s.labsOf("mine"))
	assert.Equal(t, http.StatusNotFound, as("mine", http.MethodGet, ""))
	s.create(source("link", offer.Short))
}
