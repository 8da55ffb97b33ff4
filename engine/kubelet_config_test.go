package engine_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	v1 "k8s.io/api/core/v1"

	"github.com/kubestep/kubestep/engine/model"
)

// printed is what the latest run of a container has logged.
func (s *story) printed(pod *v1.Pod, container string) (lines []string) {
	log, _ := s.Cluster().Log(pod, container, false, 0)
	for _, line := range log.Lines {
		lines = append(lines, line.Text)
	}
	return lines
}

func (s *story) lastPrinted(pod *v1.Pod, container string) string {
	s.t.Helper()
	lines := s.printed(pod, container)
	require.NotEmpty(s.t, lines)
	return lines[len(lines)-1]
}

// shell is a busybox container that runs a script, with more of its fields as YAML.
func shell(text, more string) string {
	return fmt.Sprintf(`containers: [{name: app, image: "busybox:1.36", %s command: [sh, -c, %q]}]`, more, text)
}

func TestVariablesComeFromEverySource(t *testing.T) {
	s := running(t, settings("one"), secretSettings, "{apiVersion: v1, kind: Service, metadata: {name: my-db}, spec: {ports: [{name: sql, port: 3306}]}}",
		onNode1("p", "restartPolicy: Never, "+shell(`echo '$(B) $$(B) $(NONE)'; env`, `resources: {limits: {cpu: 250m}},
		envFrom: [{prefix: CM_, configMapRef: {name: settings}}], env: [
		{name: A, valueFrom: {secretKeyRef: {name: settings, key: a}}}, {name: B, value: "$(A)-$(CM_a)-$(LATER)"}, {name: LATER, value: x},
		{name: IP, valueFrom: {fieldRef: {fieldPath: status.podIP}}}, {name: APP, valueFrom: {fieldRef: {fieldPath: "metadata.labels['app']"}}},
		{name: CPUS, valueFrom: {resourceFieldRef: {resource: limits.cpu}}},
		{name: MEMORY, valueFrom: {resourceFieldRef: {resource: limits.memory, divisor: 1Mi}}}],`)))
	assert.Subset(t, s.printed(s.pod("p"), "app"), []string{
		"hush-one-$(LATER) $(B) $(NONE)", "IP=" + s.pod("p").Status.PodIP, "APP=web", "CPUS=1", "MEMORY=8192",
		"MY_DB_SERVICE_PORT_SQL=3306", "KUBERNETES_SERVICE_PORT=443", "HOSTNAME=p",
	})
}

func TestOnlyAWholeVolumeFollowsItsConfigMap(t *testing.T) {
	s := running(t, settings("v0"), barePod("p", "volumes: [{name: d, configMap: {name: settings}}], "+
		shell(`while :; do echo "$(cat /d/a) $(cat /sub) $A"; sleep 1; done`, `env: [{name: A, valueFrom: {configMapKeyRef: {name: settings, key: a}}}],
		volumeMounts: [{name: d, mountPath: /d}, {name: d, mountPath: /sub, subPath: a}],`)))
	follows := func(want string) model.Time {
		return s.until(func() bool { return s.lastPrinted(s.pod("p"), "app") == want })
	}
	var longest model.Time
	for _, value := range []string{"v1", "v2", "v3", "v4"} {
		s.run(100 * second)
		s.do(applying(settings(value)))
		longest = max(longest, follows(value+" v0 v0"))
	}
	assert.True(t, longest > 20*second && longest <= 91*second, "the longest delay was %s", longest)
	s.do(applying(settings("v5")))
	s.patch("pod/p", "{metadata: {annotations: {poke: '1'}}}")
	assert.LessOrEqual(t, follows("v5 v0 v0"), 2*second)
	s.fault("crash", "pod/p")
	s.run(5 * second)
	assert.Equal(t, "v5 v5 v5", s.lastPrinted(s.pod("p"), "app"))
}

func TestAProjectedVolumeFollowsThePodsLabels(t *testing.T) {
	s := running(t, secretSettings, barePod("p", `volumes: [{name: d, projected: {sources: [{secret: {name: settings, items: [{key: a, path: in/key}]}},
		{downwardAPI: {items: [{path: labels, fieldRef: {fieldPath: metadata.labels}}]}}]}}], `+
		shell(`while :; do echo $(cat /d/in/key) $(cat /d/labels) $(cat /var/run/secrets/kubernetes.io/serviceaccount/namespace); sleep 1; done`,
			"volumeMounts: [{name: d, mountPath: /d}],")))
	s.patch("pod/p", "{metadata: {labels: {tier: front}}}")
	s.run(2 * second)
	assert.Equal(t, `hush app="web" tier="front" default`, s.lastPrinted(s.pod("p"), "app"))
}

func TestFilesLastAsLongAsTheirVolume(t *testing.T) {
	manifest := onNode1("p", `volumes: [{name: e}, {name: c, persistentVolumeClaim: {claimName: data}}], `+
		shell(`for d in /tmp /e /c; do echo x >>$d/runs; done; echo $(cat /tmp/runs) / $(cat /e/runs) / $(cat /c/runs); sleep 999`,
			"volumeMounts: [{name: e, mountPath: /e}, {name: c, mountPath: /c}],"))
	const size = `storageClassName: "", accessModes: [ReadWriteOnce]`
	s := running(t, manifest, "{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}, spec: {"+size+", volumeName: disk, resources: {requests: {storage: 1Gi}}}}")
	assert.Contains(t, s.progress().Obstacle.Message, "error processing PVC default/data: PVC is not bound")
	s.do(applying("{apiVersion: v1, kind: PersistentVolume, metadata: {name: disk}, spec: {" + size + ", capacity: {storage: 1Gi}, nfs: {server: files, path: /}}}"))
	s.run(30 * second)
	s.fault("crash", "pod/p")
	s.run(5 * second)
	assert.Equal(t, "x / x x / x x", s.lastPrinted(s.pod("p"), "app"))
	s.do(model.Command{Delete: "pod/p", GracePeriodSeconds: new(int64)})
	s.run(10 * second)
	s.do(applying(manifest))
	s.run(30 * second)
	assert.Equal(t, "x / x / x x x", s.lastPrinted(s.pod("p"), "app"))
}

func TestAContainerThatWritesPastItsStorageLimitIsEvicted(t *testing.T) {
	s := running(t, barePod("p", shell("dd if=/dev/zero of=/tmp/f bs=1M count=5; sleep 999", "resources: {limits: {ephemeral-storage: 2Mi}},")))
	assert.Equal(t, "Pod ephemeral local storage usage exceeds the total limit of containers 2Mi. ", s.pod("p").Status.Message)
	assert.Empty(t, s.taints(s.pod("p").Spec.NodeName))
}
