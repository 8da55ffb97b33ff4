package engine_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	v1 "k8s.io/api/core/v1"

	"github.com/kubestep/kubestep/engine/model"
)

// The texts of events that the controller manager and the scheduler write are those of a real control plane.

const (
	ownDriver     = "provisioner: disk.csi.kubestep"
	firstConsumer = "volumeBindingMode: WaitForFirstConsumer"
	inZoneA       = "nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: topology.kubernetes.io/zone, operator: In, values: [zone-a]}]}]}}"
	onHost        = "hostPath: {path: /x}"
	classless     = `storageClassName: ""`
)

func classNamed(name, rest string) string {
	return fmt.Sprintf("{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: %s}, %s}", name, rest)
}

func claimNamed(name, spec string) string {
	return fmt.Sprintf("{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: %s}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}, %s}}", name, spec)
}

func volumeNamed(name, size, spec string) string {
	return fmt.Sprintf("{apiVersion: v1, kind: PersistentVolume, metadata: {name: %s}, spec: {accessModes: [ReadWriteOnce], capacity: {storage: %s}, %s}}", name, size, spec)
}

func withMode(mode, manifest string) string {
	return strings.Replace(manifest, "ReadWriteOnce", mode, 1)
}

// mounting is a Pod with a claim at /data.
func mounting(name, claim, spec string) string {
	return barePod(name, spec+" volumes: [{name: d, persistentVolumeClaim: {claimName: "+claim+"}}], containers: [{name: c, image: redis, volumeMounts: [{name: d, mountPath: /data}]}]")
}

func (s *story) claim(name string) *v1.PersistentVolumeClaim {
	object, _ := s.Cluster().Get(model.Ref{Kind: "PersistentVolumeClaim", Namespace: "default", Name: name})
	claim, _ := object.(*v1.PersistentVolumeClaim)
	return claim
}

func (s *story) volumes() []*v1.PersistentVolume {
	return listOf[*v1.PersistentVolume](s.Cluster(), "PersistentVolume")
}

// volumeRows has the name, phase and claim of each volume.
func (s *story) volumeRows() (rows []string) {
	for _, pv := range s.volumes() {
		row := pv.Name + " " + string(pv.Status.Phase)
		if pv.Spec.ClaimRef != nil {
			row += " " + pv.Spec.ClaimRef.Name
		}
		rows = append(rows, row)
	}
	return rows
}

func (s *story) reasons(name string) (reasons []string) {
	for _, line := range s.events(name) {
		reason, _, _ := strings.Cut(line, ":")
		reasons = append(reasons, reason)
	}
	return reasons
}

// after gives a command and lets half a minute pass.
func (s *story) after(command model.Command) {
	s.do(command)
	s.run(30 * second)
}

func TestAClaimWaitsForItsFirstConsumer(t *testing.T) {
	s := running(t, claimNamed("data", ""))
	assert.Equal(t, []string{"WaitForFirstConsumer: waiting for first consumer to be created before binding"}, s.events("data"))
	assert.Empty(t, s.volumes())

	earlier := len(s.Steps())
	s.after(applying(mounting("p", "data", "nodeSelector: {topology.kubernetes.io/zone: zone-b},")))
	assert.Equal(t, []string{
		"scheduler.reserved", "scheduler.selectedNode", "volume.handedOver", "disk.createdForNode", "volume.bound", "scheduler.bound",
		"attach.requested", "kubelet.mountAwaited", "disk.attached", "kubelet.mount",
	}, keysOf(s.Steps()[earlier:])[1:11])
	assert.Equal(t, []string{"WaitForFirstConsumer", "ExternalProvisioning", "Provisioning", "ProvisioningSucceeded"}, s.reasons("data"))
	assert.Equal(t, []string{"Scheduled", "SuccessfulAttachVolume", "Pulling"}, s.reasons("p")[:3])
	assert.Equal(t, "1/1 Running 0", row(s.pod("p")))

	pv, status := s.volumes()[0], s.node("node-2").Status
	assert.Equal(t, "pvc-"+string(s.claim("data").UID), pv.Name)
	assert.Equal(t, []string{"zone-b"}, pv.Spec.NodeAffinity.Required.NodeSelectorTerms[0].MatchExpressions[0].Values)
	assert.Equal(t, []v1.UniqueVolumeName{v1.UniqueVolumeName("kubernetes.io/csi/disk.csi.kubestep^" + pv.Name)}, status.VolumesInUse)
	assert.Equal(t, []v1.AttachedVolume{{Name: status.VolumesInUse[0]}}, status.VolumesAttached)
}

func TestAnImmediateClaimGetsItsDiskWithoutAPod(t *testing.T) {
	s := running(t, classNamed("now", ownDriver+", allowedTopologies: [{matchLabelExpressions: [{key: topology.kubernetes.io/zone, values: [zone-c]}]}]"),
		claimNamed("data", "storageClassName: now"))
	assert.Equal(t, v1.ClaimBound, s.claim("data").Status.Phase)
	s.after(applying(mounting("p", "data", "")))
	assert.Equal(t, "node-3", s.pod("p").Spec.NodeName)
}

func TestStaticVolumesAreBoundAndReleased(t *testing.T) {
	s := running(t, volumeNamed("big", "5Gi", onHost), volumeNamed("fits", "2Gi", onHost), volumeNamed("small", "1Mi", onHost),
		withMode("ReadWriteOnce, ReadWriteMany", volumeNamed("able", "1Gi", onHost)), volumeNamed("other", "1Gi", "storageClassName: other, "+onHost))
	s.after(applying(claimNamed("data", classless), mounting("p", "data", "")))
	assert.Equal(t, []string{"able Available", "big Available", "fits Bound data", "other Available", "small Available"}, s.volumeRows())
	assert.Equal(t, "2Gi", s.claim("data").Status.Capacity.Storage().String())
	assert.Equal(t, "FailedScheduling: 0/3 nodes are available: pod has unbound immediate PersistentVolumeClaims. not found", s.events("p")[0])
	assert.Equal(t, "Scheduled", s.reasons("p")[1])
	assert.Empty(t, s.Cluster().List("VolumeAttachment", ""))

	s.do(model.Command{Delete: "pod/p"})
	s.after(model.Command{Delete: "pvc/data"})
	s.after(applying(claimNamed("data", classless+", volumeName: fits")))
	assert.Contains(t, s.volumeRows(), "fits Released data")
	assert.Contains(t, s.events("data"), `FailedBinding: volume "fits" already bound to a different claim.`)
	s.after(model.Command{Target: "pv/fits", Patch: asJSON("{spec: {claimRef: null}}")})
	assert.Contains(t, s.volumeRows(), "fits Bound data")
}

func TestAWaitingClaimFindsANewVolumeAtTheNextResync(t *testing.T) {
	s := running(t, claimNamed("data", classless))
	s.run(second)
	s.do(applying(volumeNamed("late", "1Gi", onHost)))
	assert.Equal(t, 14*second, s.until(func() bool { return s.claim("data").Status.Phase == v1.ClaimBound }))
}

func TestAClaimWithoutAClassGetsALaterDefault(t *testing.T) {
	s := newStory(t)
	s.do(model.Command{Delete: "sc/standard"})
	s.after(applying(claimNamed("data", "")))
	s.after(applying(classNamed(`now, annotations: {storageclass.kubernetes.io/is-default-class: "true"}`, ownDriver)))
	assert.Equal(t, "now", *s.claim("data").Spec.StorageClassName)
	assert.Equal(t, v1.ClaimBound, s.claim("data").Status.Phase)
}

func TestAPendingClaimSaysWhy(t *testing.T) {
	for _, c := range []struct{ claim, other, event string }{
		{claimNamed("data", classless), "", "FailedBinding: no persistent volumes available for this claim and no storage class is set"},
		{claimNamed("data", "storageClassName: nope"), "", `ProvisioningFailed: storageclass.storage.k8s.io "nope" not found`},
		{
			claimNamed("data", "storageClassName: c"), classNamed("c", "provisioner: kubernetes.io/no-provisioner"),
			"ProvisioningFailed: no volume plugin matched name: kubernetes.io/no-provisioner",
		},
		{
			claimNamed("data", "storageClassName: c"), classNamed("c", "provisioner: kubernetes.io/azure-disk"),
			"ExternalProvisioning: Waiting for a volume to be created either by the external provisioner 'disk.csi.azure.com' or manually by the " +
				"system administrator. If volume creation is delayed, please verify that the provisioner is running and correctly registered.",
		},
		{
			claimNamed("data", "volumeName: small"), volumeNamed("small", "1Mi", onHost),
			`VolumeMismatch: Cannot bind to requested volume "small": requested PV is too small`,
		},
		{
			withMode("ReadWriteMany", claimNamed("data", "storageClassName: c")), classNamed("c", ownDriver),
			`ProvisioningFailed: failed to provision volume with StorageClass "c": rpc error: code = InvalidArgument desc = ` +
				"a disk cannot be ReadWriteMany; use a StorageClass with the parameter type: shared",
		},
	} {
		s := running(t, slices.DeleteFunc([]string{c.other, c.claim}, func(manifest string) bool { return manifest == "" })...)
		assert.Contains(t, s.events("data"), c.event)
		assert.Equal(t, v1.ClaimPending, s.claim("data").Status.Phase)
	}
}

func TestEachReclaimPolicy(t *testing.T) {
	const nfs = "nfs: {server: x, path: /x}"
	for _, c := range []struct{ policy, source, row, event string }{
		{"Retain", onHost, "v Released data", ""},
		{"Recycle", nfs, "v Available", "VolumeRecycled: Volume recycled"},
		{"Delete", "hostPath: {path: /tmp/x}", "", ""},
		{"Delete", onHost, "v Failed data", "VolumeFailedDelete: host_path deleter only supports /tmp/.+ but received provided /x"},
		{"Delete", nfs, "v Failed data", `VolumeFailedDelete: error getting deleter volume plugin for volume "v": no deletable volume plugin matched`},
	} {
		s := running(t, volumeNamed("v", "1Gi", "persistentVolumeReclaimPolicy: "+c.policy+", "+c.source), claimNamed("data", classless))
		s.after(model.Command{Delete: "pvc/data"})
		assert.Equal(t, c.row, strings.Join(s.volumeRows(), ""))
		assert.Equal(t, c.event, strings.Join(s.events("v"), ""))
	}
}

func TestAProvisionedDiskGoesWithItsClaimUnlessRetained(t *testing.T) {
	for policy, left := range map[string]int{"Delete": 0, "Retain": 1} {
		s := running(t, claimNamed("data", ""), mounting("p", "data", ""))
		s.patch("pv/"+s.volumes()[0].Name, "{spec: {persistentVolumeReclaimPolicy: "+policy+"}}")
		s.after(model.Command{Delete: "pvc/data"})
		require.NotNil(t, s.claim("data"))
		s.after(model.Command{Delete: "pod/p"})
		assert.Nil(t, s.claim("data"))
		assert.Len(t, s.volumes(), left)
		assert.Empty(t, s.Cluster().List("VolumeAttachment", ""))
	}
}

func TestAVolumeDeletedBeforeItsClaimStillLosesItsDisk(t *testing.T) {
	s := running(t, classNamed("now", ownDriver), claimNamed("data", "storageClassName: now"))
	s.after(model.Command{Delete: "pv/" + s.volumes()[0].Name})
	require.Len(t, s.volumes(), 1)
	s.after(model.Command{Delete: "pvc/data"})
	assert.Empty(t, s.volumes())
	assert.Len(t, s.told("disk.deleted"), 1)
}

func TestAClaimWhoseVolumeIsForcedOutIsLost(t *testing.T) {
	s := running(t, volumeNamed("v", "1Gi", onHost), claimNamed("data", classless))
	s.do(model.Command{Delete: "pv/v"})
	s.after(model.Command{Target: "pv/v", Patch: asJSON("{metadata: {finalizers: null}}")})
	assert.Equal(t, []string{"ClaimLost: Bound claim has lost its PersistentVolume. Data on the volume is lost!"}, s.events("data"))
	s.after(applying(mounting("p", "data", "")))
	assert.Equal(t, `0/3 nodes are available: persistentvolumeclaim "data" bound to non-existent persistentvolume "v". not found`, s.unscheduled("p"))
}

func TestAnEphemeralVolumeLivesAsLongAsItsPod(t *testing.T) {
	s := running(t, barePod("p", `containers: [{name: c, image: redis, volumeMounts: [{name: d, mountPath: /data}]}],
		volumes: [{name: d, ephemeral: {volumeClaimTemplate: {spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}}}]`))
	assert.Equal(t, `FailedScheduling: 0/3 nodes are available: waiting for ephemeral volume controller to create the persistentvolumeclaim "p-d". not found`, s.events("p")[0])
	assert.Equal(t, "1/1 Running 0", row(s.pod("p")))
	s.after(model.Command{Delete: "pod/p"})
	assert.Nil(t, s.claim("p-d"))
	assert.Empty(t, s.volumes())
}

func TestAFileSystemGrowsOnlyWhereItIsMounted(t *testing.T) {
	s := running(t, classNamed("now", ownDriver+", allowVolumeExpansion: true"), claimNamed("data", "storageClassName: now"))
	sizes := func() string {
		return s.volumes()[0].Spec.Capacity.Storage().String() + " " + s.claim("data").Status.Capacity.Storage().String()
	}
	s.after(model.Command{Target: "pvc/data", Patch: asJSON("{spec: {resources: {requests: {storage: 2Gi}}}}")})
	assert.Equal(t, "2Gi 1Gi", sizes())
	assert.Equal(t, v1.PersistentVolumeClaimFileSystemResizePending, s.claim("data").Status.Conditions[0].Type)
	s.after(applying(mounting("p", "data", "")))
	assert.Equal(t, "2Gi 2Gi", sizes())
	assert.Equal(t, []string{"ExternalExpanding", "Resizing", "FileSystemResizeRequired", "FileSystemResizeSuccessful"}, s.reasons("data")[3:])

	s.after(model.Command{Target: "pvc/data", Patch: asJSON("{spec: {resources: {requests: {storage: 3Gi}}}}")})
	assert.Equal(t, "3Gi 3Gi", sizes())
	assert.Empty(t, s.claim("data").Status.Conditions)
}

// signing is a Pod that adds its name to a file on the claim, and prints the file.
func signing(name, claim, spec string) string {
	return strings.Replace(mounting(name, claim, spec+"terminationGracePeriodSeconds: 1,"), "image: redis",
		`image: busybox, command: [sh, -c, "hostname >> /data/names; cat /data/names; sleep 3600"]`, 1)
}

func (s *story) signatures(pod string) (names []string) {
	log, _ := s.Cluster().Log(s.pod(pod), "c", false, 0)
	for _, line := range log.Lines {
		names = append(names, line.Text)
	}
	return names
}

func TestFilesLastAsLongAsTheirDisk(t *testing.T) {
	s := running(t, claimNamed("data", ""), claimNamed("other", ""), signing("p", "data", "nodeSelector: {topology.kubernetes.io/zone: zone-a},"))
	s.after(model.Command{Delete: "pod/p"})
	s.after(applying("{apiVersion: v1, kind: Node, metadata: {name: twin, labels: {topology.kubernetes.io/zone: zone-a}}}"))
	s.after(applying(signing("q", "data", "nodeName: twin,"), signing("apart", "other", "")))
	assert.Equal(t, []string{"p", "q"}, s.signatures("q"))
	assert.Equal(t, []string{"apart"}, s.signatures("apart"))

	handle := s.claim("data").Spec.VolumeName
	s.do(model.Command{Delete: "pod/q"})
	s.after(model.Command{Delete: "pvc/data"})
	s.after(applying(volumeNamed("v", "1Gi", "csi: {driver: disk.csi.kubestep, volumeHandle: "+handle+"}"), claimNamed("data", classless), signing("r", "data", "")))
	assert.Equal(t, []string{"r"}, s.signatures("r"), "the policy was Delete")

	for _, target := range []string{"pod/r", "pvc/data", "pv/v"} {
		s.after(model.Command{Delete: target})
	}
	s.after(applying(volumeNamed("w", "1Gi", "csi: {driver: disk.csi.kubestep, volumeHandle: "+handle+"}"), claimNamed("data", classless), signing("s", "data", "")))
	assert.Equal(t, []string{"r", "s"}, s.signatures("s"), "the policy was Retain")
}

func TestEachOrdinalWaitsOnceForItsVolume(t *testing.T) {
	s := running(t, volumeNamed("disk-a", "1Gi", onHost), volumeNamed("disk-b", "1Gi", onHost), volumeNamed("disk-c", "1Gi", onHost))
	s.do(model.Command{Delete: "sc/standard"})
	s.after(applying(`{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: web}, spec: {replicas: 3, selector: {matchLabels: {app: web}},
		volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}],
		template: {metadata: {labels: {app: web}}, spec: {containers: [{name: c, image: redis, volumeMounts: [{name: data, mountPath: /data}]}]}}}}`))
	for _, pod := range []string{"web-0", "web-1", "web-2"} {
		assert.Equal(t, []string{"FailedScheduling", "Scheduled"}, s.reasons(pod)[:2])
		assert.Len(t, s.cycles(pod), 2)
	}
	s.after(model.Command{Delete: "statefulset/web"})
	s.after(model.Command{Delete: "pvc/data-web-2"})
	assert.Equal(t, []string{"disk-a Bound data-web-0", "disk-b Bound data-web-1", "disk-c Released data-web-2"}, s.volumeRows())
}
