package class

import (
	_ "embed" // for the plans
	"errors"
	"fmt"
	"slices"
	"sync"

	"sigs.k8s.io/yaml"

	"github.com/kubestep/kubestep/scenarios"
)

//go:embed plans.yaml
var plansFile []byte

// Plan is one that is ready to be taught.
type Plan struct {
	Title scenarios.Text `json:"title"`
	Items []Item         `json:"items"`
}

// Plans lists the built-in plans. They are shared, and must not be changed in place.
var Plans = sync.OnceValue(func() (plans []Plan) {
	if err := yaml.UnmarshalStrict(plansFile, &plans); err != nil {
		panic(err)
	}
	return plans
})

// Item is an entry of a plan: a scenario by its name, a saved moment as a link's fragment, or with neither a break.
type Item struct {
	Title    scenarios.Text `json:"title,omitempty"`
	Minutes  int            `json:"minutes"`
	Scenario string         `json:"scenario,omitempty"`
	Packed   string         `json:"packed,omitempty"`
	// Lab is the teacher's, once the item has been shown.
	Lab string `json:"lab,omitempty"`
}

// Insert adds an item to the end of the plan.
func (c *Class) Insert(item Item) error {
	if len(c.Plan) >= mostPlanned {
		return fmt.Errorf("a plan has at most %d items", mostPlanned)
	}
	c.Plan = append(c.Plan, item)
	return nil
}

var errNoItem = errors.New("the plan has no such item")

// Raise swaps an item with the one before it.
func (c *Class) Raise(number int) error {
	if number < 2 || number > len(c.Plan) {
		return errNoItem
	}
	c.Plan[number-2], c.Plan[number-1] = c.Plan[number-1], c.Plan[number-2]
	if c.At == number || c.At == number-1 {
		c.At = 2*number - 1 - c.At
	}
	return nil
}

// Drop takes an item out of the plan.
func (c *Class) Drop(number int) error {
	if _, err := c.Item(number); err != nil {
		return err
	}
	if c.Plan = slices.Delete(c.Plan, number-1, number); c.At >= number {
		c.At--
	}
	return nil
}

// Item finds one of the plan by its number.
func (c *Class) Item(number int) (*Item, error) {
	if number < 1 || number > len(c.Plan) {
		return nil, errNoItem
	}
	return &c.Plan[number-1], nil
}
