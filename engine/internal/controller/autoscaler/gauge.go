package autoscaler

import (
	"errors"
	"fmt"
	"math"
	"slices"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	v1 "k8s.io/api/core/v1"

	"github.com/kubestep/kubestep/engine/internal/api"
	"github.com/kubestep/kubestep/engine/model"
)

const (
	tolerance = 0.1
	// For warmUp after a Pod's start, its CPU counts only if it was Ready throughout the reading.
	warmUp = 5 * model.Minute
	// A Pod that has been unready since within readinessDelay of its start has never been Ready.
	readinessDelay = 30 * model.Second
)

// The standings of a Pod.
const (
	measured = "measured"
	missing  = "missing"
	unready  = "unready"
)

// gauge is a metric of CPU or memory, of whole Pods or of one container in each.
type gauge struct {
	resource  v1.ResourceName
	container string
	target    autoscalingv2.MetricTarget
}

// gauge works out a metric's replicas, and the average use of the Pods that were measured.
func (p *pass) gauge(g gauge, pods []*v1.Pod) (sum model.MetricSum, average int64, err error) {
	sum = model.MetricSum{Name: string(g.resource), Container: g.container, Percent: g.target.AverageValue == nil}
	if sum.Percent {
		sum.Target = int64(*g.target.AverageUtilization)
	} else {
		sum.Target = g.target.AverageValue.MilliValue()
	}
	if err := p.checkReadings(pods); err != nil {
		return sum, 0, fmt.Errorf("unable to get metrics for resource %s: %w", g.resource, err)
	}
	var used, count int64
	var unrequested error
	for _, pod := range pods {
		share := model.PodShare{Name: pod.Name}
		if share.Request, err = g.request(pod); err != nil && sum.Percent && unrequested == nil {
			unrequested = err
		}
		if pod.DeletionTimestamp != nil || pod.Status.Phase == v1.PodFailed {
			continue
		}
		if share.Standing, share.Used = p.standing(g, pod); share.Standing == measured {
			used, count = used+share.Used, count+1
			p.w.Saw(model.RefOf(pod))
		}
		sum.Pods = append(sum.Pods, share)
	}
	switch {
	case count == 0:
		return sum, 0, errors.New("did not receive metrics for targeted pods (pods might be unready)")
	case unrequested != nil:
		return sum, 0, unrequested
	case sum.Percent && !slices.ContainsFunc(sum.Pods, func(s model.PodShare) bool { return s.Standing == measured && s.Request > 0 }):
		return sum, 0, errors.New("no metrics returned matched known pods")
	}
	conclude(&sum, p.sum.Current)
	return sum, used / count, nil
}

// checkReadings is what can go wrong in asking metrics.k8s.io.
func (p *pass) checkReadings(pods []*v1.Pod) error {
	if !api.ServesMetrics(p.w) {
		return errors.New("unable to fetch metrics from resource metrics API: the server is currently unable to handle the request (get pods.metrics.k8s.io)")
	}
	for _, pod := range pods {
		if _, found := api.ReadingOf(p.w, pod); found {
			return nil
		}
	}
	return errors.New("no metrics returned from resource metrics API")
}

// usage is in thousandths. It is not present if the reading lacks the gauge's container or resource.
func (g gauge) usage(reading model.Reading) (used int64, present bool) {
	for _, container := range reading.Containers {
		if g.container != "" && g.container != container.Name {
			continue
		}
		switch g.resource {
		case v1.ResourceCPU:
			used, present = used+container.MilliCPU(), true
		case v1.ResourceMemory:
			used, present = used+container.Memory*1000, true
		}
	}
	return used, present
}

// request is the Pod's own, or else that of the containers that keep running, each of which must have one.
func (g gauge) request(pod *v1.Pod) (int64, error) {
	if own := pod.Spec.Resources; own != nil && g.container == "" {
		if request, found := own.Requests[g.resource]; found {
			return request.MilliValue(), nil
		}
	}
	var total int64
	for i, container := range slices.Concat(pod.Spec.Containers, pod.Spec.InitContainers) {
		if i >= len(pod.Spec.Containers) && !api.IsSidecar(&container) || g.container != "" && g.container != container.Name {
			continue
		}
		request, found := container.Resources.Requests[g.resource]
		if !found {
			return 0, fmt.Errorf("missing request for %s in container %s of Pod %s", g.resource, container.Name, pod.Name)
		}
		total += request.MilliValue()
	}
	return total, nil
}

func (p *pass) standing(g gauge, pod *v1.Pod) (standing string, used int64) {
	reading, _ := api.ReadingOf(p.w, pod)
	used, present := g.usage(reading)
	switch {
	case pod.Status.Phase == v1.PodPending:
		return unready, 0
	case !present:
		return missing, 0
	case g.resource == v1.ResourceCPU && p.isWarmingUp(pod, reading):
		return unready, 0
	}
	return measured, used
}

// isWarmingUp reports whether a Pod's CPU may be that of starting, which says nothing of the load.
func (p *pass) isWarmingUp(pod *v1.Pod, reading model.Reading) bool {
	ready := api.PodCondition(pod.Status.Conditions, v1.PodReady)
	if ready == nil || pod.Status.StartTime == nil {
		return true
	}
	started, changed := model.TimeOf(pod.Status.StartTime.Time), model.TimeOf(ready.LastTransitionTime.Time)
	if p.w.Now() < started+warmUp {
		return ready.Status == v1.ConditionFalse || reading.At < changed+reading.Window
	}
	return ready.Status == v1.ConditionFalse && changed < started+readinessDelay
}

// conclude scales the Pods by how far they are from the target. Where some have no usable reading it reckons again,
// with whatever guess at them speaks against the change.
func conclude(sum *model.MetricSum, current int32) {
	sum.First = ratioOf(sum)
	sum.Value = sum.First.Value
	ratio, up := sum.First, sum.First.Factor > 1
	for i := range sum.Pods {
		switch pod := &sum.Pods[i]; {
		case pod.Standing == measured, ratio.Factor == 1, pod.Standing == unready && !up:
		case up:
			pod.Assumed = true
		case sum.Percent:
			pod.Assumed, pod.Used = true, pod.Request*max(sum.Target, 100)/100
		default:
			pod.Assumed, pod.Used = true, sum.Target
		}
	}
	if slices.ContainsFunc(sum.Pods, func(pod model.PodShare) bool { return pod.Assumed }) {
		ratio = ratioOf(sum)
		sum.Second = &ratio
	}
	replicas := int32(min(math.Ceil(ratio.Factor*float64(ratio.Pods)), math.MaxInt32))
	switch {
	case 1-tolerance <= ratio.Factor && ratio.Factor <= 1+tolerance:
		sum.Verdict, sum.Replicas = "tolerated", current
	case sum.Second != nil && (up != (ratio.Factor > 1) || up && replicas < current || !up && replicas > current):
		sum.Verdict, sum.Replicas = "doubtful", current
	default:
		sum.Verdict, sum.Replicas = "scale", replicas
	}
}

// ratioOf averages the Pods that are measured or guessed at. The average is a whole number, rounded down.
func ratioOf(sum *model.MetricSum) model.Ratio {
	var ratio model.Ratio
	var used, requested int64
	for _, pod := range sum.Pods {
		if pod.Standing == measured || pod.Assumed {
			ratio.Pods, used, requested = ratio.Pods+1, used+pod.Used, requested+pod.Request
		}
	}
	if ratio.Value = used / int64(ratio.Pods); sum.Percent {
		ratio.Value = min(used*100/max(requested, 1), math.MaxInt32)
	}
	ratio.Factor = float64(ratio.Value) / float64(max(sum.Target, 1))
	return ratio
}
