package engine_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubestep/kubestep/engine/model"
)

// published applies the given manifests and then a file of public examples, unedited, and lets them run.
func published(t *testing.T, file string, length model.Time, first ...string) *story {
	data, err := os.ReadFile(filepath.Join("../../shared/manifests", file))
	if err != nil {
		t.Skip("the public manifests are not here:", err)
	}
	for _, document := range regexp.MustCompile(`(?m)^---.*$`).Split(string(data), -1) {
		if string(asJSON(document)) != "null" {
			first = append(first, document)
		}
	}
	s := newStory(t)
	s.do(applying(first...))
	s.run(length)
	return s
}

const website = "kubernetes-website/"

func TestTheProbeExamplesDoWhatTheyMean(t *testing.T) {
	for file, failure := range map[string]string{
		"exec-liveness.yaml": "/tmp/healthy", "http-liveness.yaml": "HTTP probe failed with statuscode: 500",
	} {
		s := published(t, website+"pods/probe/"+file, 12*second)
		name := s.pods()[0].Name
		assert.Equal(t, "1/1 Running 0", row(s.pod(name)), file)
		s.until(func() bool { return row(s.pod(name)) == "1/1 Running 1" })
		assert.Regexp(t, "(?s)Liveness probe failed: [^\n]*"+failure+".*will be restarted", strings.Join(s.events(name), "\n"))
	}
	s := published(t, website+"pods/probe/tcp-liveness-readiness.yaml", 15*second)
	assert.Equal(t, "0/1 Running 0", row(s.pod("goproxy")))
	s.run(5 * minute)
	assert.Equal(t, "1/1 Running 0", row(s.pod("goproxy")))
}

func TestTheInitAndSidecarExamplesDoWhatTheyMean(t *testing.T) {
	s := published(t, website+"pods/init-containers.yaml", minute)
	assert.Equal(t, "1/1 Running 0", row(s.pod("init-demo")))

	s = published(t, website+"pods/two-container-pod.yaml", minute)
	assert.Equal(t, "1/2 NotReady 0", row(s.pods()[0]))
}

func TestTheMemoryExamplesDoWhatTheyMean(t *testing.T) {
	const namespace = "{apiVersion: v1, kind: Namespace, metadata: {name: mem-example}}"
	s := published(t, website+"pods/resource/memory-request-limit-2.yaml", 2*minute, namespace)
	last := s.pods()[0].Status.ContainerStatuses[0].LastTerminationState.Terminated
	require.NotNil(t, last)
	assert.Equal(t, []any{"OOMKilled", int32(137)}, []any{last.Reason, last.ExitCode})

	s = published(t, website+"pods/resource/memory-request-limit-3.yaml", minute, namespace)
	assert.Equal(t, "0/1 Pending 0", row(s.pods()[0]))
}

func TestTheLifecycleExampleDoesWhatItMeans(t *testing.T) {
	s := published(t, website+"pods/lifecycle-events.yaml", minute)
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
		s := published(t, website+"deployments/"+c.file, minute, configMap(c.key, c.key, "before"))
		s.do(applying(configMap(c.key, c.key, "after")))
		s.run(2 * minute)
		assert.Equal(t, map[string]int{"1/1 Running 0": 3}, s.rows())
		assert.Contains(t, s.lastPrinted(s.pods()[0], "alpine"), c.printed)
	}
	s := published(t, website+"pods/pod-configmap-volume.yaml", minute, configMap("special-config", "SPECIAL_LEVEL", "very"))
	assert.Equal(t, "0/1 Completed 0", row(s.pods()[0]))
	assert.Equal(t, []string{"SPECIAL_LEVEL"}, s.printed(s.pods()[0], "test-container"))
}

func TestWholeApplicationsBecomeReady(t *testing.T) {
	for file, count := range map[string]int{"istio/bookinfo.yaml": 6, "microservices-demo/release/kubernetes-manifests.yaml": 12} {
		s := published(t, file, 3*minute)
		require.Len(t, s.pods(), count)
		for _, pod := range s.pods() {
			// The load generator waits for an answer through a Service.
			if !strings.HasPrefix(pod.Name, "loadgenerator") {
				assert.Equal(t, "1/1 Running 0", row(pod), pod.Name)
			}
		}
	}
}
