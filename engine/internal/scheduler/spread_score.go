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

func (c *cycle) crowdGaugeOf(s *spread, needed []*spread, fitting []*nodeInfo) *crowdGauge {
	g := &crowdGauge{spread: s, near: make([]int32, len(fitting))}
	if s.TopologyKey == v1.LabelHostname {
		g.countByNode(needed, fitting)
	} else {
		g.countByDomain(c, needed, fitting)
	}
	g.weight = math.Log(float64(g.choices + 2))
	return g
}

func (g *crowdGauge) countByNode(needed []*spread, fitting []*nodeInfo) {
	for i, n := range fitting {
		if g.near[i] = unlabelled; len(needed) > 0 && !hasKeys(n, needed) {
			continue
		}
		g.choices++
		if _, labelled := n.domainOf(g.key); labelled {
			g.near[i] = int32(g.podsOn(n))
		}
	}
}

// countByDomain looks at each node only once. Those that fit come in the same order as all do.
func (g *crowdGauge) countByDomain(c *cycle, needed []*spread, fitting []*nodeInfo) {
	var all census
	var isChoice []bool
	includes, next := c.includes(g.spread, needed), 0
	for _, n := range c.nodes {
		in, labelled := n.domainOf(g.key)
		at := all.enter(in.value)
		if at == len(isChoice) {
			isChoice = append(isChoice, false)
		}
		if includes(n) {
			all.counts[at] += g.podsOn(n)
		}
		if next == len(fitting) || fitting[next] != n {
			continue
		}
		if g.near[next] = unlabelled; labelled {
			g.near[next] = int32(at)
		}
		if next++; !isChoice[at] && hasKeys(n, needed) {
			g.choices, isChoice[at] = g.choices+1, true
		}
	}
	for i, at := range g.near {
		if at != unlabelled {
			g.near[i] = int32(all.counts[at])
		}
	}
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
