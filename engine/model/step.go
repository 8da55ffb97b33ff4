package model

// Names of the actors.
const (
	User                 = "user"
	DeploymentController = "deployment"
	ReplicaSetController = "replicaset"
	NodeLifecycle        = "node-lifecycle"
	TaintEviction        = "taint-eviction"
	GarbageCollector     = "garbage-collector"
	PodCollector         = "pod-gc"
	Scheduler            = "scheduler"
	APIServer            = "api-server"
	Kubelet              = "kubelet"
	Process              = "process"
)

// Actor is one independent loop.
type Actor struct {
	Name string `json:"name"`
	// Node is set for an actor that runs on a machine.
	Node string `json:"node,omitempty"`
}

// Weight is how much attention a step deserves.
type Weight int

const (
	// Routine steps, such as a heartbeat, are not kept.
	Routine Weight = iota
	// Minor steps are bookkeeping.
	Minor
	// Major steps are what a teacher would say aloud.
	Major
)

// Reason is why an actor decided as it did: a message key and the values that go into its words.
type Reason struct {
	Key    string            `json:"key"`
	Values map[string]string `json:"values,omitempty"`
}

// Change is one write to the API. Before is nil for a creation, After for a removal.
type Change struct {
	Ref    Ref
	Before Object
	After  Object
	// Version is the resource version that the write was given.
	Version uint64
}

// Step is one actor acting once.
type Step struct {
	// ID counts the kept steps from 1. It is 0 for a routine step.
	ID int
	// At is the moment just after the step.
	At      Moment
	Actor   Actor
	Weight  Weight
	Subject Ref
	Why     Reason
	Saw     []Ref
	Changes []Change
	// Woke lists the actors that the step's writes queued work for.
	Woke []Actor
	// Causes are IDs of earlier steps, the main one first.
	Causes []int
	// Decision is set for a scheduling cycle.
	Decision *Decision
	// Command is set for a step that came from outside.
	Command *Command
	// Warnings are those of the command.
	Warnings []Warning
}

// Decision is one scheduling cycle: every node's verdict, and the scores of those that fit.
type Decision struct {
	Nodes []string
	// Filters are the plugins that were asked, in order. The first to refuse a node ends its turn.
	Filters []string
	// Refusals has an entry for each node that does not fit, by its index in Nodes.
	Refusals map[int]Refusal
	// Scorers is empty when fewer than two nodes fit.
	Scorers []Scorer
	// Scores holds weighted scores, one row of len(Scorers) for each node.
	Scores []int16
	// Chosen indexes Nodes, or is -1 when nothing fits.
	Chosen int
	// Message is the FailedScheduling text when nothing fits.
	Message string
}

// Refusal is a filter's verdict against a node, in Kubernetes' words.
type Refusal struct {
	Filter  string
	Reasons []string
}

// Scorer is a score plugin and its weight.
type Scorer struct {
	Name   string
	Weight int
}

// Total is the sum of a node's weighted scores.
func (d *Decision) Total(node int) int {
	total := 0
	for _, score := range d.Scores[node*len(d.Scorers):][:len(d.Scorers)] {
		total += int(score)
	}
	return total
}

// Best lists the nodes that fit and share the highest total.
func (d *Decision) Best() []int {
	var best []int
	top := -1
	for node := range d.Nodes {
		if _, refused := d.Refusals[node]; refused {
			continue
		}
		switch total := d.Total(node); {
		case total > top:
			top, best = total, append(best[:0], node)
		case total == top:
			best = append(best, node)
		}
	}
	return best
}

// Phase is how much of a scheduling cycle is shown. One step is told as up to three sentences.
type Phase string

// The phases, in the order that they are shown.
const (
	FilterPhase Phase = "filter"
	ScorePhase  Phase = "score"
	// WholeStep hides nothing.
	WholeStep Phase = ""
)

// Phases lists the phases in which the step is shown. The last is always WholeStep.
func (s *Step) Phases() []Phase {
	switch {
	case s.Decision == nil || s.Decision.Chosen < 0:
		return []Phase{WholeStep}
	case len(s.Decision.Scorers) == 0:
		return []Phase{FilterPhase, WholeStep}
	}
	return []Phase{FilterPhase, ScorePhase, WholeStep}
}
