package network

import (
	"slices"

	v1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/utils/ptr"

	"github.com/kubestep/kubestep/engine/internal/api"
	"github.com/kubestep/kubestep/engine/internal/machine"
	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

// apiServerIP is the address of the Service "kubernetes".
const apiServerIP = "10.96.0.1"

// fork is where a connection to an address may go: to one of the backends, or else to its end.
type fork struct {
	backends []backend
	end      *reply
	// source is who the backend sees.
	source peer
	// sticky is set if a client always gets the same backend.
	sticky  bool
	service *v1.Service
	ingress *networkingv1.Ingress
	// cause is what has last changed the backends.
	cause sim.Cause
}

func (f fork) favourite(w *sim.World, ip string) backend {
	best, most := f.backends[0], uint64(0)
	for _, b := range f.backends {
		if liking := w.Choose("affinity", ip, b.ip); liking > most {
			best, most = b, liking
		}
	}
	return best
}

func hasClusterIP(service *v1.Service) bool {
	return service.Spec.ClusterIP != "" && service.Spec.ClusterIP != v1.ClusterIPNone
}

// steer looks an address up as the source's node does.
func steer(w *sim.World, source peer, name, ip string, request machine.Request) fork {
	port, table := request.Port, viewOf(w, source.node)
	if r := table.addresses[ip]; r != nil && ip != apiServerIP {
		return r.steer(w, source, source.node, ip == r.service.Spec.ClusterIP, func(p v1.ServicePort) bool { return p.Port == port })
	}
	switch {
	case ip == api.IngressIP:
		if barred := barrier(w, source, ip, port); barred != nil {
			return fork{end: barred}
		}
		return steerIngress(w, name, request)
	case ip == apiServerIP, ip == machine.NameServer:
		return fork{end: &reply{Answer: machine.Answer{Status: machine.StatusOK, Guessed: true}}}
	case within(api.ServiceRange, ip):
		return fork{end: dropped(sim.Cause{}, "noRule", "node", source.node, "address", ip)}
	}
	if host, found := machine.HostOf(w, ip); found && host.Powered && host.IP() == ip {
		if r := viewOf(w, host.Name).addresses[":"+sim.Number(port)]; r != nil {
			return r.steer(w, source, host.Name, false, func(p v1.ServicePort) bool { return p.NodePort == port })
		}
		if b, found := behindHostPort(w, host.Name, port); found {
			return fork{backends: []backend{b}, source: source}
		}
	}
	pod, _ := machine.PodAt(w, ip)
	return fork{backends: []backend{{ip: ip, port: port, pod: pod}}, source: source}
}

func behindHostPort(w *sim.World, node string, port int32) (backend, bool) {
	for _, pod := range api.UnfinishedPodsOn(w, node) {
		for _, container := range pod.Spec.Containers {
			at := slices.IndexFunc(container.Ports, func(p v1.ContainerPort) bool { return p.HostPort == port && p.Protocol == v1.ProtocolTCP })
			if at < 0 {
				continue
			}
			if sandbox := machine.SandboxOf(w, machine.PodKey(node, pod.UID)); sandbox.Up {
				return backend{ip: sandbox.IP, port: container.Ports[at].ContainerPort, pod: model.RefOf(pod)}, true
			}
		}
	}
	return backend{}, false
}

// steer chooses among a Service's endpoints as a node's kube-proxy has written it down.
func (r *route) steer(w *sim.World, source peer, node string, toClusterIP bool, isPort func(v1.ServicePort) bool) fork {
	spec, name := &r.service.Spec, r.service.Name
	way := fork{source: source, service: r.service, cause: r.cause, sticky: spec.SessionAffinity == v1.ServiceAffinityClientIP}
	at := slices.IndexFunc(spec.Ports, func(p v1.ServicePort) bool { return p.Protocol == v1.ProtocolTCP && isPort(p) })
	if at < 0 {
		way.end = dropped(r.cause, "noPort", "service", name)
		return way
	}
	all := r.ports[spec.Ports[at].Name]
	usable := all
	if r.staysOnNode(source, node, toClusterIP) {
		elsewhere := func(b backend) bool { return b.node() != node }
		usable = targets{slices.DeleteFunc(slices.Clone(all.ready), elsewhere), slices.DeleteFunc(slices.Clone(all.leaving), elsewhere)}
	} else if spec.TrafficDistribution != nil {
		usable.ready = nearest(w, all.ready, node)
	}
	switch {
	case len(usable.ready) > 0:
		way.backends = usable.ready
	case len(usable.leaving) > 0:
		way.backends = usable.leaving
	case len(all.ready)+len(all.leaving) > 0:
		way.end = dropped(r.cause, "noneLocal", "service", name, "node", node)
	default:
		way.end = r.noEndpoints(spec.Ports[at])
	}
	return way
}

func (r *route) noEndpoints(port v1.ServicePort) *reply {
	end := refused(r.cause, "noEndpoints", "service", r.service.Name)
	if len(r.ready) > 0 {
		end.why = because("unnamedPort", "service", r.service.Name, "name", port.TargetPort.String())
	}
	end.result = model.NoEndpoints
	return end
}

// staysOnNode applies the two traffic policies. The external one spares what comes from the node itself or its Pods.
func (r *route) staysOnNode(source peer, node string, toClusterIP bool) bool {
	if toClusterIP {
		return ptr.Deref(r.service.Spec.InternalTrafficPolicy, "") == v1.ServiceInternalTrafficPolicyLocal
	}
	return r.service.Spec.ExternalTrafficPolicy == v1.ServiceExternalTrafficPolicyLocal && (source.outside || source.node != node)
}

// nearest keeps the backends that are hinted for a node, or else for its zone, if there are any.
func nearest(w *sim.World, backends []backend, name string) []backend {
	zone := ""
	if node := api.Nodes.Get(w, name); node != nil {
		zone = node.Labels[v1.LabelTopologyZone]
	}
	var onNode, inZone []backend
	for _, b := range backends {
		hints := ptr.Deref(b.endpoint.Hints, discoveryv1.EndpointHints{})
		if slices.Contains(hints.ForNodes, discoveryv1.ForNode{Name: name}) {
			onNode = append(onNode, b)
		}
		if slices.Contains(hints.ForZones, discoveryv1.ForZone{Name: zone}) {
			inZone = append(inZone, b)
		}
	}
	for _, near := range [][]backend{onNode, inZone} {
		if len(near) > 0 {
			return near
		}
	}
	return backends
}
