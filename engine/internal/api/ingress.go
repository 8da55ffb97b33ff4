package api

import (
	"cmp"
	"fmt"
	"strings"

	networkingv1 "k8s.io/api/networking/v1"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	netutils "k8s.io/utils/net"
	"k8s.io/utils/ptr"

	"github.com/kubestep/kubestep/engine/internal/sim"
)

// IngressIP is the address of the proxy that serves every Ingress, from a range that is set aside for examples.
const IngressIP = "203.0.113.1"

const legacyIngressClass = "kubernetes.io/ingress.class"

// Ingresses lead requests from outside to Services, by host and path.
var Ingresses = define(networkingv1.SchemeGroupVersion, "ingresses", namespaced, rules[*networkingv1.Ingress]{
	generations: true,
	admit: func(w *sim.World, ingress, old *networkingv1.Ingress) error {
		if old == nil && !metav1.HasAnnotation(ingress.ObjectMeta, legacyIngressClass) {
			setDefault(&ingress.Spec.IngressClassName, newestDefault(ingressClasses.List(w, ""), isDefaultIngressClass))
		}
		return nil
	},
	validate: validateIngress,
	validateStatus: func(ingress, _ *networkingv1.Ingress) field.ErrorList {
		var p problems
		for i, entry := range ingress.Status.LoadBalancer.Ingress {
			p.balancerAddress(field.NewPath("status", "loadBalancer", "ingress").Index(i), entry.IP, entry.Hostname)
		}
		return field.ErrorList(p)
	},
	warn: func(ingress, old *networkingv1.Ingress) []string {
		if old == nil && metav1.HasAnnotation(ingress.ObjectMeta, legacyIngressClass) && ingress.Spec.IngressClassName == nil {
			return []string{fmt.Sprintf("annotation %q is deprecated, please use 'spec.ingressClassName' instead", legacyIngressClass)}
		}
		return nil
	},
	columns: betweenNameAndAge(
		shown("Class", func(ingress *networkingv1.Ingress) any { return orNone(ptr.Deref(ingress.Spec.IngressClassName, "")) }),
		shown("Hosts", ingressHosts),
		shown("Address", func(ingress *networkingv1.Ingress) any {
			var addresses []string
			for _, entry := range ingress.Status.LoadBalancer.Ingress {
				addresses = append(addresses, cmp.Or(entry.IP, entry.Hostname))
			}
			return strings.Join(sortedSet(addresses), ",")
		}),
		shown("Ports", func(ingress *networkingv1.Ingress) any {
			if len(ingress.Spec.TLS) > 0 {
				return "80, 443"
			}
			return "80"
		}),
	),
}, "ing")

func ingressHosts(ingress *networkingv1.Ingress) any {
	var hosts []string
	for _, rule := range ingress.Spec.Rules {
		if len(hosts) == fewItems {
			return firstFew(hosts, len(ingress.Spec.Rules))
		}
		if rule.Host != "" {
			hosts = append(hosts, rule.Host)
		}
	}
	return cmp.Or(strings.Join(hosts, ","), "*")
}

func validateIngress(ingress *networkingv1.Ingress) field.ErrorList {
	var p problems
	spec, path := &ingress.Spec, field.NewPath("spec")
	p.invalidIf(len(spec.Rules) == 0 && spec.DefaultBackend == nil, path, internalForm(spec.Rules), "either `defaultBackend` or `rules` must be specified")
	if spec.DefaultBackend != nil {
		p.ingressBackend(spec.DefaultBackend, path.Child("defaultBackend"))
	}
	for i, rule := range spec.Rules {
		at := path.Child("rules").Index(i)
		if rule.Host != "" {
			p.invalidIf(netutils.ParseIPSloppy(rule.Host) != nil, at.Child("host"), rule.Host, "must be a DNS name, not an IP address")
			p.ingressHost(at.Child("host"), rule.Host)
		}
		if paths := at.Child("http", "paths"); rule.HTTP != nil && p.require(paths, len(rule.HTTP.Paths) > 0) {
			for j, route := range rule.HTTP.Paths {
				p.ingressRoute(route, paths.Index(j))
			}
		}
	}
	for i, secured := range spec.TLS {
		at := path.Child("tls").Index(i)
		for j, host := range secured.Hosts {
			p.ingressHost(at.Child("hosts").Index(j), host)
		}
		if secured.SecretName != "" {
			p.invalid(at.Child("secretName"), secured.SecretName, validation.IsDNS1123Subdomain(secured.SecretName))
		}
	}
	if class := spec.IngressClassName; class != nil {
		p.invalid(path.Child("ingressClassName"), *class, validation.IsDNS1123Subdomain(*class))
		legacy, annotated := ingress.Annotations[legacyIngressClass]
		p.invalidIf(annotated && legacy != *class && isNew(ingress),
			field.NewPath("annotations").Child(legacyIngressClass), legacy, "must match `ingressClassName` when both are specified")
	}
	return field.ErrorList(p)
}

func (p *problems) ingressHost(path *field.Path, host string) {
	if strings.Contains(host, "*") {
		p.invalid(path, host, validation.IsWildcardDNS1123Subdomain(host))
	} else {
		p.invalid(path, host, validation.IsDNS1123Subdomain(host))
	}
}

func (p *problems) ingressRoute(route networkingv1.HTTPIngressPath, path *field.Path) {
	if !p.requireBecause(path.Child("pathType"), route.PathType != nil, "pathType must be specified") {
		return
	}
	at, relative := path.Child("path"), !strings.HasPrefix(route.Path, "/")
	switch *route.PathType {
	case networkingv1.PathTypeExact, networkingv1.PathTypePrefix:
		p.invalidIf(relative, at, route.Path, "must be an absolute path")
		for _, part := range []string{"//", "/./", "/../", "%2f", "%2F"} {
			p.invalidIf(strings.Contains(route.Path, part), at, route.Path, "must not contain '"+part+"'")
		}
		for _, end := range []string{"/..", "/."} {
			p.invalidIf(strings.HasSuffix(route.Path, end), at, route.Path, "cannot end with '"+end+"'")
		}
	case networkingv1.PathTypeImplementationSpecific:
		p.invalidIf(relative && route.Path != "", at, route.Path, "must be an absolute path")
	default:
		oneOf(p, path.Child("pathType"), *route.PathType, networkingv1.PathTypeExact, networkingv1.PathTypeImplementationSpecific, networkingv1.PathTypePrefix)
	}
	p.ingressBackend(&route.Backend, path.Child("backend"))
}

func (p *problems) ingressBackend(backend *networkingv1.IngressBackend, path *field.Path) {
	switch service := backend.Service; {
	case service != nil && backend.Resource != nil:
		p.add(field.Invalid(path, "", "cannot set both resource and service backends"))
	case backend.Resource != nil:
		p.typedReference(path.Child("resource"), backend.Resource.APIGroup, backend.Resource.Kind, backend.Resource.Name)
	case service == nil:
		p.add(field.Invalid(path, "", "resource or service backend is required"))
	default:
		at, port := path.Child("service"), service.Port
		if p.require(at.Child("name"), service.Name != "") {
			p.invalid(at.Child("name"), service.Name, validation.IsDNS1035Label(service.Name))
		}
		switch {
		case port.Name != "" && port.Number != 0:
			p.add(field.Invalid(path, "", "cannot set both port name & port number"))
		case port.Name != "":
			p.invalid(at.Child("port", "name"), port.Name, validation.IsValidPortName(port.Name))
		case p.requireBecause(path, port.Number != 0, "port name or number is required"):
			p.invalid(at.Child("port", "number"), port.Number, validation.IsValidPortNum(int(port.Number)))
		}
	}
}

func (p *problems) typedReference(path *field.Path, group *string, kind, name string) {
	if group != nil {
		p.invalid(path.Child("apiGroup"), *group, validation.IsDNS1123Subdomain(*group))
	}
	p.kindAndName(path, kind, name)
}

func (p *problems) kindAndName(path *field.Path, kind, name string) {
	if p.require(path.Child("kind"), kind != "") {
		p.pathSegment(path.Child("kind"), kind)
	}
	if p.require(path.Child("name"), name != "") {
		p.pathSegment(path.Child("name"), name)
	}
}

var ingressClasses = define(networkingv1.SchemeGroupVersion, "ingressclasses", clusterScoped, rules[*networkingv1.IngressClass]{
	generations: true,
	defaults: func(class *networkingv1.IngressClass) {
		if parameters := class.Spec.Parameters; parameters != nil {
			setDefault(&parameters.Scope, new(networkingv1.IngressClassParametersReferenceScopeCluster))
		}
	},
	validate: validateIngressClass,
	validateUpdate: func(class, old *networkingv1.IngressClass) field.ErrorList {
		return apivalidation.ValidateImmutableField(class.Spec.Controller, old.Spec.Controller, field.NewPath("spec", "controller"))
	},
	columns: betweenNameAndAge(
		shown("Controller", func(class *networkingv1.IngressClass) any { return class.Spec.Controller }),
		shown("Parameters", func(class *networkingv1.IngressClass) any {
			parameters := class.Spec.Parameters
			if parameters == nil {
				return orNone("")
			}
			return schema.GroupKind{Group: ptr.Deref(parameters.APIGroup, ""), Kind: parameters.Kind}.String() + "/" + parameters.Name
		}),
	),
})

func isDefaultIngressClass(class *networkingv1.IngressClass) bool {
	return class.Annotations[networkingv1.AnnotationIsDefaultIngressClass] == "true"
}

func validateIngressClass(class *networkingv1.IngressClass) field.ErrorList {
	p := problems(validation.IsDomainPrefixedPath(field.NewPath("spec", "controller"), class.Spec.Controller))
	if parameters := class.Spec.Parameters; parameters != nil {
		const cluster, namespace = networkingv1.IngressClassParametersReferenceScopeCluster, networkingv1.IngressClassParametersReferenceScopeNamespace
		at, scope := field.NewPath("spec", "parameters"), *parameters.Scope
		p.typedReference(at, parameters.APIGroup, parameters.Kind, parameters.Name)
		oneOf(&p, at.Child("scope"), scope, cluster, namespace)
		p.requireBecause(at.Child("namespace"), scope != namespace || parameters.Namespace != nil, "`parameters.scope` is set to 'Namespace'")
		p.forbidIf(scope == cluster && parameters.Namespace != nil, at.Child("namespace"), "`parameters.scope` is set to 'Cluster'")
	}
	return field.ErrorList(p)
}
