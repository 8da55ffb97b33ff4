package engine

import (
	"github.com/kubestep/kubestep/engine/internal/network"
	"github.com/kubestep/kubestep/engine/model"
)

// Flows reports on the traffic to each Service or Ingress that has had any.
func (c *Cluster) Flows() []model.Flow { return network.Flows(c.world) }

// FlowSeries lists what the traffic to a target has come to since a time, second by second. Seconds that are alike, or long past,
// come as one sample, and there is none for a time without traffic.
func (c *Cluster) FlowSeries(target model.Ref, since model.Time) []model.FlowSample {
	return network.Series(c.world, target, since)
}

// Farewells says how the latest ready endpoints went, the oldest first.
func (c *Cluster) Farewells() []model.Farewell { return network.Farewells(c.world) }

func (e execution) traffic(command model.Command) (model.Outcome, error) {
	ref, _, err := objectTarget(command.Target)
	if err != nil {
		return model.Outcome{}, err
	}
	return model.Outcome{Subject: ref}, network.SetTraffic(e.w, ref, *command.Traffic)
}
