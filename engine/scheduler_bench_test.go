package engine_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/kubestep/kubestep/engine/model"
)

// BenchmarkSchedulingCycle is one cycle with its table, over 100 nodes and 1,000 Pods with default spreading.
func BenchmarkSchedulingCycle(b *testing.B) {
	for _, deployments := range []int{1, 100} {
		b.Run(fmt.Sprint(deployments, "-deployments"), func(b *testing.B) {
			var setup model.Setup
			for i := range 100 {
				setup.Nodes = append(setup.Nodes, model.NodeSetup{Name: fmt.Sprint("node-", i), Zone: fmt.Sprint("zone-", i%3)})
			}
			s := newStoryOf(b, setup)
			for i := range deployments {
				s.do(applying(strings.ReplaceAll(web(1000/deployments, "", "resources: {requests: {cpu: 100m, memory: 64Mi}},"), ": web", fmt.Sprint(": web-", i))))
			}
			s.run(minute)
			require.Equal(b, map[string]int{"1/1 Running 0": 1000}, s.rows())
			pod := s.pods()[0].DeepCopy()
			pod.Spec.NodeName = ""
			require.Len(b, s.Cluster().Attempt(pod).Scores, 100*5)
			b.ReportAllocs()
			for b.Loop() {
				s.Cluster().Attempt(pod)
			}
		})
	}
}
