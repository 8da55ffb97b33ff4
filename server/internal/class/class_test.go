package class

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestOnlyTheLatestTaskKeepsItsLab(t *testing.T) {
	before := &Class{}
	require.NoError(t, before.HandOut(Item{Packed: "first"}))
	c := before.clone()
	require.NoError(t, c.HandOut(Item{Packed: "second"}))
	assert.Equal(t, []Task{{}, {Item: Item{Packed: "second"}}}, c.Tasks)
	assert.Equal(t, "first", before.Tasks[0].Packed)

	c.Tasks = make([]Task, mostTasks)
	assert.ErrorContains(t, c.HandOut(Item{}), "at most 1000 tasks")
}
