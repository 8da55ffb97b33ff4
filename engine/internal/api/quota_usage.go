package api

import (
	"slices"
	"strings"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	resourcehelper "k8s.io/component-helpers/resource"
	"k8s.io/component-helpers/storage/volume"
	"k8s.io/utils/ptr"

	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

const perStorageClass = ".storageclass.storage.k8s.io/"

// QuotaUsage adds up what a quota's namespace uses of each resource that it caps. A resource that no kind uses is left out.
func QuotaUsage(w *sim.World, quota *v1.ResourceQuota) v1.ResourceList {
	used := v1.ResourceList{}
	for _, kind := range Kinds {
		names := trackedBy(kind.Resource(), quota.Spec.Hard)
		if len(names) == 0 {
			continue
		}
		for _, name := range names {
			used[name] = *resource.NewQuantity(0, resource.DecimalSI)
		}
		for _, object := range kind.Objects(w, quota.Namespace) {
			if inScope(quota, object) {
				addUsage(used, usageOf(w, kind.Resource(), object), names)
			}
		}
	}
	return used
}

func addUsage(sum, usage v1.ResourceList, names []v1.ResourceName) {
	for _, name := range names {
		if amount, uses := usage[name]; uses {
			total := sum[name].DeepCopy()
			total.Add(amount)
			sum[name] = total
		}
	}
}

func countName(kind model.Resource) v1.ResourceName {
	return v1.ResourceName(strings.TrimSuffix("count/"+kind.Plural+"."+kind.Group, "."))
}

// trackedBy lists, in order, the capped resources that objects of a kind use.
func trackedBy(kind model.Resource, hard v1.ResourceList) []v1.ResourceName {
	if !kind.Namespaced || kind.Kind == "Event" {
		return nil
	}
	return slices.DeleteFunc(resourceNames(hard), func(name v1.ResourceName) bool { return !tracks(kind, name) })
}

func tracks(kind model.Resource, name v1.ResourceName) bool {
	if name == countName(kind) || string(name) == kind.Plural && slices.Contains(countedResources, name) {
		return true
	}
	switch kind.Kind {
	case "Pod":
		requested, isRequest := strings.CutPrefix(string(name), "requests.")
		base := v1.ResourceName(requested)
		limited := v1.ResourceName(strings.TrimPrefix(string(name), "limits."))
		return slices.Contains(computeResources, base) || slices.Contains(computeResources, limited) || isHugePages(base) || isRequest && isForeign(base)
	case "Service":
		return name == v1.ResourceServicesNodePorts || name == v1.ResourceServicesLoadBalancers
	case "PersistentVolumeClaim":
		_, ofClass, _ := strings.Cut(string(name), perStorageClass)
		return name == v1.ResourceRequestsStorage || ofClass == string(v1.ResourceRequestsStorage) || ofClass == kind.Plural
	}
	return false
}

func count(n int) resource.Quantity { return *resource.NewQuantity(int64(n), resource.DecimalSI) }

// usageOf is what one object uses, under every name that a quota may give it.
func usageOf(w *sim.World, kind model.Resource, object model.Object) v1.ResourceList {
	usage := v1.ResourceList{countName(kind): count(1), v1.ResourceName(kind.Plural): count(1)}
	switch object := object.(type) {
	case *v1.Pod:
		if deadline, ends := QuotaRelease(object); IsTerminal(object) || ends && w.Now() >= deadline {
			delete(usage, v1.ResourcePods)
			break
		}
		for name, amount := range resourcehelper.PodRequests(object, resourcehelper.PodResourcesOptions{}) {
			usage[name], usage["requests."+name] = amount, amount
		}
		for name, amount := range resourcehelper.PodLimits(object, resourcehelper.PodResourcesOptions{}) {
			usage["limits."+name] = amount
		}
	case *v1.Service:
		if object.Spec.Type == v1.ServiceTypeLoadBalancer {
			usage[v1.ResourceServicesLoadBalancers] = count(1)
		}
		opened := slices.DeleteFunc(slices.Clone(object.Spec.Ports), func(port v1.ServicePort) bool { return port.NodePort == 0 })
		usage[v1.ResourceServicesNodePorts] = count(len(opened))
	case *v1.PersistentVolumeClaim:
		size := object.Spec.Resources.Requests.Storage().DeepCopy()
		size.RoundUp(0)
		class := v1.ResourceName(volume.GetPersistentVolumeClaimClass(object) + perStorageClass)
		usage[v1.ResourceRequestsStorage], usage[class+v1.ResourceRequestsStorage] = size, size
		usage[class+v1.ResourcePersistentVolumeClaims] = count(1)
	}
	return usage
}

// QuotaRelease is when a Pod that is stuck in deletion stops counting: a whole grace period after its deadline.
func QuotaRelease(pod *v1.Pod) (at model.Time, deleted bool) {
	if pod.DeletionTimestamp == nil || pod.DeletionGracePeriodSeconds == nil {
		return 0, false
	}
	return model.TimeOf(pod.DeletionTimestamp.Time) + Seconds(*pod.DeletionGracePeriodSeconds), true
}

func inScope(quota *v1.ResourceQuota, object model.Object) bool {
	for _, scope := range quota.Spec.Scopes {
		if !meetsScope(object, v1.ScopedResourceSelectorRequirement{ScopeName: scope, Operator: v1.ScopeSelectorOpExists}) {
			return false
		}
	}
	selector := quota.Spec.ScopeSelector
	return selector == nil || !slices.ContainsFunc(selector.MatchExpressions, func(rule v1.ScopedResourceSelectorRequirement) bool {
		return !meetsScope(object, rule)
	})
}

func meetsScope(object model.Object, rule v1.ScopedResourceSelectorRequirement) bool {
	if claim, isClaim := object.(*v1.PersistentVolumeClaim); isClaim {
		return rule.ScopeName == v1.ResourceQuotaScopeVolumeAttributesClass && classMatches(ptr.Deref(claim.Spec.VolumeAttributesClassName, ""), rule)
	}
	pod, isPod := object.(*v1.Pod)
	if !isPod {
		return false
	}
	switch rule.ScopeName {
	case v1.ResourceQuotaScopeTerminating:
		return pod.Spec.ActiveDeadlineSeconds != nil
	case v1.ResourceQuotaScopeNotTerminating:
		return pod.Spec.ActiveDeadlineSeconds == nil
	case v1.ResourceQuotaScopeBestEffort:
		return pod.Status.QOSClass == v1.PodQOSBestEffort
	case v1.ResourceQuotaScopeNotBestEffort:
		return pod.Status.QOSClass != v1.PodQOSBestEffort
	case v1.ResourceQuotaScopePriorityClass:
		return classMatches(pod.Spec.PriorityClassName, rule)
	case v1.ResourceQuotaScopeCrossNamespacePodAffinity:
		for _, term := range affinityTerms(pod.Spec.Affinity, nil) {
			if len(term.Namespaces) > 0 || term.NamespaceSelector != nil {
				return true
			}
		}
	}
	return false
}

func classMatches(class string, rule v1.ScopedResourceSelectorRequirement) bool {
	switch listed := class != "" && slices.Contains(rule.Values, class); rule.Operator {
	case v1.ScopeSelectorOpIn:
		return listed
	case v1.ScopeSelectorOpNotIn:
		return !listed
	default:
		return (class != "") == (rule.Operator == v1.ScopeSelectorOpExists)
	}
}
