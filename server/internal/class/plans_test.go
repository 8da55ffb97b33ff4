package class

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubestep/kubestep/scenarios"
)

func TestEachPlanTakesNinetyMinutesOfScenariosThatExist(t *testing.T) {
	require.Len(t, Plans(), 3)
	for _, plan := range Plans() {
		minutes := 0
		for _, item := range plan.Items {
			if minutes += item.Minutes; item.Scenario == "" {
				assert.Len(t, item.Title, 2)
			} else {
				_, err := scenarios.Named(item.Scenario)
				require.NoError(t, err)
			}
		}
		assert.Equal(t, 90, minutes, plan.Title["en"])
	}
}

func TestThePresentItemKeepsItsPlaceAsThePlanIsReordered(t *testing.T) {
	c := Class{Plan: []Item{{Scenario: "a"}, {Scenario: "b"}, {Scenario: "c"}}, At: 2}
	for _, move := range []func() error{
		func() error { return c.Raise(2) }, func() error { return c.Raise(2) }, func() error { return c.Raise(3) }, func() error { return c.Drop(1) },
	} {
		require.NoError(t, move())
		assert.Equal(t, "b", c.Plan[c.At-1].Scenario)
	}
	require.Error(t, c.Raise(1))
}
