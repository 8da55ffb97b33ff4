package kubeapi

import (
	"cmp"
	"maps"
	"net/http"
	"runtime"
	"slices"
	"strings"
	"sync"

	discoveryv2 "k8s.io/api/apidiscovery/v2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/version"

	"github.com/kubestep/kubestep/engine"
	"github.com/kubestep/kubestep/engine/model"
)

const aggregated = "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList"

var (
	// groupOrder is the order of a real server, which settles what a short name means. Other groups follow.
	groupOrder = []string{"", "apps", "events.k8s.io", "authorization.k8s.io", "autoscaling", "batch"}
	inAll      = []string{
		"Pod", "ReplicationController", "Service", "DaemonSet", "Deployment", "ReplicaSet", "StatefulSet", "HorizontalPodAutoscaler", "CronJob", "Job",
	}
)

// groups is all that the API serves, in the form of aggregated discovery.
var groups = sync.OnceValue(func() []discoveryv2.APIGroupDiscovery {
	resources := append(engine.Resources(), accessReviews, nodeMetrics, podMetrics)
	rank := func(resource model.Resource) uint { return uint(slices.Index(groupOrder, resource.Group)) }
	slices.SortFunc(resources, func(a, b model.Resource) int {
		return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a.Group, b.Group), cmp.Compare(b.Version, a.Version), cmp.Compare(a.Plural, b.Plural))
	})
	var all []discoveryv2.APIGroupDiscovery
	for i, resource := range resources {
		if i == 0 || resource.Group != resources[i-1].Group {
			all = append(all, discoveryv2.APIGroupDiscovery{ObjectMeta: metav1.ObjectMeta{Name: resource.Group}})
		}
		group := &all[len(all)-1]
		if i == 0 || resource.GroupVersion() != resources[i-1].GroupVersion() {
			group.Versions = append(group.Versions, discoveryv2.APIVersionDiscovery{Version: resource.Version, Freshness: discoveryv2.DiscoveryFreshnessCurrent})
		}
		served := &group.Versions[len(group.Versions)-1]
		served.Resources = append(served.Resources, describe(resource))
	}
	return all
})

func describe(resource model.Resource) discoveryv2.APIResourceDiscovery {
	kindOf := func(kind schema.GroupVersionKind) *metav1.GroupVersionKind { return new(metav1.GroupVersionKind(kind)) }
	described := discoveryv2.APIResourceDiscovery{
		Resource: resource.Plural, SingularResource: strings.ToLower(resource.Kind), ResponseKind: kindOf(resource.GroupVersionKind),
		Scope: discoveryv2.ScopeCluster, ShortNames: resource.ShortNames,
		Verbs: []string{"create", "delete", "deletecollection", "get", "list", "patch", "update", "watch"},
	}
	if resource.Namespaced {
		described.Scope = discoveryv2.ScopeNamespace
	}
	if slices.Contains(inAll, resource.Kind) {
		described.Categories = []string{"all"}
	}
	add := func(name string, kind schema.GroupVersionKind, verbs ...string) {
		described.Subresources = append(described.Subresources, discoveryv2.APISubresourceDiscovery{Subresource: name, ResponseKind: kindOf(kind), Verbs: verbs})
	}
	for _, name := range slices.Sorted(maps.Keys(resource.Subresources)) {
		if name == "status" || name == "scale" {
			add(name, resource.Subresources[name], "get", "patch", "update")
		} else {
			add(name, resource.Subresources[name], "create")
		}
	}
	switch resource.Kind {
	case "Pod":
		add("log", resource.GroupVersionKind, "get")
		add("exec", resource.GroupVersion().WithKind("PodExecOptions"), "create", "get")
		add("attach", resource.GroupVersion().WithKind("PodAttachOptions"), "create", "get")
	case nodeMetrics.Kind, podMetrics.Kind:
		described.SingularResource, described.Verbs = "", []string{"get", "list"}
	case accessReviews.Kind:
		described.Verbs = []string{"create"}
	}
	return described
}

func (x exchange) discover(path []string) error {
	if x.r.Method != http.MethodGet {
		return errMethod
	}
	switch root := strings.Join(path, "/"); {
	case root == "healthz", root == "livez", root == "readyz":
		send(x.w, http.StatusOK, "text/plain; charset=utf-8", []byte("ok"))
		return nil
	case root == "version":
		return x.reply(http.StatusOK, serverVersion())
	case root == "api" && x.accepts(aggregated):
		return x.aggregate(groups()[:1])
	case root == "apis" && x.accepts(aggregated):
		return x.aggregateLive(groups()[1:])
	case root == "api":
		return x.reply(http.StatusOK, metav1.APIVersions{TypeMeta: typeMeta("", "APIVersions"), Versions: []string{"v1"}})
	case root == "apis":
		list := metav1.APIGroupList{TypeMeta: typeMeta("v1", "APIGroupList")}
		for _, group := range groups()[1:] {
			list.Groups = append(list.Groups, plainGroup(group))
		}
		return x.reply(http.StatusOK, list)
	default:
		return x.discoverGroup(root)
	}
}

func serverVersion() version.Info {
	numbers := strings.Split(strings.TrimPrefix(model.KubernetesVersion, "v"), ".")
	return version.Info{
		Major: numbers[0], Minor: numbers[1], GitVersion: model.KubernetesVersion + "+kubestep",
		GoVersion: runtime.Version(), Compiler: runtime.Compiler, Platform: "linux/amd64",
	}
}

func (x exchange) aggregate(items []discoveryv2.APIGroupDiscovery) error {
	list := discoveryv2.APIGroupDiscoveryList{TypeMeta: typeMeta("apidiscovery.k8s.io/v2", "APIGroupDiscoveryList"), Items: items}
	send(x.w, http.StatusOK, aggregated, encode(list))
	return nil
}

func (x exchange) discoverGroup(path string) error {
	for _, group := range groups() {
		if path == "apis/"+group.Name {
			return x.reply(http.StatusOK, plainGroup(group))
		}
		for _, served := range group.Versions {
			if version := (schema.GroupVersion{Group: group.Name, Version: served.Version}); path == pathOf(version) {
				return x.reply(http.StatusOK, plainResources(version, served.Resources))
			}
		}
	}
	return errNoRoute
}

func pathOf(version schema.GroupVersion) string {
	if version.Group == "" {
		return "api/" + version.Version
	}
	return "apis/" + version.String()
}

func plainGroup(group discoveryv2.APIGroupDiscovery) metav1.APIGroup {
	plain := metav1.APIGroup{TypeMeta: typeMeta("v1", "APIGroup"), Name: group.Name}
	for _, served := range group.Versions {
		plain.Versions = append(plain.Versions, metav1.GroupVersionForDiscovery{GroupVersion: group.Name + "/" + served.Version, Version: served.Version})
	}
	plain.PreferredVersion = plain.Versions[0]
	return plain
}

func plainResources(version schema.GroupVersion, resources []discoveryv2.APIResourceDiscovery) metav1.APIResourceList {
	list := metav1.APIResourceList{TypeMeta: typeMeta("v1", "APIResourceList"), GroupVersion: version.String()}
	for _, resource := range resources {
		namespaced := resource.Scope == discoveryv2.ScopeNamespace
		list.APIResources = append(list.APIResources, metav1.APIResource{
			Name: resource.Resource, SingularName: resource.SingularResource, Kind: resource.ResponseKind.Kind,
			Namespaced: namespaced, ShortNames: resource.ShortNames, Categories: resource.Categories, Verbs: resource.Verbs,
		})
		for _, part := range resource.Subresources {
			plain := metav1.APIResource{Name: resource.Resource + "/" + part.Subresource, Kind: part.ResponseKind.Kind, Namespaced: namespaced, Verbs: part.Verbs}
			if part.ResponseKind.Group != version.Group {
				plain.Group, plain.Version = part.ResponseKind.Group, part.ResponseKind.Version
			}
			list.APIResources = append(list.APIResources, plain)
		}
	}
	return list
}
