package engine_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/kubestep/kubestep/engine/internal/api"
	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

func overwrite[T model.Object](s *story, object T, change func(T)) {
	s.Cluster().Tamper(func(w *sim.World) {
		api.KindNamed(model.RefOf(object).Kind).Edit(w, object.DeepCopyObject().(T), func(next model.Object) { change(next.(T)) })
	})
}

func TestTheKubeletWritesAnOverwrittenPodStatusAgain(t *testing.T) {
	for name, status := range map[string]v1.PodStatus{
		"empty":            {},
		"another reason":   {Phase: v1.PodPending, Reason: "Odd"},
		"ready since ever": {Phase: v1.PodPending, Conditions: []v1.PodCondition{{Type: v1.PodReady, Status: v1.ConditionTrue}}},
		"other containers": {InitContainerStatuses: make([]v1.ContainerStatus, 3), ContainerStatuses: make([]v1.ContainerStatus, 3)},
	} {
		t.Run(name, func(t *testing.T) {
			s := running(t, web(1, "minReadySeconds: 3,", readinessProbe))
			before := s.pods()[0]
			overwrite(s, before, func(pod *v1.Pod) { pod.Status = status })
			assert.NotEqual(t, "1/1 Running 0", row(s.pod(before.Name)))
			s.run(10 * second)
			after := s.pod(before.Name).Status
			assert.Equal(t, map[string]int{"1/1 Running 0": 1}, s.rows())
			assert.Equal(t, before.Status.ContainerStatuses, after.ContainerStatuses)
			assert.Equal(t, before.Status.StartTime, after.StartTime)
			assert.EqualValues(t, 1, s.deployment().Status.AvailableReplicas)
		})
	}
}

func TestAScaleDownStandsAnyStatus(t *testing.T) {
	s := running(t, web(4, "", ""))
	s.fault("power-off", "node/node-1")
	s.fault("power-off", "node/node-2")
	s.fault("power-off", "node/node-3")
	for i, pod := range s.pods() {
		overwrite(s, pod, func(pod *v1.Pod) {
			if pod.Status.Phase = v1.PodPending; i%2 == 0 {
				pod.Status.Conditions = nil
			}
		})
	}
	s.patch("deployment/web", "{spec: {replicas: 1}}")
	s.run(second)
	assert.EqualValues(t, 1, s.deployment().Status.Replicas)
}

func TestAPodMarkedFailedIsStoppedAndAFinishedOneStaysFinished(t *testing.T) {
	s := running(t, barePod("p", nginx))
	overwrite(s, s.pod("p"), func(pod *v1.Pod) { pod.Status.Phase = v1.PodFailed })
	s.run(5 * second)
	assert.Equal(t, v1.PodFailed, s.pod("p").Status.Phase)
	assert.False(t, s.Cluster().Sandbox(s.pod("p")).Up)
	assert.Len(t, s.told("kubelet.stopTerminal"), 1)

	rejected := barePod("p", `nodeName: node-1, containers: [{name: app, image: nginx, resources: {requests: {cpu: "5"}}}]`)
	for _, manifest := range []string{script("Never", "true"), rejected} {
		s = running(t, manifest)
		final := s.pod("p").Status
		overwrite(s, s.pod("p"), func(pod *v1.Pod) { pod.Status.Phase = v1.PodRunning })
		s.run(5 * second)
		assert.Equal(t, final, s.pod("p").Status)
	}
}

func TestAPodBoundToNoNodeIsCollected(t *testing.T) {
	s := running(t, barePod("p", "schedulerName: none, "+nginx))
	overwrite(s, s.pod("p"), func(pod *v1.Pod) { pod.Spec.NodeName = "nowhere" })
	s.run(61 * second)
	assert.Nil(t, s.pod("p"))
}

func TestATolerationAddedInTimeKeepsThePod(t *testing.T) {
	s := running(t, barePod("p", "nodeName: node-1, tolerations: [{key: a, operator: Exists, effect: NoExecute, tolerationSeconds: 60}], "+nginx))
	s.patch("node/node-1", "{spec: {taints: [{key: a, effect: NoExecute}]}}")
	s.run(30 * second)
	overwrite(s, s.pod("p"), func(pod *v1.Pod) {
		pod.Generation++
		pod.Spec.ActiveDeadlineSeconds = new(int64(3600))
		pod.Spec.Tolerations = append([]v1.Toleration{{Operator: v1.TolerationOpExists}}, pod.Spec.Tolerations...)
	})
	s.run(2 * minute)
	assert.Equal(t, "1/1 Running 0", row(s.pod("p")))
	assert.EqualValues(t, 2, s.pod("p").Status.ObservedGeneration)
}

func TestEditingOnePodsOwnershipLeavesTheOthersAlone(t *testing.T) {
	for name, c := range map[string]struct {
		edit func(*v1.Pod)
		pods int
	}{
		"no labels":     {func(pod *v1.Pod) { pod.Labels = nil }, 4},
		"no owner":      {func(pod *v1.Pod) { pod.OwnerReferences = nil }, 3},
		"a wrong name":  {func(pod *v1.Pod) { pod.OwnerReferences[0].Name = "other" }, 3},
		"a wrong UID":   {func(pod *v1.Pod) { pod.OwnerReferences[0].UID = "other" }, 3},
		"a custom kind": {func(pod *v1.Pod) { pod.OwnerReferences[0].Kind, pod.OwnerReferences[0].UID = "Widget", "other" }, 4},
	} {
		t.Run(name, func(t *testing.T) {
			s := running(t, web(3, "", ""))
			before := s.pods()
			overwrite(s, before[0], c.edit)
			s.run(minute)
			assert.Equal(t, map[string]int{"1/1 Running 0": c.pods}, s.rows())
			assert.EqualValues(t, 3, s.deployment().Status.ReadyReplicas)
			assert.Equal(t, before[1], s.pod(before[1].Name))
		})
	}
}

func TestControllersWriteAnOverwrittenStatusAgain(t *testing.T) {
	s := running(t, web(3, "", ""))
	overwrite(s, s.deployment(), func(d *appsv1.Deployment) { d.Status = appsv1.DeploymentStatus{} })
	s.run(second)
	assert.EqualValues(t, 3, s.deployment().Status.Replicas)
	overwrite(s, listOf[*appsv1.ReplicaSet](s.Cluster(), "ReplicaSet")[0], func(set *appsv1.ReplicaSet) { set.Status.Replicas = 9 })
	s.run(second)
	assert.EqualValues(t, 3, s.deployment().Status.Replicas)
}

func TestLeasesAndEventsMayBeDeleted(t *testing.T) {
	s := running(t, barePod("p", `containers: [{name: app, image: "nginx:nope"}]`))
	for _, object := range append(s.Cluster().List("Lease", ""), s.Cluster().List("Event", "")...) {
		s.do(model.Command{Delete: model.RefOf(object).String()})
	}
	s.run(2 * model.Hour)
	assert.Len(t, s.Cluster().List("Lease", ""), 3)
	assert.Empty(t, s.told("node.silent"))
	assert.NotEmpty(t, s.events("p"))
}

func TestAnOverwrittenNodeStatusIsPutRight(t *testing.T) {
	s := newStory(t)
	overwrite(s, s.node("node-1"), func(node *v1.Node) {
		node.Status = v1.NodeStatus{
			Capacity:   v1.ResourceList{v1.ResourceCPU: resource.MustParse("99"), "example.com/dongle": resource.MustParse("4")},
			Conditions: []v1.NodeCondition{{Type: "Custom", Status: v1.ConditionTrue}},
		}
	})
	s.run(10 * second)
	status := s.node("node-1").Status
	assert.True(t, nodeIsReady(s.node("node-1")))
	assert.EqualValues(t, 4, status.Capacity.Cpu().Value())
	assert.EqualValues(t, "Custom", status.Conditions[0].Type)
	s.do(applying(barePod("p", `containers: [{name: app, image: nginx, resources: {limits: {example.com/dongle: 1}}}]`)))
	s.run(minute)
	assert.Equal(t, "1/1 Running 0", row(s.pod("p")))
	assert.Len(t, s.told("kubelet.nodeStatus"), 1)

	s.fault("power-off", "node/node-1")
	s.run(minute)
	require.False(t, nodeIsReady(s.node("node-1")))
	overwrite(s, s.node("node-1"), func(node *v1.Node) { node.Status = status })
	s.run(minute)
	assert.False(t, nodeIsReady(s.node("node-1")), "a dead node is found silent again")
}
