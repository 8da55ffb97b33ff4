package engine_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"pgregory.net/rapid"

	"github.com/kubestep/kubestep/engine"
	"github.com/kubestep/kubestep/engine/model"
)

// The property test grows with the engine: a new kind adds to moves, invariants and atRest.
// Faults come from the catalogue by themselves.

var (
	goodImages = []string{"nginx:1.27", "nginx:1.28", "example.test/app"}
	allImages  = append(slices.Clone(goodImages), "nginx:nope", "busybox:1.36")
)

func pick[V any](t *rapid.T, label string, choices ...V) V {
	return rapid.SampledFrom(choices).Draw(t, label)
}

// anyOf is a target of the given kind. It may not exist, as a refused command must be harmless too.
func anyOf(t *rapid.T, c *engine.Cluster, kind string) string {
	if kind == model.ComponentKind {
		return "component/" + pick(t, "component", model.APIServer, model.APIServer, model.DeploymentController, model.ReplicaSetController, model.Scheduler,
			model.NodeLifecycle, model.TaintEviction, model.GarbageCollector, model.PodCollector,
			model.StatefulSetController, model.DaemonSetController, model.JobController, model.CronJobController, model.TTLController,
			model.Autoscaler, model.MetricsServer)
	}
	if kind == model.ZoneKind {
		return "zone/" + pick(t, "zone", "zone-a", "zone-b", "absent")
	}
	if kind == model.Registry.Kind {
		return model.Registry.String()
	}
	var targets []string
	for _, object := range c.List(kind, "") {
		targets = append(targets, model.RefOf(object).String())
	}
	return pick(t, "target", append(targets, strings.ToLower(kind)+"/absent")...)
}

func randomWorkload(t *rapid.T, _ *engine.Cluster) model.Command {
	manifest := web(rapid.IntRange(0, 5).Draw(t, "replicas"),
		pick(t, "spec", "", "minReadySeconds: 7,"),
		pick(t, "container", "", readinessProbe, readinessProbe+"livenessProbe: {httpGet: {port: 80}},", "resources: {requests: {cpu: 100m}},"))
	if pick(t, "kind", "Deployment", "Deployment", "ReplicaSet") == "ReplicaSet" {
		return applying(strings.NewReplacer("Deployment", "ReplicaSet", "name: web}", "name: bare}", "app: web", "app: bare").Replace(manifest))
	}
	strategy := pick(t, "strategy", "", "strategy: {type: Recreate},", "strategy: {rollingUpdate: {maxSurge: 0, maxUnavailable: 1}},")
	name := pick(t, "name", "web", "api")
	return applying(strings.NewReplacer("name: web}", "name: "+name+"}", "app: web", "app: "+name, "selector:", strategy+"selector:").Replace(manifest))
}

func randomFault(t *rapid.T, c *engine.Cluster) model.Command {
	fault := pick(t, "fault", engine.Faults()...)
	return model.Command{Fault: fault.Name, Target: anyOf(t, c, fault.Target)}
}

func randomCure(t *rapid.T, c *engine.Cluster) model.Command {
	fault := pick(t, "cure", append(c.ActiveFaults(), model.ActiveFault{Name: model.CureAll})...)
	if fault.Name == model.CureAll {
		return model.Command{Cure: model.CureAll}
	}
	return model.Command{Cure: fault.Name, Target: fault.Target.String()}
}

var moves = []func(t *rapid.T, c *engine.Cluster) model.Command{
	randomAutoscaler, randomChaos,
	randomSet, randomSet, randomBatch, randomBatch, randomChange, randomChange,
	randomNetwork, randomNetwork, randomTraffic, randomTraffic,
	randomDrain, randomKubeletPod, randomKubeletPod, randomConfigMap, randomStorage, randomStorage,
	randomSettings, randomPlacement, randomPlacement, randomWorkload, randomWorkload, randomFault, randomFault, randomFault,
	randomCure,
	func(t *rapid.T, _ *engine.Cluster) model.Command {
		return settingImage(pick(t, "name", "web", "api"), pick(t, "image", allImages...))
	},
	func(t *rapid.T, c *engine.Cluster) model.Command {
		return model.Command{Target: anyOf(t, c, "Deployment"), Patch: asJSON(fmt.Sprintf("{spec: {replicas: %d}}", rapid.IntRange(0, 8).Draw(t, "replicas")))}
	},
	func(t *rapid.T, c *engine.Cluster) model.Command {
		return model.Command{Delete: anyOf(t, c, "Pod"), GracePeriodSeconds: pick(t, "grace", nil, new(int64(0)), new(int64(5)))}
	},
	func(t *rapid.T, c *engine.Cluster) model.Command {
		kind := pick(t, "kind", "Deployment", "ReplicaSet", "Node", "StatefulSet", "DaemonSet", "ControllerRevision", "Job", "CronJob")
		return model.Command{Delete: anyOf(t, c, kind), Cascade: pick(t, "cascade", "background", "foreground", "orphan")}
	},
	func(t *rapid.T, c *engine.Cluster) model.Command {
		return model.Command{Target: anyOf(t, c, "Pod"), Patch: asJSON("{metadata: {labels: {app: " + pick(t, "label", "web", "bare", "debug", "agent") + "}}}")}
	},
	func(t *rapid.T, _ *engine.Cluster) model.Command {
		return applying(barePod(pick(t, "name", "p", "q"), pick(t, "spec", nginx, "nodeName: node-2, "+nginx,
			`restartPolicy: Never, containers: [{name: a, image: busybox, command: [sleep, "20"]}]`,
			`volumes: [{name: v}], containers: [
				{name: a, image: busybox, volumeMounts: [{name: v, mountPath: /v}],
					command: [sh, -c, "trap 'exit 0' TERM; while true; do echo $RANDOM $(date) >> /v/log; sleep 20 & wait; done"]},
				{name: b, image: busybox, volumeMounts: [{name: v, mountPath: /v}], command: [sh, -c, "tail -F /v/log | grep 1"]}]`,
			`containers: [{name: a, image: kubestep/app, env: [{name: WRITES_PER_SECOND, value: "3"}], resources: {limits: {memory: 64Mi}},
				livenessProbe: {exec: {command: [wget, -qO-, "localhost:8080/healthz"]}}}]`,
			`initContainers: [{name: i, image: busybox, command: [sleep, "3"]}, {name: s, image: redis, restartPolicy: Always}], `+nginx)))
	},
	func(t *rapid.T, c *engine.Cluster) model.Command {
		line := pick(t, "script", "kill 1", "sleep 30; echo late > /tmp/f", "curl -s localhost", "tail /dev/zero", "cat")
		return model.Command{Target: anyOf(t, c, "Pod"), Exec: &model.Exec{Command: []string{"sh", "-c", line}, Stdin: true}}
	},
	func(t *rapid.T, _ *engine.Cluster) model.Command {
		return applying(fmt.Sprintf("{apiVersion: v1, kind: Node, metadata: {name: node-%d}}", rapid.IntRange(1, 5).Draw(t, "node")))
	},
}

// invariants hold after every step.
var invariants = map[string]func(c *engine.Cluster, step *model.Step, versionBefore uint64) bool{
	"a bound Pod never moves": func(_ *engine.Cluster, step *model.Step, _ uint64) bool {
		return noPodChange(step, func(before, after *v1.Pod) bool {
			return before.Spec.NodeName != "" && before.Spec.NodeName != after.Spec.NodeName
		})
	},
	"a Pod that has ended stays so": func(_ *engine.Cluster, step *model.Step, _ uint64) bool {
		return noPodChange(step, func(before, after *v1.Pod) bool { return hasEnded(before) && before.Status.Phase != after.Status.Phase })
	},
	"a Job's counts never fall, and its end is final":                      jobsOnlyAdvance,
	"an ordered StatefulSet creates a Pod only when those below are ready": ordinalsComeInTurn,
	"nothing runs in a Pod that its kubelet has ended":                     nothingRunsOnceEnded,
	"versions only rise": func(c *engine.Cluster, step *model.Step, last uint64) bool {
		for _, change := range step.Changes {
			if change.After != nil {
				version, _ := strconv.ParseUint(change.After.GetResourceVersion(), 10, 64)
				if version <= last {
					return false
				}
				last = version
			}
		}
		return last <= c.Version()
	},
	"a write to a workload is narrated": func(_ *engine.Cluster, step *model.Step, _ uint64) bool {
		return step.Why.Key != "" || !slices.ContainsFunc(step.Changes, func(c model.Change) bool { return c.Ref.Kind != "Event" && c.Ref.Kind != "Lease" })
	},
	"the queue holds each Pod that waits for the scheduler": queueIsWhole,
	"a ReadWriteOnce disk is on one node at most":           disksAreOnOneNode,
	"the counts of requests add up":                         requestsAddUp,
	"no two claims are bound to one volume":                 volumesHaveOneClaim,
	"nothing is written while the API server is stopped": func(c *engine.Cluster, step *model.Step, _ uint64) bool {
		return !c.APIStopped() || len(step.Changes) == 0
	},
	"a kubelet that is cut off writes nothing": func(c *engine.Cluster, step *model.Step, _ uint64) bool {
		return step.Actor.Name != model.Kubelet || !c.Machine(step.Actor.Node).CutOff || len(step.Changes) == 0
	},
	"causes are earlier steps": func(_ *engine.Cluster, step *model.Step, _ uint64) bool {
		return step.ID == 0 || !slices.ContainsFunc(step.Causes, func(cause int) bool { return cause < 1 || cause >= step.ID })
	},
}

func hasEnded(pod *v1.Pod) bool {
	return pod.Status.Phase == v1.PodSucceeded || pod.Status.Phase == v1.PodFailed
}

func noPodChange(step *model.Step, forbidden func(before, after *v1.Pod) bool) bool {
	return !slices.ContainsFunc(step.Changes, func(change model.Change) bool {
		before, _ := change.Before.(*v1.Pod)
		after, _ := change.After.(*v1.Pod)
		return before != nil && after != nil && forbidden(before, after)
	})
}

// atRest checks that every object has what it asks for.
func atRest(t *rapid.T, s *story) {
	ready := map[types.UID]int32{}
	for _, pod := range s.pods() {
		require.Nil(t, pod.DeletionTimestamp, "%s is still terminating", pod.Name)
		if owner := metav1.GetControllerOf(pod); owner != nil && !hasEnded(pod) {
			_, exists := s.Cluster().Get(model.Ref{Kind: owner.Kind, Namespace: pod.Namespace, Name: owner.Name})
			require.True(t, exists, "%s has lost its owner", pod.Name)
			ready[owner.UID]++
		}
		if slices.Contains(goodImages, pod.Spec.Containers[0].Image) && !hasEnded(pod) {
			require.True(t, isReady(pod), "%s is %s", pod.Name, row(pod))
		}
	}
	for _, set := range listOf[*appsv1.ReplicaSet](s.Cluster(), "ReplicaSet") {
		require.Equal(t, *set.Spec.Replicas, ready[set.UID], set.Name)
		require.Equal(t, *set.Spec.Replicas, set.Status.Replicas, set.Name)
	}
	for _, d := range listOf[*appsv1.Deployment](s.Cluster(), "Deployment") {
		want := *d.Spec.Replicas
		require.Equal(t, []int32{want, want, want}, []int32{d.Status.Replicas, d.Status.UpdatedReplicas, d.Status.AvailableReplicas}, d.Name)
	}
	for _, node := range listOf[*v1.Node](s.Cluster(), "Node") {
		require.True(t, nodeIsReady(node), node.Name)
		require.Empty(t, node.Spec.Taints, node.Name)
		for _, known := range s.Cluster().KnownPods(node.Name) {
			require.NotNil(t, s.pod(known.Name), "%s is gone, and its kubelet has not let go of it", known.Name)
		}
	}
}

// snapshot is everything that can be read of a cluster.
func snapshot(c *engine.Cluster) string {
	state := []any{c.Now(), c.List("", ""), c.Waits(), c.ActiveFaults(), c.SchedulerQueue(), c.SchedulerSettings()}
	state = append(state, c.Chaos(), c.Trend(model.Ref{}), c.Trend(webRef), c.Autoscaling(webScaler), c.Flows(), c.Farewells())
	for _, pod := range listOf[*v1.Pod](c, "Pod") {
		log, _ := c.Log(pod, pod.Spec.Containers[0].Name, false, 0)
		state = append(state, c.Sandbox(pod), log.Run, log.Lines[max(len(log.Lines)-3, 0):])
		state = append(state, c.Progress(pod), c.Pressure(pod.Spec.NodeName))
	}
	encoded, err := json.Marshal(state)
	if err != nil {
		panic(err)
	}
	return string(encoded)
}

func transcript(steps []*model.Step) []string {
	var lines []string
	for _, step := range steps {
		lines = append(lines, fmt.Sprint(step.ID, step.At, step.Actor, step.Why, step.Causes, step.Woke, len(step.Changes)))
	}
	return lines
}

func runChecked(t *rapid.T, s *story, length model.Time) {
	until := model.EndOf(s.now() + length)
	for {
		version := s.Cluster().Version()
		step := s.Step(until)
		if step == nil {
			return
		}
		for name, holds := range invariants {
			if !holds(s.Cluster(), step, version) {
				t.Fatalf("after %s by %s (%s), it is not so that %s", step.At, step.Actor, step.Why.Key, name)
			}
		}
	}
}

func TestRandomHistories(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		setup := threeNodes
		setup.Seed = rapid.Uint64().Draw(t, "seed")
		s := newStoryOf(t, setup)
		var records []model.Record
		give := func(command model.Command) {
			before := snapshot(s.Cluster())
			_, err := s.Apply(command, func(record model.Record, _ model.Bookmark) error {
				records = append(records, record)
				return nil
			})
			if err != nil {
				require.Equal(t, before, snapshot(s.Cluster()), "a refused command changed something: %v", err)
			}
		}
		give(randomWorkload(t, s.Cluster()))
		seen := map[model.Moment]string{}
		for range rapid.IntRange(5, 30).Draw(t, "moves") {
			runChecked(t, s, pick(t, "wait", 0, 7, 60, second, 4*second, 20*second, 70*second, 6*minute))
			if rapid.IntRange(0, 9).Draw(t, "rewind") == 9 {
				s.Seek(model.Moment{Time: model.Time(rapid.Int64Range(0, int64(s.now())).Draw(t, "to")), Steps: pick(t, "steps", 0, 1, 2)})
				clear(seen)
			}
			seen[s.Cluster().Now()] = snapshot(s.Cluster())
			give(pick(t, "move", moves...)(t, s.Cluster()))
		}

		give(model.Command{Chaos: &model.ChaosSettings{Off: true}})
		give(model.Command{Delete: "hpa/web"})
		give(model.Command{Cure: model.CureAll})
		give(model.Command{Scheduler: &model.SchedulerSettings{}})
		for _, name := range slices.Concat(placedNames, storagePods) {
			give(model.Command{Delete: "pod/" + name})
		}
		give(applying("{apiVersion: v1, kind: Node, metadata: {name: spare}}"))
		for _, name := range []string{"web", "api"} {
			give(settingImage(name, goodImages[0]))
		}
		uncordonAll(s, give)
		windDown(s, give)
		runChecked(t, s, 20*minute) // a controller that was refused may back off for 1,000 s
		atRest(t, s)
		storageAtRest(t, s)
		endpointsAtRest(t, s)
		workloadsAtRest(t, s)

		end, state, steps := s.Bookmark(), snapshot(s.Cluster()), transcript(s.Steps())
		again, err := engine.RestoreHistory(setup, records, end)
		require.NoError(t, err)
		require.Equal(t, steps, transcript(again.Steps()), "a second run differs")
		require.Equal(t, state, snapshot(again.Cluster()), "a second run differs")

		for moment, state := range seen {
			s.Seek(moment)
			require.Equal(t, state, snapshot(s.Cluster()), "seeking to %s differs from how it was", moment)
		}
		step := pick(t, "step", again.Steps()...)
		fresh, err := engine.RestoreHistory(setup, records, model.Bookmark{Tip: end.Tip, At: step.At})
		require.NoError(t, err)
		s.Seek(step.At)
		require.Equal(t, snapshot(fresh.Cluster()), snapshot(s.Cluster()), "seeking to %s differs from running there", step.At)
	})
}
