package scheduler

import (
	v1 "k8s.io/api/core/v1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
)

func nodeAffinityOf(pod *v1.Pod) v1.NodeAffinity {
	if affinity := pod.Spec.Affinity; affinity != nil && affinity.NodeAffinity != nil {
		return *affinity.NodeAffinity
	}
	return v1.NodeAffinity{}
}

// filterNodeAffinity enforces both the node selector and required node affinity.
func filterNodeAffinity(c *cycle) check {
	if len(c.pod.Spec.NodeSelector) == 0 && nodeAffinityOf(c.pod).RequiredDuringSchedulingIgnoredDuringExecution == nil {
		return nil
	}
	required := nodeaffinity.GetRequiredNodeAffinity(c.pod)
	return func(info *nodeInfo) objection {
		if matches, _ := required.Match(info.node); !matches {
			return objection{reasons: []string{"node(s) didn't match Pod's node affinity/selector"}}
		}
		return objection{}
	}
}

func scoreNodeAffinity(c *cycle, nodes []*nodeInfo) []int64 {
	terms := nodeAffinityOf(c.pod).PreferredDuringSchedulingIgnoredDuringExecution
	preferred, err := nodeaffinity.NewPreferredSchedulingTerms(terms)
	if len(terms) == 0 || err != nil {
		return nil
	}
	return scaleToHighest(scoreEach(nodes, func(info *nodeInfo) int64 { return preferred.Score(info.node) }))
}
