package scheduler

import (
	"slices"

	"github.com/kubestep/kubestep/engine/internal/sim"
)

// pull is the draw of each Pod of a group on a domain, or with a negative weight its push.
type pull struct {
	domain
	weight int64
	by     podGroup
	// theirs is set where the term is theirs, and not the new one's.
	theirs bool
}

// pulls visits what the new Pod prefers of the placed ones, and what they prefer or require of it. apart has it take them one by one.
func (c *cycle) pulls(apart bool, found func(pull)) {
	var own []*affinityTerm
	for i := range c.terms {
		if !c.terms[i].required {
			own = append(own, &c.terms[i])
		}
	}
	for _, n := range c.nodes {
		if len(own) == 0 && n.terms == 0 {
			continue
		}
		try := func(term *affinityTerm, on *podInfo, by podGroup) {
			if term.weight != 0 && c.matches(term, on) {
				if d, labelled := n.domainOf(term.key); labelled {
					found(pull{d, term.weight, by, on != by.sample})
				}
			}
		}
		for _, g := range n.grouped(apart || c.getsPersonal()) {
			for _, term := range own {
				try(term, g.sample, g)
			}
			for i := range g.sample.terms {
				try(&g.sample.terms[i], c.podInfo, g)
			}
		}
	}
}

// scorePodAffinity adds up the pulls on each node's domains, and stretches the sums over the whole range.
func scorePodAffinity(c *cycle, nodes []*nodeInfo) *rating {
	byDomain := map[domain]int64{}
	c.pulls(false, func(p pull) { byDomain[p.domain] += p.weight * int64(p.by.count) })
	if len(byDomain) == 0 {
		return nil
	}
	sums := measureEach[int64](nodes, func(n *nodeInfo) (sum int64) {
		for _, d := range n.domains {
			sum += byDomain[d]
		}
		return sum
	})
	least, most, scores := slices.Min(sums), slices.Max(sums), make([]int8, len(nodes))
	for i := 0; i < len(sums) && most > least; i++ {
		scores[i] = int8(maxScore * (float64(sums[i]-least) / float64(most-least)))
	}
	return &rating{scores, func(i int) []finding {
		findings := c.explainPulls(nodes[i])
		if most == least {
			return append(findings, note("math.allEqual", "raw", sim.Number(most), "score", "0"))
		}
		return append(findings, note("math.stretch", "raw", sim.Number(sums[i]), "least", sim.Number(least), "most", sim.Number(most), "score", sim.Number(scores[i])))
	}}
}

// explainPulls gives a line to each group of like pulls on a node.
func (c *cycle) explainPulls(n *nodeInfo) (findings []finding) {
	var kinds []pull
	pods := map[pull][]*podInfo{}
	c.pulls(true, func(p pull) {
		if slices.Contains(n.domains, p.domain) {
			kind := pull{domain: p.domain, weight: p.weight, theirs: p.theirs}
			if pods[kind] = append(pods[kind], p.by.sample); len(pods[kind]) == 1 {
				kinds = append(kinds, kind)
			}
		}
	})
	for _, kind := range kinds {
		key, count := "math.pull.own", int64(len(pods[kind]))
		if kind.theirs {
			key = "math.pull.theirs"
		}
		findings = append(findings, note(key, "domain", kind.String(), "pods", namesOf(pods[kind]),
			"times", sim.Number(count), "weight", sim.Number(kind.weight), "result", sim.Number(count*kind.weight)))
	}
	return findings
}
