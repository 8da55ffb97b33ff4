package engine_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	v1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/labels"
	"pgregory.net/rapid"

	"github.com/kubestep/kubestep/engine"
	"github.com/kubestep/kubestep/engine/model"
)

var (
	storagePods   = []string{"s1", "s2", "s3"}
	storageActors = []string{model.VolumeController, model.AttachDetach, model.DiskDriver, model.EndpointSlices, model.StorageProtection, model.Scheduler}
)

func randomStorage(t *rapid.T, c *engine.Cluster) model.Command {
	claim := pick(t, "claim", "a", "b")
	switch pick(t, "storage", "pod", "pod", "pod", "claim", "volume", "service", "delete", "resize", "stop") {
	case "pod":
		pod := mounting(pick(t, "name", storagePods...), claim, pick(t, "place", "", "", "nodeName: node-1,", "nodeName: node-2,"))
		if _, exists := c.Get(model.Ref{Kind: "PersistentVolumeClaim", Namespace: "default", Name: claim}); !exists {
			return applying(claimNamed(claim, ""), pod)
		}
		return applying(pod)
	case "claim":
		return applying(classNamed("now", ownDriver+", allowVolumeExpansion: true"), withMode(pick(t, "mode", "ReadWriteOnce", "ReadWriteOncePod"),
			claimNamed(claim, pick(t, "class", "", "storageClassName: now", classless, "volumeName: v"))))
	case "volume":
		name := pick(t, "volume", "v", "w")
		return applying(volumeNamed(name, "1Gi", pick(t, "class", "", "storageClassName: standard,")+pick(t, "source",
			onHost+", persistentVolumeReclaimPolicy: Recycle", "csi: {driver: x.io, volumeHandle: "+name+"}", inZoneA+", csi: {driver: x.io, volumeHandle: "+name+"}")))
	case "service":
		return applying(serviceOfWeb(pick(t, "ports", port80, "ports: [{port: 80, targetPort: http}]")))
	case "delete":
		return model.Command{Delete: anyOf(t, c, pick(t, "kind", "PersistentVolumeClaim", "PersistentVolume", "VolumeAttachment", "EndpointSlice", "Endpoints"))}
	case "resize":
		return model.Command{Target: "pvc/" + claim, Patch: asJSON("{spec: {resources: {requests: {storage: 2Gi}}}}")}
	}
	return model.Command{Fault: "stop", Target: "component/" + pick(t, "actor", storageActors...)}
}

func touches(step *model.Step, kind string) bool {
	return slices.ContainsFunc(step.Changes, func(change model.Change) bool { return change.Ref.Kind == kind })
}

func disksAreOnOneNode(c *engine.Cluster, step *model.Step, _ uint64) bool {
	return !touches(step, "VolumeAttachment") || allDiffer(listOf[*storagev1.VolumeAttachment](c, "VolumeAttachment"),
		func(a *storagev1.VolumeAttachment) string { return *a.Spec.Source.PersistentVolumeName })
}

func volumesHaveOneClaim(c *engine.Cluster, step *model.Step, _ uint64) bool {
	unbound := func(claim *v1.PersistentVolumeClaim) bool { return claim.Status.Phase != v1.ClaimBound }
	return !touches(step, "PersistentVolumeClaim") || allDiffer(slices.DeleteFunc(listOf[*v1.PersistentVolumeClaim](c, "PersistentVolumeClaim"), unbound),
		func(claim *v1.PersistentVolumeClaim) string { return claim.Spec.VolumeName })
}

func allDiffer[T any](items []T, key func(T) string) bool {
	seen := map[string]bool{}
	for _, item := range items {
		seen[key(item)] = true
	}
	return len(seen) == len(items)
}

// endpointsAtRest checks that the slices list just the Pods that the Service selects.
func endpointsAtRest(t *rapid.T, s *story) {
	wanted, listed := map[string]bool{}, map[string]bool{}
	for _, service := range listOf[*v1.Service](s.Cluster(), "Service") {
		for _, pod := range s.pods() {
			if service.Spec.Selector != nil && pod.Status.PodIP != "" && !hasEnded(pod) && labels.SelectorFromSet(service.Spec.Selector).Matches(labels.Set(pod.Labels)) {
				wanted[pod.Name+pod.Status.PodIP] = isReady(pod)
			}
		}
	}
	for _, slice := range s.endpointSlices() {
		for _, endpoint := range slice.Endpoints {
			listed[endpoint.TargetRef.Name+endpoint.Addresses[0]] = *endpoint.Conditions.Ready
		}
	}
	require.Equal(t, wanted, listed)
}

// storageAtRest checks that nothing is left held once no Pod has a claim.
func storageAtRest(t *rapid.T, s *story) {
	require.Empty(t, s.Cluster().List("VolumeAttachment", ""))
	for _, node := range listOf[*v1.Node](s.Cluster(), "Node") {
		require.Empty(t, node.Status.VolumesAttached, node.Name)
		require.Empty(t, node.Status.VolumesInUse, node.Name)
	}
	for _, claim := range listOf[*v1.PersistentVolumeClaim](s.Cluster(), "PersistentVolumeClaim") {
		require.Nil(t, claim.DeletionTimestamp, claim.Name)
	}
	for _, pv := range s.volumes() {
		require.NotEqual(t, v1.VolumePending, pv.Status.Phase, pv.Name)
		if strings.HasPrefix(pv.Name, "pvc-") || pv.Status.Phase == v1.VolumeBound {
			require.Equal(t, pv.Name, s.claim(pv.Spec.ClaimRef.Name).Spec.VolumeName)
		}
	}
}

// TestRandomStorage also holds that a disk which Pods wait for does not lie idle.
func TestRandomStorage(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := newStory(t)
		for range rapid.IntRange(5, 25).Draw(t, "moves") {
			move := pick(t, "move", randomStorage, randomStorage, randomStorage, randomStorage, randomFault, func(t *rapid.T, c *engine.Cluster) model.Command {
				return model.Command{Delete: anyOf(t, c, pick(t, "kind", "Pod", "Pod", "Node")), GracePeriodSeconds: pick(t, "grace", nil, new(int64))}
			})
			_, _ = s.Apply(move(t, s.Cluster()), nil) // a refusal is as good a move as any
			runChecked(t, s, pick(t, "wait", 0, 7, second, 4*second, 20*second, 70*second))
		}
		_, _ = s.Apply(model.Command{Cure: model.CureAll}, nil) // there may be nothing to cure
		runChecked(t, s, 12*minute)
		endpointsAtRest(t, s)
		for _, a := range listOf[*storagev1.VolumeAttachment](s.Cluster(), "VolumeAttachment") {
			require.True(t, a.Status.Attached || a.Status.AttachError != nil, a.Name)
			require.NotZero(t, s.podsByNode()[a.Spec.NodeName], a.Name)
		}
		for _, pod := range s.pods() {
			if pod.Spec.NodeName == "" && s.unscheduled(pod.Name) != "" {
				require.Negative(t, s.Cluster().Attempt(pod).Chosen, "%s fits, and has not been placed", pod.Name)
			}
			s.do(model.Command{Delete: "pod/" + pod.Name})
		}
		runChecked(t, s, 8*minute)
		storageAtRest(t, s)
	})
}
