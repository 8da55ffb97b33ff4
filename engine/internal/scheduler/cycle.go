package scheduler

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

// cycle is all that the plugins may read in one attempt to place a Pod. None of it changes,
// so it can be kept with the decision and asked again.
type cycle struct {
	*podInfo
	settings   model.SchedulerSettings
	nodes      []*nodeInfo
	namespaces map[string]labels.Set
	// rivals are the nominated Pods that count as being on their nodes already, by node.
	rivals map[string][]*podInfo
	// siblings selects the Pods that the built-in spreading keeps apart. It may be nil.
	siblings labels.Selector
	claims   []claimInfo
}

func newCycle(w *sim.World, pod *v1.Pod) *cycle {
	c := &cycle{
		podInfo: infoOf(pod, ""), settings: Settings(w), namespaces: namespaceLabels.At(w, ""),
		nodes: currentRoll(w).nodes, siblings: siblingsOf(w, pod), claims: claimsOf(w, pod),
	}
	for _, nominee := range nominees.Scan(w, "") {
		if nominee.pod.UID != pod.UID && nominee.priority() >= c.priority() {
			if c.rivals == nil {
				c.rivals = map[string][]*podInfo{}
			}
			c.rivals[nominee.node] = append(c.rivals[nominee.node], nominee)
		}
	}
	return c
}

func (c *cycle) enabled(plugin string) bool { return !slices.Contains(c.settings.Disabled, plugin) }

// Attempt is what a cycle for a Pod without a node would decide now. It changes nothing.
func Attempt(w *sim.World, pod *v1.Pod) *model.Decision {
	untried := &model.Decision{Pod: model.RefOf(pod), Chosen: -1}
	switch {
	case pod.Spec.SchedulerName != v1.DefaultSchedulerName:
		untried.Message = fmt.Sprintf("Not tried: the Pod is for the scheduler %q", pod.Spec.SchedulerName)
	case len(pod.Spec.SchedulingGates) > 0:
		untried.Message = "Scheduling is blocked due to non-empty scheduling gates"
	default:
		return newCycle(w, pod).decide(w)
	}
	return untried
}

func (c *cycle) decide(w *sim.World) *model.Decision {
	checks, tried, r := c.prepare(), c.nodes, currentRoll(w)
	d := &model.Decision{Pod: c.ref(), Nodes: r.names, Chosen: -1, Turn: model.Turn{Priority: c.priority(), Attempt: 1}}
	if at := c.indexOf(c.pod.Status.NominatedNodeName); at >= 0 && c.verdict(checks, c.nodes[at]) == nil {
		tried, d.Nodes, d.AsNominated = c.nodes[at:at+1], d.Nodes[at:at+1], true
	}
	d.Working = working{c, tried, d}
	for _, check := range checks {
		d.Filters = append(d.Filters, check.plugin)
	}
	if d.Refusals = c.verdicts(checks, tried); d.Refusals == nil {
		d.Refusals = slices.Clip(r.unrefused[:len(tried)])
	}
	switch fitting := fittingOf(d, tried); {
	case len(tried) == 0:
		d.Message = "no nodes available to schedule pods"
	case haltOf(checks) != nil:
		// PreFilter ended early, so PostFilter finds none of its state, and says no more than that.
		d.Message = fmt.Sprintf("0/%d nodes are available: %s. not found", len(tried), haltOf(checks).Reasons[0])
	case len(fitting) == 0:
		if c.enabled(defaultPreemption) {
			d.Preemption = c.preempt(w, checks, d.Refusals)
		}
		d.Message = failureMessage(d)
	default:
		if len(fitting) > 1 {
			c.score(d, fitting)
		}
		best := d.Best()
		d.Chosen = best[w.Choose("tie", string(c.pod.UID))%uint64(len(best))]
	}
	return d
}

// indexOf finds a node by its name, or returns -1.
func (c *cycle) indexOf(node string) int {
	if at, found := slices.BinarySearchFunc(c.nodes, node, func(n *nodeInfo, name string) int { return cmp.Compare(n.node.Name, name) }); found {
		return at
	}
	return -1
}

func (c *cycle) prepare() []*check {
	checks := make([]*check, 0, len(plugins))
	for _, p := range plugins {
		if p.filter == nil || !c.enabled(p.name) {
			continue
		}
		if check := p.filter(c); check != nil {
			check.plugin, checks = p.name, append(checks, check)
		}
	}
	return checks
}

// withRivals is a node as it will be once the Pods nominated for it have come, or nil if there are none.
func (c *cycle) withRivals(node *nodeInfo) *nodeInfo {
	if c.rivals == nil {
		return nil
	}
	if rivals := c.rivals[node.node.Name]; rivals != nil {
		return node.imagined(rivals, nil)
	}
	return nil
}

func haltOf(checks []*check) *model.Refusal {
	for _, check := range checks {
		if check.halt != nil {
			return check.halt
		}
	}
	return nil
}

// verdict is the first refusal of a node, or nil.
func (c *cycle) verdict(checks []*check, node *nodeInfo) *model.Refusal {
	return cmp.Or(c.verdicts(checks, []*nodeInfo{node})...)
}

// verdicts has the first refusal of each node, and is nil if there is none at all.
// A Pod must fit with its rivals, and also without: they may never come.
func (c *cycle) verdicts(checks []*check, nodes []*nodeInfo) (refusals []*model.Refusal) {
	if halt := haltOf(checks); halt != nil {
		return slices.Repeat([]*model.Refusal{halt}, len(nodes))
	}
	try := func(refuse func(*nodeInfo) *model.Refusal, versions []*nodeInfo) {
		for i, node := range versions {
			if node == nil || refusals != nil && refusals[i] != nil {
				continue
			}
			if refusal := refuse(node); refusal != nil {
				if refusals == nil {
					refusals = make([]*model.Refusal, len(nodes))
				}
				refusals[i] = refusal
			}
		}
	}
	for _, check := range checks {
		if check.early != nil {
			try(check.early, nodes)
		}
	}
	var crowded []*nodeInfo
	for i := 0; c.rivals != nil && i < len(nodes); i++ {
		crowded = append(crowded, c.withRivals(nodes[i]))
	}
	for _, versions := range [...][]*nodeInfo{crowded, nodes} {
		for _, check := range checks {
			try(check.refuse, versions)
		}
	}
	return refusals
}

func fittingOf(d *model.Decision, tried []*nodeInfo) []*nodeInfo {
	if cmp.Or(d.Refusals...) == nil {
		return tried
	}
	fitting := make([]*nodeInfo, 0, len(tried))
	for i, refusal := range d.Refusals {
		if refusal == nil {
			fitting = append(fitting, tried[i])
		}
	}
	return fitting
}

func (c *cycle) score(d *model.Decision, fitting []*nodeInfo) {
	var columns [][]int8
	for _, p := range plugins {
		if p.score == nil || !c.enabled(p.name) {
			continue
		}
		if rated := p.score(c, fitting); rated != nil {
			d.Scorers = append(d.Scorers, model.Scorer{Name: p.name, Weight: cmp.Or(c.settings.Weights[p.name], p.weight)})
			columns = append(columns, rated.scores)
		}
	}
	d.Scores = make([]int16, len(d.Nodes)*len(columns))
	for i, column := range columns {
		weight, next := int16(d.Scorers[i].Weight), 0
		for node, refusal := range d.Refusals {
			if refusal == nil {
				d.Scores[node*len(columns)+i] = int16(column[next]) * weight
				next++
			}
		}
	}
}

// measureEach gives a number for each item. A cycle has many such lists, so each is as narrow as its numbers allow.
func measureEach[N int8 | int32 | int64, T any](items []T, measure func(T) int64) []N {
	numbers := make([]N, len(items))
	for i, item := range items {
		numbers[i] = N(measure(item))
	}
	return numbers
}

// shareOf is a raw score as a share of the highest.
func shareOf(raw, highest int64) int64 { return maxScore * raw / max(highest, 1) }

func failureMessage(d *model.Decision) string {
	reasons := map[string]int{}
	for _, refusal := range d.Refusals {
		for _, reason := range refusal.Reasons {
			reasons[reason]++
		}
	}
	message := unavailable(len(d.Nodes), reasons)
	// Every plugin that fails at PostFilter adds its word. This one is from DynamicResources, which always does.
	const noClaims = " no new claims to deallocate"
	switch p := d.Preemption; {
	case p == nil:
		return message + noClaims
	case p.Ineligible != "":
		return message + noClaims + ", preemption: " + p.Ineligible
	case p.Chosen >= 0:
		return message
	}
	clear(reasons)
	for _, option := range d.Preemption.Options {
		for _, reason := range option.Reasons {
			reasons[reason]++
		}
	}
	return message + noClaims + ", preemption: " + unavailable(len(d.Nodes), reasons)
}

func unavailable(total int, reasons map[string]int) string {
	var counted []string
	for reason, count := range reasons {
		counted = append(counted, fmt.Sprintf("%d %s", count, reason))
	}
	slices.Sort(counted)
	return fmt.Sprintf("0/%d nodes are available: %s.", total, strings.Join(counted, ", "))
}
