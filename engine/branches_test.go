package engine_test

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubestep/kubestep/engine"
	"github.com/kubestep/kubestep/engine/model"
)

// outage is a story in which node-2 has lost power at 40 s, and ten minutes have passed.
func outage(t tester) *story {
	s := running(t, web(3, "", readinessProbe))
	s.run(10 * second)
	s.fault("power-off", "node/node-2")
	s.run(10 * minute)
	return s
}

func TestActingInThePastKeepsTheOldFuture(t *testing.T) {
	s := outage(t)
	require.Len(t, s.Branches(), 1, "acting in the present begins no branch")
	end, old := s.Cluster().Now(), snapshot(s.Cluster())
	s.Seek(model.EndOf(35 * second))
	s.patch("deployment/web", "{spec: {replicas: 5}}")
	assert.Equal(t, []model.Branch{{Number: 1, Tip: 2, End: end}, {Number: 2, Tip: 3, End: s.Cluster().Now()}}, s.Branches())
	s.Seek(end)
	young := snapshot(s.Cluster())
	assert.Equal(t, map[string]int{"1/1 Running 0": 5}, s.rows())

	for range 2 {
		require.NoError(t, s.Switch(1))
		assert.Equal(t, old, snapshot(s.Cluster()))
		require.NoError(t, s.Switch(2))
		assert.Equal(t, young, snapshot(s.Cluster()))
	}
	require.ErrorContains(t, s.Switch(3), "no branch 3")
}

func TestAFutureWithoutCommandsIsABranchToo(t *testing.T) {
	s := running(t, web(3, "", ""))
	s.run(minute)
	s.Seek(model.EndOf(40 * second))
	s.fault("power-off", "node/node-1")
	require.NoError(t, s.Switch(1))
	assert.Empty(t, s.Cluster().ActiveFaults())
	assert.Equal(t, 90*second, s.Bookmark().End.Time)
}

func TestABranchRepeatsTheOldOnesLaterCommands(t *testing.T) {
	s := outage(t)
	s.Seek(model.EndOf(35 * second))
	s.patch("deployment/web", "{spec: {replicas: 5}}")
	s.run(10 * second)
	s.patch("deployment/web", "{spec: {replicas: 6}}")
	records := append(s.Path(2), s.Path(4)[1:]...)

	before := snapshot(s.Cluster())
	full := errors.New("full")
	require.ErrorIs(t, s.Repeat([]int{2}, func([]model.Record, model.Bookmark) error { return full }), full)
	require.ErrorContains(t, s.Repeat([]int{3}, nil), "on this branch already")
	require.ErrorContains(t, s.Repeat([]int{9}, nil), "no command 9")
	require.Equal(t, before, snapshot(s.Cluster()))

	var saved model.Bookmark
	require.NoError(t, s.Repeat([]int{2}, func(added []model.Record, bookmark model.Bookmark) error {
		records, saved = append(records, added...), bookmark
		return nil
	}))
	assert.Equal(t, 45*second, s.now())
	assert.Len(t, s.Cluster().ActiveFaults(), 1, "it lies between the branch's own two")
	assert.EqualValues(t, 6, *s.deployment().Spec.Replicas)

	restored, err := engine.RestoreHistory(threeNodes, records, saved)
	require.NoError(t, err)
	assert.Equal(t, snapshot(s.Cluster()), snapshot(restored.Cluster()))
	assert.Equal(t, s.Branches()[0], restored.Branches()[0])
}

func TestAPreviewLeavesTheHistoryWhereItIs(t *testing.T) {
	s := outage(t)
	end, old := s.Cluster().Now(), snapshot(s.Cluster())
	s.Seek(model.EndOf(35 * second))
	s.patch("deployment/web", "{spec: {replicas: 5}}")
	bookmark, here := s.Bookmark(), snapshot(s.Cluster())
	preview := func(branch int) string {
		run, err := s.Preview(branch, end)
		require.NoError(t, err)
		return snapshot(run.Cluster())
	}
	young := preview(2)
	assert.Equal(t, old, preview(1))
	assert.Equal(t, bookmark, s.Bookmark())
	assert.Equal(t, here, snapshot(s.Cluster()))
	s.Seek(end)
	assert.Equal(t, young, snapshot(s.Cluster()))
}

func TestSwitchingBranchesTellsWatchersToListAgain(t *testing.T) {
	s := outage(t)
	s.Seek(model.EndOf(35 * second))
	s.patch("deployment/web", "{spec: {replicas: 5}}")
	var heard []model.Change
	s.Observe(func(change model.Change) { heard = append(heard, change) })
	require.NoError(t, s.Switch(1))
	assert.Equal(t, []model.Change{{Version: s.Cluster().Version()}}, heard)
}

func TestEffectsAreWhatWhyLeadsBackFrom(t *testing.T) {
	s := outage(t)
	fault := s.told("fault.power-off")[0]
	s.Seek(fault.At)
	effects := s.Effects(fault)
	assert.Subset(t, keysOf(effects), []string{"node.silent", "eviction.evicted", "scheduler.bound", "kubelet.ready"})
	for _, effect := range effects {
		require.Contains(t, s.Why(effect), fault)
	}
}

func TestBreakpointsPickTheirSteps(t *testing.T) {
	s := outage(t)
	evicted := s.told("eviction.evicted")[0].Subject.String()
	for want, breakpoint := range map[string]model.Breakpoint{
		"node.silent":      {Status: "notready", Object: "node/node-2"},
		"eviction.evicted": {Status: "Terminating", Object: evicted},
		"kubelet.ready":    {Status: "Ready"},
		"scheduler.bound":  {Event: "Scheduled"},
		"kubelet.sandbox":  {Actor: "kubelet/node-3"},
		"fault.power-off":  {Actor: "user", Object: "node/node-2"},
	} {
		matches, err := engine.Matcher(breakpoint)
		require.NoError(t, err)
		got := ""
		for _, step := range s.Steps() {
			if got == "" && matches(step) {
				got = step.Why.Key
			}
		}
		assert.Equal(t, want, got)
	}
	for want, breakpoint := range map[string]model.Breakpoint{
		"needs an object": {}, `no actor "sheduler"`: {Actor: "sheduler"}, "not a status": {Status: "Crash Loop"}, "kind/name": {Object: "web"},
	} {
		_, err := engine.Matcher(breakpoint)
		require.ErrorContains(t, err, want)
	}
}
