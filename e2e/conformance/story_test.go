package conformance

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"
)

type tree = map[string]any

// story is what is done to a cluster, in a namespace of the story's name. It holds no expectations: Kubernetes gives those.
type story struct {
	name string
	// Plane names the real control plane that it shares with other stories. The usual one keeps to its three nodes.
	Plane string `json:"plane"`
	// Placed has the usual nodes told apart, where the story leaves the scheduler no choice.
	Placed bool `json:"placed"`
	// Unordered names the reasons of events that a controller writes side by side, so that they have no order.
	Unordered []string `json:"unordered"`
	// Racy names the reasons of events that the real controller writes here only if its cache is behind. They are not compared.
	Racy []string `json:"racy"`
	// Differs lists where kubestep is known to answer otherwise. docs/fidelity.md has to name the story.
	Differs []difference `json:"differs"`
	Steps   []step       `json:"steps"`
}

// difference is a text in Kubernetes' answer, and what kubestep has in its place.
type difference struct {
	Real string `json:"real"`
	Here string `json:"here"`
}

// step acts, then waits, then looks; each part is optional.
// Targets are "kind/name", with spaces between them. A name may have "*", which passes over Pods that are ending or have ended.
type step struct {
	// Create starts from the kind's entry in bases.yaml. Patch is strategic, unless JSON is given.
	Create string `json:"create"`
	Patch  string `json:"patch"`
	change

	Delete  string                      `json:"delete"`
	Cascade *metav1.DeletionPropagation `json:"cascade"`
	Grace   *int64                      `json:"grace"`
	Evict   string                      `json:"evict"`

	// These act on what runs: a container exits with Code or changes its readiness, and the kubelets of nodes stop or start.
	Exit    string `json:"exit"`
	Code    int32  `json:"code"`
	Unready string `json:"unready"`
	Ready   string `json:"ready"`
	Silence string `json:"silence"`
	Revive  string `json:"revive"`

	// Only limits how many objects a name with "*" stands for.
	Only int `json:"only"`
	// Refusable has the API server's answer compared, where a refusal would otherwise end the story. An eviction's always is.
	Refusable bool `json:"refusable"`

	// NewMinute waits until a minute is young, and counts the times of CronJobs from it.
	NewMinute bool `json:"newMinute"`
	// Until holds conditions, with ";" between them. See holds.
	Until string `json:"until"`
	// Takes is the least and the most time that may pass from the latest action until they hold.
	Takes []metav1.Duration `json:"takes"`
	// Look names a comparison of everything, made once nothing has changed for Quiet.
	Look  string          `json:"look"`
	Quiet metav1.Duration `json:"quiet"`
}

// change is what a create or a patch writes.
type change struct {
	Metadata tree `json:"metadata"`
	Labels   tree `json:"labels"`
	// Owners are targets, each followed by any of the words "block" and "controller". One that does not exist gets a made-up UID.
	Owners []string `json:"owners"`
	Spec   tree     `json:"spec"`
	// Status goes to that subresource, and With holds any other fields at the top.
	Status tree `json:"status"`
	With   tree `json:"with"`
	// Pod, Container and Image reach into the Pod's spec or its template. Claim mounts no more than that claim.
	Pod       tree   `json:"pod"`
	Container tree   `json:"container"`
	Image     string `json:"image"`
	Claim     string `json:"claim"`
	JSON      []tree `json:"json"`
}

func readYAML(t *testing.T, file string) map[string]json.RawMessage {
	data, err := os.ReadFile(file)
	require.NoError(t, err)
	var entries map[string]json.RawMessage
	require.NoError(t, yaml.Unmarshal(data, &entries), file)
	// Entries whose names begin with a dot only hold anchors.
	maps.DeleteFunc(entries, func(name string, _ json.RawMessage) bool { return strings.HasPrefix(name, ".") })
	return entries
}

func readStories(t *testing.T) (stories []story) {
	files, err := filepath.Glob("testdata/stories/*.yaml")
	require.NoError(t, err)
	for _, file := range files {
		entries := readYAML(t, file)
		for _, name := range slices.Sorted(maps.Keys(entries)) {
			s := story{name: name}
			require.NoError(t, yaml.UnmarshalStrict([]byte(strings.ReplaceAll(string(entries[name]), "$ns", name)), &s), name)
			require.False(t, slices.ContainsFunc(stories, func(other story) bool { return other.name == name }), "two stories are called %s", name)
			require.NotEmpty(t, s.Steps[len(s.Steps)-1].Look, "%s has to end with a look", name)
			stories = append(stories, s)
		}
	}
	require.NotEmpty(t, stories)
	return stories
}

func (s story) answerFile() string { return filepath.Join("testdata", "answers", s.name+".txt") }

// expectation is what kubestep has to answer, given what Kubernetes did.
func (s story) expectation(t *testing.T, answer string) string {
	for _, known := range s.Differs {
		require.Contains(t, answer, known.Real, "a listed difference is not in Kubernetes' answer")
		answer = strings.ReplaceAll(answer, known.Real, known.Here)
	}
	return answer
}
