package main

import (
	"compress/gzip"
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
)

// recordedCase is one scheduling attempt by the kube-scheduler of Kubernetes 1.34.3.
type recordedCase struct {
	Name                                                                         string
	Nodes, Pods, PriorityClasses, RuntimeClasses, ReplicaSets, Services, Budgets []json.RawMessage
	Pod                                                                          json.RawMessage
	Want                                                                         attempt
}

func (c recordedCase) manifests() string {
	var text strings.Builder
	for _, object := range slices.Concat([]json.RawMessage{c.Pod}, c.Pods, c.Nodes, c.PriorityClasses, c.RuntimeClasses, c.ReplicaSets, c.Services, c.Budgets) {
		text.WriteString("---\n" + string(object) + "\n")
	}
	return text.String()
}

func recordedCases(t *testing.T, name string) (cases []recordedCase) {
	file, err := os.Open("testdata/" + name + ".jsonl.gz")
	require.NoError(t, err)
	defer func() { _ = file.Close() }()
	unpacked, err := gzip.NewReader(file)
	require.NoError(t, err)
	for decoder := json.NewDecoder(unpacked); decoder.More(); {
		cases = append(cases, recordedCase{})
		require.NoError(t, decoder.Decode(&cases[len(cases)-1]))
	}
	return cases
}

func attempts(t *testing.T, manifests string) (printed []attempt) {
	out, _, err := kubestep(t, manifests, "schedule", "-f", "-", "-o", "json")
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal([]byte(out), &printed))
	return printed
}

func TestScheduleDecidesAsTheRealSchedulerDid(t *testing.T) {
	for name, count := range map[string]int{"scheduler": 320, "budgets": 120} {
		cases := recordedCases(t, name)
		require.Len(t, cases, count)
		for _, c := range cases {
			t.Run(c.Name, func(t *testing.T) {
				printed := attempts(t, c.manifests())
				require.Len(t, printed, 1)
				c.Want.Pod, c.Want.Namespace = printed[0].Pod, "default"
				assert.Equal(t, c.Want, printed[0])
			})
		}
	}
}

const dumped = `apiVersion: v1
kind: List
items:
- apiVersion: v1
  kind: Node
  metadata: {name: a, uid: n1, labels: {kubernetes.io/hostname: a}}
  spec: {fromTheFuture: true}
  status: {allocatable: {cpu: "4", memory: 8Gi, pods: "110"}, conditions: [{type: Ready, status: "True"}]}
- apiVersion: v1
  kind: Node
  metadata: {name: b, uid: n2, labels: {kubernetes.io/hostname: b}}
  spec: {taints: [{key: team, value: ml, effect: NoSchedule}]}
  status: {allocatable: {cpu: "1", memory: 8Gi, pods: "110"}}
- {apiVersion: example.test/v1, kind: Widget, metadata: {name: w}}
- {apiVersion: serving.example.test/v1, kind: Service, metadata: {name: s}, spec: {selector: 7}}
- apiVersion: v1
  kind: Pod
  metadata: {name: old, namespace: shop, uid: p1}
  spec: {nodeName: a, serviceAccountName: absent, priorityClassName: absent, priority: 5, runtimeClassName: absent, overhead: {cpu: 500m},
    containers: [{name: c, image: x, resources: {requests: {cpu: "1"}}}]}
  status: {phase: Running, startTime: "2024-01-01T00:00:00Z"}
- apiVersion: v1
  kind: Pod
  metadata: {name: young, namespace: shop, uid: p2}
  spec: {nodeName: a, priority: 5, containers: [{name: c, image: x, resources: {requests: {cpu: 1500m}}}]}
  status: {phase: Running, startTime: "2025-01-01T00:00:00Z"}
- apiVersion: v1
  kind: Pod
  metadata: {name: done, namespace: shop, uid: p3}
  spec: {nodeName: a, priority: 0, containers: [{name: c, image: x, resources: {requests: {cpu: "4"}}}]}
  status: {phase: Succeeded}
- apiVersion: v1
  kind: Pod
  metadata: {name: big, namespace: shop, uid: p4}
  spec: {priority: 0, containers: [{name: c, image: x, resources: {requests: {cpu: 1500m}}}]}
  status: {phase: Pending}
- apiVersion: v1
  kind: Pod
  metadata: {name: urgent, namespace: shop, uid: p5}
  spec: {priority: 9, containers: [{name: c, image: x, resources: {requests: {cpu: 1500m}}}]}
- apiVersion: v1
  kind: Pod
  metadata: {name: waiting, namespace: shop, uid: p6}
  spec: {priority: 0, schedulingGates: [{name: quota}], containers: [{name: c, image: x}]}
`

func TestScheduleTakesADumpAsItIs(t *testing.T) {
	printed := attempts(t, dumped)
	require.Len(t, printed, 3)
	assert.Equal(t, []string{"big", "shop"}, []string{printed[0].Pod, printed[0].Namespace})
	assert.Contains(t, printed[0].Message, "1 Insufficient cpu, 1 node(s) had untolerated taint(s). no new claims")
	assert.Equal(t, "a", printed[1].Nominated)
	assert.Equal(t, []string{"young"}, printed[1].Victims)
	assert.Equal(t, "Scheduling is blocked due to non-empty scheduling gates", printed[2].Message)

	swapped := attempts(t, strings.Replace(dumped, "2024-", "2026-", 1))
	assert.Equal(t, []string{"old"}, swapped[1].Victims)

	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(dumped, "\n", "\r\n"))
	require.NoError(t, err)
	assert.Equal(t, printed, attempts(t, wide))
	assert.Equal(t, printed, attempts(t, dumped+"---\n"+dumped), "objects that are given twice count once")
	assert.Equal(t, printed, attempts(t, dumped+strings.Repeat("# A large cluster's dump is above any limit on manifests.\n", 100_000)))
}

func TestWhatADumpHasBeingDeletedIsStillThere(t *testing.T) {
	for _, grace := range []string{"", "deletionGracePeriodSeconds: 0, ", "deletionGracePeriodSeconds: 30, "} {
		leaving := `metadata: {deletionTimestamp: "2025-06-01T00:00:00Z", ` + grace
		printed := attempts(t, strings.NewReplacer("metadata: {name: young", leaving+"name: young", "metadata: {name: a", leaving+"name: a").Replace(dumped))
		require.Len(t, printed, 3)
		assert.Contains(t, printed[0].Message, "1 Insufficient cpu")
	}
}

func TestScheduleExplainsInText(t *testing.T) {
	out, _, err := kubestep(t, dumped, "schedule", "-f", "-")
	require.NoError(t, err)
	for _, line := range []string{
		"pod/shop/big: 0/2 nodes are available",
		"TaintToleration: node(s) had untolerated taint(s)",
		"cpu: asks 1500m; 4000m allocatable, 3000m already asked, so only 1000m left.",
		"cpu: asks 1500m; 1000m allocatable, 0m already asked",
		"Ask for at most 1000m of cpu in all, not 1500m. The filters then pass a.",
		"young must go: its priority, 5, is below 9.",
	} {
		assert.Contains(t, out, line)
	}
	for _, c := range recordedCases(t, "scheduler")[:40] {
		out, _, err := kubestep(t, c.manifests(), "schedule", "-f", "-")
		require.NoError(t, err)
		assert.NotContains(t, out, "{node}", c.Name)
		assert.Equal(t, len(c.Want.Best) > 1, strings.Contains(out, "a tie at"), c.Name)
	}
}

func TestScheduleNamesWhatItCannotRead(t *testing.T) {
	for input, want := range map[string]string{
		"":                                "- holds no objects",
		"a: [":                            "-, document 1: ",
		pod + "---\n- 1":                  "-, document 2: an object must be a mapping with apiVersion and kind",
		pod + "  priorityClassName: gold": "no PriorityClass with name gold was found; add it to the file",
		pod + "  topologySpreadConstraints: [{maxSkew: 0, topologyKey: a}]": "pod/p: [spec.topologySpreadConstraints[0].maxSkew",
		strings.Replace(dumped, `cpu: "4"`, `cpu: "1e-999999999"`, 1):       "item 1: this cannot be read as a Node",
		strings.Replace(pod, "{name: p}", "{}", 1):                          "a Pod needs metadata.name",
	} {
		_, _, err := kubestep(t, input, "schedule", "-f", "-")
		require.ErrorContains(t, err, want)
	}
	_, _, err := kubestep(t, "", "schedule")
	require.ErrorContains(t, err, "name a file with -f")
	assert.Equal(t, "no nodes available to schedule pods", attempts(t, pod)[0].Message)
}
