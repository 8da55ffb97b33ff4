package api

import (
	"fmt"
	"slices"
	"strings"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

// ResourceQuotas cap what a namespace may use.
var ResourceQuotas = define(core, "resourcequotas", namespaced, rules[*v1.ResourceQuota]{
	defaults: func(quota *v1.ResourceQuota) { roundAmounts(quota.Spec.Hard, quota.Status.Hard, quota.Status.Used) },
	validate: validateQuota,
	validateUpdate: func(quota, old *v1.ResourceQuota) field.ErrorList {
		var p problems
		set := func(quota *v1.ResourceQuota) []v1.ResourceQuotaScope {
			return slices.Compact(slices.Sorted(slices.Values(quota.Spec.Scopes)))
		}
		p.invalidIf(!slices.Equal(set(quota), set(old)), specPath.Child("scopes"), quota.Spec.Scopes, "field is immutable")
		return field.ErrorList(p)
	},
	validateStatus: func(quota, _ *v1.ResourceQuota) field.ErrorList {
		var p problems
		p.quotaAmounts(quota.Status.Hard, statusPath.Child("hard"))
		p.quotaAmounts(quota.Status.Used, statusPath.Child("used"))
		return field.ErrorList(p)
	},
	columns: betweenNameAndAge(
		shown("Request", func(quota *v1.ResourceQuota) any { return quotaCell(quota, false) }),
		shown("Limit", func(quota *v1.ResourceQuota) any { return quotaCell(quota, true) }),
	),
}, "quota")

func quotaCell(quota *v1.ResourceQuota, limits bool) string {
	var parts []string
	for _, name := range resourceNames(quota.Status.Hard) {
		if used, hard := quota.Status.Used[name], quota.Status.Hard[name]; strings.HasPrefix(string(name), "limits.") == limits {
			parts = append(parts, fmt.Sprintf("%s: %s/%s", name, &used, &hard))
		}
	}
	return strings.Join(parts, ", ")
}

func (p *problems) quotaAmounts(list v1.ResourceList, path *field.Path) {
	for _, name := range resourceNames(list) {
		at := path.Key(string(name))
		p.resourceName(name, at)
		p.invalidIf(!hasDomain(name) && !isQuotaResource(name), at, name, "must be a standard resource for quota")
		p.resourceAmount(name, list[name], at)
	}
}

var podQuotaResources = []v1.ResourceName{
	v1.ResourcePods, v1.ResourceCPU, v1.ResourceMemory, v1.ResourceRequestsCPU, v1.ResourceRequestsMemory, v1.ResourceLimitsCPU, v1.ResourceLimitsMemory,
}

// scopedResources are the standard resources that a quota of each scope may cap.
var scopedResources = map[v1.ResourceQuotaScope][]v1.ResourceName{
	v1.ResourceQuotaScopeTerminating:               podQuotaResources,
	v1.ResourceQuotaScopeNotTerminating:            podQuotaResources,
	v1.ResourceQuotaScopeBestEffort:                {v1.ResourcePods},
	v1.ResourceQuotaScopeNotBestEffort:             podQuotaResources,
	v1.ResourceQuotaScopePriorityClass:             podQuotaResources,
	v1.ResourceQuotaScopeCrossNamespacePodAffinity: podQuotaResources,
	v1.ResourceQuotaScopeVolumeAttributesClass:     {v1.ResourcePersistentVolumeClaims, v1.ResourceRequestsStorage},
}

func validateQuota(quota *v1.ResourceQuota) field.ErrorList {
	var p problems
	spec := &quota.Spec
	p.quotaAmounts(spec.Hard, specPath.Child("hard"))
	for _, scope := range spec.Scopes {
		p.quotaScope(scope, spec.Hard, specPath.Child("scopes"), spec.Scopes, spec.Scopes)
	}
	p.conflictingScopes(spec.Scopes, specPath.Child("scopes"), spec.Scopes)
	if spec.ScopeSelector == nil {
		return field.ErrorList(p)
	}
	var scopes []v1.ResourceQuotaScope
	path := specPath.Child("scopeSelector", "matchExpressions")
	for _, rule := range spec.ScopeSelector.MatchExpressions {
		scopes = append(scopes, rule.ScopeName)
		p.quotaScope(rule.ScopeName, spec.Hard, path, rule.ScopeName, internalForm(spec.ScopeSelector))
		p.scopeOperator(rule, path)
	}
	p.conflictingScopes(scopes, path, spec.Scopes)
	return field.ErrorList(p)
}

// quotaScope checks one scope. The server quotes own for one that it does not know, and all for one that does not fit.
func (p *problems) quotaScope(scope v1.ResourceQuotaScope, hard v1.ResourceList, path *field.Path, own, all any) {
	allowed, known := scopedResources[scope]
	if _, selected := own.(v1.ResourceQuotaScope); selected {
		p.invalidIf(!known, path.Child("scopeName"), own, "unsupported scope")
	} else {
		p.invalidIf(!known, path, own, "unsupported scope")
	}
	for _, name := range resourceNames(hard) {
		p.invalidIf(known && isQuotaResource(name) && !slices.Contains(allowed, name), path, all, "unsupported scope applied to resource")
	}
}

func (p *problems) conflictingScopes(scopes []v1.ResourceQuotaScope, path *field.Path, shown any) {
	for _, scope := range []v1.ResourceQuotaScope{v1.ResourceQuotaScopeBestEffort, v1.ResourceQuotaScopeTerminating} {
		p.invalidIf(slices.Contains(scopes, scope) && slices.Contains(scopes, "Not"+scope), path, shown, "conflicting scopes")
	}
}

func (p *problems) scopeOperator(rule v1.ScopedResourceSelectorRequirement, path *field.Path) {
	_, known := scopedResources[rule.ScopeName]
	valued := rule.ScopeName == v1.ResourceQuotaScopePriorityClass || rule.ScopeName == v1.ResourceQuotaScopeVolumeAttributesClass
	p.invalidIf(known && !valued && rule.Operator != v1.ScopeSelectorOpExists, path.Child("operator"), rule.Operator,
		"must be 'Exists' when scope is any of ResourceQuotaScopeTerminating, ResourceQuotaScopeNotTerminating, "+
			"ResourceQuotaScopeBestEffort, ResourceQuotaScopeNotBestEffort or ResourceQuotaScopeCrossNamespacePodAffinity")
	switch rule.Operator {
	case v1.ScopeSelectorOpIn, v1.ScopeSelectorOpNotIn:
		p.requireBecause(path.Child("values"), len(rule.Values) > 0, "must be at least one value when `operator` is 'In' or 'NotIn' for scope selector")
	case v1.ScopeSelectorOpExists, v1.ScopeSelectorOpDoesNotExist:
		p.invalidIf(len(rule.Values) > 0, path.Child("values"), rule.Values, "must be no value when `operator` is 'Exist' or 'DoesNotExist' for scope selector")
	default:
		p.add(field.Invalid(path.Child("operator"), rule.Operator, "not a valid selector operator"))
	}
}
