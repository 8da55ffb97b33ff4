package scheduler

import (
	"math"
	"slices"
	"unique"

	appsv1 "k8s.io/api/apps/v1"
	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/kubestep/kubestep/engine/internal/api"
	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

var (
	skewed      = curable(podTopologySpread, "node(s) didn't match pod topology spread constraints")
	inNoDomain  = refusal(podTopologySpread, "node(s) didn't match pod topology spread constraints (missing required label)")
	builtInSkew = []v1.TopologySpreadConstraint{{TopologyKey: v1.LabelHostname, MaxSkew: 3}, {TopologyKey: v1.LabelTopologyZone, MaxSkew: 5}}
)

// spread is a topology spread constraint, ready to count with.
type spread struct {
	*v1.TopologySpreadConstraint
	key        unique.Handle[string]
	selector   podSelector
	countsNone bool
	namespace  string
	// lastMatch is the kin of the latest group that was counted; most that follow are its twins.
	lastMatch unique.Handle[string]
}

func (c *cycle) spreadOf(constraint *v1.TopologySpreadConstraint, selector labels.Selector) *spread {
	return &spread{
		TopologySpreadConstraint: constraint, key: unique.Make(constraint.TopologyKey),
		selector: selectorOf(selector), countsNone: selector.Empty(), namespace: c.pod.Namespace,
	}
}

func (c *cycle) spreads(when v1.UnsatisfiableConstraintAction) (spreads []*spread) {
	for i := range c.pod.Spec.TopologySpreadConstraints {
		constraint := &c.pod.Spec.TopologySpreadConstraints[i]
		if constraint.WhenUnsatisfiable != when {
			continue
		}
		selector := api.Selector(constraint.LabelSelector)
		for _, key := range constraint.MatchLabelKeys {
			if value, labelled := c.pod.Labels[key]; labelled {
				selector = narrowed(selector, labels.SelectorFromValidatedSet(labels.Set{key: value}))
			}
		}
		spreads = append(spreads, c.spreadOf(constraint, selector))
	}
	return spreads
}

// narrowed adds to a selector those requirements of another that it does not have.
func narrowed(selector, by labels.Selector) labels.Selector {
	have, _ := selector.Requirements()
	more, _ := by.Requirements()
	for _, r := range more {
		if !slices.ContainsFunc(have, r.Equal) {
			selector = selector.Add(r)
		}
	}
	return selector
}

// siblingsOf selects the Pods that share a Pod's controller and all its Services. It is nil if there are neither,
// or if the Pod has constraints of its own.
func siblingsOf(w *sim.World, pod *v1.Pod) labels.Selector {
	if len(pod.Spec.TopologySpreadConstraints) > 0 {
		return nil
	}
	selector := labels.NewSelector()
	for _, service := range api.Services.List(w, pod.Namespace) {
		if picks := labels.SelectorFromValidatedSet(service.Spec.Selector); picks.Matches(labels.Set(pod.Labels)) {
			selector = narrowed(selector, picks)
		}
	}
	if owner := metav1.GetControllerOfNoCopy(pod); owner != nil {
		if controller, found := api.Find(w, model.Ref{Kind: owner.Kind, Namespace: pod.Namespace, Name: owner.Name}); found {
			selector = narrowed(selector, spreadsItsPods(controller))
		}
	}
	if selector.Empty() {
		return nil
	}
	return selector
}

// spreadsItsPods is the selector of a controller whose Pods are spread by default, and empty for any other.
func spreadsItsPods(controller model.Object) labels.Selector {
	switch controller := controller.(type) {
	case *appsv1.ReplicaSet:
		return api.Selector(controller.Spec.Selector)
	case *appsv1.StatefulSet:
		return api.Selector(controller.Spec.Selector)
	case *v1.ReplicationController:
		return labels.SelectorFromValidatedSet(controller.Spec.Selector)
	}
	return labels.Everything()
}

func (s *spread) podsOn(n *nodeInfo) (count int) {
	if s.countsNone {
		return 0
	}
	groups := n.grouped(s.selector.personal)
	for i := range groups {
		g := &groups[i]
		if g.terminating || g.labelBits&s.selector.bits != s.selector.bits {
			continue
		}
		if g.kin == s.lastMatch || g.sample.pod.Namespace == s.namespace && s.selector.selects(g.sample) {
			s.lastMatch, count = g.kin, count+g.count
		}
	}
	return count
}

func hasKeys(n *nodeInfo, spreads []*spread) bool {
	for _, s := range spreads {
		if _, labelled := n.domainOf(s.key); !labelled {
			return false
		}
	}
	return true
}

// includes returns the test for the nodes whose Pods a constraint counts: those with the needed keys that its policies allow.
func (c *cycle) includes(s *spread, needed []*spread) func(*nodeInfo) bool {
	accepts := c.accepts()
	anyLabels := !c.choosesNodes() || s.NodeAffinityPolicy != nil && *s.NodeAffinityPolicy == v1.NodeInclusionPolicyIgnore
	anyTaints := s.NodeTaintsPolicy == nil || *s.NodeTaintsPolicy == v1.NodeInclusionPolicyIgnore
	return func(n *nodeInfo) bool {
		return hasKeys(n, needed) && (anyLabels || accepts(n.node)) && (anyTaints || !c.repelledBy(n.taints))
	}
}

// domains is a constraint's count of Pods for each value of its key.
type domains struct {
	*spread
	includes func(*nodeInfo) bool
	census
}

func (c *cycle) domainsOf(s *spread, needed []*spread) domains {
	d := domains{spread: s, includes: c.includes(s, needed)}
	for _, n := range c.nodes {
		if d.includes(n) {
			in, _ := n.domainOf(s.key)
			at := d.enter(in.value)
			d.counts[at] += s.podsOn(n)
		}
	}
	return d
}

// skewGauge measures one DoNotSchedule constraint.
type skewGauge struct {
	domains
	// own is 1 if the Pod is one of those counted.
	own int
	// least and next are the two lowest counts: a change to the emptiest domain may make another the emptiest.
	least, next int
}

func (c *cycle) gaugeOf(s *spread, needed []*spread) *skewGauge {
	g := &skewGauge{domains: c.domainsOf(s, needed), least: math.MaxInt32, next: math.MaxInt32}
	for _, count := range g.counts {
		g.least, g.next = min(g.least, count), min(g.next, max(g.least, count))
	}
	if s.selector.selects(c.podInfo) {
		g.own = 1
	}
	return g
}

func (g *skewGauge) tooFewDomains() bool {
	return len(g.counts) == 0 || g.MinDomains != nil && len(g.counts) < int(*g.MinDomains)
}

// measure gives the Pods in a node's domain, and in the emptiest.
func (g *skewGauge) measure(n *nodeInfo) (here, least int) {
	in, _ := n.domainOf(g.key)
	here, least = g.of(in.value), g.least
	if n.actual != nil && g.includes(n) {
		if here == least {
			least = g.next
		}
		here += g.podsOn(n) - g.podsOn(n.actual)
		least = min(least, here)
	}
	if g.tooFewDomains() {
		return here, 0
	}
	return here, least
}

func filterSpread(c *cycle) *check {
	spreads := c.spreads(v1.DoNotSchedule)
	if len(spreads) == 0 {
		return nil
	}
	gauges := make([]*skewGauge, len(spreads))
	for i, s := range spreads {
		gauges[i] = c.gaugeOf(s, spreads)
	}
	return &check{
		refuse: func(n *nodeInfo) *model.Refusal {
			for _, g := range gauges {
				if _, labelled := n.domainOf(g.key); !labelled {
					return inNoDomain
				}
				if here, least := g.measure(n); here+g.own-least > int(g.MaxSkew) {
					return skewed
				}
			}
			return nil
		},
		explain: func(n *nodeInfo) (findings []finding) {
			for _, g := range gauges {
				findings = append(findings, g.explain(n))
			}
			return findings
		},
	}
}

func (g *skewGauge) explain(n *nodeInfo) finding {
	edit := func(says model.Reason, change func(*v1.TopologySpreadConstraint)) fix {
		return editPod(says, func(spec *v1.PodSpec) {
			for i := range spec.TopologySpreadConstraints {
				if s := &spec.TopologySpreadConstraints[i]; s.TopologyKey == g.TopologyKey && s.WhenUnsatisfiable == v1.DoNotSchedule {
					change(s)
				}
			}
		})
	}
	domain, labelled := n.label(g.TopologyKey)
	if !labelled {
		return rule("rule.topologyKey", false, "key", g.TopologyKey).fixedBy(edit(reason("fix.scheduleAnyway", "key", g.TopologyKey),
			func(s *v1.TopologySpreadConstraint) { s.WhenUnsatisfiable = v1.ScheduleAnyway }))
	}
	here, least := g.measure(n)
	skew, key := here+g.own-least, "rule.skew"
	if g.MinDomains != nil && g.tooFewDomains() {
		key = "rule.skewOfFew"
	}
	widen := edit(reason("fix.maxSkew", "key", g.TopologyKey, "from", sim.Number(g.MaxSkew), "to", sim.Number(skew)),
		func(s *v1.TopologySpreadConstraint) { s.MaxSkew = int32(skew) })
	widen.size = float64(skew - int(g.MaxSkew))
	return rule(key, skew <= int(g.MaxSkew), "domain", g.TopologyKey+"="+domain, "selector", selectorShown(g.selector), "here", sim.Number(here),
		"own", sim.Number(g.own), "least", sim.Number(least), "skew", sim.Number(skew), "most", sim.Number(g.MaxSkew)).fixedBy(widen)
}

func selectorShown(selector labels.Selector) string {
	if _, selectsAny := selector.Requirements(); !selectsAny {
		return "<none>"
	} else if selector.Empty() {
		return "{}"
	}
	return selector.String()
}

func spreadChanged(c *cycle, n news) bool {
	return slices.ContainsFunc(c.spreads(v1.DoNotSchedule), func(s *spread) bool {
		counted := func(p *podInfo) bool {
			return p != nil && !p.terminating && p.pod.Namespace == s.namespace && s.selector.selects(p)
		}
		if n.node == nil && n.oldNode == nil {
			return counted(n.oldPod) != counted(n.pod)
		}
		includes := c.includes(s, []*spread{s})
		domainOf := func(node *v1.Node) string {
			if node == nil || !includes(nodeInfo{}.describing(node)) {
				return ""
			}
			return "=" + node.Labels[s.TopologyKey]
		}
		return domainOf(n.oldNode) != domainOf(n.node)
	})
}
