package engine_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	v1 "k8s.io/api/core/v1"

	"github.com/kubestep/kubestep/engine/model"
)

func (s *story) unscheduled(pod string) string { return condition(s.pod(pod), v1.PodScheduled).Message }

func TestTheVolumeFiltersRefuseInKubernetesWords(t *testing.T) {
	const (
		inZoneB    = "nodeSelector: {topology.kubernetes.io/zone: zone-b},"
		notHelpful = ". no new claims to deallocate, preemption: 0/3 nodes are available: 3 Preemption is not helpful for scheduling."
		unselected = ", 2 node(s) didn't match Pod's node affinity/selector" + notHelpful
	)
	for _, c := range []struct {
		manifests        []string
		message, working string
	}{
		{[]string{claimNamed("other", "")}, `persistentvolumeclaim "data" not found. not found`, "There is no claim data."},
		{
			[]string{volumeNamed("v", "1Gi", inZoneA+", "+onHost), claimNamed("data", classless)},
			"1 node(s) didn't match PersistentVolume's node affinity" + unselected,
			"The volume of claim data needs topology.kubernetes.io/zone In [zone-a]; the node has topology.kubernetes.io/zone=zone-b.",
		},
		{
			[]string{volumeNamed("v, labels: {topology.kubernetes.io/zone: zone-a__zone-c}", "1Gi", onHost), claimNamed("data", classless)},
			"1 node(s) had no available volume zone" + unselected,
			"The volume of claim data is labelled topology.kubernetes.io/zone=zone-a__zone-c; the node has topology.kubernetes.io/zone=zone-b.",
		},
		{
			[]string{classNamed("c", firstConsumer+", provisioner: kubernetes.io/no-provisioner"), claimNamed("data", "storageClassName: c")},
			"1 node(s) didn't find available persistent volumes to bind" + unselected, "No free volume here suits claim data, and class c makes none.",
		},
		{
			[]string{
				classNamed("c", firstConsumer+", "+ownDriver+", allowedTopologies: [{matchLabelExpressions: [{key: topology.kubernetes.io/zone, values: [z]}]}]"),
				claimNamed("data", "storageClassName: c"),
			},
			"1 node(s) didn't find available persistent volumes to bind" + unselected,
			"The allowedTopologies of class c let it make no volume here for claim data.",
		},
	} {
		s := running(t, c.manifests...)
		s.after(applying(mounting("p", "data", inZoneB)))
		assert.Equal(t, "0/3 nodes are available: "+c.message, s.unscheduled("p"))
		assert.Equal(t, c.working, inWords(s.cycles("p")[0].Working.Obstacles()[1][0].Reason))
	}
}

func TestADiskPinsItsPodToAZone(t *testing.T) {
	s := running(t, claimNamed("data", ""), mounting("p", "data", ""))
	home := s.pod("p").Spec.NodeName
	s.patch("node/"+home, "{spec: {unschedulable: true}}")
	s.after(model.Command{Delete: "pod/p"})
	s.after(applying(mounting("p", "data", "")))
	assert.Contains(t, s.unscheduled("p"), "1 node(s) were unschedulable, 2 node(s) didn't match PersistentVolume's node affinity.")

	remedy := s.Cluster().Attempt(s.pod("p")).Working.Remedies()[0]
	s.after(*remedy.Changes[0].Command)
	assert.Equal(t, home, s.pod("p").Spec.NodeName)
}

func TestReadWriteOncePodIsForOnePodWhichMayBePreempted(t *testing.T) {
	s := running(t, priorityClass("high", 10), withMode("ReadWriteOncePod", claimNamed("data", "")), mounting("p", "data", ""))
	s.after(applying(mounting("q", "data", "")))
	assert.Equal(t, "0/3 nodes are available: 3 node(s) unavailable due to PersistentVolumeClaim with ReadWriteOncePod access mode already in-use by "+
		"another pod. no new claims to deallocate, preemption: 0/3 nodes are available: 3 No preemption victims found for incoming pod.", s.unscheduled("q"))
	s.after(model.Command{Delete: "pod/p"})
	assert.True(t, isReady(s.pod("q")))
	s.after(applying(mounting("r", "data", "priorityClassName: high,")))
	assert.Nil(t, s.pod("q"))
	assert.True(t, isReady(s.pod("r")))
}

func TestTheSchedulerNeverGivesOneVolumeToTwoClaims(t *testing.T) {
	const local = "storageClassName: local"
	s := running(t, classNamed("local", firstConsumer+", provisioner: kubernetes.io/no-provisioner"),
		volumeNamed("v", "1Gi", local+", local: {path: /x}, "+inZoneA), claimNamed("a", local), claimNamed("b", local))
	assert.Equal(t, []string{"v Available"}, s.volumeRows())
	s.after(applying(mounting("p", "a", ""), mounting("q", "b", "")))
	assert.Equal(t, []string{"v Bound a"}, s.volumeRows())
	assert.Equal(t, "node-1", s.pod("p").Spec.NodeName)
	assert.Contains(t, s.unscheduled("q"), "3 node(s) didn't find available persistent volumes to bind.")
	assert.Empty(t, s.told("scheduler.preBindFailed"))

	s.after(applying(volumeNamed("w", "1Gi", local+", local: {path: /y}, "+inZoneA)))
	assert.True(t, isReady(s.pod("q")))
}

func TestPodsThatShareANewClaimGoToOneNode(t *testing.T) {
	s := running(t, claimNamed("data", ""), mounting("p", "data", ""), mounting("q", "data", ""), mounting("r", "data", ""))
	assert.Len(t, s.podsByNode(), 1)
	assert.Equal(t, map[string]int{"1/1 Running 0": 3}, s.rows())
}

func TestPreBindGivesUpAfterTenMinutes(t *testing.T) {
	s := newStory(t)
	s.fault("stop", "component/"+model.DiskDriver)
	s.after(applying(claimNamed("data", ""), mounting("p", "data", "")))
	assert.Equal(t, []string{"p binding"}, s.queue())
	s.until(func() bool { return s.unscheduled("p") != "" })
	assert.Equal(t, 10*minute, s.now()-s.told("scheduler.selectedNode")[0].At.Time)
	assert.Equal(t, `running PreBind plugin "VolumeBinding": binding volumes: context deadline exceeded`, s.unscheduled("p"))
	assert.Equal(t, v1.PodReasonSchedulerError, condition(s.pod("p"), v1.PodScheduled).Reason)

	s.cure("stop", "component/"+model.DiskDriver)
	s.run(30 * second)
	assert.True(t, isReady(s.pod("p")))
}

func TestAPodWhoseSelectedNodeGoesIsPlacedAgain(t *testing.T) {
	s := newStory(t)
	s.do(applying(claimNamed("data", ""), mounting("p", "data", "")))
	s.run(second)
	selected := s.claim("data").Annotations["volume.kubernetes.io/selected-node"]
	s.after(model.Command{Delete: "node/" + selected})
	require.Len(t, s.told("scheduler.preBindFailed"), 1)
	assert.True(t, isReady(s.pod("p")))
}
