package engine_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	v1 "k8s.io/api/core/v1"
	"pgregory.net/rapid"

	"github.com/kubestep/kubestep/engine"
	"github.com/kubestep/kubestep/engine/model"
)

// ledgers is a StatefulSet whose Pods note each start on their disks.
func ledgers(policy string) string {
	return strings.Replace(statefulSetOf(3, dataClaim+policy), `image: "nginx:1.27"`,
		`image: "busybox:1.36", volumeMounts: [{name: data, mountPath: /data}],
		command: [sh, -c, "trap 'exit 0' TERM; echo $(hostname) $(date +%s) >> /data/starts; while true; do sleep 3600 & wait; done"]`, 1)
}

// randomOutage never deletes a Pod by force, which would give up the promise of one Pod for an identity.
func randomOutage(t *rapid.T, c *engine.Cluster) model.Command {
	switch move := pick(t, "outage", "cut-off", "reboot", "power-off", "lose-zone", "stop", "cure", "cure", "cure", "delete", "scale", "restart"); move {
	case "lose-zone":
		return model.Command{Fault: move, Target: "zone/" + pick(t, "zone", "zone-a", "zone-b", "zone-c")}
	case "stop":
		return model.Command{Fault: move, Target: apiServer}
	case "cure":
		return randomCure(t, c)
	case "delete":
		return model.Command{Delete: anyOf(t, c, "Pod")}
	case "scale":
		return model.Command{Target: "statefulset/web", Patch: asJSON(fmt.Sprintf("{spec: {replicas: %d}}", rapid.IntRange(1, 4).Draw(t, "replicas")))}
	case "restart":
		return model.Command{Target: "statefulset/web", Patch: asJSON(fmt.Sprintf("{spec: {template: {metadata: {annotations: {at: %q}}}}}", c.Now()))}
	default:
		return model.Command{Fault: move, Target: anyOf(t, c, "Node")}
	}
}

// TestRandomOutages holds that a StatefulSet comes through the faults of nodes and of the API server with its identities and its data.
func TestRandomOutages(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		// A second node in a zone gives a disk somewhere to move to.
		s := newStoryOf(t, model.Setup{
			Seed: rapid.Uint64().Draw(t, "seed"), Nodes: append(slices.Clone(threeNodes.Nodes), model.NodeSetup{Name: "twin", Zone: "zone-a"}),
		})
		s.do(applying(ledgers(pick(t, "policy", "", "podManagementPolicy: Parallel,"))))
		runChecked(t, s, 2*minute)
		ledger := func(pod string) string { return s.execIn(pod, "cat", "/data/starts").Stdout.Text }
		before := map[string]string{}
		for _, pod := range s.pods() {
			before[pod.Name] = ledger(pod.Name)
			require.NotEmpty(t, before[pod.Name])
		}
		require.Len(t, before, 3)

		seen := map[string]*v1.Pod{}
		for range rapid.IntRange(3, 15).Draw(t, "moves") {
			_, _ = s.Apply(randomOutage(t, s.Cluster()), nil) // a refusal is as good a move as any
			runChecked(t, s, pick(t, "wait", 7, second, 4*second, 20*second, 70*second, 7*minute))
			for _, pod := range s.pods() {
				earlier := seen[pod.Name]
				require.False(t, earlier != nil && earlier.UID != pod.UID && s.isRunning(earlier), "%s was replaced while it ran", pod.Name)
				seen[pod.Name] = pod
			}
		}

		_, _ = s.Apply(model.Command{Cure: model.CureAll}, nil) // there may be nothing to cure
		s.patch("statefulset/web", "{spec: {replicas: 4}}")
		runChecked(t, s, 12*minute)
		atRest(t, s)
		workloadsAtRest(t, s)
		require.Len(t, s.Cluster().List("VolumeAttachment", ""), 4)
		for _, pod := range s.pods() {
			text := ledger(pod.Name)
			require.True(t, strings.HasPrefix(text, before[pod.Name]), "%s has lost its data", pod.Name)
			require.Equal(t, strings.Count(text, "\n"), strings.Count(text, pod.Name+" "), "another Pod has written to the disk of %s", pod.Name)
		}
	})
}
