package scheduler

import (
	v1 "k8s.io/api/core/v1"
	corev1helpers "k8s.io/component-helpers/scheduling/corev1"
)

// filterUnschedulable keeps Pods off cordoned nodes.
func filterUnschedulable(c *cycle) check {
	cordon := v1.Taint{Key: v1.TaintNodeUnschedulable, Effect: v1.TaintEffectNoSchedule}
	tolerated := corev1helpers.TolerationsTolerateTaint(c.pod.Spec.Tolerations, &cordon)
	return func(info *nodeInfo) objection {
		if info.node.Spec.Unschedulable && !tolerated {
			return objection{reasons: []string{"node(s) were unschedulable"}}
		}
		return objection{}
	}
}
