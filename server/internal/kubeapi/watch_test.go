package kubeapi_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/runtime/serializer/protobuf"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/kubestep/kubestep/engine"
	"github.com/kubestep/kubestep/engine/model"
	"github.com/kubestep/kubestep/server/internal/lab"
)

const configMaps = "/api/v1/namespaces/default/configmaps"

func (c client) create(name string) (version string) {
	made := c.call("POST", configMaps, tree{"metadata": tree{"name": name, "labels": tree{"ours": "yes"}}})
	require.Equal(c.t, http.StatusCreated, made.code, made.text)
	return textAt(made.body, "metadata", "resourceVersion")
}

// watch returns a function that reads the next event as "TYPE name", or "ERROR code", or "end".
func (c client) watch(path string) func() string {
	response := c.open("GET", path+"&watch=true", nil)
	c.t.Cleanup(func() { _ = response.Body.Close() })
	events := json.NewDecoder(response.Body)
	return func() string {
		var event tree
		if err := events.Decode(&event); err == io.EOF {
			return "end"
		}
		if event["type"] == "ERROR" {
			return fmt.Sprint("ERROR ", at(event, "object", "code"))
		}
		return strings.TrimSpace(fmt.Sprint(event["type"], " ", textAt(event, "object", "metadata", "name")))
	}
}

func namesIn(list reply) (names []string) {
	for _, item := range list.body["items"].([]any) {
		names = append(names, textAt(item, "metadata", "name"))
	}
	return names
}

func TestAWatchMissesNothingAfterAList(t *testing.T) {
	c := newLab(t, newHub(t))
	c.create("a")
	listed := textAt(c.call("GET", configMaps, nil).body, "metadata", "resourceVersion")
	c.create("b")
	next := c.watch(configMaps + "?labelSelector=ours&resourceVersion=" + listed)
	for _, patch := range []tree{{"data": tree{"k": "v"}}, {"metadata": tree{"labels": nil}}, {"metadata": tree{"labels": tree{"ours": "again"}}}} {
		c.call("PATCH", configMaps+"/a", patch, "Content-Type", "application/merge-patch+json")
	}
	c.call("POST", configMaps+"?dryRun=All", tree{"metadata": tree{"name": "dry", "labels": tree{"ours": "yes"}}})
	c.call("DELETE", configMaps+"/b", nil)
	for _, want := range []string{"ADDED b", "MODIFIED a", "DELETED a", "ADDED a", "DELETED b"} {
		assert.Equal(t, want, next())
	}
}

func TestAWatchCanBeginWithAllThatThereIs(t *testing.T) {
	c := newLab(t, newHub(t))
	c.create("a")
	next := c.watch(configMaps + "?labelSelector=ours&sendInitialEvents=true&resourceVersionMatch=NotOlderThan&timeoutSeconds=1")
	assert.Equal(t, []string{"ADDED a", "BOOKMARK", "end"}, []string{next(), next(), next()})
}

func TestGoingBackMakesClientsListAgain(t *testing.T) {
	c := newLab(t, newHub(t))
	c.seek(model.Minute)
	abandoned := c.create("a")
	next := c.watch(configMaps + "?resourceVersion=" + abandoned)
	c.seek(30 * model.Second)
	assert.Equal(t, []string{"ERROR 410", "end"}, []string{next(), next()})

	leases := c.watch("/apis/coordination.k8s.io/v1/leases?fieldSelector=metadata.name=node-1&sendInitialEvents=false")
	c.seek(10 * model.Minute)
	assert.Equal(t, "MODIFIED node-1", leases(), "going forward again is only more news, routine writes included")

	c.seek(30 * model.Second)
	c.create("b")
	assert.Equal(t, "ERROR 410", c.watch(configMaps+"?resourceVersion="+abandoned)())
	assert.Equal(t, http.StatusGone, c.call("GET", configMaps+"?resourceVersion="+abandoned, nil).code)
	assert.Equal(t, []string{"b"}, namesIn(c.call("GET", configMaps+"?labelSelector=ours", nil)))
}

func TestEveryPageShowsTheClusterAsItWasAtTheFirst(t *testing.T) {
	c := newLab(t, newHub(t))
	for _, name := range []string{"a", "c", "e"} {
		c.create(name)
	}
	first := c.call("GET", configMaps+"?labelSelector=ours&limit=2", nil)
	assert.Equal(t, []string{"a", "c"}, namesIn(first))
	c.create("d")
	c.call("DELETE", configMaps+"/e", nil)
	rest := configMaps + "?labelSelector=ours&limit=2&continue=" + textAt(first.body, "metadata", "continue")
	second := c.call("GET", rest, nil)
	assert.Equal(t, []string{"e"}, namesIn(second))
	assert.Nil(t, at(second.body, "metadata", "continue"))
	c.seek(3 * model.Hour)
	assert.Equal(t, http.StatusGone, c.call("GET", rest, nil).code, "that state is forgotten")
}

func TestAnUpdateReplaysWhenVersionsHaveShifted(t *testing.T) {
	c := newLab(t, newHub(t))
	version := c.create("a")
	c.call("PUT", configMaps+"/a", tree{"metadata": tree{"name": "a", "resourceVersion": version}, "data": tree{"k": "v"}})
	require.NoError(t, c.api.Do(t.Context(), func(l *lab.Lab) error {
		link := l.Freeze()
		link.Nodes = link.Nodes[:1]
		records, bookmark := link.Records()
		history, err := engine.RestoreHistory(link.Setup(), records, bookmark)
		stored, _ := history.Cluster().Get(model.Ref{Kind: "ConfigMap", Namespace: "default", Name: "a"})
		assert.Equal(t, map[string]string{"k": "v"}, stored.(*v1.ConfigMap).Data)
		return err
	}))
}

func TestBadRequestsNameTheirCause(t *testing.T) {
	c := newLab(t, newHub(t))
	var packed bytes.Buffer
	node := &v1.Node{Status: v1.NodeStatus{Capacity: v1.ResourceList{"cpu": resource.MustParse("123456789012")}}}
	node.SetGroupVersionKind(v1.SchemeGroupVersion.WithKind("Node"))
	require.NoError(t, protobuf.NewSerializer(scheme.Scheme, scheme.Scheme).Encode(node, &packed))
	for cause, got := range map[string]reply{
		"cannot be read":      c.call("POST", configMaps, []byte("{")),
		"unknown format":      c.call("PATCH", configMaps+"/a", tree{}),
		"at most 1 MiB":       c.call("POST", configMaps, tree{"data": tree{"k": strings.Repeat("x", 1<<20)}}),
		"limit is":            c.call("POST", configMaps, make([]byte, 4<<20)),
		"invalid continue":    c.call("GET", configMaps+"?continue=x", nil),
		"must be a whole":     c.call("GET", configMaps+"?limit=-1", nil),
		"could not find the":  c.call("GET", "/apis/batch/v1beta1/cronjobs", nil),
		"does not allow this": c.call("POST", "/api/v1/configmaps", tree{}),
		"does not simulate":   c.call("POST", "/api/v1/namespaces/default/pods/p/portforward", nil),
		"at most three digits": c.call("POST", "/api/v1/nodes", bytes.Replace(packed.Bytes(), []byte("123456789012"), []byte("1e-999999999"), 1),
			"Content-Type", "application/vnd.kubernetes.protobuf"),
	} {
		assert.Contains(t, textAt(got.body, "message"), cause)
		assert.EqualValues(t, got.code, got.body["code"])
	}
}
