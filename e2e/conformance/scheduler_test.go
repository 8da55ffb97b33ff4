package conformance

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kubestep/kubestep/e2e/conformance/internal/plane"
)

type schedulerCase struct {
	Name                                                                         string
	Nodes, Pods, PriorityClasses, RuntimeClasses, ReplicaSets, Services, Budgets []*object
	Pod                                                                          *object
	Want                                                                         attempt
}

// attempt is what the scheduler made of a Pod the first time.
type attempt struct {
	Feasible, Best, Victims []string
	Scores                  map[string]map[string]int
	Totals                  map[string]int
	Message, Nominated      string
}

func TestRealSchedulingAttempts(t *testing.T) {
	p := startBare(t, plane.Options{
		Scheduler: true, SchedulerFlags: []string{"-v=10", "--logging-format=json"},
		APIServerFlags: []string{"--disable-admission-plugins=TaintNodesByCondition"},
	})
	file, err := os.Open(p.Log("kube-scheduler"))
	require.NoError(t, err)
	defer func() { _ = file.Close() }()
	log := &schedulerLog{reader: bufio.NewReader(file)}
	for _, name := range []string{"scheduler", "budgets"} {
		for _, c := range readCases[schedulerCase](t, "../../cmd/kubestep/testdata/"+name+".jsonl.gz") {
			t.Run(c.Name, func(t *testing.T) { assert.Equal(t, c.Want, p.schedule(t, c, log)) })
		}
	}
}

// schedule waits for the scheduler to have heard of every node and Pod, both as they come and as they go.
func (p barePlane) schedule(t *testing.T, c schedulerCase, log *schedulerLog) attempt {
	lookedUp := slices.Concat(c.PriorityClasses, c.RuntimeClasses, c.ReplicaSets, c.Services, c.Budgets)
	for _, o := range slices.Concat(lookedUp, c.Nodes) {
		p.put(t, o)
	}
	if len(lookedUp) > 0 {
		time.Sleep(cacheDelay)
	}
	updates := 0
	for _, pod := range c.Pods {
		if p.put(t, pod); pod.Object["status"] != nil {
			updates++
		}
	}
	log.await(t, map[string]int{"Add event for node": len(c.Nodes), "Add event for scheduled pod": len(c.Pods), "Update event for scheduled pod": updates})

	p.put(t, c.Pod)
	got, bound := log.attempt(t)
	for _, o := range slices.Concat([]*object{c.Pod}, c.Pods, c.Nodes, lookedUp) {
		p.remove(t, o)
	}
	gone := map[string]int{"Delete event for node": len(c.Nodes), "Delete event for scheduled pod": len(c.Pods)}
	if bound {
		gone["Delete event for scheduled pod"]++
	} else {
		gone["Delete event for unscheduled pod"] = 1
	}
	log.await(t, gone)
	return got
}

// put creates an object with its status, which only a Node keeps by itself.
func (p barePlane) put(t *testing.T, o *object) {
	if resources[strings.ToLower(o.GetKind())].Namespaced {
		o.SetNamespace(cmp.Or(o.GetNamespace(), metav1.NamespaceDefault))
	}
	_, err := p.collectionOf(o).Create(t.Context(), o, metav1.CreateOptions{})
	if status := o.Object["status"]; err == nil && status != nil && o.GetKind() != "Node" {
		_, err = p.collectionOf(o).Patch(t.Context(), o.GetName(), types.MergePatchType, encode(tree{"status": status}), metav1.PatchOptions{}, "status")
	}
	require.NoError(t, err)
}

// schedulerLog follows the scheduler's log, the only place where it tells its scores.
type schedulerLog struct{ reader *bufio.Reader }

type logEntry struct {
	Msg, Err, Plugin string
	Node, Victim     named
	Score            int
}

// named is a name, which the log gives now bare and now in an object.
type named string

func (n *named) UnmarshalJSON(data []byte) error {
	var reference struct{ Name string }
	if json.Unmarshal(data, &reference) == nil {
		*n = named(reference.Name)
		return nil
	}
	return json.Unmarshal(data, (*string)(n))
}

func (l *schedulerLog) next(t *testing.T) (entry logEntry) {
	var line []byte
	require.NoError(t, eventually(t.Context(), "the scheduler's log", func(context.Context) (bool, error) {
		more, err := l.reader.ReadBytes('\n')
		if line = append(line, more...); err == io.EOF {
			return false, nil
		}
		return true, err
	}))
	_ = json.Unmarshal(line, &entry) // a line of another shape is of no interest
	return entry
}

// await reads on until each message has come that many times.
func (l *schedulerLog) await(t *testing.T, counts map[string]int) {
	for slices.Max(slices.Collect(maps.Values(counts))) > 0 {
		counts[l.next(t).Msg]--
	}
}

// preempts tells from a failure's message that victims were found. Otherwise it ends in why none were, or in an error.
func preempts(message string) bool {
	return strings.HasSuffix(message, ".") && !strings.Contains(message, "preemption: ")
}

func (l *schedulerLog) attempt(t *testing.T) (a attempt, bound bool) {
	a = attempt{Feasible: []string{}, Best: []string{}, Scores: map[string]map[string]int{}, Totals: map[string]int{}}
	// Victims are deleted beside the cycle, so that either may end first.
	for preempted := false; a.Message == "" || !preempted && preempts(a.Message); {
		entry := l.next(t)
		switch node := string(entry.Node); entry.Msg {
		case "Plugin scored node for pod":
			if a.Scores[node] == nil {
				a.Scores[node] = map[string]int{}
			}
			a.Scores[node][entry.Plugin] = entry.Score
		case "Calculated node's final score for pod":
			a.Totals[node] = entry.Score
		case "Attempting to bind pod to node":
			a.Feasible = slices.Sorted(maps.Keys(a.Totals))
			if len(a.Totals) == 0 {
				a.Feasible = []string{node}
			}
			a.Best = slices.DeleteFunc(slices.Clone(a.Feasible), func(other string) bool { return a.Totals[other] < a.Totals[node] })
		case "Successfully bound pod to node":
			return a, true
		case "Unable to schedule pod; no fit; waiting":
			a.Message = cmp.Or(a.Message, entry.Err)
		case "Preemptor Pod preempted victim Pod":
			a.Nominated, a.Victims = node, append(a.Victims, string(entry.Victim))
		case "Async Preemption finished completely":
			preempted = true
		}
	}
	slices.Sort(a.Victims)
	return a, false
}
