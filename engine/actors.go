package engine

import (
	"slices"

	"github.com/kubestep/kubestep/engine/internal/api"
	"github.com/kubestep/kubestep/engine/internal/chaos"
	"github.com/kubestep/kubestep/engine/internal/controller/attachdetach"
	"github.com/kubestep/kubestep/engine/internal/controller/autoscaler"
	"github.com/kubestep/kubestep/engine/internal/controller/cronjob"
	"github.com/kubestep/kubestep/engine/internal/controller/daemonset"
	"github.com/kubestep/kubestep/engine/internal/controller/deployment"
	"github.com/kubestep/kubestep/engine/internal/controller/diskdriver"
	"github.com/kubestep/kubestep/engine/internal/controller/disruption"
	"github.com/kubestep/kubestep/engine/internal/controller/endpointslice"
	"github.com/kubestep/kubestep/engine/internal/controller/ephemeralvolume"
	"github.com/kubestep/kubestep/engine/internal/controller/garbage"
	"github.com/kubestep/kubestep/engine/internal/controller/job"
	"github.com/kubestep/kubestep/engine/internal/controller/loadbalancer"
	"github.com/kubestep/kubestep/engine/internal/controller/namespace"
	"github.com/kubestep/kubestep/engine/internal/controller/nodelifecycle"
	"github.com/kubestep/kubestep/engine/internal/controller/persistentvolume"
	"github.com/kubestep/kubestep/engine/internal/controller/podgc"
	"github.com/kubestep/kubestep/engine/internal/controller/protection"
	"github.com/kubestep/kubestep/engine/internal/controller/quota"
	"github.com/kubestep/kubestep/engine/internal/controller/replicaset"
	"github.com/kubestep/kubestep/engine/internal/controller/statefulset"
	"github.com/kubestep/kubestep/engine/internal/controller/tainteviction"
	"github.com/kubestep/kubestep/engine/internal/controller/ttl"
	"github.com/kubestep/kubestep/engine/internal/drain"
	"github.com/kubestep/kubestep/engine/internal/fault"
	"github.com/kubestep/kubestep/engine/internal/kubelet"
	"github.com/kubestep/kubestep/engine/internal/machine"
	"github.com/kubestep/kubestep/engine/internal/metrics"
	"github.com/kubestep/kubestep/engine/internal/network"
	"github.com/kubestep/kubestep/engine/internal/scheduler"
	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/internal/trend"
	"github.com/kubestep/kubestep/engine/model"
)

var (
	// components are the actors of the control plane. Those woken by one write act in this order.
	components = []*sim.Actor{
		&replicaset.Actor,
		&deployment.Actor,
		&scheduler.Actor,
		&nodelifecycle.Actor,
		&tainteviction.Actor,
		&statefulset.Actor,
		&daemonset.Actor,
		&job.Actor,
		&cronjob.Actor,
		&ttl.Actor,
		&garbage.Actor,
		&podgc.Actor,
		&disruption.Actor,
		&namespace.Actor,
		&protection.Actor,
		&quota.Actor,
		&persistentvolume.Actor,
		&ephemeralvolume.Actor,
		&attachdetach.Actor,
		&diskdriver.Actor,
		&endpointslice.Actor,
		&autoscaler.Actor,
		&metrics.Actor,
		&loadbalancer.Actor,
	}

	actors = slices.Concat(components, []*sim.Actor{
		&kubelet.Actor, &machine.Processes, &api.EventSweeper, &drain.Actor, {Watch: fault.Watch},
		{Watch: trend.Watch}, chaos.Actor(components),
		&network.Proxy, &network.IngressProxy, &network.Clients,
	})
)

func actorNamed(name string) *sim.Actor {
	return actors[slices.IndexFunc(actors, func(actor *sim.Actor) bool { return actor.Name == name })]
}

// notify tells the watchers of a step's writes.
func notify(w *sim.World, step *model.Step) {
	for _, change := range step.Changes {
		isEvent := change.Ref.Kind == "Event"
		for _, actor := range actors {
			if actor.Watch != nil && (!isEvent || actor.WatchesEvents) {
				actor.Watch(w, change)
			}
		}
	}
}
