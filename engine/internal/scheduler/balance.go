package scheduler

import "math"

// scoreBalance prefers nodes whose CPU and memory would be requested in equal shares.
func scoreBalance(c *cycle, nodes []*nodeInfo) []int64 {
	asks := c.demand.requested
	if asks.cpu == 0 && asks.memory == 0 {
		return nil
	}
	return scoreEach(nodes, func(info *nodeInfo) int64 {
		if info.allocatable.cpu == 0 || info.allocatable.memory == 0 {
			return maxScore
		}
		cpu := min(float64(info.requested.cpu+asks.cpu)/float64(info.allocatable.cpu), 1)
		memory := min(float64(info.requested.memory+asks.memory)/float64(info.allocatable.memory), 1)
		return int64((1 - math.Abs(cpu-memory)/2) * maxScore)
	})
}
