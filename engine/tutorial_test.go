package engine_test

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	batchv1 "k8s.io/api/batch/v1"
	v1 "k8s.io/api/core/v1"

	"github.com/kubestep/kubestep/engine/model"
)

// tutorials checks, for each sample, what the README beside it promises.
var tutorials = map[string]func(*testing.T, *story){
	"nginx-deploy.yaml":  neverFewerThanItPromises,
	"web.yaml":           readyAndRefusing,
	"mysql.yaml":         wantsAPassword,
	"node-exporter.yaml": onEveryNode,
	"batch-job.yaml":     twoAndThenOne,
}

func TestTheTutorialsDoWhatTheirReadmeSays(t *testing.T) {
	for file, check := range tutorials {
		t.Run(file, func(t *testing.T) { check(t, published(t, "tutorial/"+file)) })
	}
	files, err := filepath.Glob(filepath.Join(publishedFolder, "tutorial/*.yaml"))
	require.NoError(t, err)
	for _, file := range files {
		assert.Contains(t, tutorials, filepath.Base(file))
	}
}

func podName(pod *v1.Pod) string { return pod.Name }

func neverFewerThanItPromises(t *testing.T, s *story) {
	s.run(minute)
	assert.Equal(t, map[string]int{"1/1 Running 0": 3}, s.rows())

	// The rollout also gathers the Pods on one node, for the drain.
	s.patch("node/node-2", "{spec: {unschedulable: true}}")
	s.patch("node/node-3", "{spec: {unschedulable: true}}")
	s.patch("deployment/nginx-deploy", `{spec: {template: {spec: {containers: [{name: nginx, image: "nginx:1.28-alpine"}]}}}}`)
	s.until(func() bool {
		require.GreaterOrEqual(t, s.readyPods(), 3)
		return slices.Equal(s.podImages(), repeated(3, "nginx:1.28-alpine"))
	})
	s.uncordon("node-2")
	s.uncordon("node-3")
	s.run(second)
	require.Equal(t, map[string]int{"node-1": 3}, s.podsByNode())
	assert.Equal(t, 2, s.drain())
	assert.Zero(t, s.podsByNode()["node-1"])
}

func readyAndRefusing(t *testing.T, s *story) {
	s.run(minute)
	assert.Equal(t, map[string]int{"1/1 Running 0": 3}, s.rows())
	require.Len(t, s.endpointSlices(), 1)
	require.Len(t, s.endpointSlices()[0].Endpoints, 3)
	for _, endpoint := range s.endpointSlices()[0].Endpoints {
		assert.True(t, *endpoint.Conditions.Ready)
	}
	s.do(applying(`{apiVersion: v1, kind: Pod, metadata: {name: client}, spec: {containers: [{name: c, image: busybox, command: [sleep, "3600"]}]}}`))
	ask := func() model.Session {
		s.run(10 * second)
		name := s.do(model.Command{Target: "pod/client", Exec: &model.Exec{Command: []string{"wget", "-qO-", "web"}}}).Session
		s.run(second)
		return s.session(name)
	}
	for range 9 {
		assert.Contains(t, ask().Stderr.Text, "Connection refused")
	}
	s.patch("service/web", "{spec: {ports: [{port: 80, targetPort: 80}]}}")
	assert.Contains(t, ask().Stdout.Text, "Welcome to nginx!")
}

func wantsAPassword(t *testing.T, s *story) {
	s.run(10 * minute)
	assert.Equal(t, v1.ClaimBound, s.claim("data-mysql-0").Status.Phase)
	assert.Contains(t, row(s.pod("mysql-0")), "CrashLoopBackOff")
	assert.Contains(t, s.logText("mysql-0", "mysql", true), "MYSQL_ROOT_PASSWORD")
	assert.NotContains(t, s.podLives(0, podName), "mysql-1")

	s.patch("statefulset/mysql", "{spec: {template: {spec: {containers: [{name: mysql, env: [{name: MYSQL_ROOT_PASSWORD, value: secret}]}]}}}}")
	s.run(10 * minute)
	assert.Equal(t, []string{"mysql-0"}, s.namesOf("Pod"), "the new template waits for the broken Pod")
	from := len(s.Steps())
	s.do(model.Command{Delete: "pod/mysql-0"})
	s.run(5 * minute)
	assert.Equal(t, "stop:mysql-0 -mysql-0 +mysql-0 ready:mysql-0 +mysql-1 ready:mysql-1 +mysql-2 ready:mysql-2", s.podLives(from, podName))
	assert.Equal(t, map[string]int{"1/1 Running 0": 3}, s.rows())
}

func onEveryNode(t *testing.T, s *story) {
	s.do(applying("{apiVersion: v1, kind: Node, metadata: {name: tainted}, spec: {taints: [{key: a, effect: NoSchedule}, {key: b, effect: NoExecute}]}}"))
	s.run(minute)
	assert.Equal(t, map[string]int{"node-1": 1, "node-2": 1, "node-3": 1, "tainted": 1}, s.podsByNode())
	assert.Equal(t, map[string]int{"1/1 Running 0": 4}, s.rows())
	for _, pod := range s.pods() {
		assert.Contains(t, s.node(pod.Spec.NodeName).Status.Addresses, v1.NodeAddress{Type: v1.NodeInternalIP, Address: pod.Status.PodIP})
	}
}

func twoAndThenOne(t *testing.T, s *story) {
	s.run(4 * second)
	assert.Equal(t, map[string]int{"1/1 Running 0": 2}, s.rows())
	s.run(7 * second)
	assert.Equal(t, map[string]int{"0/1 Completed 0": 2, "1/1 Running 0": 1}, s.rows())
	s.run(minute)
	assert.Equal(t, map[string]int{"0/1 Completed 0": 3}, s.rows())
	for _, pod := range s.pods() {
		assert.Equal(t, "running job\n", s.logText(pod.Name, "worker", false))
	}
	status := listOf[*batchv1.Job](s.Cluster(), "Job")[0].Status
	assert.Equal(t, int32(3), status.Succeeded)
	assert.Equal(t, batchv1.JobComplete, status.Conditions[len(status.Conditions)-1].Type)
}
