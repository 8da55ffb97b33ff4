package engine

import (
	appsv1 "k8s.io/api/apps/v1"

	"github.com/kubestep/kubestep/engine/internal/controller/daemonset"
	"github.com/kubestep/kubestep/engine/model"
)

// DaemonSlots says, for each node, whether a DaemonSet wants a Pod there and which it has.
func (c *Cluster) DaemonSlots(set *appsv1.DaemonSet) []model.DaemonSlot {
	return daemonset.Slots(c.world, set)
}
