package api

import (
	"slices"

	v1 "k8s.io/api/core/v1"
)

// HostPorts lists the ports that a Pod holds on its node for as long as it runs.
func HostPorts(pod *v1.Pod) (ports []v1.ContainerPort) {
	add := func(container *v1.Container) {
		for _, port := range container.Ports {
			if port.HostPort > 0 {
				ports = append(ports, port)
			}
		}
	}
	for i := range pod.Spec.InitContainers {
		if container := &pod.Spec.InitContainers[i]; IsSidecar(container) {
			add(container)
		}
	}
	for i := range pod.Spec.Containers {
		add(&pod.Spec.Containers[i])
	}
	return ports
}

// PortsClash reports whether any host port of one list cannot be bound beside one of the other.
func PortsClash(some, others []v1.ContainerPort) bool {
	anyAddress := func(port v1.ContainerPort) bool { return port.HostIP == "" || port.HostIP == "0.0.0.0" }
	return slices.ContainsFunc(some, func(a v1.ContainerPort) bool {
		return slices.ContainsFunc(others, func(b v1.ContainerPort) bool {
			return a.HostPort == b.HostPort && a.Protocol == b.Protocol && (a.HostIP == b.HostIP || anyAddress(a) || anyAddress(b))
		})
	})
}
