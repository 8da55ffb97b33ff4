package scheduler

import (
	"maps"
	"slices"
	"unique"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/kubestep/kubestep/engine/internal/api"
	"github.com/kubestep/kubestep/engine/model"
)

var (
	noFriend  = refusal(interPodAffinity, "node(s) didn't match pod affinity rules")
	shunning  = curable(interPodAffinity, "node(s) didn't match pod anti-affinity rules")
	unwelcome = curable(interPodAffinity, "node(s) didn't satisfy existing pods anti-affinity rules")
)

// affinityTerm is a term of Pod affinity or anti-affinity, ready to match with.
type affinityTerm struct {
	required, repels bool
	// weight is what each matching Pod adds to the score of its domain.
	weight            int64
	key               unique.Handle[string]
	selector          podSelector
	namespaces        []string
	namespaceSelector labels.Selector
}

func affinityTermsOf(pod *v1.Pod) (terms []affinityTerm) {
	add := func(term v1.PodAffinityTerm, required, repels bool, weight int32) {
		if len(term.Namespaces) == 0 && term.NamespaceSelector == nil {
			term.Namespaces = []string{pod.Namespace}
		}
		terms = append(terms, affinityTerm{
			required, repels, int64(weight), unique.Make(term.TopologyKey), selectorOf(api.Selector(term.LabelSelector)), term.Namespaces, api.Selector(term.NamespaceSelector),
		})
	}
	if affinity := pod.Spec.Affinity; affinity != nil && affinity.PodAffinity != nil {
		for _, term := range affinity.PodAffinity.RequiredDuringSchedulingIgnoredDuringExecution {
			add(term, true, false, 1)
		}
		for _, term := range affinity.PodAffinity.PreferredDuringSchedulingIgnoredDuringExecution {
			add(term.PodAffinityTerm, false, false, term.Weight)
		}
	}
	if affinity := pod.Spec.Affinity; affinity != nil && affinity.PodAntiAffinity != nil {
		for _, term := range affinity.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution {
			add(term, true, true, 0)
		}
		for _, term := range affinity.PodAntiAffinity.PreferredDuringSchedulingIgnoredDuringExecution {
			add(term.PodAffinityTerm, false, true, -term.Weight)
		}
	}
	return terms
}

func (c *cycle) matches(term *affinityTerm, p *podInfo) bool {
	if !term.selector.selects(p) {
		return false
	}
	return slices.Contains(term.namespaces, p.pod.Namespace) || term.namespaceSelector.Matches(c.namespaces[p.pod.Namespace])
}

// getsPersonal reports whether one of the Pod's terms can tell the Pods of a group apart.
func (p *podInfo) getsPersonal() bool {
	for i := range p.terms {
		if p.terms[i].selector.personal {
			return true
		}
	}
	return false
}

// relation is how a placed Pod bears on the new one.
type relation int

const (
	// A friend matches all the Pod's required affinity terms at once.
	friend relation = iota
	// A foe matches one of its required anti-affinity terms.
	foe
	// An objector has such a term, which the new Pod matches.
	objector
)

// neighbours finds the placed Pods that a Pod's required terms are about, and those whose terms are about it.
type neighbours struct {
	*cycle
	wants, shuns []*affinityTerm
	counts       [objector + 1]map[domain]int
}

// visit calls found for each relation of each group on a node, or with apart of each Pod, with the domain in which it holds.
func (k *neighbours) visit(n *nodeInfo, apart bool, found func(relation, domain, podGroup)) {
	if n.terms == 0 && len(k.wants)+len(k.shuns) == 0 {
		return
	}
	report := func(r relation, term *affinityTerm, g podGroup) {
		if d, labelled := n.domainOf(term.key); labelled {
			found(r, d, g)
		}
	}
	for _, g := range n.grouped(apart || k.getsPersonal()) {
		p := g.sample
		for i := 0; i < len(k.wants) && k.befriends(p); i++ {
			report(friend, k.wants[i], g)
		}
		for _, term := range k.shuns {
			if k.matches(term, p) {
				report(foe, term, g)
			}
		}
		for i := range p.terms {
			if term := &p.terms[i]; term.required && term.repels && k.matches(term, k.podInfo) {
				report(objector, term, g)
			}
		}
	}
}

func (k *neighbours) befriends(p *podInfo) bool {
	return !slices.ContainsFunc(k.wants, func(term *affinityTerm) bool { return !k.matches(term, p) })
}

func (c *cycle) neighbours() *neighbours {
	k := &neighbours{cycle: c}
	for i := range c.terms {
		if term := &c.terms[i]; term.required && term.repels {
			k.shuns = append(k.shuns, term)
		} else if term.required {
			k.wants = append(k.wants, term)
		}
	}
	return k
}

// tally is the count of each relation in each domain, with the changes of a node that is only imagined.
type tally struct {
	*neighbours
	changes [objector + 1]map[domain]int
}

func (k *neighbours) tallyOn(n *nodeInfo) tally {
	t := tally{neighbours: k}
	if n.actual == nil {
		return t
	}
	for sign, version := range map[int]*nodeInfo{1: n, -1: n.actual} {
		k.visit(version, false, func(r relation, d domain, g podGroup) {
			if t.changes[r] == nil {
				t.changes[r] = map[domain]int{}
			}
			t.changes[r][d] += sign * g.count
		})
	}
	return t
}

func (t tally) has(r relation, n *nodeInfo, key unique.Handle[string]) bool {
	d, labelled := n.domainOf(key)
	return labelled && t.counts[r][d]+t.changes[r][d] > 0
}

// isFirst reports whether the Pod is the first of a group that wants to be together. Without this exception none could start.
func (t tally) isFirst() bool {
	for d, count := range t.counts[friend] {
		if count+t.changes[friend][d] > 0 {
			return false
		}
	}
	for d, change := range t.changes[friend] {
		if t.counts[friend][d]+change > 0 {
			return false
		}
	}
	return t.befriends(t.podInfo)
}

func (t tally) satisfies(n *nodeInfo, term *affinityTerm) bool {
	_, labelled := n.domainOf(term.key)
	return t.has(friend, n, term.key) || labelled && t.isFirst()
}

func filterPodAffinity(c *cycle) *check {
	k := c.neighbours()
	for _, n := range c.nodes {
		k.visit(n, false, func(r relation, d domain, g podGroup) {
			if k.counts[r] == nil {
				k.counts[r] = map[domain]int{}
			}
			k.counts[r][d] += g.count
		})
	}
	if len(k.wants)+len(k.shuns)+len(k.counts[objector]) == 0 {
		return nil
	}
	return &check{refuse: k.refuse, explain: k.explain}
}

func (k *neighbours) refuse(n *nodeInfo) *model.Refusal {
	t := k.tallyOn(n)
	if slices.ContainsFunc(k.wants, func(term *affinityTerm) bool { return !t.satisfies(n, term) }) {
		return noFriend
	}
	if slices.ContainsFunc(k.shuns, func(term *affinityTerm) bool { return t.has(foe, n, term.key) }) {
		return shunning
	}
	for _, d := range n.domains {
		if t.has(objector, n, d.key) {
			return unwelcome
		}
	}
	return nil
}

// around lists, by relation and label, the Pods that share a domain with a node.
func (k *neighbours) around(n *nodeInfo) (near [objector + 1]map[string][]*podInfo) {
	for r := range near {
		near[r] = map[string][]*podInfo{}
	}
	for _, other := range k.nodes {
		if other == n.actual {
			other = n
		}
		k.visit(other, true, func(r relation, d domain, g podGroup) {
			if key := d.key.Value(); slices.Contains(n.domains, d) && !slices.Contains(near[r][key], g.sample) {
				near[r][key] = append(near[r][key], g.sample)
			}
		})
	}
	return near
}

func (k *neighbours) explain(n *nodeInfo) (findings []finding) {
	t, near := k.tallyOn(n), k.around(n)
	about := func(key string, holds bool, term *affinityTerm, pods []*podInfo) finding {
		return rule(key, holds, "selector", selectorShown(term.selector), "domain", labelsShown(n, term.key.Value()), "pods", namesOf(pods))
	}
	together := editPod(reason("fix.preferAffinity"), func(spec *v1.PodSpec) { spec.Affinity.PodAffinity.RequiredDuringSchedulingIgnoredDuringExecution = nil })
	apart := editPod(reason("fix.preferAntiAffinity"), func(spec *v1.PodSpec) {
		spec.Affinity.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution = nil
	})
	for _, term := range k.wants {
		key, holds := "rule.affinity", t.satisfies(n, term)
		if holds && !t.has(friend, n, term.key) {
			key = "rule.firstOfKind"
		} else if !holds && len(k.wants) > 1 {
			key = "rule.affinityAll"
		}
		findings = append(findings, about(key, holds, term, near[friend][term.key.Value()]).fixedBy(together))
	}
	for _, term := range k.shuns {
		foes := slices.DeleteFunc(slices.Clone(near[foe][term.key.Value()]), func(p *podInfo) bool { return !k.matches(term, p) })
		f := about("rule.antiAffinity", len(foes) == 0, term, foes)
		if f.Fails {
			f = f.fixedBy(apart, removePod(foes[0]))
		}
		findings = append(findings, f)
	}
	for _, key := range slices.Sorted(maps.Keys(near[objector])) {
		objectors := near[objector][key]
		findings = append(findings, rule("rule.objection", false, "domain", labelsShown(n, key), "pods", namesOf(objectors)).fixedBy(removePod(objectors[0])))
	}
	if len(near[objector]) == 0 {
		findings = append(findings, rule("rule.objection", true))
	}
	return findings
}

func neighboursChanged(c *cycle, n news) bool {
	k := c.neighbours()
	if n.node != nil || n.oldNode != nil {
		return n.relabelled()
	}
	bears := func(p *podInfo) (wanted, inTheWay bool) {
		if p == nil {
			return false, false
		}
		objects := func(term affinityTerm) bool { return term.required && term.repels && c.matches(&term, c.podInfo) }
		return len(k.wants) > 0 && k.befriends(p),
			slices.ContainsFunc(p.terms, objects) || slices.ContainsFunc(k.shuns, func(term *affinityTerm) bool { return c.matches(term, p) })
	}
	wasWanted, wasInTheWay := bears(n.oldPod)
	wanted, inTheWay := bears(n.pod)
	// When the last friend has gone, the Pod may be the first of its kind.
	return wasInTheWay && !inTheWay || !wasWanted && wanted || wasWanted && !wanted && k.befriends(c.podInfo)
}
