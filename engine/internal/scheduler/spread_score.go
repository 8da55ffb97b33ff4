package scheduler

import (
	"math"
	"unique"

	v1 "k8s.io/api/core/v1"

	"github.com/kubestep/kubestep/engine/internal/sim"
)

// crowdGauge measures one ScheduleAnyway constraint.
type crowdGauge struct {
	*spread
	// choices counts the domains of the nodes that fit. A Pod weighs more where there are more of them.
	choices int
	weight  float64
	// counts is by domain, and nil where the domain is the node.
	counts map[unique.Handle[string]]int
}

func (g crowdGauge) near(n *nodeInfo, in domain) int {
	if g.counts == nil {
		return g.podsOn(n)
	}
	return g.counts[in.value]
}

func (c *cycle) crowdGaugeOf(s *spread, needed []*spread, nodes []*nodeInfo) crowdGauge {
	g, byNode := crowdGauge{spread: s}, s.TopologyKey == v1.LabelHostname
	distinct := map[unique.Handle[string]]bool{}
	for _, n := range nodes {
		if hasKeys(n, needed) {
			if g.choices++; !byNode {
				in, _ := n.domainOf(s.key)
				distinct[in.value] = true
			}
		}
	}
	if !byNode {
		g.choices, g.counts = len(distinct), c.domainsOf(s, needed).counts
	}
	g.weight = math.Log(float64(g.choices + 2))
	return g
}

func (g crowdGauge) crowding(pods int) float64 {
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
	gauges := make([]crowdGauge, len(spreads))
	for i, s := range spreads {
		gauges[i] = c.crowdGaugeOf(s, needed, nodes)
	}
	const unrated = -1
	least, most := int64(math.MaxInt64), int64(0)
	sums := measureEach[int64](nodes, func(n *nodeInfo) int64 {
		if !hasKeys(n, needed) {
			return unrated
		}
		var sum float64
		for _, g := range gauges {
			if domain, labelled := n.domainOf(g.key); labelled {
				sum += g.crowding(g.near(n, domain))
			}
		}
		rounded := int64(math.Round(sum))
		least, most = min(least, rounded), max(most, rounded)
		return rounded
	})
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
				pods := g.near(nodes[i], domain)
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
