package api

import (
	"fmt"
	"maps"

	appsv1 "k8s.io/api/apps/v1"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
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
		return apivalidation.ValidateImmutableField(d.Spec.Selector, old.Spec.Selector, field.NewPath("spec", "selector"))
	},
	unsimulated: func(d *appsv1.Deployment) []string {
		return unsimulatedInPod(&d.Spec.Template.Spec, "spec.template.spec")
	},
	columns: []column[*appsv1.Deployment]{
		nameColumn[*appsv1.Deployment](),
		{name: "Ready", cell: func(d *appsv1.Deployment, _ model.Time) any {
			return fmt.Sprintf("%d/%d", d.Status.ReadyReplicas, *d.Spec.Replicas)
		}},
		{name: "Up-to-date", cell: func(d *appsv1.Deployment, _ model.Time) any { return d.Status.UpdatedReplicas }},
		{name: "Available", cell: func(d *appsv1.Deployment, _ model.Time) any { return d.Status.AvailableReplicas }},
		ageColumn[*appsv1.Deployment](),
		{name: "Images", wide: true, cell: func(d *appsv1.Deployment, _ model.Time) any { return Images(&d.Spec.Template.Spec) }},
	},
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
	spec := field.NewPath("spec")
	p.replicated(*d.Spec.Replicas, d.Spec.Selector, &d.Spec.Template)
	p.strategy(d.Spec.Strategy, spec.Child("strategy"))
	notNegative(&p, spec.Child("minReadySeconds"), d.Spec.MinReadySeconds)
	notNegative(&p, spec.Child("revisionHistoryLimit"), *d.Spec.RevisionHistoryLimit)
	if deadline := *d.Spec.ProgressDeadlineSeconds; deadline <= d.Spec.MinReadySeconds {
		p.add(field.Invalid(spec.Child("progressDeadlineSeconds"), deadline, "must be greater than minReadySeconds"))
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
		if limit.Type == intstr.String && unavailable > 100 {
			p.add(field.Invalid(at.Child("maxUnavailable"), limit, "must not be greater than 100%"))
		}
	default:
		p.add(field.NotSupported(path, strategy, []appsv1.DeploymentStrategyType{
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
