package api

import (
	"fmt"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

// podScope is what a Pod's containers can refer to, and the names that they have taken.
type podScope struct {
	spec          *v1.PodSpec
	volumes       map[string]*v1.Volume
	claims, names map[string]bool
}

func (p *problems) containers(scope podScope, path *field.Path) {
	spec, list := scope.spec, path.Child("containers")
	p.require(list, len(spec.Containers) > 0)
	for i := range spec.Containers {
		c, at := &spec.Containers[i], list.Index(i)
		p.container(c, scope, at)
		p.unique(at.Child("name"), c.Name, scope.names)
		p.hooksAndProbes(c, spec, at)
	}
	p.hostPorts(spec.Containers, list)

	list = path.Child("initContainers")
	for i := range spec.InitContainers {
		c, at := &spec.InitContainers[i], list.Index(i)
		p.container(c, scope, at)
		p.unique(at.Child("name"), c.Name, scope.names)
		// Init containers run one at a time, so each has the host's ports to itself.
		p.hostPorts(spec.InitContainers[i:i+1], list)
		if IsSidecar(c) {
			p.hooksAndProbes(c, spec, at)
			continue
		}
		for _, set := range append(chosen(either("lifecycle", c.Lifecycle)), probesOf(c)...) {
			p.add(field.Forbidden(at.Child(set.name), "may not be set for init containers without restartPolicy=Always"))
		}
	}
}

func (p *problems) container(c *v1.Container, scope podScope, path *field.Path) {
	p.requireLabel(path.Child("name"), c.Name)
	p.require(path.Child("image"), c.Image != "")
	oneOf(p, path.Child("terminationMessagePolicy"), c.TerminationMessagePolicy, v1.TerminationMessageReadFile, v1.TerminationMessageFallbackToLogsOnError)
	p.ports(c.Ports, path.Child("ports"))
	for i, variable := range c.Env {
		p.variable(variable, path.Child("env").Index(i))
	}
	for i, from := range c.EnvFrom {
		p.envFrom(from, path.Child("envFrom"), i)
	}
	p.mounts(c, scope.volumes, path.Child("volumeMounts"))
	p.devices(c, scope.volumes, path.Child("volumeDevices"))
	oneOf(p, path.Child("imagePullPolicy"), c.ImagePullPolicy, v1.PullAlways, v1.PullIfNotPresent, v1.PullNever)
	p.resources(c.Resources, path.Child("resources"))
	p.claimsUsed(c.Resources.Claims, scope.claims, path.Child("resources", "claims"))
	p.resizePolicies(c.ResizePolicy, scope.spec.RestartPolicy, path.Child("resizePolicy"))
	if c.SecurityContext != nil {
		p.containerSecurity(c.SecurityContext, scope.spec, path.Child("securityContext"))
	}
}

func (p *problems) resizePolicies(policies []v1.ContainerResizePolicy, restart v1.RestartPolicy, path *field.Path) {
	seen := map[string]bool{}
	for i, policy := range policies {
		p.unique(path.Index(i), string(policy.ResourceName), seen)
		if p.require(path, policy.ResourceName != "") {
			oneOf(p, path, policy.ResourceName, v1.ResourceCPU, v1.ResourceMemory)
		}
		if p.require(path, policy.RestartPolicy != "") {
			oneOf(p, path, policy.RestartPolicy, v1.NotRequired, v1.RestartContainer)
		}
		if restart == v1.RestartPolicyNever && policy.RestartPolicy != v1.NotRequired {
			p.add(field.Invalid(path, policy.RestartPolicy, "must be 'NotRequired' when `restartPolicy` is 'Never'"))
		}
	}
}

func (p *problems) ports(ports []v1.ContainerPort, path *field.Path) {
	names := map[string]bool{}
	for i, port := range ports {
		at := path.Index(i)
		if port.Name != "" {
			if messages := validation.IsValidPortName(port.Name); len(messages) > 0 {
				p.invalid(at.Child("name"), port.Name, messages)
			} else {
				p.unique(at.Child("name"), port.Name, names)
			}
		}
		if p.require(at.Child("containerPort"), port.ContainerPort != 0) {
			p.invalid(at.Child("containerPort"), port.ContainerPort, validation.IsValidPortNum(int(port.ContainerPort)))
		}
		if port.HostPort != 0 {
			p.invalid(at.Child("hostPort"), port.HostPort, validation.IsValidPortNum(int(port.HostPort)))
		}
		p.transport(at.Child("protocol"), port.Protocol)
	}
}

func (p *problems) hostPorts(containers []v1.Container, list *field.Path) {
	taken := map[string]bool{}
	for i := range containers {
		for j, port := range containers[i].Ports {
			if port.HostPort != 0 {
				p.unique(list.Index(i).Child("ports").Index(j).Child("hostPort"), fmt.Sprintf("%s/%s/%d", port.Protocol, port.HostIP, port.HostPort), taken)
			}
		}
	}
}

func probesOf(c *v1.Container) []alternative {
	return chosen(either("livenessProbe", c.LivenessProbe), either("readinessProbe", c.ReadinessProbe), either("startupProbe", c.StartupProbe))
}

func (p *problems) hooksAndProbes(c *v1.Container, spec *v1.PodSpec, path *field.Path) {
	if c.Lifecycle != nil {
		for _, set := range chosen(either("postStart", c.Lifecycle.PostStart), either("preStop", c.Lifecycle.PreStop)) {
			hook := set.value.(*v1.LifecycleHandler)
			p.handler(spec, path.Child("lifecycle", set.name),
				either("exec", hook.Exec), either("httpGet", hook.HTTPGet), either("tcpSocket", hook.TCPSocket), either("sleep", hook.Sleep))
		}
	}
	for _, set := range probesOf(c) {
		probe, at := set.value.(*v1.Probe), path.Child(set.name)
		p.handler(spec, at, either("exec", probe.Exec), either("httpGet", probe.HTTPGet), either("tcpSocket", probe.TCPSocket), either("grpc", probe.GRPC))
		notNegative(p, at.Child("initialDelaySeconds"), probe.InitialDelaySeconds)
		notNegative(p, at.Child("timeoutSeconds"), probe.TimeoutSeconds)
		notNegative(p, at.Child("periodSeconds"), probe.PeriodSeconds)
		notNegative(p, at.Child("successThreshold"), probe.SuccessThreshold)
		notNegative(p, at.Child("failureThreshold"), probe.FailureThreshold)
		grace := probe.TerminationGracePeriodSeconds
		if grace != nil && *grace <= 0 {
			p.add(field.Invalid(at.Child("terminationGracePeriodSeconds"), *grace, "must be greater than 0"))
		}
		if readiness := probe == c.ReadinessProbe; readiness && grace != nil {
			p.add(field.Invalid(at.Child("terminationGracePeriodSeconds"), *grace, "must not be set for readinessProbes"))
		} else if !readiness && probe.SuccessThreshold != 1 {
			p.add(field.Invalid(at.Child("successThreshold"), probe.SuccessThreshold, "must be 1"))
		}
	}
}

func (p *problems) handler(spec *v1.PodSpec, path *field.Path, actions ...alternative) {
	p.exactlyOne(path, "handler", chosen(actions...), func(action any, at *field.Path) {
		switch action := action.(type) {
		case *v1.ExecAction:
			p.require(at.Child("command"), len(action.Command) > 0)
		case *v1.HTTPGetAction:
			p.port(action.Port, at.Child("port"))
			oneOf(p, at.Child("scheme"), action.Scheme, v1.URISchemeHTTP, v1.URISchemeHTTPS)
			for _, header := range action.HTTPHeaders {
				p.invalid(at.Child("httpHeaders"), header.Name, validation.IsHTTPHeaderName(header.Name))
			}
		case *v1.TCPSocketAction:
			p.port(action.Port, at.Child("port"))
		case *v1.GRPCAction:
			p.port(intstr.FromInt32(action.Port), at.Child("port"))
		case *v1.SleepAction:
			if grace := *spec.TerminationGracePeriodSeconds; action.Seconds < 0 || action.Seconds > grace {
				p.add(field.Invalid(at, action.Seconds, fmt.Sprintf("must be non-negative and less than terminationGracePeriodSeconds (%d)", grace)))
			}
		}
	})
}

func (p *problems) port(port intstr.IntOrString, path *field.Path) {
	if port.Type == intstr.Int {
		p.invalid(path, port.IntValue(), validation.IsValidPortNum(port.IntValue()))
	} else {
		p.invalid(path, port.StrVal, validation.IsValidPortName(port.StrVal))
	}
}
