package engine_test

import (
	"fmt"
	"testing"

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

func BenchmarkSeekWithinAnHour(b *testing.B) {
	s := running(b, web(30, "", bothProbes))
	s.run(model.Hour)
	to := model.Time(0)
	for b.Loop() {
		to = (to + 1237*second) % model.Hour
		s.Seek(model.EndOf(to))
	}
}
