package api

import (
	"fmt"
	"iter"
	"strings"

	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

// affinityTerms visits the terms of Pod affinity and anti-affinity, each with its path below that of the affinity.
func affinityTerms(affinity *v1.Affinity, path *field.Path) iter.Seq2[*field.Path, *v1.PodAffinityTerm] {
	return func(yield func(*field.Path, *v1.PodAffinityTerm) bool) {
		if affinity == nil {
			return
		}
		for i, rules := range []*v1.PodAffinity{affinity.PodAffinity, (*v1.PodAffinity)(affinity.PodAntiAffinity)} {
			if rules == nil {
				continue
			}
			at := path.Child([]string{"podAffinity", "podAntiAffinity"}[i])
			for j := range rules.RequiredDuringSchedulingIgnoredDuringExecution {
				if !yield(at.Child(requiredTerms).Index(j), &rules.RequiredDuringSchedulingIgnoredDuringExecution[j]) {
					return
				}
			}
			for j := range rules.PreferredDuringSchedulingIgnoredDuringExecution {
				term := &rules.PreferredDuringSchedulingIgnoredDuringExecution[j].PodAffinityTerm
				if !yield(at.Child(preferredTerms).Index(j).Child("podAffinityTerm"), term) {
					return
				}
			}
		}
	}
}

const (
	requiredTerms  = "requiredDuringSchedulingIgnoredDuringExecution"
	preferredTerms = "preferredDuringSchedulingIgnoredDuringExecution"
)

func (p *problems) toleration(t v1.Toleration, path *field.Path) {
	if t.Key != "" {
		p.add(metavalidation.ValidateLabelName(t.Key, path.Child("key"))...)
	} else if t.Operator != v1.TolerationOpExists {
		p.add(field.Invalid(path.Child("operator"), t.Operator,
			"operator must be Exists when `key` is empty, which means \"match all values and all keys\""))
	}
	if t.TolerationSeconds != nil && t.Effect != v1.TaintEffectNoExecute {
		p.add(field.Invalid(path.Child("effect"), t.Effect, "effect must be 'NoExecute' when `tolerationSeconds` is set"))
	}
	if t.Operator == v1.TolerationOpExists && t.Value != "" {
		p.add(field.Invalid(path.Child("operator"), t.Value, "value must be empty when `operator` is 'Exists'"))
	} else if t.Operator != "" {
		oneOf(p, path.Child("operator"), t.Operator, v1.TolerationOpEqual, v1.TolerationOpExists)
	}
	if messages := validation.IsValidLabelValue(t.Value); len(messages) > 0 && (t.Operator == "" || t.Operator == v1.TolerationOpEqual) {
		p.add(field.Invalid(path.Child("operator"), t.Value, strings.Join(messages, ";")))
	}
	if t.Effect != "" {
		p.taintEffect(t.Effect, path.Child("effect"))
	}
}

func (p *problems) taintEffect(effect v1.TaintEffect, path *field.Path) {
	oneOf(p, path, effect, v1.TaintEffectNoSchedule, v1.TaintEffectPreferNoSchedule, v1.TaintEffectNoExecute)
}

func (p *problems) spreadConstraints(constraints []v1.TopologySpreadConstraint, list *field.Path) {
	pair := func(c v1.TopologySpreadConstraint) string {
		return fmt.Sprintf("{%s, %s}", c.TopologyKey, c.WhenUnsatisfiable)
	}
	last := map[string]int{}
	for i, c := range constraints {
		last[pair(c)] = i
	}
	for i, c := range constraints {
		path := list.Index(i)
		if c.MaxSkew <= 0 {
			p.add(field.Invalid(path.Child("maxSkew"), c.MaxSkew, "must be greater than zero"))
		}
		if c.TopologyKey == "" {
			p.add(field.Required(path.Child("topologyKey"), "can not be empty"))
		}
		oneOf(p, path.Child("whenUnsatisfiable"), c.WhenUnsatisfiable, v1.DoNotSchedule, v1.ScheduleAnyway)
		if last[pair(c)] > i {
			p.add(field.Duplicate(path.Child("{topologyKey, whenUnsatisfiable}"), pair(c)))
		}
		if c.MinDomains != nil && *c.MinDomains <= 0 {
			p.add(field.Invalid(path.Child("minDomains"), c.MinDomains, "must be greater than zero"))
		}
		if c.MinDomains != nil && c.WhenUnsatisfiable != v1.DoNotSchedule {
			p.add(field.Invalid(path.Child("minDomains"), c.MinDomains,
				"can only use minDomains if whenUnsatisfiable=DoNotSchedule, not "+string(c.WhenUnsatisfiable)))
		}
		for _, policy := range chosen(either("nodeAffinityPolicy", c.NodeAffinityPolicy), either("nodeTaintsPolicy", c.NodeTaintsPolicy)) {
			oneOf(p, path.Child(policy.name), *policy.value.(*v1.NodeInclusionPolicy), v1.NodeInclusionPolicyHonor, v1.NodeInclusionPolicyIgnore)
		}
		p.labelKeys(c.MatchLabelKeys, nil, c.LabelSelector, path)
		p.selectorOfLabels(c.LabelSelector, path.Child("labelSelector"))
	}
}

// labelKeys checks matchLabelKeys and mismatchLabelKeys. A Pod's selector has been narrowed by them already,
// so a key that its author wrote there too now appears twice.
func (p *problems) labelKeys(match, mismatch []string, selector *metav1.LabelSelector, path *field.Path) {
	if len(match)+len(mismatch) == 0 {
		return
	}
	for i, keys := range [][]string{match, mismatch} {
		at := path.Child([]string{"matchLabelKeys", "mismatchLabelKeys"}[i])
		if len(keys) > 0 && selector == nil {
			p.add(field.Forbidden(at, "must not be specified when labelSelector is not set"))
			continue
		}
		for j, key := range keys {
			p.add(metavalidation.ValidateLabelName(key, at.Index(j))...)
		}
	}
	if selector != nil {
		seen, places := sets.KeySet(selector.MatchLabels), map[string]int{}
		for i, key := range match {
			places[key] = i
		}
		for _, rule := range selector.MatchExpressions {
			i, matched := places[rule.Key]
			p.invalidIf(matched && seen.Has(rule.Key), path.Index(i), rule.Key, "exists in both matchLabelKeys and labelSelector")
			seen.Insert(rule.Key)
		}
	}
	mismatched := sets.New(mismatch...)
	for i, key := range match {
		p.invalidIf(mismatched.Has(key), path.Child("matchLabelKeys").Index(i), key, "exists in both matchLabelKeys and mismatchLabelKeys")
	}
}

func (p *problems) affinity(affinity *v1.Affinity, path *field.Path) {
	if affinity == nil {
		return
	}
	if affinity.NodeAffinity != nil {
		p.nodeAffinity(affinity.NodeAffinity, path.Child("nodeAffinity"))
	}
	for _, set := range chosen(either("podAffinity", affinity.PodAffinity), either("podAntiAffinity", (*v1.PodAffinity)(affinity.PodAntiAffinity))) {
		rules, at := set.value.(*v1.PodAffinity), path.Child(set.name)
		for i, term := range rules.RequiredDuringSchedulingIgnoredDuringExecution {
			p.affinityTerm(term, at.Child(requiredTerms).Index(i))
		}
		for i, preferred := range rules.PreferredDuringSchedulingIgnoredDuringExecution {
			p.weight(preferred.Weight, at.Child(preferredTerms).Index(i))
			p.affinityTerm(preferred.PodAffinityTerm, at.Child(preferredTerms).Index(i).Child("podAffinityTerm"))
		}
	}
}

func (p *problems) weight(weight int32, parent *field.Path) {
	if weight < 1 || weight > 100 {
		p.add(field.Invalid(parent.Child("weight"), weight, "must be in the range 1-100"))
	}
}

func (p *problems) affinityTerm(term v1.PodAffinityTerm, path *field.Path) {
	p.selectorOfLabels(term.LabelSelector, path.Child("labelSelector"))
	p.selectorOfLabels(term.NamespaceSelector, path.Child("namespaceSelector"))
	for _, name := range term.Namespaces {
		p.invalid(path.Child("namespace"), name, validation.IsDNS1123Label(name))
	}
	p.labelKeys(term.MatchLabelKeys, term.MismatchLabelKeys, term.LabelSelector, path)
	if term.TopologyKey == "" {
		p.add(field.Required(path.Child("topologyKey"), "can not be empty"))
	}
	p.add(metavalidation.ValidateLabelName(term.TopologyKey, path.Child("topologyKey"))...)
}

func (p *problems) nodeAffinity(affinity *v1.NodeAffinity, path *field.Path) {
	if required := affinity.RequiredDuringSchedulingIgnoredDuringExecution; required != nil {
		p.nodeSelector(required, path.Child(requiredTerms))
	}
	for i, preferred := range affinity.PreferredDuringSchedulingIgnoredDuringExecution {
		at := path.Child(preferredTerms).Index(i)
		p.weight(preferred.Weight, at)
		p.nodeSelectorTerm(preferred.Preference, at.Child("preference"), false)
	}
}

func (p *problems) nodeSelector(selector *v1.NodeSelector, path *field.Path) {
	at := path.Child("nodeSelectorTerms")
	if len(selector.NodeSelectorTerms) == 0 {
		p.add(field.Required(at, "must have at least one node selector term"))
	}
	for i, term := range selector.NodeSelectorTerms {
		p.nodeSelectorTerm(term, at.Index(i), true)
	}
}

func (p *problems) nodeSelectorTerm(term v1.NodeSelectorTerm, path *field.Path, required bool) {
	for i, rule := range term.MatchExpressions {
		at := path.Child("matchExpressions").Index(i)
		switch rule.Operator {
		case v1.NodeSelectorOpIn, v1.NodeSelectorOpNotIn:
			if len(rule.Values) == 0 {
				p.add(field.Required(at.Child("values"), "must be specified when `operator` is 'In' or 'NotIn'"))
			}
		case v1.NodeSelectorOpExists, v1.NodeSelectorOpDoesNotExist:
			if len(rule.Values) > 0 {
				p.add(field.Forbidden(at.Child("values"), "may not be specified when `operator` is 'Exists' or 'DoesNotExist'"))
			}
		case v1.NodeSelectorOpGt, v1.NodeSelectorOpLt:
			if len(rule.Values) != 1 {
				p.add(field.Required(at.Child("values"), "must be specified single value when `operator` is 'Lt' or 'Gt'"))
			}
		default:
			p.add(field.Invalid(at.Child("operator"), rule.Operator, "not a valid selector operator"))
		}
		p.add(metavalidation.ValidateLabelName(rule.Key, at.Child("key"))...)
		for j, value := range rule.Values {
			if required {
				p.invalid(at.Child("values").Index(j), value, validation.IsValidLabelValue(value))
			}
		}
	}
	for i, rule := range term.MatchFields {
		at := path.Child("matchFields").Index(i)
		if rule.Operator != v1.NodeSelectorOpIn && rule.Operator != v1.NodeSelectorOpNotIn {
			p.add(field.Invalid(at.Child("operator"), rule.Operator, "not a valid selector operator"))
		} else if len(rule.Values) != 1 {
			p.add(field.Required(at.Child("values"), "must be only one value when `operator` is 'In' or 'NotIn' for node field selector"))
		}
		if rule.Key != metav1.ObjectNameField {
			p.add(field.Invalid(at.Child("key"), rule.Key, "not a valid field selector key"))
			continue
		}
		for j, value := range rule.Values {
			p.invalid(at.Child("values").Index(j), value, validation.IsDNS1123Subdomain(value))
		}
	}
}
