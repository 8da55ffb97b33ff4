package engine_test

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubestep/kubestep/engine/model"
)

func onNode1(name, spec string) string { return barePod(name, "nodeName: node-1, "+spec) }

// holding is a container that keeps some megabytes, with more of its fields as YAML.
func holding(megabytes int, more string) string {
	return shell(fmt.Sprintf(`trap "exit 0" TERM; dd if=/dev/zero bs=%dM count=1 | sleep 99999 & wait`, megabytes), more)
}

func (s *story) evictions() (names []string, times []model.Time) {
	for _, step := range s.Steps() {
		if strings.HasPrefix(step.Why.Key, "kubelet.evict") {
			names, times = append(names, step.Subject.Name), append(times, step.At.Time)
		}
	}
	return names, times
}

func (s *story) eventReasons(name string) (reasons []string) {
	for _, event := range s.events(name) {
		reason, _, _ := strings.Cut(event, ":")
		reasons = append(reasons, reason)
	}
	return reasons
}

func TestMemoryPressureEvictsInTheRecordedOrder(t *testing.T) {
	s := running(t,
		"{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: high}, value: 1000}",
		onNode1("besteffort", holding(2, "")),
		onNode1("hog", holding(20, "resources: {requests: {memory: 5Mi}},")),
		onNode1("within", holding(10, "resources: {requests: {memory: 100Mi}},")),
		onNode1("priority", "priorityClassName: high, "+holding(25, "")),
		onNode1("critical", "priorityClassName: system-node-critical, "+holding(5, "")))
	s.do(model.Command{Fault: "fill-memory", Target: "node/node-1", Params: map[string]string{"leave": "1Mi"}})
	s.run(25 * second)
	names, times := s.evictions()
	require.Equal(t, []string{"hog", "besteffort", "priority", "within"}, names)
	for i := 1; i < len(times); i++ {
		assert.InDelta(t, 2, (times[i] - times[i-1]).Duration().Seconds(), 1.5)
	}
	assert.Regexp(t, `^The node was low on resource: memory\. Threshold quantity: 100Mi, available: \w+\. `+
		`Container app was using \w+, request is 5Mi, has larger consumption of memory\. $`, s.pod("hog").Status.Message)
	assert.NotContains(t, s.pod("within").Status.Message, "Container")
	assert.Equal(t, map[string]int{"0/1 ContainerStatusUnknown 1": 4, "1/1 Running 0": 1}, s.rows())
	assert.Contains(t, keysOf(s.Why(s.told("kubelet.evictOverRequest")[0])), "fault.fill-memory")
	assert.True(t, nodeIsReady(s.node("node-1")))
	assert.Equal(t, []string{"node.kubernetes.io/memory-pressure:NoSchedule"}, s.taints("node-1"))
	assert.Subset(t, s.events("node-1"), []string{
		"EvictionThresholdMet: Attempting to reclaim memory", "NodeHasInsufficientMemory: Node node-1 status is now: NodeHasInsufficientMemory",
	})

	s.cure("fill-memory", "node/node-1")
	cured := s.now()
	s.do(applying(onNode1("direct", nginx), onNode1("burstable", holding(1, "resources: {requests: {memory: 10Mi}},"))))
	s.run(20 * second)
	assert.Equal(t, "0/1 Evicted 0", row(s.pod("direct")))
	assert.Equal(t, "Pod was rejected: The node had condition: [MemoryPressure]. ", s.pod("direct").Status.Message)
	assert.Equal(t, "1/1 Running 0", row(s.pod("burstable")))
	assert.Equal(t, []string{"node.kubernetes.io/memory-pressure:NoSchedule"}, s.taints("node-1"))
	s.until(func() bool { return len(s.taints("node-1")) == 0 })
	assert.InDelta(t, 300, (s.now() - cured).Duration().Seconds(), 11)
}

func TestEvictionStopsOnceThereIsRoom(t *testing.T) {
	s := running(t, onNode1("small", holding(100, "")), onNode1("large", holding(200, "")))
	s.fault("fill-memory", "node/node-1")
	s.run(10 * minute)
	names, _ := s.evictions()
	assert.Equal(t, []string{"large"}, names)
	assert.Empty(t, s.taints("node-1"))
}

func TestAFullDiskEvictsEveryPodAndTheirOwnerReplacesThem(t *testing.T) {
	s := running(t, web(6, "", ""))
	s.fault("fill-disk", "node/node-1")
	s.run(10 * minute)
	assert.Equal(t, map[string]int{"1/1 Running 0": 6, "0/1 ContainerStatusUnknown 1": 2}, s.rows())
	assert.Equal(t, []string{"node.kubernetes.io/disk-pressure:NoSchedule"}, s.taints("node-1"))
	assert.Contains(t, s.pod(s.podOn("node-1")).Status.Message, "low on resource: ephemeral-storage. Threshold quantity: 15Gi")
	_, err := s.Apply(model.Command{Fault: "fill-disk", Target: "node/node-2", Params: map[string]string{"leave": "1e999"}}, nil)
	assert.ErrorContains(t, err, "a size such as 50Mi")
}

func TestANodeWithoutCNIIsNotReady(t *testing.T) {
	s := newStory(t)
	s.fault("remove-cni", "node/node-1")
	assert.LessOrEqual(t, s.until(func() bool { return !nodeIsReady(s.node("node-1")) }), 10*second)
	s.do(applying(onNode1("p", nginx), onNode1("on-host", "hostNetwork: true, "+nginx)))
	s.run(20 * second)
	assert.Equal(t, []string{"node.kubernetes.io/not-ready:NoSchedule", "node.kubernetes.io/not-ready:NoExecute"}, s.taints("node-1"))
	assert.Equal(t, "0/1 ContainerCreating 0", row(s.pod("p")))
	assert.Equal(t, "1/1 Running 0", row(s.pod("on-host")))
	assert.Equal(t, s.pod("on-host").Status.HostIP, s.pod("on-host").Status.PodIP)
	s.cure("remove-cni", "node/node-1")
	s.run(30 * second)
	assert.Empty(t, s.taints("node-1"))
	assert.Equal(t, "1/1 Running 0", row(s.pod("p")))
	assert.Equal(t, []string{"NodeNotReady", "NodeReady"}, s.eventReasons("node-1"))
}

func TestAStoppedKubeletLeavesItsContainersRunning(t *testing.T) {
	s := running(t, onNode1("kept", `containers: [{name: app, image: nginx, startupProbe: {httpGet: {port: 80}}}]`), onNode1("forced", nginx))
	forced := s.pod("forced")
	s.fault("stop-kubelet", "node/node-1")
	s.do(model.Command{Delete: "pod/forced", GracePeriodSeconds: new(int64)})
	s.do(applying(onNode1("new", nginx)))
	assert.InDelta(t, 48, s.until(func() bool { return !nodeIsReady(s.node("node-1")) }).Duration().Seconds(), 8)
	s.run(minute)
	assert.True(t, s.Cluster().Sandbox(forced).Containers[0].Running)
	assert.Equal(t, map[string]int{"1/1 Running 0": 1, "0/1 Pending 0": 1}, s.rows())
	assert.Zero(t, s.Cluster().Progress(s.pod("kept")))

	s.cure("stop-kubelet", "node/node-1")
	s.run(20 * second)
	assert.Empty(t, s.Cluster().Sandbox(forced).Containers)
	assert.Equal(t, map[string]int{"1/1 Running 0": 2}, s.rows())
	assert.Equal(t, []string{
		"NodeNotReady", "Starting", "NodeAllocatableEnforced", "NodeHasSufficientMemory", "NodeHasNoDiskPressure", "NodeHasSufficientPID", "NodeReady",
	}, s.eventReasons("node-1"))
}

func TestAStoppedKubeletStaysStoppedAcrossAReboot(t *testing.T) {
	s := newStory(t)
	s.fault("stop-kubelet", "node/node-1")
	s.fault("power-off", "node/node-1")
	s.cure("power-off", "node/node-1")
	s.run(2 * minute)
	assert.False(t, nodeIsReady(s.node("node-1")))
	s.cure("stop-kubelet", "node/node-1")
	s.run(5 * second)
	assert.True(t, nodeIsReady(s.node("node-1")))
	assert.Len(t, s.told("kubelet.rebooted"), 1)
}

func TestTheKubeletsLogIsBoundedAndHasWhatTheEventsLose(t *testing.T) {
	s := running(t, onNode1("p", `containers: [{name: app, image: "nginx:nope"}]`))
	s.run(model.Hour)
	s.patch("pod/p", `{spec: {containers: [{name: app, image: "nginx:1.27"}]}}`)
	s.run(10 * second)
	log := s.Cluster().KubeletLog("node-1")
	require.Len(t, log, 200)
	assert.True(t, slices.IsSortedFunc(log, func(a, b model.KubeletLine) int { return cmp.Compare(a.At, b.At) }))
	assert.Equal(t, "Started container app", log[199].Message)
	assert.NotContains(t, s.eventReasons("p"), "Started")
	assert.Empty(t, s.Cluster().KubeletLog("node-2"))
}
