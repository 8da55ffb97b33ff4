package engine_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	v1 "k8s.io/api/core/v1"

	"github.com/kubestep/kubestep/engine"
	"github.com/kubestep/kubestep/engine/model"
)

// symptom is something that a learner would ask about. It is told by what a step wrote or said, never by its causes.
type symptom struct {
	name  string
	shows func(*model.Step) bool
}

func writes[T model.Object](name string, test func(before, after T) bool) symptom {
	return symptom{name, func(step *model.Step) bool {
		return slices.ContainsFunc(step.Changes, func(change model.Change) bool {
			before, was := change.Before.(T)
			after, is := change.After.(T)
			return was && is && test(before, after)
		})
	}}
}

func becomes(status string) symptom {
	return writes("a Pod becomes "+status, func(before, after *v1.Pod) bool {
		return engine.Summarize(before).Status != status && engine.Summarize(after).Status == status
	})
}

func says(key string) symptom {
	return symptom{key, func(step *model.Step) bool { return step.Why.Key == key }}
}

var (
	podReady   = writes("a Pod turns Ready", func(before, after *v1.Pod) bool { return !isReady(before) && isReady(after) })
	podUnready = writes("a Pod turns unready", func(before, after *v1.Pod) bool { return isReady(before) && !isReady(after) })
	restarted  = writes("a restart is counted", func(before, after *v1.Pod) bool {
		return engine.Summarize(after).Restarts > engine.Summarize(before).Restarts
	})
	nodeLost   = writes("a node turns NotReady", func(before, after *v1.Node) bool { return nodeIsReady(before) && !nodeIsReady(after) })
	nodeBack   = writes("a node turns Ready", func(before, after *v1.Node) bool { return !nodeIsReady(before) && nodeIsReady(after) })
	untainted  = writes("a node loses its taints", func(before, after *v1.Node) bool { return len(before.Spec.Taints) > 0 && len(after.Spec.Taints) == 0 })
	scaledUp   = writes("the Deployment grows", func(before, after *appsv1.Deployment) bool { return *after.Spec.Replicas > *before.Spec.Replicas })
	scaledDown = writes("the Deployment shrinks", func(before, after *appsv1.Deployment) bool { return *after.Spec.Replicas < *before.Spec.Replicas })
	podGone    = symptom{"a Pod is gone", func(step *model.Step) bool {
		return slices.ContainsFunc(step.Changes, func(change model.Change) bool { return change.Ref.Kind == "Pod" && change.After == nil })
	}}
	requestsFail = symptom{"requests fail", func(step *model.Step) bool {
		return step.Actor.Name == model.Clients && step.Why.Values["result"] != ""
	}}
	requestsRecover = says("traffic.recovered")
)

// trail is one way in which a fault comes to matter.
type trail struct {
	// container has more fields for that of the workload, and others are more manifests.
	container string
	others    []string
	traffic   model.Traffic
	// component is what is stopped. then follows the fault.
	component string
	then      func(s *story, target model.Ref)
	// The last step that shows each of ills must lead back to the fault, and after the cure that of each of cures to the cure.
	// Those of late lead through the cure to the fault.
	ills, cures, late []symptom
}

const (
	appAlive  = "livenessProbe: {httpGet: {path: /healthz, port: 8080}, periodSeconds: 5},"
	appVolume = "volumes: [{name: scratch, emptyDir: {}}],"
	usesDisk  = "volumeMounts: [{name: scratch, mountPath: /scratch}],"
)

func crashIt(s *story, pod model.Ref)  { s.fault("crash", pod.String()) }
func deleteIt(s *story, pod model.Ref) { s.do(model.Command{Delete: pod.String()}) }
func deleteAPod(s *story, _ model.Ref) { s.do(model.Command{Delete: s.firstPod()}) }
func rollOut(s *story, _ model.Ref)    { s.do(settingWebImage("kubestep/app:v2")) }

func startAPodThere(s *story, node model.Ref) {
	s.do(applying(strings.Replace(onNode1("p", withVolume("emptyDir: {}")), "node-1", node.Name, 1)))
	s.patch("pod/p", "{metadata: {labels: {app: other}}}")
}

var (
	nodeGoesSilent = trail{ills: []symptom{nodeLost, podUnready, becomes("Terminating"), podReady}, cures: []symptom{nodeBack, untainted, podGone}}
	nodeGoesOff    = trail{ills: append([]symptom{requestsFail, requestsRecover}, nodeGoesSilent.ills...), cures: nodeGoesSilent.cures}
	nodeFills      = trail{ills: []symptom{podUnready, requestsFail, podReady}, cures: []symptom{untainted}}
)

var trails = map[string][]trail{
	"crash":          {{ills: []symptom{requestsFail, restarted, podReady, requestsRecover}}},
	"crash-loop":     {{ills: []symptom{requestsFail, restarted, becomes("CrashLoopBackOff")}, cures: []symptom{podReady}}},
	"fail-readiness": {{ills: []symptom{podUnready}, cures: []symptom{podReady}}},
	"hang": {
		{ills: []symptom{requestsFail, podUnready, requestsRecover}, cures: []symptom{podReady}},
		{container: appAlive, ills: []symptom{says("kubelet.kill"), restarted, podReady}},
	},
	"slow-start": {
		{then: crashIt, ills: []symptom{podReady}},
		{container: appAlive, then: crashIt, ills: []symptom{says("kubelet.probeKill"), restarted}},
	},
	"ignore-term": {{traffic: model.Traffic{Rate: 9, Duration: "40s"}, then: deleteIt, ills: []symptom{says("kubelet.kill"), requestsFail, podGone}}},
	"leak-memory": {
		{container: "resources: {limits: {memory: 128Mi}},", ills: []symptom{becomes("OOMKilled"), restarted, podReady}},
		{ills: []symptom{says("kubelet.memoryPressure"), says("kubelet.evictOverRequest"), podReady}},
	},
	"burn-cpu": {
		{container: sized, others: []string{autoscalerOf("Deployment", 3, 20, "")}, ills: []symptom{scaledUp, podReady}, cures: []symptom{scaledDown, podGone}},
	},
	"answer-500":   {{ills: []symptom{requestsFail}, cures: []symptom{requestsRecover}}},
	"lose-sandbox": {{ills: []symptom{requestsFail, restarted, podReady, requestsRecover}}},
	"power-off":    {nodeGoesOff},
	"lose-zone":    {nodeGoesOff},
	"cut-off":      {nodeGoesSilent},
	"stop-kubelet": {nodeGoesSilent},
	"reboot":       {{ills: []symptom{requestsFail, restarted, podReady, requestsRecover}}},
	"break-cni":    {{then: startAPodThere, ills: []symptom{says("kubelet.cniFailed")}, cures: []symptom{podReady}}},
	"remove-cni": {
		{ills: []symptom{nodeLost, becomes("Terminating"), podGone, podReady}, cures: []symptom{nodeBack, untainted}},
		{then: func(s *story, node model.Ref) {
			s.do(applying(strings.Replace(onNode1("p", "tolerations: [{operator: Exists}], "+app("")), "node-1", node.Name, 1)))
			s.patch("pod/p", "{metadata: {labels: {app: other}}}")
		}, ills: []symptom{says("kubelet.networkNotReady")}, cures: []symptom{podReady}},
	},
	"break-mounts":  {{then: startAPodThere, ills: []symptom{says("kubelet.mountFailed")}, cures: []symptom{podReady}}},
	"fill-memory":   {nodeFills},
	"fill-disk":     {nodeFills},
	"registry-down": {{then: rollOut, ills: []symptom{becomes("ErrImagePull"), becomes("ImagePullBackOff")}, cures: []symptom{podReady}}},
	"stop": {
		{component: model.ReplicaSetController, then: deleteAPod, late: []symptom{podReady}},
		{component: model.Scheduler, then: deleteAPod, late: []symptom{podReady}},
		{component: model.DeploymentController, then: rollOut, late: []symptom{podReady, podGone}},
		{component: model.EndpointSlices, then: deleteAPod, ills: []symptom{requestsFail}, late: []symptom{requestsRecover}},
		{component: model.APIServer, then: func(s *story, _ model.Ref) { s.fault("crash", s.firstPod()) }, ills: []symptom{says("kubelet.apiLost")}, late: []symptom{restarted}},
	},
}

// outlived are the lasting faults whose harm is over by the end of their trails, so that a cure has nothing to mend.
var outlived = []string{"slow-start", "ignore-term", "leak-memory"}

// watching is long enough for a silent node's Pods to be replaced.
const watching = 7 * minute

func TestWhyLeadsFromTheLastConsequencesOfEveryFaultBackToIt(t *testing.T) {
	for _, fault := range engine.Faults() {
		require.NotEmpty(t, trails[fault.Name], "the fault %s needs a trail", fault.Name)
		assert.Equal(t, fault.Lasts && !slices.Contains(outlived, fault.Name),
			slices.ContainsFunc(trails[fault.Name], func(tr trail) bool { return len(tr.cures)+len(tr.late) > 0 }), "%s: a cure that mends something needs following too", fault.Name)
		for _, tr := range trails[fault.Name] {
			t.Run(fault.Name+" "+tr.component, func(t *testing.T) {
				s := tr.begin(t)
				target := map[string]string{"Pod": s.firstPod(), "Node": "node/node-2", "Zone": "zone/zone-b", "Component": "component/" + tr.component}[fault.Target]
				s.fault(fault.Name, target)
				tr.follow(t, s, func() { s.cure(fault.Name, target) })
			})
			if tr.component == model.APIServer {
				continue // chaos leaves it alone
			}
			t.Run(fault.Name+" "+tr.component+" by chaos", func(t *testing.T) {
				s := tr.begin(t)
				tr.awaitStrike(s, fault.Name)
				tr.follow(t, s, func() { s.until(func() bool { return len(s.Cluster().ActiveFaults()) == 0 }) })
			})
		}
	}
}

func (tr trail) begin(t *testing.T) *story {
	traffic := tr.traffic
	traffic.Rate = max(traffic.Rate, 30)
	return underTraffic(t, traffic, append([]string{shop(3, appVolume, appReady+usesDisk+tr.container), serviceOfWeb(toApp)}, tr.others...)...)
}

// awaitStrike tries seeds until chaos picks the component that the trail is about, if it is about one.
func (tr trail) awaitStrike(s *story, fault string) {
	start := s.Cluster().Now()
	for seed := range uint64(500) {
		s.Seek(start)
		s.do(model.Command{Chaos: &model.ChaosSettings{Every: "5s", Lasts: "15m", Faults: []string{fault}, Seed: seed}})
		s.until(func() bool { return len(s.Cluster().Chaos().Strikes) > 0 })
		if tr.component == "" || s.lastStep().Subject.Name == tr.component {
			return
		}
	}
	require.Fail(s.t, "chaos never picks "+tr.component)
}

func (s *story) lastStep() *model.Step { return s.Steps()[len(s.Steps())-1] }

// follow goes on from a fault that has just struck.
func (tr trail) follow(t *testing.T, s *story, cure func()) {
	fault := s.lastStep()
	if s.Cluster().Chaos().On {
		s.do(model.Command{Chaos: &model.ChaosSettings{Off: true}})
	}
	if tr.then != nil {
		tr.then(s, fault.Subject)
	}
	s.run(watching)
	s.traces(t, tr.ills, fault)
	if len(tr.cures)+len(tr.late) == 0 {
		return
	}
	cure()
	cured := s.lastStep()
	s.run(watching)
	s.traces(t, tr.cures, cured)
	s.traces(t, tr.late, cured, fault)
}

// traces requires each symptom to have shown since the first of the origins, and its last showing to lead back to all of them.
func (s *story) traces(t *testing.T, symptoms []symptom, origins ...*model.Step) {
	t.Helper()
	since := slices.Clone(s.Steps()[origins[0].ID:])
	slices.Reverse(since)
	for _, wanted := range symptoms {
		at := slices.IndexFunc(since, wanted.shows)
		if !assert.GreaterOrEqual(t, at, 0, "%q does not follow %s", wanted.name, origins[0].Why.Key) {
			continue
		}
		chain := s.Why(since[at])
		for _, origin := range origins {
			assert.True(t, slices.Contains(chain, origin), "%q at %s leads to %v, and not to %s", wanted.name, since[at].At, slices.Compact(keysOf(chain)), origin.Why.Key)
		}
	}
}

func TestAStartThatACureHasHastenedLeadsBackToTheCure(t *testing.T) {
	s := trail{}.begin(t)
	pod := s.firstPod()
	s.fault("slow-start", pod)
	s.fault("crash", pod)
	s.run(20 * second)
	s.cure("slow-start", pod)
	cure := s.lastStep()
	s.run(20 * second)
	s.traces(t, []symptom{podReady}, cure)
}

func TestOneStrikeOfChaosIsNotTheCauseOfTheNext(t *testing.T) {
	strikes := underChaos(t, model.ChaosSettings{Every: "20s", Faults: []string{"crash"}}, 2*minute)
	require.Greater(t, len(strikes.told("chaos.strikes")), 2)
	for _, strike := range strikes.told("chaos.strikes") {
		assert.Equal(t, []string{"user.chaosOn"}, keysOf(strikes.Why(strike)))
	}
}

func TestANeighbourThatBurnsTheCPUIsBlamedForFailedRequests(t *testing.T) {
	greedy := `{apiVersion: v1, kind: Pod, metadata: {name: greedy}, spec: {nodeName: node-1, containers: [{name: app, image: nginx, resources: {requests: {cpu: "3"}}}]}}`
	s := underTraffic(t, model.Traffic{Rate: 300}, shop(1, "nodeName: node-1,", appReady), serviceOfWeb(toApp), greedy)
	s.fault("burn-cpu", "pod/greedy")
	fault := s.lastStep()
	s.run(minute)
	s.traces(t, []symptom{requestsFail}, fault)
	s.cure("burn-cpu", "pod/greedy")
	cure := s.lastStep()
	s.run(minute)
	s.traces(t, []symptom{requestsRecover}, cure)
}
