package engine_test

import (
	"fmt"
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/kubestep/kubestep/engine"
	"github.com/kubestep/kubestep/engine/model"
)

const bothProbes = "readinessProbe: {httpGet: {port: 80}}, livenessProbe: {httpGet: {port: 80}},"

func runCluster(b *testing.B, nodes int, manifest string, length model.Time) {
	setup := model.Setup{Limits: model.Limits{Objects: 100_000, Steps: 100_000_000, KeptSteps: 100_000_000}}
	for i := range nodes {
		setup.Nodes = append(setup.Nodes, model.NodeSetup{Name: fmt.Sprint("node-", i), Zone: fmt.Sprint("zone-", i%3)})
	}
	for b.Loop() {
		cluster, err := engine.NewCluster(setup)
		require.NoError(b, err)
		_, _, err = cluster.Apply(applying(manifest))
		require.NoError(b, err)
		for cluster.Step(model.EndOf(length)) != nil {
			continue
		}
		require.NoError(b, cluster.Halted())
	}
}

func BenchmarkThousandReplicasOnHundredNodes(b *testing.B) {
	runCluster(b, 100, web(1000, "", ""), minute)
}
func BenchmarkHourOfThirtyProbedPods(b *testing.B) {
	runCluster(b, 3, web(30, "", bothProbes), model.Hour)
}

// heap is the megabytes that are in use.
func heap() float64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc) / 1e6
}

// BenchmarkSmallLab reports what the history of a long lesson holds: half an hour of six Pods with probes and traffic,
// with five rollouts.
func BenchmarkSmallLab(b *testing.B) {
	running(b, web(1, "", "")) // what all clusters share is loaded by the first
	for b.Loop() {
		before := heap()
		s := running(b, web(6, "", bothProbes), serviceOfWeb(port80))
		s.send(model.Traffic{Rate: 20})
		for version := range 5 {
			s.do(applying(web(6, "", fmt.Sprintf("%s env: [{name: VERSION, value: v%d}],", bothProbes, version))))
			s.run(6 * minute)
		}
		b.ReportMetric(heap()-before, "history-MB")
		b.ReportMetric(float64(len(s.Steps())), "kept-steps")
	}
}

// BenchmarkSeekWithinAnHour has 30 Pods with probes and traffic. It reports the slowest seek, and what the history holds.
func BenchmarkSeekWithinAnHour(b *testing.B) {
	running(b, web(1, "", "")) // what all clusters share is loaded by the first
	before := heap()
	s := running(b, web(30, "", bothProbes), serviceOfWeb(port80))
	s.send(model.Traffic{Rate: 1000})
	s.run(model.Hour)
	held := heap() - before
	var to model.Time
	var slowest time.Duration
	for b.Loop() {
		to = (to + 1237*second) % model.Hour
		began := time.Now()
		s.Seek(model.EndOf(to))
		slowest = max(slowest, time.Since(began))
	}
	b.ReportMetric(slowest.Seconds()*1000, "slowest-ms")
	b.ReportMetric(held, "history-MB")
}
