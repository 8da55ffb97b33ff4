package scheduler

import (
	"slices"
	"strings"

	v1 "k8s.io/api/core/v1"
	"k8s.io/component-helpers/storage/volume"

	"github.com/kubestep/kubestep/engine/internal/api"
	"github.com/kubestep/kubestep/engine/model"
)

const (
	volumeElsewhere = "node(s) didn't match PersistentVolume's node affinity"
	noVolume        = "node(s) didn't find available persistent volumes to bind"
)

// filterVolumeBinding keeps a Pod to the nodes that can reach its volumes, or for which volumes can be found or made.
func filterVolumeBinding(c *cycle) *check {
	if len(c.claims) == 0 {
		return nil
	}
	for _, claim := range c.claims {
		if key, message := claim.defect(c.pod); key != "" {
			return halting(volumeBinding, claim, key, message)
		}
	}
	for _, claim := range c.claims {
		if claim.volume == nil && (!api.WaitsForConsumer(claim.class) || claim.claim.Spec.VolumeName != "") {
			return halting(volumeBinding, claim, "unbound", "pod has unbound immediate PersistentVolumeClaims")
		}
	}
	return &check{
		refuse: func(n *nodeInfo) *model.Refusal {
			var reasons []string
			if slices.ContainsFunc(c.claims, func(claim claimInfo) bool { return claim.volume != nil && !reaches(n, claim.volume) }) {
				reasons = append(reasons, volumeElsewhere)
			}
			if slices.ContainsFunc(c.supplies(n), func(s supply) bool { return !s.possible }) {
				reasons = append(reasons, noVolume)
			}
			if reasons == nil {
				return nil
			}
			return &model.Refusal{Filter: volumeBinding, Reasons: reasons}
		},
		explain: c.explainVolumes,
	}
}

func reaches(n *nodeInfo, pv *v1.PersistentVolume) bool {
	return volume.CheckNodeAffinity(pv, n.node.Labels) == nil
}

// supply is how an unbound claim would come by a volume on one node.
type supply struct {
	claimInfo
	// match is a volume that exists. Without one, a volume must be made.
	match    *v1.PersistentVolume
	possible bool
	// how is a key of the working.
	how string
}

// supplies serves the smallest claim first, so that each gets the smallest volume that will do.
func (c *cycle) supplies(n *nodeInfo) (supplies []supply) {
	for _, claim := range c.claims {
		if claim.volume == nil {
			supplies = append(supplies, supply{claimInfo: claim})
		}
	}
	slices.SortStableFunc(supplies, func(a, b supply) int {
		return a.claim.Spec.Resources.Requests.Storage().Cmp(*b.claim.Spec.Resources.Requests.Storage())
	})
	taken := map[string]*v1.PersistentVolume{}
	for i := range supplies {
		s := &supplies[i]
		if s.selected == "" {
			s.match, _ = volume.FindMatchingVolume(s.claim, s.open, n.node, taken, true, true) // a selector that cannot be read matches nothing
		}
		switch {
		case s.match != nil:
			taken[s.match.Name], s.how, s.possible = s.match, "match", true
		case s.selected != "" && s.selected != n.node.Name:
			s.how = "selected"
		case s.class.Provisioner == volume.NotSupportedProvisioner:
			s.how = "match"
		default:
			s.how, s.possible = "provision", api.ClassAllows(s.class, n.node)
		}
	}
	return supplies
}

func (c *cycle) explainVolumes(n *nodeInfo) (findings []finding) {
	for _, claim := range c.claims {
		switch pv := claim.volume; {
		case pv == nil:
		case pv.Spec.NodeAffinity == nil || pv.Spec.NodeAffinity.Required == nil:
			findings = append(findings, note("rule.volume.anywhere", "claim", claim.name))
		default:
			var texts, keys []string
			for _, term := range pv.Spec.NodeAffinity.Required.NodeSelectorTerms {
				text, read := describeTerm(term)
				texts, keys = append(texts, text), append(keys, read...)
			}
			findings = append(findings, rule("rule.volume.affinity", reaches(n, pv), "claim", claim.name, "rule", strings.Join(texts, " || "), "has", labelsShown(n, keys...)))
		}
	}
	for _, s := range c.supplies(n) {
		values := []string{"claim", s.name, "class", s.class.Name, "node", s.selected}
		if s.match != nil {
			values = append(values, "volume", s.match.Name)
		}
		findings = append(findings, rule("rule.volume."+s.how, s.possible, values...))
	}
	return findings
}
