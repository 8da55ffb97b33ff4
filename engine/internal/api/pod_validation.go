package api

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	v1 "k8s.io/api/core/v1"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

func validatePod(pod *v1.Pod) field.ErrorList {
	var p problems
	spec, path := &pod.Spec, field.NewPath("spec")
	p.podAnnotations(pod.Annotations, spec, field.NewPath("metadata", "annotations"))
	p.podSpec(spec, path)
	for at, c := range containersAt(spec, path) {
		if c.Image != strings.TrimSpace(c.Image) {
			p.add(field.Invalid(at.Child("image"), c.Image, "must not have leading or trailing whitespace"))
		}
	}
	if isNew(pod) && len(spec.EphemeralContainers) > 0 {
		p.add(field.Forbidden(path.Child("ephemeralContainers"), "cannot be set on create"))
	}
	if isNew(pod) && spec.NodeName != "" && len(spec.SchedulingGates) > 0 {
		p.add(field.Forbidden(path.Child("nodeName"), "cannot be set until all schedulingGates have been cleared"))
	}
	return field.ErrorList(p)
}

func (p *problems) podAnnotations(annotations map[string]string, spec *v1.PodSpec, path *field.Path) {
	if value, mirror := annotations[v1.MirrorPodAnnotationKey]; mirror && spec.NodeName == "" {
		p.add(field.Invalid(path.Key(v1.MirrorPodAnnotationKey), value, "must set spec.nodeName if mirror pod annotation is set"))
	}
	if cost, set := annotations[v1.PodDeletionCost]; set {
		if _, err := strconv.ParseInt(cost, 10, 32); err != nil || cost[0] == '+' || cost[0] == '0' && cost != "0" {
			p.add(field.Invalid(path.Key(v1.PodDeletionCost), cost, "must be a 32bit integer"))
		}
	}
	for _, key := range slices.Sorted(maps.Keys(annotations)) {
		name, isAppArmor := strings.CutPrefix(key, v1.DeprecatedAppArmorBetaContainerAnnotationKeyPrefix)
		if !isAppArmor {
			continue
		}
		if !hasContainer(spec, name) {
			p.add(field.Invalid(path.Key(key), name, "container not found"))
		}
		if value := annotations[key]; value != "" && annotatedAppArmor(value) == nil {
			p.add(field.Invalid(path.Key(key), value, fmt.Sprintf("invalid AppArmor profile name: %q", value)))
		}
	}
}

func (p *problems) podSpec(spec *v1.PodSpec, path *field.Path) {
	scope := podScope{spec: spec, names: map[string]bool{}}
	scope.volumes = p.volumes(spec.Volumes, path.Child("volumes"))
	scope.claims = p.resourceClaims(spec.ResourceClaims, path.Child("resourceClaims"))
	p.containers(scope, path)
	if spec.Resources != nil {
		p.podResources(spec, path)
	}
	if spec.HostNetwork {
		p.hostNetworkPorts(spec.Containers, path.Child("containers"))
	}
	oneOf(p, path.Child("restartPolicy"), spec.RestartPolicy, v1.RestartPolicyAlways, v1.RestartPolicyOnFailure, v1.RestartPolicyNever)
	oneOf(p, path.Child("dnsPolicy"), spec.DNSPolicy, v1.DNSClusterFirstWithHostNet, v1.DNSClusterFirst, v1.DNSDefault, v1.DNSNone)
	p.addSorted(metavalidation.ValidateLabels(spec.NodeSelector, path.Child("nodeSelector")))
	p.podSecurity(spec, path.Child("securityContext"))
	p.affinity(spec.Affinity, path.Child("affinity"))
	p.dns(spec, path.Child("dnsConfig"))
	p.gates(spec, path)
	p.spreadConstraints(spec.TopologySpreadConstraints, path.Child("topologySpreadConstraints"))
	p.hostNamespaces(spec, path)
	p.ifNamed(path, "serviceAccountName", spec.ServiceAccountName, validation.IsDNS1123Subdomain)
	p.ifNamed(path, "nodeName", spec.NodeName, validation.IsDNS1123Subdomain)
	if deadline := spec.ActiveDeadlineSeconds; deadline != nil && (*deadline < 1 || *deadline > math.MaxInt32) {
		p.add(field.Invalid(path.Child("activeDeadlineSeconds"), *deadline, validation.InclusiveRangeError(1, math.MaxInt32)))
	}
	p.ifNamed(path, "hostname", spec.Hostname, validation.IsDNS1123Label)
	p.ifNamed(path, "subdomain", spec.Subdomain, validation.IsDNS1123Label)
	for i, toleration := range spec.Tolerations {
		p.toleration(toleration, path.Child("tolerations").Index(i))
	}
	for i, alias := range spec.HostAliases {
		at := path.Child("hostAliases").Index(i)
		p.ipAddress(at.Child("ip"), alias.IP)
		for j, name := range alias.Hostnames {
			p.invalid(at.Child("hostnames").Index(j), name, validation.IsDNS1123Subdomain(name))
		}
	}
	p.ifNamed(path, "priorityClassName", spec.PriorityClassName, validation.IsDNS1123Subdomain)
	if name := spec.RuntimeClassName; name != nil {
		p.invalid(path.Child("runtimeClassName"), *name, validation.IsDNS1123Subdomain(*name))
	}
	p.preemptionPolicy(spec.PreemptionPolicy, path.Child("preemptionPolicy"))
	if spec.Overhead != nil {
		p.resources(v1.ResourceRequirements{Limits: spec.Overhead}, path.Child("overhead"))
	}
	if spec.OS != nil && p.require(path.Child("os", "name"), spec.OS.Name != "") {
		oneOf(p, path.Child("os"), spec.OS.Name, v1.Linux, v1.Windows)
		p.fitsSystem(spec, path)
	}
}

func (p *problems) hostNetworkPorts(containers []v1.Container, list *field.Path) {
	for i := range containers {
		for j, port := range containers[i].Ports {
			if port.HostPort != 0 && port.HostPort != port.ContainerPort {
				p.add(field.Invalid(list.Index(i).Child("ports").Index(j).Child("hostPort"), port.HostPort,
					"must match `containerPort` when `hostNetwork` is true"))
			}
		}
	}
}

func (p *problems) gates(spec *v1.PodSpec, path *field.Path) {
	for i, gate := range spec.ReadinessGates {
		name := string(gate.ConditionType)
		p.invalid(path.Child("readinessGates").Index(i).Child("conditionType"), name, validation.IsQualifiedName(name))
	}
	seen := map[string]bool{}
	for i, gate := range spec.SchedulingGates {
		at := path.Child("schedulingGates").Index(i)
		p.invalid(at, gate.Name, validation.IsQualifiedName(gate.Name))
		p.unique(at, gate.Name, seen)
	}
}

func (p *problems) dns(spec *v1.PodSpec, path *field.Path) {
	const mostServers, mostSearches = 3, 32
	config := spec.DNSConfig
	switch alone := spec.DNSPolicy == v1.DNSNone; {
	case alone && config == nil:
		p.add(field.Required(path, "must provide `dnsConfig` when `dnsPolicy` is None"))
		return
	case config == nil:
		return
	case alone && len(config.Nameservers) == 0:
		p.add(field.Required(path.Child("nameservers"), "must provide at least one DNS nameserver when `dnsPolicy` is None"))
		return
	}
	if len(config.Nameservers) > mostServers {
		p.add(field.Invalid(path.Child("nameservers"), config.Nameservers, fmt.Sprintf("must not have more than %d nameservers", mostServers)))
	}
	for i, server := range config.Nameservers {
		p.ipAddress(path.Child("nameservers").Index(i), server)
	}
	if len(config.Searches) > mostSearches {
		p.add(field.Invalid(path.Child("searches"), config.Searches, fmt.Sprintf("must not have more than %d search paths", mostSearches)))
	}
	for i, search := range config.Searches {
		if search != "." {
			search = strings.TrimSuffix(search, ".")
			p.invalid(path.Child("searches").Index(i), search, validation.IsDNS1123SubdomainWithUnderscore(search))
		}
	}
	for i, option := range config.Options {
		if option.Name == "" {
			p.add(field.Required(path.Child("options").Index(i), "must not be empty"))
		}
	}
}
