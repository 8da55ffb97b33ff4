package scheduler

import (
	"slices"

	v1 "k8s.io/api/core/v1"

	"github.com/kubestep/kubestep/engine/internal/api"
	"github.com/kubestep/kubestep/engine/model"
)

var claimHeld = curable(volumeRestrictions, "node(s) unavailable due to PersistentVolumeClaim with ReadWriteOncePod access mode already in-use by another pod")

// filterVolumeRestrictions gives a ReadWriteOncePod claim to one Pod in the whole cluster.
func filterVolumeRestrictions(c *cycle) *check {
	var exclusive []string
	for _, claim := range c.claims {
		if claim.claim == nil && !claim.ephemeral {
			key, message := claim.defect(c.pod)
			return halting(volumeRestrictions, claim, key, message)
		}
		if !claim.ephemeral && slices.Contains(claim.claim.Spec.AccessModes, v1.ReadWriteOncePod) {
			exclusive = append(exclusive, api.Key(claim.claim))
		}
	}
	if exclusive == nil {
		return nil
	}
	using := func(pods []*podInfo, keys ...string) []*podInfo {
		return slices.DeleteFunc(slices.Clone(pods), func(p *podInfo) bool {
			return !slices.ContainsFunc(p.claimKeys, func(key string) bool { return slices.Contains(keys, key) })
		})
	}
	var users []*podInfo
	for _, n := range c.nodes {
		users = append(users, using(n.pods, exclusive...)...)
	}
	// The node itself may be imagined with other Pods.
	holders := func(n *nodeInfo, keys ...string) []*podInfo {
		elsewhere := slices.DeleteFunc(using(users, keys...), func(p *podInfo) bool { return p.node == n.node.Name })
		return append(elsewhere, using(n.pods, keys...)...)
	}
	return &check{
		refuse: func(n *nodeInfo) *model.Refusal { return refuseIf(len(holders(n, exclusive...)) > 0, claimHeld) },
		explain: func(n *nodeInfo) (findings []finding) {
			for _, key := range exclusive {
				_, name := api.SplitKey(key)
				if held := holders(n, key); len(held) == 0 {
					findings = append(findings, rule("rule.oncePod", true, "claim", name))
				} else {
					findings = append(findings, rule("rule.oncePod", false, "claim", name, "pod", held[0].pod.Name).fixedBy(removePod(held[0])))
				}
			}
			return findings
		},
	}
}

func claimFreed(c *cycle, n news) bool {
	return n.nodeAdded() || slices.Contains(c.claimKeys, n.claim) ||
		n.podLeft() && slices.ContainsFunc(n.oldPod.claimKeys, func(key string) bool { return slices.Contains(c.claimKeys, key) })
}
