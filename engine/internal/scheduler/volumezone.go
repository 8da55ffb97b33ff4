package scheduler

import (
	"slices"
	"strings"

	v1 "k8s.io/api/core/v1"

	"github.com/kubestep/kubestep/engine/model"
)

var (
	wrongZone = refusal(volumeZone, "node(s) had no available volume zone")

	// placeLabels are the two labels of today, and then their older names.
	placeLabels = []string{v1.LabelTopologyZone, v1.LabelTopologyRegion, v1.LabelFailureDomainBetaZone, v1.LabelFailureDomainBetaRegion}
)

// filterVolumeZone goes by a volume's labels, which is the older way to say where it is.
func filterVolumeZone(c *cycle) *check {
	labelled := func(labels map[string]string) bool {
		return slices.ContainsFunc(placeLabels, func(key string) bool { return labels[key] != "" })
	}
	placed := slices.DeleteFunc(slices.Clone(c.claims), func(claim claimInfo) bool { return claim.volume == nil || !labelled(claim.volume.Labels) })
	if len(placed) == 0 {
		return nil
	}
	explain := func(n *nodeInfo) (findings []finding) {
		if !labelled(n.node.Labels) {
			return []finding{note("rule.volumeZone.none")}
		}
		for _, claim := range placed {
			for i, key := range placeLabels {
				wanted, read := claim.volume.Labels[key], key
				if _, has := n.label(key); !has {
					read = placeLabels[i%2]
				}
				if wanted != "" {
					holds := slices.Contains(strings.Split(wanted, "__"), n.node.Labels[read])
					findings = append(findings, rule("rule.volumeZone", holds, "claim", claim.name, "label", key+"="+wanted, "has", labelsShown(n, read)))
				}
			}
		}
		return findings
	}
	return &check{explain: explain, refuse: func(n *nodeInfo) *model.Refusal {
		return refuseIf(slices.ContainsFunc(explain(n), func(f finding) bool { return f.Fails }), wrongZone)
	}}
}
