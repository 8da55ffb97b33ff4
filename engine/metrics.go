package engine

import (
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	v1 "k8s.io/api/core/v1"

	"github.com/kubestep/kubestep/engine/internal/api"
	"github.com/kubestep/kubestep/engine/internal/chaos"
	"github.com/kubestep/kubestep/engine/internal/controller/autoscaler"
	"github.com/kubestep/kubestep/engine/internal/metrics"
	"github.com/kubestep/kubestep/engine/internal/trend"
	"github.com/kubestep/kubestep/engine/model"
)

// ServesMetrics reports whether metrics-server answers. Readings mean nothing while it does not.
func (c *Cluster) ServesMetrics() bool { return api.ServesMetrics(c.world) }

// Reading is what metrics-server last measured of a Pod or a Node, and whether it has.
func (c *Cluster) Reading(object model.Object) (model.Reading, bool) {
	if pod, isPod := object.(*v1.Pod); isPod {
		return api.ReadingOf(c.world, pod)
	}
	reading := api.Readings.At(c.world, object.GetName()).Node
	return reading, reading.Window > 0
}

// Autoscaling is the arithmetic of a HorizontalPodAutoscaler's latest pass, or nil.
func (c *Cluster) Autoscaling(hpa model.Ref) *model.Autoscaling {
	return autoscaler.Latest(c.world, api.KeyOf(hpa))
}

// ScaleTarget names what an autoscaler scales.
func ScaleTarget(hpa *autoscalingv2.HorizontalPodAutoscaler) model.Ref { return api.ScaleTarget(hpa) }

// ReplicaWrites lists the latest few changes to a workload's spec.replicas, the oldest first.
func (c *Cluster) ReplicaWrites(workload model.Ref) []model.ReplicaWrite {
	return autoscaler.Writes(c.world, workload)
}

// Trending lists the workloads that have a Trend, in the order that they came. Some may be gone.
func (c *Cluster) Trending() []model.Ref { return trend.Subjects(c.world) }

// Trend is the past of a workload, or for the zero Ref that of all Pods together.
func (c *Cluster) Trend(workload model.Ref) model.Trend { return trend.Of(c.world, workload) }

// Chaos is how the chaos mode stands.
func (c *Cluster) Chaos() model.Chaos { return chaos.State(c.world) }

// autoscalingLag is how long a change in load can take to show: it must fill a whole reading, which a pass must then see.
func (c *Cluster) autoscalingLag() model.Time {
	for range api.Autoscalers.All(c.world) {
		return 3*metrics.Resolution + autoscaler.Period
	}
	return 0
}
