package engine_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubestep/kubestep/engine/model"
)

// attachedToNode1 has Pod p on node-1, with a disk that every node can reach.
func attachedToNode1(t *testing.T) *story {
	s := running(t, volumeNamed("v", "1Gi", "csi: {driver: disk.x.io, volumeHandle: h1}"), claimNamed("data", classless), mounting("p", "data", "nodeName: node-1,"))
	require.True(t, isReady(s.pod("p")))
	return s
}

func TestASecondNodeGetsTheMultiAttachError(t *testing.T) {
	s := attachedToNode1(t)
	s.after(applying(mounting("beside", "data", "nodeName: node-1,"), mounting("q", "data", "nodeName: node-2,")))
	assert.True(t, isReady(s.pod("beside")))
	assert.Equal(t, "0/1 ContainerCreating 0", row(s.pod("q")))
	assert.Equal(t, []string{`FailedAttachVolume: Multi-Attach error for volume "v" Volume is already used by pod(s) beside, p`}, s.events("q"))

	s.do(model.Command{Delete: "pod/beside"})
	s.after(model.Command{Delete: "pod/p"})
	assert.Equal(t, `SuccessfulAttachVolume: AttachVolume.Attach succeeded for volume "v" `, s.events("q")[1])
	assert.True(t, isReady(s.pod("q")))
	assert.Empty(t, s.node("node-1").Status.VolumesAttached)
	assert.Empty(t, s.node("node-1").Status.VolumesInUse)
}

func TestASharedVolumeServesManyNodes(t *testing.T) {
	s := running(t, classNamed("files", ownDriver+", parameters: {type: shared}"), withMode("ReadWriteMany", claimNamed("data", "storageClassName: files")),
		mounting("p", "data", "nodeName: node-1,"), mounting("q", "data", "nodeName: node-2,"))
	assert.Equal(t, map[string]int{"1/1 Running 0": 2}, s.rows())
}

func TestADiskIsNotAttachedOutsideItsZone(t *testing.T) {
	s := running(t, volumeNamed("v", "1Gi", "csi: {driver: disk.x.io, volumeHandle: h1}, "+inZoneA), claimNamed("data", classless))
	s.after(applying(mounting("p", "data", "nodeName: node-2,"), mounting("q", "data", "nodeName: node-2,")))
	assert.Equal(t, []string{"FailedAttachVolume"}, s.reasons("p"))
	assert.Equal(t, map[string]int{"0/1 ContainerCreating 0": 2}, s.rows())
}

func TestADiskLeavesADeadNode(t *testing.T) {
	const outOfService = "{spec: {taints: [{key: node.kubernetes.io/out-of-service, value: nodeshutdown, effect: NoExecute}]}}"
	for key, c := range map[string]struct {
		then  func(s *story)
		takes model.Time
	}{
		"detach.forced":       {func(s *story) { s.do(model.Command{Delete: "node/node-1"}) }, 6 * minute},
		"detach.outOfService": {func(s *story) { s.patch("node/node-1", outOfService) }, 30 * second},
		"detach.unmounted":    {func(s *story) { s.cure("power-off", "node/node-1") }, 35 * second},
	} {
		s := attachedToNode1(t)
		s.fault("power-off", "node/node-1")
		s.run(minute)
		since := s.now()
		s.do(model.Command{Delete: "pod/p", GracePeriodSeconds: new(int64)})
		s.after(applying(mounting("q", "data", "nodeName: node-2,")))
		assert.Equal(t, []string{`FailedAttachVolume: Multi-Attach error for volume "v" ` +
			"Volume is already exclusively attached to one node and can't be attached to another"}, s.events("q"))
		c.then(s)
		s.until(func() bool { return isReady(s.pod("q")) })
		require.Len(t, s.told(key), 1)
		assert.InDelta(t, int64(c.takes), int64(s.told(key)[0].At.Time-since), 100, key)
	}
}

func TestAnEvictedPodKeepsItsDiskOnASilentNode(t *testing.T) {
	s := attachedToNode1(t)
	s.fault("power-off", "node/node-1")
	s.after(applying(mounting("q", "data", "nodeName: node-2,")))
	s.run(30 * minute)
	assert.NotNil(t, s.pod("p").DeletionTimestamp)
	assert.Equal(t, "0/1 ContainerCreating 0", row(s.pod("q")))

	s.patch("node/node-1", "{spec: {taints: [{key: node.kubernetes.io/out-of-service, effect: NoExecute}]}}")
	s.run(minute)
	assert.Nil(t, s.pod("p"))
	assert.True(t, isReady(s.pod("q")))
}

func TestAFailedAttachmentIsTriedAgainWhenItsNodeChanges(t *testing.T) {
	s := running(t, volumeNamed("v", "1Gi", "csi: {driver: disk.x.io, volumeHandle: h1}, "+inZoneA), claimNamed("data", classless))
	s.after(applying(mounting("p", "data", "nodeName: node-2,")))
	s.after(model.Command{Target: "node/node-2", Patch: asJSON("{metadata: {labels: {topology.kubernetes.io/zone: zone-a}}}")})
	assert.True(t, isReady(s.pod("p")))
}

func TestAnAttachmentDeletedByHandLeavesItsNodesList(t *testing.T) {
	s := running(t, claimNamed("data", ""), mounting("p", "data", ""))
	node := s.pod("p").Spec.NodeName
	assert.Len(t, s.node(node).Status.VolumesAttached, 1)
	s.do(model.Command{Delete: "volumeattachment/" + s.Cluster().List("VolumeAttachment", "")[0].GetName()})
	s.after(model.Command{Delete: "pod/p", GracePeriodSeconds: new(int64)})
	assert.Empty(t, s.node(node).Status.VolumesAttached)
}

func TestADiskIsAttachedBeforeItsMountCanFail(t *testing.T) {
	s := running(t, volumeNamed("v", "1Gi", "csi: {driver: disk.x.io, volumeHandle: h1}"), claimNamed("data", classless))
	s.fault("break-mounts", "node/node-1")
	s.after(applying(mounting("p", "data", "nodeName: node-1, automountServiceAccountToken: false,")))
	assert.Equal(t, []string{"SuccessfulAttachVolume", "FailedMount"}, s.reasons("p"))
	assert.Contains(t, s.progress().Obstacle.Message, "mount failed")

	s.cure("break-mounts", "node/node-1")
	s.run(3 * minute)
	assert.True(t, isReady(s.pod("p")))
}
