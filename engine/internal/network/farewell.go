package network

import (
	"fmt"
	"slices"

	discoveryv1 "k8s.io/api/discovery/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kubestep/kubestep/engine/internal/api"
	"github.com/kubestep/kubestep/engine/internal/machine"
	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

const mostFarewells = 16

type farewell struct {
	model.Farewell
	podKey string
	cause  sim.Cause
}

// farewells has the latest few, in the order of their keys.
var farewells = sim.NewTable[farewell]()

// Farewells says how the latest ready endpoints went, the oldest first.
func Farewells(w *sim.World) (all []model.Farewell) {
	for _, f := range farewells.Scan(w, "") {
		end := machine.EndingOf(w, f.podKey)
		f.Signalled, f.Closed, f.Ended, f.Killed = end.Signalled, end.Closed, end.Ended, end.Killed
		all = append(all, f.Farewell)
	}
	return all
}

// beginFarewells finds the endpoints that a write has taken out of service because their Pods are being deleted.
func beginFarewells(w *sim.World, before, after *discoveryv1.EndpointSlice) {
	stays := map[types.UID]bool{}
	for i := 0; after != nil && i < len(after.Endpoints); i++ {
		if endpoint := &after.Endpoints[i]; endpoint.TargetRef != nil {
			stays[endpoint.TargetRef.UID] = isReady(endpoint)
		}
	}
	for i := range before.Endpoints {
		endpoint := &before.Endpoints[i]
		ref := podOf(before, endpoint)
		if ref.Name == "" || endpoint.NodeName == nil || !isReady(endpoint) || stays[endpoint.TargetRef.UID] {
			continue
		}
		if pod := api.Pods.Get(w, api.KeyOf(ref)); pod == nil || pod.DeletionTimestamp != nil {
			service := model.Ref{Kind: "Service", Namespace: before.Namespace, Name: before.Labels[discoveryv1.LabelServiceName]}
			beginFarewell(w, service, ref, machine.PodKey(*endpoint.NodeName, endpoint.TargetRef.UID))
		}
	}
}

func beginFarewell(w *sim.World, service, pod model.Ref, podKey string) {
	leadsThere := func(ingress *networkingv1.Ingress) bool {
		return slices.Contains(servicesBehind(ingress), api.KeyOf(service))
	}
	begun := model.Farewell{Pod: pod, Service: service, Marked: w.Now(), BehindIngress: slices.ContainsFunc(viewOf(w, ingressView).ingresses, leadsThere)}
	farewells.Set(w, fmt.Sprintf("%09d", w.Count("farewell")), farewell{begun, podKey, w.Cause()})
	machine.WatchEnding(w, podKey)
	if key, oldest, _ := farewells.First(w); farewells.Len(w) > mostFarewells {
		farewells.Delete(w, key)
		if !slices.ContainsFunc(farewells.Values(w, ""), func(f farewell) bool { return f.podKey == oldest.podKey }) {
			machine.ForgetEnding(w, oldest.podKey)
		}
	}
}

// noteTables records that a node has had its turn to follow the slices.
func noteTables(w *sim.World, node string) {
	for _, key := range farewells.Keys(w, "") {
		f := farewells.At(w, key)
		if f.LastTable != 0 {
			continue
		}
		if f.FirstTable == 0 && !viewOf(w, node).lists(f.Service, f.Pod) {
			f.FirstTable = w.Now()
		}
		if f.FirstTable != 0 && !anyTableLists(w, f) {
			f.LastTable = w.Now()
		}
		farewells.Set(w, key, f)
	}
}

// anyTableLists passes over the nodes that cannot catch up.
func anyTableLists(w *sim.World, f farewell) bool {
	for node := range behind.Scan(w, "") {
		if viewOf(w, node).lists(f.Service, f.Pod) {
			return true
		}
	}
	return false
}

func noteIngress(w *sim.World, known *view) {
	for _, key := range farewells.Keys(w, "") {
		if f := farewells.At(w, key); f.BehindIngress && f.Ingress == 0 && !known.lists(f.Service, f.Pod) {
			f.Ingress = w.Now()
			farewells.Set(w, key, f)
		}
	}
}

// departureOf is what took a Pod out of service, if that was lately. Otherwise it is what has cost the Pod its address,
// or what keeps a Pod that is gone from being taken out.
func departureOf(w *sim.World, pod model.Ref) sim.Cause {
	if stays := api.Pods.Get(w, api.KeyOf(pod)); stays != nil && stays.DeletionTimestamp == nil {
		return machine.Interruption(w, machine.PodKey(stays.Spec.NodeName, stays.UID))
	}
	cause := w.Silence(model.EndpointSlices)
	for _, f := range farewells.Scan(w, "") {
		if f.Pod == pod {
			cause = f.cause
		}
	}
	return cause
}
