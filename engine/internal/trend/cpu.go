package trend

import (
	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	resourcehelper "k8s.io/component-helpers/resource"

	"github.com/kubestep/kubestep/engine/internal/api"
	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

type total struct{ pods, used, requested int64 }

// NoteScrape adds up metrics-server's readings by workload. changed is false if they are as last time.
func NoteScrape(w *sim.World, changed bool) {
	autoscalers := api.Autoscalers.List(w, "")
	if !changed && len(autoscalers) == 0 && !showsTarget(w) {
		return
	}
	totals := totalsByWorkload(w)
	targets := map[model.Ref]int64{}
	for _, hpa := range autoscalers {
		ref := api.ScaleTarget(hpa)
		for _, metric := range hpa.Spec.Metrics {
			switch source := metric.Resource; {
			case source == nil || source.Name != v1.ResourceCPU:
			case source.Target.AverageValue != nil:
				targets[ref] = source.Target.AverageValue.MilliValue() * totals[ref].pods
			default:
				targets[ref] = totals[ref].requested * int64(*source.Target.AverageUtilization) / 100
			}
		}
	}
	for _, ref := range append(Subjects(w), model.Ref{}) {
		noteIf := func(series string, value int64, known bool) {
			if !known {
				value = model.NoValue
			}
			note(w, ref.String()+series, value)
		}
		noteIf(cpu, totals[ref].used, totals[ref].pods > 0)
		noteIf(requested, totals[ref].requested, totals[ref].requested > 0)
		noteIf(target, targets[ref], targets[ref] > 0)
	}
}

func showsTarget(w *sim.World) bool {
	for key := range subjects.Scan(w, "") {
		if heads.At(w, key+target).last.Value > 0 {
			return true
		}
	}
	return false
}

func totalsByWorkload(w *sim.World) map[model.Ref]total {
	totals := map[model.Ref]total{}
	for _, node := range api.Readings.Scan(w, "") {
		for _, reading := range node.Pods {
			pod := api.Pods.Get(w, api.KeyOf(reading.Pod))
			if pod == nil {
				continue
			}
			requests := resourcehelper.PodRequests(pod, resourcehelper.PodResourcesOptions{})
			for _, ref := range []model.Ref{workloadOf(w, pod), {}} {
				sum := totals[ref]
				totals[ref] = total{sum.pods + 1, sum.used + reading.MilliCPU(), sum.requested + requests.Cpu().MilliValue()}
			}
		}
	}
	return totals
}

// workloadOf is a Pod's controller, or that of its ReplicaSet, or else the Pod.
func workloadOf(w *sim.World, pod *v1.Pod) model.Ref {
	ref, owner := model.RefOf(pod), metav1.GetControllerOfNoCopy(pod)
	if owner == nil {
		return ref
	}
	ref.Kind, ref.Name = owner.Kind, owner.Name
	if set := api.ReplicaSets.Get(w, api.KeyOf(ref)); set != nil && ref.Kind == "ReplicaSet" {
		if owner = metav1.GetControllerOfNoCopy(set); owner != nil {
			ref.Kind, ref.Name = owner.Kind, owner.Name
		}
	}
	return ref
}
