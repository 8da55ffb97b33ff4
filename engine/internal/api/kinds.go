package api

import (
	"slices"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	certificatesv1 "k8s.io/api/certificates/v1"
	v1 "k8s.io/api/core/v1"
	flowcontrolv1 "k8s.io/api/flowcontrol/v1"
	networkingv1 "k8s.io/api/networking/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	resourcev1 "k8s.io/api/resource/v1"
	storagev1 "k8s.io/api/storage/v1"
	extensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

var (
	core = v1.SchemeGroupVersion
	apps = appsv1.SchemeGroupVersion
	rbac = rbacv1.SchemeGroupVersion
)

// Kinds lists every kind that the API serves.
var Kinds = slices.Concat(workloadKinds, otherKinds)

var otherKinds = []Kind{
	Nodes, Events, Leases, Namespaces, ConfigMaps, Secrets, serviceAccounts, DisruptionBudgets, Autoscalers,
	Services, Endpoints, EndpointSlices, NetworkPolicies, Ingresses, ingressClasses,
	PersistentVolumes, Claims, StorageClasses, Attachments,
	roles, roleBindings, clusterRoles, clusterRoleBindings,

	stored[admissionv1.MutatingWebhookConfiguration](admissionv1.SchemeGroupVersion, "mutatingwebhookconfigurations", clusterScoped),
	stored[admissionv1.ValidatingWebhookConfiguration](admissionv1.SchemeGroupVersion, "validatingwebhookconfigurations", clusterScoped),
	stored[admissionv1.ValidatingAdmissionPolicy](admissionv1.SchemeGroupVersion, "validatingadmissionpolicies", clusterScoped),
	stored[admissionv1.ValidatingAdmissionPolicyBinding](admissionv1.SchemeGroupVersion, "validatingadmissionpolicybindings", clusterScoped),
	stored[extensionsv1.CustomResourceDefinition](extensionsv1.SchemeGroupVersion, "customresourcedefinitions", clusterScoped, "crd", "crds"),
	stored[certificatesv1.CertificateSigningRequest](certificatesv1.SchemeGroupVersion, "certificatesigningrequests", clusterScoped, "csr"),
	stored[flowcontrolv1.FlowSchema](flowcontrolv1.SchemeGroupVersion, "flowschemas", clusterScoped),
	stored[flowcontrolv1.PriorityLevelConfiguration](flowcontrolv1.SchemeGroupVersion, "prioritylevelconfigurations", clusterScoped),
	storedWith(networkingv1.SchemeGroupVersion, "ipaddresses", clusterScoped, rules[*networkingv1.IPAddress]{validName: anyPathSegment}, "ip"),
	stored[networkingv1.ServiceCIDR](networkingv1.SchemeGroupVersion, "servicecidrs", clusterScoped),
	stored[resourcev1.DeviceClass](resourcev1.SchemeGroupVersion, "deviceclasses", clusterScoped),
	stored[resourcev1.ResourceClaim](resourcev1.SchemeGroupVersion, "resourceclaims", namespaced),
	stored[resourcev1.ResourceClaimTemplate](resourcev1.SchemeGroupVersion, "resourceclaimtemplates", namespaced),
	stored[resourcev1.ResourceSlice](resourcev1.SchemeGroupVersion, "resourceslices", clusterScoped),
	stored[storagev1.CSIDriver](storagev1.SchemeGroupVersion, "csidrivers", clusterScoped),
	stored[storagev1.CSINode](storagev1.SchemeGroupVersion, "csinodes", clusterScoped),
	stored[storagev1.CSIStorageCapacity](storagev1.SchemeGroupVersion, "csistoragecapacities", namespaced),
	stored[storagev1.VolumeAttributesClass](storagev1.SchemeGroupVersion, "volumeattributesclasses", clusterScoped, "vac"),
}

// stored defines a kind that is kept and has no behaviour. Only its metadata is validated.
func stored[S any, T pointerTo[S]](served schema.GroupVersion, plural string, scope bool, shortNames ...string) *Of[T] {
	return storedWith(served, plural, scope, rules[T]{}, shortNames...)
}

// storedWith defines a kind that the API server knows well, and on which nothing else acts.
func storedWith[S any, T pointerTo[S]](served schema.GroupVersion, plural string, scope bool, r rules[T], shortNames ...string) *Of[T] {
	kind := define(served, plural, scope, r, shortNames...)
	kind.resource.Simulated = false
	return kind
}

// workloadKinds are Pods, what makes them, and what their admission reads.
var workloadKinds = []Kind{
	Pods, ReplicaSets, Deployments, replicationControllers, podTemplates, StatefulSets, DaemonSets, ControllerRevisions, Jobs, CronJobs,
	PriorityClasses, RuntimeClasses, limitRanges, ResourceQuotas,
}
