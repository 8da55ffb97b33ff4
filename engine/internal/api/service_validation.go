package api

import (
	"fmt"
	"strings"

	v1 "k8s.io/api/core/v1"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	netutils "k8s.io/utils/net"
	"k8s.io/utils/ptr"
)

const onlyLoadBalancers = "may only be used when `type` is 'LoadBalancer'"

func validateService(service *v1.Service) field.ErrorList {
	var p problems
	spec, path := &service.Spec, field.NewPath("spec")
	p.require(path.Child("ports"), len(spec.Ports) > 0 || isHeadless(spec) || !hasClusterIP(spec))
	p.invalidIf(hasNodePorts(spec) && isHeadless(spec), path.Child("clusterIPs").Index(0), v1.ClusterIPNone,
		fmt.Sprintf("may not be set to 'None' for %s services", spec.Type))
	if !hasClusterIP(spec) {
		const notForNames = "may not be set for ExternalName services"
		p.forbidIf(len(spec.ClusterIPs) > 0, path.Child("clusterIPs"), notForNames)
		p.forbidIf(len(spec.IPFamilies) > 0, path.Child("ipFamilies"), notForNames)
		p.forbidIf(spec.IPFamilyPolicy != nil, path.Child("ipFamilyPolicy"), notForNames)
		if name := strings.TrimSuffix(spec.ExternalName, "."); p.require(path.Child("externalName"), name != "") {
			p.invalid(path.Child("externalName"), name, validation.IsDNS1123Subdomain(name))
		}
	}
	names := map[string]bool{}
	for i, port := range spec.Ports {
		p.servicePort(port, path.Child("ports").Index(i), len(spec.Ports) > 1, names)
	}
	p.addSorted(metavalidation.ValidateLabels(spec.Selector, path.Child("selector")))
	oneOf(&p, path.Child("sessionAffinity"), spec.SessionAffinity, v1.ServiceAffinityClientIP, v1.ServiceAffinityNone)
	if spec.SessionAffinity == v1.ServiceAffinityClientIP {
		seconds := *spec.SessionAffinityConfig.ClientIP.TimeoutSeconds
		p.invalidIf(seconds <= 0 || seconds > 86400, path.Child("sessionAffinityConfig", "clientIP", "timeoutSeconds"), seconds,
			"must be greater than 0 and less than 86400")
	}
	for i, address := range spec.ExternalIPs {
		p.reachableAddress(path.Child("externalIPs").Index(i), address)
	}
	oneOf(&p, path.Child("type"), spec.Type, v1.ServiceTypeClusterIP, v1.ServiceTypeExternalName, v1.ServiceTypeLoadBalancer, v1.ServiceTypeNodePort)
	p.servicePortClashes(spec, path.Child("ports"))
	p.loadBalancerFields(spec, path)
	p.trafficPolicies(spec, path)
	return field.ErrorList(p)
}

func (p *problems) servicePort(port v1.ServicePort, path *field.Path, needsName bool, names map[string]bool) {
	if p.require(path.Child("name"), port.Name != "" || !needsName); port.Name != "" {
		p.invalid(path.Child("name"), port.Name, validation.IsDNS1123Label(port.Name))
		p.unique(path.Child("name"), port.Name, names)
	}
	p.invalid(path.Child("port"), port.Port, validation.IsValidPortNum(int(port.Port)))
	p.transport(path.Child("protocol"), port.Protocol)
	p.port(port.TargetPort, path.Child("targetPort"))
	p.appProtocol(path, port.AppProtocol)
}

func (p *problems) servicePortClashes(spec *v1.ServiceSpec, path *field.Path) {
	for i, port := range spec.Ports {
		p.forbidIf(spec.Type == v1.ServiceTypeClusterIP && port.NodePort != 0, path.Index(i).Child("nodePort"), "may not be used when `type` is 'ClusterIP'")
	}
	seen := map[v1.ServicePort]bool{}
	for i, port := range spec.Ports {
		key := v1.ServicePort{Protocol: port.Protocol, NodePort: port.NodePort}
		if port.NodePort != 0 && seen[key] {
			p.add(field.Duplicate(path.Index(i).Child("nodePort"), port.NodePort))
		}
		seen[key] = true
	}
	clear(seen)
	for i, port := range spec.Ports {
		key := v1.ServicePort{Protocol: port.Protocol, Port: port.Port}
		if seen[key] {
			p.add(field.Duplicate(path.Index(i), internalForm(key)))
		}
		seen[key] = true
	}
}

func (p *problems) clusterAddresses(spec *v1.ServiceSpec) {
	path := field.NewPath("spec")
	ips, families := path.Child("clusterIPs"), path.Child("ipFamilies")
	switch {
	case spec.ClusterIP == "":
		p.invalidIf(len(spec.ClusterIPs) > 0, ips, spec.ClusterIPs, "must be empty when `clusterIP` is not specified")
	case p.require(ips, len(spec.ClusterIPs) > 0):
		p.invalidIf(spec.ClusterIPs[0] != spec.ClusterIP, ips, spec.ClusterIPs, "first value must match `clusterIP`")
	}
	seen := map[string]bool{}
	for i, family := range spec.IPFamilies {
		oneOf(p, families.Index(i), family, v1.IPv4Protocol, v1.IPv6Protocol)
		p.unique(families.Index(i), string(family), seen)
	}
	supportedIfSet(p, path.Child("ipFamilyPolicy"), spec.IPFamilyPolicy,
		v1.IPFamilyPolicyPreferDualStack, v1.IPFamilyPolicyRequireDualStack, v1.IPFamilyPolicySingleStack)
	readable := true
	for i, address := range spec.ClusterIPs {
		if i == 0 && address == v1.ClusterIPNone {
			p.invalidIf(len(spec.ClusterIPs) > 1, ips, spec.ClusterIPs, "'None' must be the first and only value")
			readable = false
		} else if !p.ipAddress(ips.Index(i), address) {
			readable = false
		}
	}
	p.invalidIf(len(spec.ClusterIPs) > 2, ips, spec.ClusterIPs, "may only hold up to 2 values")
	if !readable {
		return
	}
	dual, _ := netutils.IsDualStackIPStrings(spec.ClusterIPs)
	p.invalidIf(len(spec.ClusterIPs) > 1 && !dual, ips, spec.ClusterIPs, "may specify no more than one IP for each IP family")
	for i, address := range spec.ClusterIPs[:min(len(spec.ClusterIPs), len(spec.IPFamilies))] {
		family := spec.IPFamilies[i]
		p.invalidIf(family == v1.IPv4Protocol && netutils.IsIPv6String(address) || family == v1.IPv6Protocol && netutils.IsIPv4String(address),
			ips.Index(i), address, fmt.Sprintf("expected an %s value as indicated by `ipFamilies[%d]`", family, i))
	}
}

func (p *problems) loadBalancerFields(spec *v1.ServiceSpec, path *field.Path) {
	ranges, other := path.Child("LoadBalancerSourceRanges"), !isLoadBalancer(spec)
	p.forbidIf(other && len(spec.LoadBalancerSourceRanges) > 0, ranges, onlyLoadBalancers)
	for i, block := range spec.LoadBalancerSourceRanges {
		p.addressBlock(ranges.Index(i), strings.TrimSpace(block))
	}
	p.forbidIf(other && spec.AllocateLoadBalancerNodePorts != nil, path.Child("allocateLoadBalancerNodePorts"), onlyLoadBalancers)
	if class := spec.LoadBalancerClass; class != nil && other {
		p.add(field.Forbidden(path.Child("loadBalancerClass"), onlyLoadBalancers))
	} else if class != nil {
		p.invalid(path.Child("loadBalancerClass"), *class, validation.IsQualifiedName(*class))
	}
}

func (p *problems) trafficPolicies(spec *v1.ServiceSpec, path *field.Path) {
	if at, policy := path.Child("externalTrafficPolicy"), spec.ExternalTrafficPolicy; reachableFromOutside(spec) {
		oneOf(p, at, policy, v1.ServiceExternalTrafficPolicyCluster, v1.ServiceExternalTrafficPolicyLocal)
	} else {
		p.invalidIf(policy != "", at, policy, "may only be set for externally-accessible services")
	}
	p.invalidIf(!hasHealthCheck(spec) && spec.HealthCheckNodePort != 0, path.Child("healthCheckNodePort"), spec.HealthCheckNodePort,
		"may only be set when `type` is 'LoadBalancer' and `externalTrafficPolicy` is 'Local'")
	supportedIfSet(p, path.Child("internalTrafficPolicy"), spec.InternalTrafficPolicy, v1.ServiceInternalTrafficPolicyCluster, v1.ServiceInternalTrafficPolicyLocal)
	supportedIfSet(p, path.Child("trafficDistribution"), spec.TrafficDistribution,
		v1.ServiceTrafficDistributionPreferClose, v1.ServiceTrafficDistributionPreferSameZone, v1.ServiceTrafficDistributionPreferSameNode)
}

func validateServiceUpdate(service, former *v1.Service) field.ErrorList {
	const settled = "may not change once set"
	var p problems
	spec, old, path := &service.Spec, &former.Spec, field.NewPath("spec")
	if hasClusterIP(spec) && hasClusterIP(old) {
		p.invalidIf(spec.ClusterIP != old.ClusterIP, path.Child("clusterIPs").Index(0), spec.ClusterIPs, settled)
	}
	if isLoadBalancer(spec) && isLoadBalancer(old) {
		p.invalidIf(!ptr.Equal(spec.LoadBalancerClass, old.LoadBalancerClass), path.Child("loadBalancerClass"), spec.LoadBalancerClass, settled)
	}
	if hasHealthCheck(spec) && hasHealthCheck(old) {
		p.forbidIf(spec.HealthCheckNodePort != old.HealthCheckNodePort, path.Child("healthCheckNodePort"), "field is immutable")
	}
	return field.ErrorList(p)
}

func validateServiceStatus(service, _ *v1.Service) field.ErrorList {
	var p problems
	path, entries := field.NewPath("status", "loadBalancer", "ingress"), service.Status.LoadBalancer.Ingress
	if len(entries) > 0 && !isLoadBalancer(&service.Spec) {
		return field.ErrorList{field.Forbidden(path, "may only be used when `spec.type` is 'LoadBalancer'")}
	}
	for i, ingress := range entries {
		p.balancerAddress(path.Index(i), ingress.IP, ingress.Hostname)
	}
	return field.ErrorList(p)
}

func (p *problems) balancerAddress(path *field.Path, ip, hostname string) {
	if ip != "" {
		p.ipAddress(path.Child("ip"), ip)
	}
	if hostname != "" {
		p.invalid(path.Child("hostname"), hostname, validation.IsDNS1123Subdomain(hostname))
		p.invalidIf(netutils.ParseIPSloppy(hostname) != nil, path.Child("hostname"), hostname, "must be a DNS name, not an IP address")
	}
}
