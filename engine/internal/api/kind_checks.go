package api

import (
	"fmt"

	v1 "k8s.io/api/core/v1"
	segments "k8s.io/apimachinery/pkg/api/validation/path"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	netutils "k8s.io/utils/net"
)

func (p *problems) selectorOfLabels(selector *metav1.LabelSelector, path *field.Path) {
	p.addSorted(metavalidation.ValidateLabelSelector(selector, metavalidation.LabelSelectorValidationOptions{}, path))
}

// pathSegment checks a name that will be part of a URL.
func (p *problems) pathSegment(path *field.Path, name string) {
	p.invalid(path, name, segments.IsValidPathSegmentName(name))
}

func (p *problems) ipAddress(path *field.Path, address string) bool {
	errs := validation.IsValidIPForLegacyField(path, address, false, nil)
	p.add(errs...)
	return len(errs) == 0
}

func (p *problems) addressBlock(path *field.Path, block string) bool {
	errs := validation.IsValidCIDRForLegacyField(path, block, false, nil)
	p.add(errs...)
	return len(errs) == 0
}

// reachableAddress checks an IP address that others are to send to.
func (p *problems) reachableAddress(path *field.Path, address string) {
	if !p.ipAddress(path, address) {
		return
	}
	ip := netutils.ParseIPSloppy(address)
	p.invalidIf(ip.IsUnspecified(), path, address, fmt.Sprintf("may not be unspecified (%v)", address))
	p.invalidIf(ip.IsLoopback(), path, address, "may not be in the loopback range (127.0.0.0/8, ::1/128)")
	p.invalidIf(ip.IsLinkLocalUnicast(), path, address, "may not be in the link-local range (169.254.0.0/16, fe80::/10)")
	p.invalidIf(ip.IsLinkLocalMulticast(), path, address, "may not be in the link-local multicast range (224.0.0.0/24, ff02::/10)")
}

func (p *problems) transport(path *field.Path, protocol v1.Protocol) {
	oneOf(p, path, protocol, v1.ProtocolSCTP, v1.ProtocolTCP, v1.ProtocolUDP)
}

func (p *problems) appProtocol(path *field.Path, name *string) {
	if name != nil {
		p.invalid(path.Child("appProtocol"), *name, validation.IsQualifiedName(*name))
	}
}
