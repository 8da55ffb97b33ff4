package class

import (
	_ "embed" // for the plans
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
