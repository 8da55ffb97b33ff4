package engine_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	v1 "k8s.io/api/core/v1"

	"github.com/kubestep/kubestep/engine/model"
)

func (s *story) daemonStatus() appsv1.DaemonSetStatus {
	return listOf[*appsv1.DaemonSet](s.Cluster(), "DaemonSet")[0].Status
}

func pinnedNode(pod *v1.Pod) string {
	node := pod.Spec.Affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution.NodeSelectorTerms[0].MatchFields[0].Values[0]
	return strings.TrimPrefix(node, "node-")
}

// daemonsAfter does something, lets it play out, and lists what became of the Pods, by the numbers of their nodes.
func (s *story) daemonsAfter(act func()) string {
	from := len(s.Steps())
	act()
	s.run(2 * minute)
	return s.podLives(from, pinnedNode)
}

func allDaemons(count int32, generation int64) appsv1.DaemonSetStatus {
	return appsv1.DaemonSetStatus{
		CurrentNumberScheduled: count, DesiredNumberScheduled: count, NumberAvailable: count, NumberReady: count,
		UpdatedNumberScheduled: count, ObservedGeneration: generation,
	}
}

func TestTheDaemonSetTranscript(t *testing.T) {
	s := newStory(t)
	taint := func(node, effect string) func() {
		return func() { s.patch(node, "{spec: {taints: [{key: dedicated, value: db, effect: "+effect+"}]}}") }
	}
	taint("node/node-3", "NoSchedule")()
	s.patch("node/node-2", "{spec: {unschedulable: true}}")
	assert.Regexp(t, `^\+1 \+2 ready:\d ready:\d$`, s.daemonsAfter(func() { s.do(applying(setOf("DaemonSet", "", ""))) }))
	assert.Equal(t, allDaemons(2, 1), s.daemonStatus())
	assert.Len(t, s.told("scheduler.bound"), 2)
	pod := s.pod(s.podOn("node-2"))
	assert.Equal(t, "1", pod.Labels["pod-template-generation"])
	assert.Equal(t, map[string]int64{"web-" + pod.Labels["controller-revision-hash"]: 1}, s.revisionNumbers())
	var tolerated []string
	for _, toleration := range pod.Spec.Tolerations {
		assert.Nil(t, toleration.TolerationSeconds)
		tolerated = append(tolerated, strings.TrimPrefix(toleration.Key, "node.kubernetes.io/")+":"+string(toleration.Effect))
	}
	assert.Equal(t, []string{
		"not-ready:NoExecute", "unreachable:NoExecute",
		"disk-pressure:NoSchedule", "memory-pressure:NoSchedule", "pid-pressure:NoSchedule", "unschedulable:NoSchedule",
	}, tolerated)

	assert.Equal(t, "+4 ready:4", s.daemonsAfter(func() { s.do(applying("{apiVersion: v1, kind: Node, metadata: {name: node-4}}")) }))
	assert.Contains(t, s.events("node-4"), "RegisteredNode: Node node-4 event: Registered Node node-4 in Controller")
	assert.Empty(t, s.daemonsAfter(taint("node/node-1", "NoSchedule")))
	assert.Equal(t, allDaemons(3, 1), s.daemonStatus(), "nothing has woken the controller")
	assert.Equal(t, "stop:1 -1", s.daemonsAfter(taint("node/node-1", "NoExecute")))
	assert.Equal(t, allDaemons(2, 1), s.daemonStatus())

	assert.Regexp(t, `^\+1 \+3 ready:\d ready:\d stop:2 \+2 -2 ready:2 stop:4 \+4 -4 ready:4$`, strings.NewReplacer("-2 +2", "+2 -2", "-4 +4", "+4 -4").Replace(
		s.daemonsAfter(func() {
			s.patch("daemonset/web", "{spec: {template: {spec: {tolerations: [{key: dedicated, operator: Exists}]}}}}")
		})))
	assert.Equal(t, allDaemons(4, 2), s.daemonStatus())
	const created, deleted = "SuccessfulCreate: Created pod: web-*", "SuccessfulDelete: Deleted pod: web-*"
	// On a real cluster both controllers delete the Pod of node-1, each from its own cache. Here the second sees that it is done.
	assert.Equal(t, []string{created, created, created, created, created, deleted, created, deleted, created}, s.eventsWritten("DaemonSet"))
	assert.Len(t, s.told("eviction.evicted"), 1)
}

func TestDaemonsFollowLabelsAndNodes(t *testing.T) {
	s := running(t, setOf("DaemonSet", "", "nodeSelector: {disk: ssd},"))
	assert.Equal(t, allDaemons(0, 1), s.daemonStatus())
	label := func(node, value string) func() {
		return func() { s.patch(node, "{metadata: {labels: {disk: "+value+"}}}") }
	}
	assert.Equal(t, "+2 ready:2", s.daemonsAfter(label("node/node-2", "ssd")))
	assert.Equal(t, "+3 ready:3", s.daemonsAfter(label("node/node-3", "ssd")))
	assert.Equal(t, "stop:2 -2", s.daemonsAfter(label("node/node-2", "hdd")))
	assert.Equal(t, "-3", s.daemonsAfter(func() { s.do(model.Command{Delete: "node/node-3"}) }))
	assert.Equal(t, allDaemons(0, 1), s.daemonStatus())
}

func TestADaemonStaysOnALostNode(t *testing.T) {
	s := running(t, setOf("DaemonSet", "", ""))
	s.fault("power-off", "node/node-1")
	s.run(20 * minute)
	assert.Equal(t, map[string]int{"1/1 Running 0": 3}, s.rows())
	status := s.daemonStatus()
	assert.Equal(t, []int32{2, 2, 2, 1}, []int32{status.DesiredNumberScheduled, status.CurrentNumberScheduled, status.NumberReady, status.NumberMisscheduled})
}

func TestABadDaemonTakesDownOneNodeAndIsUndone(t *testing.T) {
	s := running(t, setOf("DaemonSet", "", ""))
	s.daemonsAfter(func() { s.setImageOf("daemonset/web", "nginx:nope") })
	assert.ElementsMatch(t, []string{"nginx:nope", "nginx:1.27", "nginx:1.27"}, s.podImages())
	assert.NotRegexp(t, "[23]", s.daemonsAfter(func() { s.setImageOf("daemonset/web", "nginx:1.27") }))
	assert.Equal(t, allDaemons(3, 3), s.daemonStatus())
}

func TestASurgingDaemonSetNeverLeavesANodeBare(t *testing.T) {
	s := running(t, setOf("DaemonSet", "minReadySeconds: 5, updateStrategy: {rollingUpdate: {maxSurge: 1, maxUnavailable: 0}},", ""))
	s.setImageOf("daemonset/web", "nginx:1.28")
	s.until(func() bool {
		live := slices.DeleteFunc(s.pods(), func(pod *v1.Pod) bool { return pod.DeletionTimestamp != nil })
		require.LessOrEqual(t, len(live), 4)
		require.GreaterOrEqual(t, len(slices.DeleteFunc(live, func(pod *v1.Pod) bool { return !isReady(pod) })), 3)
		return slices.Equal(s.podImages(), repeated(3, "nginx:1.28"))
	})
	assert.Len(t, s.told("daemonset.relieved"), 3)
}

func TestRejectedDaemonsAreReplacedEverMoreSlowly(t *testing.T) {
	s := running(t, strings.Replace(setOf("DaemonSet", "", "nodeName: node-1,"), "image:", `resources: {requests: {cpu: "64"}}, image:`, 1))
	s.runTo(5 * minute)
	cleared := s.told("daemonset.ended")
	require.Len(t, cleared, 9)
	assert.Equal(t, 128*second, cleared[8].At.Time-cleared[7].At.Time)
}
