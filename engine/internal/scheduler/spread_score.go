package scheduler

import (
	"math"

	v1 "k8s.io/api/core/v1"

	"github.com/kubestep/kubestep/engine/internal/sim"
)

// crowdGauge measures one ScheduleAnyway constraint.
type crowdGauge struct {
	*spread
	// choices counts the domains of the nodes that fit. A Pod weighs more where there are more of them.
	choices int
	weight  float64
	// near counts, for each node that fits, the Pods in its domain. It is unlabelled for one that is in none.
	near []int32
}

const unlabelled = -1

func (c *cycle) crowdGaugeOf(s *spread, needed []*spread, nodes []*nodeInfo) *crowdGauge {
	g, byNode := &crowdGauge{spread: s, near: make([]int32, len(nodes))}, s.TopologyKey == v1.LabelHostname
	var all census
	if !byNode {
		all = c.domainsOf(s, needed).census
	}
	var seen []bool
	for i, n := range nodes {
		if len(needed) > 0 && !hasKeys(n, needed) {
			continue
		}
		in, labelled := n.domainOf(s.key)
		if byNode {
			g.choices, g.near[i] = g.choices+1, int32(s.podsOn(n))
		} else {
			at := all.enter(in.value)
			if g.near[i] = int32(all.counts[at]); len(seen) <= at {
				seen = append(seen, make([]bool, len(all.counts)-len(seen))...)
			}
			if !seen[at] {
				g.choices, seen[at] = g.choices+1, true
			}
		}
		if !labelled {
			g.near[i] = unlabelled
		}
	}
	g.weight = math.Log(float64(g.choices + 2))
	return g
}

func (g *crowdGauge) crowding(pods int32) float64 {
	// The conversion forbids a fused multiply-add, which would round differently on some processors.
	return float64(float64(pods)*g.weight) + float64(g.MaxSkew-1)
}

// scoreSpread prefers the nodes whose domains hold the fewest Pods like this one.
func scoreSpread(c *cycle, nodes []*nodeInfo) *rating {
	spreads := c.spreads(v1.ScheduleAnyway)
	// A node without the key of one of the Pod's own constraints gets nothing; the built-in ones make do.
	needed := spreads
	if c.siblings != nil {
		for i := range builtInSkew {
			spreads = append(spreads, c.spreadOf(&builtInSkew[i], c.siblings))
		}
	}
	if len(spreads) == 0 {
		return nil
	}
	gauges := make([]*crowdGauge, len(spreads))
	for i, s := range spreads {
		gauges[i] = c.crowdGaugeOf(s, needed, nodes)
	}
	const unrated = -1
	least, most := int64(math.MaxInt64), int64(0)
	sums := make([]int64, len(nodes))
	for i, n := range nodes {
		if sums[i] = unrated; len(needed) > 0 && !hasKeys(n, needed) {
			continue
		}
		var sum float64
		for _, g := range gauges {
			if g.near[i] != unlabelled {
				sum += g.crowding(g.near[i])
			}
		}
		sums[i] = int64(sum + 0.5)
		least, most = min(least, sums[i]), max(most, sums[i])
	}
	scores := measureEach[int8](sums, func(sum int64) int64 {
		if sum == unrated {
			return 0
		} else if most == 0 {
			return maxScore
		}
		return shareOf(most+least-sum, most)
	})
	return &rating{scores, func(i int) (findings []finding) {
		if sums[i] == unrated {
			return []finding{note("math.spread.unrated")}
		}
		if c.siblings != nil {
			findings = append(findings, note("math.spread.builtIn", "selector", c.siblings.String()))
		}
		for _, g := range gauges {
			if domain, labelled := nodes[i].domainOf(g.key); labelled {
				pods := g.near[i]
				findings = append(findings, note("math.crowding", "domain", domain.String(), "pods", sim.Number(pods),
					"choices", sim.Number(g.choices), "skew", sim.Number(g.MaxSkew), "result", decimal(g.crowding(pods))))
			}
		}
		if most == 0 {
			return append(findings, note("math.allEqual", "raw", "0", "score", sim.Number(scores[i])))
		}
		return append(findings, note("math.spread", "raw", sim.Number(sums[i]), "least", sim.Number(least), "most", sim.Number(most), "score", sim.Number(scores[i])))
	}}
}
