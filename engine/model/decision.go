package model

// Decision is one scheduling cycle: every node's verdict, and the scores of those that fit.
type Decision struct {
	Pod  Ref
	Turn Turn
	// Nodes are all of them, by name; or only the nominated one, which is tried first, if AsNominated is set.
	Nodes       []string
	AsNominated bool
	// Filters are the plugins that had something to check, in order. The first to refuse a node ends its turn.
	Filters []string
	// Refusals has an entry for each node, which is nil for one that fits. Like Nodes, it may be shared between cycles.
	Refusals []*Refusal
	// Scorers is empty when fewer than two nodes fit.
	Scorers []Scorer
	// Scores holds weighted scores, one row of len(Scorers) for each node.
	Scores []int16
	// Chosen indexes Nodes, or is -1 when nothing fits.
	Chosen int
	// Message is the PodScheduled condition's text when nothing fits.
	Message string
	// Preemption is set when nothing fits and DefaultPreemption was asked.
	Preemption *Preemption
	// Gang is set when the gang plugin had a say at Permit.
	Gang *Gang
	// Working is nil for a Pod that the scheduler does not try. Message then says why.
	Working Working
}

// Turn is how a Pod came to leave the queue.
type Turn struct {
	Priority int32
	// Attempt counts from 1.
	Attempt int
	// Behind counts the Pods whose turn was still to come.
	Behind int
	// Backoff is what was left of its back-off, which is cut short when no other Pod is waiting.
	Backoff Time
}

// Refusal is a filter's verdict against a node, in Kubernetes' words. Nodes and cycles may share one.
type Refusal struct {
	Filter  string
	Reasons []string
	// Curable is set if taking Pods off the node could help.
	Curable bool
	// Early is set for a verdict given at PreFilter, before any filter has run.
	Early bool
}

// Scorer is a score plugin and its weight.
type Scorer struct {
	Name   string
	Weight int
}

// Preemption is the search for Pods of lower priority whose removal would make room.
type Preemption struct {
	// Ineligible says, in Kubernetes' words, why the Pod may not preempt. There are then no Options.
	Ineligible string
	// Options has an entry for each node.
	Options []PreemptionOption
	// Chosen indexes Options, or is -1.
	Chosen int
	// DecidedBy is what left one node: "only", "budgets", "highest", "sum", "count", "youngest" or "tie".
	DecidedBy string
}

// PreemptionOption is what making room on one node would cost, or why that cannot be done.
type PreemptionOption struct {
	// Victims has the most important first.
	Victims []Victim
	// Reasons are Kubernetes' words for a node without victims.
	Reasons []string
}

// Victim is a Pod that would have to go.
type Victim struct {
	Pod      Ref
	Priority int32
	// Budget names a PodDisruptionBudget that its removal would break.
	Budget string
}

// Gang is a group of Pods that are bound together or not at all.
type Gang struct {
	Name string
	// Placed of the Size that it needs have a node, reserved or bound.
	Placed, Size int
}

// Working explains a cycle on request, from the cluster as the cycle saw it. Nodes are indexes of Decision.Nodes.
type Working interface {
	// Requests shows how the Pod's requests add up.
	Requests() []Finding
	// Filter gives each rule of a plugin with its values on a node.
	Filter(plugin string, node int) []Finding
	// Score gives the arithmetic of a plugin's score for a node that fits.
	Score(plugin string, node int) []Finding
	// Obstacles lists for each node every rule that fails there, and not only those of the first filter.
	Obstacles() [][]Finding
	// Remedies lists ways to make a Pod that fits nowhere fit, the smallest first.
	Remedies() []Remedy
}

// Finding is a rule or a line of arithmetic, with its values.
type Finding struct {
	Reason
	Fails bool
}

// Remedy is a set of changes after which the filters, run again, pass a node.
type Remedy struct {
	Node    string
	Changes []Fix
}

// Fix is one change. Command makes it, and is nil where that takes a new Pod or a repair.
type Fix struct {
	Reason
	Command *Command
}

// Fitting counts the nodes that passed every filter.
func (d *Decision) Fitting() (count int) {
	for _, refusal := range d.Refusals {
		if refusal == nil {
			count++
		}
	}
	return count
}

// Row is a node's weighted score from each of Scorers.
func (d *Decision) Row(node int) []int16 { return d.Scores[node*len(d.Scorers):][:len(d.Scorers)] }

// Total is the sum of a node's weighted scores.
func (d *Decision) Total(node int) (total int) {
	for _, score := range d.Row(node) {
		total += int(score)
	}
	return total
}

// Best lists the nodes that fit and share the highest total.
func (d *Decision) Best() []int {
	var top int
	// Most lists fit on the stack, and only the final one is copied from there.
	best := make([]int, 0, 1024)
	for node, refusal := range d.Refusals {
		switch total := d.Total(node); {
		case refusal != nil:
		case len(best) == 0 || total > top:
			top, best = total, append(best[:0], node)
		case total == top:
			best = append(best, node)
		}
	}
	return append([]int(nil), best...)
}

// Nominated is the node on which the cycle makes room, and the Pods that must go for it. Without one it is "".
func (d *Decision) Nominated() (node string, victims []Victim) {
	if p := d.Preemption; p != nil && p.Chosen >= 0 {
		return d.Nodes[p.Chosen], p.Options[p.Chosen].Victims
	}
	return "", nil
}
