package scheduler

import (
	"cmp"
	"math"
	"slices"
	"time"

	v1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"

	"github.com/kubestep/kubestep/engine/internal/api"
	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

const victimsRemain = "not eligible due to a terminating pod on the nominated node."

var (
	notHelpful = []string{"Preemption is not helpful for scheduling"}
	noVictims  = []string{"No preemption victims found for incoming pod"}
)

// candidate is a node that could be cleared.
type candidate struct {
	node    int
	victims []model.Victim
	// started is when the first of the victims of the highest priority did.
	started time.Time
}

// preferences choose among candidates: each keeps those of the lowest cost, until one is left.
var preferences = []struct {
	name string
	cost func(candidate) int64
}{
	{"budgets", func(c candidate) int64 {
		return sumOver(c.victims, func(v model.Victim) int64 { return int64(min(len(v.Budget), 1)) })
	}},
	{"highest", func(c candidate) int64 { return int64(c.victims[0].Priority) }},
	// Priorities are shifted to be positive, or many negative ones would cost less than few.
	{"sum", func(c candidate) int64 {
		return sumOver(c.victims, func(v model.Victim) int64 { return int64(v.Priority) - math.MinInt32 })
	}},
	{"count", func(c candidate) int64 { return int64(len(c.victims)) }},
	{"youngest", func(c candidate) int64 { return -c.started.UnixMilli() }},
}

func sumOver(victims []model.Victim, cost func(model.Victim) int64) (sum int64) {
	for _, victim := range victims {
		sum += cost(victim)
	}
	return sum
}

// preempt looks for the node where Pods of lower priority can make way at the least cost.
func (c *cycle) preempt(w *sim.World, checks []*check, refusals []*model.Refusal) *model.Preemption {
	p := &model.Preemption{Chosen: -1, Ineligible: c.ineligible(w, refusals)}
	if p.Ineligible != "" {
		return p
	}
	p.Options = make([]model.PreemptionOption, len(c.nodes))
	var candidates []candidate
	for i, n := range c.nodes {
		if p.Options[i].Reasons = notHelpful; refusals[i].Curable {
			p.Options[i] = c.makeRoom(w, checks, n)
		}
		if victims := p.Options[i].Victims; victims != nil {
			candidates = append(candidates, candidate{i, victims, startOf(w, victims[0].Pod)})
		}
	}
	if len(candidates) == 0 {
		return p
	}
	p.DecidedBy = "only"
	for i := 0; i < len(preferences) && len(candidates) > 1; i++ {
		cost := preferences[i].cost
		least := cost(slices.MinFunc(candidates, func(a, b candidate) int { return cmp.Compare(cost(a), cost(b)) }))
		candidates, p.DecidedBy = slices.DeleteFunc(candidates, func(c candidate) bool { return cost(c) > least }), preferences[i].name
	}
	if len(candidates) > 1 {
		p.DecidedBy = "tie"
	}
	p.Chosen = candidates[w.Choose("preemption", string(c.pod.UID))%uint64(len(candidates))].node
	return p
}

func (c *cycle) ineligible(w *sim.World, refusals []*model.Refusal) string {
	if policy := c.pod.Spec.PreemptionPolicy; policy != nil && *policy == v1.PreemptNever {
		return "not eligible due to preemptionPolicy=Never."
	}
	leaving := func(p *podInfo) bool {
		target := api.PodCondition(api.Pods.Get(w, api.Key(p.pod)).Status.Conditions, v1.DisruptionTarget)
		return p.terminating && p.priority() < c.priority() &&
			target != nil && target.Status == v1.ConditionTrue && target.Reason == v1.PodReasonPreemptionByScheduler
	}
	if at := c.indexOf(c.pod.Status.NominatedNodeName); at >= 0 && refusals[at].Curable && slices.ContainsFunc(c.nodes[at].pods, leaving) {
		return victimsRemain
	}
	return ""
}

// startOf is when a Pod started. One that has not yet counts as younger than all that have.
func startOf(w *sim.World, pod model.Ref) time.Time {
	if start := api.Pods.Get(w, api.KeyOf(pod)).Status.StartTime; start != nil {
		return start.Time
	}
	return time.Unix(math.MaxUint32, 0)
}

// makeRoom takes every Pod of lower priority off a node, and puts back all that it can:
// first those that a budget protects, and among them and the rest the most important first.
func (c *cycle) makeRoom(w *sim.World, checks []*check, n *nodeInfo) model.PreemptionOption {
	var lower []*podInfo
	for _, p := range n.pods {
		if p.priority() < c.priority() {
			lower = append(lower, p)
		}
	}
	if lower == nil {
		return model.PreemptionOption{Reasons: noVictims}
	}
	cleared := n.imagined(nil, lower)
	if refusal := c.verdict(checks, cleared); refusal != nil {
		return model.PreemptionOption{Reasons: refusal.Reasons}
	}
	slices.SortStableFunc(lower, func(a, b *podInfo) int {
		return cmp.Or(cmp.Compare(b.priority(), a.priority()), startOf(w, a.ref()).Compare(startOf(w, b.ref())))
	})
	budgets, spared := budgetsBroken(w, lower), make([]bool, len(lower))
	for _, protected := range []bool{true, false} {
		for i, p := range lower {
			if protected != (budgets[i] != "") {
				continue
			}
			if back := cleared.imagined([]*podInfo{p}, nil); c.verdict(checks, back) == nil {
				cleared, spared[i] = back, true
			}
		}
	}
	var option model.PreemptionOption
	for i, p := range lower {
		if !spared[i] {
			option.Victims = append(option.Victims, model.Victim{Pod: p.ref(), Priority: p.priority(), Budget: budgets[i]})
		}
	}
	return option
}

// budgetsBroken names for each Pod a budget that would be overdrawn if it went after all those before it, or "".
func budgetsBroken(w *sim.World, pods []*podInfo) []string {
	broken := make([]string, len(pods))
	for _, budget := range api.DisruptionBudgets.All(w) {
		selector, allowed := selectorOf(api.Selector(budget.Spec.Selector)), budget.Status.DisruptionsAllowed
		for i, p := range pods {
			if drawsOn(budget, selector, p) {
				if allowed--; allowed < 0 {
					broken[i] = budget.Name
				}
			}
		}
	}
	return broken
}

// drawsOn differs from the Eviction API's rule in that an empty selector covers nothing.
func drawsOn(budget *policyv1.PodDisruptionBudget, selector podSelector, p *podInfo) bool {
	_, counted := budget.Status.DisruptedPods[p.pod.Name]
	return budget.Namespace == p.pod.Namespace && len(p.pod.Labels) > 0 && !selector.Empty() && selector.selects(p) && !counted
}
