package server_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubestep/kubestep/scenarios"
	"github.com/kubestep/kubestep/server"
)

func TestTheCourseDoesWhatItSays(t *testing.T) {
	for _, chapter := range scenarios.Course() {
		t.Run(chapter.Name, func(t *testing.T) {
			t.Parallel()
			require.NoError(t, server.Rehearse(t.Context(), chapter.Scenarios, func(i int, flaws []server.Flaw) {
				assert.Empty(t, flaws, chapter.Scenarios[i].Name)
			}))
		})
	}
}

func TestARehearsalFindsWhatIsWrongWithALesson(t *testing.T) {
	const (
		gone    = `until: [{objects: pod/p, count: 0}]`
		answers = `predict: [{text: {en: a}, right: true%s}, {text: {en: b}%s}]`
	)
	cases := [][2]string{
		{"", `solution: [{run: kubectl delete pod p, prints: deleted}], ` + gone},
		{"done though the learner has not acted", `solution: [{run: kubectl get pods}], until: [{objects: pod/p, where: {ready: true}}]`},
		{"not done after 10m0s: condition 1 finds 1 of pod/p, and wants = 0", `solution: [{run: kubectl get pods}], ` + gone},
		{`"kubectl get pod q" exits with 1`, `actions: [{run: kubectl get pod q}]`},
		{`nothing matches "Evicted"`, `evidence: [{run: kubectl get pods, prints: Evicted}]`},
		{"answer 1 is marked right, but condition 1 finds 0", `do: [{delete: "pod?"}], ` + gone + ", " + fmt.Sprintf(answers, ", when: [{objects: pod/p}]", "")},
		{"answer 2 is not marked right", fmt.Sprintf(answers, ", when: [{objects: pod/p}]", `, when: [{objects: "node?"}]`)},
		{"needs a when or a prints", fmt.Sprintf(answers, "", "")},
		{`"phase" is no field`, `until: [{objects: pod/p, where: {phase: Running}}]`},
		{"points at pod/q", `point: [pod/q]`},
	}
	var all []scenarios.Scenario
	for _, c := range cases {
		scenario, err := scenarios.Parse([]byte(`{version: 1, nodes: [{name: a}], start: 0s, lesson: {beats: [{say: {en: Hello}}, {say: {en: Now}, ` + c[1] + `}]},
			commands: [{at: 0s, apply: [{apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: c, image: nginx}]}}]}]}`))
		require.NoError(t, err)
		all = append(all, scenario)
	}
	require.NoError(t, server.Rehearse(t.Context(), all, func(i int, flaws []server.Flaw) {
		if want := cases[i][0]; want == "" {
			assert.Empty(t, flaws)
		} else if assert.Len(t, flaws, 1, want) {
			assert.True(t, strings.HasPrefix(flaws[0].String(), "beat 2: "), flaws[0])
			assert.Contains(t, flaws[0].String(), want)
		}
	}))
}

func TestRushHourIsNotSolvedByScalingByHand(t *testing.T) {
	scenario, err := scenarios.Named("rush-hour")
	require.NoError(t, err)
	scenario.Variants, scenario.Lesson = slices.Clone(scenario.Variants), new(*scenario.Lesson)
	scenario.Lesson.Beats = slices.Clone(scenario.Lesson.Beats)
	scenario.Lesson.Beats[0].Within = "90s"
	for i := range scenario.Variants {
		// Past its maximum, even an autoscaler that is broken rescales.
		scenario.Variants[i].Solution = []scenarios.Move{{Run: "kubectl scale deployment shop --replicas=13"}}
	}
	require.NoError(t, server.Rehearse(t.Context(), []scenarios.Scenario{scenario}, func(_ int, flaws []server.Flaw) {
		assert.Len(t, flaws, len(scenario.Variants))
		for _, flaw := range flaws {
			assert.Contains(t, flaw.String(), "it is not done after")
		}
	}))
}

// The file retells what people have misread in public threads, as far as no lesson shows it.
func TestCommonConfusionsComeOutRight(t *testing.T) {
	text, err := os.ReadFile("testdata/confusions.yaml")
	require.NoError(t, err)
	file, err := server.ReadScenario("confusions.yaml", text)
	require.NoError(t, err)
	require.NoError(t, server.Rehearse(t.Context(), []scenarios.Scenario{file.Scenario}, func(_ int, flaws []server.Flaw) { assert.Empty(t, flaws) }))
}
