package api

import (
	"fmt"
	"math"
	"slices"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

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
	switch deadline, was, at := pod.Spec.ActiveDeadlineSeconds, old.Spec.ActiveDeadlineSeconds, path.Child("activeDeadlineSeconds"); {
	case deadline != nil && (*deadline < 0 || *deadline > math.MaxInt32):
		return field.ErrorList{field.Invalid(at, *deadline, validation.InclusiveRangeError(0, math.MaxInt32))}
	case was == nil:
	case deadline == nil:
		p.add(field.Invalid(at, deadline, "must not update from a positive integer to nil value"))
	case *deadline > *was:
		return field.ErrorList{field.Invalid(at, *deadline, "must be less than or equal to previous value")}
	}
	p.keptTolerations(pod.Spec.Tolerations, old.Spec.Tolerations, path.Child("tolerations"))
	oldGates := sets.New(old.Spec.SchedulingGates...)
	for i, gate := range pod.Spec.SchedulingGates {
		if !oldGates.Has(gate) {
			p.add(field.Forbidden(path.Child("schedulingGates").Index(i).Child("name"),
				fmt.Sprintf("only deletion is allowed, but found new scheduling gate '%s'", gate.Name)))
		}
	}

	// What may change is put back as it was; nothing else may then differ.
	rest := pod.Spec.DeepCopy()
	rest.Tolerations, rest.ActiveDeadlineSeconds, rest.SchedulingGates = old.Spec.Tolerations, old.Spec.ActiveDeadlineSeconds, old.Spec.SchedulingGates
	oldContainers := slices.Collect(containersOf(&old.Spec))
	for i, container := range slices.Collect(containersOf(rest)) {
		container.Image = oldContainers[i].Image
	}
	if len(old.Spec.SchedulingGates) > 0 {
		p.narrowedPlacement(rest, &old.Spec, path)
		restoreNodeChoice(rest, &old.Spec)
	}
	if !equality.Semantic.DeepEqual(*rest, old.Spec) {
		p.add(field.Forbidden(path, immutablePodFields+"\n"+internalDiff(old.Spec, rest)))
	}
	return field.ErrorList(p)
}

func (p *problems) keptTolerations(tolerations, old []v1.Toleration, path *field.Path) {
	present := map[v1.Toleration]bool{}
	for _, t := range tolerations {
		t.TolerationSeconds = nil
		present[t] = true
	}
	for _, t := range old {
		if t.TolerationSeconds = nil; !present[t] {
			p.add(field.Forbidden(path, "existing toleration can not be modified except its tolerationSeconds"))
			return
		}
	}
}

// narrowedPlacement checks that a gated Pod's choice of nodes only becomes smaller.
func (p *problems) narrowedPlacement(spec, old *v1.PodSpec, path *field.Path) {
	for key, was := range old.NodeSelector {
		if value, kept := spec.NodeSelector[key]; !kept || value != was {
			p.add(field.Invalid(path.Child("nodeSelector"), spec.NodeSelector, "only additions to spec.nodeSelector are allowed (no mutations or deletions)"))
			break
		}
	}
	terms, oldTerms := requiredNodeTerms(spec), requiredNodeTerms(old)
	at := path.Child("affinity", "nodeAffinity", requiredTerms, "nodeSelectorTerms")
	if len(oldTerms) > 0 && len(terms) != len(oldTerms) {
		p.add(field.Invalid(at, internalForm(terms), "no additions/deletions to non-empty NodeSelectorTerms list are allowed"))
		return
	}
	extends := func(rules, was []v1.NodeSelectorRequirement) bool {
		return len(rules) >= len(was) && equality.Semantic.DeepEqual(rules[:len(was)], was)
	}
	for i, was := range oldTerms {
		if !extends(terms[i].MatchExpressions, was.MatchExpressions) || !extends(terms[i].MatchFields, was.MatchFields) {
			p.add(field.Invalid(at.Index(i), internalForm(terms[i]), "only additions are allowed (no mutations or deletions)"))
		}
	}
}

func nodeAffinityOf(spec *v1.PodSpec) *v1.NodeAffinity {
	if spec.Affinity == nil {
		return nil
	}
	return spec.Affinity.NodeAffinity
}

func requiredNodeTerms(spec *v1.PodSpec) []v1.NodeSelectorTerm {
	if affinity := nodeAffinityOf(spec); affinity != nil && affinity.RequiredDuringSchedulingIgnoredDuringExecution != nil {
		return affinity.RequiredDuringSchedulingIgnoredDuringExecution.NodeSelectorTerms
	}
	return nil
}

// restoreNodeChoice gives a copy of a spec the node selector and node affinity of old.
func restoreNodeChoice(spec, old *v1.PodSpec) {
	spec.NodeSelector = old.NodeSelector
	setDefault(&spec.Affinity, &v1.Affinity{})
	spec.Affinity.NodeAffinity = nodeAffinityOf(old)
	if old.Affinity == nil && *spec.Affinity == (v1.Affinity{}) {
		spec.Affinity = nil
	}
}

func validatePodStatus(pod, old *v1.Pod) field.ErrorList {
	var p problems
	status, path := &pod.Status, field.NewPath("status")
	// Clients that know nothing of the class leave it out, and it is kept for them.
	setDefault(&status.QOSClass, old.Status.QOSClass)
	for i, condition := range status.Conditions {
		name := string(condition.Type)
		p.invalid(path.Child("conditions").Index(i).Child("Type"), name, validation.IsQualifiedName(name))
	}
	p.ifNamed(path, "nominatedNodeName", status.NominatedNodeName, validation.IsDNS1123Subdomain)
	notNegative(&p, path.Child("observedGeneration"), status.ObservedGeneration)
	p.frozen(path.Child("qosClass"), status.QOSClass, old.Status.QOSClass)
	if status.PodIP != "" && (len(status.PodIPs) == 0 || status.PodIPs[0].IP != status.PodIP) {
		status.PodIPs = []v1.PodIP{{IP: status.PodIP}}
	}
	for i, address := range status.PodIPs {
		setDefault(&status.PodIP, address.IP)
		p.ipAddress(path.Child("podIPs").Index(i), address.IP)
	}
	return field.ErrorList(p)
}
