package scheduler

import (
	v1 "k8s.io/api/core/v1"

	"github.com/kubestep/kubestep/engine/model"
)

var (
	cordon   = v1.Taint{Key: v1.TaintNodeUnschedulable, Effect: v1.TaintEffectNoSchedule}
	cordoned = refusal(nodeUnschedulable, "node(s) were unschedulable")
)

// filterUnschedulable keeps Pods off cordoned nodes.
func filterUnschedulable(c *cycle) *check {
	tolerated := c.tolerates(cordon)
	return &check{
		refuse: func(n *nodeInfo) *model.Refusal { return refuseIf(n.cordoned && !tolerated, cordoned) },
		explain: func(n *nodeInfo) []finding {
			if n.node.Spec.Unschedulable && tolerated {
				return []finding{note("rule.cordon.tolerated")}
			}
			return []finding{rule("rule.cordon", !n.node.Spec.Unschedulable).fixedBy(uncordon(n))}
		},
	}
}

func uncordon(n *nodeInfo) fix {
	return editNode(n, reason("fix.uncordon"), object{"spec": object{"unschedulable": nil}}, func(node *v1.Node) {
		node.Spec.Unschedulable, node.Spec.Taints = false, withoutTaint(node, cordon)
	})
}

func uncordoned(_ *cycle, n news) bool {
	return n.node != nil && !n.node.Spec.Unschedulable && (n.oldNode == nil || n.oldNode.Spec.Unschedulable)
}
