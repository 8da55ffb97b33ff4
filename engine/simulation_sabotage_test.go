package engine_test

import (
	"os"
	"regexp"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	v1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubestep/kubestep/engine"
	"github.com/kubestep/kubestep/engine/internal/api"
	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
	"github.com/kubestep/kubestep/scenarios"
)

// sabotage gives an actor a bug, which seeds of some themes should bring to light.
type sabotage struct {
	actor  string
	themes []theme
	// misdeed follows each of the actor's steps. Without one, the actor hears of no write.
	misdeed func(w *sim.World)
}

// editing is the misdeed of rewriting the first object of a kind that edit, given a copy, says it has changed.
func editing[T model.Object](kind *api.Of[T], edit func(w *sim.World, object T) bool) func(*sim.World) {
	return func(w *sim.World) {
		for _, object := range kind.List(w, "") {
			if next := object.DeepCopyObject().(T); edit(w, next) {
				w.Tell(model.Minor, model.RefOf(next), "sabotage")
				kind.Update(w, next, func(T) {})
				return
			}
		}
	}
}

// toEachPod is the misdeed of doing something to the Pods that suit.
func toEachPod(suits func(*v1.Pod) bool, do func(*sim.World, *v1.Pod)) func(*sim.World) {
	return func(w *sim.World) {
		for _, pod := range api.Pods.List(w, "") {
			if suits(pod) {
				w.Tell(model.Major, model.RefOf(pod), "sabotage")
				do(w, pod)
			}
		}
	}
}

func deletePod(w *sim.World, pod *v1.Pod) { _ = api.Pods.Delete(w, api.Key(pod), api.Deletion{}) }

func clonePod(name func(*v1.Pod) string) func(*sim.World, *v1.Pod) {
	return func(w *sim.World, pod *v1.Pod) {
		twin := &v1.Pod{ObjectMeta: metav1.ObjectMeta{Name: name(pod), Namespace: pod.Namespace, Labels: pod.Labels, OwnerReferences: pod.OwnerReferences}}
		twin.Spec = *pod.Spec.DeepCopy()
		_ = api.Pods.Create(w, twin)
	}
}

func isWaiting(pod *v1.Pod) bool { return isActive(pod) && pod.Spec.NodeName == "" }

var rewriteANode = editing(api.Nodes, func(*sim.World, *v1.Node) bool { return true })

// sabotages has one for each invariant, by its promise.
var sabotages = map[string]sabotage{
	"versions only rise": {model.ReplicaSetController, []theme{deployments}, func(w *sim.World) {
		node := api.Nodes.Get(w, "node-1")
		w.Wrote(model.Change{Ref: model.RefOf(node), Before: node, After: node})
	}},
	"causes are earlier steps": {model.ReplicaSetController, []theme{deployments}, func(w *sim.World) { w.Blame(w.Cause()) }},
	"a write is narrated": {model.Kubelet, []theme{barePods}, func(w *sim.World) {
		api.Nodes.Update(w, api.Nodes.Get(w, "node-1"), func(*v1.Node) {})
	}},
	"nothing is written without a way to the API server": {model.Kubelet, []theme{{randomOutage}}, func(w *sim.World) {
		if w.Now()%(3*second) < second {
			rewriteANode(w)
		}
	}},
	"a bound Pod never moves": {model.Scheduler, []theme{deployments}, toEachPod(isHealthy, func(w *sim.World, pod *v1.Pod) { api.Bind(w, pod, "node-1") })},
	"a Pod that has ended stays so": {model.JobController, []theme{batches}, editing(api.Pods, func(_ *sim.World, pod *v1.Pod) bool {
		defer func() { pod.Status.Phase = v1.PodRunning }()
		return hasEnded(pod)
	})},
	"nothing runs in a Pod that its kubelet has ended": {model.Kubelet, []theme{barePods}, editing(api.Pods, func(_ *sim.World, pod *v1.Pod) bool {
		defer func() { pod.Status.Phase = v1.PodFailed }()
		return isHealthy(pod)
	})},
	"the queue holds each Pod that waits for the scheduler": {model.Scheduler, []theme{placements}, nil},
	"the scheduler never overcommits a node": {model.Scheduler, []theme{placements}, toEachPod(isWaiting, func(w *sim.World, pod *v1.Pod) {
		api.Bind(w, pod, "node-1")
	})},
	"only a Pod of lower priority is preempted": {model.Scheduler, []theme{placements}, toEachPod(isHealthy, func(w *sim.World, pod *v1.Pod) {
		api.SetPodCondition(w, pod, v1.PodCondition{Type: v1.DisruptionTarget, Status: v1.ConditionTrue, Reason: v1.PodReasonPreemptionByScheduler})
	})},
	"no IP is held twice": {model.EndpointSlices, []theme{services}, editing(api.Services, func(_ *sim.World, service *v1.Service) bool {
		defer func() { service.Spec.ClusterIP = "10.96.0.1" }()
		return service.Spec.ClusterIP != "10.96.0.1"
	})},
	"a disk is attached to one node at most": {model.AttachDetach, []theme{volumes}, func(w *sim.World) {
		for _, attachment := range api.Attachments.List(w, "") {
			second := &storagev1.VolumeAttachment{ObjectMeta: metav1.ObjectMeta{Name: "second"}, Spec: attachment.Spec}
			second.Spec.NodeName = "elsewhere"
			_ = api.Attachments.Create(w, second)
		}
	}},
	"no two claims are bound to one volume": {model.VolumeController, []theme{volumes}, editing(api.Claims, func(_ *sim.World, claim *v1.PersistentVolumeClaim) bool {
		defer func() { claim.Spec.VolumeName, claim.Status.Phase = "v", v1.ClaimBound }()
		return claim.Spec.VolumeName == ""
	})},
	"a ReplicaSet or Job creates no Pod too many": {model.ReplicaSetController, []theme{deployments}, toEachPod(isActive, clonePod(func(*v1.Pod) string { return "extra" }))},
	"a rollout stays within its surge": {model.DeploymentController, []theme{deployments}, editing(api.ReplicaSets, func(_ *sim.World, set *appsv1.ReplicaSet) bool {
		*set.Spec.Replicas++
		return *set.Spec.Replicas == 2
	})},
	"a rollout stays within its unavailability": {model.DeploymentController, []theme{deployments}, editing(api.ReplicaSets, func(_ *sim.World, set *appsv1.ReplicaSet) bool {
		defer func() { set.Spec.Replicas = new(int32) }()
		return *set.Spec.Replicas > 0 && set.Status.AvailableReplicas > 0
	})},
	"a DaemonSet's update stays within its unavailability": {model.DaemonSetController, []theme{daemonSets}, func(w *sim.World) {
		if pods := api.Pods.List(w, ""); slices.ContainsFunc(pods, func(pod *v1.Pod) bool { return !isActive(pod) }) {
			toEachPod(isHealthy, deletePod)(w)
		}
	}},
	"one Pod runs for each identity of a StatefulSet, unless forced": {model.StatefulSetController, []theme{statefulSets}, toEachPod(
		func(pod *v1.Pod) bool { return pod.DeletionTimestamp != nil },
		func(w *sim.World, pod *v1.Pod) { _ = api.Pods.Delete(w, api.Key(pod), api.Immediately) })},
	"an ordered StatefulSet creates a Pod only when those below are ready": {model.StatefulSetController, []theme{statefulSets}, toEachPod(isWaiting, func(w *sim.World, pod *v1.Pod) {
		next := pod.DeepCopy()
		next.Labels[appsv1.PodIndexLabel] = "2"
		clonePod(func(pod *v1.Pod) string { return pod.GenerateName + "2" })(w, next)
	})},
	"a Job's counts never fall, and its end is final": {model.JobController, []theme{batches}, editing(api.Jobs, func(_ *sim.World, job *batchv1.Job) bool {
		job.Status.Succeeded--
		return job.Status.Succeeded >= 0
	})},
	"an eviction never breaks a budget": {model.Drain, []theme{deployments, drains}, toEachPod(isHealthy, func(w *sim.World, pod *v1.Pod) {
		api.SetPodCondition(w, pod, v1.PodCondition{Type: v1.DisruptionTarget, Status: v1.ConditionTrue, Reason: evictedByAPI})
		deletePod(w, pod)
	})},
	"no Pod is admitted past a quota": {model.ReplicaSetController, []theme{deployments, quotas}, editing(api.ResourceQuotas, func(_ *sim.World, quota *v1.ResourceQuota) bool {
		defer func() { quota.Status.Used[v1.ResourcePods] = *new(v1.ResourceList).Pods() }()
		return !quota.Status.Used.Pods().IsZero()
	})},
	"an autoscaler stays within its bounds": {model.Autoscaler, []theme{deployments, scaling}, editing(api.Deployments, func(_ *sim.World, d *appsv1.Deployment) bool {
		*d.Spec.Replicas++
		return true
	})},
	"only what has lost its owner is collected": {model.GarbageCollector, []theme{deployments, owners}, toEachPod(isHealthy, deletePod)},
}

func (b sabotage) begin(t *testing.T) {
	t.Cleanup(engine.Rewire(b.actor, func(actor *sim.Actor) {
		if b.misdeed == nil {
			actor.Watch = nil
			return
		}
		act := actor.Act
		actor.Act = func(w *sim.World, work sim.Work) {
			act(w, work)
			b.misdeed(w)
		}
	}))
}

// found is the first of a few seeds that fails when only one invariant is checked.
func (b sabotage) found(t *testing.T, only invariant) *simulation {
	b.begin(t)
	for seed := range uint64(20) {
		d := diceOf(seed)
		setup := randomSetup(d, seed)
		setup.Limits.Steps = 3000 // a sabotaged actor may never stop
		s := newSimulation(setup)
		s.invariants, s.twice = []invariant{only}, false
		if s.try(func() { s.improvise(d, b.themes) }); s.failure != nil && s.failure.promise == only.promise {
			return s
		}
	}
	require.FailNow(t, "no seed has found the sabotage")
	return nil
}

func TestEachInvariantCanFail(t *testing.T) {
	for _, i := range invariants {
		if i.promise == "the counts of requests add up" {
			continue // they are arithmetic inside the network, which no misdeed can reach
		}
		t.Run(i.promise, func(t *testing.T) {
			require.Contains(t, sabotages, i.promise)
			sabotages[i.promise].found(t, i)
		})
	}
}

func TestAnIdleControllerKeepsTheClusterFromRest(t *testing.T) {
	for _, c := range []struct {
		actor, promise string
		manifests      []string
	}{
		{model.DeploymentController, "Deployments complete", []string{web(2, "", "")}},
		{model.ReplicaSetController, "ReplicaSets have their Pods", []string{web(2, "", "")}},
		{model.StatefulSetController, "StatefulSets complete", []string{statefulSetOf(2, "")}},
		{model.DaemonSetController, "DaemonSets complete", []string{setOf("DaemonSet", "", "")}},
		{model.JobController, "Jobs finish", []string{jobOf("", "Never", "true")}},
		{model.Scheduler, "every Pod runs that can", []string{web(1, "", "")}},
		{model.EndpointSlices, "EndpointSlices list the Pods that their Services select", []string{web(1, "", ""), serviceOfWeb(port80)}},
		{model.DisruptionController, "budgets count their Pods", []string{web(1, "", ""), webBudget("web", 1)}},
		{model.GarbageCollector, "nothing is left behind", []string{web(1, "", "")}},
	} {
		t.Run(c.actor, func(t *testing.T) {
			t.Cleanup(engine.Rewire(c.actor, func(actor *sim.Actor) { actor.Act = func(*sim.World, sim.Work) {} }))
			assert.Equal(t, c.promise, brokenBy(t, c.manifests...))
		})
	}
}

// brokenBy is the first promise that is broken once some manifests are applied.
func brokenBy(t *testing.T, manifests ...string) string {
	s := newSimulation(model.Setup{Nodes: threeNodes.Nodes[:1]}).reenact([]action{{command: new(applying(manifests...))}})
	require.NotNil(t, s.failure)
	return s.failure.promise
}

func TestADeafControllerIsFoundOut(t *testing.T) {
	sabotage{actor: model.DeploymentController}.begin(t)
	assert.Equal(t, "no controller has missed anything", brokenBy(t, web(1, "", "")))
}

func TestAnActorWithAMemoryIsFoundOut(t *testing.T) {
	passes := 0
	sabotage{actor: model.ReplicaSetController, misdeed: func(w *sim.World) {
		if passes++; passes == 1 {
			rewriteANode(w)
		}
	}}.begin(t)
	assert.Equal(t, "a second run gives the same bytes", brokenBy(t, web(1, "", "")))
}

func TestAFailureIsAShortScenarioThatOpensAtIt(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir())
	sabotages["one Pod runs for each identity of a StatefulSet, unless forced"].begin(t)
	var actions []action
	for i, command := range []model.Command{
		applying(settings("one")), applying(statefulSetOf(1, "")), applying(serviceOfWeb(port80)), {Fault: "reboot", Target: "node/node-1"},
		{Fault: "ignore-term", Target: "pod/web-0"}, applying(jobOf("", "Never", "true")), {Delete: "pod/web-0"}, applying(settings("two")),
	} {
		actions = append(actions, action{at: model.Moment{Time: model.Time(i) * 40 * second}, command: &command})
	}
	long := newSimulation(threeNodes).reenact(actions)
	require.NotNil(t, long.failure)
	short := shrink(long)
	assert.Len(t, long.scenario().Commands, 7)
	assert.Len(t, short.scenario().Commands, 2, "the set and the delete are all that it takes")

	printed := regexp.MustCompile(`commands: (.*)\n.*/open#(.*)`).FindStringSubmatch(report(short))
	text, err := os.ReadFile(printed[1])
	require.NoError(t, err)
	file, err := scenarios.Read(printed[1], text)
	require.NoError(t, err)
	link, err := scenarios.Unpack(printed[2])
	require.NoError(t, err)
	for _, scenario := range []scenarios.Scenario{file.Scenario, link} {
		c := opened(t, scenario).Cluster()
		require.NoError(t, firstDifference(snapshot(short.Cluster()), snapshot(c)))
		assert.Equal(t, scenario.Digest, c.Digest())
	}
}
