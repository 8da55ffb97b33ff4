package scheduler

import (
	"slices"

	v1 "k8s.io/api/core/v1"
	corev1helpers "k8s.io/component-helpers/scheduling/corev1"

	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

var tainted = refusal(taintToleration, "node(s) had untolerated taint(s)")

func filterTaints(c *cycle) *check {
	return &check{
		refuse: func(n *nodeInfo) *model.Refusal { return refuseIf(c.repelledBy(n.taints), tainted) },
		explain: func(n *nodeInfo) []finding {
			var findings []finding
			for _, taint := range n.taints {
				if forbids(taint) {
					findings = append(findings, rule("rule.taint", c.tolerates(taint), "taint", taint.ToString()).fixedBy(c.taintFixes(n, taint)...))
				}
			}
			if findings == nil {
				return []finding{note("rule.taint.none")}
			}
			return findings
		},
	}
}

func forbids(taint v1.Taint) bool { return taint.Effect != v1.TaintEffectPreferNoSchedule }

func (c *cycle) tolerates(taint v1.Taint) bool {
	return corev1helpers.TolerationsTolerateTaint(c.pod.Spec.Tolerations, &taint)
}

// repelledBy reports whether one of a node's taints forbids the Pod, and does not merely discourage it.
func (c *cycle) repelledBy(taints []v1.Taint) bool {
	return slices.ContainsFunc(taints, func(taint v1.Taint) bool { return forbids(taint) && !c.tolerates(taint) })
}

func withoutTaint(node *v1.Node, taint v1.Taint) []v1.Taint {
	return slices.DeleteFunc(slices.Clone(node.Spec.Taints), func(t v1.Taint) bool { return t.MatchTaint(&taint) })
}

// conditionTaints follow a node's health: one that is removed comes back.
var conditionTaints = []string{
	v1.TaintNodeNotReady, v1.TaintNodeUnreachable, v1.TaintNodeNetworkUnavailable,
	v1.TaintNodeMemoryPressure, v1.TaintNodeDiskPressure, v1.TaintNodePIDPressure,
}

func (c *cycle) taintFixes(n *nodeInfo, taint v1.Taint) []fix {
	switch {
	case taint.MatchTaint(&cordon):
		return []fix{uncordon(n)}
	case slices.Contains(conditionTaints, taint.Key):
		return []fix{editNode(n, reason("fix.repair", "taint", taint.Key), nil, func(node *v1.Node) {
			node.Spec.Taints = slices.DeleteFunc(slices.Clone(node.Spec.Taints), func(t v1.Taint) bool { return t.Key == taint.Key })
		})}
	}
	toleration := v1.Toleration{Key: taint.Key, Operator: v1.TolerationOpEqual, Value: taint.Value, Effect: taint.Effect}
	tolerate := editPod(reason("fix.tolerate", "taint", taint.ToString()), func(spec *v1.PodSpec) { spec.Tolerations = append(spec.Tolerations, toleration) })
	// Tolerations are the one rule that can be added to a Pod that exists.
	tolerate.Command = patching(c.ref(), object{"spec": object{"tolerations": append(slices.Clip(c.pod.Spec.Tolerations), toleration)}})
	untaint := editNode(n, reason("fix.untaint", "taint", taint.ToString()), object{"spec": object{"taints": withoutTaint(n.node, taint)}},
		func(node *v1.Node) { node.Spec.Taints = withoutTaint(node, taint) })
	return []fix{tolerate, untaint}
}

func taintsLifted(c *cycle, n news) bool {
	return n.node != nil && !c.repelledBy(n.node.Spec.Taints) && (n.oldNode == nil || c.repelledBy(n.oldNode.Spec.Taints))
}

// scoreTaints prefers the nodes with the fewest PreferNoSchedule taints that the Pod does not tolerate.
func scoreTaints(c *cycle, nodes []*nodeInfo) *rating {
	counts := measureEach[int32](nodes, func(n *nodeInfo) (count int64) {
		for _, taint := range n.taints {
			if !forbids(taint) && !c.tolerates(taint) {
				count++
			}
		}
		return count
	})
	most := int64(slices.Max(counts))
	scores := measureEach[int8](counts, func(count int32) int64 {
		if count == 0 {
			return maxScore
		}
		return maxScore - shareOf(int64(count), most)
	})
	return &rating{scores, func(i int) []finding {
		if most == 0 {
			return []finding{note("math.taints.none")}
		}
		return []finding{note("math.taints", "raw", sim.Number(counts[i]), "most", sim.Number(most), "score", sim.Number(scores[i]))}
	}}
}
