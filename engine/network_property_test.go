package engine_test

import (
	"slices"

	"pgregory.net/rapid"

	"github.com/kubestep/kubestep/engine"
	"github.com/kubestep/kubestep/engine/model"
)

func randomNetwork(t *rapid.T, c *engine.Cluster) model.Command {
	switch pick(t, "what", "service", "service", "service", "ingress", "policy", "delete") {
	case "service":
		kind := pick(t, "type", "", "", "clusterIP: None, ", "type: NodePort, ", "type: LoadBalancer, externalTrafficPolicy: Local, ", "sessionAffinity: ClientIP, ")
		return applying(serviceOfWeb(kind + pick(t, "ports", port80, port80, toApp)))
	case "ingress":
		return applying(ingressOf("{http: {paths: [" + pathTo("/", "Prefix", "web") + "]}}"))
	case "policy":
		return applying(policyOf(pick(t, "policy", "podSelector: {}", "podSelector: {}, policyTypes: [Egress]")))
	}
	return model.Command{Delete: anyOf(t, c, pick(t, "kind", "Service", "Ingress", "NetworkPolicy", "EndpointSlice"))}
}

// randomTraffic always ends by itself, within a minute or so.
func randomTraffic(t *rapid.T, c *engine.Cluster) model.Command {
	rate := pick(t, "rate", 1, 30, 50_000)
	traffic := model.Traffic{Rate: rate, Count: rate * pick(t, "seconds", 1, 60), Duration: pick(t, "duration", "", "300ms", "45s")}
	kind := pick(t, "kind", "Service", "Service", "Ingress")
	traffic.KeepAlive = kind == "Service" && rapid.Bool().Draw(t, "keepAlive")
	return model.Command{Target: anyOf(t, c, kind), Traffic: &traffic}
}

func requestsAddUp(c *engine.Cluster, step *model.Step, _ uint64) bool {
	return step.Actor.Name != model.Clients || !slices.ContainsFunc(c.Flows(), func(flow model.Flow) bool {
		served := 0
		for _, pod := range flow.Pods {
			if served += pod.Served; min(pod.Served, pod.Failed, pod.InFlight) < 0 {
				return true
			}
		}
		return flow.InFlight < 0 || served > flow.Ended.Served
	})
}
