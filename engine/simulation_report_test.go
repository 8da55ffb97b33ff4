package engine_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/kubestep/kubestep/engine"
	"github.com/kubestep/kubestep/scenarios"
)

// shrink drops ever shorter runs of actions, for as long as the same promise is broken without them.
func shrink(s *simulation) *simulation {
	const mostTries = 150
	tries := 0
	// A command holds its own moment, so the waits between them can all go at once.
	waitless := slices.DeleteFunc(slices.Clone(s.actions), func(a action) bool { return a == action{at: a.at} && a != s.actions[len(s.actions)-1] })
	keep := func(actions []action) bool {
		tries++
		shorter := s.reenact(actions)
		same := shorter.failure != nil && shorter.failure.promise == s.failure.promise && len(shorter.records) <= len(s.records)
		if same {
			s = shorter
		}
		return same
	}
	keep(waitless)
	for length := max(len(s.actions)/2, 1); length > 0; length /= 2 {
		for from := 0; from < len(s.actions) && tries < mostTries; {
			if !keep(slices.Delete(slices.Clone(s.actions), from, min(from+length, len(s.actions)))) {
				from += length
			}
		}
	}
	return s
}

// scenario opens where the simulation stands, on its present branch.
func (s *simulation) scenario() scenarios.Scenario {
	done, _ := s.Entries()
	return scenarios.Scenario{Version: 1, Seed: s.setup.Seed, Nodes: s.setup.Nodes, Commands: done, Start: s.Cluster().Now(), Digest: s.Cluster().Digest()}
}

// report writes a failed simulation to a file, and says how to look at it.
func report(s *simulation) string {
	scenario := s.scenario()
	scenario.Title = scenarios.Text{"en": strings.ToUpper(s.failure.promise[:1]) + s.failure.promise[1:]}
	path := filepath.Join(os.TempDir(), fmt.Sprintf("kubestep-seed-%d.yaml", s.setup.Seed))
	text, err := scenarios.Format(scenario)
	if err == nil {
		err = os.WriteFile(path, text, 0o600)
	}
	if err != nil {
		path = err.Error()
	}
	link, _ := scenarios.Pack(scenario) // it is far from the largest
	return fmt.Sprintf("seed %d: %s\nAgain: go test ./engine -run 'Simulation$' -seeds 1 -first-seed %[1]d\n"+
		"Scenario of %[3]d commands: %s\nAfter make run: http://127.0.0.1:8080/open#%s", s.setup.Seed, s.failure, len(scenario.Commands), path, link)
}

func opened(t *testing.T, scenario scenarios.Scenario) *engine.History {
	records, bookmark := scenario.Records()
	history, err := engine.RestoreHistory(scenario.Setup(), records, bookmark)
	require.NoError(t, err)
	return history
}

func TestASeedGivesTheSameScenario(t *testing.T) {
	for seed := range uint64(3) {
		s := simulate(seed, false)
		text, err := scenarios.Format(s.scenario())
		require.NoError(t, err)
		again, _ := scenarios.Format(simulate(seed, false).scenario())
		require.Equal(t, string(text), string(again))

		file, err := scenarios.Read("seed.yaml", text)
		require.NoError(t, err)
		require.NoError(t, firstDifference(snapshot(s.Cluster()), snapshot(opened(t, file.Scenario).Cluster())))
	}
}

// TestPastFailures plays the scenarios that failing seeds have left, which outlast any change to what a seed draws.
func TestPastFailures(t *testing.T) {
	paths, _ := filepath.Glob("testdata/simulation/*.yaml") // the pattern is sound
	require.NotEmpty(t, paths)
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			text, err := os.ReadFile(path)
			require.NoError(t, err)
			scenario, err := scenarios.Parse(text)
			require.NoError(t, err)
			var actions []action
			for _, entry := range scenario.Commands {
				actions = append(actions, action{at: entry.At, command: &entry.Command})
			}
			s := newSimulation(scenario.Setup()).reenact(append(actions, action{at: scenario.Start}))
			require.Nil(t, s.failure, "%s", s.failure)
			done, _ := s.Entries()
			for i, entry := range scenario.Commands {
				require.Equal(t, entry.Command, done[i].Command, "command %d no longer applies", i+1)
			}
		})
	}
}
