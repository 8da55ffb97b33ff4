package api

import (
	v1 "k8s.io/api/core/v1"

	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

// NodeReadings is what metrics.k8s.io serves of one node. It is no object: it has no version, and nobody can watch it.
type NodeReadings struct {
	// Node has no Window until there have been two scrapes.
	Node model.Reading
	Pods []PodReading
}

// PodReading is the reading of the Pod with a name.
type PodReading struct {
	Pod model.Ref
	model.Reading
}

var (
	// Readings is metrics-server's to write, by node.
	Readings = sim.NewTable[NodeReadings]()
	// metricsReady has a row while metrics-server has something to serve.
	metricsReady = sim.NewTable[struct{}]()
)

// SetMetricsReady is metrics-server's readiness.
func SetMetricsReady(w *sim.World, ready bool) {
	if ready {
		metricsReady.Set(w, "", struct{}{})
	} else {
		metricsReady.Delete(w, "")
	}
}

// ServesMetrics reports whether metrics.k8s.io answers.
func ServesMetrics(w *sim.World) bool {
	return metricsReady.Has(w, "")
}

// ReadingOf returns the reading of a Pod, and whether there is one. Only a Pod in the phase Running has any.
func ReadingOf(w *sim.World, pod *v1.Pod) (model.Reading, bool) {
	if pod.Status.Phase == v1.PodRunning {
		for _, reading := range Readings.At(w, pod.Spec.NodeName).Pods {
			if reading.Pod.Name == pod.Name && reading.Pod.Namespace == pod.Namespace {
				return reading.Reading, true
			}
		}
	}
	return model.Reading{}, false
}
