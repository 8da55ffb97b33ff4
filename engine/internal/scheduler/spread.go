package scheduler

import (
	"maps"
	"math"
	"slices"

	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"

	"github.com/kubestep/kubestep/engine/internal/api"
)

const spreadReason = "node(s) didn't match pod topology spread constraints"

// spread is a topology spread constraint, ready to count with.
type spread struct {
	v1.TopologySpreadConstraint
	selector labels.Selector
	// matches remembers which label groups the selector picks.
	matches map[string]bool
}

func (c *cycle) spreads(when v1.UnsatisfiableConstraintAction) []spread {
	var spreads []spread
	for _, constraint := range c.pod.Spec.TopologySpreadConstraints {
		if constraint.WhenUnsatisfiable != when {
			continue
		}
		selector := api.Selector(constraint.LabelSelector)
		for _, key := range constraint.MatchLabelKeys {
			value, labelled := c.pod.Labels[key]
			if same, err := labels.NewRequirement(key, selection.Equals, []string{value}); labelled && err == nil {
				selector = selector.Add(*same)
			}
		}
		spreads = append(spreads, spread{constraint, selector, map[string]bool{}})
	}
	return spreads
}

// builtInSpreads loosely spreads the Pods of one ReplicaSet over nodes and zones.
func (c *cycle) builtInSpreads() []spread {
	owner := metav1.GetControllerOfNoCopy(c.pod)
	if owner == nil || owner.Kind != "ReplicaSet" {
		return nil
	}
	set := api.ReplicaSets.Get(c.w, api.JoinKey(c.pod.Namespace, owner.Name))
	if set == nil {
		return nil
	}
	selector, matches := api.Selector(set.Spec.Selector), map[string]bool{}
	return []spread{
		{v1.TopologySpreadConstraint{TopologyKey: v1.LabelHostname, MaxSkew: 3}, selector, matches},
		{v1.TopologySpreadConstraint{TopologyKey: v1.LabelTopologyZone, MaxSkew: 5}, selector, matches},
	}
}

func (s spread) podsOn(info *nodeInfo, namespace string) (count int) {
	for _, group := range info.groups {
		matches, known := s.matches[group.id]
		if !known {
			matches = group.namespace == namespace && !s.selector.Empty() && s.selector.Matches(group.labels)
			s.matches[group.id] = matches
		}
		if matches {
			count += group.count
		}
	}
	return count
}

func hasKeys(info *nodeInfo, spreads []spread) bool {
	return !slices.ContainsFunc(spreads, func(s spread) bool { return !metav1.HasLabel(info.node.ObjectMeta, s.TopologyKey) })
}

// podsByDomain counts a constraint's Pods for each value of its key, over the nodes that have the needed keys
// and that its policies include.
func (c *cycle) podsByDomain(s spread, needed []spread) map[string]int {
	var affinity check
	if s.NodeAffinityPolicy == nil || *s.NodeAffinityPolicy == v1.NodeInclusionPolicyHonor {
		affinity = filterNodeAffinity(c)
	}
	honorTaints := s.NodeTaintsPolicy != nil && *s.NodeTaintsPolicy == v1.NodeInclusionPolicyHonor
	counts := map[string]int{}
	for _, info := range c.nodes {
		excluded := affinity != nil && affinity(info).reasons != nil || honorTaints && repels(info.node, c.pod)
		if !excluded && hasKeys(info, needed) {
			counts[info.node.Labels[s.TopologyKey]] += s.podsOn(info, c.pod.Namespace)
		}
	}
	return counts
}

func filterSpread(c *cycle) check {
	spreads := c.spreads(v1.DoNotSchedule)
	if len(spreads) == 0 {
		return nil
	}
	counts, most := make([]map[string]int, len(spreads)), make([]int, len(spreads))
	for i, s := range spreads {
		counts[i], most[i] = c.podsByDomain(s, spreads), int(s.MaxSkew)
		if domains := len(counts[i]); domains > 0 && (s.MinDomains == nil || domains >= int(*s.MinDomains)) {
			most[i] += slices.Min(slices.Collect(maps.Values(counts[i])))
		}
		if s.selector.Matches(labels.Set(c.pod.Labels)) {
			most[i]--
		}
	}
	return func(info *nodeInfo) objection {
		for i, s := range spreads {
			domain, labelled := info.node.Labels[s.TopologyKey]
			if !labelled {
				return objection{reasons: []string{spreadReason + " (missing required label)"}}
			}
			if counts[i][domain] > most[i] {
				return objection{reasons: []string{spreadReason}, curable: true}
			}
		}
		return objection{}
	}
}

// scoreSpread prefers the nodes whose domains hold the fewest Pods like this one.
func scoreSpread(c *cycle, nodes []*nodeInfo) []int64 {
	spreads := c.spreads(v1.ScheduleAnyway)
	needed := spreads
	if len(c.pod.Spec.TopologySpreadConstraints) == 0 {
		spreads = c.builtInSpreads()
	}
	if len(spreads) == 0 {
		return nil
	}
	scored := slices.DeleteFunc(slices.Clone(nodes), func(info *nodeInfo) bool { return !hasKeys(info, needed) })
	crowding := make([]float64, len(scored))
	for _, s := range spreads {
		c.addCrowding(crowding, scored, s, needed)
	}
	least, most := int64(math.MaxInt64), int64(0)
	for _, sum := range crowding {
		least, most = min(least, int64(math.Round(sum))), max(most, int64(math.Round(sum)))
	}
	next := 0
	return scoreEach(nodes, func(info *nodeInfo) int64 {
		if next == len(scored) || scored[next] != info {
			return 0
		}
		next++
		if most == 0 {
			return maxScore
		}
		return maxScore * (most + least - int64(math.Round(crowding[next-1]))) / most
	})
}

// addCrowding adds one constraint's part: a Pod weighs more where there are more domains to choose from.
func (c *cycle) addCrowding(crowding []float64, nodes []*nodeInfo, s spread, needed []spread) {
	domains, podsNear := len(nodes), func(info *nodeInfo, _ string) int { return s.podsOn(info, c.pod.Namespace) }
	if s.TopologyKey != v1.LabelHostname {
		distinct, counts := map[string]bool{}, c.podsByDomain(s, needed)
		for _, info := range nodes {
			distinct[info.node.Labels[s.TopologyKey]] = true
		}
		domains, podsNear = len(distinct), func(_ *nodeInfo, domain string) int { return counts[domain] }
	}
	weight := math.Log(float64(domains + 2))
	for i, info := range nodes {
		if domain, labelled := info.node.Labels[s.TopologyKey]; labelled {
			// The conversion forbids a fused multiply-add, which would round differently on some processors.
			crowding[i] += float64(float64(podsNear(info, domain))*weight) + float64(s.MaxSkew-1)
		}
	}
}
