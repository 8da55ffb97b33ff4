package network

import (
	"cmp"
	"slices"
	"strings"

	v1 "k8s.io/api/core/v1"

	"github.com/kubestep/kubestep/engine/internal/api"
	"github.com/kubestep/kubestep/engine/internal/machine"
	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

// visitorIP is the address of clients outside the cluster, from a range that is set aside for examples.
const visitorIP = "192.0.2.7"

// door is where so many equal shares of a flow's requests enter, and where they can go from there.
type door struct {
	fork
	count   int
	client  machine.Client
	request machine.Request
	path    []model.Hop
}

func (f *flow) newDoor(source peer, start model.Hop) door {
	return door{
		fork: fork{source: source}, count: 1, path: []model.Hop{start},
		client: machine.Client{IP: source.ip, Agent: "kubestep-client", Foresees: true}, request: machine.Request{Port: cmp.Or(f.Port, 80), Path: cmp.Or(f.Path, "/")},
	}
}

func (d *door) pass(role string, object model.Ref, address string) {
	d.path = append(d.path, model.Hop{Role: role, Object: object, Address: address})
}

// doors has the nodes whose routing tables say the same share one.
func (f *flow) doors(w *sim.World) []door {
	if f.target.Kind == "Ingress" {
		return []door{f.ingressDoor(w)}
	}
	var doors []door
	for _, source := range f.sources(w) {
		d := f.serviceDoor(w, source)
		if at := slices.IndexFunc(doors, d.leadsAs); at >= 0 {
			doors[at].count++
		} else {
			doors = append(doors, d)
		}
	}
	return doors
}

func (d door) leadsAs(other door) bool {
	if d.end != nil || other.end != nil {
		return d.end != nil && other.end != nil && d.end.why.Key == other.end.why.Key
	}
	return len(d.backends) == len(other.backends) && (&d.backends[0] == &other.backends[0] || slices.Equal(d.backends, other.backends))
}

// sources are the clients: one on each machine that is on, unless the order names a Pod. Those of a NodePort or
// a LoadBalancer come from outside.
func (f *flow) sources(w *sim.World) (sources []peer) {
	if pod := api.Pods.Get(w, api.KeyOf(f.from)); pod != nil && pod.Spec.NodeName != "" {
		return []peer{peerOf(w, machine.Client{IP: pod.Status.PodIP, Node: pod.Spec.NodeName, Pod: f.from})}
	}
	r := latest(w).routes[api.KeyOf(f.target)]
	outside := r != nil && (r.service.Spec.Type == v1.ServiceTypeNodePort || r.service.Spec.Type == v1.ServiceTypeLoadBalancer)
	// A load balancer checks which nodes have a Pod of their own.
	checked := outside && r.service.Spec.HealthCheckNodePort != 0 && len(r.ready) > 0
	for name := range api.Nodes.All(w) {
		switch host := machine.HostNamed(w, name); {
		case !host.Powered, checked && !slices.ContainsFunc(r.ready, func(b backend) bool { return b.node() == name }):
		case outside:
			sources = append(sources, peer{ip: visitorIP, node: name, outside: true})
		default:
			sources = append(sources, peer{ip: strings.TrimSuffix(host.PodCIDR(), "0/24") + "255", node: name, namespace: f.target.Namespace})
		}
	}
	if len(sources) == 0 {
		return []peer{{ip: visitorIP, outside: true}}
	}
	return sources
}

func (f *flow) serviceDoor(w *sim.World, source peer) door {
	start := model.Hop{Role: "client", Address: source.ip}
	if source.pod != nil {
		start.Object = f.from
	}
	d, key := f.newDoor(source, start), api.KeyOf(f.target)
	if source.node == "" {
		d.end = dropped(w.Silence(sim.Heartbeat(firstNode(w))), "noNodes")
		return d
	}
	name := f.target.Name + "." + f.target.Namespace + serviceDomain
	if !source.outside {
		d.pass("dns", model.Ref{}, name)
	}
	r := latest(w).routes[key]
	if r != nil {
		if at := slices.IndexFunc(r.service.Spec.Ports, f.isPort); at >= 0 {
			d.request.Port = r.service.Spec.Ports[at].Port
		}
	}
	switch policy := barsDNS(w, source); {
	case policy != nil:
		d.end = unknownName(policyCauses.At(w, api.Key(policy)), "policyDNS", "policy", policy.Name)
		d.end.Took = usualPatience - wireTime
	case r == nil:
		d.end = unknownName(removalOf(w, key), "noService", "service", f.target.Name)
	case r.service.Spec.ClusterIP == v1.ClusterIPNone:
		d.enterHeadless(r, f.isPort)
	case source.outside:
		d.enterFromOutside(w, r.service)
	default:
		found := resolve(w, f.target.Namespace, name+".")
		if found.Err != nil {
			d.end = unknownName(r.cause, "noAlias", "service", f.target.Name, "name", found.Alias)
			break
		}
		if d.fork = steer(w, source, found.Alias, found.IPs[0], d.request); within(api.ServiceRange, found.IPs[0]) {
			d.pass("table", model.Ref{Kind: "Node", Name: source.node}, found.IPs[0]+":"+sim.Number(d.request.Port))
		}
	}
	if d.sticky && d.end == nil {
		d.backends = []backend{d.favourite(w, source.ip+source.node)}
	}
	return d
}

func firstNode(w *sim.World) string {
	for name := range api.Nodes.All(w) {
		return name
	}
	return ""
}

func unknownName(cause sim.Cause, key string, values ...string) *reply {
	return &reply{Answer: machine.Answer{Err: machine.ErrNoName, Cause: cause}, result: model.UnknownName, why: because(key, values...)}
}

// enterHeadless has the clients choose among the addresses that DNS gives them. No routing table takes part.
func (d *door) enterHeadless(r *route, isPort func(v1.ServicePort) bool) {
	if at := slices.IndexFunc(r.service.Spec.Ports, isPort); at >= 0 {
		d.backends = r.ports[r.service.Spec.Ports[at].Name].ready
	} else {
		d.backends = slices.Clone(r.ready)
		for i := range d.backends {
			d.backends[i].port = d.request.Port
		}
	}
	if len(d.backends) == 0 {
		d.end = unknownName(r.cause, "noRecords", "service", r.service.Name)
	}
}

func (d *door) enterFromOutside(w *sim.World, service *v1.Service) {
	node, port := d.source.node, d.request.Port
	address := machine.HostNamed(w, node).IP()
	if at := slices.IndexFunc(service.Spec.Ports, func(p v1.ServicePort) bool { return p.Port == port }); at >= 0 {
		address += ":" + sim.Number(cmp.Or(service.Spec.Ports[at].NodePort, port))
	}
	d.pass("table", model.Ref{Kind: "Node", Name: node}, address)
	if r := viewOf(w, node).routes[api.Key(service)]; r != nil {
		d.fork = r.steer(w, d.source, node, false, func(p v1.ServicePort) bool { return p.Port == port })
	} else {
		d.end = refused(sim.Cause{}, "noRule", "node", node, "address", address)
	}
}

func (f *flow) ingressDoor(w *sim.World) door {
	d, host := f.newDoor(peer{ip: visitorIP, outside: true}, model.Hop{Role: "client", Address: visitorIP}), f.Host
	if ingress := api.Ingresses.Get(w, api.KeyOf(f.target)); ingress != nil {
		for _, rule := range ingress.Spec.Rules {
			if f.Host != "" && hostRank(rule.Host, f.Host) == 0 {
				continue
			}
			if host = cmp.Or(host, strings.Replace(rule.Host, "*", "www", 1)); rule.HTTP != nil {
				d.request.Path = cmp.Or(f.Path, rule.HTTP.Paths[0].Path, "/")
			}
			break
		}
	}
	host = cmp.Or(host, api.IngressIP)
	d.pass("ingress", f.target, host+d.request.Path)
	d.fork = steerIngress(w, host, d.request)
	return d
}
