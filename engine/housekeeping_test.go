package engine_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	v1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/kubestep/kubestep/engine/model"
)

const teamNamespace = "{apiVersion: v1, kind: Namespace, metadata: {name: team}}"

func budgetOfWeb(limit string) string {
	return "{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: budget}, spec: {selector: {matchLabels: {app: web}}, " + limit + "}}"
}

func (s *story) budgetStatus() policyv1.PodDisruptionBudgetStatus {
	return listOf[*policyv1.PodDisruptionBudget](s.Cluster(), "PodDisruptionBudget")[0].Status
}

func evicting(pod model.Ref) model.Command {
	return model.Command{Request: &model.Request{
		Verb:    "create",
		Address: model.Address{APIVersion: "v1", Resource: "pods", Subresource: "eviction", Namespace: pod.Namespace, Name: pod.Name},
		Body:    asJSON("{apiVersion: policy/v1, kind: Eviction, metadata: {name: " + pod.Name + "}}"),
	}}
}

func (s *story) askToEvict(pod string) error {
	_, err := s.Apply(evicting(model.Ref{Namespace: "default", Name: pod}), nil)
	return err
}

func (s *story) namesIn(namespace string) (names []string) {
	for _, object := range s.Cluster().List("", namespace) {
		names = append(names, model.RefOf(object).Kind+" "+object.GetName())
	}
	return names
}

func (s *story) namespaceNamed(name string) *v1.Namespace {
	object, _ := s.Cluster().Get(model.Ref{Kind: "Namespace", Name: name})
	namespace, _ := object.(*v1.Namespace)
	return namespace
}

func TestABudgetIsCounted(t *testing.T) {
	const container = "containers: [{name: c, image: nginx}]"
	for _, c := range []struct{ workload, limit, want, event string }{
		{web(3, "", ""), "minAvailable: 3", "3 of 3, needs 3, allows 0: InsufficientPods", ""},
		{web(3, "", ""), "minAvailable: 50%", "3 of 3, needs 2, allows 1: SufficientPods", ""},
		{web(3, "", ""), "maxUnavailable: 50%", "3 of 3, needs 1, allows 2: SufficientPods", ""},
		{web(3, "", ""), "maxUnavailable: 9", "3 of 3, needs 0, allows 3: SufficientPods", ""},
		{web(0, "", ""), "minAvailable: 1", "0 of 0, needs 1, allows 0: InsufficientPods", "NoPods"},
		{barePod("p", container), "minAvailable: 0", "1 of 1, needs 0, allows 1: SufficientPods", ""},
		{barePod("p", container), "maxUnavailable: 1", "1 of 0, needs 0, allows 0: InsufficientPods", "UnmanagedPods"},
		{
			strings.Replace(barePod("p", container), "name: p,", "name: p, ownerReferences: [{apiVersion: a/v1, kind: A, name: a, uid: a, controller: true}],", 1),
			"maxUnavailable: 1", "0 of 0, needs 0, allows 0: SyncFailed", "CalculateExpectedPodCountFailed",
		},
	} {
		s := running(t, c.workload)
		s.do(applying(budgetOfWeb(c.limit)))
		s.run(second)
		status := s.budgetStatus()
		assert.Equal(t, c.want, fmt.Sprintf("%d of %d, needs %d, allows %d: %s",
			status.CurrentHealthy, status.ExpectedPods, status.DesiredHealthy, status.DisruptionsAllowed, status.Conditions[0].Reason), c.limit)
		reason, _, _ := strings.Cut(strings.Join(s.events("budget"), ""), ":")
		assert.Equal(t, c.event, reason, c.limit)
	}
}

func TestASecondEvictionWaitsForTheReplacement(t *testing.T) {
	s := running(t, web(3, "", ""), budgetOfWeb("maxUnavailable: 1"))
	pods := s.pods()
	require.NoError(t, s.askToEvict(pods[0].Name))
	assert.True(t, apierrors.IsTooManyRequests(s.askToEvict(pods[1].Name)), "before any controller has acted")

	s.until(func() bool { return s.budgetStatus().CurrentHealthy == 2 })
	assert.Empty(t, s.budgetStatus().DisruptedPods)
	assert.True(t, apierrors.IsTooManyRequests(s.askToEvict(pods[1].Name)))

	s.until(func() bool { return s.budgetStatus().DisruptionsAllowed == 1 })
	assert.Equal(t, 3, s.rows()["1/1 Running 0"])
	require.NoError(t, s.askToEvict(pods[1].Name))
}

func TestEveryNamespaceIsKeptFurnished(t *testing.T) {
	furniture := []string{"ConfigMap kube-root-ca.crt", "ServiceAccount default"}
	s := running(t, teamNamespace)
	assert.ElementsMatch(t, furniture, s.namesIn("kube-public"))
	assert.ElementsMatch(t, furniture, s.namesIn("team"))

	s.do(model.Command{Delete: "serviceaccount/team/default"})
	s.patch("configmap/team/kube-root-ca.crt", "{data: {ca.crt: mine}}")
	s.run(second)
	assert.ElementsMatch(t, furniture, s.namesIn("team"))
	assert.Contains(t, s.Cluster().List("ConfigMap", "team")[0].(*v1.ConfigMap).Data["ca.crt"], "BEGIN CERTIFICATE")
}

func TestADeletedNamespaceLosesItsPodsFirst(t *testing.T) {
	s := running(t, teamNamespace, strings.Replace(web(2, "", ""), "{name: web}", "{name: web, namespace: team}", 1))
	s.do(model.Command{Delete: "namespace/team"})
	assert.Equal(t, v1.NamespaceTerminating, s.namespaceNamed("team").Status.Phase)
	assert.Equal(t, 5*second, s.until(func() bool { return s.pods()[0].DeletionTimestamp != nil }))

	s.until(func() bool { return len(s.pods()) == 0 })
	assert.Contains(t, s.namesIn("team"), "Deployment web")
	s.run(minute)
	assert.Nil(t, s.namespaceNamed("team"))
	assert.Empty(t, s.namesIn("team"))
}

func TestAFinalizerKeepsItsNamespaceTerminating(t *testing.T) {
	s := running(t, teamNamespace, "{apiVersion: v1, kind: ConfigMap, metadata: {name: c, namespace: team, finalizers: [a.b/c]}}")
	s.do(model.Command{Delete: "namespace/team"})
	s.run(minute)
	conditions := s.namespaceNamed("team").Status.Conditions
	assert.Equal(t, "Some resources are remaining: configmaps. has 1 resource instances", conditions[3].Message)
	assert.Equal(t, "Some content in the namespace has finalizers remaining: a.b/c in 1 resource instances", conditions[4].Message)

	s.patch("configmap/team/c", "{metadata: {finalizers: null}}")
	s.run(second)
	assert.Nil(t, s.namespaceNamed("team"))
}

func TestTheNodesOutliveTheNamespaceOfTheirLeases(t *testing.T) {
	s := newStory(t)
	s.do(model.Command{Delete: "namespace/kube-node-lease"})
	s.run(5 * minute)
	assert.Equal(t, v1.NamespaceActive, s.namespaceNamed("kube-node-lease").Status.Phase)
	assert.Len(t, s.Cluster().List("Lease", ""), 3)
	assert.True(t, nodeIsReady(s.node("node-1")))
}

func TestADeletedClaimStaysWhileAPodUsesIt(t *testing.T) {
	s := running(t,
		"{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}",
		"{apiVersion: v1, kind: PersistentVolume, metadata: {name: disk}, spec: {accessModes: [ReadWriteOnce], capacity: {storage: 1Gi}, hostPath: {path: /a}}}",
		barePod("p", "nodeName: node-1, volumes: [{name: v, persistentVolumeClaim: {claimName: data}}], containers: [{name: c, image: nginx}]"))
	s.do(model.Command{Delete: "pvc/data"})
	s.do(model.Command{Delete: "pv/disk"})
	s.run(minute)
	assert.Empty(t, s.Cluster().List("PersistentVolume", ""))
	assert.Len(t, s.Cluster().List("PersistentVolumeClaim", ""), 1)

	s.do(model.Command{Delete: "pod/p"})
	s.run(minute)
	assert.Empty(t, s.Cluster().List("PersistentVolumeClaim", ""))
}

func TestAnEventFromOutsideExpires(t *testing.T) {
	s := running(t, "{apiVersion: v1, kind: Event, metadata: {name: e}, involvedObject: {name: mine}, reason: A, message: b}")
	assert.Equal(t, []string{"A: b"}, s.events("mine"))
	s.run(61 * minute)
	assert.Empty(t, s.events("mine"))
}

func TestNodePortsAreNeverSharedAndRunOut(t *testing.T) {
	service := func(name string, count int) model.Command {
		var ports []string
		for i := range count {
			ports = append(ports, fmt.Sprintf("{name: p%d, port: %d}", i, i+1))
		}
		return applying(fmt.Sprintf("{apiVersion: v1, kind: Service, metadata: {name: %s}, spec: {type: NodePort, ports: [%s]}}", name, strings.Join(ports, ",")))
	}
	s := newStory(t)
	s.do(service("a", 2000))
	s.do(service("b", 768))
	given := map[int32]bool{}
	for _, service := range listOf[*v1.Service](s.Cluster(), "Service")[:2] {
		for _, port := range service.Spec.Ports {
			given[port.NodePort] = true
			require.True(t, port.NodePort >= 30000 && port.NodePort <= 32767, port.NodePort)
		}
	}
	assert.Len(t, given, 2768)
	_, err := s.Apply(service("c", 1), nil)
	require.ErrorContains(t, err, "range is full")
}
