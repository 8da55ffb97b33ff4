package engine_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	v1 "k8s.io/api/core/v1"

	"github.com/kubestep/kubestep/engine/model"
)

const apiServer = "component/api-server"

func (s *story) isRunning(pod *v1.Pod) bool {
	return slices.ContainsFunc(s.Cluster().Sandbox(pod).Containers, func(c model.Container) bool { return c.Running })
}

// origin is the reason at the far end of the chain of causes of the latest step with a reason.
func (s *story) origin(key string) string {
	s.t.Helper()
	steps := s.told(key)
	require.NotEmpty(s.t, steps, key)
	chain := s.Why(steps[len(steps)-1])
	require.NotEmpty(s.t, chain, key)
	return chain[len(chain)-1].Why.Key
}

func TestACutOffNodeRunsOnWhileItsPodsAreReplaced(t *testing.T) {
	s := running(t, web(3, "", ""))
	pod := s.pod(s.podOn("node-3"))
	s.fault("cut-off", "node/node-3")
	s.run(7 * minute)
	assert.Equal(t, map[string]int{"1/1 Running 0": 3, "1/1 Terminating 0": 1}, s.rows())
	assert.True(t, s.isRunning(pod), "its kubelet has not heard of the eviction")
	assert.Len(t, s.told("kubelet.apiLost"), 1)
	assert.Equal(t, "fault.cut-off", s.origin("kubelet.apiLost"))
	assert.Equal(t, "fault.cut-off", s.origin("replicaset.create"))
	_, err := s.Apply(model.Command{Target: "pod/" + pod.Name, Exec: &model.Exec{Command: []string{"ls"}}}, nil)
	require.ErrorContains(t, err, ":10250: i/o timeout")

	s.cure("cut-off", "node/node-3")
	s.run(20 * second)
	assert.False(t, s.isRunning(pod))
	assert.Equal(t, "cure.cut-off", s.origin("kubelet.stop"))
	assert.Equal(t, map[string]int{"1/1 Running 0": 3}, s.rows())
	assert.Empty(t, s.taints("node-3"))
}

func TestACutOffKubeletProbesAndRestartsAndReportsLater(t *testing.T) {
	s := running(t, barePod("p", "nodeName: node-1, containers: [{name: app, image: nginx, livenessProbe: {httpGet: {port: 80}}}]"))
	s.fault("cut-off", "node/node-1")
	s.fault("hang", "pod/p")
	s.run(3 * minute)
	assert.Equal(t, "1/1 Running 0", row(s.pod("p")))
	assert.False(t, isReady(s.pod("p")))
	assert.Equal(t, "1/1 Running 1", row(s.Cluster().KnownPods("node-1")[0]))
	const killing = "Killing: Container app failed liveness probe, will be restarted"
	assert.NotContains(t, s.events("p"), killing)

	cured := s.now()
	s.cure("cut-off", "node/node-1")
	s.run(10 * second)
	assert.Equal(t, "1/1 Running 1", row(s.pod("p")))
	assert.True(t, isReady(s.pod("p")))
	require.Contains(t, s.events("p"), killing)
	for _, event := range listOf[*v1.Event](s.Cluster(), "Event") {
		if event.Reason == "Killing" {
			assert.Less(t, model.TimeOf(event.LastTimestamp.Time), cured-minute)
		}
	}
}

func TestAForcedDeleteOnACutOffNodeGivesTwoPodsOfOneName(t *testing.T) {
	s := running(t, statefulSetOf(1, ""))
	first := s.pod("web-0")
	s.fault("cut-off", "node/"+first.Spec.NodeName)
	s.run(minute)
	s.do(model.Command{Delete: "pod/web-0", GracePeriodSeconds: new(int64)})
	s.run(minute)
	assert.NotEqual(t, first.UID, s.pod("web-0").UID)
	assert.True(t, s.isRunning(first) && s.isRunning(s.pod("web-0")))

	s.cure("cut-off", "node/"+first.Spec.NodeName)
	s.run(10 * second)
	assert.False(t, s.isRunning(first))
	assert.Empty(t, s.Cluster().KnownPods(first.Spec.NodeName))
}

func TestACutOffKubeletGoesByWhatItLastKnew(t *testing.T) {
	const settings = "{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {MODE: old}}"
	s := running(t, settings, barePod("p", `nodeName: node-1, containers: [{name: app, image: busybox, envFrom: [{configMapRef: {name: settings}}],
		command: [sh, -c, "echo $MODE,$WEB_SERVICE_PORT; sleep 9999"]}]`))
	restarted := func() string {
		s.fault("crash", "pod/p")
		s.run(40 * second)
		log, _ := s.Cluster().Log(s.pod("p"), "app", false, 0)
		return log.Lines[0].Text
	}
	s.fault("cut-off", "node/node-1")
	s.patch("configmap/settings", "{data: {MODE: new}}")
	s.do(applying(serviceOfWeb(port80), barePod("q", "nodeName: node-1, "+nginx)))
	assert.Equal(t, "old,", restarted())
	assert.Equal(t, "0/1 Pending 0", row(s.pod("q")))
	s.cure("cut-off", "node/node-1")
	s.run(10 * second)
	assert.Equal(t, "new,80", restarted())
	assert.Equal(t, "1/1 Running 0", row(s.pod("q")))
}

func TestAPodThatEndsOnACutOffNodeIsReportedAfterwards(t *testing.T) {
	s := running(t, barePod("p", `nodeName: node-1, restartPolicy: Never, containers: [{name: app, image: busybox, command: [sleep, "40"]}]`))
	s.fault("cut-off", "node/node-1")
	s.run(minute)
	assert.Equal(t, v1.PodRunning, s.pod("p").Status.Phase)
	s.cure("cut-off", "node/node-1")
	s.run(10 * second)
	assert.Equal(t, "0/1 Completed 0", row(s.pod("p")))
}

func TestARebootRestartsThePodsInPlace(t *testing.T) {
	s := running(t, web(3, "", ""))
	before := s.pod(s.podOn("node-2"))
	s.fault("reboot", "node/node-2")
	s.run(2 * minute)
	assert.Equal(t, "1/1 Running 1", row(s.pod(before.Name)))
	assert.NotEqual(t, before.Status.PodIP, s.pod(before.Name).Status.PodIP)
	assert.Empty(t, s.told("node.silent"))
	assert.Equal(t, "fault.reboot", s.origin("kubelet.sandboxAgain"))

	s.fault("power-off", "node/node-2")
	_, err := s.Apply(model.Command{Fault: "reboot", Target: "node/node-2"}, nil)
	assert.ErrorContains(t, err, "is off")
}

func TestALostZoneGivesUpItsNodesTenSecondsApart(t *testing.T) {
	s := newStoryOf(t, model.Setup{Nodes: []model.NodeSetup{{Name: "a1", Zone: "a"}, {Name: "a2", Zone: "a"}, {Name: "b1", Zone: "b"}}})
	s.do(applying(web(3, "", "")))
	s.run(30 * second)
	s.fault("lose-zone", "zone/a")
	s.run(7 * minute)
	tainted := s.told("node.tainted")
	require.Len(t, tainted, 2)
	assert.Equal(t, 10*second, tainted[1].At.Time-tainted[0].At.Time)
	assert.Equal(t, map[string]int{"1/1 Running 0": 3, "1/1 Terminating 0": 2}, s.rows())
	assert.Equal(t, "fault.lose-zone", s.origin("replicaset.create"))

	s.fault("power-off", "node/a2")
	s.cure("lose-zone", "zone/a")
	assert.True(t, s.Cluster().Machine("a1").Powered)
	assert.False(t, s.Cluster().Machine("a2").Powered, "it has a fault of its own")
	_, err := s.Apply(model.Command{Fault: "lose-zone", Target: "zone/c"}, nil)
	assert.ErrorContains(t, err, "no node has the label topology.kubernetes.io/zone=c")
}

func TestWithoutTheAPIServerPodsRunOnAndNoNodeIsLost(t *testing.T) {
	s := running(t, web(3, "", ""))
	crashed := s.pod(s.podOn("node-1"))
	s.patch("deployment/web", "{spec: {replicas: 4}}")
	s.fault("stop", apiServer)
	version := s.Cluster().Version()
	for _, command := range []model.Command{
		applying(barePod("p", nginx)), settingWebImage("nginx:1.28"), {Delete: "deployment/web"}, {Drain: "node/node-1"},
		{Target: "pod/" + crashed.Name, Exec: &model.Exec{Command: []string{"ls"}}},
	} {
		_, err := s.Apply(command, nil)
		require.ErrorIs(t, err, model.ErrAPIStopped)
	}
	s.fault("crash", "pod/"+crashed.Name)
	s.run(2 * model.Hour)
	assert.Equal(t, version, s.Cluster().Version())
	assert.True(t, s.isRunning(crashed))
	assert.Equal(t, "fault.stop.api", s.origin("kubelet.apiLost"))

	s.cure("stop", apiServer)
	s.run(2 * minute)
	assert.Empty(t, s.told("node.silent"))
	assert.Equal(t, map[string]int{"1/1 Running 0": 3, "1/1 Running 1": 1}, s.rows())
	created := s.told("replicaset.create")
	assert.Subset(t, keysOf(s.Why(created[len(created)-1])), []string{"cure.stop.api", "fault.stop.api"})
}

func TestANodeThatDiesWithoutTheAPIServerIsFoundFiftySecondsAfterItsStart(t *testing.T) {
	s := running(t, web(3, "", ""))
	s.fault("stop", apiServer)
	s.fault("power-off", "node/node-2")
	s.run(10 * minute)
	s.cure("stop", apiServer)
	took := s.until(func() bool { return !nodeIsReady(s.node("node-2")) })
	assert.True(t, took >= 50*second && took <= 55*second, "took %s", took)
	assert.Equal(t, "fault.power-off", s.origin("node.silent"))
}

func TestANodeThatRebootsWithoutTheAPIServerStartsNothing(t *testing.T) {
	s := running(t, barePod("p", "nodeName: node-1, "+nginx))
	s.fault("stop", apiServer)
	s.fault("reboot", "node/node-1")
	s.run(10 * minute)
	assert.False(t, s.isRunning(s.pod("p")))
	assert.Equal(t, "fault.reboot", s.origin("kubelet.startedAlone"))
	s.cure("stop", apiServer)
	s.run(20 * second)
	assert.Equal(t, "1/1 Running 1", row(s.pod("p")))
}

func TestAComponentRunsOnlyWhenBothItAndTheAPIServerDo(t *testing.T) {
	for _, order := range [][]string{{apiServer, "component/scheduler"}, {"component/scheduler", apiServer}} {
		s := newStory(t)
		s.do(applying(barePod("p", nginx)))
		s.fault("stop", order[0])
		s.fault("stop", order[1])
		s.cure("stop", order[0])
		s.run(minute)
		assert.Empty(t, s.pod("p").Spec.NodeName)
		s.cure("stop", order[1])
		s.run(minute)
		assert.Equal(t, "1/1 Running 0", row(s.pod("p")))
	}
}

func TestADrainFailsWithTheAPIServer(t *testing.T) {
	s := crowded(t, web(1, "", ""), webBudget("web", 1))
	s.do(model.Command{Drain: "node/node-1"})
	s.run(7 * second)
	s.fault("stop", apiServer)
	s.run(minute)
	assert.Equal(t, "fault.stop.api", s.origin("drain.failed"))
}
