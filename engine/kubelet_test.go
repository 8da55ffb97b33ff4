package engine_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	v1 "k8s.io/api/core/v1"

	"github.com/kubestep/kubestep/engine/model"
)

const nginx = `containers: [{name: app, image: "nginx:1.27"}]`

func script(policy, text string) string {
	return barePod("p", fmt.Sprintf(`restartPolicy: %s, containers: [{name: app, image: "busybox:1.36", command: [sh, -c, %q]}]`, policy, text))
}

func TestNormalStart(t *testing.T) {
	s := running(t, barePod("p", nginx))
	assert.Equal(t, []string{"0/1 Pending 0", "0/1 ContainerCreating 0", "1/1 Running 0"}, s.watched())
	events := s.events("p")
	require.Len(t, events, 5)
	assert.Equal(t, "Scheduled: Successfully assigned default/p to "+s.pod("p").Spec.NodeName, events[0])
	assert.Equal(t, `Pulling: Pulling image "nginx:1.27"`, events[1])
	assert.Regexp(t, `^Pulled: Successfully pulled image "nginx:1.27" in [\d.]+s \([\d.]+s including waiting\)\. Image size: \d+ bytes\.$`, events[2])
	assert.Equal(t, []string{"Created: Created container: app", "Started: Started container app"}, events[3:])
	var order []v1.PodConditionType
	for _, condition := range s.pod("p").Status.Conditions {
		order = append(order, condition.Type)
	}
	assert.Equal(t, []v1.PodConditionType{"PodReadyToStartContainers", "Initialized", "Ready", "ContainersReady", "PodScheduled"}, order)
}

func TestCrashRestartsTheSamePodAndStatusLags(t *testing.T) {
	s := running(t, barePod("p", nginx))
	before := s.pod("p")
	s.fault("crash", "pod/p")
	assert.Equal(t, "1/1 Running 0", row(s.pod("p")))
	assert.False(t, s.Cluster().Sandbox(before).Containers[0].Running)
	s.run(5 * second)
	assert.Equal(t, []string{"1/1 Running 0", "0/1 Error 0", "1/1 Running 1"}, s.watched()[2:])
	assert.Equal(t, before.UID, s.pod("p").UID)
	assert.Equal(t, before.Status.PodIP, s.pod("p").Status.PodIP)
	assert.EqualValues(t, 1, s.pod("p").Status.ContainerStatuses[0].LastTerminationState.Terminated.ExitCode)
}

func TestCrashBackoffDoublesUpToFiveMinutes(t *testing.T) {
	s := running(t, script("Always", "echo boom; exit 1"))
	s.run(25 * minute)
	waits, restarts := s.told("kubelet.crashBackoff"), s.told("kubelet.restartAfterBackoff")
	for i, delay := range []model.Time{10, 20, 40, 80, 160, 300, 300} {
		assert.Equal(t, fmt.Sprint(int64(delay*second)), waits[i].Why.Values["delay"])
		gap := restarts[i].At.Time - waits[i].At.Time
		assert.True(t, gap >= (delay-1)*second && gap <= (delay+16)*second, "waited %s for a back-off of %d s", gap, delay)
	}
	s.until(func() bool { return s.pod("p").Status.ContainerStatuses[0].State.Waiting != nil })
	pod := s.pod("p")
	assert.Equal(t, v1.PodRunning, pod.Status.Phase)
	assert.Equal(t, fmt.Sprintf("back-off 5m0s restarting failed container=app pod=p_default(%s)", pod.UID),
		pod.Status.ContainerStatuses[0].State.Waiting.Message)
}

func TestTheCountdownEndsWhenTheRestartComes(t *testing.T) {
	s := running(t, barePod("p", nginx))
	s.fault("crash-loop", "pod/p")
	s.until(func() bool { return row(s.pod("p")) == "0/1 CrashLoopBackOff 4" })
	waits := s.Cluster().Waits()
	require.Len(t, waits, 1)
	assert.Equal(t, "crash-backoff", waits[0].For)
	s.cure("crash-loop", "pod/p")
	s.until(func() bool { return len(s.told("kubelet.restartAfterBackoff")) == 4 })
	assert.Equal(t, waits[0].Due, s.now())
	s.run(minute)
	assert.Equal(t, "1/1 Running 5", row(s.pod("p")))
}

func TestBackoffStartsOverAfterTenGoodMinutes(t *testing.T) {
	s := running(t, barePod("p", nginx))
	for range 2 {
		s.fault("crash", "pod/p")
		s.run(11 * minute)
	}
	assert.Len(t, s.told("kubelet.restart"), 2)
	assert.Empty(t, s.told("kubelet.crashBackoff"))
}

func TestMissingTagBacksOffUntilCorrected(t *testing.T) {
	s := running(t, barePod("p", `containers: [{name: app, image: "nginx:1.161"}]`))
	s.run(4 * minute)
	assert.Equal(t, []string{"0/1 ContainerCreating 0", "0/1 ErrImagePull 0", "0/1 ImagePullBackOff 0", "0/1 ErrImagePull 0", "0/1 ImagePullBackOff 0"},
		s.watched()[1:6])
	const full = "docker.io/library/nginx:1.161"
	assert.Equal(t, []string{
		`Pulling: Pulling image "nginx:1.161"`,
		`Failed: Failed to pull image "nginx:1.161": rpc error: code = NotFound desc = failed to pull and unpack image "` + full +
			`": failed to resolve reference "` + full + `": ` + full + `: not found`,
		"Failed: Error: ErrImagePull", `BackOff: Back-off pulling image "nginx:1.161"`, "Failed: Error: ImagePullBackOff",
	}, s.events("p")[1:])
	assert.Len(t, s.told("kubelet.pullFailed"), 5)
	assert.Equal(t, v1.PodPending, s.pod("p").Status.Phase)
	assert.NotEmpty(t, s.pod("p").Status.PodIP)

	s.patch("pod/p", `{spec: {containers: [{name: app, image: "nginx:1.28"}]}}`)
	s.run(6 * second)
	assert.Equal(t, "1/1 Running 0", row(s.pod("p")))
}

func TestReadinessFailsOnTheThirdProbeAndRestartsNothing(t *testing.T) {
	s := running(t, web(1, "", readinessProbe))
	name := s.pods()[0].Name
	s.fault("fail-readiness", "pod/"+name)
	took := s.until(func() bool { return !isReady(s.pod(name)) })
	assert.True(t, took > 10*second && took <= 15*second+100, "took %s", took)
	assert.Contains(t, s.events(name), "Unhealthy: Readiness probe failed: HTTP probe failed with statuscode: 503")
	s.run(5 * minute)
	assert.Equal(t, map[string]int{"0/1 Running 0": 1}, s.rows())
	s.cure("fail-readiness", "pod/"+name)
	assert.LessOrEqual(t, s.until(func() bool { return isReady(s.pod(name)) }), 5*second+100)
}

func TestWithoutAProbeNobodyNoticesFailedReadiness(t *testing.T) {
	s := running(t, barePod("p", nginx))
	s.fault("fail-readiness", "pod/p")
	s.run(5 * minute)
	assert.True(t, isReady(s.pod("p")))
}

func TestLivenessRestartsFourTimesBeforeABackoffOf40s(t *testing.T) {
	s := running(t, barePod("p", `containers: [{name: app, image: "nginx:1.27", livenessProbe: {httpGet: {path: /healthz, port: 80}}}]`))
	s.run(140 * second)
	assert.Equal(t, []string{"1/1 Running 0", "1/1 Running 1", "1/1 Running 2", "1/1 Running 3", "1/1 Running 4", "0/1 CrashLoopBackOff 4"}, s.watched()[2:])
	assert.Contains(t, s.pod("p").Status.ContainerStatuses[0].State.Waiting.Message, "back-off 40s")
	assert.Contains(t, s.events("p"), "Killing: Container app failed liveness probe, will be restarted")
}

func TestDeletion(t *testing.T) {
	for name, c := range map[string]struct {
		manifest    string
		rows        []string
		least, most model.Time
	}{
		"obeys TERM":    {barePod("p", nginx), []string{"1/1 Terminating 0", "0/1 Completed 0", "gone"}, 0, 3 * second},
		"ignores TERM":  {script("Always", "sleep 3600"), []string{"1/1 Terminating 0", "0/1 Error 0", "gone"}, 30 * second, 33 * second},
		"never started": {barePod("p", `containers: [{name: app, image: "nginx:nope"}]`), []string{"0/1 Terminating 0", "0/1 ContainerStatusUnknown 0", "gone"}, 0, 3 * second},
	} {
		t.Run(name, func(t *testing.T) {
			s := running(t, c.manifest)
			earlier := len(s.watched())
			s.do(model.Command{Delete: "pod/p"})
			took := s.until(func() bool { return s.pod("p") == nil })
			assert.Equal(t, c.rows, s.watched()[earlier:])
			assert.True(t, took >= c.least && took <= c.most, "took %s", took)
		})
	}
}

func TestAForceDeletedPodsProcessLivesOnForAMoment(t *testing.T) {
	s := running(t, script("Always", "sleep 3600"))
	pod := s.pod("p")
	s.do(model.Command{Delete: "pod/p", GracePeriodSeconds: new(int64)})
	s.run(second)
	assert.Nil(t, s.pod("p"))
	assert.True(t, s.Cluster().Sandbox(pod).Containers[0].Running)
	s.run(4 * second)
	assert.Empty(t, s.Cluster().Sandbox(pod).Containers)
}

func TestWhatContainersDo(t *testing.T) {
	for name, c := range map[string]struct {
		manifest, row string
		phase         v1.PodPhase
	}{
		"a task succeeds":       {script("Never", "sleep 5"), "0/1 Completed 0", v1.PodSucceeded},
		"a task fails":          {script("Never", "false && echo no || exit 3"), "0/1 Error 0", v1.PodFailed},
		"a loop goes on":        {script("Always", "while true; do date; sleep 1; done"), "1/1 Running 0", v1.PodRunning},
		"a busy loop goes on":   {script("Always", "while :; do :; done"), "1/1 Running 0", v1.PodRunning},
		"an unknown tool works": {script("Always", "frobnicate --all"), "1/1 Running 0", v1.PodRunning},
		"a bad name":            {barePod("p", `containers: [{name: app, image: "Nginx"}]`), "0/1 InvalidImageName 0", v1.PodPending},
		"too large for its node": {
			barePod("p", `nodeName: node-1, containers: [{name: app, image: nginx, resources: {requests: {cpu: "5"}}}]`), "0/1 OutOfcpu 0", v1.PodFailed,
		},
		"init comes first": {
			barePod("p", `initContainers: [{name: a, image: busybox, command: ["true"]}, {name: b, image: busybox, command: [sleep, "99"]}], `+nginx),
			"0/1 Init:1/2 0", v1.PodPending,
		},
		"a failed init ends it": {
			barePod("p", `restartPolicy: Never, initContainers: [{name: a, image: busybox, command: ["false"]}], `+nginx), "0/1 Init:Error 0", v1.PodFailed,
		},
		"a sidecar stays": {
			barePod("p", `initContainers: [{name: a, image: redis, restartPolicy: Always}], `+nginx), "2/2 Running 0", v1.PodRunning,
		},
	} {
		t.Run(name, func(t *testing.T) {
			pod := running(t, c.manifest).pod("p")
			assert.Equal(t, c.row, row(pod))
			assert.Equal(t, c.phase, pod.Status.Phase)
		})
	}
}

func TestAShellImageWithNoCommandCrashLoops(t *testing.T) {
	s := running(t, barePod("p", `containers: [{name: app, image: "busybox:1.36"}]`))
	assert.Subset(t, s.watched(), []string{"0/1 Completed 0", "0/1 CrashLoopBackOff 1"})
}

func TestEventsAreRateLimitedAndExpire(t *testing.T) {
	s := running(t, web(1, "", readinessProbe))
	name := s.pods()[0].Name
	s.fault("fail-readiness", "pod/"+name)
	unhealthy := func() (count int32) {
		for _, event := range listOf[*v1.Event](s.Cluster(), "Event") {
			if event.Reason == "Unhealthy" {
				count = event.Count
			}
		}
		return count
	}
	s.run(4 * minute)
	assert.EqualValues(t, 25, unhealthy())
	s.run(90 * second)
	assert.Greater(t, unhealthy(), int32(55), "the count jumps when a write is next allowed")
	s.cure("fail-readiness", "pod/"+name)
	s.run(62 * minute)
	assert.Empty(t, s.Cluster().List("Event", ""))
}

func TestUnderOnFailureACleanExitIsFinalOnceProbeKillsBackOff(t *testing.T) {
	s := running(t, barePod("p", "restartPolicy: OnFailure, "+app("livenessProbe: {tcpSocket: {port: 81}},")))
	s.run(10 * minute)
	assert.Equal(t, "0/1 Completed 4", row(s.pod("p")))
	assert.Equal(t, v1.PodSucceeded, s.pod("p").Status.Phase)
}
