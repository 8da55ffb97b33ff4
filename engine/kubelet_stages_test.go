package engine_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	v1 "k8s.io/api/core/v1"

	"github.com/kubestep/kubestep/engine/model"
)

// app is an nginx container with more of its fields as YAML.
func app(more string) string { return `containers: [{name: app, ` + more + ` image: "nginx:1.27"}]` }

func withVolume(source string) string {
	return "volumes: [{name: d, " + source + "}], " + app("volumeMounts: [{name: d, mountPath: /d}],")
}

func settings(value string) string {
	return "{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {a: " + value + "}}"
}

const secretSettings = "{apiVersion: v1, kind: Secret, metadata: {name: settings}, stringData: {a: hush}}"

func pullSecret(server string) string {
	return fmt.Sprintf(`{apiVersion: v1, kind: Secret, metadata: {name: key}, type: kubernetes.io/dockerconfigjson,
		stringData: {.dockerconfigjson: '{"auths": {%q: {"username": "u"}}}'}}`, server)
}

func (s *story) progress() model.PodProgress { return s.Cluster().Progress(s.pod("p")) }

func TestEachStageFailsInItsOwnWayAndRecovers(t *testing.T) {
	const private = `imagePullSecrets: [{name: key}], containers: [{name: app, image: example.com/private/app}]`
	cureAll := model.Command{Cure: model.CureAll}
	for name, c := range map[string]struct {
		fault, spec string
		stage       model.Stage
		message     string
		fix         model.Command
	}{
		"mounts":    {"break-mounts", nginx, model.StageVolumes, "mount failed", cureAll},
		"ConfigMap": {"", withVolume("configMap: {name: settings}"), model.StageVolumes, `configmap "settings" not found`, applying(settings("x"))},
		"Secret":    {"", withVolume("secret: {secretName: settings}"), model.StageVolumes, `secret "settings" not found`, applying(secretSettings)},
		"hostPath": {
			"", withVolume("hostPath: {path: /data, type: Directory}"), model.StageVolumes, "/data is not a directory",
			applying(onNode1("maker", withVolume("hostPath: {path: /data, type: DirectoryOrCreate}"))),
		},
		"CNI":         {"break-cni", nginx, model.StageNetwork, "failed to setup network", cureAll},
		"no CNI":      {"remove-cni", nginx, model.StageNetwork, "cni plugin not initialized", cureAll},
		"registry":    {"registry-down", nginx, model.StageImage, "connection refused", cureAll},
		"credentials": {"", private, model.StageImage, "pull access denied", applying(pullSecret("https://example.com/v2"))},
		"env":         {"", app("envFrom: [{secretRef: {name: settings}}],"), model.StageConfig, `secret "settings" not found`, applying(secretSettings)},
	} {
		t.Run(name, func(t *testing.T) {
			s := newStory(t)
			if c.fault == "registry-down" {
				s.fault(c.fault, "registry/all")
			} else if c.fault != "" {
				s.fault(c.fault, "node/node-1")
			}
			s.do(applying(onNode1("p", c.spec)))
			s.run(minute)
			progress := s.progress()
			assert.Equal(t, c.stage, progress.Present)
			assert.Contains(t, progress.Obstacle.Message, c.message)
			assert.Contains(t, strings.Join(s.events("p"), "\n"), c.message)
			at := slices.IndexFunc(progress.Stages, func(state model.StageState) bool { return !state.Done })
			assert.Equal(t, c.stage, progress.Stages[at].Stage)
			assert.Equal(t, c.stage == model.StageImage || c.stage == model.StageConfig, s.pod("p").Status.PodIP != "")
			s.do(c.fix)
			s.run(3 * minute)
			assert.Equal(t, "1/1 Running 0", row(s.pod("p")))
			assert.Empty(t, s.progress().Present)
		})
	}
}

func TestThePresentStageMovesOnInOrder(t *testing.T) {
	s := newStory(t)
	s.do(applying(onNode1("p", `initContainers: [{name: first, image: "busybox:1.36", command: [sleep, "3"]}], volumes: [{name: d}], `+
		app("volumeMounts: [{name: d, mountPath: /d}], lifecycle: {postStart: {sleep: {seconds: 2}}},"+readinessProbe))))
	var seen []model.Stage
	s.until(func() bool {
		seen = append(seen, s.progress().Present)
		return isReady(s.pod("p"))
	})
	assert.Equal(t, []model.Stage{"admission", "volumes", "sandbox", "image", "init", "containers", "image", "containers", "hooks", "probes", ""},
		slices.Compact(seen))
}

func TestAMountIsRetriedAtTheRecordedTimes(t *testing.T) {
	s := newStory(t)
	s.do(applying(onNode1("p", withVolume("configMap: {name: settings}"))))
	s.run(8 * minute)
	var times []model.Time
	for _, line := range s.Cluster().KubeletLog("node-1") {
		if line.Reason == "FailedMount" {
			times = append(times, (line.At+second/2)/second)
		}
	}
	assert.Equal(t, []model.Time{0, 1, 2, 4, 8, 16, 32, 64, 128, 250, 372}, times)
}

func TestOptionalAndUnusedSourcesHoldNothingUp(t *testing.T) {
	s := running(t, barePod("p", `volumes: [{name: d, configMap: {name: a, optional: true}}, {name: unused, secret: {secretName: b}}], `+
		app(`volumeMounts: [{name: d, mountPath: /d}], envFrom: [{secretRef: {name: c, optional: true}}],
			env: [{name: A, valueFrom: {configMapKeyRef: {name: d, key: a, optional: true}}}],`)))
	assert.Equal(t, "1/1 Running 0", row(s.pod("p")))
}

func TestASecretForAnotherRegistryOpensNothing(t *testing.T) {
	s := running(t, pullSecret("other.example"), barePod("p", `imagePullSecrets: [{name: key}, {name: absent}], containers: [{name: app, image: example.com/private/app}]`))
	assert.Equal(t, model.StageImage, s.progress().Present)
	assert.Contains(t, s.events("p"),
		"FailedToRetrieveImagePullSecret: Unable to retrieve some image pull secrets (absent); attempting to pull the image may not succeed.")
}

func TestVariablesThatDoubleWithoutEndAreRefused(t *testing.T) {
	s := running(t, barePod("p", app("env: [{name: A, value: x}"+strings.Repeat(", {name: A, value: '$(A)$(A)'}", 80)+"],")))
	assert.Equal(t, model.Obstacle{Reason: "CreateContainerConfigError", Message: "argument list too long"}, s.progress().Obstacle)
}

func TestAReadinessGateHoldsAPodBack(t *testing.T) {
	s := running(t, barePod("p", "readinessGates: [{conditionType: example.com/open}], "+nginx))
	assert.Equal(t, "1/1 Running 0", row(s.pod("p")))
	assert.False(t, isReady(s.pod("p")))
	assert.Equal(t, `corresponding condition of pod readiness gate "example.com/open" does not exist.`, s.progress().Obstacle.Message)
	overwrite(s, s.pod("p"), func(pod *v1.Pod) {
		pod.Status.Conditions = append(pod.Status.Conditions, v1.PodCondition{Type: "example.com/open", Status: v1.ConditionTrue})
	})
	s.run(second)
	assert.True(t, isReady(s.pod("p")))
}

func TestALostSandboxRestartsEverythingWithANewAddress(t *testing.T) {
	const first = `initContainers: [{name: first, image: "busybox:1.36", command: ["true"]}], `
	s := running(t, barePod("p", first+nginx), barePod("once", "restartPolicy: Never, "+nginx))
	before := s.pod("p")
	s.fault("lose-sandbox", "pod/p")
	s.fault("lose-sandbox", "pod/once")
	s.run(20 * second)
	assert.Equal(t, "1/1 Running 1", row(s.pod("p")))
	assert.EqualValues(t, 1, s.pod("p").Status.InitContainerStatuses[0].RestartCount)
	assert.NotEqual(t, before.Status.PodIP, s.pod("p").Status.PodIP)
	assert.Contains(t, s.eventReasons("p"), "SandboxChanged")
	assert.Equal(t, v1.PodFailed, s.pod("once").Status.Phase)
	_, err := s.Apply(model.Command{Fault: "lose-sandbox", Target: "pod/once"}, nil)
	assert.ErrorContains(t, err, "has no sandbox")
}

func TestProbesKeepTheirThresholdsAndShowTheirResults(t *testing.T) {
	for handler, message := range map[string]string{
		"httpGet: {port: 80}":   "HTTP probe failed with statuscode: 503",
		"tcpSocket: {port: 80}": "connect: connection refused",
		"grpc: {port: 80}":      `service unhealthy (responded with "NOT_SERVING")`,
		"exec: {command: [ok]}": "Readiness probe failed: ",
	} {
		s := running(t, barePod("p", `containers: [{name: app, image: example.com/app, readinessProbe: {`+handler+
			`, periodSeconds: 4, failureThreshold: 2, successThreshold: 3}}]`))
		s.fault("fail-readiness", "pod/p")
		s.until(func() bool { return !isReady(s.pod("p")) })
		record := s.progress().Probes[0]
		assert.Contains(t, record.Message, message)
		assert.Equal(t, []int{2, 2}, []int{record.Failures, record.Threshold})
		s.run(second)
		s.cure("fail-readiness", "pod/p")
		s.until(func() bool { return isReady(s.pod("p")) })
		record = s.progress().Probes[0]
		last := record.Results[len(record.Results)-4:]
		assert.Equal(t, []bool{false, true, true, true}, []bool{last[0].Passed, last[1].Passed, last[2].Passed, last[3].Passed})
		assert.Equal(t, last[3].At+4*second, record.Next)
	}
}

func TestAFailedLivenessProbeEndsAPodThatNeverRestarts(t *testing.T) {
	s := running(t, barePod("p", `restartPolicy: Never, containers: [{name: app, image: "busybox:1.36", command: [sleep, "999"],
		livenessProbe: {exec: {command: ["false"]}, failureThreshold: 1, terminationGracePeriodSeconds: 5}}]`))
	assert.Equal(t, "0/1 Error 0", row(s.pod("p")))
	assert.Contains(t, s.events("p"), "Killing: Container app failed liveness probe")
}

func TestATerminationShowsItsHookItsSignalAndItsDeadline(t *testing.T) {
	s := running(t, barePod("p", `initContainers: [{name: side, image: redis, restartPolicy: Always}],
		containers: [{name: app, image: "busybox:1.36", command: [sleep, "999"], lifecycle: {preStop: {sleep: {seconds: 8}}}}]`))
	s.do(model.Command{Delete: "pod/p"})
	s.run(second)
	began := s.progress().Stopping[0].Began
	side := model.Termination{Container: "side", Began: began, Deadline: began + 30*second}
	assert.Equal(t, []model.Termination{side, {Container: "app", Began: began, InPreStop: true, Deadline: side.Deadline}}, s.progress().Stopping)
	s.run(10 * second)
	assert.Equal(t, []model.Termination{side, {Container: "app", Began: began, TermSent: began + 8*second, Deadline: side.Deadline}}, s.progress().Stopping)
	s.until(func() bool { return s.pod("p") == nil })
	assert.InDelta(t, 32, (s.now() - began).Duration().Seconds(), 2)
}
