package api

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	resourcehelper "k8s.io/component-helpers/resource"
)

var (
	computeResources = []v1.ResourceName{v1.ResourceCPU, v1.ResourceMemory, v1.ResourceEphemeralStorage}
	countedResources = []v1.ResourceName{
		v1.ResourcePods, v1.ResourceQuotas, v1.ResourceServices, v1.ResourceReplicationControllers, v1.ResourceSecrets,
		v1.ResourceConfigMaps, v1.ResourcePersistentVolumeClaims, v1.ResourceServicesNodePorts, v1.ResourceServicesLoadBalancers,
	}
	quotaResources = slices.Concat(computeResources, countedResources, []v1.ResourceName{
		v1.ResourceRequestsCPU, v1.ResourceRequestsMemory, v1.ResourceRequestsEphemeralStorage, v1.ResourceRequestsStorage,
		v1.ResourceLimitsCPU, v1.ResourceLimitsMemory, v1.ResourceLimitsEphemeralStorage,
	})
)

func resourceNames(list v1.ResourceList) []v1.ResourceName { return slices.Sorted(maps.Keys(list)) }

func isHugePages(name v1.ResourceName) bool {
	return strings.HasPrefix(string(name), v1.ResourceHugePagesPrefix)
}

func hasDomain(name v1.ResourceName) bool { return strings.Contains(string(name), "/") }

// isForeign reports whether a resource is named in a domain other than Kubernetes' own.
func isForeign(name v1.ResourceName) bool {
	return hasDomain(name) && !strings.Contains(string(name), v1.ResourceDefaultNamespacePrefix)
}

// isExtended reports whether a resource is one that a device or an operator adds, such as nvidia.com/gpu.
func isExtended(name v1.ResourceName) bool {
	const requests = v1.DefaultResourceRequestsPrefix
	return isForeign(name) && !strings.HasPrefix(string(name), requests) && len(validation.IsQualifiedName(requests+string(name))) == 0
}

func isQuotaResource(name v1.ResourceName) bool {
	return slices.Contains(quotaResources, name) || isHugePages(name) || strings.HasPrefix(string(name), v1.ResourceRequestsHugePagesPrefix)
}

func (p *problems) resourceName(name v1.ResourceName, path *field.Path) {
	messages := validation.IsQualifiedName(string(name))
	p.invalid(path, name, messages)
	if len(messages) == 0 && !hasDomain(name) && !isQuotaResource(name) && name != v1.ResourceStorage {
		p.add(field.Invalid(path, name, "must be a standard resource type or fully qualified"))
	}
}

func (p *problems) containerResourceName(name v1.ResourceName, path *field.Path) {
	if slices.Contains(computeResources, name) {
		return
	}
	p.resourceName(name, path)
	if !hasDomain(name) && !isHugePages(name) {
		p.add(field.Invalid(path, name, "must be a standard resource for containers"))
	} else if isForeign(name) && !isExtended(name) {
		p.add(field.Invalid(path, name, "doesn't follow extended resource name standard"))
	}
}

func (p *problems) resourceAmount(name v1.ResourceName, amount resource.Quantity, path *field.Path) {
	if amount.Sign() < 0 {
		p.add(field.Invalid(path, amount.String(), "must be greater than or equal to 0"))
	}
	if (slices.Contains(countedResources, name) || isExtended(name)) && isFractional(amount) {
		p.add(field.Invalid(path, amount, "must be an integer"))
	}
}

func isFractional(amount resource.Quantity) bool {
	whole := amount.DeepCopy()
	return !whole.RoundUp(0)
}

// pageSize leaves out exponents, some of which take the parser hours.
var pageSize = regexp.MustCompile(`^[1-9]\d{0,5}([kMG]|[KMG]i)?$`)

func isWholePages(amount resource.Quantity, size string) bool {
	return pageSize.MatchString(size) && amount.Value()%new(resource.MustParse(size)).Value() == 0
}

func (p *problems) resources(resources v1.ResourceRequirements, path *field.Path) {
	p.requirements(resources, path, p.containerResourceName)
}

func (p *problems) requirements(resources v1.ResourceRequirements, path *field.Path, checkName func(v1.ResourceName, *field.Path)) {
	var hugePages, ordinary bool
	check := func(name v1.ResourceName, amount resource.Quantity, at *field.Path) {
		checkName(name, at)
		p.resourceAmount(name, amount, at)
		if size, paged := strings.CutPrefix(string(name), v1.ResourceHugePagesPrefix); paged {
			p.invalidIf(!isWholePages(amount, size), at, amount.String(), fmt.Sprintf("%s is not positive integer multiple of %s", &amount, name))
		}
		hugePages = hugePages || isHugePages(name)
		ordinary = ordinary || name == v1.ResourceCPU || name == v1.ResourceMemory
	}
	for _, name := range resourceNames(resources.Limits) {
		check(name, resources.Limits[name], path.Child("limits").Key(string(name)))
	}
	for _, name := range resourceNames(resources.Requests) {
		request := resources.Requests[name]
		check(name, request, path.Child("requests").Key(string(name)))
		limit, limited := resources.Limits[name]
		switch exact := isForeign(name) || isHugePages(name); {
		case exact && !limited:
			p.add(field.Required(path.Child("limits"), "Limit must be set for non overcommitable resources"))
		case exact && request.Cmp(limit) != 0:
			p.add(field.Invalid(path.Child("requests"), request.String(), fmt.Sprintf("must be equal to %s limit of %s", name, &limit)))
		case limited && request.Cmp(limit) > 0:
			p.add(field.Invalid(path.Child("requests"), request.String(), fmt.Sprintf("must be less than or equal to %s limit of %s", name, &limit)))
		}
	}
	if hugePages && !ordinary {
		p.add(field.Forbidden(path, "HugePages require cpu or memory"))
	}
}

// podResources checks the resources of a Pod as a whole against those of its containers.
func (p *problems) podResources(spec *v1.PodSpec, specPath *field.Path) {
	whole, path := spec.Resources, specPath.Child("resources")
	if whole.Claims != nil {
		p.add(field.Forbidden(path.Child("claims"), "claims may not be set for Resources at pod-level"))
	}
	p.requirements(*whole, path, func(name v1.ResourceName, at *field.Path) {
		before := len(*p)
		if p.resourceName(name, at); len(*p) == before && !resourcehelper.IsSupportedPodLevelResource(name) {
			p.add(field.NotSupported(at, name, []string{"cpu", v1.ResourceHugePagesPrefix, "memory"}))
		}
	})
	summed := resourcehelper.AggregateContainerRequests(&v1.Pod{Spec: *spec}, resourcehelper.PodResourcesOptions{})
	for _, name := range resourceNames(whole.Requests) {
		if request, sum := whole.Requests[name], summed[name]; sum.Cmp(request) > 0 {
			p.add(field.Invalid(path.Child("requests").Key(string(name)), request.String(),
				"must be greater than or equal to aggregate container requests of "+sum.String()))
		}
	}
	for i, c := range spec.Containers {
		for _, name := range resourceNames(c.Resources.Limits) {
			own := c.Resources.Limits[name]
			if limit, limited := whole.Limits[name]; limited && own.Cmp(limit) > 0 {
				p.add(field.Invalid(path.Child("containers").Index(i).Key(string(name)).Child("limits"), own.String(),
					"must be less than or equal to pod limits of "+limit.String()))
			}
		}
	}
}

// resourceClaims returns the names by which containers can refer to the claims.
func (p *problems) resourceClaims(claims []v1.PodResourceClaim, list *field.Path) map[string]bool {
	names := map[string]bool{}
	for i, claim := range claims {
		at := list.Index(i)
		p.requireLabel(at.Child("name"), claim.Name)
		p.unique(at.Child("name"), claim.Name, names)
		switch countSet(claim.ResourceClaimName != nil, claim.ResourceClaimTemplateName != nil) {
		case 0:
			p.add(field.Invalid(at, internalForm(claim), "must specify one of: `resourceClaimName`, `resourceClaimTemplateName`"))
		case 2:
			p.add(field.Invalid(at, internalForm(claim), "at most one of `resourceClaimName` or `resourceClaimTemplateName` may be specified"))
		}
	}
	return names
}

func (p *problems) claimsUsed(used []v1.ResourceClaim, declared map[string]bool, list *field.Path) {
	for i, claim := range used {
		if p.require(list.Index(i), claim.Name != "") && !declared[claim.Name] {
			missing := field.NotFound(list.Index(i), claim.Name)
			missing.Detail = "must be one of the names in pod.spec.resourceClaims"
			if len(declared) == 0 {
				missing.Detail += " which is empty"
			} else if len(declared) <= mostCompared {
				missing.Detail += ": " + strings.Join(slices.Sorted(maps.Keys(declared)), ", ")
			}
			p.add(missing)
		}
	}
}
