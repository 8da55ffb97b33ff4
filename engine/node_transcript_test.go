package engine_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	v1 "k8s.io/api/core/v1"

	"github.com/kubestep/kubestep/engine/model"
)

// TestTheNodeDownTranscript has what was watched meanwhile: the order of the node's and the Pods' changes, and the timers between them.
func TestTheNodeDownTranscript(t *testing.T) {
	named := func(name, manifest string) string {
		return strings.NewReplacer("name: web}", "name: "+name+"}", "app: web", "app: "+name).Replace(manifest)
	}
	s := running(t, web(3, "", ""), named("db", statefulSetOf(3, "")), named("agent", setOf("DaemonSet", "", "")), named("impatient", barePod("impatient",
		"nodeName: node-1, tolerations: [{key: node.kubernetes.io/unreachable, operator: Exists, effect: NoExecute, tolerationSeconds: 20}], "+nginx)))
	from := len(s.Steps())
	s.fault("stop-kubelet", "node/node-1")
	s.run(373 * second)
	back := len(s.Steps())
	s.cure("stop-kubelet", "node/node-1")
	s.run(17 * second)

	var states []string
	at := map[string]model.Time{}
	for _, step := range s.Steps()[from:] {
		for _, change := range step.Changes {
			if node, isNode := change.After.(*v1.Node); isNode && node.Name == "node-1" {
				state := fmt.Sprint(nodeIsReady(node))
				for _, taint := range node.Spec.Taints {
					state += " " + string(taint.Effect)
				}
				states = append(states, state)
				if at[state] == 0 {
					at[state] = step.At.Time
				}
			}
			if pod, isPod := change.After.(*v1.Pod); isPod && pod.DeletionTimestamp != nil && at[pod.Labels["app"]] == 0 {
				at[pod.Labels["app"]] = step.At.Time
			}
		}
	}
	const tainted = "false NoSchedule NoExecute"
	assert.Equal(t, []string{"false", "false NoSchedule", tainted, "true NoSchedule NoExecute", "true NoExecute", "true"}, slices.Compact(states))
	for app, seconds := range map[string]float64{"impatient": 20, "web": 300, "db": 300} {
		assert.InDelta(t, seconds, (at[app] - at[tainted]).Duration().Seconds(), 0.1, app)
	}
	assert.LessOrEqual(t, at["true"]-at["true NoExecute"], 5*second)

	// The stand-in kubelet said nothing of a Pod that it was about to stop, so readiness is left out.
	livesFrom := func(step int, app string) []string {
		return slices.DeleteFunc(strings.Fields(s.podLives(step, func(pod *v1.Pod) string { return pod.Labels["app"] })),
			func(change string) bool {
				return !strings.HasSuffix(change, app) || strings.HasPrefix(change, "ready:")
			})
	}
	assert.Equal(t, []string{"stop:impatient", "-impatient"}, livesFrom(from, "impatient"))
	assert.Equal(t, []string{"stop:web", "+web", "-web"}, livesFrom(from, "web"))
	assert.Equal(t, []string{"stop:db", "-db", "+db"}, livesFrom(from, "db"))
	assert.Empty(t, livesFrom(from, "agent"))
	assert.Equal(t, []string{"-web"}, livesFrom(back, "web"), "only the kubelet finishes a deletion")
	assert.Equal(t, []string{"-db", "+db"}, livesFrom(back, "db"))
	assert.Equal(t, 9, s.readyPods())
}
