package api

import (
	"encoding/json"
	"regexp"

	autoscalingv1 "k8s.io/api/autoscaling/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
)

// autoscaling/v1 knows only a CPU target. The rest travels in annotations, so that a write through it loses nothing.
const (
	metricsAnnotation    = "autoscaling.alpha.kubernetes.io/metrics"
	behaviorAnnotation   = "autoscaling.alpha.kubernetes.io/behavior"
	currentAnnotation    = "autoscaling.alpha.kubernetes.io/current-metrics"
	conditionsAnnotation = "autoscaling.alpha.kubernetes.io/conditions"
)

func autoscalerToV1(hpa *autoscaler) *autoscalingv1.HorizontalPodAutoscaler {
	spec, status := &hpa.Spec, &hpa.Status
	out := &autoscalingv1.HorizontalPodAutoscaler{
		ObjectMeta: *hpa.ObjectMeta.DeepCopy(),
		Spec: autoscalingv1.HorizontalPodAutoscalerSpec{
			ScaleTargetRef: autoscalingv1.CrossVersionObjectReference(spec.ScaleTargetRef), MinReplicas: spec.MinReplicas, MaxReplicas: spec.MaxReplicas,
		},
		Status: autoscalingv1.HorizontalPodAutoscalerStatus{
			ObservedGeneration: status.ObservedGeneration, LastScaleTime: status.LastScaleTime,
			CurrentReplicas: status.CurrentReplicas, DesiredReplicas: status.DesiredReplicas,
		},
	}
	var others []autoscalingv1.MetricSpec
	for _, metric := range spec.Metrics {
		if source := metric.Resource; source != nil && source.Name == v1.ResourceCPU && source.Target.AverageUtilization != nil {
			setDefault(&out.Spec.TargetCPUUtilizationPercentage, source.Target.AverageUtilization)
		} else {
			others = append(others, metricToV1(metric))
		}
	}
	var current []autoscalingv1.MetricStatus
	for _, metric := range status.CurrentMetrics {
		current = append(current, currentToV1(metric))
		if source := metric.Resource; source != nil && source.Name == v1.ResourceCPU {
			setDefault(&out.Status.CurrentCPUUtilizationPercentage, source.Current.AverageUtilization)
		}
	}
	carry := func(present bool, annotation string, value any) {
		if present {
			metav1.SetMetaDataAnnotation(&out.ObjectMeta, annotation, string(mustJSON(value)))
		}
	}
	carry(len(others) > 0, metricsAnnotation, others)
	carry(len(current) > 0, currentAnnotation, current)
	carry(spec.Behavior != nil, behaviorAnnotation, internalForm(spec.Behavior))
	carry(len(status.Conditions) > 0, conditionsAnnotation, status.Conditions)
	return out
}

func autoscalerFromV1(hpa *autoscalingv1.HorizontalPodAutoscaler) *autoscaler {
	spec, status := &hpa.Spec, &hpa.Status
	out := &autoscaler{
		ObjectMeta: *hpa.ObjectMeta.DeepCopy(),
		Spec: autoscalingv2.HorizontalPodAutoscalerSpec{
			ScaleTargetRef: autoscalingv2.CrossVersionObjectReference(spec.ScaleTargetRef), MinReplicas: spec.MinReplicas, MaxReplicas: spec.MaxReplicas,
		},
		Status: autoscalingv2.HorizontalPodAutoscalerStatus{
			ObservedGeneration: status.ObservedGeneration, LastScaleTime: status.LastScaleTime,
			CurrentReplicas: status.CurrentReplicas, DesiredReplicas: status.DesiredReplicas,
		},
	}
	for _, metric := range unpack[[]autoscalingv1.MetricSpec](out.Annotations, metricsAnnotation) {
		out.Spec.Metrics = append(out.Spec.Metrics, metricFromV1(metric))
	}
	out.Spec.Behavior = unpack[*autoscalingv2.HorizontalPodAutoscalerBehavior](out.Annotations, behaviorAnnotation)
	out.Status.Conditions = unpack[[]autoscalingv2.HorizontalPodAutoscalerCondition](out.Annotations, conditionsAnnotation)
	delete(out.Annotations, currentAnnotation)
	if percent := spec.TargetCPUUtilizationPercentage; percent != nil {
		out.Spec.Metrics = append(out.Spec.Metrics, cpuMetric(*percent))
	}
	if percent := status.CurrentCPUUtilizationPercentage; percent != nil {
		out.Status.CurrentMetrics = []autoscalingv2.MetricStatus{{
			Type:     autoscalingv2.ResourceMetricSourceType,
			Resource: &autoscalingv2.ResourceMetricStatus{Name: v1.ResourceCPU, Current: autoscalingv2.MetricValueStatus{AverageUtilization: percent}},
		}}
	}
	return out
}

// longExponent finds the quantities that take the parser hours, wherever in a text they are.
var longExponent = regexp.MustCompile(`[0-9.][eE][-+]?[0-9]{4}`)

// unpack takes a value out of an annotation. One that cannot be read is dropped, as by the real server.
func unpack[V any](annotations map[string]string, name string) V {
	var value V
	raw := []byte(annotations[name])
	delete(annotations, name)
	if longExponent.Match(raw) || json.Unmarshal(raw, &value) != nil {
		return *new(V)
	}
	return value
}

func metricToV1(metric autoscalingv2.MetricSpec) autoscalingv1.MetricSpec {
	out, target := autoscalingv1.MetricSpec{Type: autoscalingv1.MetricSourceType(metric.Type)}, targetOf(metric)
	switch {
	case metric.Resource != nil:
		out.Resource = &autoscalingv1.ResourceMetricSource{
			Name: metric.Resource.Name, TargetAverageUtilization: target.AverageUtilization, TargetAverageValue: target.AverageValue,
		}
	case metric.ContainerResource != nil:
		out.ContainerResource = &autoscalingv1.ContainerResourceMetricSource{
			Name: metric.ContainerResource.Name, Container: metric.ContainerResource.Container,
			TargetAverageUtilization: target.AverageUtilization, TargetAverageValue: target.AverageValue,
		}
	case metric.Pods != nil:
		out.Pods = &autoscalingv1.PodsMetricSource{MetricName: metric.Pods.Metric.Name, Selector: metric.Pods.Metric.Selector, TargetAverageValue: *target.AverageValue}
	case metric.Object != nil:
		out.Object = &autoscalingv1.ObjectMetricSource{
			Target:     autoscalingv1.CrossVersionObjectReference(metric.Object.DescribedObject),
			MetricName: metric.Object.Metric.Name, Selector: metric.Object.Metric.Selector,
			TargetValue: ptr.Deref(target.Value, resource.Quantity{}), AverageValue: target.AverageValue,
		}
	default:
		out.External = &autoscalingv1.ExternalMetricSource{
			MetricName: metric.External.Metric.Name, MetricSelector: metric.External.Metric.Selector,
			TargetValue: target.Value, TargetAverageValue: target.AverageValue,
		}
	}
	return out
}

// currentToV1 converts the two types of metric that can have a value here.
func currentToV1(metric autoscalingv2.MetricStatus) autoscalingv1.MetricStatus {
	out := autoscalingv1.MetricStatus{Type: autoscalingv1.MetricSourceType(metric.Type)}
	if s := metric.Resource; s != nil {
		out.Resource = &autoscalingv1.ResourceMetricStatus{
			Name: s.Name, CurrentAverageUtilization: s.Current.AverageUtilization, CurrentAverageValue: ptr.Deref(s.Current.AverageValue, resource.Quantity{}),
		}
	}
	if s := metric.ContainerResource; s != nil {
		out.ContainerResource = &autoscalingv1.ContainerResourceMetricStatus{
			Name: s.Name, Container: s.Container,
			CurrentAverageUtilization: s.Current.AverageUtilization, CurrentAverageValue: ptr.Deref(s.Current.AverageValue, resource.Quantity{}),
		}
	}
	return out
}

func metricFromV1(metric autoscalingv1.MetricSpec) autoscalingv2.MetricSpec {
	type identifier = autoscalingv2.MetricIdentifier
	target := func(value, average *resource.Quantity, percent *int32) metricTarget {
		switch {
		case percent != nil:
			return metricTarget{Type: autoscalingv2.UtilizationMetricType, AverageUtilization: percent, AverageValue: average}
		case average != nil:
			return metricTarget{Type: autoscalingv2.AverageValueMetricType, AverageValue: average}
		}
		return metricTarget{Type: autoscalingv2.ValueMetricType, Value: value}
	}
	out := autoscalingv2.MetricSpec{Type: autoscalingv2.MetricSourceType(metric.Type)}
	if s := metric.Resource; s != nil {
		out.Resource = &autoscalingv2.ResourceMetricSource{Name: s.Name, Target: target(nil, s.TargetAverageValue, s.TargetAverageUtilization)}
	}
	if s := metric.ContainerResource; s != nil {
		out.ContainerResource = &autoscalingv2.ContainerResourceMetricSource{
			Name: s.Name, Container: s.Container, Target: target(nil, s.TargetAverageValue, s.TargetAverageUtilization),
		}
	}
	if s := metric.Pods; s != nil {
		out.Pods = &autoscalingv2.PodsMetricSource{Metric: identifier{Name: s.MetricName, Selector: s.Selector}, Target: target(nil, &s.TargetAverageValue, nil)}
	}
	if s := metric.Object; s != nil {
		out.Object = &autoscalingv2.ObjectMetricSource{
			DescribedObject: autoscalingv2.CrossVersionObjectReference(s.Target),
			Metric:          identifier{Name: s.MetricName, Selector: s.Selector}, Target: target(&s.TargetValue, s.AverageValue, nil),
		}
	}
	if s := metric.External; s != nil {
		out.External = &autoscalingv2.ExternalMetricSource{
			Metric: identifier{Name: s.MetricName, Selector: s.MetricSelector}, Target: target(s.TargetValue, s.TargetAverageValue, nil),
		}
	}
	return out
}
