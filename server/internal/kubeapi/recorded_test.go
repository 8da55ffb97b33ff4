package kubeapi_test

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"crypto/rand"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	utilnet "k8s.io/apimachinery/pkg/util/net"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/yaml"

	"github.com/kubestep/kubestep/engine"
)

// The files of testdata/cases hold requests, and those of testdata/answers what Kubernetes 1.34.3 said to them. To ask again:
//
//	go test ./server/internal/kubeapi -run Recorded/FILE -record KUBECONFIG
//
// It needs an API server with no controller manager. Only cases that are new or have changed are asked.
var (
	recordFrom = flag.String("record", "", "the kubeconfig of a real API server, to record its answers")
	against    = flag.String("against", "", "the kubeconfig of a real API server, to ask in kubestep's place")
)

// step is one request. Each case has a namespace of its own. All but Create and Apply are for the object last named.
type step struct {
	Create tree `json:"create,omitempty"`
	// Apply is a server-side apply, and Replace an update.
	Apply   tree `json:"apply,omitempty"`
	Replace tree `json:"replace,omitempty"`
	// Patch is strategic. Status is a merge patch for that subresource.
	Patch  tree `json:"patch,omitempty"`
	Merge  tree `json:"merge,omitempty"`
	JSON   any  `json:"json,omitempty"`
	Status tree `json:"status,omitempty"`
	// Delete holds DeleteOptions, and Post the body for a subresource.
	Delete *tree `json:"delete,omitempty"`
	Post   tree  `json:"post,omitempty"`
	Get    bool  `json:"get,omitempty"`
	Table  bool  `json:"table,omitempty"`

	// Path is added to the object's address, as "/scale" or "?dryRun=All". All goes to the collection instead.
	Path string `json:"path,omitempty"`
	All  bool   `json:"all,omitempty"`
	// Managers has managedFields compared too.
	Managers bool `json:"managers,omitempty"`
	// UpTo ends the comparison of an error, where the real one goes on to dump an internal struct.
	UpTo string `json:"upTo,omitempty"`
}

// recordedCase is a list of steps, or a single one.
type recordedCase []step

func (c *recordedCase) UnmarshalJSON(data []byte) error {
	if data[0] == '{' {
		data = fmt.Appendf(nil, "[%s]", data)
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	return decoder.Decode((*[]step)(c))
}

type answer struct {
	Code     int      `json:"code"`
	Warnings []string `json:"warnings,omitempty"`
	Body     any      `json:"body"`
}

type recording struct {
	Asked   recordedCase `json:"asked"`
	Answers []answer     `json:"answers"`
}

func TestRecordedAnswers(t *testing.T) {
	files, err := filepath.Glob("testdata/cases/*.yaml")
	require.NoError(t, err)
	require.NotEmpty(t, files)
	hub := newHub(t)
	for _, file := range files {
		topic := strings.TrimSuffix(filepath.Base(file), ".yaml")
		t.Run(topic, func(t *testing.T) {
			cases, path := readCases(t, file), "testdata/answers/"+topic+".json.gz"
			recordings := readRecordings(t, path)
			if *recordFrom != "" {
				recordings = record(t, cases, recordings, path)
			}
			for _, name := range slices.Sorted(maps.Keys(cases)) {
				t.Run(name, func(t *testing.T) {
					require.Len(t, recordings[name].Answers, len(cases[name]), "this case has not been recorded")
					ask := func(c recordedCase) []answer { return newLab(t, hub).play(c) }
					if *against != "" {
						ask = realServer(t, *against).play
					}
					for i, got := range ask(cases[name]) {
						end := cases[name][i].UpTo
						assert.Equal(t, comparable(recordings[name].Answers[i], end), comparable(got, end), "step %d", i+1)
					}
				})
			}
		})
	}
}

// readCases passes over the entries whose names begin with a dot, which only hold anchors.
func readCases(t *testing.T, file string) map[string]recordedCase {
	data, err := os.ReadFile(file)
	require.NoError(t, err)
	var entries map[string]json.RawMessage
	require.NoError(t, yaml.Unmarshal(data, &entries))
	cases := map[string]recordedCase{}
	for name, entry := range entries {
		if !strings.HasPrefix(name, ".") {
			var c recordedCase
			require.NoError(t, json.Unmarshal(entry, &c), name)
			cases[name] = c
		}
	}
	return cases
}

func readRecordings(t *testing.T, path string) (recordings map[string]recording) {
	packed, err := os.ReadFile(path)
	if os.IsNotExist(err) {
		return nil
	}
	unpacker, err := gzip.NewReader(bytes.NewReader(packed))
	require.NoError(t, err)
	data, err := io.ReadAll(unpacker)
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(data, &recordings))
	return recordings
}

func realServer(t *testing.T, kubeconfig string) client {
	config, err := clientcmd.BuildConfigFromFlags("", kubeconfig)
	require.NoError(t, err)
	transport, err := rest.HTTPClientFor(config)
	require.NoError(t, err)
	return client{t: t, http: transport, url: config.Host}
}

func record(t *testing.T, cases map[string]recordedCase, earlier map[string]recording, path string) map[string]recording {
	server, recordings := realServer(t, *recordFrom), map[string]recording{}
	for name, c := range cases {
		if recordings[name] = earlier[name]; !assert.ObjectsAreEqual(earlier[name].Asked, c) {
			recordings[name] = recording{c, server.play(c)}
		}
	}
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	require.NoError(t, json.NewEncoder(packer).Encode(recordings))
	require.NoError(t, packer.Close())
	require.NoError(t, os.WriteFile(path, packed.Bytes(), 0o600))
	return recordings
}

// play sends a case's steps, and then removes what they have made.
func (c client) play(steps recordedCase) (answers []answer) {
	namespace := "case-" + strings.ToLower(rand.Text()[:8])
	require.Equal(c.t, http.StatusCreated, c.call("POST", "/api/v1/namespaces", tree{"metadata": tree{"name": namespace}}).code)
	c.call("POST", "/api/v1/namespaces/"+namespace+"/serviceaccounts", tree{"metadata": tree{"name": "default"}})
	var collection, name string
	var made []string
	for _, s := range steps {
		for _, object := range []tree{s.Create, s.Apply} {
			if object != nil && s.Path != "/scale" {
				collection, name = c.collectionOf(object, namespace), textAt(object, "metadata", "name")
			}
		}
		got := c.send(s, collection, name)
		if given := textAt(got.body, "metadata", "name"); got.code == http.StatusCreated && given != "" {
			name, made = given, append(made, collection+"/"+given)
		}
		answers = append(answers, answerOf(got, s, namespace))
	}
	for _, path := range slices.Backward(made) {
		c.call("DELETE", path+"?propagationPolicy=Background&gracePeriodSeconds=0", nil)
		c.call("PATCH", path, tree{"metadata": tree{"finalizers": nil}}, "Content-Type", "application/merge-patch+json")
	}
	return answers
}

func (c client) collectionOf(object tree, namespace string) string {
	for _, resource := range engine.Resources() {
		if version := resource.GroupVersion().String(); version == object["apiVersion"] && resource.Kind == object["kind"] {
			path := strings.Replace("/apis/"+version, "/apis/v1", "/api/v1", 1)
			if resource.Namespaced {
				path += "/namespaces/" + namespace
			}
			return path + "/" + resource.Plural
		}
	}
	require.FailNow(c.t, "no such kind", "%s in %s", object["kind"], object["apiVersion"])
	return ""
}

func (c client) send(s step, collection, name string) reply {
	path := collection + "/" + name + s.Path
	if s.All || s.Create != nil {
		path = collection + s.Path
	}
	strictly := path
	if !strings.Contains(path, "?") {
		strictly += "?fieldValidation=Strict"
	}
	patch := func(path, form string, body any) reply {
		return c.call("PATCH", path, body, "Content-Type", "application/"+form)
	}
	switch {
	case s.Create != nil:
		return c.call("POST", strictly, s.Create)
	case s.Post != nil:
		return c.call("POST", path, s.Post)
	case s.Apply != nil && !strings.Contains(path, "?"):
		return patch(strictly+"&fieldManager=applier", "apply-patch+yaml", s.Apply)
	case s.Apply != nil:
		return patch(path, "apply-patch+yaml", s.Apply)
	case s.Replace != nil:
		return c.call("PUT", strictly, s.Replace)
	case s.Patch != nil:
		return patch(strictly, "strategic-merge-patch+json", s.Patch)
	case s.Merge != nil:
		return patch(strictly, "merge-patch+json", s.Merge)
	case s.JSON != nil:
		return patch(strictly, "json-patch+json", s.JSON)
	case s.Status != nil:
		return patch(path+"/status", "merge-patch+json", tree{"status": s.Status})
	case s.Delete != nil:
		return c.call("DELETE", path, *s.Delete)
	case s.Table:
		return c.call("GET", path, nil, "Accept", "application/json;as=Table;v=v1;g=meta.k8s.io")
	}
	return c.call("GET", path, nil)
}

func answerOf(got reply, s step, namespace string) answer {
	a := answer{Code: got.code}
	warnings, _ := utilnet.ParseWarningHeaders(got.header.Values("Warning"))
	for _, warning := range warnings {
		if !strings.HasSuffix(warning.Text, "not simulated") {
			a.Warnings = append(a.Warnings, strings.ReplaceAll(warning.Text, namespace, "NAMESPACE"))
		}
	}
	if json.Unmarshal([]byte(strings.ReplaceAll(got.text, namespace, "NAMESPACE")), &a.Body) != nil {
		a.Body = got.text
	}
	items, isList := at(a.Body, "items").([]any)
	switch kind := at(a.Body, "kind"); {
	case kind == "Status":
		a.Body = tree{"reason": at(a.Body, "reason"), "message": at(a.Body, "message")}
	case kind == "Table":
		a.Body = linesOf(a.Body)
	case isList:
		names := []string{}
		for _, item := range items {
			names = append(names, textAt(item, "metadata", "name"))
		}
		a.Body = names
	case !s.Managers:
		metadata, _ := at(a.Body, "metadata").(tree)
		delete(metadata, "managedFields")
	}
	return a
}

func linesOf(table any) []string {
	var heads []any
	for _, column := range at(table, "columnDefinitions").([]any) {
		heads = append(heads, textAt(column, "name")+strings.Repeat(" (wide)", int(at(column, "priority").(float64))))
	}
	lines := []string{fmt.Sprintf("%q", heads)}
	for _, row := range at(table, "rows").([]any) {
		var cells []string
		for _, cell := range at(row, "cells").([]any) {
			cells = append(cells, fmt.Sprint(cell))
		}
		lines = append(lines, fmt.Sprintf("%q", cells))
	}
	return lines
}

// generated matches what differs from one cluster to the next. Of node ports, only those from 30086 are handed out.
var generated = regexp.MustCompile(strings.Join([]string{
	`[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`, `20\d\d-\d\d-\d\dT[\d:.]+Z`, `resourceVersion\\*"?: ?\\*"\d+`, `kube-api-access-\w{5}`, `generated-\w{5}\b`,
	`10\.96\.\d+\.\d+`, `\b(3008[6-9]|3009\d|30[1-9]\d\d|3[12]\d\d\d)\b`, `"\ds"`, `\(\ds ago\)`,
}, "|"))

func comparable(a answer, end string) string {
	if body, isObject := a.Body.(tree); isObject && a.Code >= http.StatusBadRequest {
		message, _, _ := strings.Cut(textAt(body, "message"), cmp.Or(end, "\n@@"))
		a.Body = tree{"reason": body["reason"], "message": message}
	}
	var unfolded bytes.Buffer
	encoder := json.NewEncoder(&unfolded)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", " ")
	_ = encoder.Encode(a)
	return generated.ReplaceAllString(strings.ReplaceAll(unfolded.String(), `\"`, `"`), "*")
}
