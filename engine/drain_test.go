package engine_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubestep/kubestep/engine/model"
)

func webBudget(name string, minAvailable int) string {
	return fmt.Sprintf(`{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: %s},
		spec: {minAvailable: %d, selector: {matchLabels: {app: web}}}}`, name, minAvailable)
}

func (s *story) uncordon(node string) { s.patch("node/"+node, "{spec: {unschedulable: null}}") }

// crowded has all that the manifests bring on node-1, and the other nodes free.
func crowded(t *testing.T, manifests ...string) *story {
	s := newStory(t)
	s.patch("node/node-2", "{spec: {unschedulable: true}}")
	s.patch("node/node-3", "{spec: {unschedulable: true}}")
	s.do(applying(manifests...))
	s.run(minute)
	s.uncordon("node-2")
	s.uncordon("node-3")
	s.run(second)
	return s
}

func (s *story) readyPods() (count int) {
	for _, pod := range s.pods() {
		if isReady(pod) && pod.DeletionTimestamp == nil {
			count++
		}
	}
	return count
}

// drain drains node-1 to the end, and returns the fewest Pods that were Ready meanwhile.
func (s *story) drain() (fewest int) {
	const node = "node-1"
	s.do(s.Cluster().DrainCommand(node))
	fewest = s.readyPods()
	s.until(func() bool {
		_, underWay := s.Cluster().Draining(node)
		fewest = min(fewest, s.readyPods())
		return !underWay
	})
	return fewest
}

func TestADrainWithNoBudgetEvictsAllAtOnce(t *testing.T) {
	s := crowded(t, web(3, "", readinessProbe))
	assert.Zero(t, s.drain())
	assert.Equal(t, []string{"kubelet.removed", "kubelet.stop", "drain.evicted", "drain.list", "user.drain"},
		without(keysOf(s.Why(s.told("drain.done")[0])), "process.terminated"))
	assert.Equal(t, []string{"node.kubernetes.io/unschedulable:NoSchedule"}, s.taints("node-1"))
}

func without(keys []string, unwanted string) (kept []string) {
	for _, key := range keys {
		if key != unwanted {
			kept = append(kept, key)
		}
	}
	return kept
}

func TestABudgetPacesADrain(t *testing.T) {
	s := crowded(t, web(3, "", readinessProbe), webBudget("web", 2))
	assert.Equal(t, 2, s.drain())
	evictions := s.told("drain.evictedWithinBudget")
	require.Len(t, evictions, 3)
	for _, later := range evictions[1:] {
		waited := later.At.Time - evictions[0].At.Time
		assert.Positive(t, waited)
		assert.Zero(t, waited%(5*second))
	}
	assert.Equal(t, "drain.done", s.lastSaid())
}

func TestABlockedDrainAsksForEverAndCanBeGivenUp(t *testing.T) {
	s := crowded(t, web(1, "", ""), webBudget("web", 1))
	s.do(model.Command{Drain: "node/node-1"})
	s.run(minute)
	assert.Len(t, s.told("drain.refused"), 12)
	assert.Len(t, keysOf(s.told("drain.refused")), 1, "a repeated refusal is bookkeeping")
	_, err := s.Apply(model.Command{Drain: "node/node-1"}, nil)
	require.ErrorContains(t, err, "being drained already")

	s.uncordon("node-1")
	s.do(model.Command{Delete: "pdb/web"})
	s.run(minute)
	assert.Len(t, s.told("drain.givenUp"), 1)
	assert.Equal(t, "node-1", s.pods()[0].Spec.NodeName)
}

func TestADrainNeedsFlagsForWhatWouldBeLost(t *testing.T) {
	for key, spec := range map[string]string{"drain.unowned": nginx, "drain.localData": "volumes: [{name: v, emptyDir: {}}], " + nginx} {
		s := crowded(t, web(1, "", ""), barePod("p", spec))
		s.do(model.Command{Drain: "node/node-1"})
		s.run(minute)
		assert.Equal(t, key, s.lastSaid())
		assert.True(t, s.node("node-1").Spec.Unschedulable)
	}
	s := crowded(t, "{apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {volumes: [{name: v}], "+nginx+"}}", setOf("DaemonSet", "", ""))
	s.drain()
	assert.Nil(t, s.pod("p"))
	assert.Equal(t, map[string]int{"1/1 Running 0": 3}, s.rows())
}

func TestADrainFailsOnAPodWithTwoBudgets(t *testing.T) {
	s := crowded(t, web(1, "", ""), webBudget("a", 0), webBudget("b", 0))
	s.drain()
	assert.Contains(t, s.told("drain.failed")[0].Why.Values["error"], "more than one PodDisruptionBudget")
}

func TestADrainIsNotFooledByAStatefulSetsNextPod(t *testing.T) {
	s := crowded(t, statefulSetOf(1, ""))
	s.drain()
	assert.Equal(t, "drain.done", s.lastSaid())
	assert.Len(t, s.told("drain.evicted"), 1)
}

func TestBadDrainsNameTheirCause(t *testing.T) {
	for cause, command := range map[string]model.Command{
		`nodes "node-9" not found`:   {Drain: "node/node-9"},
		"only a node can be drained": {Drain: "pod/p"},
		"not of the form kind/name":  {Drain: "node-1"},
		"only a drain takes force":   {Delete: "node/node-1", Force: true},
	} {
		_, err := newStory(t).Apply(command, nil)
		assert.ErrorContains(t, err, cause)
	}
}
