package autoscaler

import (
	"errors"
	"fmt"
	"slices"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/kubestep/kubestep/engine/internal/api"
	"github.com/kubestep/kubestep/engine/model"
)

// recommend takes the most replicas that any metric asks for, and returns that metric's description.
// While one metric cannot be read, the others may scale up and never down.
func (p *pass) recommend(selector string) (leading string, err error) {
	pods, err := p.selectPods(selector)
	p.pods = pods
	if err != nil {
		return "", err
	}
	var failures []failure
	p.status.CurrentMetrics = make([]autoscalingv2.MetricStatus, len(p.hpa.Spec.Metrics))
	for i, spec := range p.hpa.Spec.Metrics {
		sum, description, failed := p.measure(spec, pods, &p.status.CurrentMetrics[i])
		if failed != nil {
			sum.Error, failures = failed.cause, append(failures, *failed)
			events.Warn(p.w, p.hpa, failed.reason, failed.cause)
		} else if p.sum.Recommended == 0 || sum.Replicas > p.sum.Recommended {
			p.sum.Recommended, leading = sum.Replicas, description
		}
		p.sum.Metrics = append(p.sum.Metrics, sum)
	}
	if len(failures) > 0 && p.sum.Recommended < p.sum.Current {
		first := failures[0]
		p.set(autoscalingv2.ScalingActive, false, first.reason, "the HPA was unable to compute the replica count: "+first.cause)
		return "", fmt.Errorf("invalid metrics (%d invalid out of %d), first error is: failed to get %s metric value: %s",
			len(failures), len(p.hpa.Spec.Metrics), first.metric, first.summary+first.cause)
	}
	p.set(autoscalingv2.ScalingActive, true, "ValidMetricFound", "the HPA was able to successfully calculate a replica count from "+leading)
	return leading, nil
}

// selectPods lists the target's Pods, by its selector and whoever owns them. No other autoscaler may have any of them.
func (p *pass) selectPods(text string) ([]*v1.Pod, error) {
	selector, _ := labels.Parse(text) // the API server wrote it
	pods := slices.DeleteFunc(api.Pods.List(p.w, p.hpa.Namespace), func(pod *v1.Pod) bool { return !selector.Matches(labels.Set(pod.Labels)) })
	p.selector = selector
	var rivals []string
	for key, other := range memories.Scan(p.w, p.hpa.Namespace+"/") {
		selects := func(pod *v1.Pod) bool { return other.selector.Matches(labels.Set(pod.Labels)) }
		if key != api.Key(p.hpa) && other.selector != nil && slices.ContainsFunc(pods, selects) {
			rivals = append(rivals, key)
		}
	}
	if len(rivals) == 0 {
		return pods, nil
	}
	message := fmt.Sprintf("pods by selector %s are controlled by multiple HPAs: %v", text, append([]string{api.Key(p.hpa)}, rivals...))
	events.Warn(p.w, p.hpa, "AmbiguousSelector", message)
	p.set(autoscalingv2.ScalingActive, false, "AmbiguousSelector", message)
	return nil, errors.New(message)
}

// failure is a metric that could not be read, in the pieces that conditions and events are made of.
type failure struct {
	reason, metric, cause string
	// summary is what the event about all metrics puts before the cause.
	summary string
}

// measure works out one metric, and fills in its status.
func (p *pass) measure(spec autoscalingv2.MetricSpec, pods []*v1.Pod, status *autoscalingv2.MetricStatus) (model.MetricSum, string, *failure) {
	var g gauge
	var metric, source string
	switch {
	case spec.Resource != nil:
		g = gauge{resource: spec.Resource.Name, target: spec.Resource.Target}
		metric, source = string(g.resource)+" resource", " resource"
	case spec.ContainerResource != nil:
		g = gauge{spec.ContainerResource.Name, spec.ContainerResource.Container, spec.ContainerResource.Target}
		metric, source = g.container+" container", " container resource"
	default:
		name, failed := withoutAdapter(spec, p.hpa.Namespace)
		return model.MetricSum{Name: name}, "", &failed
	}
	sum, average, err := p.gauge(g, pods)
	format := resource.DecimalSI
	if g.resource == v1.ResourceMemory {
		format = resource.BinarySI
	}
	current, what := autoscalingv2.MetricValueStatus{AverageValue: resource.NewMilliQuantity(average, format)}, "usage"
	description := string(g.resource) + " resource"
	if sum.Percent {
		current.AverageUtilization, what = new(int32(sum.Value)), "utilization"
		description = string(g.resource) + source + " utilization (percentage of request)"
	}
	if err != nil {
		return sum, "", &failure{reason: "FailedGet" + string(spec.Type) + "Metric", metric: metric, cause: fmt.Sprintf("failed to get %s %s: %v", g.resource, what, err)}
	}
	if status.Type = spec.Type; spec.Resource != nil {
		status.Resource = &autoscalingv2.ResourceMetricStatus{Name: g.resource, Current: current}
	} else {
		status.ContainerResource = &autoscalingv2.ContainerResourceMetricStatus{Name: g.resource, Container: g.container, Current: current}
	}
	return sum, description, nil
}

// withoutAdapter is what comes of a custom or an external metric when nothing serves their APIs.
func withoutAdapter(spec autoscalingv2.MetricSpec, namespace string) (name string, failed failure) {
	const noCustomAPI = "unable to fetch metrics from custom metrics API: no custom metrics API (custom.metrics.k8s.io) registered"
	failed.reason = "FailedGet" + string(spec.Type) + "Metric"
	switch {
	case spec.Pods != nil:
		name = spec.Pods.Metric.Name
		failed.metric, failed.cause = "pods", fmt.Sprintf("unable to get metric %s: %s", name, noCustomAPI)
	case spec.Object != nil:
		name, failed.metric = spec.Object.Metric.Name, "object"
		if spec.Object.Target.Type == autoscalingv2.AverageValueMetricType {
			failed.summary = "failed to get " + name + " object metric: "
		}
		described := spec.Object.DescribedObject
		failed.cause = fmt.Sprintf("unable to get metric %s: %s on %s %s/%s", name, described.Kind, namespace, described.Name, noCustomAPI)
	default:
		name, failed.metric = spec.External.Metric.Name, spec.External.Metric.Name+" external"
		if failed.summary = "failed to get external metric " + name + ": "; spec.External.Target.AverageValue != nil {
			failed.summary = "failed to get " + name + " external metric: "
		}
		failed.cause = fmt.Sprintf("unable to get external metric %s/%s/%s: unable to fetch metrics from external metrics API: "+
			"the server could not find the requested resource (get %s.external.metrics.k8s.io)", namespace, name, spec.External.Metric.Selector.String(), name)
	}
	return name, failed
}
