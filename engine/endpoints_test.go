package engine_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	v1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	"k8s.io/utils/ptr"

	"github.com/kubestep/kubestep/engine/model"
)

const (
	port80 = "ports: [{port: 80}]"

	// The conditions of an endpoint, in the order ready, serving, terminating.
	notYet    = "false false false"
	serving   = "true true false"
	draining  = "false true true"
	goingDark = "false false true"
)

func serviceOfWeb(spec string) string {
	return "{apiVersion: v1, kind: Service, metadata: {name: web, labels: {team: a}}, spec: {selector: {app: web}, " + spec + "}}"
}

func (s *story) endpointSlices() []*discoveryv1.EndpointSlice {
	return listOf[*discoveryv1.EndpointSlice](s.Cluster(), "EndpointSlice")
}

func (s *story) legacyEndpoints() []*v1.Endpoints {
	return listOf[*v1.Endpoints](s.Cluster(), "Endpoints")
}

func conditionsIn(slice *discoveryv1.EndpointSlice) string {
	var all []string
	for _, e := range slice.Endpoints {
		all = append(all, fmt.Sprint(*e.Conditions.Ready, ptr.Deref(e.Conditions.Serving, false), ptr.Deref(e.Conditions.Terminating, false)))
	}
	return strings.Join(all, ", ")
}

// sliceHistory is what a watch of the slices would have shown.
func (s *story) sliceHistory() (seen []string) {
	for _, step := range s.Steps() {
		for _, change := range step.Changes {
			if slice, ok := change.After.(*discoveryv1.EndpointSlice); ok {
				seen = append(seen, conditionsIn(slice))
			}
		}
	}
	return slices.Compact(seen)
}

func TestADeletedPodIsListedAsTerminatingUntilItEnds(t *testing.T) {
	s := running(t, web(2, "", "lifecycle: {preStop: {sleep: {seconds: 8}}},"), serviceOfWeb(port80))
	service, earlier := s.Cluster().List("Service", "")[1], len(s.sliceHistory())
	s.do(model.Command{Delete: "pod/" + s.endpointSlices()[0].Endpoints[1].TargetRef.Name})
	s.run(100 * model.Millisecond)

	slice, stays := s.endpointSlices()[0], s.pod(s.endpointSlices()[0].Endpoints[0].TargetRef.Name)
	assert.Equal(t, map[string]string{
		"endpointslice.kubernetes.io/managed-by": "endpointslice-controller.k8s.io", "kubernetes.io/service-name": "web", "team": "a",
	}, slice.Labels)
	assert.Equal(t, service.GetUID(), slice.OwnerReferences[0].UID)
	assert.Equal(t, []discoveryv1.EndpointPort{{Name: new(""), Port: new(int32(80)), Protocol: new(v1.ProtocolTCP)}}, slice.Ports)
	assert.Equal(t, []string{stays.Status.PodIP}, slice.Endpoints[0].Addresses)
	assert.Equal(t, s.node(stays.Spec.NodeName).Labels[v1.LabelTopologyZone], *slice.Endpoints[0].Zone)
	assert.Equal(t, []v1.EndpointAddress{{IP: stays.Status.PodIP, NodeName: &stays.Spec.NodeName, TargetRef: slice.Endpoints[0].TargetRef}},
		s.legacyEndpoints()[0].Subsets[0].Addresses)

	s.run(30 * second)
	assert.Equal(t, []string{serving + ", " + draining, serving + ", " + draining + ", " + serving, serving + ", " + serving}, s.sliceHistory()[earlier:])
	assert.Same(t, service, s.Cluster().List("Service", "")[1])
}

func TestAnEndpointFollowsReadinessToTheEnd(t *testing.T) {
	s := running(t, serviceOfWeb(port80), barePod("p", `terminationGracePeriodSeconds: 60, containers: [{name: c, image: nginx, `+
		`readinessProbe: {httpGet: {port: 80}, periodSeconds: 5, initialDelaySeconds: 3}, lifecycle: {preStop: {sleep: {seconds: 50}}}}]`))
	s.after(model.Command{Fault: "fail-readiness", Target: "pod/p"})
	s.after(model.Command{Cure: "fail-readiness", Target: "pod/p"})
	s.do(model.Command{Delete: "pod/p"})
	s.fault("fail-readiness", "pod/p")
	s.run(2 * minute)
	assert.Equal(t, []string{"", notYet, serving, notYet, serving, draining, goingDark, ""}, s.sliceHistory())
	assert.Len(t, s.endpointSlices(), 1)
}

func TestThePodsOfASilentNodeTurnUnready(t *testing.T) {
	s := running(t, serviceOfWeb(port80), barePod("p", "nodeName: node-1, "+nginx))
	s.fault("power-off", "node/node-1")
	s.until(func() bool { return !nodeIsReady(s.node("node-1")) })
	assert.Equal(t, serving, conditionsIn(s.endpointSlices()[0]))
	s.run(second)
	assert.Equal(t, notYet, conditionsIn(s.endpointSlices()[0]))
	assert.Len(t, s.legacyEndpoints()[0].Subsets[0].NotReadyAddresses, 1)
}

func TestEndpointsFollowLabelsAndGoWithTheirService(t *testing.T) {
	s := running(t, serviceOfWeb(port80), barePod("p", nginx))
	s.after(model.Command{Target: "pod/p", Patch: asJSON("{metadata: {labels: {app: debug}}}")})
	assert.Empty(t, s.endpointSlices()[0].Endpoints)
	s.after(model.Command{Target: "service/web", Patch: asJSON("{spec: {selector: {app: debug}}}")})
	s.after(model.Command{Delete: "endpointslice/" + s.endpointSlices()[0].Name})
	assert.Equal(t, serving, conditionsIn(s.endpointSlices()[0]))

	s.after(model.Command{Delete: "service/web"})
	assert.Empty(t, s.endpointSlices())
	assert.Empty(t, s.legacyEndpoints())
	assert.NotNil(t, s.pod("p"))
}

func TestANamedPortIsLookedUpInEachPod(t *testing.T) {
	listening := func(name string, port int) string {
		return barePod(name, fmt.Sprintf("containers: [{name: c, image: nginx, ports: [{name: http, containerPort: %d}]}]", port))
	}
	s := running(t, serviceOfWeb("ports: [{port: 80, targetPort: http}]"), listening("a", 8080), listening("b", 9090), barePod("c", nginx))
	ports := map[string][]int32{}
	for _, slice := range s.endpointSlices() {
		require.Len(t, slice.Endpoints, 1)
		ports[slice.Endpoints[0].TargetRef.Name] = nil
		for _, port := range slice.Ports {
			ports[slice.Endpoints[0].TargetRef.Name] = []int32{*port.Port}
		}
	}
	assert.Equal(t, map[string][]int32{"a": {8080}, "b": {9090}, "c": nil}, ports)
	assert.Len(t, s.legacyEndpoints()[0].Subsets, 2)
}

func TestAHeadlessServiceListsHostnames(t *testing.T) {
	s := running(t, serviceOfWeb("clusterIP: None, publishNotReadyAddresses: true"),
		barePod("p", "hostname: one, subdomain: web, containers: [{name: c, image: nginx, readinessProbe: {tcpSocket: {port: 1}}}]"))
	s.after(applying(barePod("q", "hostname: two, subdomain: other, "+nginx)))
	slice := s.endpointSlices()[0]
	assert.Contains(t, slice.Labels, "service.kubernetes.io/headless")
	assert.Equal(t, "true false false, "+serving, conditionsIn(slice))
	assert.Equal(t, []*string{new("one"), nil}, []*string{slice.Endpoints[0].Hostname, slice.Endpoints[1].Hostname})
}

func TestASliceHoldsAHundredAndOnlyOneChanges(t *testing.T) {
	s := running(t, web(150, "", ""), serviceOfWeb(port80))
	s.run(2 * minute)
	before := s.endpointSlices()
	assert.ElementsMatch(t, []int{100, 50}, []int{len(before[0].Endpoints), len(before[1].Endpoints)})
	s.do(model.Command{Delete: "pod/" + before[0].Endpoints[0].TargetRef.Name})
	s.run(100 * model.Millisecond)
	assert.NotSame(t, before[0], s.endpointSlices()[0])
	assert.Same(t, before[1], s.endpointSlices()[1])
}

func TestWrittenEndpointsAreMirrored(t *testing.T) {
	s := running(t, "{apiVersion: v1, kind: Service, metadata: {name: db}, spec: {"+port80+"}}",
		"{apiVersion: v1, kind: Endpoints, metadata: {name: db}, subsets: [{addresses: [{ip: 1.2.3.4}], notReadyAddresses: [{ip: 1.2.3.5}], "+port80+"}]}")
	require.Len(t, s.endpointSlices(), 1)
	slice := s.endpointSlices()[0]
	assert.Equal(t, "endpointslicemirroring-controller.k8s.io", slice.Labels[discoveryv1.LabelManagedBy])
	assert.Equal(t, "true false false, "+notYet, conditionsIn(slice))
	s.after(model.Command{Delete: "endpoints/db"})
	assert.Empty(t, s.endpointSlices())
}
