package server_test

import (
	"encoding/json"
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubestep/kubestep/scenarios"
	"github.com/kubestep/kubestep/server"
)

type draftReply struct {
	Text, HTML, Short string
	Same              bool
	BeatLines         []int
	Problems          []scenarios.Problem
}

func (l *lab) draft(call, text string) (answer draftReply) {
	status, body := l.try("draft"+call, text)
	require.Equal(l.t, http.StatusOK, status, body)
	require.NoError(l.t, json.Unmarshal([]byte(body), &answer))
	return answer
}

func TestASituationBuiltByHandBecomesAScenariosFixedPast(t *testing.T) {
	s := serve(t, t.TempDir())
	l := s.create(`{"scenario": "node-dies"}`)
	const pod = "apiVersion: v1\nkind: Pod\nmetadata: {name: mine}\nspec: {containers: [{name: c, image: nginx}]}\n"
	l.request(http.MethodPut, "/api/labs/"+l.ID+"/files/mine.yaml", pod, "Authorization", "Bearer "+l.Token)
	l.call("apply?file=mine.yaml&namespace=default", pod)
	l.call("advance", `{"for": "10s"}`)
	l.call("commands", powerOff)
	l.call("advance", `{"for": "6m"}`)
	made := l.draft("", "")
	assert.True(t, made.Same)
	assert.Regexp(t, `\n- \{at: \d+s, file: mine.yaml\}\n- \{at: \w+, fault: power-off, target: node/node-3\}\n`, made.Text)
	status, schema := s.request(http.MethodGet, strings.TrimPrefix(strings.Fields(made.Text)[2], "$schema="+s.url), "")
	assert.Equal(t, http.StatusOK, status)
	assert.JSONEq(t, string(scenarios.Schema()), schema)

	opened := s.create(source("link", l.draft("/share", made.Text).Short))
	assert.JSONEq(t, l.podsJSON(), opened.podsJSON())
	assert.Empty(t, l.draft("/rehearse", made.Text).Problems)

	status, _ = s.create(`{"scenario": "no-answer"}`).try("draft", "")
	assert.Equal(t, http.StatusForbidden, status, "a draft would give the challenge away")
}

func TestASituationThatNoScriptGivesSaysSo(t *testing.T) {
	const pod = `{apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: c, image: nginx}]}}`
	// The node is cordoned just before the scheduler's turn, and by a script just after it.
	l := serve(t, t.TempDir()).create(source("file", `{version: 1, nodes: [{name: a}], commands: [{at: 0s, apply: [`+pod+`]}]}`))
	l.call("seek", `{"to": "5ms/0"}`)
	l.call("commands", `{"patch": {"spec": {"unschedulable": true}}, "target": "node/a"}`)
	l.call("seek", `{"to": "1m"}`)
	assert.Empty(t, l.pods()[0].Spec.NodeName)
	assert.False(t, l.draft("", "").Same)
}

func TestAPreviewShowsTheBeatAtTheCursor(t *testing.T) {
	l := serve(t, t.TempDir()).create(`{"scenario": "empty"}`)
	const text = "version: 1\nlesson:\n  beats:\n  - say: {en: First}\n  - say: {en: <b>Second</b> **now}\n    explain: {en: Because}\nseed: 1\n"
	assert.Contains(t, l.draft("/preview?line=1", text).HTML, "First")
	second := l.draft("/preview?line=5", text)
	assert.Contains(t, second.HTML, "&lt;b&gt;Second")
	assert.NotContains(t, second.HTML, "Because")
	assert.Equal(t, []int{4, 5, 7}, second.BeatLines)
	require.Len(t, second.Problems, 1)
	assert.Equal(t, 5, second.Problems[0].Line)
	assert.Contains(t, l.draft("/preview?line=6", text).HTML, "Because")
	for _, odd := range []string{"", "[", "- 1", "version: 1\nlesson: {}", "version: 1\nlesson: {beats: [null]}"} {
		assert.NotEmpty(t, l.draft("/preview?line=2", odd).Problems, odd)
	}
}

func TestLocalScenariosAreInTheMenuAndOpenByName(t *testing.T) {
	file, err := server.ReadScenario("", []byte("{version: 1, name: week-1, title: {zh: 第一周}, nodes: [{name: ours}], lesson: {beats: [{say: {zh: 你好}}]}}"))
	require.NoError(t, err)
	l := serveWith(t, server.Options{DataDir: t.TempDir(), Scenarios: []scenarios.Scenario{file.Scenario}}).create(`{"scenario": "week-1"}`)
	_, nodes := l.kube("/api/v1/nodes")
	assert.Contains(t, nodes, `"ours"`)
	_, page := l.request(http.MethodGet, "/labs/"+l.ID, "", "Authorization", "Bearer "+l.Token)
	assert.Regexp(t, `On this server</h3> ?<button data-scenario="week-1"[^>]*>第一周<`, page)
	_, course := l.request(http.MethodGet, "/course", "")
	assert.Regexp(t, `(?s)On this server.*data-study="week-1"`, course)
}

func TestTheCoursesFilesAreReadWithoutAProblem(t *testing.T) {
	paths, _ := filepath.Glob("../scenarios/course/*/*.yaml")
	require.NotEmpty(t, paths)
	var problems []error
	for _, path := range paths {
		text, err := os.ReadFile(path)
		require.NoError(t, err)
		_, err = server.ReadScenario(path, text)
		problems = append(problems, err)
	}
	assert.NoError(t, errors.Join(problems...))
}
