package api

import (
	"slices"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"
)

func validateAutoscaler(hpa *autoscaler) field.ErrorList {
	var p problems
	spec, path := &hpa.Spec, field.NewPath("spec")
	p.invalidIf(*spec.MinReplicas < 1, path.Child("minReplicas"), *spec.MinReplicas, "must be greater than or equal to 1")
	p.invalidIf(spec.MaxReplicas < 1, path.Child("maxReplicas"), spec.MaxReplicas, "must be greater than 0")
	p.invalidIf(spec.MaxReplicas < *spec.MinReplicas, path.Child("maxReplicas"), spec.MaxReplicas, "must be greater than or equal to `minReplicas`")
	p.scaledObject(spec.ScaleTargetRef, path.Child("scaleTargetRef"), spec.ScaleTargetRef.Kind != "ReplicationController")
	for i, metric := range spec.Metrics {
		p.metric(metric, path.Child("metrics").Index(i))
	}
	p.forbidIf(*spec.MinReplicas == 0 && !slices.ContainsFunc(spec.Metrics, func(metric autoscalingv2.MetricSpec) bool {
		return metric.Type == autoscalingv2.ObjectMetricSourceType || metric.Type == autoscalingv2.ExternalMetricSourceType
	}), path.Child("metrics"), "must specify at least one Object or External metric to support scaling to zero replicas")
	if spec.Behavior != nil {
		p.scalingRules(spec.Behavior.ScaleUp, path.Child("behavior", "scaleUp"))
		p.scalingRules(spec.Behavior.ScaleDown, path.Child("behavior", "scaleDown"))
	}
	return field.ErrorList(p)
}

func (p *problems) scaledObject(ref autoscalingv2.CrossVersionObjectReference, path *field.Path, needsGroup bool) {
	p.kindAndName(path, ref.Kind, ref.Name)
	if served, err := schema.ParseGroupVersion(ref.APIVersion); err != nil {
		p.add(field.Invalid(path.Child("apiVersion"), ref.APIVersion, err.Error()))
	} else {
		p.invalidIf(needsGroup && served.Group == "", path.Child("apiVersion"), ref.APIVersion, "apiVersion must specify API group")
	}
}

func (p *problems) metric(metric autoscalingv2.MetricSpec, path *field.Path) {
	sources := []struct {
		kind  autoscalingv2.MetricSourceType
		name  string
		given bool
	}{
		{autoscalingv2.ObjectMetricSourceType, "object", metric.Object != nil},
		{autoscalingv2.ExternalMetricSourceType, "external", metric.External != nil},
		{autoscalingv2.PodsMetricSourceType, "pods", metric.Pods != nil},
		{autoscalingv2.ResourceMetricSourceType, "resource", metric.Resource != nil},
		{autoscalingv2.ContainerResourceMetricSourceType, "containerResource", metric.ContainerResource != nil},
	}
	var kinds []autoscalingv2.MetricSourceType
	var given []string
	for _, source := range sources {
		if kinds = append(kinds, source.kind); source.given {
			given = append(given, source.name)
		}
	}
	p.requireBecause(path.Child("type"), metric.Type != "", "must specify a metric source type")
	oneOf(p, path.Child("type"), metric.Type, slices.Sorted(slices.Values(kinds))...)
	if len(given) > 0 {
		p.metricSource(metric, path.Child(given[0]))
	}
	var expected string
	if at := slices.Index(kinds, metric.Type); at >= 0 {
		expected = sources[at].name
		p.requireBecause(path.Child(expected), sources[at].given, "must populate information for the given metric source")
	}
	for _, name := range given {
		p.forbidIf(len(given) > 1 && name != expected, path.Child(name), "must populate the given metric source only")
	}
}

// metricSource checks the first source that is given.
func (p *problems) metricSource(metric autoscalingv2.MetricSpec, path *field.Path) {
	at := path.Child("target")
	named := func(id autoscalingv2.MetricIdentifier, target metricTarget) {
		if p.requireBecause(path.Child("metric", "name"), id.Name != "", "must specify a metric name") {
			p.pathSegment(path.Child("metric", "name"), id.Name)
		}
		p.metricTarget(target, at)
	}
	ofResource := func(target metricTarget) {
		p.metricTarget(target, at)
		raw, relative := target.AverageValue != nil, target.AverageUtilization != nil
		p.requireBecause(at.Child("averageUtilization"), raw || relative, "must set either a target raw value or a target utilization")
		p.forbidIf(raw && relative, at.Child("averageValue"), "may not set both a target raw value and a target utilization")
	}
	switch {
	case metric.Object != nil:
		target := metric.Object.Target
		p.scaledObject(metric.Object.DescribedObject, path.Child("describedObject"), false)
		named(metric.Object.Metric, target)
		p.requireBecause(at.Child("averageValue"), target.Value != nil || target.AverageValue != nil, "must set either a target value or averageValue")
	case metric.External != nil:
		target := metric.External.Target
		named(metric.External.Metric, target)
		p.requireBecause(at.Child("averageValue"), target.Value != nil || target.AverageValue != nil, "must set either a target value for metric or a per-pod target")
		p.forbidIf(target.Value != nil && target.AverageValue != nil, at.Child("value"), "may not set both a target value for metric and a per-pod target")
	case metric.Pods != nil:
		named(metric.Pods.Metric, metric.Pods.Target)
		p.requireBecause(at.Child("averageValue"), metric.Pods.Target.AverageValue != nil, "must specify a positive target averageValue")
	case metric.Resource != nil:
		p.requireBecause(path.Child("name"), metric.Resource.Name != "", "must specify a resource name")
		ofResource(metric.Resource.Target)
	default:
		source := metric.ContainerResource
		p.requireBecause(path.Child("name"), source.Name != "", "must specify a resource name")
		if p.requireBecause(path.Child("container"), source.Container != "", "must specify a container") {
			p.invalid(path.Child("container"), source.Container, validation.IsDNS1123Label(source.Container))
		}
		ofResource(source.Target)
	}
}

func (p *problems) metricTarget(target metricTarget, path *field.Path) {
	known := []autoscalingv2.MetricTargetType{autoscalingv2.UtilizationMetricType, autoscalingv2.ValueMetricType, autoscalingv2.AverageValueMetricType}
	p.requireBecause(path.Child("type"), target.Type != "", "must specify a metric target type")
	p.invalidIf(!slices.Contains(known, target.Type), path.Child("type"), target.Type, "must be either Utilization, Value, or AverageValue")
	p.invalidIf(target.Value != nil && target.Value.Sign() <= 0, path.Child("value"), target.Value, "must be positive")
	p.invalidIf(target.AverageValue != nil && target.AverageValue.Sign() <= 0, path.Child("averageValue"), target.AverageValue, "must be positive")
	p.invalidIf(ptr.Deref(target.AverageUtilization, 1) < 1, path.Child("averageUtilization"), target.AverageUtilization, "must be greater than 0")
}

func (p *problems) scalingRules(direction *autoscalingv2.HPAScalingRules, path *field.Path) {
	window, at := ptr.Deref(direction.StabilizationWindowSeconds, 0), path.Child("stabilizationWindowSeconds")
	p.invalidIf(window < 0, at, window, "must be greater than or equal to zero")
	p.invalidIf(window > 3600, at, window, "must be less than or equal to 3600")
	supportedIfSet(p, path.Child("selectPolicy"), direction.SelectPolicy,
		autoscalingv2.DisabledPolicySelect, autoscalingv2.MaxChangePolicySelect, autoscalingv2.MinChangePolicySelect)
	p.requireBecause(path.Child("policies"), len(direction.Policies) > 0, "must specify at least one Policy")
	for i, policy := range direction.Policies {
		at := path.Child("policies").Index(i)
		oneOf(p, at.Child("type"), policy.Type, autoscalingv2.PercentScalingPolicy, autoscalingv2.PodsScalingPolicy)
		p.invalidIf(policy.Value <= 0, at.Child("value"), policy.Value, "must be greater than zero")
		p.invalidIf(policy.PeriodSeconds <= 0, at.Child("periodSeconds"), policy.PeriodSeconds, "must be greater than zero")
		p.invalidIf(policy.PeriodSeconds > 1800, at.Child("periodSeconds"), policy.PeriodSeconds, "must be less than or equal to 1800")
	}
}
