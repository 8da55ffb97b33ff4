package engine_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	v1 "k8s.io/api/core/v1"

	"github.com/kubestep/kubestep/scenarios"
)

const publishedFolder = "../../shared/manifests"

// published is a story in which files of public tutorials have been applied, after whatever they take for granted.
func published(t *testing.T, file string, given ...string) *story {
	text, err := os.ReadFile(filepath.Join(publishedFolder, file))
	if os.IsNotExist(err) {
		t.Skip("../shared/manifests is absent")
	}
	require.NoError(t, err)
	manifests, err := scenarios.ReadManifests(file, text)
	require.NoError(t, err)
	s := newStory(t)
	for _, manifest := range given {
		s.do(applying(manifest))
		s.run(second)
	}
	s.do(manifests.Command())
	return s
}

func TestPublishedScriptsDoWhatTheyMean(t *testing.T) {
	namespace := func(name string) string {
		return fmt.Sprintf("{apiVersion: v1, kind: Namespace, metadata: {name: %s}}", name)
	}
	config := func(name, data string) string {
		return fmt.Sprintf("{apiVersion: v1, kind: ConfigMap, metadata: {name: %s}, data: {%s}}", name, data)
	}
	for _, c := range []struct {
		file, given, row string
		// says matches the log of container, or else what the command look prints there.
		container, look, says string
	}{
		{"debug/counter-pod.yaml", "", "1/1 Running 0", "count", "", `\n41: Thu Jan  1 09:00:4\d UTC 2026\n`},
		{"application/deployment-sidecar.yaml", "", "2/2 Running 0", "logshipper", "", "logging\nlogging\n"},
		{"pods/init-containers.yaml", "", "1/1 Running 0", "nginx", "curl -s localhost", "has fetched nothing"},
		{"from-docs/init-containers-myapp.yaml", "", "0/1 Init:0/2 0", "init-myservice", "", "NXDOMAIN\nwaiting for myservice"},
		{"pods/two-container-pod.yaml", "", "1/2 NotReady 0", "nginx-container", "curl -s localhost", "Hello from the debian container"},
		{"pods/lifecycle-events.yaml", "", "1/1 Running 0", "lifecycle-demo-container", "cat /usr/share/message", "Hello from the postStart"},
		{"pods/probe/exec-liveness.yaml", "", "1/1 Running 1", "liveness", "ls /tmp", "healthy"},
		{"pods/probe/http-liveness.yaml", "", ` [3-5]$`, "", "", ""},
		{"pods/probe/tcp-liveness-readiness.yaml", "", "1/1 Running 0", "goproxy", "", "assumed"},
		{"pods/resource/memory-request-limit-2.yaml", namespace("mem-example"), "0/1 (OOMKilled|CrashLoopBackOff)", "", "", ""},
		{"pods/pod-configmap-volume.yaml", config("special-config", "a: x, b: z"), "0/1 Completed 0", "test-container", "", "^a\nb\n$"},
		{"deployments/deployment-with-configmap-as-volume.yaml", config("sport", "sport: polo"), "1/1 Running 0", "alpine", "", "sport is polo\n"},
		{"deployments/deployment-with-configmap-as-envvar.yaml", config("fruits", "fruits: figs"), "1/1 Running 0", "alpine", "", "full of figs\n"},
	} {
		t.Run(c.file, func(t *testing.T) {
			var given []string
			if c.given != "" {
				given = append(given, c.given)
			}
			s := published(t, "kubernetes-website/"+c.file, given...)
			s.run(95 * second)
			pod := s.pods()[0]
			assert.Regexp(t, c.row, row(pod))
			if c.look != "" {
				assert.Regexp(t, c.says, s.execIn(pod.Name, "sh", "-c", c.look).Stdout.Text)
			} else if c.says != "" {
				assert.Regexp(t, c.says, s.logText(pod.Name, c.container, false))
			}
		})
	}
}

func TestOnlineBoutiquesLoadGeneratorWaitsForTheFrontend(t *testing.T) {
	s := published(t, "microservices-demo/release/kubernetes-manifests.yaml")
	s.run(3 * minute)
	at := slices.IndexFunc(s.pods(), func(pod *v1.Pod) bool { return pod.Labels["app"] == "loadgenerator" })
	assert.Regexp(t, `(?s)Could not reach frontend.*Frontend is reachable`, s.logText(s.pods()[at].Name, "frontend-check", false))
}

func TestPublishedShopsBecomeReady(t *testing.T) {
	for file, pods := range map[string]int{"microservices-demo/release/kubernetes-manifests.yaml": 12, "istio/bookinfo.yaml": 6} {
		s := published(t, file)
		s.run(3 * minute)
		assert.Equal(t, map[string]int{"1/1 Running 0": pods}, s.rows(), file)
	}
}
