package api

import (
	v1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	netutils "k8s.io/utils/net"
	"k8s.io/utils/ptr"
)

// NetworkPolicies say which Pods may talk to which.
var NetworkPolicies = define(networkingv1.SchemeGroupVersion, "networkpolicies", namespaced, rules[*networkingv1.NetworkPolicy]{
	generations: true,
	defaults:    defaultNetworkPolicy,
	validate:    validateNetworkPolicy,
	warn: func(policy, _ *networkingv1.NetworkPolicy) []string {
		var warnings []string
		for _, rule := range trafficRules(&policy.Spec) {
			for i, peer := range rule.peers {
				if at := rule.peersPath.Index(i).Child("ipBlock"); peer.IPBlock != nil {
					warnings = append(warnings, validation.GetWarningsForCIDR(at.Child("cidr"), peer.IPBlock.CIDR)...)
					for j, block := range peer.IPBlock.Except {
						warnings = append(warnings, validation.GetWarningsForCIDR(at.Child("except").Index(j), block)...)
					}
				}
			}
		}
		return warnings
	},
	columns: betweenNameAndAge(
		shown("Pod-Selector", func(policy *networkingv1.NetworkPolicy) any {
			return metav1.FormatLabelSelector(&policy.Spec.PodSelector)
		}),
	),
}, "netpol")

// trafficRule is a rule of either direction.
type trafficRule struct {
	ports                []networkingv1.NetworkPolicyPort
	peers                []networkingv1.NetworkPolicyPeer
	portsPath, peersPath *field.Path
}

func trafficRules(spec *networkingv1.NetworkPolicySpec) []trafficRule {
	var both []trafficRule
	for i, rule := range spec.Ingress {
		at := field.NewPath("spec", "ingress").Index(i)
		both = append(both, trafficRule{rule.Ports, rule.From, at.Child("ports"), at.Child("from")})
	}
	for i, rule := range spec.Egress {
		at := field.NewPath("spec", "egress").Index(i)
		both = append(both, trafficRule{rule.Ports, rule.To, at.Child("ports"), at.Child("to")})
	}
	return both
}

func defaultNetworkPolicy(policy *networkingv1.NetworkPolicy) {
	spec := &policy.Spec
	for _, rule := range trafficRules(spec) {
		for i := range rule.ports {
			setDefault(&rule.ports[i].Protocol, new(v1.ProtocolTCP))
		}
	}
	if len(spec.PolicyTypes) == 0 {
		spec.PolicyTypes = []networkingv1.PolicyType{networkingv1.PolicyTypeIngress}
		if len(spec.Egress) > 0 {
			spec.PolicyTypes = append(spec.PolicyTypes, networkingv1.PolicyTypeEgress)
		}
	}
}

func validateNetworkPolicy(policy *networkingv1.NetworkPolicy) field.ErrorList {
	var p problems
	spec, path := &policy.Spec, field.NewPath("spec")
	p.selectorOfLabels(&spec.PodSelector, path.Child("podSelector"))
	for _, rule := range trafficRules(spec) {
		for i, port := range rule.ports {
			p.policyPort(port, rule.portsPath.Index(i))
		}
		for i, peer := range rule.peers {
			p.policyPeer(peer, rule.peersPath.Index(i))
		}
	}
	if len(spec.PolicyTypes) > 2 {
		return append(field.ErrorList(p), field.Invalid(path.Child("policyTypes"), spec.PolicyTypes, "may not specify more than two policyTypes"))
	}
	for i, direction := range spec.PolicyTypes {
		oneOf(&p, path.Child("policyTypes").Index(i), direction, networkingv1.PolicyTypeIngress, networkingv1.PolicyTypeEgress)
	}
	return field.ErrorList(p)
}

func (p *problems) policyPort(port networkingv1.NetworkPolicyPort, path *field.Path) {
	oneOf(p, path.Child("protocol"), *port.Protocol, v1.ProtocolTCP, v1.ProtocolUDP, v1.ProtocolSCTP)
	first, end, endPath := port.Port, ptr.Deref(port.EndPort, 0), path.Child("endPort")
	switch ranged := port.EndPort != nil; {
	case first == nil:
		p.invalidIf(ranged, endPath, end, "may not be specified when `port` is not specified")
	case first.Type == intstr.String:
		p.invalidIf(ranged, endPath, end, "may not be specified when `port` is non-numeric")
		p.port(*first, path.Child("port"))
	default:
		if p.port(*first, path.Child("port")); ranged {
			p.invalidIf(end < first.IntVal, endPath, first.IntVal, "must be greater than or equal to `port`")
			p.invalid(endPath, end, validation.IsValidPortNum(int(end)))
		}
	}
}

func (p *problems) policyPeer(peer networkingv1.NetworkPolicyPeer, path *field.Path) {
	p.selectorOfLabels(peer.PodSelector, path.Child("podSelector"))
	p.selectorOfLabels(peer.NamespaceSelector, path.Child("namespaceSelector"))
	selects := peer.PodSelector != nil || peer.NamespaceSelector != nil
	if peer.IPBlock == nil {
		p.requireBecause(path, selects, "must specify a peer")
		return
	}
	p.policyBlock(peer.IPBlock, path.Child("ipBlock"))
	p.forbidIf(selects, path, "may not specify both ipBlock and another peer")
}

func (p *problems) policyBlock(block *networkingv1.IPBlock, path *field.Path) {
	if !p.require(path.Child("cidr"), block.CIDR != "") || !p.addressBlock(path.Child("cidr"), block.CIDR) {
		return
	}
	_, whole, _ := netutils.ParseCIDRSloppy(block.CIDR)
	wholeBits, _ := whole.Mask.Size()
	for i, exception := range block.Except {
		if at := path.Child("except").Index(i); p.addressBlock(at, exception) {
			_, part, _ := netutils.ParseCIDRSloppy(exception)
			partBits, _ := part.Mask.Size()
			p.invalidIf(!whole.Contains(part.IP) || partBits <= wholeBits, at, exception, "must be a strict subset of `cidr`")
		}
	}
}
