package engine_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	v1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"github.com/kubestep/kubestep/engine/model"
)

// recording is what a real kubelet 1.34.3 did with one Pod. Times are seconds since the Pod was made.
type recording struct {
	Name, Manifest string
	// Rows are those of kubectl get -w, without repeats. Events are in the order of their first arrival.
	Rows, Actions, Events []timed
	// Waiting has each message of a waiting container.
	Waiting []string
	Runs    []recordedRun
	End     float64
	Status  v1.PodStatus
}

type timed struct {
	At   float64
	Text string
}

type recordedRun struct {
	Container, Reason string
	Start, End        float64
	ExitCode          int32
}

// leftOut matches, for a recording, the rows and events that came of a race or of the recorded machine's setup.
var leftOut = map[string]string{
	"05a-crash-exit-1":         `^1/1 Running`,
	"11j-delete-turns-unready": `connection refused$`,
}

// dependsOnTicks has the recordings in which a second back-off comes only if a retry's random tick has fallen early.
// They are one of the possible runs, so each is played with the first of some seeds that gives its rows.
var dependsOnTicks = map[string]bool{"07a-liveness": true, "08a-startup-too-short": true}

// recordedImage is what the recordings' image ran when it was given no command.
const recordedImage = `trap "exit 0" TERM; httpd -h /www; sleep 99999 & wait`

// likeRecorded has busybox stand in for the recordings' image, which was busybox with a page in /www.
func likeRecorded(t *testing.T, manifest string) *v1.Pod {
	var pod v1.Pod
	require.NoError(t, yaml.Unmarshal([]byte(strings.ReplaceAll(manifest, "node1", "node-1")), &pod))
	for _, list := range [][]v1.Container{pod.Spec.InitContainers, pod.Spec.Containers} {
		for i := range list {
			c := &list[i]
			if c.Image != "registry.test/app:1.0" {
				continue
			}
			if c.Image = "busybox:1.36"; c.Command == nil {
				c.Command = []string{"sh", "-c", recordedImage}
			} else if c.Command[0] == "httpd" {
				c.Command = []string{"sh", "-c", "exec " + strings.Join(c.Command, " ")}
			}
			if last := &c.Command[len(c.Command)-1]; strings.Contains(*last, "/www") {
				*last = "mkdir -p /www; echo hello >/www/index.html; " + strings.ReplaceAll(*last, "httpd -h /www;", "httpd -f -h /www &")
			}
		}
	}
	return &pod
}

// incidental is what differs between any two runs, or between two runtimes.
var incidental = regexp.MustCompile(`[0-9a-f]{8}-[0-9a-f-]{27}|<uid>|\b10\.244\.\d+\.\d+|node-?1|kube-api-access-\w+|registry.test/app:1.0|busybox:1.36|` +
	` in [\d.]+m?s \(.*|for sandbox ".*|Threshold quantity: .*available: \w+|was using \w+|failed to do request: .*|(stat /no/such|executable file).*`)

func alike(text string) string {
	return incidental.ReplaceAllString(strings.TrimSpace(strings.ReplaceAll(text, "\n", `\n`)), "*")
}

func seconds(length float64) model.Time { return model.Time(length * 1000) }

// replay is a recording being played against the engine.
type replay struct {
	*story
	recording
	pod     string
	began   model.Time
	omitted *regexp.Regexp
}

func newReplay(t *testing.T, r recording, seed uint64) *replay {
	s := newStoryOf(t, model.Setup{Seed: seed, Nodes: []model.NodeSetup{{Name: "node-1", CPU: "1", Memory: "2Gi"}, {Name: "spare"}}})
	s.patch("node/spare", "{spec: {unschedulable: true}}")
	s.do(applying(barePod("warm-up", `restartPolicy: Never, containers: [{name: a, image: "busybox:1.36"}]`),
		"{apiVersion: v1, kind: ConfigMap, metadata: {name: live}, data: {a: v0}}"))
	s.run(minute)
	switch r.Name[:3] {
	case "04b":
		s.fault("registry-down", "")
	case "15b":
		s.fault("break-cni", "node/node-1")
	case "15c":
		s.fault("remove-cni", "node/node-1")
		s.run(15 * second)
	}
	pod := likeRecorded(t, r.Manifest)
	manifest, err := json.Marshal(pod)
	require.NoError(t, err)
	s.do(model.Command{Apply: []json.RawMessage{manifest}})
	p := &replay{story: s, recording: r, pod: pod.Name, began: s.now(), omitted: regexp.MustCompile(cmp.Or(leftOut[r.Name], "^$"))}
	p.Rows = slices.DeleteFunc(p.Rows, func(row timed) bool { return p.omitted.MatchString(row.Text) })
	return p
}

// versions lists the Pod as each write left it, with its time. The last is nil if it is gone.
func (p *replay) versions() (pods []*v1.Pod, times []model.Time) {
	for _, step := range p.Steps() {
		for _, change := range step.Changes {
			if change.Ref.Kind == "Pod" && change.Ref.Name == p.pod {
				pod, _ := change.After.(*v1.Pod)
				pods, times = append(pods, pod), append(times, step.At.Time-p.began)
			}
		}
	}
	return pods, times
}

func (p *replay) seenRows() []timed {
	var rows []timed
	pods, times := p.versions()
	for i, pod := range pods {
		// A forced deletion shows to a watcher as a change and then a removal.
		if pod == nil && pods[i-1].DeletionTimestamp == nil {
			rows = append(rows, timed{times[i].Duration().Seconds(), strings.Replace(row(pods[i-1]), "Running", "Terminating", 1)})
		}
		if !p.omitted.MatchString(row(pod)) {
			rows = append(rows, timed{times[i].Duration().Seconds(), row(pod)})
		}
	}
	return slices.CompactFunc(rows, func(a, b timed) bool { return a.Text == b.Text })
}

// reach goes to a time of the recording. The recorded machine was slow, so that counts from the last row before it.
func (p *replay) reach(at float64) {
	count := len(slices.DeleteFunc(slices.Clone(p.Rows), func(row timed) bool { return row.At > at }))
	limit := model.EndOf(p.began + seconds(at) + minute)
	for len(p.seenRows()) < count && p.Step(limit) != nil {
		continue
	}
	if rows := p.seenRows(); len(rows) >= count {
		p.Seek(model.EndOf(max(p.now(), p.began+seconds(rows[count-1].At+at-p.Rows[count-1].At))))
	}
}

func (p *replay) play() *replay {
	for _, action := range p.Actions {
		p.reach(action.At)
		p.perform(action.Text)
	}
	p.reach(max(p.End, p.Events[len(p.Events)-1].At+1))
	return p
}

func (p *replay) perform(action string) {
	words, target := strings.Fields(action), "pod/"+p.pod
	last := words[len(words)-1]
	switch has := func(text string) bool { return strings.Contains(action, text) }; {
	case has("--force"):
		p.do(model.Command{Delete: target, GracePeriodSeconds: new(int64)})
	case has("--grace-period="):
		grace, err := strconv.ParseInt(strings.TrimPrefix(last, "--grace-period="), 10, 64)
		require.NoError(p.t, err)
		p.do(model.Command{Delete: target, GracePeriodSeconds: &grace})
	case has("kubectl delete"):
		p.do(model.Command{Delete: target})
	case has("kubectl patch"):
		p.patch(words[2]+"/"+words[3], last)
	case has("kubectl create configmap"):
		p.do(applying("{apiVersion: v1, kind: ConfigMap, metadata: {name: " + words[3] + "}, data: {other: '1'}}"))
	case has("kubectl set image"):
		p.patch(target, `{spec: {containers: [{name: app, image: "`+strings.TrimPrefix(last, "app=")+`"}]}}`)
	case has("kubectl annotate"):
		p.patch(target, "{metadata: {annotations: {poke: '1'}}}")
	case has("written to a tmpfs"):
		p.fault("fill-memory", "node/node-1")
	case has("kubelet is stopped"):
		p.fault("stop-kubelet", "node/node-1")
	case !has("beforehand"):
		require.Regexp(p.t, "is widened|is put back|is started", action)
		p.do(model.Command{Cure: model.CureAll})
	}
}

func (p *replay) eventLines() (want, got []string) {
	for _, event := range p.Events {
		want = append(want, alike(event.Text))
	}
	for _, event := range listOf[*v1.Event](p.Cluster(), "Event") {
		if about := event.InvolvedObject; about.Name == p.pod {
			got = append(got, alike(strings.TrimSpace(event.Type+" "+event.Reason+" "+about.FieldPath)+": "+event.Message))
		}
	}
	tidy := func(lines []string) []string {
		// Containers are stopped side by side, so their events come in any order.
		stopping := func(line string) bool { return strings.Contains(line, ": Stopping container") }
		if first := slices.IndexFunc(lines, stopping); first >= 0 && stopping(lines[len(lines)-1]) {
			slices.Sort(lines[first:])
		}
		return slices.Compact(slices.DeleteFunc(lines, p.omitted.MatchString))
	}
	return tidy(want), tidy(got)
}

// containerHistory lists the messages of waiting containers and the runs that ended, as the Pod's status showed them.
func (p *replay) containerHistory() (waiting []string, runs []recordedRun) {
	pods, _ := p.versions()
	seen := map[string]bool{}
	for _, pod := range slices.DeleteFunc(pods, func(pod *v1.Pod) bool { return pod == nil }) {
		for _, c := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
			if state := c.State.Waiting; state != nil && state.Message != "" && !seen[state.Message] {
				seen[state.Message], waiting = true, append(waiting, alike(state.Reason+": "+state.Message))
			}
			for _, run := range []*v1.ContainerStateTerminated{c.LastTerminationState.Terminated, c.State.Terminated} {
				if run != nil && run.ContainerID != "" && !seen[run.ContainerID] {
					start, end := model.TimeOf(run.StartedAt.Time)-p.began, model.TimeOf(run.FinishedAt.Time)-p.began
					if seen[run.ContainerID] = true; start < -minute {
						start = end
					}
					runs = append(runs, recordedRun{c.Name, run.Reason, start.Duration().Seconds(), end.Duration().Seconds(), run.ExitCode})
				}
			}
		}
	}
	slices.SortStableFunc(runs, func(a, b recordedRun) int { return cmp.Compare(a.End, b.End) })
	return waiting, runs
}

// gist is a status without its times, addresses and IDs.
func gist(status v1.PodStatus) []string {
	lines := []string{alike(fmt.Sprint(status.Phase, " ", status.Reason, " ", status.Message))}
	for _, c := range status.Conditions {
		lines = append(lines, alike(fmt.Sprint(c.Type, "=", c.Status, " ", c.Reason, " ", c.Message)))
	}
	for _, c := range slices.Concat(status.InitContainerStatuses, status.ContainerStatuses) {
		lines = append(lines, fmt.Sprint(c.Name, " ready ", c.Ready, " started ", *c.Started, " restarts ", c.RestartCount))
		for _, state := range []v1.ContainerState{c.State, c.LastTerminationState} {
			if s := state.Waiting; s != nil {
				lines = append(lines, alike("waiting "+s.Reason+" "+s.Message))
			} else if s := state.Terminated; s != nil {
				lines = append(lines, alike(fmt.Sprint("terminated ", s.ExitCode, " ", s.Reason, " ", s.Message)))
			}
		}
	}
	return lines
}

func textsOf(rows []timed) (texts []string) {
	for _, row := range rows {
		texts = append(texts, row.Text)
	}
	return texts
}

// Leeway in seconds: for the emulated CPU of the recorded machine, and for that and a retry's tick.
const slowness, slownessAndTick = 5, 20

func (p *replay) checkRuns(t *testing.T, runs []recordedRun) {
	require.Len(t, runs, len(p.Runs))
	for i, want := range p.Runs {
		got := runs[i]
		assert.Equal(t, []any{want.Container, want.ExitCode, want.Reason}, []any{got.Container, got.ExitCode, got.Reason})
		if i > 0 && p.Runs[i-1].Container == want.Container {
			assert.InDelta(t, want.Start-p.Runs[i-1].End, got.Start-runs[i-1].End, slownessAndTick, "the wait before run %d", i)
		}
		// The length of a run that the kubelet ends depends on where in a probe's period it began.
		leeway := slowness
		if strings.Contains(p.Manifest, "failureThreshold") || strings.Contains(p.Manifest, "livenessProbe") || len(p.Actions) > 0 {
			leeway *= 2
		}
		assert.InDelta(t, want.End-want.Start, got.End-got.Start, float64(leeway), "the length of run %d", i)
	}
}

func (p *replay) check(t *testing.T) {
	rows := p.seenRows()
	require.Equal(t, slices.Compact(textsOf(p.Rows)), textsOf(rows))
	for i := 1; i < len(rows); i++ {
		leeway := float64(slownessAndTick)
		if strings.Contains(rows[i-1].Text, "Terminating") && !strings.HasPrefix(p.Name, "15h") {
			leeway = slowness + 2*float64(strings.Count(p.Manifest, "restartPolicy: Always"))
		}
		assert.InDelta(t, p.Rows[i].At-p.Rows[i-1].At, rows[i].At-rows[i-1].At, leeway, "from %q to %q", rows[i-1].Text, rows[i].Text)
	}
	want, got := p.eventLines()
	assert.Equal(t, want, got)
	waiting, runs := p.containerHistory()
	for i, message := range p.Waiting {
		p.Waiting[i] = alike(message)
	}
	assert.Equal(t, p.Waiting, waiting)
	p.checkRuns(t, runs)
	pods, _ := p.versions()
	pods = slices.DeleteFunc(pods, func(pod *v1.Pod) bool { return pod == nil })
	assert.Equal(t, gist(p.Status), gist(pods[len(pods)-1].Status))
}

func TestTheKubeletDoesAsRecorded(t *testing.T) {
	data, err := os.ReadFile("testdata/kubelet.jsonl")
	require.NoError(t, err)
	for line := range strings.Lines(string(data)) {
		var r recording
		require.NoError(t, json.Unmarshal([]byte(line), &r))
		t.Run(r.Name, func(t *testing.T) {
			p := newReplay(t, r, 1).play()
			for seed := uint64(2); seed <= 40 && dependsOnTicks[r.Name] && !slices.Equal(textsOf(p.Rows), textsOf(p.seenRows())); seed++ {
				p = newReplay(t, r, seed).play()
			}
			p.check(t)
		})
	}
}
