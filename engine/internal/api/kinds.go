package api

import (
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	autoscalingv1 "k8s.io/api/autoscaling/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	coordinationv1 "k8s.io/api/coordination/v1"
	v1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	networkingv1 "k8s.io/api/networking/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/api/validation/path"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

var (
	core = v1.SchemeGroupVersion
	apps = appsv1.SchemeGroupVersion
	rbac = rbacv1.SchemeGroupVersion

	// Leases carry the nodes' heartbeats.
	Leases = define(coordinationv1.SchemeGroupVersion, "leases", namespaced, rules[*coordinationv1.Lease]{})

	serviceAccounts = stored[v1.ServiceAccount](core, "serviceaccounts", namespaced, "sa")
	storageClasses  = stored[storagev1.StorageClass](storagev1.SchemeGroupVersion, "storageclasses", clusterScoped, "sc")
)

// Kinds lists every kind that the API serves.
var Kinds = slices.Concat(workloadKinds, otherKinds)

var otherKinds = []Kind{
	Nodes, Events, Leases, namespaces,

	serviceAccounts,
	storageClasses,
	Services, DisruptionBudgets,
	stored[v1.ConfigMap](core, "configmaps", namespaced, "cm"),
	stored[v1.Secret](core, "secrets", namespaced),
	stored[v1.PersistentVolume](core, "persistentvolumes", clusterScoped, "pv"),
	stored[v1.PersistentVolumeClaim](core, "persistentvolumeclaims", namespaced, "pvc"),
	stored[autoscalingv2.HorizontalPodAutoscaler](autoscalingv2.SchemeGroupVersion, "horizontalpodautoscalers", namespaced, "hpa"),
	stored[autoscalingv1.HorizontalPodAutoscaler](autoscalingv1.SchemeGroupVersion, "horizontalpodautoscalers", namespaced),
	stored[discoveryv1.EndpointSlice](discoveryv1.SchemeGroupVersion, "endpointslices", namespaced),
	stored[networkingv1.NetworkPolicy](networkingv1.SchemeGroupVersion, "networkpolicies", namespaced, "netpol"),
	stored[networkingv1.Ingress](networkingv1.SchemeGroupVersion, "ingresses", namespaced, "ing"),
	stored[networkingv1.IngressClass](networkingv1.SchemeGroupVersion, "ingressclasses", clusterScoped),
	stored[rbacv1.Role](rbac, "roles", namespaced),
	stored[rbacv1.RoleBinding](rbac, "rolebindings", namespaced),
	stored[rbacv1.ClusterRole](rbac, "clusterroles", clusterScoped),
	stored[rbacv1.ClusterRoleBinding](rbac, "clusterrolebindings", clusterScoped),
}

// stored defines a kind that is kept and has no behaviour. Only its metadata is validated.
func stored[S any, T pointerTo[S]](version schema.GroupVersion, plural string, scope bool, shortNames ...string) *Of[S, T] {
	var r rules[T]
	if version == rbac {
		r.validName = path.ValidatePathSegmentName
	}
	return storedWith(version, plural, scope, r, shortNames...)
}

// storedWith defines a kind that the API server knows well, and on which nothing else acts.
func storedWith[S any, T pointerTo[S]](version schema.GroupVersion, plural string, scope bool, r rules[T], shortNames ...string) *Of[S, T] {
	kind := define(version, plural, scope, r, shortNames...)
	kind.resource.Simulated = false
	return kind
}
