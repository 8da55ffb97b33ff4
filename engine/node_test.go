package engine_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	v1 "k8s.io/api/core/v1"

	"github.com/kubestep/kubestep/engine/model"
)

func (s *story) podOn(node string) string {
	return s.pods()[slices.IndexFunc(s.pods(), func(pod *v1.Pod) bool { return pod.Spec.NodeName == node })].Name
}

func (s *story) taints(node string) []string {
	var taints []string
	for _, taint := range s.node(node).Spec.Taints {
		taints = append(taints, taint.ToString())
	}
	return taints
}

func TestADeadNodesPodsAreReplacedAfter50And300Seconds(t *testing.T) {
	s := running(t, web(3, "", ""))
	name := s.podOn("node-3")
	lease, _ := s.Cluster().Get(model.Ref{Kind: "Lease", Namespace: "kube-node-lease", Name: "node-3"})
	s.until(func() bool {
		renewed, _ := s.Cluster().Get(model.RefOf(lease))
		return renewed != lease
	})
	s.fault("power-off", "node/node-3")
	silent := s.until(func() bool { return !nodeIsReady(s.node("node-3")) })
	assert.True(t, silent >= 50*second && silent <= 55*second, "NotReady after %s", silent)
	assert.Equal(t, "1/1 Running 0", row(s.pod(name)))
	assert.False(t, isReady(s.pod(name)))

	assert.InDelta(t, 300, s.until(func() bool { return s.pod(name).DeletionTimestamp != nil }).Duration().Seconds(), 0.1)
	assert.Equal(t, []string{"node.kubernetes.io/unreachable:NoSchedule", "node.kubernetes.io/unreachable:NoExecute"}, s.taints("node-3"))
	assert.Equal(t, []string{"NodeNotReady: Node is not ready", "TaintManagerEviction: Marking for deletion Pod default/" + name}, s.events(name)[5:])
	s.run(10 * minute)
	assert.Equal(t, map[string]int{"1/1 Running 0": 3, "1/1 Terminating 0": 1}, s.rows())
	assert.Equal(t, []string{"eviction.evicted", "eviction.counting", "node.tainted", "node.silent", "fault.power-off"},
		keysOf(s.Why(s.told("replicaset.create")[1])))

	s.cure("power-off", "node/node-3")
	s.run(20 * second)
	assert.True(t, nodeIsReady(s.node("node-3")))
	assert.Empty(t, s.taints("node-3"))
	assert.Equal(t, map[string]int{"1/1 Running 0": 3}, s.rows())
}

func TestANodeThatReturnsInTimeKeepsItsPods(t *testing.T) {
	s := running(t, web(3, "", ""))
	before := s.pod(s.podOn("node-2"))
	s.fault("power-off", "node/node-2")
	s.run(2 * minute)
	s.cure("power-off", "node/node-2")
	s.run(10 * minute)
	after := s.pod(before.Name)
	require.Equal(t, "1/1 Running 1", row(after))
	assert.NotEqual(t, before.Status.PodIP, after.Status.PodIP)
	assert.Contains(t, s.events(before.Name), "TaintManagerEviction: Cancelling deletion of Pod default/"+before.Name)
}

func TestNothingIsEvictedWhenEveryNodeIsDown(t *testing.T) {
	s := running(t, web(3, "", ""))
	for _, node := range threeNodes.Nodes {
		s.fault("power-off", "node/"+node.Name)
	}
	s.run(20 * minute)
	assert.Equal(t, map[string]int{"1/1 Running 0": 3}, s.rows())
	assert.Equal(t, []string{"node.kubernetes.io/unreachable:NoSchedule"}, s.taints("node-1"))
}

func TestAnUntoleratedNoExecuteTaintEvictsAtOnce(t *testing.T) {
	s := running(t, web(3, "", ""))
	name := s.podOn("node-1")
	s.patch("node/node-1", "{spec: {taints: [{key: repair, effect: NoExecute}]}}")
	s.run(10 * second)
	assert.Nil(t, s.pod(name))
	assert.Equal(t, map[string]int{"1/1 Running 0": 3}, s.rows())
}

func TestThePodsOfADeletedNodeAreCollected(t *testing.T) {
	s := running(t, web(3, "", ""))
	name := s.podOn("node-1")
	s.do(model.Command{Delete: "node/node-1"})
	took := s.until(func() bool { return s.pod(name) == nil })
	assert.True(t, took >= 40*second && took <= minute, "took %s", took)
	s.run(minute)
	assert.Equal(t, map[string]int{"1/1 Running 0": 3}, s.rows())
}
