package network

import (
	"maps"
	"slices"

	"github.com/kubestep/kubestep/engine/internal/api"
	"github.com/kubestep/kubestep/engine/internal/machine"
	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

// A node's routing table follows a change after leastLag and up to lagSpread more, and at most once in syncPeriod.
const (
	leastLag   = 200 * model.Millisecond
	lagSpread  = 600 * model.Millisecond
	syncPeriod = model.Second
	// retryPeriod is how often one that cannot reach the API server tries again.
	retryPeriod = 2 * model.Second
	syncing     = "sync"
)

var (
	// Proxy is each node's kube-proxy.
	Proxy = sim.Actor{Name: model.KubeProxy, Watch: watch, Act: syncTable}

	// idle has, for each node whose table is up to date, when that was last written.
	idle = sim.NewTable[model.Time]()
	// behind has the nodes that are about to catch up.
	behind = sim.NewTable[struct{}]()
)

func proxyWork(node string) sim.Work {
	return sim.Work{Actor: model.Actor{Name: model.KubeProxy, Node: node}, Purpose: syncing}
}

func watch(w *sim.World, change model.Change) {
	switch name := change.Ref.Name; change.Ref.Kind {
	case "Node":
		if !views.Has(w, name) {
			views.Set(w, name, latest(w))
			idle.Set(w, name, -syncPeriod)
		}
	case "Pod":
		forgetCredits(w, change)
	case "NetworkPolicy":
		notePolicy(w, change)
	}
	if !outdate(w, change) {
		return
	}
	if before, after, isSlice := api.EndpointSlices.Changed(change); isSlice && before != nil {
		beginFarewells(w, before, after)
	}
	if change.Ref.Kind == "Ingress" || len(viewOf(w, ingressView).ingresses) > 0 {
		armIngress(w)
	}
	if change.Ref.Kind == "Ingress" {
		return
	}
	for _, node := range idle.Keys(w, "") {
		lag := leastLag + w.Jitter(lagSpread, "routing table", node, sim.Number(w.Now()))
		w.Arm(proxyWork(node), max(w.Now()+lag, idle.At(w, node)+syncPeriod))
		idle.Delete(w, node)
		behind.Set(w, node, struct{}{})
	}
}

func syncTable(w *sim.World, work sim.Work) {
	node := work.Actor.Node
	behind.Delete(w, node)
	if machine.HearsAPI(w, node) {
		views.Set(w, node, latest(w))
		idle.Set(w, node, w.Now())
		w.Stir()
	} else {
		w.Arm(work, w.Now()+retryPeriod)
	}
	noteTables(w, node)
	if behind.Len(w) == 0 && idle.Has(w, node) {
		tellSettled(w)
	}
}

// tellSettled tells of the first endpoint that has come or gone since all tables last agreed. That is worth a
// sentence of its own only where requests flow.
func tellSettled(w *sim.World) {
	before, now := viewOf(w, settledView), latest(w)
	views.Set(w, settledView, now)
	for _, key := range slices.Sorted(maps.Keys(now.routes)) {
		was, is := before.routes[key], now.routes[key]
		if was == is || !hasClusterIP(is.service) {
			continue
		}
		weight, service := model.Minor, model.RefOf(is.service)
		if flows.At(w, service.String()).sending() {
			weight = model.Major
		}
		if pod, change := difference(was, is); change != "" {
			w.Tell(weight, service, "proxy."+change, "pod", pod, "service", service.Name)
			w.Blame(is.cause)
		}
	}
}

func difference(was, is *route) (pod, change string) {
	if was == nil {
		was = &route{}
	}
	for _, b := range was.ready {
		if !is.readyPods[b.name()] {
			return b.name(), "dropped"
		}
	}
	for _, b := range is.ready {
		if !was.readyPods[b.name()] {
			return b.name(), "added"
		}
	}
	return "", ""
}
