package engine_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	v1 "k8s.io/api/core/v1"

	"github.com/kubestep/kubestep/engine/model"
)

// website is a story in which an example of the Kubernetes documentation has run for a while.
func website(t *testing.T, file string, length model.Time, given ...string) *story {
	s := published(t, "kubernetes-website/"+file, given...)
	s.run(length)
	return s
}

func TestTheProbeExamplesDoWhatTheyMean(t *testing.T) {
	for file, failure := range map[string]string{
		"exec-liveness.yaml": "/tmp/healthy", "http-liveness.yaml": "HTTP probe failed with statuscode: 500",
	} {
		s := website(t, "pods/probe/"+file, 12*second)
		name := s.pods()[0].Name
		assert.Equal(t, "1/1 Running 0", row(s.pod(name)), file)
		s.until(func() bool { return row(s.pod(name)) == "1/1 Running 1" })
		assert.Regexp(t, "(?s)Liveness probe failed: [^\n]*"+failure+".*will be restarted", strings.Join(s.events(name), "\n"))
	}
	s := website(t, "pods/probe/tcp-liveness-readiness.yaml", 15*second)
	assert.Equal(t, "0/1 Running 0", row(s.pod("goproxy")))
	s.run(5 * minute)
	assert.Equal(t, "1/1 Running 0", row(s.pod("goproxy")))
}

func TestTheSidecarExampleLetsItsJobFinish(t *testing.T) {
	s := website(t, "application/job/job-sidecar.yaml", 2*minute)
	require.Len(t, s.pods(), 1)
	assert.Equal(t, v1.PodSucceeded, s.pods()[0].Status.Phase)
	assert.Equal(t, "logging", s.lastPrinted(s.pods()[0], "logshipper"))
}

func TestTheMemoryExamplesDoWhatTheyMean(t *testing.T) {
	const namespace = "{apiVersion: v1, kind: Namespace, metadata: {name: mem-example}}"
	s := website(t, "pods/resource/memory-request-limit-2.yaml", 2*minute, namespace)
	last := s.pods()[0].Status.ContainerStatuses[0].LastTerminationState.Terminated
	require.NotNil(t, last)
	assert.Equal(t, []any{"OOMKilled", int32(137)}, []any{last.Reason, last.ExitCode})

	s = website(t, "pods/resource/memory-request-limit-3.yaml", minute, namespace)
	assert.Equal(t, "0/1 Pending 0", row(s.pods()[0]))
}

func TestTheLifecycleExampleDoesWhatItMeans(t *testing.T) {
	s := website(t, "pods/lifecycle-events.yaml", minute)
	assert.Equal(t, "1/1 Running 0", row(s.pod("lifecycle-demo")))
	assert.Len(t, s.told("kubelet.postStartDone"), 1)
	s.do(model.Command{Delete: "pod/lifecycle-demo"})
	assert.Less(t, s.until(func() bool { return s.pod("lifecycle-demo") == nil }), 10*second)
	assert.Len(t, s.told("kubelet.stopPreStop"), 1)
}

func TestTheConfigMapExamplesDoWhatTheyMean(t *testing.T) {
	configMap := func(name, key, value string) string {
		return fmt.Sprintf("{apiVersion: v1, kind: ConfigMap, metadata: {name: %s}, data: {%s: %s}}", name, key, value)
	}
	for _, c := range []struct{ file, key, printed string }{
		{"deployment-with-configmap-as-envvar.yaml", "fruits", "The basket is full of before"},
		{"deployment-with-configmap-as-volume.yaml", "sport", "My preferred sport is after"},
	} {
		s := website(t, "deployments/"+c.file, minute, configMap(c.key, c.key, "before"))
		s.do(applying(configMap(c.key, c.key, "after")))
		s.run(2 * minute)
		assert.Equal(t, map[string]int{"1/1 Running 0": 3}, s.rows())
		assert.Contains(t, s.lastPrinted(s.pods()[0], "alpine"), c.printed)
	}
}
