// Package loadbalancer stands for a cloud: it gives outside addresses to LoadBalancer Services and to Ingresses.
// It writes only their status.
package loadbalancer

import (
	"slices"
	"strings"

	v1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"

	"github.com/kubestep/kubestep/engine/internal/api"
	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

const (
	// provisioning is both the purpose of the timer and what it is shown as.
	provisioning  = "balancer"
	provisionTime = 10 * model.Second
	// Addresses come from a range that is set aside for examples.
	addressRange            = "203.0.113."
	firstNumber, lastNumber = 10, 254
)

var (
	// Actor is the cloud's controller. Its keys are "Service/" or "Ingress/" and the object's key.
	Actor = sim.Actor{Name: model.LoadBalancer, Watch: watch, Act: act, Start: start}

	self   = model.Actor{Name: model.LoadBalancer}
	events = api.Recorder{Component: "service-controller"}
)

func lacksAddress(object model.Object) bool {
	switch object := object.(type) {
	case *v1.Service:
		return object.Spec.Type == v1.ServiceTypeLoadBalancer && object.Spec.LoadBalancerClass == nil && len(object.Status.LoadBalancer.Ingress) == 0
	case *networkingv1.Ingress:
		return len(object.Status.LoadBalancer.Ingress) == 0
	}
	return false
}

func hasAddress(service *v1.Service) bool {
	return service != nil && len(service.Status.LoadBalancer.Ingress) > 0
}

func wake(w *sim.World, object model.Object) {
	if lacksAddress(object) {
		w.Wake(self, model.RefOf(object).Kind+"/"+api.Key(object))
	}
}

func watch(w *sim.World, change model.Change) {
	wake(w, change.After)
	if before, after, _ := api.Services.Changed(change); hasAddress(before) && !hasAddress(after) {
		start(w) // an address is free again
	}
}

func start(w *sim.World) {
	for _, object := range slices.Concat(api.Services.Objects(w, ""), api.Ingresses.Objects(w, "")) {
		wake(w, object)
	}
}

func act(w *sim.World, work sim.Work) {
	kind, key, _ := strings.Cut(work.Key, "/")
	object, found := api.KindNamed(kind).Lookup(w, key)
	if !found || !lacksAddress(object) {
		w.CancelKey(self, work.Key)
		return
	}
	ref, timer := model.RefOf(object), sim.Work{Actor: self, Key: work.Key, Purpose: provisioning}
	service, isService := object.(*v1.Service)
	switch {
	case work.Purpose == "" && w.Armed(timer) == nil:
		if w.Tell(model.Minor, ref, "balancer.ordered", "kind", kind, "name", ref.Name); isService {
			events.Normal(w, service, "EnsuringLoadBalancer", "Ensuring load balancer")
		}
		w.ArmShown(timer, w.Now()+provisionTime, ref, provisioning)
	case work.Purpose == "":
	case isService:
		assign(w, service)
	default:
		w.Tell(model.Minor, ref, "balancer.assigned", "kind", kind, "name", ref.Name, "address", api.IngressIP)
		api.Ingresses.Update(w, object.(*networkingv1.Ingress), func(next *networkingv1.Ingress) {
			next.Status.LoadBalancer.Ingress = []networkingv1.IngressLoadBalancerIngress{{IP: api.IngressIP}}
		})
	}
}

func assign(w *sim.World, service *v1.Service) {
	taken, ref := map[string]bool{}, model.RefOf(service)
	for _, other := range api.Services.All(w) {
		for _, entry := range other.Status.LoadBalancer.Ingress {
			taken[entry.IP] = true
		}
	}
	for number := firstNumber; number <= lastNumber; number++ {
		if address := addressRange + sim.Number(number); !taken[address] {
			w.Tell(model.Major, ref, "balancer.assigned", "kind", ref.Kind, "name", ref.Name, "address", address)
			api.Services.Update(w, service, func(next *v1.Service) {
				next.Status.LoadBalancer.Ingress = []v1.LoadBalancerIngress{{IP: address, IPMode: new(v1.LoadBalancerIPModeVIP)}}
			})
			events.Normal(w, service, "EnsuredLoadBalancer", "Ensured load balancer")
			return
		}
	}
	w.Tell(model.Major, ref, "balancer.exhausted", "name", ref.Name)
	events.Warn(w, service, "SyncLoadBalancerFailed", "Error syncing load balancer: failed to ensure load balancer: no address is left")
}
