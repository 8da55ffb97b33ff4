package conformance

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"sigs.k8s.io/yaml"

	"github.com/kubestep/kubestep/e2e/internal/toolrun"
	"github.com/kubestep/kubestep/engine/model"
	"github.com/kubestep/kubestep/scenarios"
)

// usualLag is how far kubestep may be from a transcript's clock. The recorded machine was busy, its Pods started in no time,
// and a node's silence counts from a heartbeat that comes every 10 s. The engine's tests hold each timer to the second.
const usualLag = 10 * time.Second

// staging is what it takes to play a transcript, whose kubelet was a stand-in that annotations steered.
type staging struct {
	// Seed breaks the scheduler's ties as they were broken then, where that matters.
	Seed   uint64        `json:"seed"`
	Images []model.Image `json:"images"`
	// Start is the lab's age when the transcript begins, which sets the phase of periodic work. Boot is added to the lag.
	Start metav1.Duration `json:"start"`
	Boot  metav1.Duration `json:"boot"`
	// First is given before the transcript begins.
	First []model.Command `json:"first"`
	// Rewrite changes the manifests, and Instead has commands to give in place of some lines.
	Rewrite []difference             `json:"rewrite"`
	Instead map[string]model.Command `json:"instead"`
	// Unread names commands whose output is mostly the stand-in's work.
	Unread []string `json:"unread"`
	// Differs has the starts of masked lines of the transcript, and of kubestep's in their place. Either may be missing.
	Differs []difference `json:"differs"`
}

// TestTranscriptsGoAsTheyDidInKubernetes types each transcript's commands at their times, and compares what kubectl prints.
func TestTranscriptsGoAsTheyDidInKubernetes(t *testing.T) {
	kubectl := filepath.Join(t.TempDir(), "kubectl")
	output, err := exec.CommandContext(t.Context(), "go", "build", "-ldflags=-w", "-o", kubectl, "../internal/kubectl").CombinedOutput()
	require.NoError(t, err, "%s", output)
	files, err := filepath.Glob("testdata/transcripts/*.txt")
	require.NoError(t, err)
	require.NotEmpty(t, files)
	address, stagings := serve(t), readYAML(t, "testdata/transcripts/staging.yaml")
	for _, file := range files {
		name := strings.TrimSuffix(filepath.Base(file), ".txt")
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newReplay(t, address, kubectl, stagings[name])
			entries := readTranscript(t, file)
			r.recordedHashes = hashesIn(entries)
			for _, e := range entries {
				r.play(e)
			}
			for _, known := range r.Differs {
				assert.True(t, r.met[known.Real] && r.met[known.Here], "a listed difference has not come up: %v", known)
			}
		})
	}
}

type replay struct {
	*lab
	staging
	client                 kubernetes.Interface
	kubectl, home          string
	recordedHashes, hashes []string
	// pods has a Pod of the lab for each recorded one that a command names.
	pods map[string]string
	// met holds the sides of listed differences that have come up.
	met map[string]bool
}

func newReplay(t *testing.T, address, kubectl string, staged json.RawMessage) *replay {
	r := &replay{kubectl: kubectl, home: t.TempDir(), pods: map[string]string{}, met: map[string]bool{"": true}}
	require.NoError(t, yaml.UnmarshalStrict(staged, &r.staging))
	scenario, err := scenarios.Parse(encode(tree{
		"version": 1, "seed": r.Seed, "images": r.Images, "nodes": []tree{{"name": "node-1"}, {"name": "node-2"}, {"name": "node-3"}},
	}))
	require.NoError(t, err)
	r.lab = newLabOf(t, address, scenario)
	for _, command := range r.First {
		r.post("/commands", command)
	}
	r.pass(r.Start.Duration)
	r.elapsed = 0
	r.client = kubernetes.NewForConfigOrDie(r.rest)
	require.NoError(t, os.WriteFile(filepath.Join(r.home, "config"), []byte(r.kubeconfig), 0o600))
	return r
}

func (r *replay) lag() time.Duration { return usualLag + r.Boot.Duration }

func (r *replay) play(e entry) {
	r.pass(max(e.at-r.elapsed, 100*time.Millisecond))
	if command, replaced := r.Instead[e.line]; replaced {
		r.post("/commands", command)
		return
	}
	if slices.Contains(r.Unread, e.line) {
		return
	}
	if strings.HasPrefix(e.line, "get events") {
		r.compareEvents(e)
		return
	}
	linesOf, limit := maskedLines, time.Duration(0)
	switch {
	case e.args[0] == "get":
		limit = e.at + r.lag()
	case strings.HasPrefix(e.line, "rollout status"):
		// Which states a watcher happens to see is a race. How it ends is not.
		e.args, e.output, limit = append(e.args, "--watch=false"), waitingLine.ReplaceAllString(e.output, ""), e.ended+r.lag()
	case e.args[0] == "delete":
		e.args = append(e.args, "--wait=false")
	case e.args[0] == "drain":
		linesOf = drainLines
	}
	itself := func(line string) string { return line }
	look := func() []string {
		output := r.output(e)
		return withoutKnown(r, linesOf(output, r.hashes), itself, inKubestep)
	}
	want, got := withoutKnown(r, linesOf(e.output, r.recordedHashes), itself, inKubernetes), look()
	for ; !slices.Equal(want, got) && r.elapsed < limit; got = look() {
		r.pass(time.Second)
	}
	assertSame(r.t, strings.Join(want, "\n"), strings.Join(got, "\n"),
		fmt.Sprintf("Kubernetes at %s (-) and kubestep at %s (+) differ on: kubectl %s", e.at, r.elapsed, e.line))
}

var waitingLine = regexp.MustCompile(`(?m)^Waiting for .*$`)

func inKubernetes(d difference) string { return d.Real }
func inKubestep(d difference) string   { return d.Here }

// withoutKnown drops, for each listed difference, the first line that starts with one side of it.
func withoutKnown[T any](r *replay, lines []T, text func(T) string, side func(difference) string) []T {
	for _, known := range r.Differs {
		if at := slices.IndexFunc(lines, func(line T) bool { return side(known) != "" && strings.HasPrefix(text(line), side(known)) }); at >= 0 {
			lines, r.met[side(known)] = slices.Delete(lines, at, at+1), true
		}
	}
	return lines
}

// output lets time pass only while a drain waits for a Pod to end, so that the speed of this machine changes nothing.
func (r *replay) output(e entry) string {
	args := slices.Clone(e.args)
	for i, arg := range args {
		if randomSuffix.MatchString(arg) {
			args[i] = r.counterpart(arg)
		}
	}
	for _, change := range r.Rewrite {
		e.stdin = strings.ReplaceAll(e.stdin, change.Real, change.Here)
	}
	done := make(chan toolrun.Run)
	go func() {
		run, err := toolrun.Do(r.t.Context(), r.kubectl, r.home, filepath.Join(r.home, "config"), e.stdin, args...)
		assert.NoError(r.t, err)
		done <- run
	}()
	for {
		select {
		case run := <-done:
			if r.learnHashes(); run.Exit != 0 {
				run.Stderr += fmt.Sprintf("(exit %d)", run.Exit)
			}
			return run.Stdout + "\n" + run.Stderr
		case <-time.After(100 * time.Millisecond):
			if args[0] == "drain" && slices.ContainsFunc(r.listPods(), func(pod v1.Pod) bool { return pod.DeletionTimestamp != nil }) {
				r.pass(time.Second)
			}
		}
	}
}

func (r *replay) listPods() []v1.Pod {
	list, err := r.client.CoreV1().Pods(metav1.NamespaceDefault).List(r.t.Context(), metav1.ListOptions{})
	require.NoError(r.t, err)
	return list.Items
}

func (r *replay) counterpart(recorded string) string {
	r.learnHashes()
	for _, pod := range r.listPods() {
		if r.pods[recorded] == "" && maskedLine(pod.Name, r.hashes) == maskedLine(recorded, r.recordedHashes) {
			r.pods[recorded] = pod.Name
		}
	}
	require.NotEmpty(r.t, r.pods[recorded], "no Pod is like %s", recorded)
	return r.pods[recorded]
}

func (r *replay) learnHashes() {
	events, err := r.client.CoreV1().Events(metav1.NamespaceDefault).List(r.t.Context(), metav1.ListOptions{FieldSelector: "reason=ScalingReplicaSet"})
	require.NoError(r.t, err)
	var entries []entry
	for _, event := range events.Items { // their names end in their times
		entries = append(entries, entry{output: event.Message})
	}
	r.hashes = hashesIn(entries)
}

func (r *replay) compareEvents(e entry) {
	e.args = append(e.args, "--field-selector=source!=kubelet")
	textOf := func(event timedEvent) string { return event.text }
	want := withoutKnown(r, eventsIn(r.t, e.output, e.at, r.recordedHashes), textOf, inKubernetes)
	output := r.output(e)
	got := withoutKnown(r, eventsIn(r.t, output, r.elapsed, r.hashes), textOf, inKubestep)
	texts := func(events []timedEvent) (text string) {
		for _, event := range events {
			text += event.text + "\n"
		}
		return text
	}
	if assertSame(r.t, texts(want), texts(got), "the events of Kubernetes (-) and kubestep (+) differ"); texts(want) == texts(got) {
		for i, event := range want {
			assert.InDelta(r.t, event.at.Seconds(), got[i].at.Seconds(), r.lag().Seconds(), event.text)
		}
	}
}
