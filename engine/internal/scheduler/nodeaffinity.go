package scheduler

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"

	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

var (
	wrongLabels   = refusal(nodeAffinity, "node(s) didn't match Pod's node affinity/selector")
	notNamed      = &model.Refusal{Filter: nodeAffinity, Reasons: []string{"node(s) didn't satisfy plugin(s) [NodeAffinity]"}, Early: true}
	termsConflict = &model.Refusal{Filter: nodeAffinity, Reasons: []string{"pod affinity terms conflict"}, Early: true}
)

func nodeAffinityOf(pod *v1.Pod) v1.NodeAffinity {
	if affinity := pod.Spec.Affinity; affinity != nil && affinity.NodeAffinity != nil {
		return *affinity.NodeAffinity
	}
	return v1.NodeAffinity{}
}

// accepts returns the test of both the node selector and required node affinity.
func (c *cycle) accepts() func(*v1.Node) bool {
	required := nodeaffinity.GetRequiredNodeAffinity(c.pod)
	return func(node *v1.Node) bool {
		matches, _ := required.Match(node) // a term that cannot be read matches nothing
		return matches
	}
}

// choosesNodes reports whether the Pod has a node selector or required node affinity.
func (c *cycle) choosesNodes() bool {
	return len(c.pod.Spec.NodeSelector) > 0 || nodeAffinityOf(c.pod).RequiredDuringSchedulingIgnoredDuringExecution != nil
}

func filterNodeAffinity(c *cycle) *check {
	if !c.choosesNodes() {
		return nil
	}
	required, accepts := nodeAffinityOf(c.pod).RequiredDuringSchedulingIgnoredDuringExecution, c.accepts()
	check := &check{
		refuse:  func(n *nodeInfo) *model.Refusal { return refuseIf(!accepts(n.node), wrongLabels) },
		explain: func(n *nodeInfo) []finding { return append(c.explainNodeSelector(n), explainRequired(required, n)...) },
	}
	if names := namedNodes(required); names != nil {
		check.halt = refuseIf(len(names) == 0, termsConflict)
		check.early = func(n *nodeInfo) *model.Refusal { return refuseIf(!names.Has(n.node.Name), notNamed) }
	}
	return check
}

// namedNodes lists the only nodes worth trying if every term names its own, and is nil otherwise.
func namedNodes(required *v1.NodeSelector) (names sets.Set[string]) {
	if required == nil {
		return nil
	}
	for _, term := range required.NodeSelectorTerms {
		var named sets.Set[string]
		for _, field := range term.MatchFields {
			if field.Key != metav1.ObjectNameField || field.Operator != v1.NodeSelectorOpIn {
				continue
			}
			if values := sets.New(field.Values...); named == nil {
				named = values
			} else {
				named = named.Intersection(values)
			}
		}
		if named == nil {
			return nil
		}
		names = names.Union(named)
	}
	return names
}

func (c *cycle) explainNodeSelector(n *nodeInfo) (findings []finding) {
	for _, key := range slices.Sorted(maps.Keys(c.pod.Spec.NodeSelector)) {
		wanted := c.pod.Spec.NodeSelector[key]
		value, labelled := n.label(key)
		drop := editPod(reason("fix.dropSelector", "label", key+"="+wanted), func(spec *v1.PodSpec) { delete(spec.NodeSelector, key) })
		findings = append(findings, rule("rule.nodeSelector", labelled && value == wanted, "label", key+"="+wanted, "has", labelsShown(n, key)).
			fixedBy(relabel(n, key, &wanted)...).fixedBy(drop))
	}
	return findings
}

// explainRequired gives the term that holds, as one is enough, or else all of them.
func explainRequired(required *v1.NodeSelector, n *nodeInfo) (findings []finding) {
	if required == nil {
		return nil
	}
	soften := editPod(reason("fix.preferNodes"), func(spec *v1.PodSpec) {
		spec.Affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution = nil
	})
	var texts, keys []string
	var fixes []fix
	for _, term := range required.NodeSelectorTerms {
		text, read := describeTerm(term)
		if termMatches(term, n) {
			return []finding{rule("rule.nodeAffinity", true, "rule", text, "has", labelsShown(n, read...))}
		}
		texts, keys = append(texts, text), append(keys, read...)
		for _, expression := range term.MatchExpressions {
			if !termMatches(v1.NodeSelectorTerm{MatchExpressions: []v1.NodeSelectorRequirement{expression}}, n) {
				fixes = append(fixes, relabel(n, expression.Key, satisfying(expression))...)
			}
		}
	}
	return []finding{rule("rule.nodeAffinity", false, "rule", strings.Join(texts, " || "), "has", labelsShown(n, keys...)).fixedBy(fixes...).fixedBy(soften)}
}

func termMatches(term v1.NodeSelectorTerm, n *nodeInfo) bool {
	matches, _ := nodeaffinity.NewLazyErrorNodeSelector(&v1.NodeSelector{NodeSelectorTerms: []v1.NodeSelectorTerm{term}}).Match(n.node)
	return matches
}

func describeTerm(term v1.NodeSelectorTerm) (text string, keys []string) {
	var parts []string
	for _, r := range slices.Concat(term.MatchExpressions, term.MatchFields) {
		part := r.Key + " " + string(r.Operator)
		if len(r.Values) > 0 {
			part += " [" + strings.Join(r.Values, ", ") + "]"
		}
		parts, keys = append(parts, part), append(keys, r.Key)
	}
	if parts == nil {
		return "{}", nil
	}
	return strings.Join(parts, " && "), keys
}

// labelsShown is what a node has for some keys.
func labelsShown(n *nodeInfo, keys ...string) string {
	var shown []string
	for _, key := range slices.Compact(slices.Sorted(slices.Values(keys))) {
		value, labelled := n.label(key)
		if key == metav1.ObjectNameField {
			value = n.node.Name
		} else if !labelled {
			value = "<none>"
		}
		shown = append(shown, key+"="+value)
	}
	return strings.Join(shown, ", ")
}

// satisfying is a value of its label that meets a requirement, or nil if the label should go.
func satisfying(r v1.NodeSelectorRequirement) *string {
	first := append(slices.Clip(r.Values), "true")[0]
	bound, _ := strconv.ParseInt(first, 10, 64)
	switch r.Operator {
	case v1.NodeSelectorOpIn, v1.NodeSelectorOpExists:
		return &first
	case v1.NodeSelectorOpGt:
		return new(sim.Number(bound + 1))
	case v1.NodeSelectorOpLt:
		return new(sim.Number(max(bound-1, 0)))
	}
	return nil
}

// relabel sets a node's label, or with no value removes it. Labels that state what the machine is are left alone.
func relabel(n *nodeInfo, key string, value *string) []fix {
	if key == v1.LabelHostname || key == v1.LabelOSStable || key == v1.LabelArchStable {
		return nil
	}
	says := reason("fix.unlabel", "label", key)
	if value != nil {
		says = reason("fix.label", "label", key+"="+*value)
	}
	return []fix{editNode(n, says, object{"metadata": object{"labels": object{key: value}}}, func(node *v1.Node) {
		node.Labels = labels.Merge(node.Labels, nil)
		if delete(node.Labels, key); value != nil {
			node.Labels[key] = *value
		}
	})}
}

func nodeNowMatches(c *cycle, n news) bool {
	if !n.relabelled() {
		return false
	}
	accepts := c.accepts()
	return n.node != nil && accepts(n.node) && (n.oldNode == nil || !accepts(n.oldNode))
}

func scoreNodeAffinity(c *cycle, nodes []*nodeInfo) *rating {
	terms := nodeAffinityOf(c.pod).PreferredDuringSchedulingIgnoredDuringExecution
	preferred, err := nodeaffinity.NewPreferredSchedulingTerms(terms)
	if len(terms) == 0 || err != nil {
		return nil
	}
	sums := measureEach[int64](nodes, func(n *nodeInfo) int64 { return preferred.Score(n.node) })
	most := slices.Max(sums)
	scores := measureEach[int8](sums, func(sum int64) int64 { return shareOf(sum, most) })
	return &rating{scores, func(i int) (findings []finding) {
		for _, term := range terms {
			text, _ := describeTerm(term.Preference)
			key := "math.preference.missed"
			if termMatches(term.Preference, nodes[i]) {
				key = "math.preference.met"
			}
			findings = append(findings, note(key, "rule", text, "weight", sim.Number(term.Weight)))
		}
		if most == 0 {
			return append(findings, note("math.allEqual", "raw", "0", "score", "0"))
		}
		return append(findings, note("math.share", "raw", sim.Number(sums[i]), "most", sim.Number(most), "score", sim.Number(scores[i])))
	}}
}
