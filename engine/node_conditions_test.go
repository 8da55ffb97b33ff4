package engine_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	v1 "k8s.io/api/core/v1"

	"github.com/kubestep/kubestep/engine/model"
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

func TestTheNamesakeOfADeletedNodeIsFoundNotReadyAfresh(t *testing.T) {
	s := running(t, barePod("p", "nodeName: node-1, containers: [{name: c, image: nginx}]"))
	s.fault("power-off", "node/node-1")
	const notReady = "{apiVersion: v1, kind: Node, metadata: {name: node-1}, status: {conditions: [{type: Ready, status: 'False'}]}}"
	overwrite(s, s.node("node-1"), func(node *v1.Node) {
		node.Status.Conditions = []v1.NodeCondition{{Type: v1.NodeReady, Status: v1.ConditionFalse}}
	})
	ready := s.pod("p").Status
	s.run(10 * second)
	overwrite(s, s.pod("p"), func(pod *v1.Pod) { pod.Status = ready })
	s.do(model.Command{Delete: "node/node-1"})
	s.do(applying(notReady))
	s.run(10 * second)
	at := slices.IndexFunc(s.pod("p").Status.Conditions, func(c v1.PodCondition) bool { return c.Type == v1.PodReady })
	assert.Equal(t, v1.ConditionFalse, s.pod("p").Status.Conditions[at].Status)
}
