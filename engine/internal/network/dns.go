package network

import (
	"regexp"
	"strings"

	v1 "k8s.io/api/core/v1"

	"github.com/kubestep/kubestep/engine/internal/api"
	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

const (
	serviceDomain = ".svc.cluster.local"
	// outsideIP is from a range that is set aside for examples.
	outsideIP = "203.0.113.10"
)

// outsideName matches the names that end as those on the internet do.
var outsideName = regexp.MustCompile(`^[\w.-]+\.(com|org|net|edu|gov|info|io|dev|app|cloud|sh|ai|co|me|ch|cn|de|eu|fr|in|jp|nl|ru|uk|us)$`)

// Resolve looks a name up along a Pod's search path, and then outside.
func (Cluster) Resolve(w *sim.World, namespace, name string) (fullName, ip string, found bool) {
	name, absolute := strings.CutSuffix(strings.ToLower(name), ".")
	endings := []string{"." + namespace + serviceDomain, serviceDomain, ".cluster.local", ""}
	if absolute {
		endings = []string{""}
	}
	for _, ending := range endings {
		if ip, found := resolveInside(w, name+ending); found {
			return name + ending, ip, true
		}
	}
	return name, outsideIP, outsideName.MatchString(name)
}

func resolveInside(w *sim.World, fullName string) (ip string, found bool) {
	name, inside := strings.CutSuffix(fullName, serviceDomain)
	labels := strings.Split(name, ".")
	if !inside || len(labels) < 2 || len(labels) > 3 {
		return "", false
	}
	namespace := labels[len(labels)-1]
	object, found := api.Find(w, model.Ref{Kind: "Service", Namespace: namespace, Name: labels[len(labels)-2]})
	if !found {
		return "", false
	}
	ip = object.(*v1.Service).Spec.ClusterIP
	if len(labels) == 2 {
		return strings.TrimPrefix(ip, v1.ClusterIPNone), true
	}
	// A Pod has a name of its own under a headless Service.
	pod := api.Pods.Get(w, namespace+"/"+labels[0])
	if ip != v1.ClusterIPNone || pod == nil || pod.Spec.Subdomain != labels[1] {
		return "", false
	}
	return pod.Status.PodIP, pod.Status.PodIP != ""
}
