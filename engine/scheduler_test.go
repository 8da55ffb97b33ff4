package engine_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	v1 "k8s.io/api/core/v1"

	"github.com/kubestep/kubestep/engine/model"
	page "github.com/kubestep/kubestep/web"
)

// asking is a Pod that requests CPU. extra is YAML for its spec.
func asking(name, cpu, extra string) string {
	return fmt.Sprintf(`{apiVersion: v1, kind: Pod, metadata: {name: %s, labels: {role: any}}, spec: {%s
		containers: [{name: app, image: "nginx:1.27", resources: {requests: {cpu: %q}}}]}}`, name, extra, cpu)
}

func priorityClass(name string, value int) string {
	return fmt.Sprintf("{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: %s}, value: %d}", name, value)
}

// oneNode is a story with a single node, in which the manifests have had time to start.
func oneNode(t *testing.T, manifests ...string) *story {
	s := newStoryOf(t, model.Setup{Nodes: threeNodes.Nodes[:1]})
	s.do(applying(append([]string{priorityClass("low", 10), priorityClass("high", 1000)}, manifests...)...))
	s.run(30 * second)
	return s
}

func (s *story) queue() (states []string) {
	for _, queued := range s.Cluster().SchedulerQueue() {
		states = append(states, queued.Pod.Name+" "+string(queued.State))
	}
	return states
}

func (s *story) cycles(pod string) (decisions []*model.Decision) {
	for _, step := range s.Steps() {
		if step.Decision != nil && step.Subject.Name == pod {
			decisions = append(decisions, step.Decision)
		}
	}
	return decisions
}

func (s *story) configure(settings model.SchedulerSettings) {
	s.do(model.Command{Scheduler: &settings})
}

func (s *story) podsByNode() map[string]int {
	counts := map[string]int{}
	for _, pod := range s.pods() {
		counts[pod.Spec.NodeName]++
	}
	return counts
}

func inWords(reason model.Reason) string {
	_, _, sentence := page.Narrate("en", &model.Step{Why: reason})
	return sentence
}

func condition(pod *v1.Pod, conditionType v1.PodConditionType) v1.PodCondition {
	for _, c := range pod.Status.Conditions {
		if c.Type == conditionType {
			return c
		}
	}
	return v1.PodCondition{}
}

func TestTheQueueIsOrderedByPriorityAndThenTime(t *testing.T) {
	s := oneNode(t)
	s.fault("stop", "component/scheduler")
	s.do(applying(asking("z", "1", ""), asking("a", "1", ""), asking("m", "1", "priorityClassName: high,"), asking("named", "1", "nodeName: node-1,"),
		asking("foreign", "1", "schedulerName: other,")))
	s.run(second)
	assert.Equal(t, []string{"m active", "z active", "a active"}, s.queue())
	s.cure("stop", "component/scheduler")
	s.run(second)
	var order []string
	for _, step := range s.told("scheduler.bound") {
		order = append(order, step.Subject.Name)
	}
	assert.Equal(t, []string{"m", "z", "a"}, order)
	assert.NotContains(t, strings.Join(s.events("named"), "\n"), "Scheduled")
	assert.Empty(t, s.events("foreign"))
}

func TestAFailedPodBacksOffOnlyWhileOthersWait(t *testing.T) {
	s := oneNode(t, asking("tenant", "3", ""))
	s.do(applying(asking("big", "4", "priorityClassName: high, preemptionPolicy: PreemptLowerPriority, nodeSelector: {disk: ssd},")))
	var backoffs []model.Time
	for range 6 {
		s.run(5)
		require.Equal(t, []string{"big unschedulable"}, s.queue())
		s.patch("pod/big", fmt.Sprintf("{metadata: {labels: {try: n%d}}}", len(backoffs)))
		require.Equal(t, []string{"big backoff"}, s.queue())
		wait := s.Cluster().Waits()[0]
		require.Equal(t, "backoff", wait.For)
		backoffs = append(backoffs, wait.Due-wait.From)
	}
	assert.Equal(t, []model.Time{second, 2 * second, 4 * second, 8 * second, 10 * second, 10 * second}, backoffs)

	s.do(applying(asking("lesser", "1", "")))
	assert.Equal(t, []string{"lesser active", "big backoff"}, s.queue())
	s.run(20)
	assert.Equal(t, model.Turn{Priority: 1000, Attempt: 7, Backoff: 10*second - 6}, s.cycles("big")[6].Turn)
}

func TestAnUnschedulablePodWakesOnlyForWhatCouldHelp(t *testing.T) {
	term := "requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {role: db}}}]"
	patching := func(target, patch string) model.Command { return model.Command{Target: target, Patch: asJSON(patch)} }
	label, leave := patching("node/node-1", "{metadata: {labels: {disk: ssd}}}"), model.Command{Delete: "pod/tenant"}
	becomeDB := patching("pod/tenant", "{metadata: {labels: {role: db}}}")
	for name, c := range map[string]struct {
		pod                 string
		first, idle, useful model.Command
	}{
		"room":      {pod: asking("p", "2", ""), idle: label, useful: leave},
		"size":      {pod: asking("p", "5", ""), idle: label, useful: model.Command{Target: "node/node-1", Resize: map[string]string{"cpu": "8"}}},
		"a node":    {pod: asking("p", "2", ""), idle: label, useful: applying("{apiVersion: v1, kind: Node, metadata: {name: node-2}}")},
		"selector":  {pod: asking("p", "1", "nodeSelector: {disk: ssd},"), idle: leave, useful: label},
		"affinity":  {pod: asking("p", "1", "affinity: {podAffinity: {"+term+"}},"), idle: applying(asking("other", "0", "")), useful: becomeDB},
		"repulsion": {pod: asking("p", "1", "affinity: {podAntiAffinity: {"+term+"}},"), first: becomeDB, idle: applying(asking("other", "0", "")), useful: leave},
		"cordon": {
			pod: asking("p", "1", ""), first: patching("node/node-1", "{spec: {unschedulable: true}}"),
			idle: leave, useful: patching("node/node-1", "{spec: {unschedulable: false}}"),
		},
		"toleration": {
			pod: asking("p", "1", ""), first: patching("node/node-1", "{spec: {taints: [{key: team, effect: NoSchedule}]}}"),
			idle: label, useful: applying(asking("p", "1", "tolerations: [{key: team, operator: Exists}],")),
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := oneNode(t, asking("tenant", "3", ""))
			if c.first.Target != "" {
				s.do(c.first)
			}
			s.do(applying(c.pod))
			s.run(20 * second)
			s.do(c.idle)
			s.run(20 * second)
			require.Len(t, s.cycles("p"), 1)
			uid := s.pod("p").UID
			s.do(c.useful)
			s.run(20 * second)
			assert.NotEmpty(t, s.pod("p").Spec.NodeName)
			assert.Equal(t, uid, s.pod("p").UID)
		})
	}
}

func TestAnUnschedulablePodIsRetriedAfterFiveMinutes(t *testing.T) {
	s := oneNode(t, asking("p", "5", ""))
	s.run(299 * second)
	require.Len(t, s.cycles("p"), 1)
	s.run(2 * second)
	assert.Len(t, s.cycles("p"), 2)
}

// The conditions and the absence of events are those of kube-scheduler 1.34.3.
func TestAGatedPodIsNotTried(t *testing.T) {
	s := oneNode(t, asking("p", "5", "schedulingGates: [{name: a}, {name: b}],"))
	s.patch("pod/p", `{spec: {schedulingGates: [{name: a, $patch: delete}]}}`)
	s.run(10 * minute)
	assert.Equal(t, []string{"p gated"}, s.queue())
	assert.Equal(t, "SchedulingGated", condition(s.pod("p"), v1.PodScheduled).Reason)
	assert.Empty(t, s.events("p"))
	s.patch("pod/p", `{spec: {schedulingGates: [{name: b, $patch: delete}]}}`)
	s.run(second)
	said := condition(s.pod("p"), v1.PodScheduled)
	assert.Equal(t, []any{"Unschedulable", int64(3), model.Time(0)}, []any{said.Reason, said.ObservedGeneration, model.TimeOf(said.LastTransitionTime.Time)})
}

func TestReserveRefusesTheSecondPodBeforeTheFirstIsBound(t *testing.T) {
	s := oneNode(t)
	before := len(s.Steps())
	s.do(applying(asking("first", "3", ""), asking("second", "3", "")))
	s.run(20)
	assert.Equal(t, []string{"user.applied", "scheduler.reserved", "scheduler.unschedulable", "scheduler.bound"}, keysOf(s.Steps()[before:]))
	assert.Equal(t, "cpu: asks 3000m; 4000m allocatable, 3000m already asked, so only 1000m left.",
		inWords(s.cycles("second")[0].Working.Obstacles()[0][0].Reason))
}

func TestEveryPhaseIsAStop(t *testing.T) {
	s := running(t, asking("fits", "1", ""), asking("huge", "9", ""))
	phases := func(key string, all bool) string { return fmt.Sprint(s.told(key)[0].Phases(all)) }
	assert.Equal(t, "[queueSort preFilter filter preScore score reserve permit]", phases("scheduler.reserved", true))
	assert.Equal(t, "[filter score reserve]", phases("scheduler.reserved", false))
	assert.Equal(t, "[queueSort preFilter filter postFilter]", phases("scheduler.unschedulable", true))
	assert.Equal(t, "[filter]", phases("scheduler.unschedulable", false))
	assert.Equal(t, "[preBind bind]", phases("scheduler.bound", true))
	assert.Equal(t, "[bind]", phases("scheduler.bound", false))
}

func TestACycleIsExplainedFromWhatItSaw(t *testing.T) {
	s := running(t, asking("p", "1", ""))
	d := s.cycles("p")[0]
	s.do(model.Command{Delete: "node/node-1"})
	s.do(applying(asking("later", "3", "nodeName: node-2,")))
	s.run(minute)
	assert.Contains(t, inWords(d.Working.Score("NodeResourcesFit", 1)[0].Reason), "100 × (4000m − 0m already asked − 1000m) ÷ 4000m → 75")
	assert.Len(t, d.Best(), 3)
}

func TestRequestsAddUp(t *testing.T) {
	const sidecar = "{name: s, image: redis, restartPolicy: Always, resources: {requests: {cpu: 500m}}}"
	s := oneNode(t, `{apiVersion: node.k8s.io/v1, kind: RuntimeClass, metadata: {name: vm}, handler: vm, overhead: {podFixed: {cpu: 250m}}}`,
		asking("init", "1", "runtimeClassName: vm, initContainers: ["+sidecar+", {name: i, image: busybox, resources: {requests: {cpu: 3500m}}}],"),
		asking("sum", "1", "runtimeClassName: vm, initContainers: ["+sidecar+"],"))
	assert.Contains(t, inWords(s.cycles("init")[0].Working.Requests()[0].Reason), "needs 4000m, more than the 1500m of the rest together. 4000m + 250m overhead = 4250m")
	assert.Empty(t, s.pod("init").Spec.NodeName)
	assert.Equal(t, "cpu: 1000m for containers + 500m for sidecars + 250m overhead = 1750m.", inWords(s.cycles("sum")[0].Working.Requests()[0].Reason))
}

func TestRemediesAreTheSmallest(t *testing.T) {
	s := running(t, asking("a", "3", "nodeName: node-1,"), asking("b", "2500m", "nodeName: node-2,"), asking("c", "500m", "nodeName: node-2,"),
		asking("d", "2800m", "nodeName: node-3,"))
	s.patch("node/node-3", "{spec: {unschedulable: true}}")
	s.do(applying(asking("p", "1500m", "")))
	s.run(second)
	working := s.Cluster().Attempt(s.pod("p")).Working
	assert.Len(t, working.Obstacles()[2], 3, "the cordon, its taint and the CPU")
	var remedies []string
	for _, remedy := range working.Remedies() {
		var changes []string
		for _, change := range remedy.Changes {
			changes = append(changes, inWords(change.Reason))
		}
		remedies = append(remedies, strings.Join(changes, " "))
	}
	assert.Equal(t, []string{
		"Ask for at most 1000m of cpu in all, not 1500m.",
		"Give node-1 4500m of cpu, not 4000m.",
		"Take c off node-2.",
		"Uncordon node-3. Ask for at most 1200m of cpu in all, not 1500m.",
		"Add an empty node with the size and labels of node-1.",
	}, remedies)
}

func TestSettingsChangeThePlacement(t *testing.T) {
	spreadOf := func(settings model.SchedulerSettings) int {
		s := newStory(t)
		s.configure(settings)
		s.do(applying(web(3, "", "resources: {requests: {cpu: 1, memory: 2Gi}},")))
		s.run(second)
		return len(s.podsByNode())
	}
	assert.Equal(t, 3, spreadOf(model.SchedulerSettings{}))
	assert.Equal(t, 3, spreadOf(model.SchedulerSettings{Strategy: model.MostAllocated}), "spreading outweighs packing")
	assert.Equal(t, 1, spreadOf(model.SchedulerSettings{Strategy: model.MostAllocated, Weights: map[string]int{"NodeResourcesFit": 10}}))
	assert.Equal(t, 1, spreadOf(model.SchedulerSettings{Strategy: model.MostAllocated, Disabled: []string{"PodTopologySpread"}}))

	s := oneNode(t, asking("p", "5", ""))
	s.configure(model.SchedulerSettings{Disabled: []string{"NodeResourcesFit"}})
	s.run(second)
	assert.Equal(t, "0/1 OutOfcpu 0", row(s.pod("p")), "the kubelet has the last word")
}

func TestBadSettingsAndSizesAreRefused(t *testing.T) {
	for want, command := range map[string]model.Command{
		`no plugin "Fit" to disable`:    {Scheduler: &model.SchedulerSettings{Disabled: []string{"Fit"}}},
		`"NodePorts" has no weight`:     {Scheduler: &model.SchedulerSettings{Weights: map[string]int{"NodePorts": 1}}},
		"must be from 1 to 100":         {Scheduler: &model.SchedulerSettings{Weights: map[string]int{"ImageLocality": 0}}},
		`the strategy is "Random"`:      {Scheduler: &model.SchedulerSettings{Strategy: "Random"}},
		`"lots", is not a quantity`:     {Target: "node/node-1", Resize: map[string]string{"cpu": "lots"}},
		"is not the name of a resource": {Target: "node/node-1", Resize: map[string]string{"a b": "1"}},
		"only a node can be resized":    {Target: "node/absent", Resize: map[string]string{"cpu": "1"}},
	} {
		_, err := newStory(t).Apply(command, nil)
		assert.ErrorContains(t, err, want)
	}
}

func TestAMachineThatIsOffReportsItsNewSizeWhenItIsBack(t *testing.T) {
	s := oneNode(t)
	s.fault("power-off", "node/node-1")
	s.do(model.Command{Target: "node/node-1", Resize: map[string]string{"cpu": "16"}})
	assert.Equal(t, "4", s.node("node-1").Status.Allocatable.Cpu().String())
	s.cure("power-off", "node/node-1")
	s.run(10 * second)
	assert.Equal(t, "16", s.node("node-1").Status.Capacity.Cpu().String())
}

func TestASoftSpreadCanPileUp(t *testing.T) {
	s := running(t, asking("a", "4", "nodeName: node-1,"), asking("b", "4", "nodeName: node-2,"), web(3, "", "resources: {requests: {cpu: 1}},"))
	assert.Equal(t, 3, s.podsByNode()["node-3"])
}

func TestACachedImageScoresOnlyUnderItsFullName(t *testing.T) {
	s := running(t, asking("first", "0", "nodeName: node-2,"), asking("second", "0", "nodeName: node-3,"))
	require.Equal(t, []string{"docker.io/library/nginx:1.27"}, s.node("node-2").Status.Images[0].Names)
	s.do(applying(asking("short", "0", ""), strings.Replace(asking("full", "0", ""), "nginx", "docker.io/library/nginx", 1)))
	s.run(second)
	locality := func(pod string, node int) int16 { row := s.cycles(pod)[0].Row(node); return row[len(row)-1] }
	assert.Positive(t, locality("full", 1))
	assert.Zero(t, locality("full", 0))
	assert.Zero(t, locality("short", 1))
	assert.Equal(t, "math.image.misnamed", s.cycles("short")[0].Working.Score("ImageLocality", 1)[0].Key)
}

func TestAHostPortIsHeldByOnePodOfANode(t *testing.T) {
	withPort := func(name, extra string) string {
		return strings.Replace(asking(name, "0", extra), "name: app,", "name: app, ports: [{containerPort: 80, hostPort: 80}],", 1)
	}
	s := oneNode(t, withPort("first", ""), withPort("second", ""))
	assert.Contains(t, s.cycles("second")[0].Message, "didn't have free ports")
	s.do(applying(withPort("forced", "nodeName: node-1,")))
	s.do(model.Command{Delete: "pod/first", GracePeriodSeconds: new(int64(30))})
	s.run(minute)
	assert.Equal(t, "0/1 NodePorts 0", row(s.pod("forced")))
	assert.Equal(t, "1/1 Running 0", row(s.pod("second")))
}
