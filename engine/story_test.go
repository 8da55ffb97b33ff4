package engine_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	v1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"github.com/kubestep/kubestep/engine"
	"github.com/kubestep/kubestep/engine/model"
	page "github.com/kubestep/kubestep/web"
)

const (
	second = model.Second
	minute = model.Minute
)

var threeNodes = model.Setup{Seed: 1, Nodes: []model.NodeSetup{
	{Name: "node-1", Zone: "zone-a"}, {Name: "node-2", Zone: "zone-b"}, {Name: "node-3", Zone: "zone-c"},
}}

type tester interface {
	require.TestingT
	Helper()
	Cleanup(func())
}

// story drives a history as a person would, and fails the test on any refusal.
type story struct {
	*engine.History
	t tester
}

func newStory(t tester) *story { return newStoryOf(t, threeNodes) }

func newStoryOf(t tester, setup model.Setup) *story {
	history, err := engine.NewHistory(setup)
	require.NoError(t, err)
	t.Cleanup(func() { requireWords(t, history.Steps()) })
	return &story{history, t}
}

// requireWords checks that whatever reasons a test has brought about can be put into words.
func requireWords(t tester, steps []*model.Step) {
	checked := map[string]bool{}
	for _, step := range steps {
		if checked[step.Why.Key] {
			continue
		}
		checked[step.Why.Key] = true
		for _, language := range []string{"en", "zh"} {
			_, who, sentence := page.Narrate(language, step)
			require.NotEmpty(t, who, step.Actor)
			require.NotEmpty(t, sentence, step.Why.Key)
			if isController(step.Actor) {
				_, _, lines := page.Narrate(language, &model.Step{Why: model.Reason{Key: step.Why.Key + ".loop", Values: step.Why.Values}})
				require.Len(t, strings.Split(lines, " | "), 3, "%s needs what was wanted, found and done", step.Why.Key)
				sentence += lines
			}
			require.NotRegexp(t, `\{\w+(:\w+)?\}`, sentence, step.Why.Key)
		}
	}
}

// isController is true of those whose passes the page gives as three lines. The autoscaler shows its arithmetic instead.
func isController(actor model.Actor) bool {
	others := []string{model.User, model.Scheduler, model.APIServer, model.Drain, model.ChaosMode, model.MetricsServer, model.Autoscaler, model.Clients, model.IngressProxy}
	return actor.Node == "" && !slices.Contains(others, actor.Name)
}

// web is a Deployment of nginx. The extras are YAML, for its spec and for its container.
func web(replicas int, extraSpec, extraContainer string) string {
	return fmt.Sprintf(`{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {replicas: %d, %s
		selector: {matchLabels: {app: web}},
		template: {metadata: {labels: {app: web}}, spec: {containers: [{name: web, %s image: "nginx:1.27"}]}}}}`,
		replicas, extraSpec, extraContainer)
}

const readinessProbe = "readinessProbe: {httpGet: {port: 80}, periodSeconds: 5},"

func barePod(name, spec string) string {
	return fmt.Sprintf("{apiVersion: v1, kind: Pod, metadata: {name: %s, labels: {app: web}}, spec: {%s}}", name, spec)
}

func asJSON(source string) json.RawMessage {
	encoded, err := yaml.YAMLToJSON([]byte(source))
	if err != nil {
		panic(err)
	}
	return encoded
}

func applying(manifests ...string) model.Command {
	var command model.Command
	for _, manifest := range manifests {
		command.Apply = append(command.Apply, asJSON(manifest))
	}
	return command
}

func settingWebImage(image string) model.Command {
	patch := fmt.Sprintf(`{spec: {template: {spec: {containers: [{name: web, image: %q}]}}}}`, image)
	return model.Command{Target: "deployment/web", Patch: asJSON(patch)}
}

func (s *story) do(command model.Command) model.Outcome {
	s.t.Helper()
	outcome, err := s.Apply(command, nil)
	require.NoError(s.t, err)
	return outcome
}

func (s *story) patch(target, patch string) {
	s.do(model.Command{Target: target, Patch: asJSON(patch)})
}
func (s *story) fault(name, target string) { s.do(model.Command{Fault: name, Target: target}) }
func (s *story) cure(name, target string)  { s.do(model.Command{Cure: name, Target: target}) }
func (s *story) now() model.Time           { return s.Cluster().Now().Time }
func (s *story) run(length model.Time)     { s.Seek(model.EndOf(s.now() + length)) }

// running is a story in which the manifests have been applied and have had time to start.
func running(t tester, manifests ...string) *story {
	s := newStory(t)
	s.do(applying(manifests...))
	s.run(30 * second)
	return s
}

// until steps to the first moment at which done holds, and returns how long that took.
func (s *story) until(done func() bool) model.Time {
	s.t.Helper()
	start := s.now()
	for !done() {
		require.NotNil(s.t, s.Step(model.EndOf(start+model.Hour)), "it did not happen within an hour")
	}
	return s.now() - start
}

func listOf[T model.Object](c *engine.Cluster, kind string) []T {
	var objects []T
	for _, object := range c.List(kind, "") {
		objects = append(objects, object.(T))
	}
	return objects
}

func (s *story) pods() []*v1.Pod { return listOf[*v1.Pod](s.Cluster(), "Pod") }

func (s *story) pod(name string) *v1.Pod {
	object, _ := s.Cluster().Get(model.Ref{Kind: "Pod", Namespace: "default", Name: name})
	pod, _ := object.(*v1.Pod)
	return pod
}

func (s *story) node(name string) *v1.Node {
	object, _ := s.Cluster().Get(model.Ref{Kind: "Node", Name: name})
	return object.(*v1.Node)
}

func (s *story) deployment() *appsv1.Deployment {
	return listOf[*appsv1.Deployment](s.Cluster(), "Deployment")[0]
}

func row(pod *v1.Pod) string {
	if pod == nil {
		return "gone"
	}
	summary := engine.Summarize(pod)
	return fmt.Sprintf("%d/%d %s %d", summary.Ready, summary.Total, summary.Status, summary.Restarts)
}

// rows counts the Pods by their row in kubectl get.
func (s *story) rows() map[string]int {
	counts := map[string]int{}
	for _, pod := range s.pods() {
		counts[row(pod)]++
	}
	return counts
}

// watched lists the rows that kubectl get -w would have printed for the Pod "p", without repeats.
func (s *story) watched() []string {
	var rows []string
	for _, step := range s.Steps() {
		for _, change := range step.Changes {
			if change.Ref.Kind == "Pod" && change.Ref.Name == "p" {
				pod, _ := change.After.(*v1.Pod)
				rows = append(rows, row(pod))
			}
		}
	}
	return slices.Compact(rows)
}

// events lists "Reason: message" for an object, in the order of their first arrival.
func (s *story) events(name string) []string {
	var lines []string
	for _, event := range listOf[*v1.Event](s.Cluster(), "Event") {
		if event.InvolvedObject.Name == name {
			lines = append(lines, event.Reason+": "+event.Message)
		}
	}
	return lines
}

// told lists the steps with a reason.
func (s *story) told(key string) []*model.Step {
	return slices.DeleteFunc(slices.Clone(s.Steps()), func(step *model.Step) bool { return step.Why.Key != key })
}

func keysOf(steps []*model.Step) []string {
	var keys []string
	for _, step := range steps {
		if step.Weight == model.Major {
			keys = append(keys, step.Why.Key)
		}
	}
	return keys
}

func isReady(pod *v1.Pod) bool {
	return slices.ContainsFunc(pod.Status.Conditions, func(c v1.PodCondition) bool { return c.Type == v1.PodReady && c.Status == v1.ConditionTrue })
}

func nodeIsReady(node *v1.Node) bool {
	return slices.ContainsFunc(node.Status.Conditions, func(c v1.NodeCondition) bool { return c.Type == v1.NodeReady && c.Status == v1.ConditionTrue })
}

func hasEnded(pod *v1.Pod) bool {
	return pod.Status.Phase == v1.PodSucceeded || pod.Status.Phase == v1.PodFailed
}

// snapshot is everything that can be read of a cluster.
func snapshot(c *engine.Cluster) string {
	state := []any{c.Now(), c.List("", ""), c.Waits(), c.ActiveFaults(), c.SchedulerQueue(), c.SchedulerSettings()}
	state = append(state, c.Chaos(), c.Trend(model.Ref{}), c.Trend(webRef), c.Autoscaling(webScaler), c.Flows(), c.Farewells())
	for _, pod := range listOf[*v1.Pod](c, "Pod") {
		log, _ := c.Log(pod, pod.Spec.Containers[0].Name, false, 0)
		state = append(state, c.Sandbox(pod), log.Run, log.Lines[max(len(log.Lines)-3, 0):])
		state = append(state, c.Progress(pod))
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
