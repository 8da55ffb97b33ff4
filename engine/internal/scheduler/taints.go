package scheduler

import (
	v1 "k8s.io/api/core/v1"
	corev1helpers "k8s.io/component-helpers/scheduling/corev1"
)

func filterTaints(c *cycle) check {
	return func(info *nodeInfo) objection {
		if repels(info.node, c.pod) {
			return objection{reasons: []string{"node(s) had untolerated taint(s)"}}
		}
		return objection{}
	}
}

// repels reports whether a node has a taint that forbids the Pod, and does not merely discourage it.
func repels(node *v1.Node, pod *v1.Pod) bool {
	return untolerated(node, pod, v1.TaintEffectNoSchedule)+untolerated(node, pod, v1.TaintEffectNoExecute) > 0
}

func untolerated(node *v1.Node, pod *v1.Pod, effect v1.TaintEffect) (count int64) {
	for i := range node.Spec.Taints {
		if taint := &node.Spec.Taints[i]; taint.Effect == effect && !corev1helpers.TolerationsTolerateTaint(pod.Spec.Tolerations, taint) {
			count++
		}
	}
	return count
}

// scoreTaints prefers the nodes with the fewest PreferNoSchedule taints that the Pod does not tolerate.
func scoreTaints(c *cycle, nodes []*nodeInfo) []int64 {
	scores := scaleToHighest(scoreEach(nodes, func(info *nodeInfo) int64 {
		return untolerated(info.node, c.pod, v1.TaintEffectPreferNoSchedule)
	}))
	for i := range scores {
		scores[i] = maxScore - scores[i]
	}
	return scores
}
