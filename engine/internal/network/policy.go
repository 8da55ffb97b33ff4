package network

import (
	"net/netip"
	"slices"

	v1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	"github.com/kubestep/kubestep/engine/internal/api"
	"github.com/kubestep/kubestep/engine/internal/machine"
	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

// peer is one end of a connection, as a NetworkPolicy sees it. Only a Pod has a namespace.
type peer struct {
	ip, node  string
	namespace string
	labels    labels.Set
	// pod is missing for a Pod that is only thought of, such as that of DNS. No policy isolates such a one.
	pod *v1.Pod
	// outside is set for a client beyond the cluster, which comes in through node.
	outside bool
}

var dnsPeer = peer{ip: "10.244.0.3", namespace: metav1.NamespaceSystem, labels: labels.Set{"k8s-app": "kube-dns"}}

func peerOf(w *sim.World, from machine.Client) peer {
	p := peer{ip: from.IP, node: from.Node}
	if pod := api.Pods.Get(w, api.KeyOf(from.Pod)); pod != nil && !pod.Spec.HostNetwork {
		p.namespace, p.labels, p.pod = pod.Namespace, pod.Labels, pod
	}
	return p
}

// policyCauses has what last wrote each NetworkPolicy.
var policyCauses = sim.NewTable[sim.Cause]()

func notePolicy(w *sim.World, change model.Change) {
	if policyCauses.Set(w, api.KeyOf(change.Ref), w.Cause()); change.After == nil {
		policyCauses.Delete(w, api.KeyOf(change.Ref))
	}
}

// barrier is what becomes of a connection that a policy forbids, or nil.
func barrier(w *sim.World, source peer, ip string, port int32) *reply {
	if policyCauses.Len(w) == 0 || source.ip == ip {
		return nil
	}
	ref, _ := machine.PodAt(w, ip)
	target := peerOf(w, machine.Client{IP: ip, Pod: ref})
	c := connection{source, target, v1.ProtocolTCP, port}
	if policy := c.forbiddenBy(w, networkingv1.PolicyTypeEgress); policy != nil {
		return dropped(policyCauses.At(w, api.Key(policy)), "policyOut", "policy", policy.Name, "pod", source.pod.Name)
	}
	// A Pod's own node can always reach it.
	if target.pod != nil && source.ip == machine.HostNamed(w, target.pod.Spec.NodeName).IP() {
		return nil
	}
	if policy := c.forbiddenBy(w, networkingv1.PolicyTypeIngress); policy != nil {
		return dropped(policyCauses.At(w, api.Key(policy)), "policyIn", "policy", policy.Name, "pod", target.pod.Name)
	}
	return nil
}

type connection struct {
	source, target peer
	protocol       v1.Protocol
	port           int32
}

// forbiddenBy returns a policy that isolates the end of this direction, unless one of them allows the connection.
func (c connection) forbiddenBy(w *sim.World, direction networkingv1.PolicyType) (isolating *networkingv1.NetworkPolicy) {
	subject, other := c.target, c.source
	if direction == networkingv1.PolicyTypeEgress {
		subject, other = c.source, c.target
	}
	if subject.pod == nil {
		return nil
	}
	for _, policy := range api.NetworkPolicies.List(w, subject.namespace) {
		if !slices.Contains(policy.Spec.PolicyTypes, direction) || !selects(&policy.Spec.PodSelector, subject.labels) {
			continue
		}
		allows := func(peers []networkingv1.NetworkPolicyPeer, ports []networkingv1.NetworkPolicyPort) bool {
			admits := func(rule networkingv1.NetworkPolicyPeer) bool { return other.fits(w, rule, policy.Namespace) }
			return (len(peers) == 0 || slices.ContainsFunc(peers, admits)) && (len(ports) == 0 || slices.ContainsFunc(ports, c.uses))
		}
		in := func(rule networkingv1.NetworkPolicyIngressRule) bool { return allows(rule.From, rule.Ports) }
		out := func(rule networkingv1.NetworkPolicyEgressRule) bool { return allows(rule.To, rule.Ports) }
		if direction == networkingv1.PolicyTypeIngress && slices.ContainsFunc(policy.Spec.Ingress, in) ||
			direction == networkingv1.PolicyTypeEgress && slices.ContainsFunc(policy.Spec.Egress, out) {
			return nil
		}
		if isolating == nil {
			isolating = policy
		}
	}
	return isolating
}

func selects(selector *metav1.LabelSelector, set labels.Set) bool {
	return api.Selector(selector).Matches(set)
}

func (p peer) fits(w *sim.World, rule networkingv1.NetworkPolicyPeer, home string) bool {
	if block := rule.IPBlock; block != nil {
		holds := func(cidr string) bool {
			prefix, err := netip.ParsePrefix(cidr)
			return err == nil && within(prefix, p.ip)
		}
		return holds(block.CIDR) && !slices.ContainsFunc(block.Except, holds)
	}
	if p.namespace == "" || rule.PodSelector != nil && !selects(rule.PodSelector, p.labels) {
		return false
	}
	if rule.NamespaceSelector == nil {
		return p.namespace == home
	}
	marks := labels.Set{v1.LabelMetadataName: p.namespace}
	if namespace := api.Namespaces.Get(w, p.namespace); namespace != nil {
		marks = namespace.Labels
	}
	return selects(rule.NamespaceSelector, marks)
}

func (c connection) uses(rule networkingv1.NetworkPolicyPort) bool {
	switch {
	case ptr.Deref(rule.Protocol, v1.ProtocolTCP) != c.protocol:
		return false
	case rule.Port == nil:
		return true
	case rule.Port.Type == intstr.Int:
		return rule.Port.IntVal <= c.port && c.port <= ptr.Deref(rule.EndPort, rule.Port.IntVal)
	case c.target.pod == nil:
		return c.target.ip == dnsPeer.ip && rule.Port.StrVal == "dns"
	}
	return slices.ContainsFunc(slices.Concat(c.target.pod.Spec.Containers, c.target.pod.Spec.InitContainers), func(container v1.Container) bool {
		return slices.ContainsFunc(container.Ports, func(p v1.ContainerPort) bool {
			return p.Name == rule.Port.StrVal && p.ContainerPort == c.port && p.Protocol == c.protocol
		})
	})
}
