package engine_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	v1 "k8s.io/api/core/v1"

	"github.com/kubestep/kubestep/engine/model"
)

const visitor = `{apiVersion: v1, kind: Pod, metadata: {name: visitor, labels: {role: visitor}},
	spec: {nodeName: node-1, containers: [{name: c, image: nicolaka/netshoot, command: [sleep, infinity]}]}}`

// asks runs a script in the Pod "visitor" to its end, and returns what it printed.
func (s *story) asks(script string) string {
	s.t.Helper()
	name := s.do(model.Command{Target: "pod/visitor", Exec: &model.Exec{Command: []string{"sh", "-c", script}}}).Session
	s.until(func() bool {
		session, _ := s.Cluster().Session(name)
		return session.Ended
	})
	session, _ := s.Cluster().Session(name)
	return strings.TrimSpace(session.Stdout.Text + session.Stderr.Text)
}

// gets is the status of each address, or curl's exit code after a "!".
func (s *story) gets(addresses ...string) string {
	return s.asks("for a in " + strings.Join(addresses, " ") + `; do c=$(curl -s -m 2 -o /dev/null -w '%{http_code}' $a) || c=!$?; echo -n "$c "; done`)
}

func (s *story) service(name string) *v1.Service {
	object, _ := s.Cluster().Get(model.Ref{Kind: "Service", Namespace: "default", Name: name})
	return object.(*v1.Service)
}

func ingressOf(rules string) string {
	return "{apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: shop}, spec: {rules: [" + rules + "]}}"
}

func pathTo(path, pathType, service string) string {
	return fmt.Sprintf("{path: %s, pathType: %s, backend: {service: {name: %s, port: {number: 80}}}}", path, pathType, service)
}

// echo is a Pod that answers with its name, and a Service of that name.
func echo(namespace, name string) []string {
	meta := fmt.Sprintf("metadata: {namespace: %s, name: %s, labels: {app: %[2]s}}", namespace, name)
	return []string{
		"{apiVersion: v1, kind: Pod, " + meta + ", spec: {containers: [{name: c, image: hashicorp/http-echo, args: [-text=" + name + "], ports: [{name: http, containerPort: 5678}]}]}}",
		"{apiVersion: v1, kind: Service, " + meta + ", spec: {selector: {app: " + name + "}, ports: [{port: 80, targetPort: http}]}}",
	}
}

const otherNamespace = "{apiVersion: v1, kind: Namespace, metadata: {name: other, labels: {team: b}}}"

func policyOf(spec string) string {
	return "{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: fence}, spec: {" + spec + "}}"
}

func TestNamesResolveAlongTheSearchPath(t *testing.T) {
	s := running(t, append([]string{otherNamespace, visitor,
		"{apiVersion: v1, kind: Service, metadata: {name: alias}, spec: {type: ExternalName, externalName: api.other.svc.cluster.local}}",
		"{apiVersion: v1, kind: Service, metadata: {name: loop}, spec: {type: ExternalName, externalName: loop.default.svc.cluster.local}}",
	}, echo("other", "api")...)...)
	dashed := strings.ReplaceAll(s.pods()[1].Status.PodIP, ".", "-")
	assert.Equal(t, "!6 200 200 200 200 !6 200 200 !28", s.gets(
		"api", "api.other", "api.other.svc", "api.other.svc.cluster.local", "alias", "loop", dashed+".other.pod:5678", "example.com", "api.other:81",
	))
	assert.Contains(t, s.asks("nslookup alias"), "alias.default.svc.cluster.local\tcanonical name = api.other.svc.cluster.local")
	assert.Empty(t, s.Cluster().Sandbox(s.pod("visitor")).Containers[0].Assumed)
}

func TestAServiceSpreadsConnectionsUnlessTheyStick(t *testing.T) {
	const count = "for i in $(seq 40); do wget -qO- web; done | sort -u | wc -l"
	s := running(t, visitor, shop(3, "", appReady), serviceOfWeb(toApp))
	assert.Equal(t, "3", s.asks(count))
	for _, patch := range []string{"sessionAffinity: ClientIP", "sessionAffinity: None, internalTrafficPolicy: Local", "internalTrafficPolicy: Cluster, trafficDistribution: PreferClose"} {
		s.patch("service/web", "{spec: {"+patch+"}}")
		s.run(2 * second)
		assert.Equal(t, "1", s.asks(count), patch)
	}
	s.patch("deployment/web", "{spec: {replicas: 0}}")
	s.run(10 * second)
	assert.Contains(t, s.asks("wget -qO- web"), "Connection refused")
}

func TestAHeadlessServiceNamesEachReadyPod(t *testing.T) {
	s := running(t, visitor, serviceOfWeb("clusterIP: None, "+port80), `{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: db}, spec: {replicas: 2, serviceName: web,
		selector: {matchLabels: {app: web}}, template: {metadata: {labels: {app: web}}, spec: {containers: [{name: c, image: nginx, readinessProbe: {httpGet: {port: 80}, periodSeconds: 1}}]}}}}`)
	const addresses = " | grep 'Address: ' | cut -d' ' -f2"
	first := s.pod("db-0").Status.PodIP
	assert.ElementsMatch(t, []string{first, s.pod("db-1").Status.PodIP}, strings.Fields(s.asks("nslookup web"+addresses)))
	s.do(model.Command{Delete: "pod/db-0"})
	s.run(minute)
	require.NotEqual(t, first, s.pod("db-0").Status.PodIP)
	assert.Equal(t, s.pod("db-0").Status.PodIP, s.asks("nslookup db-0.web"+addresses))
	s.fault("fail-readiness", "pod/db-0")
	s.run(10 * second)
	assert.Equal(t, "!6 200 200", s.gets("db-0.web", "db-1.web", "web"))
}

func TestNodePortsAndLoadBalancersLeadToThePods(t *testing.T) {
	s := running(t, visitor, shop(1, "nodeName: node-2,", ""), serviceOfWeb("type: LoadBalancer, ports: [{port: 80, targetPort: 8080, nodePort: 30080}]"))
	balancer := s.service("web").Status.LoadBalancer.Ingress[0].IP
	port := func(node string) string { return s.node(node).Status.Addresses[0].Address + ":30080" }
	assert.Equal(t, "200 200 200", s.gets(balancer, port("node-2"), port("node-3")))
	assert.Equal(t, []string{"EnsuringLoadBalancer: Ensuring load balancer", "EnsuredLoadBalancer: Ensured load balancer"}, s.events("web")[1:])

	s.patch("service/web", "{spec: {externalTrafficPolicy: Local}}")
	s.run(2 * second)
	assert.Equal(t, "200 200 !28", s.gets(balancer, port("node-2"), port("node-3")))
	s.send(model.Traffic{Rate: 10})
	served, failed := s.during(10 * second)
	assert.Equal(t, [2]int{99, 0}, [2]int{served, failed}, "the balancer uses only the node that has a Pod")

	s.patch("service/web", "{spec: {type: NodePort}}")
	s.run(20 * second)
	assert.Contains(t, s.troubles(), "timed-out request.noneLocal")
}

func TestAnIngressRoutesByHostAndPath(t *testing.T) {
	s := running(t, append(append(echo("default", "a"), echo("default", "b")...), visitor, ingressOf(
		"{host: shop.example, http: {paths: ["+pathTo("/cart", "Prefix", "a")+","+pathTo("/cart/pay", "Exact", "b")+","+pathTo("/old", "Prefix", "gone")+"]}},"+
			`{host: "*.example", http: {paths: [`+pathTo("/", "Prefix", "b")+"]}}",
	))...)
	assert.Equal(t, "a\na\nb\na\nb", s.asks("for p in shop.example/cart 'shop.example/cart/1?x' shop.example/cart/pay shop.example/cart/pay/ any.example; do curl -s $p; done"))
	assert.Equal(t, "404 503 404 !6", s.gets("shop.example/carts", "shop.example/old", "203.0.113.1", "a.b.example"))
	assert.Equal(t, "a", s.asks("curl -s -H 'Host: shop.example' 203.0.113.1/cart"))

	s.do(model.Command{Target: "ingress/shop", Traffic: &model.Traffic{Rate: 50}})
	s.run(5 * second)
	assert.Zero(t, s.flow().Ended.Failed())
	s.do(model.Command{Delete: "pod/a"})
	s.run(10 * second)
	var statuses []int
	for _, failure := range s.flow().Failures {
		statuses = append(statuses, failure.Status)
	}
	assert.Subset(t, statuses, []int{502, 503})
	assert.Equal(t, s.flow().Ended.Failed(), s.flow().Ended.ServerError)
}

func TestNetworkPoliciesAreEnforced(t *testing.T) {
	const (
		onA      = "podSelector: {matchLabels: {app: a}}, "
		outbound = "podSelector: {matchLabels: {role: visitor}}, policyTypes: [Egress], "
		toDNS    = "{to: [{namespaceSelector: {}, podSelector: {matchLabels: {k8s-app: kube-dns}}}], ports: [{protocol: UDP, port: 53}]}"
	)
	s := running(t, append(append([]string{otherNamespace, visitor}, echo("default", "a")...), echo("other", "b")...)...)
	for spec, want := range map[string]string{
		"podSelector: {}":     "!28 200 200",
		onA + "ingress: [{}]": "200 200 200",
		onA + "ingress: [{from: [{podSelector: {matchLabels: {role: visitor}}}]}]":                       "200 200 200",
		onA + "ingress: [{from: [{podSelector: {matchLabels: {role: admin}}}]}]":                         "!28 200 200",
		onA + "ingress: [{from: [{namespaceSelector: {matchLabels: {team: b}}, podSelector: {}}]}]":      "!28 200 200",
		onA + "ingress: [{ports: [{port: 80}]}]":                                                         "!28 200 200",
		onA + "ingress: [{ports: [{port: http}]}]":                                                       "200 200 200",
		onA + "ingress: [{ports: [{port: 5000, endPort: 6000}]}]":                                        "200 200 200",
		outbound + "egress: [{to: [{podSelector: {}}]}]":                                                 "!28 !28 !28",
		outbound + "egress: [" + toDNS + ", {to: [{namespaceSelector: {matchLabels: {team: b}}}]}]":      "!28 200 !28",
		outbound + "egress: [" + toDNS + ", {to: [{ipBlock: {cidr: 0.0.0.0/0, except: [10.0.0.0/8]}}]}]": "!28 !28 200",
	} {
		s.do(applying(policyOf(spec)))
		assert.Equal(t, want, s.gets("a", "b.other", "example.com"), spec)
		s.do(model.Command{Delete: "networkpolicy/fence"})
	}
}

func TestAPolicyThatForgetsDNSBreaksNamesAndSparesProbes(t *testing.T) {
	s := running(t, visitor, shop(1, "", appReady), serviceOfWeb(toApp),
		policyOf("podSelector: {}, ingress: [{from: [{podSelector: {}}]}], egress: [{to: [{podSelector: {}}]}]"))
	assert.Contains(t, s.asks("wget -qO- web"), "bad address 'web'")
	assert.Contains(t, s.asks("nslookup web"), "no servers could be reached")
	assert.Equal(t, "200", s.gets(s.service("web").Spec.ClusterIP))
	s.send(model.Traffic{Rate: 1, From: "pod/visitor"})
	s.run(10 * second)
	assert.Contains(t, s.troubles(), "unknown-name request.policyDNS")
}

func TestAnAddressThatIsGivenUpGoesToAServiceThatWaits(t *testing.T) {
	const addresses = 245
	balancer := func(n int) string {
		return fmt.Sprintf("{apiVersion: v1, kind: Service, metadata: {name: s%d}, spec: {type: LoadBalancer, ports: [{port: 80}]}}", n)
	}
	var all []string
	for n := range addresses {
		all = append(all, balancer(n))
	}
	s := running(t, all...)
	s.do(applying(balancer(addresses)))
	s.run(30 * second)
	require.Empty(t, s.service("s245").Status.LoadBalancer.Ingress)
	freed := s.service("s7").Status.LoadBalancer.Ingress
	s.patch("service/s7", "{spec: {type: NodePort}}")
	s.run(30 * second)
	assert.Equal(t, freed, s.service("s245").Status.LoadBalancer.Ingress)
}
