package engine_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	v1 "k8s.io/api/core/v1"

	"github.com/kubestep/kubestep/engine/model"
)

// scalings lists the Deployment's events as "revision: from>to".
func (s *story) scalings() []string {
	var lines []string
	for _, event := range s.events("web") {
		parts := regexp.MustCompile(`replica set (\S+) from (\d+) to (\d+)`).FindStringSubmatch(event)
		set, _ := s.Cluster().Get(model.Ref{Kind: "ReplicaSet", Namespace: "default", Name: parts[1]})
		lines = append(lines, fmt.Sprintf("%s: %s>%s", set.GetAnnotations()["deployment.kubernetes.io/revision"], parts[2], parts[3]))
	}
	return lines
}

func (s *story) conditions() []string {
	var lines []string
	for _, c := range s.deployment().Status.Conditions {
		lines = append(lines, fmt.Sprintf("%s=%s %s", c.Type, c.Status, c.Reason))
	}
	return lines
}

func TestTheRelay(t *testing.T) {
	s := running(t, web(1, "", readinessProbe))
	relay := []string{
		"user.createdWorkload", "deployment.firstSet", "replicaset.create", "scheduler.reserved", "scheduler.bound",
		"kubelet.sandbox", "kubelet.pull", "kubelet.startPulled", "kubelet.readinessPassed", "kubelet.ready", "deployment.complete",
	}
	assert.Equal(t, relay, keysOf(s.Steps()))
	chain := keysOf(s.Why(s.told("deployment.complete")[0]))
	slices.Reverse(chain)
	assert.Equal(t, relay[:len(relay)-1], chain)
}

func TestASettledClusterKeepsNoSteps(t *testing.T) {
	s := running(t, web(3, "", readinessProbe))
	kept := len(s.Steps())
	assert.Nil(t, s.Ahead())
	assert.Equal(t, []string{"deployment.apps/web unchanged"}, s.do(applying(web(3, "", readinessProbe))).Lines)
	s.run(30 * minute)
	assert.Len(t, s.Steps(), kept+1)
}

func TestADeletedPodIsReplacedWhileItTerminates(t *testing.T) {
	s := running(t, web(3, "", ""))
	victim := s.pods()[0].Name
	s.do(model.Command{Delete: "pod/" + victim})
	s.until(func() bool { return len(s.pods()) == 4 })
	assert.Equal(t, "1/1 Terminating 0", row(s.pod(victim)))
	s.run(10 * second)
	assert.Nil(t, s.pod(victim))
	assert.Equal(t, map[string]int{"1/1 Running 0": 3}, s.rows())
}

func TestRollingUpdateStaysWithinItsBounds(t *testing.T) {
	s := running(t, web(4, "", readinessProbe))
	s.do(settingWebImage("nginx:1.28"))
	s.until(func() bool {
		live := slices.DeleteFunc(s.pods(), func(pod *v1.Pod) bool { return pod.DeletionTimestamp != nil })
		require.LessOrEqual(t, len(live), 5)
		require.GreaterOrEqual(t, len(slices.DeleteFunc(live, func(pod *v1.Pod) bool { return !isReady(pod) })), 3)
		return len(s.told("deployment.complete")) == 2
	})
	assert.Equal(t, []string{"1: 0>4", "2: 0>1", "1: 4>3", "2: 1>2", "1: 3>2", "2: 2>3", "1: 2>1", "2: 3>4", "1: 1>0"}, s.scalings())
	assert.Equal(t, []string{"Available=True MinimumReplicasAvailable", "Progressing=True NewReplicaSetAvailable"}, s.conditions())
}

func TestAStuckRolloutTimesOutAndIsUndoneByHand(t *testing.T) {
	s := running(t, web(4, "", ""))
	s.do(settingWebImage("nginx:broken"))
	took := s.until(func() bool { return slices.Contains(s.conditions(), "Progressing=False ProgressDeadlineExceeded") })
	assert.InDelta(t, 601, took.Duration().Seconds(), 1)
	status := s.deployment().Status
	assert.Equal(t, []int32{5, 2, 3}, []int32{status.Replicas, status.UpdatedReplicas, status.AvailableReplicas})

	s.do(settingWebImage("nginx:1.27"))
	s.run(minute)
	assert.Equal(t, []string{"3: 0>4", "2: 0>1", "3: 4>3", "2: 1>2", "2: 2>0", "3: 3>4"}, s.scalings())
	assert.Equal(t, map[string]int{"1/1 Running 0": 4}, s.rows())
}

func TestScalingDuringARolloutIsProportional(t *testing.T) {
	s := running(t, web(10, "strategy: {rollingUpdate: {maxSurge: 3, maxUnavailable: 2}},", ""))
	s.do(settingWebImage("nginx:nope"))
	s.run(minute)
	s.patch("deployment/web", "{spec: {replicas: 15}}")
	s.run(minute)
	assert.Subset(t, s.scalings(), []string{"1: 8>11", "2: 5>7"})
	assert.Len(t, s.pods(), 18)
}

// The sizes are those that Kubernetes 1.34 goes through.
func TestAnOldSetThatIsScaledByHandGetsAShareFarPastTheSurge(t *testing.T) {
	s := running(t, web(1, "strategy: {type: Recreate},", ""))
	old := listOf[*appsv1.ReplicaSet](s.Cluster(), "ReplicaSet")[0]
	s.do(settingWebImage("nginx:nope"))
	s.run(minute)
	s.patch("deployment/web", "{spec: {replicas: 4, strategy: {type: RollingUpdate}}}")
	s.run(minute)
	s.patch("replicaset/"+old.Name, "{spec: {replicas: 3}}")
	s.run(second)
	assert.Equal(t, []string{"2: 4>0", "1: 3>15", "1: 15>3", "2: 0>2"}, s.scalings()[4:])
}

func TestRecreateWaitsForTheOldPodsToEnd(t *testing.T) {
	s := running(t, web(2, "strategy: {type: Recreate},", ""))
	s.do(settingWebImage("nginx:1.28"))
	s.until(func() bool { return len(s.told("deployment.newSet")) == 1 })
	for _, pod := range s.pods() {
		assert.Equal(t, v1.PodSucceeded, pod.Status.Phase)
	}
	s.run(minute)
	assert.Equal(t, []string{"1: 0>2", "1: 2>0", "2: 0>2"}, s.scalings())
}

func TestOldRevisionsArePruned(t *testing.T) {
	s := running(t, web(1, "revisionHistoryLimit: 1,", ""))
	for _, image := range []string{"nginx:1.25", "nginx:1.26", "nginx:1.28"} {
		s.do(settingWebImage(image))
		s.run(minute)
	}
	assert.Len(t, s.Cluster().List("ReplicaSet", ""), 2)
}

func TestScaleDownTakesTheUnreadyPodFirst(t *testing.T) {
	s := running(t, web(3, "", readinessProbe))
	sick := s.pods()[1].Name
	s.fault("fail-readiness", "pod/"+sick)
	s.run(minute)
	s.patch("deployment/web", "{spec: {replicas: 2}}")
	s.run(minute)
	assert.Nil(t, s.pod(sick))
	assert.Empty(t, s.Cluster().ActiveFaults(), "a fault ends with its Pod")
}

func TestAdoptionAndRelease(t *testing.T) {
	s := running(t, barePod("early", nginx), strings.Replace(web(2, "", ""), "Deployment", "ReplicaSet", 1))
	assert.Len(t, s.pods(), 2)
	assert.Equal(t, "web", s.pod("early").OwnerReferences[0].Name)
	s.patch("pod/early", "{metadata: {labels: {app: debug}}}")
	s.run(minute)
	assert.Empty(t, s.pod("early").OwnerReferences)
	assert.Equal(t, map[string]int{"1/1 Running 0": 3}, s.rows())
}

func TestCascades(t *testing.T) {
	for cascade, want := range map[string][]string{
		"background": {"Deployment", "ReplicaSet", "Pod"},
		"foreground": {"Pod", "ReplicaSet", "Deployment"},
		"orphan":     {"Deployment"},
	} {
		t.Run(cascade, func(t *testing.T) {
			s := running(t, web(2, "", ""))
			s.do(model.Command{Delete: "deployment/web", Cascade: cascade})
			s.run(minute)
			var removed []string
			for _, step := range s.Steps() {
				for _, change := range step.Changes {
					if change.After == nil {
						removed = append(removed, change.Ref.Kind)
					}
				}
			}
			assert.Equal(t, want, slices.Compact(removed))
		})
	}
}

func TestAStoppedControllerActsOnTheEndStateOnly(t *testing.T) {
	s := running(t, web(1, "", ""))
	s.fault("stop", "component/deployment")
	for _, replicas := range []int{9, 0, 2} {
		s.patch("deployment/web", fmt.Sprintf("{spec: {replicas: %d}}", replicas))
		s.run(minute)
	}
	s.cure("stop", "component/deployment")
	s.run(minute)
	assert.Equal(t, []string{"1: 0>1", "1: 1>2"}, s.scalings())
}

func TestAPendingPodIsBoundWhenRoomIsMade(t *testing.T) {
	s := running(t, web(4, "", `resources: {requests: {cpu: "3"}},`))
	pending := s.pods()[slices.IndexFunc(s.pods(), func(pod *v1.Pod) bool { return pod.Spec.NodeName == "" })].Name
	assert.Equal(t, []string{"FailedScheduling: 0/3 nodes are available: 3 Insufficient cpu. no new claims to deallocate, " +
		"preemption: 0/3 nodes are available: 3 No preemption victims found for incoming pod."}, s.events(pending))
	s.do(applying("{apiVersion: v1, kind: Node, metadata: {name: node-4}}"))
	s.run(20 * second)
	assert.Equal(t, "node-4", s.pod(pending).Spec.NodeName)
	assert.Equal(t, map[string]int{"1/1 Running 0": 4}, s.rows())
}

func TestTooManyReplicasAreRefusedAndSaidSo(t *testing.T) {
	setup := threeNodes
	setup.Limits.Objects = 30
	s := newStoryOf(t, setup)
	s.do(applying(web(1_000_000, "", "")))
	s.run(model.Hour)
	assert.Less(t, len(s.pods()), 30)
	assert.Contains(t, s.conditions(), "ReplicaFailure=True FailedCreate")
	assert.Contains(t, listOf[*appsv1.ReplicaSet](s.Cluster(), "ReplicaSet")[0].Status.Conditions[0].Message, "at most 30 objects")
}

func TestADeletedReplicaSetLeavesNoTimer(t *testing.T) {
	s := running(t, web(1, "minReadySeconds: 300,", ""))
	waits := func() bool {
		return slices.ContainsFunc(s.Cluster().Waits(), func(wait model.Wait) bool { return wait.Subject.Kind == "ReplicaSet" })
	}
	require.True(t, waits())
	s.do(model.Command{Delete: "deployment/web"})
	s.run(second)
	assert.False(t, waits())
}
