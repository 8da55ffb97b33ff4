package scheduler

import (
	"slices"
	"unique"
)

// census counts Pods for each value of a topology key. Most keys have a few values, among which a search beats a map.
type census struct {
	values []unique.Handle[string]
	counts []int
	// places indexes values, from 1, once there are many.
	places map[unique.Handle[string]]int
}

func (c *census) placeOf(value unique.Handle[string]) int {
	if c.places == nil {
		return slices.Index(c.values, value)
	}
	return c.places[value] - 1
}

func (c *census) of(value unique.Handle[string]) int {
	if at := c.placeOf(value); at >= 0 {
		return c.counts[at]
	}
	return 0
}

// enter returns a value's place, which is a new one with no Pods if it had none.
func (c *census) enter(value unique.Handle[string]) int {
	if at := c.placeOf(value); at >= 0 {
		return at
	}
	const few = 8
	if c.values, c.counts = append(c.values, value), append(c.counts, 0); len(c.values) == few {
		c.places = map[unique.Handle[string]]int{}
	}
	for at := len(c.places); c.places != nil && at < len(c.values); at++ {
		c.places[c.values[at]] = at + 1
	}
	return len(c.values) - 1
}
