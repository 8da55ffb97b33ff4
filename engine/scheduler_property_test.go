package engine_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	v1 "k8s.io/api/core/v1"
	"pgregory.net/rapid"

	"github.com/kubestep/kubestep/engine"
	"github.com/kubestep/kubestep/engine/model"
)

var placedNames = []string{"a", "b", "c", "d", "e", "f", "g", "h"}

// randomSettings leaves the filters on that the kubelet would repeat, as it would then fail Pods without end.
func randomSettings(t *rapid.T, _ *engine.Cluster) model.Command {
	return model.Command{Scheduler: &model.SchedulerSettings{
		Strategy: pick(t, "strategy", "", model.MostAllocated), Gang: rapid.Bool().Draw(t, "gang"),
		Weights:  pick(t, "weights", nil, map[string]int{"NodeResourcesFit": 100}),
		Disabled: pick(t, "disabled", nil, []string{"DefaultPreemption"}, []string{"PodTopologySpread", "InterPodAffinity"}),
	}}
}

// randomPlacement is a Pod that is hard to place.
func randomPlacement(t *rapid.T, _ *engine.Cluster) model.Command {
	term := fmt.Sprintf("topologyKey: %s, labelSelector: {matchLabels: {role: %s}}", pick(t, "key", v1.LabelHostname, v1.LabelTopologyZone), pick(t, "of", "x", "z"))
	rules := pick(t, "rules", "", "", "schedulingGates: [{name: wait}],", "nodeSelector: {disk: ssd},",
		"affinity: {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{"+term+"}]}},",
		"affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{"+term+"}]}},",
		"topologySpreadConstraints: [{maxSkew: 1, whenUnsatisfiable: DoNotSchedule, "+term+"}],")
	rules += pick(t, "priority", "", "priorityClassName: low,", "priorityClassName: high,")
	manifest := asking(pick(t, "name", placedNames...), pick(t, "cpu", "100m", "2", "3", "4"), rules)
	return applying(priorityClass("low", -10), priorityClass("high", 10), strings.NewReplacer(
		"role: any", "role: "+pick(t, "role", "x", "z")+pick(t, "gang", "", "", `, gang: g, gang-size: "2"`),
		"name: app,", "name: app,"+pick(t, "port", "", "", "ports: [{containerPort: 80, hostPort: 80}],"),
	).Replace(manifest))
}

func queueIsWhole(c *engine.Cluster, step *model.Step, _ uint64) bool {
	if step.Weight == model.Routine {
		return true
	}
	waiting := slices.DeleteFunc(listOf[*v1.Pod](c, "Pod"), func(pod *v1.Pod) bool {
		return pod.Spec.NodeName != "" || pod.DeletionTimestamp != nil || hasEnded(pod) || pod.Spec.SchedulerName != v1.DefaultSchedulerName
	})
	return len(waiting) == len(c.SchedulerQueue())
}

var placementMoves = []func(t *rapid.T, c *engine.Cluster) model.Command{
	randomPlacement, randomPlacement, randomPlacement, randomPlacement, randomPlacement, randomPlacement, randomSettings,
	func(t *rapid.T, c *engine.Cluster) model.Command { return model.Command{Delete: anyOf(t, c, "Pod")} },
	func(t *rapid.T, c *engine.Cluster) model.Command {
		return model.Command{Target: anyOf(t, c, "Pod"), Patch: asJSON(pick(t, "patch",
			"{spec: {schedulingGates: null}}", "{metadata: {labels: {role: x}}}", "{metadata: {labels: {role: z}}}"))}
	},
	func(t *rapid.T, c *engine.Cluster) model.Command {
		return model.Command{Target: anyOf(t, c, "Node"), Patch: asJSON(pick(t, "patch",
			"{metadata: {labels: {disk: ssd}}}", "{metadata: {labels: {topology.kubernetes.io/zone: zone-a}}}",
			"{spec: {unschedulable: true}}", "{spec: {unschedulable: false}}",
			"{spec: {taints: [{key: team, effect: NoSchedule}]}}", "{spec: {taints: null}}"))}
	},
	func(t *rapid.T, c *engine.Cluster) model.Command {
		return model.Command{Target: anyOf(t, c, "Node"), Resize: map[string]string{"cpu": "8"}}
	},
}

// TestRandomPlacements holds that no node is overbooked, that no Pod sleeps through a change that lets it fit,
// and that a remedy which buttons can make does let it fit.
func TestRandomPlacements(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := newStory(t)
		for range rapid.IntRange(5, 25).Draw(t, "moves") {
			_, _ = s.Apply(pick(t, "move", placementMoves...)(t, s.Cluster()), nil) // a refusal is as good a move as any
			runChecked(t, s, pick(t, "wait", 0, 0, 6, 2*second, 40*second))
		}
		runChecked(t, s, 5*second)
		require.Empty(t, s.told("kubelet.rejected"))
		// A reservation is no news, though it may be what another Pod's affinity waits for.
		if slices.ContainsFunc(s.Cluster().SchedulerQueue(), func(q model.QueuedPod) bool { return q.State == model.AtPermit }) {
			return
		}
		var stuck []*v1.Pod
		for _, queued := range s.Cluster().SchedulerQueue() {
			if pod := s.pod(queued.Pod.Name); queued.State == model.Unschedulable && !slices.Contains(queued.RefusedBy, "Gang") {
				require.Negative(t, s.Cluster().Attempt(pod).Chosen, "%v fits, and has not been woken", queued)
				stuck = append(stuck, pod)
			}
		}
		if len(stuck) != 1 || len(s.Cluster().SchedulerQueue()) > 1 || s.Cluster().SchedulerSettings().Gang {
			return
		}
		moment := s.Cluster().Now()
		for _, remedy := range s.Cluster().Attempt(stuck[0]).Working.Remedies() {
			if slices.ContainsFunc(remedy.Changes, func(fix model.Fix) bool { return fix.Command == nil }) {
				continue
			}
			s.Seek(moment)
			for _, fix := range remedy.Changes {
				s.do(*fix.Command)
			}
			s.run(40 * second)
			require.NotEmpty(t, s.pod(stuck[0].Name).Spec.NodeName, remedy)
		}
	})
}
