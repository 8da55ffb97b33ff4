package engine_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubestep/kubestep/engine"
	"github.com/kubestep/kubestep/engine/model"
)

func underChaos(t *testing.T, settings model.ChaosSettings, length model.Time) *story {
	s := running(t, web(4, "", readinessProbe))
	s.do(model.Command{Chaos: &settings})
	s.run(length)
	return s
}

func TestChaosKeepsItsMeanAndCleansUp(t *testing.T) {
	s := underChaos(t, model.ChaosSettings{Every: "1m", Lasts: "20s"}, model.Hour)
	names := map[string]bool{}
	struck := slices.Concat(s.told("chaos.strikes"), s.told("chaos.afflicts"))
	for _, step := range struck {
		names[step.Why.Values["fault"]] = true
	}
	assert.InDelta(t, 60, len(struck), 6)
	assert.Greater(t, len(names), 10)
	assert.LessOrEqual(t, len(s.Cluster().Chaos().Strikes), 100)

	s.do(model.Command{Chaos: &model.ChaosSettings{Off: true}})
	s.run(30 * second)
	assert.Empty(t, s.Cluster().ActiveFaults())
	s.run(20 * minute)
	assert.Len(t, slices.Concat(s.told("chaos.strikes"), s.told("chaos.afflicts")), len(struck))
	assert.EqualValues(t, 4, s.deployment().Status.ReadyReplicas)
}

func TestChaosReplaysAndItsSeedMatters(t *testing.T) {
	s := underChaos(t, model.ChaosSettings{Every: "20s"}, 10*minute)
	end, strikes, state := s.Cluster().Now(), s.Cluster().Chaos().Strikes, snapshot(s.Cluster())
	s.Seek(model.EndOf(40 * second))
	for s.Step(end) != nil {
		continue
	}
	assert.Equal(t, state, snapshot(s.Cluster()))
	assert.Equal(t, transcript(s.Steps()), transcript(underChaos(t, model.ChaosSettings{Every: "20s"}, 10*minute).Steps()))
	assert.NotEqual(t, strikes, underChaos(t, model.ChaosSettings{Every: "20s", Seed: 1}, 10*minute).Cluster().Chaos().Strikes)
}

func TestChaosIsBlamedAndLeavesOthersFaultsAlone(t *testing.T) {
	s := underChaos(t, model.ChaosSettings{Every: "10m", Lasts: "4m", Faults: []string{"power-off"}}, 0)
	s.until(func() bool { return len(s.Cluster().ActiveFaults()) > 0 })
	node := s.Cluster().ActiveFaults()[0].Target
	s.until(func() bool { return !nodeIsReady(s.node(node.Name)) })
	assert.Contains(t, keysOf(s.Why(s.LastMajor(s.Cluster().Now()))), "chaos.afflicts")

	s.do(model.Command{Chaos: &model.ChaosSettings{Off: true}})
	s.cure("power-off", node.String())
	s.fault("power-off", node.String())
	s.run(10 * minute)
	assert.Len(t, s.Cluster().ActiveFaults(), 1)
}

func TestChaosCanGiveEveryFault(t *testing.T) {
	for _, fault := range engine.Faults() {
		s := underChaos(t, model.ChaosSettings{Every: "10s", Faults: []string{fault.Name}}, 15*second)
		require.NotEmpty(t, s.Cluster().Chaos().Strikes, fault.Name)
		assert.Equal(t, fault.Name, s.Cluster().Chaos().Strikes[0].Fault)
	}
}

func TestBadChaosNamesItsCause(t *testing.T) {
	for cause, settings := range map[string]model.ChaosSettings{
		`every: "1ms"`: {Every: "1ms"}, `lasts: "soon"`: {Lasts: "soon"}, `no fault "meteor"`: {Faults: []string{"crash", "meteor"}}, "off already": {Off: true},
	} {
		_, err := newStory(t).Apply(model.Command{Chaos: &settings}, nil)
		require.ErrorContains(t, err, cause)
	}
}
