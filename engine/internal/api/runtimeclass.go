package api

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	v1 "k8s.io/api/core/v1"
	nodev1 "k8s.io/api/node/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/kubestep/kubestep/engine/internal/sim"
)

// RuntimeClasses add overhead and placement rules to the Pods that name them.
var RuntimeClasses = define(nodev1.SchemeGroupVersion, "runtimeclasses", clusterScoped, rules[*nodev1.RuntimeClass]{
	validate: validateRuntimeClass,
	validateUpdate: func(class, old *nodev1.RuntimeClass) field.ErrorList {
		return apivalidation.ValidateImmutableField(class.Handler, old.Handler, field.NewPath("handler"))
	},
	unsimulated: func(*nodev1.RuntimeClass) []string { return []string{"handler"} },
	columns: []column[*nodev1.RuntimeClass]{
		nameColumn[*nodev1.RuntimeClass](),
		shown("Handler", func(class *nodev1.RuntimeClass) any { return class.Handler }),
		ageColumn[*nodev1.RuntimeClass](),
	},
})

func validateRuntimeClass(class *nodev1.RuntimeClass) field.ErrorList {
	var p problems
	p.invalid(field.NewPath("handler"), class.Handler, validation.IsDNS1123Label(class.Handler))
	if class.Overhead != nil {
		p.resources(v1.ResourceRequirements{Limits: class.Overhead.PodFixed}, field.NewPath("overhead"))
	}
	if scheduling := class.Scheduling; scheduling != nil {
		path := field.NewPath("scheduling", "tolerations")
		p.addSorted(metavalidation.ValidateLabels(scheduling.NodeSelector, field.NewPath("scheduling", "nodeSelector")))
		for i, toleration := range scheduling.Tolerations {
			p.toleration(toleration, path.Child("tolerations").Index(i))
		}
		seen := map[v1.Toleration]bool{}
		for i, toleration := range scheduling.Tolerations {
			if toleration.TolerationSeconds = nil; seen[toleration] {
				p.add(field.Duplicate(path.Index(i), internalForm(scheduling.Tolerations[i])))
			}
			seen[toleration] = true
		}
	}
	return field.ErrorList(p)
}

func applyRuntimeClass(w *sim.World, spec *v1.PodSpec) error {
	if spec.RuntimeClassName == nil {
		return nil
	}
	class := RuntimeClasses.Get(w, *spec.RuntimeClassName)
	if class == nil {
		return fmt.Errorf("pod rejected: RuntimeClass %q not found", *spec.RuntimeClassName)
	}
	if class.Overhead != nil {
		if len(spec.Overhead) > 0 && !equality.Semantic.DeepEqual(spec.Overhead, class.Overhead.PodFixed) {
			return errors.New("pod rejected: Pod's Overhead doesn't match RuntimeClass's defined Overhead")
		}
		spec.Overhead = class.Overhead.PodFixed.DeepCopy()
	}
	if class.Scheduling == nil {
		return nil
	}
	selector := class.Scheduling.NodeSelector
	for _, key := range slices.Sorted(maps.Keys(selector)) {
		if own, set := spec.NodeSelector[key]; set && own != selector[key] {
			return fmt.Errorf("conflict: runtimeClass.scheduling.nodeSelector[%s] = %s; pod.spec.nodeSelector[%[1]s] = %[3]s", key, selector[key], own)
		}
	}
	if len(selector) > 0 {
		spec.NodeSelector = labels.Merge(spec.NodeSelector, selector)
	}
	spec.Tolerations = withoutRedundant(slices.Concat(spec.Tolerations, class.Scheduling.Tolerations))
	return nil
}

// withoutRedundant drops each toleration that another covers. Of equal ones the first stays.
func withoutRedundant(tolerations []v1.Toleration) []v1.Toleration {
	if len(tolerations) > mostCompared {
		return tolerations
	}
	var kept []v1.Toleration
	for i, t := range tolerations {
		earlier := slices.ContainsFunc(kept, func(other v1.Toleration) bool { return covers(other, t) })
		if !earlier && !slices.ContainsFunc(tolerations[i+1:], func(other v1.Toleration) bool { return covers(other, t) && !sameToleration(other, t) }) {
			kept = append(kept, t)
		}
	}
	return kept
}

func sameToleration(a, b v1.Toleration) bool {
	return a.MatchToleration(&b) && equality.Semantic.DeepEqual(a.TolerationSeconds, b.TolerationSeconds)
}

// covers reports whether wide tolerates all that t does, for as long.
func covers(wide, t v1.Toleration) bool {
	anyValue := wide.Operator == v1.TolerationOpExists
	shorter := wide.Effect == v1.TaintEffectNoExecute && wide.TolerationSeconds != nil &&
		(t.TolerationSeconds == nil || *t.TolerationSeconds > *wide.TolerationSeconds)
	return sameToleration(wide, t) || !shorter &&
		(wide.Key == t.Key || wide.Key == "" && anyValue) &&
		(wide.Effect == t.Effect || wide.Effect == "") &&
		(anyValue || t.Operator == v1.TolerationOpEqual && wide.Value == t.Value)
}

func checkOverhead(w *sim.World, spec *v1.PodSpec) error {
	if spec.Overhead != nil && (spec.RuntimeClassName == nil || RuntimeClasses.Get(w, *spec.RuntimeClassName).Overhead == nil) {
		return errors.New("pod rejected: Pod Overhead set without corresponding RuntimeClass defined Overhead")
	}
	return nil
}
