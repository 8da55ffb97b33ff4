package scheduler

import (
	"compress/gzip"
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	v1 "k8s.io/api/core/v1"

	"github.com/kubestep/kubestep/engine/internal/api"
	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

// recordedCase is one scheduling attempt by the kube-scheduler of Kubernetes 1.34.3.
type recordedCase struct {
	Name            string
	Nodes           []*v1.Node
	Pods            []*v1.Pod
	ReplicaSets     []*appsv1.ReplicaSet
	Services        []any
	PriorityClasses []any
	Pod             *v1.Pod
	Want            struct {
		Feasible []string
		Scores   map[string]map[string]int
		Message  string
	}
}

// needsOtherPlugins reports whether the case turns on something that the profile here leaves out.
func (c recordedCase) needsOtherPlugins() bool {
	pods, _ := json.Marshal(append(c.Pods, c.Pod))
	pod, _ := json.Marshal(c.Pod)
	mentions := func(text []byte, words ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(string(text), `"`+word+`"`) })
	}
	return len(c.Services) > 0 || mentions(pods, "podAffinity", "podAntiAffinity", "runtimeClassName") ||
		mentions(pod, "hostPort", "hostNetwork", "matchFields") || len(c.Want.Feasible) == 0 && mentions(pods, "priorityClassName")
}

func (c recordedCase) decide(t *testing.T) *model.Decision {
	w := sim.NewWorld(0, model.Limits{Objects: 1000})
	require.NoError(t, w.Prepare(func(*model.Step) error {
		require.NoError(t, api.Bootstrap(w))
		for _, node := range c.Nodes {
			cacheNode(w, node.Name, node)
		}
		for _, set := range c.ReplicaSets {
			set.Namespace = "default"
			require.NoError(t, api.ReplicaSets.Create(w, set))
		}
		for _, pod := range append(c.Pods, c.Pod) {
			if pod.Namespace == "" {
				pod.Namespace = "default"
			}
			require.NoError(t, api.Pods.Create(w, pod))
			if pod != c.Pod {
				occupy(w, pod, pod.Spec.NodeName)
			}
		}
		return nil
	}))
	decision, _ := decide(w, c.Pod)
	return decision
}

func TestDecidesAsTheRealSchedulerDid(t *testing.T) {
	file, err := os.Open("testdata/recorded.jsonl.gz")
	require.NoError(t, err)
	t.Cleanup(func() { _ = file.Close() })
	unpacked, err := gzip.NewReader(file)
	require.NoError(t, err)
	compared := 0
	for decoder := json.NewDecoder(unpacked); decoder.More(); {
		var c recordedCase
		require.NoError(t, decoder.Decode(&c))
		if c.needsOtherPlugins() {
			continue
		}
		compared++
		t.Run(c.Name, func(t *testing.T) {
			decision := c.decide(t)
			feasible, scores := []string{}, map[string]map[string]int{}
			for i, node := range decision.Nodes {
				if _, refused := decision.Refusals[i]; refused {
					continue
				}
				feasible = append(feasible, node)
				for j, scorer := range decision.Scorers {
					if j == 0 {
						scores[node] = map[string]int{}
					}
					scores[node][scorer.Name] = int(decision.Scores[i*len(decision.Scorers)+j])
				}
				delete(c.Want.Scores[node], "ImageLocality")
			}
			assert.ElementsMatch(t, c.Want.Feasible, feasible)
			assert.Equal(t, c.Want.Scores, scores)
			assert.Equal(t, c.Want.Message, decision.Message)
		})
	}
	assert.Equal(t, 140, compared)
}
