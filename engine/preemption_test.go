package engine_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	v1 "k8s.io/api/core/v1"

	"github.com/kubestep/kubestep/engine/model"
)

// stubborn is a Pod of low priority that takes its whole grace period to stop.
func stubborn(name string, grace int) string {
	manifest := asking(name, "2", fmt.Sprintf("priorityClassName: low, terminationGracePeriodSeconds: %d,", grace))
	return strings.Replace(manifest, `image: "nginx:1.27"`, "image: busybox, command: [sleep, infinity]", 1)
}

// The texts are those of kube-scheduler 1.34.3 in the same story.
func TestAPreemptorWaitsOutItsVictimsGracePeriods(t *testing.T) {
	s := oneNode(t, stubborn("quick", 5), stubborn("slow", 30))
	s.do(applying(asking("urgent", "4", "priorityClassName: high,")))
	s.run(second)
	assert.Equal(t, "node-1", s.pod("urgent").Status.NominatedNodeName)
	target := condition(s.pod("slow"), v1.DisruptionTarget)
	assert.Equal(t, "PreemptionByScheduler: default-scheduler: preempting to accommodate a higher priority pod", target.Reason+": "+target.Message)
	assert.Contains(t, s.events("slow"), fmt.Sprintf("Preempted: Preempted by pod %s on node node-1", s.pod("urgent").UID))

	s.run(10 * second)
	require.Nil(t, s.pod("quick"))
	s.do(applying(asking("lesser", "1", "priorityClassName: low,")))
	waited := s.until(func() bool { return s.pod("urgent").Spec.NodeName != "" })
	assert.InDelta(t, 20*float64(second), float64(waited), 2*float64(second))
	assert.Empty(t, s.pod("lesser").Spec.NodeName, "the nomination holds the room")
	assert.Equal(t, "rule.nominated", s.cycles("lesser")[0].Working.Obstacles()[0][1].Key)
	assert.True(t, s.cycles("urgent")[2].AsNominated)
	assert.Equal(t, []string{
		"FailedScheduling: 0/1 nodes are available: 1 Insufficient cpu.",
		"FailedScheduling: 0/1 nodes are available: 1 Insufficient cpu. no new claims to deallocate, " +
			"preemption: not eligible due to a terminating pod on the nominated node.",
		"Scheduled: Successfully assigned default/urgent to node-1",
	}, s.events("urgent"))
}

func TestAHigherPriorityTakesANominationOver(t *testing.T) {
	s := oneNode(t, stubborn("a", 30), stubborn("b", 30), priorityClass("top", 5000))
	s.do(applying(asking("urgent", "4", "priorityClassName: high,")))
	s.run(second)
	s.do(applying(asking("vital", "4", "priorityClassName: top,")))
	s.run(second)
	assert.Empty(t, s.pod("urgent").Status.NominatedNodeName)
	s.run(minute)
	assert.Equal(t, []string{"node-1", ""}, []string{s.pod("vital").Spec.NodeName, s.pod("urgent").Spec.NodeName})
}

func TestPreemptionCanBeSwitchedOff(t *testing.T) {
	s := oneNode(t, stubborn("a", 30), stubborn("b", 30))
	s.configure(model.SchedulerSettings{Disabled: []string{"DefaultPreemption"}})
	s.do(applying(asking("urgent", "4", "priorityClassName: high,")))
	s.run(minute)
	assert.Equal(t, map[string]int{"node-1": 2, "": 1}, s.podsByNode())
}

func TestABudgetSteersPreemptionButCannotStopIt(t *testing.T) {
	guarded := strings.Replace(stubborn("guarded", 1), "role: any", "role: guarded", 1)
	s := oneNode(t, stubborn("older", 1),
		"{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: keep}, spec: {minAvailable: 1, selector: {matchLabels: {role: guarded}}}}")
	s.do(applying(guarded))
	s.run(30 * second)
	s.do(applying(asking("first", "2", "priorityClassName: high,")))
	s.run(10 * second)
	assert.Nil(t, s.pod("older"), "without the budget the younger would go")
	s.do(applying(asking("second", "2", "priorityClassName: high,")))
	s.run(10 * second)
	_, victims := s.cycles("second")[0].Nominated()
	assert.Equal(t, "keep", victims[0].Budget)
	assert.Nil(t, s.pod("guarded"))
}

func gangOfThree(t *testing.T, on bool) *story {
	s := newStoryOf(t, model.Setup{Nodes: threeNodes.Nodes[:2]})
	s.configure(model.SchedulerSettings{Gang: on})
	for _, name := range []string{"a", "b", "c"} {
		s.do(applying(strings.Replace(asking(name, "3", ""), "role: any", `gang: train, gang-size: "3"`, 1)))
	}
	s.run(10 * second)
	return s
}

func TestAGangWaitsAndBindsTogether(t *testing.T) {
	assert.Equal(t, []string{"c unschedulable"}, gangOfThree(t, false).queue(), "the default profile knows no gangs")

	s := gangOfThree(t, true)
	require.Equal(t, []string{"a permit", "b permit", "c unschedulable"}, s.queue())
	s.do(applying("{apiVersion: v1, kind: Node, metadata: {name: node-3}}"))
	s.run(2 * minute)
	bound := s.told("scheduler.bound")
	require.Len(t, bound, 3)
	assert.Equal(t, bound[0].At.Time, bound[2].At.Time)
	assert.Empty(t, s.told("scheduler.gangTimedOut"))
}

func TestAGangTimesOutAndGivesItsRoomUp(t *testing.T) {
	s := gangOfThree(t, true)
	s.do(model.Command{Delete: "pod/c"})
	s.do(applying(asking("other", "3", "")))
	s.run(49 * second)
	require.Equal(t, []string{"a permit", "b permit", "other unschedulable"}, s.queue())
	s.run(2 * second)
	assert.Equal(t, []string{"a unschedulable", "b unschedulable"}, s.queue())
	assert.Equal(t, []string{"FailedScheduling: 0/1 nodes are available: 1 rejected due to timeout after waiting 1m0s at plugin Gang."}, s.events("b"))
}

func TestAPodAtPermitIsPreemptedWithoutBeingDeleted(t *testing.T) {
	s := gangOfThree(t, true)
	s.do(applying(priorityClass("high", 1000), asking("urgent", "3", "priorityClassName: high,")))
	s.run(second)
	assert.NotEmpty(t, s.pod("urgent").Spec.NodeName)
	assert.Len(t, s.pods(), 4)
}

// kube-scheduler 1.34.3 does the same: with no rule on any node to check, it does not look at the nominated Pods' rules.
func TestANomineesAntiAffinityAloneKeepsNoPodOut(t *testing.T) {
	ofWeb := func(manifest string) string { return strings.Replace(manifest, "role: any", "app: web", 1) }
	s := oneNode(t, ofWeb(stubborn("victim", 30)))
	s.do(applying(asking("urgent", "0", "priorityClassName: high, affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: "+
		"[{topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: web}}}]}},")))
	s.run(second)
	require.Equal(t, "node-1", s.pod("urgent").Status.NominatedNodeName)
	s.do(applying(ofWeb(asking("replacement", "0", ""))))
	s.run(second)
	assert.Equal(t, "node-1", s.pod("replacement").Spec.NodeName)
}
