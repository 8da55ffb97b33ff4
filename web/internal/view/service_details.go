package view

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	v1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"

	"github.com/kubestep/kubestep/engine/model"
)

// Endpoint is an entry of a Service's EndpointSlices.
type Endpoint struct {
	Pod                         model.Ref
	Address                     string
	Colour                      int
	Ready, Serving, Terminating bool
}

func (s *Scene) slicesOf(service *v1.Service) []*discoveryv1.EndpointSlice {
	if s.endpointSlices == nil {
		s.endpointSlices = map[model.Ref][]*discoveryv1.EndpointSlice{}
		for _, slice := range byArrival[*discoveryv1.EndpointSlice](s.cluster, "EndpointSlice") {
			ref := model.Ref{Kind: "Service", Namespace: slice.Namespace, Name: slice.Labels[discoveryv1.LabelServiceName]}
			s.endpointSlices[ref] = append(s.endpointSlices[ref], slice)
		}
	}
	return s.endpointSlices[model.RefOf(service)]
}

func (s *Scene) endpoints(service *v1.Service) (all []Endpoint) {
	for _, slice := range s.slicesOf(service) {
		for _, listed := range slice.Endpoints {
			conditions := listed.Conditions
			endpoint := Endpoint{
				Address: listed.Addresses[0], Ready: ptr.Deref(conditions.Ready, true),
				Serving: ptr.Deref(conditions.Serving, true), Terminating: ptr.Deref(conditions.Terminating, false),
			}
			if target := listed.TargetRef; target != nil && target.Kind == "Pod" {
				endpoint.Pod = model.Ref{Kind: "Pod", Namespace: slice.Namespace, Name: target.Name}
			}
			if pod, found := s.cluster.Get(endpoint.Pod); found {
				endpoint.Colour = s.colourOf(pod.(*v1.Pod))
			}
			all = append(all, endpoint)
		}
	}
	return all
}

func (s *Scene) serviceDetails(d *Details, service *v1.Service) {
	spec := service.Spec
	d.Traffic = s.trafficPanel(model.RefOf(service), s.endpoints(service))
	s.fact(d, "serviceType", string(spec.Type))
	s.fact(d, "dnsName", service.Name+"."+service.Namespace+".svc.cluster.local")
	s.fact(d, "clusterIP", spec.ClusterIP)
	s.fact(d, "alias", spec.ExternalName)
	for _, entry := range service.Status.LoadBalancer.Ingress {
		s.fact(d, "externalIP", cmp.Or(entry.IP, entry.Hostname))
	}
	for _, port := range spec.Ports {
		text := fmt.Sprintf("%d → %s", port.Port, port.TargetPort.String())
		if port.NodePort != 0 {
			text += fmt.Sprintf(", nodePort %d", port.NodePort)
		}
		s.fact(d, "port", text)
	}
	for _, slice := range s.slicesOf(service) {
		s.link(d, "slice", "", model.RefOf(slice))
	}
}

func (s *Scene) ingressDetails(d *Details, ingress *networkingv1.Ingress) {
	d.Traffic = s.trafficPanel(model.RefOf(ingress), nil)
	for _, entry := range ingress.Status.LoadBalancer.Ingress {
		s.fact(d, "externalIP", cmp.Or(entry.IP, entry.Hostname))
	}
	route := func(from string, to *networkingv1.IngressBackend) {
		if to != nil && to.Service != nil {
			text := fmt.Sprintf("%s → %s:%s", from, to.Service.Name, cmp.Or(to.Service.Port.Name, number(to.Service.Port.Number)))
			s.link(d, "route", text, model.Ref{Kind: "Service", Namespace: ingress.Namespace, Name: to.Service.Name})
		}
	}
	for _, rule := range ingress.Spec.Rules {
		for _, path := range ptr.Deref(rule.HTTP, networkingv1.HTTPIngressRuleValue{}).Paths {
			route(cmp.Or(rule.Host, "*")+path.Path, &path.Backend)
		}
	}
	route("*", ingress.Spec.DefaultBackend)
}

func (s *Scene) policyDetails(d *Details, policy *networkingv1.NetworkPolicy) {
	allow := func(label string, peers []networkingv1.NetworkPolicyPeer, ports []networkingv1.NetworkPolicyPort) {
		var who, where []string
		for _, peer := range peers {
			who = append(who, s.peerText(peer))
		}
		for _, port := range ports {
			text := string(ptr.Deref(port.Protocol, v1.ProtocolTCP))
			if port.Port != nil {
				text += " " + port.Port.String()
			}
			if port.EndPort != nil {
				text += "–" + number(*port.EndPort)
			}
			where = append(where, text)
		}
		text := cmp.Or(strings.Join(who, "; "), s.words.Say("policy.anyone"))
		if len(where) > 0 {
			text += " (" + strings.Join(where, ", ") + ")"
		}
		s.fact(d, label, text)
	}
	if slices.Contains(policy.Spec.PolicyTypes, networkingv1.PolicyTypeIngress) {
		if len(policy.Spec.Ingress) == 0 {
			s.fact(d, "allowsFrom", s.words.Say("policy.nobody"))
		}
		for _, rule := range policy.Spec.Ingress {
			allow("allowsFrom", rule.From, rule.Ports)
		}
	}
	if slices.Contains(policy.Spec.PolicyTypes, networkingv1.PolicyTypeEgress) {
		if len(policy.Spec.Egress) == 0 {
			s.fact(d, "allowsTo", s.words.Say("policy.nobody"))
		}
		for _, rule := range policy.Spec.Egress {
			allow("allowsTo", rule.To, rule.Ports)
		}
	}
}

func (s *Scene) peerText(peer networkingv1.NetworkPolicyPeer) string {
	if block := peer.IPBlock; block != nil {
		return strings.Join(append([]string{block.CIDR}, block.Except...), " − ")
	}
	chosen := func(key string, selector *metav1.LabelSelector) string {
		if selector == nil || selector.Size() == 0 {
			return s.words.Say(key + ".all")
		}
		return s.words.Say(key, "selector", metav1.FormatLabelSelector(selector))
	}
	where := s.words.Say("policy.here")
	if peer.NamespaceSelector != nil {
		where = chosen("policy.namespaces", peer.NamespaceSelector)
	}
	return s.words.Say("policy.peer", "pods", chosen("policy.pods", peer.PodSelector), "where", where)
}

// exposeAction offers a Service for a Deployment that has none.
func (s *Scene) exposeAction(d *Details, deployment *appsv1.Deployment) {
	selector, template := deployment.Spec.Selector, deployment.Spec.Template
	for _, object := range s.cluster.List("Service", deployment.Namespace) {
		chosen := object.(*v1.Service).Spec.Selector
		if object.GetName() == deployment.Name || len(chosen) > 0 && labels.SelectorFromSet(chosen).Matches(labels.Set(template.Labels)) {
			return
		}
	}
	if len(selector.MatchExpressions) > 0 {
		return
	}
	service := fmt.Appendf(nil, `{"apiVersion":"v1","kind":"Service","metadata":{"namespace":%s,"name":%s},"spec":{"selector":%s,"ports":[{"port":80,"targetPort":%d}]}}`,
		asJSON(deployment.Namespace), asJSON(deployment.Name), asJSON(selector.MatchLabels), s.portOf(deployment))
	command := model.Command{Apply: []json.RawMessage{service}, Target: model.RefOf(deployment).String()}
	d.Actions = append(d.Actions, Action{Label: s.words.Say("services.expose"), Tip: s.words.Say("services.expose.tip"), Command: asJSON(command)})
}

// portOf is the port that a Deployment's Pods declare, or else one that they really listen on.
func (s *Scene) portOf(deployment *appsv1.Deployment) int32 {
	for _, container := range deployment.Spec.Template.Spec.Containers {
		if len(container.Ports) > 0 {
			return container.Ports[0].ContainerPort
		}
	}
	for _, set := range s.sets {
		for _, pod := range s.podsByOwner[set.UID] {
			for _, container := range s.cluster.Sandbox(pod).Containers {
				if controllerOf(set) == deployment.UID && len(container.Ports) > 0 {
					return container.Ports[0]
				}
			}
		}
	}
	return 80
}

// exposeLine is kubectl's way to make the Service of exposeAction, or "" for any other command.
func exposeLine(object string, command model.Command) string {
	var service v1.Service
	if len(command.Apply) != 1 || json.Unmarshal(command.Apply[0], &service) != nil || len(service.Spec.Ports) != 1 {
		return ""
	}
	port := service.Spec.Ports[0]
	return fmt.Sprintf("kubectl expose %s --port=%d --target-port=%s", object, port.Port, shellWord(port.TargetPort.String()))
}
