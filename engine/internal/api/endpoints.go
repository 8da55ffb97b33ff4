package api

import (
	"cmp"
	"fmt"
	"strings"

	v1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	netutils "k8s.io/utils/net"

	"github.com/kubestep/kubestep/engine/internal/sim"
)

// Endpoints are the older list of what is behind a Service.
var Endpoints = define(core, "endpoints", namespaced, rules[*v1.Endpoints]{
	defaults: func(e *v1.Endpoints) {
		for _, subset := range e.Subsets {
			for i := range subset.Ports {
				setDefault(&subset.Ports[i].Protocol, v1.ProtocolTCP)
			}
		}
	},
	validate: validateEndpoints,
	columns:  betweenNameAndAge(shown("Endpoints", endpointsCell)),
}, "ep")

func validateEndpoints(e *v1.Endpoints) field.ErrorList {
	var p problems
	for i, subset := range e.Subsets {
		path := field.NewPath("subsets").Index(i)
		p.requireBecause(path, len(subset.Addresses)+len(subset.NotReadyAddresses) > 0, "must specify `addresses` or `notReadyAddresses`")
		p.endpointAddresses(subset.Addresses, path.Child("addresses"))
		p.endpointAddresses(subset.NotReadyAddresses, path.Child("notReadyAddresses"))
		for j, port := range subset.Ports {
			at := path.Child("ports").Index(j)
			if p.require(at.Child("name"), port.Name != "" || len(subset.Ports) == 1); port.Name != "" {
				p.invalid(at.Child("name"), port.Name, validation.IsDNS1123Label(port.Name))
			}
			p.invalid(at.Child("port"), port.Port, validation.IsValidPortNum(int(port.Port)))
			p.transport(at.Child("protocol"), port.Protocol)
			p.appProtocol(at, port.AppProtocol)
		}
	}
	return field.ErrorList(p)
}

func (p *problems) endpointAddresses(addresses []v1.EndpointAddress, path *field.Path) {
	for i, address := range addresses {
		at := path.Index(i)
		readable := p.ipAddress(at.Child("ip"), address.IP)
		if address.Hostname != "" {
			p.invalid(at.Child("hostname"), address.Hostname, validation.IsDNS1123Label(address.Hostname))
		}
		if address.NodeName != nil {
			p.invalid(at.Child("nodeName"), *address.NodeName, validation.IsDNS1123Subdomain(*address.NodeName))
		}
		if readable {
			p.reachableAddress(at.Child("ip"), address.IP)
		} else {
			p.add(field.Invalid(at.Child("ip"), address.IP, "must be a valid IP address"))
		}
	}
}

func endpointsCell(e *v1.Endpoints) any {
	if len(e.Subsets) == 0 {
		return orNone("")
	}
	// Only the first few are spelt out, so that many ports times many addresses cost no more than their sum.
	var first []string
	total := 0
	for _, subset := range e.Subsets {
		ports := max(len(subset.Ports), 1)
		total += ports * len(subset.Addresses)
		for i := 0; i < ports*len(subset.Addresses) && len(first) < fewItems; i++ {
			address := subset.Addresses[i%len(subset.Addresses)].IP
			if len(subset.Ports) > 0 {
				if strings.Contains(address, ":") {
					address = "[" + address + "]"
				}
				address += ":" + sim.Number(subset.Ports[i/len(subset.Addresses)].Port)
			}
			first = append(first, address)
		}
	}
	return firstFew(first, total)
}

// EndpointSlices list what is behind a Service.
var EndpointSlices = define(discoveryv1.SchemeGroupVersion, "endpointslices", namespaced, rules[*discoveryv1.EndpointSlice]{
	defaults: func(slice *discoveryv1.EndpointSlice) {
		for i := range slice.Ports {
			setDefault(&slice.Ports[i].Name, new(""))
			setDefault(&slice.Ports[i].Protocol, new(v1.ProtocolTCP))
		}
	},
	// A slice has no spec: its generation follows all its content, and its labels.
	prepare: func(_ *sim.World, slice, old *discoveryv1.EndpointSlice) error {
		content := func(s *discoveryv1.EndpointSlice) []any { return []any{s.Labels, s.AddressType, s.Endpoints, s.Ports} }
		if old == nil {
			slice.Generation = 1
		} else if !equality.Semantic.DeepEqual(content(slice), content(old)) {
			slice.Generation++
		}
		return nil
	},
	validate: validateEndpointSlice,
	validateUpdate: func(slice, old *discoveryv1.EndpointSlice) field.ErrorList {
		return apivalidation.ValidateImmutableField(slice.AddressType, old.AddressType, field.NewPath("addressType"))
	},
	warn: func(slice, _ *discoveryv1.EndpointSlice) []string {
		if slice.AddressType == discoveryv1.AddressTypeFQDN {
			return []string{"spec.addressType: FQDN endpoints are deprecated"}
		}
		return nil
	},
	columns: betweenNameAndAge(
		shown("AddressType", func(slice *discoveryv1.EndpointSlice) any { return string(slice.AddressType) }),
		shown("Ports", func(slice *discoveryv1.EndpointSlice) any {
			var ports []string
			for _, port := range slice.Ports {
				if port.Port != nil {
					ports = append(ports, sim.Number(*port.Port))
				} else {
					ports = append(ports, *port.Name)
				}
			}
			return cmp.Or(firstFew(ports, len(ports)), unsetCell)
		}),
		shown("Endpoints", func(slice *discoveryv1.EndpointSlice) any {
			var addresses []string
			for _, endpoint := range slice.Endpoints {
				addresses = append(addresses, endpoint.Addresses...)
			}
			return cmp.Or(firstFew(addresses, len(addresses)), unsetCell)
		}),
	),
})

func validateEndpointSlice(slice *discoveryv1.EndpointSlice) field.ErrorList {
	var p problems
	if at := field.NewPath("addressType"); p.require(at, slice.AddressType != "") {
		oneOf(&p, at, slice.AddressType, discoveryv1.AddressTypeFQDN, discoveryv1.AddressTypeIPv4, discoveryv1.AddressTypeIPv6)
	}
	const mostEndpoints = 1000
	if len(slice.Endpoints) > mostEndpoints {
		return append(field.ErrorList(p), field.TooMany(field.NewPath("endpoints"), len(slice.Endpoints), mostEndpoints))
	}
	for i, endpoint := range slice.Endpoints {
		at := field.NewPath("endpoints").Index(i)
		p.requireBecause(at.Child("addresses"), len(endpoint.Addresses) > 0, "must contain at least 1 address")
		for j, address := range endpoint.Addresses {
			p.sliceAddress(at.Child("addresses"), j, address, slice.AddressType)
		}
		if endpoint.NodeName != nil {
			p.invalid(at.Child("nodeName"), *endpoint.NodeName, validation.IsDNS1123Subdomain(*endpoint.NodeName))
		}
		if endpoint.Hostname != nil {
			p.invalid(at.Child("hostname"), *endpoint.Hostname, validation.IsDNS1123Label(*endpoint.Hostname))
		}
	}
	names := map[string]bool{}
	for i, port := range slice.Ports {
		at := field.NewPath("ports").Index(i)
		if *port.Name != "" {
			p.invalid(at.Child("name"), *port.Name, validation.IsDNS1123Label(*port.Name))
		}
		p.unique(at.Child("name"), *port.Name, names)
		p.transport(at.Child("protocol"), *port.Protocol)
		p.appProtocol(at, port.AppProtocol)
	}
	return field.ErrorList(p)
}

func (p *problems) sliceAddress(list *field.Path, i int, address string, family discoveryv1.AddressType) {
	switch family {
	case discoveryv1.AddressTypeFQDN:
		p.add(validation.IsFullyQualifiedDomainName(list.Index(i), address)...)
	case discoveryv1.AddressTypeIPv4, discoveryv1.AddressTypeIPv6:
		if netutils.ParseIPSloppy(address) != nil && netutils.IsIPv6String(address) != (family == discoveryv1.AddressTypeIPv6) {
			p.add(field.Invalid(list, address, fmt.Sprintf("must be an %s address", family)))
		} else {
			p.reachableAddress(list.Index(i), address)
		}
	}
}
