package network

import (
	"net/netip"
	"regexp"
	"slices"
	"strings"

	v1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/utils/ptr"

	"github.com/kubestep/kubestep/engine/internal/api"
	"github.com/kubestep/kubestep/engine/internal/machine"
	"github.com/kubestep/kubestep/engine/internal/sim"
)

const (
	clusterDomain = ".cluster.local"
	serviceDomain = ".svc" + clusterDomain
	podDomain     = ".pod" + clusterDomain
	// outsideIP is from a range that is set aside for examples.
	outsideIP = "198.51.100.10"
	dnsPort   = 53
)

// outsideName matches the names that end as those on the internet do.
var outsideName = regexp.MustCompile(`^[\w.-]+\.(com|org|net|edu|gov|info|io|dev|app|cloud|sh|ai|co|me|ch|cn|de|eu|fr|in|jp|nl|ru|uk|us)$`)

// Resolve looks a name up along a Pod's search path, and then outside.
func (Cluster) Resolve(w *sim.World, from machine.Client, name string) machine.Lookup {
	if pod := api.Pods.Get(w, api.KeyOf(from.Pod)); pod != nil && usesNodeDNS(&pod.Spec) {
		return resolveOutside(w, strings.TrimSuffix(strings.ToLower(name), "."))
	}
	if barsDNS(w, peerOf(w, from)) != nil {
		return machine.Lookup{Err: machine.ErrDropped}
	}
	return resolve(w, from.Pod.Namespace, name)
}

func usesNodeDNS(spec *v1.PodSpec) bool {
	return spec.DNSPolicy == v1.DNSDefault || spec.DNSPolicy == v1.DNSClusterFirst && spec.HostNetwork
}

// barsDNS returns a policy that keeps a Pod's questions from the name server, or nil.
func barsDNS(w *sim.World, source peer) *networkingv1.NetworkPolicy {
	return connection{source, dnsPeer, v1.ProtocolUDP, dnsPort}.forbiddenBy(w, networkingv1.PolicyTypeEgress)
}

func resolve(w *sim.World, namespace, name string) machine.Lookup {
	name, absolute := strings.CutSuffix(strings.ToLower(name), ".")
	endings := []string{"." + namespace + serviceDomain, serviceDomain, clusterDomain, ""}
	if absolute {
		endings = []string{""}
	}
	for _, ending := range endings {
		if found := resolveInside(w, name+ending); found.Alias != "" {
			return withAlias(w, found)
		} else if len(found.IPs) > 0 {
			return found
		}
	}
	return resolveOutside(w, name)
}

// withAlias follows ExternalName Services, which may name each other.
func withAlias(w *sim.World, found machine.Lookup) machine.Lookup {
	const longestChain = 8
	end := found
	for hops := 0; end.Alias != "" && hops < longestChain; hops++ {
		end = resolveInside(w, end.Alias)
	}
	if len(end.IPs) == 0 {
		end = resolveOutside(w, end.Name)
	}
	found.IPs, found.Err = end.IPs, end.Err
	return found
}

// resolveOutside has the hosts of Ingresses lead to the proxy, as their owner would have arranged.
func resolveOutside(w *sim.World, name string) machine.Lookup {
	for _, ingress := range latest(w).ingresses {
		if slices.ContainsFunc(ingress.Spec.Rules, func(rule networkingv1.IngressRule) bool { return hostRank(rule.Host, name) > 1 }) {
			return machine.Lookup{Name: name, IPs: []string{api.IngressIP}}
		}
	}
	if outsideName.MatchString(name) {
		return machine.Lookup{Name: name, IPs: []string{outsideIP}}
	}
	return machine.Lookup{Name: name, Err: machine.ErrNoName}
}

func resolveInside(w *sim.World, fullName string) machine.Lookup {
	found := machine.Lookup{Name: fullName}
	if name, isPod := strings.CutSuffix(fullName, podDomain); isPod {
		dashed, namespace, _ := strings.Cut(name, ".")
		if address, err := netip.ParseAddr(strings.ReplaceAll(dashed, "-", ".")); err == nil && api.Namespaces.Get(w, namespace) != nil {
			found.IPs = []string{address.String()}
		}
		return found
	}
	name, inside := strings.CutSuffix(fullName, serviceDomain)
	parts := strings.Split(name, ".")
	if !inside || len(parts) < 2 || len(parts) > 3 {
		return found
	}
	switch r := latest(w).routes[api.JoinKey(parts[len(parts)-1], parts[len(parts)-2])]; {
	case r == nil:
	case len(parts) == 2 && r.service.Spec.Type == v1.ServiceTypeExternalName:
		found.Alias = strings.TrimSuffix(r.service.Spec.ExternalName, ".")
	case len(parts) == 2 && hasClusterIP(r.service):
		found.IPs = []string{r.service.Spec.ClusterIP}
	default:
		for _, b := range r.ready {
			if len(parts) == 2 || parts[0] == ptr.Deref(b.endpoint.Hostname, strings.ReplaceAll(b.ip, ".", "-")) {
				found.IPs = append(found.IPs, b.ip)
			}
		}
	}
	return found
}
