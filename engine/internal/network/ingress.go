package network

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	v1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/utils/ptr"

	"github.com/kubestep/kubestep/engine/internal/api"
	"github.com/kubestep/kubestep/engine/internal/machine"
	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

const (
	// The proxy follows a change after ingressLag, and up to as much again.
	ingressLag = model.Second
	// ingressPatience is how long it tries to connect to a Pod.
	ingressPatience = 5 * model.Second
)

var (
	// IngressProxy serves every Ingress, from a list of endpoints of its own.
	IngressProxy = sim.Actor{Name: model.IngressProxy, Act: syncIngress}

	ingressWork = sim.Work{Actor: model.Actor{Name: model.IngressProxy}, Purpose: syncing}

	// ingressPeer is what a NetworkPolicy takes the proxy for: the Pod that the policies of tutorials let in.
	ingressPeer = peer{ip: "10.244.0.2", namespace: "ingress-nginx", labels: map[string]string{"app.kubernetes.io/name": "ingress-nginx"}}
)

func armIngress(w *sim.World) {
	if w.Armed(ingressWork) == nil {
		w.Arm(ingressWork, w.Now()+ingressLag+w.Jitter(ingressLag, "ingress", sim.Number(w.Now())))
	}
}

func syncIngress(w *sim.World, _ sim.Work) {
	if machine.APIStopped(w) {
		w.Arm(ingressWork, w.Now()+retryPeriod)
		return
	}
	before, now := viewOf(w, ingressView), latest(w)
	views.Set(w, ingressView, now)
	w.Stir()
	noteIngress(w, now)
	for _, ingress := range now.ingresses {
		ref, weight := model.RefOf(ingress), model.Minor
		if !slices.ContainsFunc(before.ingresses, func(known *networkingv1.Ingress) bool {
			return known.UID == ingress.UID && known.Generation == ingress.Generation
		}) {
			w.Tell(model.Major, ref, "ingress.loaded", "ingress", ingress.Name)
		}
		if flows.At(w, ref.String()).sending() {
			weight = model.Major
		}
		for _, key := range servicesBehind(ingress) {
			if is := now.routes[key]; is != nil && is != before.routes[key] {
				if pod, change := difference(before.routes[key], is); change != "" {
					w.Tell(weight, ref, "ingress."+change, "pod", pod, "service", is.service.Name)
					w.Blame(is.cause)
				}
			}
		}
	}
}

// servicesBehind lists the keys of the Services that an Ingress leads to.
func servicesBehind(ingress *networkingv1.Ingress) (keys []string) {
	add := func(to *networkingv1.IngressBackend) {
		if to != nil && to.Service != nil {
			keys = append(keys, api.JoinKey(ingress.Namespace, to.Service.Name))
		}
	}
	add(ingress.Spec.DefaultBackend)
	for _, rule := range ingress.Spec.Rules {
		for _, path := range ptr.Deref(rule.HTTP, networkingv1.HTTPIngressRuleValue{}).Paths {
			add(&path.Backend)
		}
	}
	return keys
}

// hostRank is how well a rule's host fits a name: 3 exactly, 2 by a wildcard for one label, 1 for want of a host, or 0.
func hostRank(pattern, name string) int {
	_, parent, _ := strings.Cut(name, ".")
	switch pattern {
	case name:
		return 3
	case "*." + parent:
		return 2
	case "":
		return 1
	}
	return 0
}

// pathRank is higher for a longer path, and then for an exact one. It is 0 for one that does not fit.
func pathRank(rule networkingv1.HTTPIngressPath, page string) int {
	prefix := strings.TrimRight(rule.Path, "/")
	switch kind := ptr.Deref(rule.PathType, networkingv1.PathTypePrefix); {
	case kind == networkingv1.PathTypeExact && page == rule.Path:
		return 2*len(prefix) + 2
	case kind == networkingv1.PathTypePrefix && strings.HasPrefix(page+"/", prefix+"/"),
		kind == networkingv1.PathTypeImplementationSpecific && strings.HasPrefix(page, rule.Path):
		return 2*len(prefix) + 1
	}
	return 0
}

// match finds the rule for a request, among those of the host that fits best. Of equals, the oldest Ingress wins.
func (v *view) match(name, page string) (matched *networkingv1.Ingress, to *networkingv1.IngressBackend) {
	bestHost, bestPath := 1, 0
	for _, ingress := range v.ingresses {
		for _, rule := range ingress.Spec.Rules {
			rank := hostRank(rule.Host, name)
			if rank > bestHost {
				bestHost, bestPath, matched, to = rank, 0, nil, nil
			}
			if rank < bestHost {
				continue
			}
			if to == nil && ingress.Spec.DefaultBackend != nil {
				matched, to = ingress, ingress.Spec.DefaultBackend
			}
			for _, path := range ptr.Deref(rule.HTTP, networkingv1.HTTPIngressRuleValue{}).Paths {
				if fit := pathRank(path, page); fit > bestPath {
					bestPath, matched, to = fit, ingress, &path.Backend
				}
			}
		}
	}
	for _, ingress := range v.ingresses {
		if to == nil && ingress.Spec.DefaultBackend != nil {
			matched, to = ingress, ingress.Spec.DefaultBackend
		}
	}
	return matched, to
}

func proxyPage(status int, cause sim.Cause, why model.Reason) *reply {
	return &reply{Answer: machine.Answer{Status: status, Body: machine.ErrorPage(status), Cause: cause}, why: why}
}

// steerIngress is the proxy's choice. It goes straight to the Pods, past the Service's own address.
func steerIngress(w *sim.World, name string, request machine.Request) fork {
	if request.Port != 80 && request.Port != 443 {
		return fork{end: refused(sim.Cause{}, "noPort", "service", "ingress")}
	} else if request.Path == "" {
		return fork{end: &reply{Answer: machine.Answer{Status: machine.StatusOK}}}
	}
	name, _, _ = strings.Cut(strings.ToLower(name), ":")
	page, _, _ := strings.Cut(request.Path, "?")
	known := viewOf(w, ingressView)
	ingress, to := known.match(name, page)
	if to == nil || to.Service == nil {
		return fork{end: proxyPage(machine.StatusNotFound, sim.Cause{}, because("unmatched", "host", name, "path", page))}
	}
	way, r := fork{source: ingressPeer, ingress: ingress}, known.routes[api.JoinKey(ingress.Namespace, to.Service.Name)]
	if r == nil {
		way.end = proxyPage(machine.StatusUnavailable, removalOf(w, api.JoinKey(ingress.Namespace, to.Service.Name)), because("noService", "service", to.Service.Name))
		return way
	}
	way.service, way.cause = r.service, r.cause
	at := slices.IndexFunc(r.service.Spec.Ports, func(p v1.ServicePort) bool {
		return p.Port == to.Service.Port.Number || p.Name != "" && p.Name == to.Service.Port.Name
	})
	if at < 0 {
		way.end = proxyPage(machine.StatusUnavailable, r.cause, because("noPort", "service", r.service.Name))
	} else if way.backends = r.ports[r.service.Spec.Ports[at].Name].ready; len(way.backends) == 0 {
		way.end = proxyPage(machine.StatusUnavailable, r.cause, r.noEndpoints(r.service.Spec.Ports[at]).why)
	}
	return way
}

// proxy turns a failed connection into the page that the proxy answers with.
func (r *reply) proxy() {
	if r.Proxied = true; r.Err == nil {
		return
	}
	if errors.Is(r.Err, machine.ErrDropped) {
		r.Status, r.Took = machine.StatusGatewayTimeout, ingressPatience
	}
	r.Status = cmp.Or(r.Status, machine.StatusBadGateway)
	r.Err, r.Body = nil, machine.ErrorPage(r.Status)
}
