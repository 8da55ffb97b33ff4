// Package endpointslice is the controller that lists the Pods behind each Service, in EndpointSlices and in the older Endpoints.
// It writes only those two kinds.
package endpointslice

import (
	"cmp"
	"maps"

	v1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/kubestep/kubestep/engine/internal/api"
	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

// slicePace is how much longer a Service takes for each full slice, so that a large one takes its news in batches.
const slicePace = 10 * model.Millisecond

var (
	// Actor is the EndpointSlice controller. Its keys are Services'.
	Actor = sim.Actor{Name: model.EndpointSlices, Watch: watch, Act: act, Start: start}

	self   = model.Actor{Name: model.EndpointSlices}
	events = api.Recorder{Component: "endpoint-slice-controller"}

	// members maps a Service's key, a slash and a Pod's name to the key of that Pod, for each Pod that has an address and is selected.
	members = sim.NewTable[string]()
	// sizes has how many members each Service had when it was last looked at.
	sizes = sim.NewTable[int]()
)

func wake(w *sim.World, key string) {
	w.WakeIn(self, key, sim.Hop+slicePace*model.Time(sizes.At(w, key)/sliceSize))
}

func watch(w *sim.World, change model.Change) {
	switch key := api.KeyOf(change.Ref); change.Ref.Kind {
	case "Service":
		watchService(w, change)
	case "Pod":
		before, after, _ := api.Pods.Changed(change)
		watchPod(w, before, after)
	case "Node":
		if before, after, _ := api.Nodes.Changed(change); before == nil || after == nil || zoneOf(before) != zoneOf(after) {
			for _, pod := range api.UnfinishedPodsOn(w, key) {
				watchPod(w, nil, pod)
			}
		}
	case "Endpoints":
		if w.Acting() != self && api.Services.Get(w, key) != nil {
			wake(w, key)
		}
	case "EndpointSlice":
		if before, _, _ := api.EndpointSlices.Changed(change); before != nil && w.Acting() != self {
			wake(w, api.JoinKey(before.Namespace, before.Labels[discoveryv1.LabelServiceName]))
		}
	}
}

// departed holds the Services that are gone, and whose Endpoints are yet to be deleted. No owner reference does that.
var departed = sim.NewTable[struct{}]()

func watchService(w *sim.World, change model.Change) {
	key := api.KeyOf(change.Ref)
	for _, member := range members.Keys(w, key+"/") {
		members.Delete(w, member)
	}
	if service := api.Services.Get(w, key); service == nil {
		departed.Set(w, key, struct{}{})
	} else {
		for _, pod := range api.Pods.List(w, service.Namespace) {
			if isMember(service, pod) {
				members.Set(w, key+"/"+pod.Name, api.Key(pod))
			}
		}
	}
	wake(w, key)
}

func hasAddress(pod *v1.Pod) bool {
	return pod != nil && pod.Status.PodIP != "" && !api.IsTerminal(pod)
}

func selects(service *v1.Service) bool {
	return len(service.Spec.Selector) > 0 && service.Spec.Type != v1.ServiceTypeExternalName
}

func isMember(service *v1.Service, pod *v1.Pod) bool {
	return hasAddress(pod) && selects(service) && labels.ValidatedSetSelector(service.Spec.Selector).Matches(labels.Set(pod.Labels))
}

func watchPod(w *sim.World, before, after *v1.Pod) {
	switch {
	case !hasAddress(before) && !hasAddress(after):
		return
	case hasAddress(before) && hasAddress(after) && before.Status.PodIP == after.Status.PodIP && api.IsReady(before) == api.IsReady(after) &&
		(before.DeletionTimestamp == nil) == (after.DeletionTimestamp == nil) && maps.Equal(before.Labels, after.Labels):
		return
	}
	pod := cmp.Or(after, before)
	for _, service := range api.Services.List(w, pod.Namespace) {
		if isMember(service, after) {
			members.Set(w, api.Key(service)+"/"+pod.Name, api.Key(pod))
			wake(w, api.Key(service))
		} else if isMember(service, before) {
			members.Delete(w, api.Key(service)+"/"+pod.Name)
			wake(w, api.Key(service))
		}
	}
}

func start(w *sim.World) {
	for key := range api.Services.All(w) {
		wake(w, key)
	}
	for _, key := range departed.Keys(w, "") {
		wake(w, key)
	}
}

func act(w *sim.World, work sim.Work) {
	service, left := api.Services.Get(w, work.Key), departed.Delete(w, work.Key)
	if service == nil {
		if sizes.Delete(w, work.Key); left {
			dropEndpoints(w, work.Key)
		}
		return
	}
	if service.DeletionTimestamp != nil {
		return
	}
	w.Saw(model.RefOf(service))
	before, err := api.Version(w), mirror(w, service)
	if selects(service) {
		var pods []*v1.Pod
		for _, key := range members.Scan(w, work.Key+"/") {
			if pod := api.Pods.Get(w, key); pod != nil && isMember(service, pod) {
				pods = append(pods, pod)
			}
		}
		sizes.Set(w, work.Key, len(pods))
		err = cmp.Or(err, publish(w, service, pods), writeEndpoints(w, service, pods))
	}
	if err != nil {
		tell(w, model.Minor, service, "refused", "error", err.Error())
		events.Warn(w, service, "FailedToUpdateEndpointSlices", "Error updating Endpoint Slices for Service "+work.Key+": "+err.Error())
	} else if api.Version(w) != before {
		tell(w, model.Minor, service, "updated")
	}
}

func tell(w *sim.World, weight model.Weight, service *v1.Service, key string, values ...string) {
	w.Tell(weight, model.RefOf(service), "endpoints."+key, append(values, "service", service.Name)...)
}
