package engine_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	v1 "k8s.io/api/core/v1"
)

func TestANodesConditionsBecomeTaints(t *testing.T) {
	for condition, want := range map[v1.NodeCondition][]string{
		{Type: v1.NodeMemoryPressure, Status: v1.ConditionTrue}:     {"node.kubernetes.io/memory-pressure:NoSchedule"},
		{Type: v1.NodeDiskPressure, Status: v1.ConditionTrue}:       {"node.kubernetes.io/disk-pressure:NoSchedule"},
		{Type: v1.NodeNetworkUnavailable, Status: v1.ConditionTrue}: {"node.kubernetes.io/network-unavailable:NoSchedule"},
		{Type: v1.NodeReady, Status: v1.ConditionFalse}:             {"node.kubernetes.io/not-ready:NoSchedule", "node.kubernetes.io/not-ready:NoExecute"},
	} {
		s := newStory(t)
		s.fault("power-off", "node/node-1")
		overwrite(s, s.node("node-1"), func(node *v1.Node) {
			node.Status.Conditions = []v1.NodeCondition{condition, {Type: v1.NodeReady, Status: v1.ConditionTrue}}
		})
		s.run(10 * second)
		assert.Equal(t, want, s.taints("node-1"))
	}
}
