package api

import (
	"cmp"
	"fmt"
	"strings"

	v1 "k8s.io/api/core/v1"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

// Services give a set of Pods one address.
var Services = define(core, "services", namespaced, rules[*v1.Service]{
	validName:      apivalidation.NameIsDNS1035Label,
	defaults:       defaultService,
	prepare:        prepareService,
	validate:       validateService,
	validateUpdate: validateServiceUpdate,
	validateStatus: validateServiceStatus,
	warn:           serviceWarnings,
	fields: func(s *v1.Service) fields.Set {
		return fields.Set{"spec.clusterIP": s.Spec.ClusterIP, "spec.type": string(s.Spec.Type)}
	},
	columns: betweenNameAndAge(
		shown("Type", func(s *v1.Service) any { return string(s.Spec.Type) }),
		shown("Cluster-IP", func(s *v1.Service) any { return orNone(s.Spec.ClusterIP) }),
		shown("External-IP", externalAddresses),
		shown("Port(s)", servicePorts),
		shownWide("Selector", func(s *v1.Service) any { return labels.FormatLabels(s.Spec.Selector) }),
	),
}, "svc")

func defaultService(service *v1.Service) {
	spec := &service.Spec
	setDefault(&spec.Type, v1.ServiceTypeClusterIP)
	setDefault(&spec.SessionAffinity, v1.ServiceAffinityNone)
	switch spec.SessionAffinity {
	case v1.ServiceAffinityNone:
		spec.SessionAffinityConfig = nil
	case v1.ServiceAffinityClientIP:
		setDefault(&spec.SessionAffinityConfig, &v1.SessionAffinityConfig{})
		setDefault(&spec.SessionAffinityConfig.ClientIP, &v1.ClientIPConfig{})
		setDefault(&spec.SessionAffinityConfig.ClientIP.TimeoutSeconds, new(v1.DefaultClientIPServiceAffinitySeconds))
	}
	for i := range spec.Ports {
		port := &spec.Ports[i]
		setDefault(&port.Protocol, v1.ProtocolTCP)
		if port.TargetPort == intstr.FromInt32(0) || port.TargetPort == intstr.FromString("") {
			port.TargetPort = intstr.FromInt32(port.Port)
		}
	}
	if reachableFromOutside(spec) {
		setDefault(&spec.ExternalTrafficPolicy, v1.ServiceExternalTrafficPolicyCluster)
	}
	if hasClusterIP(spec) {
		setDefault(&spec.InternalTrafficPolicy, new(v1.ServiceInternalTrafficPolicyCluster))
	}
	if isLoadBalancer(spec) {
		setDefault(&spec.AllocateLoadBalancerNodePorts, new(true))
		for i := range service.Status.LoadBalancer.Ingress {
			if ingress := &service.Status.LoadBalancer.Ingress[i]; ingress.IP != "" {
				setDefault(&ingress.IPMode, new(v1.LoadBalancerIPModeVIP))
			}
		}
	}
}

func hasClusterIP(spec *v1.ServiceSpec) bool   { return spec.Type != v1.ServiceTypeExternalName }
func isHeadless(spec *v1.ServiceSpec) bool     { return spec.ClusterIP == v1.ClusterIPNone }
func isLoadBalancer(spec *v1.ServiceSpec) bool { return spec.Type == v1.ServiceTypeLoadBalancer }

func hasNodePorts(spec *v1.ServiceSpec) bool {
	return spec.Type == v1.ServiceTypeNodePort || isLoadBalancer(spec)
}

func hasHealthCheck(spec *v1.ServiceSpec) bool {
	return isLoadBalancer(spec) && spec.ExternalTrafficPolicy == v1.ServiceExternalTrafficPolicyLocal
}

func reachableFromOutside(spec *v1.ServiceSpec) bool {
	return hasNodePorts(spec) || spec.Type == v1.ServiceTypeClusterIP && len(spec.ExternalIPs) > 0
}

func serviceWarnings(service, _ *v1.Service) []string {
	var warnings []string
	warnIf := func(applies bool, warning string) {
		if applies {
			warnings = append(warnings, warning)
		}
	}
	spec, path := &service.Spec, field.NewPath("spec")
	_, hinted := service.Annotations[v1.DeprecatedAnnotationTopologyAwareHints]
	warnIf(hinted, fmt.Sprintf("annotation %s is deprecated, please use %s instead", v1.DeprecatedAnnotationTopologyAwareHints, v1.AnnotationTopologyMode))
	if isHeadless(spec) {
		warnIf(spec.LoadBalancerIP != "", "spec.loadBalancerIP is ignored for headless services")
		warnIf(len(spec.ExternalIPs) > 0, "spec.externalIPs is ignored for headless services")
		warnIf(spec.SessionAffinity != v1.ServiceAffinityNone, "spec.SessionAffinity is ignored for headless services")
	}
	for i, address := range spec.ExternalIPs {
		warnings = append(warnings, validation.GetWarningsForIP(path.Child("externalIPs").Index(i), address)...)
	}
	if spec.LoadBalancerIP != "" {
		warnings = append(warnings, validation.GetWarningsForIP(path.Child("loadBalancerIP"), spec.LoadBalancerIP)...)
	}
	for i, block := range spec.LoadBalancerSourceRanges {
		warnings = append(warnings, validation.GetWarningsForCIDR(path.Child("loadBalancerSourceRanges").Index(i), block)...)
	}
	warnIf(!hasClusterIP(spec) && len(spec.ExternalIPs) > 0, `spec.externalIPs is ignored when spec.type is "ExternalName"`)
	warnIf(hasClusterIP(spec) && spec.ExternalName != "", `spec.externalName is ignored when spec.type is not "ExternalName"`)
	return warnings
}

func externalAddresses(service *v1.Service) any {
	spec := &service.Spec
	if !hasClusterIP(spec) {
		return spec.ExternalName
	}
	if !isLoadBalancer(spec) {
		return orNone(strings.Join(spec.ExternalIPs, ","))
	}
	var addresses []string
	for _, ingress := range service.Status.LoadBalancer.Ingress {
		addresses = append(addresses, cmp.Or(ingress.IP, ingress.Hostname))
	}
	return cmp.Or(strings.Join(append(sortedSet(addresses), spec.ExternalIPs...), ","), "<pending>")
}

func servicePorts(service *v1.Service) any {
	var ports []string
	for _, port := range service.Spec.Ports {
		if port.NodePort > 0 {
			ports = append(ports, fmt.Sprintf("%d:%d/%s", port.Port, port.NodePort, port.Protocol))
		} else {
			ports = append(ports, fmt.Sprintf("%d/%s", port.Port, port.Protocol))
		}
	}
	return orNone(strings.Join(ports, ","))
}
