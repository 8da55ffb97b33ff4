package api

import (
	"fmt"
	"maps"

	appsv1 "k8s.io/api/apps/v1"
	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/kubestep/kubestep/engine/internal/sim"
)

// Deployments roll ReplicaSets out.
var Deployments = define(apps, "deployments", namespaced, rules[*appsv1.Deployment]{
	defaults:    defaultDeployment,
	generations: true,
	prepare: func(_ *sim.World, d, old *appsv1.Deployment) error {
		// Annotations count, because they are copied to the ReplicaSets.
		if old != nil && !maps.Equal(d.Annotations, old.Annotations) {
			d.Generation = old.Generation + 1
		}
		return nil
	},
	validate: validateDeployment,
	validateUpdate: func(d, old *appsv1.Deployment) field.ErrorList {
		return sameSelector(d.Spec.Selector, old.Spec.Selector)
	},
	validateStatus: func(d, _ *appsv1.Deployment) field.ErrorList {
		var p problems
		s := d.Status
		parts := []counter{{"updatedReplicas", s.UpdatedReplicas}, {"readyReplicas", s.ReadyReplicas}, {"availableReplicas", s.AvailableReplicas}}
		notNegative(&p, statusPath.Child("observedGeneration"), s.ObservedGeneration)
		p.counters(counter{"replicas", s.Replicas})
		p.counters(append(parts, counter{"unavailableReplicas", s.UnavailableReplicas})...)
		notNegativeIfSet(&p, statusPath.Child("collisionCount"), s.CollisionCount)
		p.partsOf(s.Replicas, parts)
		p.availableAreReady(s.AvailableReplicas, s.ReadyReplicas, "readyReplicas")
		return field.ErrorList(p)
	},
	warn: whenSpecChanges(func(c *cautions, d *appsv1.Deployment, created bool) {
		if created {
			c.hostname(d.Name, inPodNames)
		}
		c.template(&d.Spec.Template, templatePath)
	}),
	unsimulated: func(d *appsv1.Deployment) []string {
		return unsimulatedInPod(&d.Spec.Template.Spec, "spec.template.spec")
	},
	columns: workloadColumns(func(d *appsv1.Deployment) *v1.PodSpec { return &d.Spec.Template.Spec },
		shown("Ready", func(d *appsv1.Deployment) any { return fmt.Sprintf("%d/%d", d.Status.ReadyReplicas, *d.Spec.Replicas) }),
		shown("Up-to-date", func(d *appsv1.Deployment) any { return d.Status.UpdatedReplicas }),
		shown("Available", func(d *appsv1.Deployment) any { return d.Status.AvailableReplicas }),
		shownWide("Selector", func(d *appsv1.Deployment) any { return metav1.FormatLabelSelector(d.Spec.Selector) }),
	),
}, "deploy")

func defaultDeployment(d *appsv1.Deployment) {
	setDefault(&d.Spec.Replicas, new(int32(1)))
	setDefault(&d.Spec.RevisionHistoryLimit, new(int32(10)))
	setDefault(&d.Spec.ProgressDeadlineSeconds, new(int32(600)))
	strategy := &d.Spec.Strategy
	setDefault(&strategy.Type, appsv1.RollingUpdateDeploymentStrategyType)
	if strategy.Type == appsv1.RollingUpdateDeploymentStrategyType {
		setDefault(&strategy.RollingUpdate, &appsv1.RollingUpdateDeployment{})
		setDefault(&strategy.RollingUpdate.MaxSurge, new(intstr.FromString("25%")))
		setDefault(&strategy.RollingUpdate.MaxUnavailable, new(intstr.FromString("25%")))
	}
	defaultPodSpec(&d.Spec.Template.Spec)
}

func validateDeployment(d *appsv1.Deployment) field.ErrorList {
	var p problems
	notNegative(&p, specPath.Child("replicas"), *d.Spec.Replicas)
	p.replicated(d.Spec.Selector, &d.Spec.Template)
	p.strategy(d.Spec.Strategy, specPath.Child("strategy"))
	notNegative(&p, specPath.Child("minReadySeconds"), d.Spec.MinReadySeconds)
	notNegative(&p, specPath.Child("revisionHistoryLimit"), *d.Spec.RevisionHistoryLimit)
	notNegative(&p, specPath.Child("progressDeadlineSeconds"), *d.Spec.ProgressDeadlineSeconds)
	if deadline := *d.Spec.ProgressDeadlineSeconds; deadline <= d.Spec.MinReadySeconds {
		p.add(field.Invalid(specPath.Child("progressDeadlineSeconds"), deadline, "must be greater than minReadySeconds"))
	}
	return field.ErrorList(p)
}

func (p *problems) strategy(strategy appsv1.DeploymentStrategy, path *field.Path) {
	at := path.Child("rollingUpdate")
	switch strategy.Type {
	case appsv1.RecreateDeploymentStrategyType:
		if strategy.RollingUpdate != nil {
			p.add(field.Forbidden(at, "may not be specified when strategy `type` is 'Recreate'"))
		}
	case appsv1.RollingUpdateDeploymentStrategyType:
		limit := *strategy.RollingUpdate.MaxUnavailable
		unavailable := p.countOrPercent(limit, at.Child("maxUnavailable"))
		surge := p.countOrPercent(*strategy.RollingUpdate.MaxSurge, at.Child("maxSurge"))
		if unavailable == 0 && surge == 0 {
			p.add(field.Invalid(at.Child("maxUnavailable"), limit, "may not be 0 when `maxSurge` is 0"))
		}
		p.atMostAll(limit, at.Child("maxUnavailable"))
	default:
		p.add(field.NotSupported(path, internalForm(strategy), []appsv1.DeploymentStrategyType{
			appsv1.RecreateDeploymentStrategyType, appsv1.RollingUpdateDeploymentStrategyType,
		}))
	}
}

// countOrPercent checks a value such as 1 or "25%", and returns its number.
func (p *problems) countOrPercent(value intstr.IntOrString, path *field.Path) int {
	if value.Type == intstr.Int {
		notNegative(p, path, value.IntVal)
	} else {
		p.invalid(path, value, validation.IsValidPercent(value.StrVal))
	}
	number, _ := intstr.GetScaledValueFromIntOrPercent(&value, 100, false)
	return number
}

func (p *problems) atMostAll(value intstr.IntOrString, path *field.Path) {
	percent, _ := intstr.GetScaledValueFromIntOrPercent(&value, 100, false)
	p.invalidIf(value.Type == intstr.String && percent > 100, path, value, "must not be greater than 100%")
}
