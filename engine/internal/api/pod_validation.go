package api

import (
	"slices"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

func validatePodSpec(spec *v1.PodSpec, path *field.Path) field.ErrorList {
	var p problems
	volumes := map[string]bool{}
	for i, volume := range spec.Volumes {
		at := path.Child("volumes").Index(i).Child("name")
		if p.require(at, volume.Name != "") {
			p.invalid(at, volume.Name, validation.IsDNS1123Label(volume.Name))
			p.unique(at, volume.Name, volumes)
		}
	}
	names := map[string]bool{}
	p.require(path.Child("containers"), len(spec.Containers) > 0)
	for i := range spec.Containers {
		p.container(&spec.Containers[i], path.Child("containers").Index(i), names, volumes)
		p.probes(&spec.Containers[i], path.Child("containers").Index(i), true)
	}
	for i := range spec.InitContainers {
		container := &spec.InitContainers[i]
		p.container(container, path.Child("initContainers").Index(i), names, volumes)
		p.probes(container, path.Child("initContainers").Index(i), IsSidecar(container))
	}
	oneOf(&p, path.Child("restartPolicy"), spec.RestartPolicy, v1.RestartPolicyAlways, v1.RestartPolicyOnFailure, v1.RestartPolicyNever)
	oneOf(&p, path.Child("dnsPolicy"), spec.DNSPolicy, v1.DNSClusterFirstWithHostNet, v1.DNSClusterFirst, v1.DNSDefault, v1.DNSNone)
	p.addSorted(metavalidation.ValidateLabels(spec.NodeSelector, path.Child("nodeSelector")))
	p.affinity(spec.Affinity, path.Child("affinity"))
	for i, constraint := range spec.TopologySpreadConstraints {
		p.spreadConstraint(constraint, path.Child("topologySpreadConstraints").Index(i))
	}
	if spec.NodeName != "" {
		p.invalid(path.Child("nodeName"), spec.NodeName, validation.IsDNS1123Subdomain(spec.NodeName))
	}
	for i, toleration := range spec.Tolerations {
		p.toleration(toleration, path.Child("tolerations").Index(i))
	}
	return field.ErrorList(p)
}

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
	if t.Effect != "" {
		p.taintEffect(t.Effect, path.Child("effect"))
	}
}

func (p *problems) taintEffect(effect v1.TaintEffect, path *field.Path) {
	oneOf(p, path, effect, v1.TaintEffectNoSchedule, v1.TaintEffectPreferNoSchedule, v1.TaintEffectNoExecute)
}

func (p *problems) spreadConstraint(c v1.TopologySpreadConstraint, path *field.Path) {
	if c.MaxSkew <= 0 {
		p.add(field.Invalid(path.Child("maxSkew"), c.MaxSkew, "must be greater than zero"))
	}
	if c.TopologyKey == "" {
		p.add(field.Required(path.Child("topologyKey"), "can not be empty"))
	}
	oneOf(p, path.Child("whenUnsatisfiable"), c.WhenUnsatisfiable, v1.DoNotSchedule, v1.ScheduleAnyway)
	p.addSorted(metavalidation.ValidateLabelSelector(c.LabelSelector, metavalidation.LabelSelectorValidationOptions{}, path.Child("labelSelector")))
}

func (p *problems) affinity(affinity *v1.Affinity, path *field.Path) {
	if affinity == nil {
		return
	}
	if affinity.NodeAffinity != nil {
		p.nodeAffinity(affinity.NodeAffinity, path.Child("nodeAffinity"))
	}
	if affinity.PodAffinity != nil {
		p.affinityTerms(affinity.PodAffinity.RequiredDuringSchedulingIgnoredDuringExecution, path.Child("podAffinity"))
	}
	if affinity.PodAntiAffinity != nil {
		p.affinityTerms(affinity.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution, path.Child("podAntiAffinity"))
	}
}

func (p *problems) affinityTerms(terms []v1.PodAffinityTerm, path *field.Path) {
	for i, term := range terms {
		at := path.Child("requiredDuringSchedulingIgnoredDuringExecution").Index(i).Child("topologyKey")
		if term.TopologyKey == "" {
			p.add(field.Required(at, "can not be empty"))
		}
		p.add(metavalidation.ValidateLabelName(term.TopologyKey, at)...)
	}
}

func (p *problems) nodeAffinity(affinity *v1.NodeAffinity, path *field.Path) {
	if required := affinity.RequiredDuringSchedulingIgnoredDuringExecution; required != nil {
		at := path.Child("requiredDuringSchedulingIgnoredDuringExecution", "nodeSelectorTerms")
		if len(required.NodeSelectorTerms) == 0 {
			p.add(field.Required(at, "must have at least one node selector term"))
		}
		for i, term := range required.NodeSelectorTerms {
			p.nodeSelectorTerm(term, at.Index(i))
		}
	}
	for i, preferred := range affinity.PreferredDuringSchedulingIgnoredDuringExecution {
		at := path.Child("preferredDuringSchedulingIgnoredDuringExecution").Index(i)
		if preferred.Weight < 1 || preferred.Weight > 100 {
			p.add(field.Invalid(at.Child("weight"), preferred.Weight, "must be in the range 1-100"))
		}
		p.nodeSelectorTerm(preferred.Preference, at.Child("preference"))
	}
}

func (p *problems) nodeSelectorTerm(term v1.NodeSelectorTerm, path *field.Path) {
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
	}
}

const immutablePodFields = "pod updates may not change fields other than `spec.containers[*].image`," +
	"`spec.initContainers[*].image`,`spec.activeDeadlineSeconds`,`spec.tolerations` (only additions to existing tolerations)," +
	"`spec.terminationGracePeriodSeconds` (allow it to be set to 1 if it was previously negative)"

func validatePodUpdate(pod, old *v1.Pod) field.ErrorList {
	path := field.NewPath("spec")
	const resized = "pod updates may not add or remove containers"
	if len(pod.Spec.Containers) != len(old.Spec.Containers) {
		return field.ErrorList{field.Forbidden(path.Child("containers"), resized)}
	}
	if len(pod.Spec.InitContainers) != len(old.Spec.InitContainers) {
		return field.ErrorList{field.Forbidden(path.Child("initContainers"), resized)}
	}
	var p problems
	for _, kept := range old.Spec.Tolerations {
		if !slices.ContainsFunc(pod.Spec.Tolerations, func(t v1.Toleration) bool { return t.MatchToleration(&kept) }) {
			p.add(field.Forbidden(path.Child("tolerations"), "existing toleration can not be modified except its tolerationSeconds"))
			break
		}
	}
	rest := pod.Spec.DeepCopy()
	rest.Tolerations, rest.ActiveDeadlineSeconds, rest.SchedulingGates = old.Spec.Tolerations, old.Spec.ActiveDeadlineSeconds, old.Spec.SchedulingGates
	oldContainers := slices.Collect(containersOf(&old.Spec))
	for i, container := range slices.Collect(containersOf(rest)) {
		container.Image = oldContainers[i].Image
	}
	if !equality.Semantic.DeepEqual(*rest, old.Spec) {
		p.add(field.Forbidden(path, immutablePodFields))
	}
	return field.ErrorList(p)
}
