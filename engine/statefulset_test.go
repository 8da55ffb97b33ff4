package engine_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	v1 "k8s.io/api/core/v1"

	"github.com/kubestep/kubestep/engine/model"
)

const dataClaim = "volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}],"

func statefulSetOf(replicas int, extraSpec string) string {
	return setOf("StatefulSet", fmt.Sprintf("replicas: %d, serviceName: web, %s", replicas, extraSpec), "")
}

func (s *story) statefulSet() *appsv1.StatefulSet {
	return listOf[*appsv1.StatefulSet](s.Cluster(), "StatefulSet")[0]
}

// ordinalsAfter does something, lets it play out, and lists what became of the Pods.
func (s *story) ordinalsAfter(act func()) string {
	from := len(s.Steps())
	act()
	s.run(3 * minute)
	return s.podLives(from, func(pod *v1.Pod) string { return pod.Labels[appsv1.PodIndexLabel] })
}

func (s *story) scaleSet(replicas int) func() {
	return func() { s.patch("statefulset/web", fmt.Sprintf("{spec: {replicas: %d}}", replicas)) }
}

func (s *story) revisionNumbers() map[string]int64 {
	numbers := map[string]int64{}
	for _, revision := range listOf[*appsv1.ControllerRevision](s.Cluster(), "ControllerRevision") {
		numbers[revision.Name] = revision.Revision
	}
	return numbers
}

func TestTheStatefulSetTranscript(t *testing.T) {
	s := newStory(t)
	assert.Equal(t, "+0 ready:0 +1 ready:1 +2 ready:2", s.ordinalsAfter(func() { s.do(applying(statefulSetOf(3, dataClaim))) }))
	first, pod := s.statefulSet().Status.UpdateRevision, s.pod("web-1")
	assert.Equal(t, map[string]string{
		"app": "web", "apps.kubernetes.io/pod-index": "1", "controller-revision-hash": first, "statefulset.kubernetes.io/pod-name": "web-1",
	}, pod.Labels)
	assert.Equal(t, []string{"web-1", "web", "data-web-1"}, []string{pod.Spec.Hostname, pod.Spec.Subdomain, pod.Spec.Volumes[0].PersistentVolumeClaim.ClaimName})

	assert.Equal(t, "stop:2 -2 +2 ready:2 stop:1 -1 +1 ready:1 stop:0 -0 +0 ready:0", s.ordinalsAfter(func() { s.setImageOf("statefulset/web", "nginx:1.28") }))
	status := s.statefulSet().Status
	assert.Equal(t, map[string]int64{first: 1, status.CurrentRevision: 2}, s.revisionNumbers())
	assert.Equal(t, []int32{3, 3, 3, 3}, []int32{status.CurrentReplicas, status.UpdatedReplicas, status.ReadyReplicas, status.AvailableReplicas})

	assert.Equal(t, "stop:2 -2 stop:1 -1", s.ordinalsAfter(s.scaleSet(1)))
	assert.Equal(t, "+1 ready:1", s.ordinalsAfter(s.scaleSet(2)))
	assert.Regexp(t, `^stop:0 stop:1 -\d -\d$`, s.ordinalsAfter(func() { s.do(model.Command{Delete: "statefulset/web"}) }))
	assert.Equal(t, []string{"data-web-0", "data-web-1", "data-web-2"}, s.namesOf("PersistentVolumeClaim"))
	assert.Empty(t, s.revisionNumbers())

	create := func(n int) string {
		return fmt.Sprintf("SuccessfulCreate: create Pod web-%d in StatefulSet web successful", n)
	}
	remove := func(n int) string {
		return fmt.Sprintf("SuccessfulDelete: delete Pod web-%d in StatefulSet web successful", n)
	}
	claim := func(n int) string {
		return fmt.Sprintf("SuccessfulCreate: create Claim data-web-%d Pod web-%d in StatefulSet web success", n, n)
	}
	assert.Equal(t, []string{
		claim(0), create(0), claim(1), create(1), claim(2), create(2),
		remove(2), create(2), remove(1), create(1), remove(0), create(0), remove(2), remove(1), create(1),
	}, s.eventsWritten("StatefulSet"))
}

func TestParallelPodsComeAndGoTogetherButUpdateInTurn(t *testing.T) {
	s := newStory(t)
	assert.Regexp(t, `^\+5 \+6 \+7 ready`, s.ordinalsAfter(func() { s.do(applying(statefulSetOf(3, "podManagementPolicy: Parallel, ordinals: {start: 5},"))) }))
	assert.Equal(t, "stop:7 -7 +7 ready:7 stop:6 -6 +6 ready:6 stop:5 -5 +5 ready:5", s.ordinalsAfter(func() { s.setImageOf("statefulset/web", "nginx:1.28") }))
	assert.Regexp(t, `^stop:7 stop:6 -`, s.ordinalsAfter(s.scaleSet(1)))
}

func TestAPartitionKeepsLowerOrdinalsAtTheOldRevision(t *testing.T) {
	s := running(t, statefulSetOf(3, "updateStrategy: {rollingUpdate: {partition: 2}},"))
	assert.Equal(t, "stop:2 -2 +2 ready:2", s.ordinalsAfter(func() { s.setImageOf("statefulset/web", "nginx:1.28") }))
	assert.Equal(t, "stop:0 -0 +0 ready:0", s.ordinalsAfter(func() { s.do(model.Command{Delete: "pod/web-0"}) }))
	assert.Equal(t, []string{"nginx:1.27", "nginx:1.27", "nginx:1.28"}, s.podImages())
	status := s.statefulSet().Status
	assert.Equal(t, []int32{2, 1}, []int32{status.CurrentReplicas, status.UpdatedReplicas})
}

func TestOnDeleteUpdatesOnlyWhatIsDeleted(t *testing.T) {
	s := running(t, statefulSetOf(2, "updateStrategy: {type: OnDelete},"))
	assert.Empty(t, s.ordinalsAfter(func() { s.setImageOf("statefulset/web", "nginx:1.28") }))
	s.ordinalsAfter(func() { s.do(model.Command{Delete: "pod/web-0"}) })
	assert.Equal(t, []string{"nginx:1.28", "nginx:1.27"}, s.podImages())
}

func TestABrokenStatefulSetPodHasToBeDeletedAfterAnUndo(t *testing.T) {
	s := running(t, statefulSetOf(2, "revisionHistoryLimit: 0,"))
	good := s.statefulSet().Status.UpdateRevision
	assert.Equal(t, "stop:1 -1 +1", s.ordinalsAfter(func() { s.setImageOf("statefulset/web", "nginx:nope") }))
	assert.Empty(t, s.ordinalsAfter(func() { s.setImageOf("statefulset/web", "nginx:1.27") }))
	assert.Len(t, s.revisionNumbers(), 2)
	assert.Equal(t, "stop:1 -1 +1 ready:1", s.ordinalsAfter(func() { s.do(model.Command{Delete: "pod/web-1"}) }))
	assert.Equal(t, map[string]int64{good: 3}, s.revisionNumbers())
}

func TestMinReadySecondsSpacesOrdinals(t *testing.T) {
	s := newStory(t)
	s.do(applying(statefulSetOf(2, "minReadySeconds: 20,")))
	s.until(func() bool { return s.pod("web-0") != nil && isReady(s.pod("web-0")) })
	assert.InDelta(t, 19.5, s.until(func() bool { return s.pod("web-1") != nil }).Duration().Seconds(), 0.6)
}

// So they do on Kubernetes 1.34.
func TestAPodDeletedInTheForegroundAndTheClaimThatItOwnsWaitForEachOther(t *testing.T) {
	s := running(t, statefulSetOf(1, dataClaim+"persistentVolumeClaimRetentionPolicy: {whenScaled: Delete},"))
	s.patch("statefulset/web", "{spec: {replicas: 0}}")
	s.until(func() bool { return s.pod("web-0").DeletionTimestamp != nil })
	s.do(model.Command{Delete: "pod/web-0", Cascade: "foreground"})
	s.run(10 * minute)
	assert.Equal(t, []string{"foregroundDeletion"}, s.pod("web-0").Finalizers)
	s.patch("pod/web-0", "{metadata: {finalizers: null}}")
	s.run(minute)
	assert.Empty(t, s.Cluster().List("PersistentVolumeClaim", ""))
}

func TestClaimRetention(t *testing.T) {
	for policy, want := range map[string][2]int{"{}": {3, 3}, "{whenScaled: Delete}": {1, 1}, "{whenDeleted: Delete}": {3, 0}} {
		s := running(t, statefulSetOf(3, dataClaim+"podManagementPolicy: Parallel, persistentVolumeClaimRetentionPolicy: "+policy+","))
		s.ordinalsAfter(func() { s.do(model.Command{Delete: "pod/web-0"}) })
		require.Len(t, slices.DeleteFunc(s.eventsWritten("StatefulSet"), func(e string) bool { return e[25:30] != "Claim" }), 3, policy)
		s.ordinalsAfter(s.scaleSet(1))
		assert.Len(t, s.namesOf("PersistentVolumeClaim"), want[0], policy)
		s.ordinalsAfter(func() { s.do(model.Command{Delete: "statefulset/web"}) })
		assert.Len(t, s.namesOf("PersistentVolumeClaim"), want[1], policy)
	}
}

func TestAnOrphanedStatefulSetIsTakenUpAgain(t *testing.T) {
	s := running(t, statefulSetOf(2, ""), barePod("web-x", nginx))
	assert.Empty(t, s.ordinalsAfter(func() { s.do(model.Command{Delete: "statefulset/web", Cascade: "orphan"}) }))
	assert.Empty(t, s.ordinalsAfter(func() { s.do(applying(statefulSetOf(2, ""))) }))
	assert.EqualValues(t, 2, s.statefulSet().Status.ReadyReplicas)
	assert.Len(t, s.revisionNumbers(), 1)
	assert.Empty(t, s.pod("web-x").OwnerReferences)
}

func TestARelabelledPodBlocksItsOrdinal(t *testing.T) {
	s := running(t, statefulSetOf(1, ""))
	assert.Empty(t, s.ordinalsAfter(func() { s.patch("pod/web-0", "{metadata: {labels: {app: debug}}}") }))
	assert.Contains(t, s.told("workload.refused")[0].Why.Values["error"], `pods "web-0" already exists`)
	s.do(model.Command{Delete: "pod/web-0"})
	s.run(10 * minute)
	assert.Equal(t, "web", s.pod("web-0").Labels["app"])
}

func TestAPodOnALostNodeIsReplacedOnlyOnceItIsKnownToBeGone(t *testing.T) {
	for name, release := range map[string]func(s *story, node string){
		"the node returns":    func(s *story, node string) { s.cure("power-off", node) },
		"the Node is deleted": func(s *story, node string) { s.do(model.Command{Delete: node}) },
		"out of service": func(s *story, node string) {
			s.patch(node, "{spec: {taints: [{key: node.kubernetes.io/out-of-service, value: nodeshutdown, effect: NoExecute}]}}")
		},
	} {
		s := running(t, statefulSetOf(1, ""))
		node := "node/" + s.pod("web-0").Spec.NodeName
		s.fault("power-off", node)
		s.run(20 * minute)
		require.Equal(t, map[string]int{"1/1 Terminating 0": 1}, s.rows())
		assert.Equal(t, "statefulset.waitGone", s.lastSaid())
		assert.Equal(t, "-0 +0 ready:0", s.ordinalsAfter(func() { release(s, node) }), name)
	}
}

func TestHugeWorkloadsStopAtTheObjectLimit(t *testing.T) {
	const most = 1<<31 - 1
	for _, manifest := range []string{
		statefulSetOf(most, "podManagementPolicy: Parallel,"),
		jobOf(fmt.Sprintf("completions: %d, parallelism: 100000, completionMode: Indexed,", most), "Never", "sleep 9999"),
	} {
		setup := threeNodes
		setup.Limits.Objects = 40
		s := newStoryOf(t, setup)
		s.do(applying(manifest))
		s.run(10 * minute)
		assert.NotEmpty(t, s.pods())
		assert.Contains(t, s.told("workload.refused")[0].Why.Values["error"], "at most 40 objects")
	}
}
