package scheduler

import (
	"maps"
	"slices"

	v1 "k8s.io/api/core/v1"
)

// filterResources compares requests with what is not yet requested. Usage plays no part.
func filterResources(c *cycle) check {
	asks := c.demand.requested
	others := slices.Sorted(maps.Keys(asks.other))
	return func(info *nodeInfo) objection {
		found := objection{curable: true}
		need := func(name v1.ResourceName, asked, allocatable, requested int64) {
			if asked > 0 && asked > allocatable-requested {
				found.reasons = append(found.reasons, "Insufficient "+string(name))
				found.curable = found.curable && asked <= allocatable
			}
		}
		if info.requested.pods >= info.allocatable.pods {
			found.reasons = []string{"Too many pods"}
		}
		need(v1.ResourceCPU, asks.cpu, info.allocatable.cpu, info.requested.cpu)
		need(v1.ResourceMemory, asks.memory, info.allocatable.memory, info.requested.memory)
		for _, name := range others {
			need(name, asks.other[name], info.allocatable.other[name], info.requested.other[name])
		}
		return found
	}
}

// scoreLeastAllocated is the mean share of CPU and of memory that would still be free.
func scoreLeastAllocated(c *cycle, nodes []*nodeInfo) []int64 {
	return scoreEach(nodes, func(info *nodeInfo) int64 {
		var sum, count int64
		add := func(requested, allocatable int64) {
			if allocatable > 0 {
				sum, count = sum+max(allocatable-requested, 0)*maxScore/allocatable, count+1
			}
		}
		add(info.assumed.cpu+c.demand.assumed.cpu, info.allocatable.cpu)
		add(info.assumed.memory+c.demand.assumed.memory, info.allocatable.memory)
		return sum / max(count, 1)
	})
}
