package web_test

import (
	"encoding/json"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	v1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"github.com/kubestep/kubestep/engine"
	"github.com/kubestep/kubestep/engine/model"
	"github.com/kubestep/kubestep/scenarios"
	"github.com/kubestep/kubestep/web"
)

// record is the JSON as docs/http-api.md describes it.
type record struct {
	Format, Title, Pod, UID string
	Version                 int
	FromMs, ToMs            model.Time
	Summary                 []struct{ Name, Text string }
	Lanes                   []recordLane
	Entries                 []recordEntry
	Omitted                 struct{ Pods, Nodes, Entries int }
}

type recordEntry struct {
	At                              model.Moment
	Kind, Object, Who, Reason, Text string
	Count                           int
}

type recordLane struct {
	Kind, Name, Object, UID string
	Stretches               []struct {
		At            model.Moment
		FromMs, ToMs  model.Time
		State, Reason string
	}
	Requests []struct{ Served, Failed int }
}

func export(t *testing.T, state web.State, language, format, pod string) string {
	file, err := web.Record(language, state, format, pod, "")
	require.NoError(t, err)
	return string(file.Body)
}

func recordOf(t *testing.T, state web.State, pod string) (r record) {
	require.NoError(t, json.Unmarshal([]byte(export(t, state, "en", "json", pod)), &r))
	return r
}

// states lists those of a lane, with their reasons.
func (r record) states(name string) (states []string) {
	for _, lane := range r.Lanes {
		for _, stretch := range lane.Stretches {
			if lane.Name == name {
				states = append(states, strings.TrimSpace(stretch.State+" "+stretch.Reason))
			}
		}
	}
	return states
}

func (r record) figures() map[string]string {
	figures := map[string]string{}
	for _, figure := range r.Summary {
		figures[figure.Name] = figure.Text
	}
	return figures
}

// tells requires entries that match the patterns, in their order.
func (r record) tells(t *testing.T, patterns ...string) {
	t.Helper()
	var lines []string
	for _, entry := range r.Entries {
		require.NotEmpty(t, entry.Who, entry.Text)
		lines = append(lines, entry.Kind+": "+entry.Text)
	}
	assert.Regexp(t, "(?m)^"+strings.Join(patterns, `.*\n(.*\n)*`), strings.Join(lines, "\n"))
}

func playing(t testing.TB, name string, length model.Time) web.State {
	scenario, err := scenarios.Named(name)
	require.NoError(t, err)
	history, err := engine.NewHistory(scenario.Setup())
	require.NoError(t, err)
	history.Seek(model.EndOf(length))
	return web.State{History: history}
}

func letRun(state web.State, length model.Time) {
	state.History.Seek(model.EndOf(state.History.Cluster().Now().Time + length))
}

func applyYAML(t testing.TB, state web.State, manifests ...string) {
	var command model.Command
	for _, manifest := range manifests {
		encoded, err := yaml.YAMLToJSON([]byte(manifest))
		require.NoError(t, err)
		command.Apply = append(command.Apply, encoded)
	}
	_, err := state.History.Apply(command, nil)
	require.NoError(t, err)
}

// servedPod is a Pod "p" behind a Service that gets ten requests a second from its tenth second on.
func servedPod(t *testing.T, container string) web.State {
	state := playing(t, "empty", 0)
	applyYAML(t, state, `{apiVersion: v1, kind: Pod, metadata: {name: p, labels: {app: p}}, spec: {containers: [{name: app, `+container+`}]}}`,
		`{apiVersion: v1, kind: Service, metadata: {name: shop}, spec: {selector: {app: p}, ports: [{port: 80, targetPort: 8080}]}}`)
	letRun(state, 10*model.Second)
	give(t, state, model.Command{Target: "service/shop", Traffic: &model.Traffic{Rate: 10}})
	letRun(state, 20*model.Second)
	return state
}

func TestTheRecordOfAnUnschedulablePod(t *testing.T) {
	state := servedPod(t, `image: "kubestep/app:v1", resources: {requests: {cpu: "6"}}`)
	r := recordOf(t, state, "pod/p")
	assert.Equal(t, []string{"Pending", "Pending Unschedulable"}, r.states("Status"))
	assert.Equal(t, []string{"False Unschedulable"}, r.states("PodScheduled"))
	assert.Equal(t, "not yet", r.figures()["scheduled"])
	assert.Equal(t, "0", r.figures()["served"])
	r.tells(t, "command: ", "control-plane: ", "event: FailedScheduling 0/3 nodes are available: 3 Insufficient cpu", "requests: No endpoints")
	assert.NotContains(t, export(t, state, "en", "json", "pod/p"), "node-action")

	give(t, state, model.Command{Target: "node/node-2", Resize: map[string]string{"cpu": "8"}})
	letRun(state, 30*model.Second)
	r = recordOf(t, state, "pod/p")
	assert.Equal(t, []string{"False Unschedulable", "True"}, r.states("PodScheduled"))
	assert.Equal(t, "node-2", r.figures()["node"])
	r.tells(t, "event: FailedScheduling", "command: .*node-2", "event: Scheduled", "node-action: .*sandbox", "status: Running 1/1.* Ready=True", "endpoint: .*as ready")
}

func TestTheRecordOfAFailedPull(t *testing.T) {
	state := servedPod(t, `image: "nginx:nope"`)
	letRun(state, 3*model.Minute)
	r := recordOf(t, state, "pod/p")
	assert.Equal(t, []string{"Pending", "ContainerCreating", "ErrImagePull", "ImagePullBackOff", "ErrImagePull"}, r.states("Status")[:5])
	assert.Equal(t, []string{"False ContainersNotReady"}, r.states("Ready"))
	assert.Equal(t, []string{"not-ready"}, r.states("shop"))
	r.tells(t, "node-action: .*pulls the image", "node-action: The registry has no nginx:nope.*10 s", `event: Failed Failed to pull image "nginx:nope"`,
		"node-action: .*tries again", "node-action: The registry has no nginx:nope.*20 s")
	for _, object := range state.History.Cluster().List("Event", "default") {
		event := object.(*v1.Event)
		assert.True(t, slices.ContainsFunc(r.Entries, func(e recordEntry) bool {
			return e.Text == event.Reason+" "+event.Message && max(e.Count, 1) == int(event.Count)
		}), "%s ×%d", event.Message, event.Count)
	}
}

func TestTheRecordOfAFailedReadinessCheck(t *testing.T) {
	state := servedPod(t, `image: "kubestep/app:v1", readinessProbe: {httpGet: {path: /ready, port: 8080}, periodSeconds: 5}`)
	give(t, state, model.Command{Fault: "fail-readiness", Target: "pod/p"})
	letRun(state, 40*model.Second)
	give(t, state, model.Command{Cure: "fail-readiness", Target: "pod/p"})
	letRun(state, 20*model.Second)
	r := recordOf(t, state, "pod/p")
	assert.Equal(t, []string{"False ContainersNotReady", "True", "False ContainersNotReady", "True"}, r.states("Ready"))
	assert.Equal(t, []string{"not-ready", "ready", "not-ready", "ready"}, r.states("shop"))
	assert.Equal(t, "0", r.figures()["restarts"])
	assert.Equal(t, fmt.Sprint(state.History.Cluster().Flows()[0].Ended.Failed()), r.figures()["failed"])
	r.tells(t, "fault: ", "node-action: .*1 of 3", "event: Unhealthy Readiness probe failed: .*503", "node-action: .*3 of 3", "status: Running 0/1 .*Ready=False",
		"endpoint: .*not ready", "requests: No endpoints", "command: ", "node-action: .*readiness probe passes", "endpoint: .*as ready", "requests: ")
}

func TestTheRecordOfALongRequestThatIsCutAtShutdown(t *testing.T) {
	state := playing(t, "long-request", 2*model.Minute)
	cut, finished := recordOf(t, state, "pod/hasty"), recordOf(t, state, "pod/patient")
	assert.Equal(t, []string{"in-flight reset"}, cut.states("service/hasty"))
	assert.Empty(t, cut.states("service/patient"))
	assert.Equal(t, []string{"1", "0"}, []string{cut.figures()["failed"], cut.figures()["served"]})
	assert.Regexp(t, `^3[0-2] s$`, cut.figures()["stopped"])
	assert.Less(t, cut.ToMs, 50*model.Second)
	cut.tells(t, "command: .*request", "command: .*hasty", "status: Terminating", "node-action: .*SIGTERM", "node-action: .*sends SIGKILL",
		"requests: Reset.*killed in the middle", "node-action: .*removes the Pod")
	cut.tells(t, "endpoint: .*terminating", "endpoint: The last routing table")
	assert.Equal(t, []string{"in-flight served"}, finished.states("service/patient"))
	finished.tells(t, "node-action: .*SIGTERM", "requests: .*served")

	markdown := export(t, state, "en", "markdown", "pod/hasty")
	assert.Contains(t, markdown, "# The life of hasty\n")
	assert.Contains(t, markdown, "| service/hasty | 00:15.000 | 00:47.100 | One request, 32 s: Reset |")
	assert.Contains(t, export(t, state, "zh", "markdown", "pod/hasty"), "单个请求，历时 32 秒：连接重置")
	assert.Contains(t, panel(t, state, "pod/hasty"), `data-lanes="pod=pod%2Fhasty"`, "the details of a Pod that is gone lead to its life")
}

func TestPodsOfOneNameHaveALifeEach(t *testing.T) {
	state := playing(t, "empty", 0)
	for _, image := range []string{"nginx:nope", "nginx"} {
		applyYAML(t, state, `{apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: app, image: "`+image+`"}]}}`)
		letRun(state, 30*model.Second)
		give(t, state, model.Command{Delete: "pod/p"})
		letRun(state, 30*model.Second)
	}
	rows := slices.DeleteFunc(recordOf(t, state, "").Lanes, func(lane recordLane) bool { return lane.Kind != "pod" })
	require.Len(t, rows, 2)
	assert.NotContains(t, export(t, state, "en", "json", "pod/p"), "nope")
	first, err := web.Record("en", state, "json", "pod/p", rows[0].UID)
	require.NoError(t, err)
	assert.NotContains(t, string(first.Body), "Running")

	state.History.Seek(model.EndOf(10 * model.Second))
	assert.Equal(t, string(first.Body), export(t, state, "en", "json", "pod/p"), "the name means the Pod of the present, with its future")
	assert.Contains(t, panel(t, state, "lanes:pod=pod/q"), "no such Pod")
}

func TestEveryScenarioHasARecordThatAgreesWithItsCluster(t *testing.T) {
	unfilled := regexp.MustCompile(`\{[a-z]+(:[a-z]+)?\}[^:]|>\s*</(h3|small|dt)>`)
	for _, scenario := range scenarios.Builtin() {
		state := playing(t, scenario.Name, 150*model.Second)
		r, cluster := recordOf(t, state, ""), state.History.Cluster()
		var living, failed int
		for _, lane := range r.Lanes {
			for _, requests := range lane.Requests {
				failed += requests.Failed
			}
			if lane.Kind != "pod" {
				continue
			}
			ref, err := engine.ParseTarget(lane.Object)
			require.NoError(t, err)
			if pod, found := cluster.Get(ref); found && string(pod.GetUID()) == lane.UID {
				living++
				last := lane.Stretches[len(lane.Stretches)-1]
				assert.Equal(t, engine.Summarize(pod.(*v1.Pod)).Status, strings.Fields(last.State)[0], lane.Object)
				assert.Equal(t, r.ToMs, last.ToMs)
				assert.NotRegexp(t, unfilled, strings.ReplaceAll(panel(t, state, "lanes:pod="+lane.Object), "containers{", ""))
			}
		}
		for _, flow := range cluster.Flows() {
			failed -= flow.Ended.Failed()
		}
		assert.Zero(t, failed, scenario.Name)
		assert.Len(t, cluster.List("Pod", ""), living, scenario.Name)
		assert.NotRegexp(t, unfilled, panel(t, state, "lanes:")+panel(t, state, "lanes:even"))
	}
}

func TestUsersTextStaysTextInARecord(t *testing.T) {
	state := playing(t, "empty", 0)
	applyYAML(t, state, "{apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: app, image: \"a|b`c`<img src=x>\\n# d [e](http://f) **g** \\\\|\"}]}}")
	letRun(state, 30*model.Second)
	for _, pod := range []string{"", "pod/p"} {
		markdown := export(t, state, "en", "markdown", pod)
		assert.Contains(t, markdown, "a\\|b\\`c\\`&lt;img src=x&gt;")
		bare, columns := regexp.MustCompile(`\\.`).ReplaceAllString(markdown, ""), 0
		assert.NotRegexp(t, "[<*\\[]|://|`c`|\n# d", bare)
		for line := range strings.Lines(bare) {
			if cells := strings.Count(line, "|"); columns == 0 || cells == 0 {
				columns = cells
			} else {
				assert.Equal(t, columns, cells, line)
			}
		}
		html := panel(t, state, "lanes:pod="+pod)
		assert.Contains(t, html, "&lt;img src=x")
		assert.NotContains(t, html, "<img")
	}
}

// crowdedLab has so many Pods, of which "sick" alone has trouble.
func crowdedLab(t testing.TB, pods int, length model.Time) web.State {
	state := playing(t, "empty", 0)
	applyYAML(t, state, `{apiVersion: v1, kind: Pod, metadata: {name: sick}, spec: {containers: [{name: app, image: busybox, command: ["false"]}]}}`,
		fmt.Sprintf(`{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {replicas: %d, selector: {matchLabels: {app: web}},
			template: {metadata: {labels: {app: web}}, spec: {containers: [{name: web, image: "nginx:1.27"}]}}}}`, pods))
	letRun(state, length)
	return state
}

func TestTheLanesOfABigLabAreBoundedAndCanBeSearched(t *testing.T) {
	state := crowdedLab(t, 200, 3*model.Hour)
	html := panel(t, state, "lanes:")
	assert.Equal(t, 60, strings.Count(html, `data-kind="pod"`))
	assert.Contains(t, html, "<b>sick</b>")
	assert.Contains(t, html, "141 quieter Pods are left out")
	assert.Less(t, len(html), 400_000)
	assert.Less(t, len(panel(t, state, "lanes:pod=pod/sick")), 400_000)
	assert.Equal(t, 1, strings.Count(panel(t, state, "lanes:search=SICK"), `data-kind="pod"`))
	assert.Zero(t, recordOf(t, state, "").Omitted)
}

func BenchmarkLanes(b *testing.B) {
	state := crowdedLab(b, 300, model.Hour)
	for b.Loop() {
		require.NoError(b, web.WritePanel(io.Discard, "en", state, "lanes:"))
	}
}
