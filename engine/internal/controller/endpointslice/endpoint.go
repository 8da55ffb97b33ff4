package endpointslice

import (
	"slices"

	v1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	"github.com/kubestep/kubestep/engine/internal/api"
	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

const sliceManager = "endpointslice-controller.k8s.io"

// publish makes a Service's slices list its Pods.
func publish(w *sim.World, service *v1.Service, pods []*v1.Pod) error {
	wanted := make([]entry, 0, len(pods))
	for _, pod := range pods {
		if node := api.Nodes.Get(w, pod.Spec.NodeName); node != nil || service.Spec.PublishNotReadyAddresses {
			wanted = append(wanted, entry{Endpoint: endpointOf(service, pod, zoneOf(node)), ports: portsOf(service, pod)})
		}
	}
	set := sliceSet{owner: service, manager: sliceManager, labels: labelsFor(service), keepOne: true}
	narrate(w, service, set.existing(w), wanted)
	return set.fill(w, wanted)
}

func zoneOf(node *v1.Node) string {
	if node == nil {
		return ""
	}
	return node.Labels[v1.LabelTopologyZone]
}

func endpointOf(service *v1.Service, pod *v1.Pod, zone string) discoveryv1.Endpoint {
	serving, terminating := api.IsReady(pod), pod.DeletionTimestamp != nil
	ready := service.Spec.PublishNotReadyAddresses || serving && !terminating
	endpoint := discoveryv1.Endpoint{
		Addresses: []string{pod.Status.PodIP}, TargetRef: referenceTo(pod),
		Conditions: discoveryv1.EndpointConditions{Ready: &ready, Serving: &serving, Terminating: &terminating},
		NodeName:   unlessEmpty(pod.Spec.NodeName), Zone: unlessEmpty(zone), Hostname: unlessEmpty(hostnameIn(service, pod)),
	}
	if preference := service.Spec.TrafficDistribution; preference != nil && ready {
		var hints discoveryv1.EndpointHints
		if zone != "" {
			hints.ForZones, endpoint.Hints = []discoveryv1.ForZone{{Name: zone}}, &hints
		}
		if *preference == v1.ServiceTrafficDistributionPreferSameNode {
			hints.ForNodes, endpoint.Hints = []discoveryv1.ForNode{{Name: pod.Spec.NodeName}}, &hints
		}
	}
	return endpoint
}

func unlessEmpty(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}

func referenceTo(pod *v1.Pod) *v1.ObjectReference {
	return &v1.ObjectReference{Kind: "Pod", Namespace: pod.Namespace, Name: pod.Name, UID: pod.UID}
}

// hostnameIn is the name that a Pod has under a Service, which it has only if that is its subdomain.
func hostnameIn(service *v1.Service, pod *v1.Pod) string {
	if pod.Spec.Subdomain != service.Name {
		return ""
	}
	return pod.Spec.Hostname
}

// portsOf leaves out a port whose target is a name that the Pod does not have.
func portsOf(service *v1.Service, pod *v1.Pod) (ports []v1.EndpointPort) {
	for _, port := range service.Spec.Ports {
		number := port.TargetPort.IntVal
		if port.TargetPort.Type == intstr.String {
			number = namedPort(pod, port.TargetPort.StrVal, port.Protocol)
		}
		if number != 0 {
			ports = append(ports, v1.EndpointPort{Name: port.Name, Port: number, Protocol: port.Protocol, AppProtocol: port.AppProtocol})
		}
	}
	return ports
}

func namedPort(pod *v1.Pod, name string, protocol v1.Protocol) int32 {
	for i, container := range slices.Concat(pod.Spec.Containers, pod.Spec.InitContainers) {
		for _, port := range container.Ports {
			if port.Name == name && port.Protocol == protocol && (i < len(pod.Spec.Containers) || api.IsSidecar(&container)) {
				return port.ContainerPort
			}
		}
	}
	return 0
}

func stateOf(endpoint discoveryv1.Endpoint) string {
	switch {
	case ptr.Deref(endpoint.Conditions.Ready, true):
		return "ready"
	case ptr.Deref(endpoint.Conditions.Terminating, false):
		return "terminating"
	}
	return "unready"
}

// narrate tells of the first Pod that starts or stops being one to send requests to, or else of a lesser change.
func narrate(w *sim.World, service *v1.Service, existing []*discoveryv1.EndpointSlice, wanted []entry) {
	listed := make([]string, 0, 2*len(wanted))
	was, is, ready := make(map[string]string, len(wanted)), make(map[string]string, len(wanted)), 0
	for _, slice := range existing {
		for _, endpoint := range slice.Endpoints {
			if endpoint.TargetRef != nil {
				listed, was[endpoint.TargetRef.Name] = append(listed, endpoint.TargetRef.Name), stateOf(endpoint)
			}
		}
	}
	for _, e := range wanted {
		if is[e.TargetRef.Name] = stateOf(e.Endpoint); *e.Conditions.Ready {
			ready++
		}
		listed = append(listed, e.TargetRef.Name)
	}
	for _, pod := range listed {
		weight, key := model.Minor, is[pod]
		if key == was[pod] {
			continue
		}
		if key == "ready" || was[pod] == "ready" {
			weight = model.Major
			w.Saw(model.Ref{Kind: "Pod", Namespace: service.Namespace, Name: pod})
		}
		if key == "" {
			key = "removed"
		}
		tell(w, weight, service, key, "pod", pod, "ready", sim.Number(ready))
	}
	if len(existing) == 0 && len(wanted) == 0 {
		tell(w, model.Major, service, "empty")
	}
}
