package scheduler

import (
	"math"

	v1 "k8s.io/api/core/v1"

	"github.com/kubestep/kubestep/engine/internal/sim"
)

// scoreBalance prefers nodes whose CPU and memory would be requested in equal shares.
func scoreBalance(c *cycle, nodes []*nodeInfo) *rating {
	if c.requested.cpu == 0 && c.requested.memory == 0 {
		return nil
	}
	taken := func(n *nodeInfo, name v1.ResourceName) float64 {
		return min(float64(n.requested.of(name)+c.requested.of(name))/float64(n.allocatable.of(name)), 1)
	}
	lopsided := func(n *nodeInfo) bool { return n.allocatable.cpu == 0 || n.allocatable.memory == 0 }
	scores := measureEach[int8](nodes, func(n *nodeInfo) int64 {
		if lopsided(n) {
			return maxScore
		}
		return int64((1 - float64(math.Abs(taken(n, v1.ResourceCPU)-taken(n, v1.ResourceMemory))/2)) * maxScore)
	})
	return &rating{scores, func(i int) (findings []finding) {
		n := nodes[i]
		if lopsided(n) {
			return []finding{note("math.balance.single")}
		}
		for _, name := range scoredResources {
			findings = append(findings, note("math.taken", "resource", string(name), "asked", show(name, n.requested.of(name)),
				"asks", show(name, c.requested.of(name)), "allocatable", show(name, n.allocatable.of(name)), "share", decimal(taken(n, name))))
		}
		return append(findings, note("math.balance",
			"cpu", decimal(taken(n, v1.ResourceCPU)), "memory", decimal(taken(n, v1.ResourceMemory)), "score", sim.Number(scores[i])))
	}}
}
