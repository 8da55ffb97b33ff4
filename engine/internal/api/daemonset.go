package api

import (
	"strconv"

	appsv1 "k8s.io/api/apps/v1"
	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/kubestep/kubestep/engine/internal/sim"
)

// DaemonSets run a Pod on each node.
var DaemonSets = define(apps, "daemonsets", namespaced, rules[*appsv1.DaemonSet]{
	generations: true,
	defaults: func(set *appsv1.DaemonSet) {
		strategy := &set.Spec.UpdateStrategy
		setDefault(&strategy.Type, appsv1.RollingUpdateDaemonSetStrategyType)
		if strategy.Type == appsv1.RollingUpdateDaemonSetStrategyType {
			setDefault(&strategy.RollingUpdate, &appsv1.RollingUpdateDaemonSet{})
			setDefault(&strategy.RollingUpdate.MaxUnavailable, new(intstr.FromInt32(1)))
		}
		if rolling := strategy.RollingUpdate; rolling != nil {
			setDefault(&rolling.MaxUnavailable, &intstr.IntOrString{})
			setDefault(&rolling.MaxSurge, &intstr.IntOrString{})
		}
		setDefault(&set.Spec.RevisionHistoryLimit, new(int32(10)))
		defaultPodSpec(&set.Spec.Template.Spec)
	},
	prepare:  countTemplates,
	validate: validateDaemonSet,
	validateUpdate: func(set, old *appsv1.DaemonSet) field.ErrorList {
		return sameSelector(set.Spec.Selector, old.Spec.Selector)
	},
	validateStatus: func(set, _ *appsv1.DaemonSet) field.ErrorList {
		var p problems
		s := set.Status
		p.counters(counter{"currentNumberScheduled", s.CurrentNumberScheduled}, counter{"numberMisscheduled", s.NumberMisscheduled},
			counter{"desiredNumberScheduled", s.DesiredNumberScheduled}, counter{"numberReady", s.NumberReady})
		notNegative(&p, statusPath.Child("observedGeneration"), s.ObservedGeneration)
		p.counters(counter{"updatedNumberScheduled", s.UpdatedNumberScheduled}, counter{"numberAvailable", s.NumberAvailable},
			counter{"numberUnavailable", s.NumberUnavailable})
		return field.ErrorList(p)
	},
	warn: func(set, old *appsv1.DaemonSet) []string {
		var c cautions
		if old == nil || !equality.Semantic.DeepEqual(set.Spec.Template, old.Spec.Template) {
			c.template(&set.Spec.Template, templatePath)
		}
		return c
	},
	unsimulated: func(set *appsv1.DaemonSet) []string {
		return unsimulatedInPod(&set.Spec.Template.Spec, "spec.template.spec")
	},
	columns: workloadColumns(func(set *appsv1.DaemonSet) *v1.PodSpec { return &set.Spec.Template.Spec },
		shown("Desired", func(set *appsv1.DaemonSet) any { return set.Status.DesiredNumberScheduled }),
		shown("Current", func(set *appsv1.DaemonSet) any { return set.Status.CurrentNumberScheduled }),
		shown("Ready", func(set *appsv1.DaemonSet) any { return set.Status.NumberReady }),
		shown("Up-to-date", func(set *appsv1.DaemonSet) any { return set.Status.UpdatedNumberScheduled }),
		shown("Available", func(set *appsv1.DaemonSet) any { return set.Status.NumberAvailable }),
		shown("Node Selector", func(set *appsv1.DaemonSet) any { return labels.FormatLabels(set.Spec.Template.Spec.NodeSelector) }),
		shownWide("Selector", func(set *appsv1.DaemonSet) any { return metav1.FormatLabelSelector(set.Spec.Selector) }),
	),
}, "ds")

// countTemplates keeps the annotation that goes up with each change to the template.
func countTemplates(_ *sim.World, set, old *appsv1.DaemonSet) error {
	generation := func(set *appsv1.DaemonSet) int {
		number, _ := strconv.Atoi(set.Annotations[appsv1.DeprecatedTemplateGeneration])
		return max(number, 1)
	}
	next := generation(set)
	if old != nil {
		next = generation(old)
		if !equality.Semantic.DeepEqual(set.Spec.Template, old.Spec.Template) {
			next++
		}
	}
	metav1.SetMetaDataAnnotation(&set.ObjectMeta, appsv1.DeprecatedTemplateGeneration, strconv.Itoa(next))
	return nil
}

func validateDaemonSet(set *appsv1.DaemonSet) field.ErrorList {
	var p problems
	spec := &set.Spec
	p.selectorOfLabels(spec.Selector, specPath.Child("selector"))
	if selector, err := metav1.LabelSelectorAsSelector(spec.Selector); err == nil {
		p.selects(selector, &spec.Template)
	}
	p.invalidIf(isEmptySelector(spec.Selector), specPath.Child("selector"), spec.Selector, "empty selector is invalid for daemonset")
	p.endlessTemplate(&spec.Template, "DaemonSet")
	notNegative(&p, specPath.Child("minReadySeconds"), spec.MinReadySeconds)
	switch strategy, path := spec.UpdateStrategy, specPath.Child("updateStrategy"); strategy.Type {
	case appsv1.OnDeleteDaemonSetStrategyType:
	case appsv1.RollingUpdateDaemonSetStrategyType:
		p.daemonRollout(strategy.RollingUpdate, path.Child("rollingUpdate"))
	default:
		p.add(field.NotSupported(path, internalForm(strategy), []string{"RollingUpdate", "OnDelete"}))
	}
	notNegative(&p, specPath.Child("revisionHistoryLimit"), *spec.RevisionHistoryLimit)
	return field.ErrorList(p)
}

func (p *problems) daemonRollout(rolling *appsv1.RollingUpdateDaemonSet, path *field.Path) {
	unavailable := p.countOrPercent(*rolling.MaxUnavailable, path.Child("maxUnavailable"))
	surge := p.countOrPercent(*rolling.MaxSurge, path.Child("maxSurge"))
	p.atMostAll(*rolling.MaxUnavailable, path.Child("maxUnavailable"))
	p.atMostAll(*rolling.MaxSurge, path.Child("maxSurge"))
	p.invalidIf(unavailable != 0 && surge != 0, path.Child("maxSurge"), rolling.MaxSurge, "may not be set when maxUnavailable is non-zero")
	p.requireBecause(path.Child("maxUnavailable"), unavailable != 0 || surge != 0, "cannot be 0 when maxSurge is 0")
}
