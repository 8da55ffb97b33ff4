package api

import (
	"fmt"
	"reflect"
	"strings"

	autoscalingv1 "k8s.io/api/autoscaling/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

type (
	autoscaler   = autoscalingv2.HorizontalPodAutoscaler
	metricTarget = autoscalingv2.MetricTarget
)

// Autoscalers are the HorizontalPodAutoscalers.
var Autoscalers = define(autoscalingv2.SchemeGroupVersion, "horizontalpodautoscalers", namespaced, rules[*autoscaler]{
	defaults: defaultAutoscaler,
	validate: validateAutoscaler,
	versions: []view[*autoscaler]{version(autoscalingv1.SchemeGroupVersion, autoscalerToV1, autoscalerFromV1)},
	validateStatus: func(hpa, _ *autoscaler) field.ErrorList {
		var p problems
		notNegative(&p, field.NewPath("status", "currentReplicas"), hpa.Status.CurrentReplicas)
		notNegative(&p, field.NewPath("status", "desiredReplicas"), hpa.Status.DesiredReplicas)
		return field.ErrorList(p)
	},
	columns: betweenNameAndAge(
		shown("Reference", func(hpa *autoscaler) any { return hpa.Spec.ScaleTargetRef.Kind + "/" + hpa.Spec.ScaleTargetRef.Name }),
		shown("Targets", autoscalerTargets),
		shown("MinPods", func(hpa *autoscaler) any { return sim.Number(*hpa.Spec.MinReplicas) }),
		shown("MaxPods", func(hpa *autoscaler) any { return int64(hpa.Spec.MaxReplicas) }),
		shown("Replicas", func(hpa *autoscaler) any { return int64(hpa.Status.CurrentReplicas) }),
	),
}, "hpa")

// ScaleTarget names what an autoscaler scales. Its kind may be written in lower case.
func ScaleTarget(hpa *autoscaler) model.Ref {
	ref := model.Ref{Kind: hpa.Spec.ScaleTargetRef.Kind, Namespace: hpa.Namespace, Name: hpa.Spec.ScaleTargetRef.Name}
	if kind := KindNamed(ref.Kind); kind != nil && strings.ToLower(kind.Resource().Kind) == ref.Kind {
		ref.Kind = kind.Resource().Kind
	}
	return ref
}

func cpuMetric(percent int32) autoscalingv2.MetricSpec {
	return autoscalingv2.MetricSpec{Type: autoscalingv2.ResourceMetricSourceType, Resource: &autoscalingv2.ResourceMetricSource{
		Name: v1.ResourceCPU, Target: metricTarget{Type: autoscalingv2.UtilizationMetricType, AverageUtilization: &percent},
	}}
}

func defaultAutoscaler(hpa *autoscaler) {
	setDefault(&hpa.Spec.MinReplicas, new(int32(1)))
	if len(hpa.Spec.Metrics) == 0 {
		hpa.Spec.Metrics = []autoscalingv2.MetricSpec{cpuMetric(80)}
	}
	behavior := hpa.Spec.Behavior
	if behavior == nil {
		return
	}
	double := autoscalingv2.HPAScalingPolicy{Type: autoscalingv2.PercentScalingPolicy, Value: 100, PeriodSeconds: 15}
	fill := func(direction **autoscalingv2.HPAScalingRules, policies ...autoscalingv2.HPAScalingPolicy) {
		setDefault(direction, &autoscalingv2.HPAScalingRules{})
		setDefault(&(*direction).SelectPolicy, new(autoscalingv2.MaxChangePolicySelect))
		if (*direction).Tolerance = nil; (*direction).Policies == nil {
			(*direction).Policies = policies
		}
	}
	fill(&behavior.ScaleUp, autoscalingv2.HPAScalingPolicy{Type: autoscalingv2.PodsScalingPolicy, Value: 4, PeriodSeconds: 15}, double)
	fill(&behavior.ScaleDown, double)
	setDefault(&behavior.ScaleUp.StabilizationWindowSeconds, new(int32))
}

// targetOf is the target of the source that a metric's type names, which validation has found to be there.
func targetOf(metric autoscalingv2.MetricSpec) metricTarget {
	return reflect.ValueOf(metric).FieldByName(string(metric.Type)).Elem().FieldByName("Target").Interface().(metricTarget)
}

func autoscalerTargets(hpa *autoscaler) any {
	const most = 2
	var cells []string
	for i, metric := range hpa.Spec.Metrics[:min(most, len(hpa.Spec.Metrics))] {
		var current autoscalingv2.MetricValueStatus
		if i < len(hpa.Status.CurrentMetrics) {
			if source := reflect.ValueOf(hpa.Status.CurrentMetrics[i]).FieldByName(string(metric.Type)); !source.IsNil() {
				current = source.Elem().FieldByName("Current").Interface().(autoscalingv2.MetricValueStatus)
			}
		}
		cells = append(cells, targetCell(metric, current))
	}
	if more := len(hpa.Spec.Metrics) - most; more > 0 {
		return fmt.Sprintf("%s + %d more...", strings.Join(cells, ", "), more)
	}
	return strings.Join(cells, ", ")
}

func targetCell(metric autoscalingv2.MetricSpec, current autoscalingv2.MetricValueStatus) string {
	target := targetOf(metric)
	// String caches its text in the quantity, so it is called on copies.
	amounts := func(now, wanted *resource.Quantity) string {
		if now == nil {
			return unknownCell + "/" + new(*wanted).String()
		}
		return new(*now).String() + "/" + new(*wanted).String()
	}
	var name v1.ResourceName
	switch {
	case metric.Resource != nil:
		name = metric.Resource.Name
	case metric.ContainerResource != nil:
		name = metric.ContainerResource.Name
	case metric.Pods != nil:
		return amounts(current.AverageValue, target.AverageValue)
	case target.AverageValue != nil:
		return amounts(current.AverageValue, target.AverageValue) + " (avg)"
	default:
		return amounts(current.Value, target.Value)
	}
	if target.AverageValue != nil {
		return fmt.Sprintf("%s: %s", name, amounts(current.AverageValue, target.AverageValue))
	}
	now := unknownCell
	if current.AverageUtilization != nil {
		now = sim.Number(*current.AverageUtilization) + "%"
	}
	return fmt.Sprintf("%s: %s/%d%%", name, now, *target.AverageUtilization)
}
