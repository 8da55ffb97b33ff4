//go:build unix

package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
)

const (
	benchProbes   = "readinessProbe: {httpGet: {port: 80}}, livenessProbe: {httpGet: {port: 80}},"
	benchSelector = "{matchLabels: {app: web}}"
	benchTerm     = "topologyKey: kubernetes.io/hostname, labelSelector: " + benchSelector
	allReady      = " 1/1 "
)

// benchWorkload has spec, pod and container for more fields at each level.
func benchWorkload(kind, spec, pod, container string) string {
	return fmt.Sprintf("---\n{apiVersion: apps/v1, kind: %s, metadata: {name: web}, spec: {%s selector: %s, template: "+
		"{metadata: {labels: {app: web}}, spec: {%s containers: [{%s name: web, image: 'nginx:1.27'}]}}}}\n", kind, spec, benchSelector, pod, container)
}

func benchDeployment(pod, container string) string {
	return benchWorkload("Deployment", "replicas: PODS,", pod, container)
}

// shapes are what users try. Each Pod that has come as far as it should puts done in the output once.
var shapes = []struct {
	name, manifest, done string
	flags                []string
}{
	{"plain", benchDeployment("", ""), allReady, nil},
	{"json", benchDeployment("", ""), `"phase": "Running"`, []string{"-o", "json"}},
	{"hour", benchDeployment("", ""), allReady, []string{"--for", "1h"}},
	{"requests", benchDeployment("", "resources: {requests: {cpu: 100m, memory: 64Mi}},"), allReady, nil},
	{"probes", benchDeployment("", benchProbes), allReady, nil},
	{"service", benchDeployment("", "") + "---\n{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {selector: {app: web}, ports: [{port: 80}]}}", allReady, nil},
	{"budget", benchDeployment("", "") + "---\n{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: web}, " +
		"spec: {maxUnavailable: 1, selector: " + benchSelector + "}}", allReady, nil},
	{"spread", benchDeployment("topologySpreadConstraints: [{maxSkew: 1, whenUnsatisfiable: DoNotSchedule, "+benchTerm+"}],", ""), allReady, nil},
	{"anti-affinity", benchDeployment("affinity: {podAntiAffinity: {preferredDuringSchedulingIgnoredDuringExecution: "+
		"[{weight: 100, podAffinityTerm: {"+benchTerm+"}}]}},", ""), allReady, nil},
	{"statefulset", benchWorkload("StatefulSet", "replicas: PODS, podManagementPolicy: Parallel,", "", ""), allReady, nil},
	{"daemonsets", tenOf(benchWorkload("DaemonSet", "", "", "")), allReady, nil},
	{"job", "---\n{apiVersion: batch/v1, kind: Job, metadata: {name: web}, spec: {completions: PODS, parallelism: PODS, template: " +
		"{spec: {restartPolicy: Never, containers: [{name: web, image: 'busybox:1.36', command: [sleep, '10']}]}}}}", "   Completed   ", nil},
}

func tenOf(manifest string) (all string) {
	for i := range 10 {
		all += strings.ReplaceAll(manifest, ": web", fmt.Sprint(": web-", i))
	}
	return all
}

// BenchmarkRun measures whole processes of the program as "make build" gives it, for the five simulated minutes that it runs by default.
func BenchmarkRun(b *testing.B) {
	program := filepath.Join(b.TempDir(), "kubestep")
	output, err := exec.CommandContext(b.Context(), "go", "build", "-tags", "kustomize_disable_go_plugin_support", "-o", program, ".").CombinedOutput()
	require.NoError(b, err, "%s", output)
	measure := func(name, manifest, done string, pods int, flags ...string) {
		b.Run(name, func(b *testing.B) {
			measureRun(b, program, strings.ReplaceAll(manifest, "PODS", strconv.Itoa(pods)), done, pods, flags)
		})
	}
	measure("start-up", benchDeployment("", ""), allReady, 0, "--for", "0s")
	measure("30-probed-for-an-hour", benchDeployment("", benchProbes), allReady, 30, "--for", "1h")
	for _, pods := range []int{1000, 10_000} {
		// The last is Ready when all have had the scheduler's 4 ms, and twenty seconds more to start.
		nodes, toReady := strconv.Itoa(pods/10), fmt.Sprint(pods*4/1000+20, "s")
		measure(fmt.Sprint(pods, "/to-ready"), benchDeployment("", ""), allReady, pods, "--nodes", nodes, "--for", toReady)
		for _, shape := range shapes {
			measure(fmt.Sprint(pods, "/", shape.name), shape.manifest, shape.done, pods, append([]string{"--nodes", nodes}, shape.flags...)...)
		}
	}
}

// measureRun reports the mean CPU time, user and system, and the highest peak of resident memory.
func measureRun(b *testing.B, program, manifest, done string, pods int, flags []string) {
	var seconds float64
	var peak int64
	for b.Loop() {
		printed, err := os.Create(filepath.Join(b.TempDir(), "printed"))
		require.NoError(b, err)
		run := exec.CommandContext(b.Context(), program, append([]string{"run", "-f", "-"}, flags...)...)
		run.Stdin, run.Stdout, run.Stderr = strings.NewReader(manifest), printed, os.Stderr
		require.NoError(b, run.Run())
		seconds += (run.ProcessState.UserTime() + run.ProcessState.SystemTime()).Seconds()
		peak = max(peak, run.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)
		require.NoError(b, printed.Close())
		// A child's peak starts at its parent's, so the output is not read into this process.
		count, _ := exec.CommandContext(b.Context(), "grep", "-cF", done, printed.Name()).Output() // it fails for none
		require.Equal(b, strconv.Itoa(pods), strings.TrimSpace(string(count)))
	}
	if runtime.GOOS != "darwin" {
		peak *= 1024
	}
	b.ReportMetric(seconds/float64(b.N), "CPU-s")
	b.ReportMetric(float64(peak)/1e6, "peak-MB")
}
