package network

import (
	"cmp"
	"maps"
	"slices"

	v1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/utils/ptr"

	"github.com/kubestep/kubestep/engine/internal/api"
	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

// backend is an endpoint with one of its ports.
type backend struct {
	ip   string
	port int32
	// endpoint and pod are missing for an address that was asked for directly.
	endpoint *discoveryv1.Endpoint
	pod      model.Ref
}

func (b backend) name() string    { return cmp.Or(b.pod.Name, b.ip) }
func (b backend) address() string { return b.ip + ":" + sim.Number(b.port) }
func (b backend) node() string    { return ptr.Deref(b.endpoint.NodeName, "") }

// targets are the backends of one port of a Service. Those that terminate and still serve are a last resort.
type targets struct{ ready, leaving []backend }

// route is a Service with its endpoints, as they were at one time.
type route struct {
	service *v1.Service
	ports   map[string]targets
	// ready has each ready endpoint once, without a port, and readyPods their names.
	ready     []backend
	readyPods map[string]bool
	cause     sim.Cause
}

// view is all Services and Ingresses as they were at one time. Readers that lag share the views that they hold.
type view struct {
	routes map[string]*route
	// addresses has the routes by each of their IPs, and by ":" and each of their node ports.
	addresses map[string]*route
	ingresses []*networkingv1.Ingress
}

// Keys of views, besides the names of nodes.
const (
	latestView  = "/latest"
	ingressView = "/ingress"
	// settledView is the last that all nodes had.
	settledView = "/settled"
)

var (
	views = sim.NewTable[*view]()
	// outdated has the keys of the Services that have changed since the latest view was made, and "" for any Ingress.
	outdated = sim.NewTable[sim.Cause]()
	// slicesOf maps a Service's key, a slash and the name of one of its slices to that slice.
	slicesOf = sim.NewTable[*discoveryv1.EndpointSlice]()

	emptyView = &view{}
)

func viewOf(w *sim.World, reader string) *view { return cmp.Or(views.At(w, reader), emptyView) }

func serviceKeyOf(slice *discoveryv1.EndpointSlice) string {
	return api.JoinKey(slice.Namespace, slice.Labels[discoveryv1.LabelServiceName])
}

// outdate notes a write, and reports whether it concerns the views.
func outdate(w *sim.World, change model.Change) bool {
	switch change.Ref.Kind {
	case "Service":
		if outdated.Set(w, api.KeyOf(change.Ref), w.Cause()); change.After == nil && flows.Len(w) > 0 {
			removals.Set(w, api.KeyOf(change.Ref), w.Cause())
		}
	case "Ingress":
		outdated.Set(w, "", w.Cause())
	case "EndpointSlice":
		before, after, _ := api.EndpointSlices.Changed(change)
		if before != nil {
			slicesOf.Delete(w, serviceKeyOf(before)+"/"+before.Name)
			outdated.Set(w, serviceKeyOf(before), w.Cause())
		}
		if after != nil {
			slicesOf.Set(w, serviceKeyOf(after)+"/"+after.Name, after)
			outdated.Set(w, serviceKeyOf(after), w.Cause())
		}
	default:
		return false
	}
	return true
}

// latest is the view of what the API has now.
func latest(w *sim.World) *view {
	last := viewOf(w, latestView)
	if outdated.Len(w) == 0 {
		return last
	}
	next := &view{routes: map[string]*route{}, addresses: map[string]*route{}, ingresses: api.Ingresses.List(w, "")}
	slices.SortStableFunc(next.ingresses, func(a, b *networkingv1.Ingress) int { return cmp.Compare(api.Arrival(w, a), api.Arrival(w, b)) })
	maps.Copy(next.routes, last.routes)
	for _, key := range outdated.Keys(w, "") {
		if delete(next.routes, key); api.Services.Get(w, key) != nil {
			next.routes[key] = routeOf(w, key)
		}
		outdated.Delete(w, key)
	}
	for key, service := range api.Services.All(w) {
		for _, address := range addressesOf(service) {
			next.addresses[address] = next.routes[key]
		}
	}
	views.Set(w, latestView, next)
	return next
}

func addressesOf(service *v1.Service) []string {
	addresses := append([]string{service.Spec.ClusterIP}, service.Spec.ExternalIPs...)
	for _, entry := range service.Status.LoadBalancer.Ingress {
		addresses = append(addresses, entry.IP)
	}
	for _, port := range service.Spec.Ports {
		if port.NodePort != 0 {
			addresses = append(addresses, ":"+sim.Number(port.NodePort))
		}
	}
	return addresses
}

func routeOf(w *sim.World, key string) *route {
	r := &route{service: api.Services.Get(w, key), ports: map[string]targets{}, readyPods: map[string]bool{}, cause: outdated.At(w, key)}
	for _, slice := range slicesOf.Scan(w, key+"/") {
		if slice.AddressType != discoveryv1.AddressTypeIPv4 {
			continue
		}
		for i := range slice.Endpoints {
			r.add(slice, &slice.Endpoints[i])
		}
	}
	return r
}

func isReady(endpoint *discoveryv1.Endpoint) bool { return ptr.Deref(endpoint.Conditions.Ready, true) }

func podOf(slice *discoveryv1.EndpointSlice, endpoint *discoveryv1.Endpoint) model.Ref {
	if target := endpoint.TargetRef; target != nil && target.Kind == "Pod" {
		return model.Ref{Kind: "Pod", Namespace: cmp.Or(target.Namespace, slice.Namespace), Name: target.Name}
	}
	return model.Ref{}
}

func (r *route) add(slice *discoveryv1.EndpointSlice, endpoint *discoveryv1.Endpoint) {
	b := backend{ip: endpoint.Addresses[0], endpoint: endpoint, pod: podOf(slice, endpoint)}
	ready := isReady(endpoint)
	if ready {
		r.ready, r.readyPods[b.name()] = append(r.ready, b), true
	}
	for _, port := range slice.Ports {
		name := ptr.Deref(port.Name, "")
		listed := r.ports[name]
		switch b.port = ptr.Deref(port.Port, 0); {
		case ready:
			listed.ready = append(listed.ready, b)
		case ptr.Deref(endpoint.Conditions.Serving, true) && ptr.Deref(endpoint.Conditions.Terminating, false):
			listed.leaving = append(listed.leaving, b)
		}
		r.ports[name] = listed
	}
}

// lists reports whether the view has a Pod as a ready endpoint of a Service.
func (v *view) lists(service, pod model.Ref) bool {
	r := v.routes[api.KeyOf(service)]
	return r != nil && r.readyPods[pod.Name]
}

// removals has what deleted each Service while there was traffic.
var removals = sim.NewTable[sim.Cause]()

func removalOf(w *sim.World, key string) sim.Cause { return removals.At(w, key) }
