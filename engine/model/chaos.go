package model

// ChaosSettings switch chaos on, or with Off set, off.
type ChaosSettings struct {
	Off bool `json:"off,omitempty"`
	// Every is the mean time between two faults, and Lasts the mean time until one is cured. They default to 1m and 45s.
	Every string `json:"every,omitempty"`
	Lasts string `json:"lasts,omitempty"`
	// Faults are the names to pick from. Without any, it is every fault of Pods and nodes.
	Faults []string `json:"faults,omitempty"`
	// Seed gives other picks in the same cluster.
	Seed uint64 `json:"seed,omitempty"`
}

// Chaos is how the chaos mode stands.
type Chaos struct {
	On bool
	// Settings are those with which it was last switched on.
	Settings ChaosSettings
	// Strikes are the latest hundred faults and cures that it gave, the oldest first.
	Strikes []Entry
}
