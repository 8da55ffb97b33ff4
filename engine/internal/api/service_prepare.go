package api

import (
	"fmt"
	"slices"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation/field"
	netutils "k8s.io/utils/net"

	"github.com/kubestep/kubestep/engine/internal/sim"
)

func prepareService(w *sim.World, service, old *v1.Service) error {
	spec := &service.Spec
	if old != nil {
		keepAllocations(spec, &old.Spec)
	} else if spec.ClusterIP != "" && len(spec.ClusterIPs) == 0 {
		spec.ClusterIPs = []string{spec.ClusterIP}
	}
	errs := settleFamilies(spec)
	if len(errs) == 0 {
		errs = allocateClusterIP(w, service, old)
	}
	ports := nodePortPool{w: w, service: service, isNew: old == nil, given: sets.New[int32]()}
	if len(errs) == 0 {
		errs = ports.allocate()
	}
	if len(errs) > 0 {
		return apierrors.NewInvalid(schema.GroupKind{Kind: "Service"}, service.Name, errs)
	}
	if old != nil {
		if err := repeatedNodePort(spec); err != nil {
			return err
		}
		dropFieldsOfOldType(service, &old.Spec)
	}
	return ports.allocateHealthCheck()
}

// repeatedNodePort is how an update learns of this mistake: before validation, and as a failure of the server.
func repeatedNodePort(spec *v1.ServiceSpec) error {
	seen := map[string]bool{}
	for _, port := range spec.Ports {
		key := fmt.Sprintf("{%s %d}", port.Protocol, port.NodePort)
		if seen[key] && port.NodePort != 0 && hasNodePorts(spec) {
			return &apierrors.StatusError{ErrStatus: metav1.Status{
				Status: metav1.StatusFailure, Code: statusServerError, Message: "duplicate nodePort: " + key,
			}}
		}
		seen[key] = true
	}
	return nil
}

// keepAllocations lets an update leave out what the server once filled in.
func keepAllocations(spec, old *v1.ServiceSpec) {
	if hasClusterIP(spec) && hasClusterIP(old) {
		setDefault(&spec.ClusterIP, old.ClusterIP)
		setDefault(&spec.IPFamilyPolicy, old.IPFamilyPolicy)
		if len(spec.ClusterIPs) == 0 {
			spec.ClusterIPs = old.ClusterIPs
		}
	}
	switch {
	case spec.ClusterIP == old.ClusterIP && len(spec.ClusterIPs) == 0:
		spec.ClusterIPs = old.ClusterIPs
	case spec.ClusterIP != old.ClusterIP && slices.Equal(spec.ClusterIPs, old.ClusterIPs):
		if spec.ClusterIPs = nil; spec.ClusterIP != "" {
			spec.ClusterIPs = []string{spec.ClusterIP}
		}
	}
	if wantsNodePorts(spec) && wantsNodePorts(old) {
		named, used := map[string]int32{}, nodePortsOf(spec)
		for _, port := range old.Ports {
			named[port.Name] = port.NodePort
		}
		for i := range spec.Ports {
			if port := &spec.Ports[i]; !used.Has(named[port.Name]) {
				setDefault(&port.NodePort, named[port.Name])
			}
		}
	}
	if hasHealthCheck(spec) && hasHealthCheck(old) {
		setDefault(&spec.HealthCheckNodePort, old.HealthCheckNodePort)
	}
}

// settleFamilies fills in the IP families, of which this cluster has only IPv4.
func settleFamilies(spec *v1.ServiceSpec) field.ErrorList {
	if !hasClusterIP(spec) {
		return nil
	}
	var p problems
	if p.clusterAddresses(spec); len(p) > 0 {
		return field.ErrorList(p)
	}
	// Such a Service is only a name for addresses given by hand, which may be of any family.
	onlyAName := isHeadless(spec) && len(spec.Selector) == 0
	if onlyAName {
		setDefault(&spec.IPFamilyPolicy, new(v1.IPFamilyPolicyRequireDualStack))
	}
	setDefault(&spec.IPFamilyPolicy, new(v1.IPFamilyPolicySingleStack))
	path, policy := field.NewPath("spec"), *spec.IPFamilyPolicy
	if policy == v1.IPFamilyPolicySingleStack {
		const needsDual = "must be 'RequireDualStack' or 'PreferDualStack' when multiple "
		p.invalidIf(len(spec.ClusterIPs) == 2, path.Child("ipFamilyPolicy"), policy, needsDual+"cluster IPs are specified")
		p.invalidIf(len(spec.IPFamilies) == 2, path.Child("ipFamilyPolicy"), policy, needsDual+"IP families are specified")
	}
	for i, address := range spec.ClusterIPs {
		p.invalidIf(i >= len(spec.IPFamilies) && netutils.IsIPv6String(address),
			path.Child("clusterIPs").Index(i), spec.ClusterIPs, "IPv6 is not configured on this cluster")
	}
	if len(p) > 0 {
		return field.ErrorList(p)
	}
	if len(spec.IPFamilies) == 0 {
		spec.IPFamilies = []v1.IPFamily{v1.IPv4Protocol}
	}
	if onlyAName {
		for _, family := range []v1.IPFamily{v1.IPv4Protocol, v1.IPv6Protocol} {
			if policy != v1.IPFamilyPolicySingleStack && !slices.Contains(spec.IPFamilies, family) {
				spec.IPFamilies = append(spec.IPFamilies, family)
			}
		}
		return nil
	}
	p.invalidIf(policy == v1.IPFamilyPolicyRequireDualStack, path.Child("ipFamilyPolicy"), policy, "this cluster is not configured for dual-stack services")
	for i, family := range spec.IPFamilies {
		p.invalidIf(family != v1.IPv4Protocol, path.Child("ipFamilies").Index(i), family, "not configured on this cluster")
	}
	return field.ErrorList(p)
}

// dropFieldsOfOldType clears what only the former type needed, unless the update itself has changed it.
func dropFieldsOfOldType(service *v1.Service, old *v1.ServiceSpec) {
	spec := &service.Spec
	lost := func(needs func(*v1.ServiceSpec) bool) bool { return needs(old) && !needs(spec) }
	if lost(hasClusterIP) {
		if spec.ClusterIP == old.ClusterIP && slices.Equal(spec.ClusterIPs, old.ClusterIPs) {
			spec.ClusterIP, spec.ClusterIPs = "", nil
		}
		dropIfSame(&spec.IPFamilies, old.IPFamilies)
		dropIfSame(&spec.IPFamilyPolicy, old.IPFamilyPolicy)
	}
	if !hasClusterIP(spec) {
		dropIfSame(&spec.InternalTrafficPolicy, old.InternalTrafficPolicy)
	}
	if lost(hasNodePorts) && nodePortsOf(old).IsSuperset(nodePortsOf(spec)) {
		for i := range spec.Ports {
			spec.Ports[i].NodePort = 0
		}
	}
	if lost(hasHealthCheck) {
		dropIfSame(&spec.HealthCheckNodePort, old.HealthCheckNodePort)
	}
	if lost(isLoadBalancer) {
		dropIfSame(&spec.AllocateLoadBalancerNodePorts, old.AllocateLoadBalancerNodePorts)
		dropIfSame(&spec.LoadBalancerClass, old.LoadBalancerClass)
		service.Status.LoadBalancer = v1.LoadBalancerStatus{}
	}
	if lost(reachableFromOutside) {
		dropIfSame(&spec.ExternalTrafficPolicy, old.ExternalTrafficPolicy)
	}
}

func dropIfSame[V any](value *V, old V) {
	if equality.Semantic.DeepEqual(*value, old) {
		*value = *new(V)
	}
}
