package api

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

func (p *problems) container(c *v1.Container, path *field.Path, names, volumes map[string]bool) {
	if p.require(path.Child("name"), c.Name != "") {
		p.invalid(path.Child("name"), c.Name, validation.IsDNS1123Label(c.Name))
	}
	p.require(path.Child("image"), c.Image != "")
	p.ports(c.Ports, path.Child("ports"))
	for i, variable := range c.Env {
		at := path.Child("env").Index(i)
		if p.require(at.Child("name"), variable.Name != "") {
			p.invalid(at.Child("name"), variable.Name, validation.IsRelaxedEnvVarName(variable.Name))
		}
		if variable.ValueFrom != nil && variable.Value != "" {
			p.add(field.Invalid(at.Child("valueFrom"), "", "may not be specified when `value` is not empty"))
		}
	}
	for i, mount := range c.VolumeMounts {
		at := path.Child("volumeMounts").Index(i)
		if p.require(at.Child("name"), mount.Name != "") && !volumes[mount.Name] {
			p.add(field.NotFound(at.Child("name"), mount.Name))
		}
		p.require(at.Child("mountPath"), mount.MountPath != "")
	}
	oneOf(p, path.Child("imagePullPolicy"), c.ImagePullPolicy, v1.PullAlways, v1.PullIfNotPresent, v1.PullNever)
	p.resources(c.Resources, path.Child("resources"))
	p.unique(path.Child("name"), c.Name, names)
}

func (p *problems) ports(ports []v1.ContainerPort, path *field.Path) {
	names := map[string]bool{}
	for i, port := range ports {
		at := path.Index(i)
		if port.Name != "" {
			p.invalid(at.Child("name"), port.Name, validation.IsValidPortName(port.Name))
			p.unique(at.Child("name"), port.Name, names)
		}
		if p.require(at.Child("containerPort"), port.ContainerPort != 0) {
			p.invalid(at.Child("containerPort"), port.ContainerPort, validation.IsValidPortNum(int(port.ContainerPort)))
		}
		if port.HostPort != 0 {
			p.invalid(at.Child("hostPort"), port.HostPort, validation.IsValidPortNum(int(port.HostPort)))
		}
		oneOf(p, at.Child("protocol"), port.Protocol, v1.ProtocolSCTP, v1.ProtocolTCP, v1.ProtocolUDP)
	}
}

func (p *problems) resources(resources v1.ResourceRequirements, path *field.Path) {
	p.quantities(resources.Limits, path.Child("limits"))
	p.quantities(resources.Requests, path.Child("requests"))
	for _, name := range slices.Sorted(maps.Keys(resources.Requests)) {
		request := resources.Requests[name]
		limit, limited := resources.Limits[name]
		exact := strings.Contains(string(name), "/") || strings.HasPrefix(string(name), v1.ResourceHugePagesPrefix)
		switch {
		case exact && !limited:
			p.add(field.Required(path.Child("limits"), "Limit must be set for non overcommitable resources"))
		case exact && request.Cmp(limit) != 0:
			p.add(field.Invalid(path.Child("requests"), request.String(), fmt.Sprintf("must be equal to %s limit of %s", name, limit.String())))
		case limited && request.Cmp(limit) > 0:
			p.add(field.Invalid(path.Child("requests"), request.String(),
				fmt.Sprintf("must be less than or equal to %s limit of %s", name, limit.String())))
		}
	}
}

func (p *problems) quantities(list v1.ResourceList, path *field.Path) {
	for _, name := range slices.Sorted(maps.Keys(list)) {
		at, quantity := path.Key(string(name)), list[name]
		standard := name == v1.ResourceCPU || name == v1.ResourceMemory || name == v1.ResourceEphemeralStorage ||
			strings.HasPrefix(string(name), v1.ResourceHugePagesPrefix)
		if !standard && !strings.Contains(string(name), "/") {
			p.add(field.Invalid(at, name, "must be a standard resource type or fully qualified"))
			p.add(field.Invalid(at, name, "must be a standard resource for containers"))
		}
		if quantity.Sign() < 0 {
			p.add(field.Invalid(at, quantity.String(), "must be greater than or equal to 0"))
		}
	}
}

func (p *problems) probes(c *v1.Container, path *field.Path, allowed bool) {
	for _, named := range []struct {
		name  string
		probe *v1.Probe
	}{{"livenessProbe", c.LivenessProbe}, {"readinessProbe", c.ReadinessProbe}, {"startupProbe", c.StartupProbe}} {
		at := path.Child(named.name)
		switch {
		case named.probe == nil:
		case !allowed:
			p.add(field.Forbidden(at, "may not be set for init containers without restartPolicy=Always"))
		default:
			p.probe(named.probe, at)
			if named.probe != c.ReadinessProbe && named.probe.SuccessThreshold != 1 {
				p.add(field.Invalid(at.Child("successThreshold"), named.probe.SuccessThreshold, "must be 1"))
			}
		}
	}
}

func (p *problems) probe(probe *v1.Probe, path *field.Path) {
	switch handlers := countSet(probe.Exec != nil, probe.HTTPGet != nil, probe.TCPSocket != nil, probe.GRPC != nil); {
	case handlers == 0:
		p.add(field.Required(path, "must specify a handler type"))
	case handlers > 1:
		p.add(field.Forbidden(path, "may not specify more than 1 handler type"))
	case probe.Exec != nil:
		p.require(path.Child("exec", "command"), len(probe.Exec.Command) > 0)
	case probe.HTTPGet != nil:
		p.port(probe.HTTPGet.Port, path.Child("httpGet", "port"))
		oneOf(p, path.Child("httpGet", "scheme"), probe.HTTPGet.Scheme, v1.URISchemeHTTP, v1.URISchemeHTTPS)
	case probe.TCPSocket != nil:
		p.port(probe.TCPSocket.Port, path.Child("tcpSocket", "port"))
	default:
		p.port(intstr.FromInt32(probe.GRPC.Port), path.Child("grpc", "port"))
	}
	notNegative(p, path.Child("initialDelaySeconds"), probe.InitialDelaySeconds)
	notNegative(p, path.Child("timeoutSeconds"), probe.TimeoutSeconds)
	notNegative(p, path.Child("periodSeconds"), probe.PeriodSeconds)
	notNegative(p, path.Child("successThreshold"), probe.SuccessThreshold)
	notNegative(p, path.Child("failureThreshold"), probe.FailureThreshold)
}

func (p *problems) port(port intstr.IntOrString, path *field.Path) {
	if port.Type == intstr.Int {
		p.invalid(path, port.IntValue(), validation.IsValidPortNum(port.IntValue()))
	} else {
		p.invalid(path, port.StrVal, validation.IsValidPortName(port.StrVal))
	}
}
