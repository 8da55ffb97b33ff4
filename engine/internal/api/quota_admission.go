package api

import (
	"fmt"
	"slices"
	"strings"

	v1 "k8s.io/api/core/v1"
	resourcehelper "k8s.io/component-helpers/resource"

	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

// quotaBill holds the quotas that a write uses more of, as they are to be stored.
type quotaBill []*v1.ResourceQuota

// askQuotas refuses a write that does not fit in its namespace's quotas. old is nil for a creation.
// It goes by their status alone, as the real server does: a quota caps nothing until its controller has seen it.
func askQuotas(w *sim.World, kind model.Resource, object, old model.Object) (quotaBill, error) {
	if !kind.Namespaced {
		return nil, nil
	}
	var quotas []*v1.ResourceQuota
	for _, quota := range ResourceQuotas.List(w, object.GetNamespace()) {
		names := trackedBy(kind, quota.Status.Hard)
		if len(names) == 0 || !inScope(quota, object) || old != nil && len(growth(w, kind, quota, object, old)) == 0 {
			continue
		}
		if pod, isPod := object.(*v1.Pod); isPod {
			if missing := unspecified(pod, names); missing != "" {
				return nil, fmt.Errorf("failed quota: %s: must specify %s", quota.Name, missing)
			}
		}
		if slices.ContainsFunc(names, func(name v1.ResourceName) bool { _, known := quota.Status.Used[name]; return !known }) {
			return nil, fmt.Errorf("status unknown for quota: %s, resources: %s", quota.Name, joinNames(names, func(name v1.ResourceName) string { return string(name) }))
		}
		quotas = append(quotas, quota)
	}
	var bill quotaBill
	for _, quota := range quotas {
		requested := growth(w, kind, quota, object, old)
		if len(requested) == 0 {
			continue
		}
		charged := *quota
		charged.Status.Used = quota.Status.Used.DeepCopy()
		addUsage(charged.Status.Used, requested, resourceNames(requested))
		exceeded := slices.DeleteFunc(resourceNames(requested), func(name v1.ResourceName) bool {
			total := charged.Status.Used[name]
			return total.Cmp(quota.Status.Hard[name]) <= 0
		})
		if len(exceeded) > 0 {
			return nil, fmt.Errorf("exceeded quota: %s, requested: %s, used: %s, limited: %s", quota.Name,
				amounts(requested, exceeded), amounts(quota.Status.Used, exceeded), amounts(quota.Status.Hard, exceeded))
		}
		bill = append(bill, &charged)
	}
	return bill, nil
}

func (bill quotaBill) charge(w *sim.World) {
	for _, quota := range bill {
		ResourceQuotas.put(w, quota)
	}
}

// growth is how much more of a quota's resources object uses than old did.
func growth(w *sim.World, kind model.Resource, quota *v1.ResourceQuota, object, old model.Object) v1.ResourceList {
	var before v1.ResourceList
	if old != nil && inScope(quota, old) {
		before = usageOf(w, kind, old)
	}
	after, more := usageOf(w, kind, object), v1.ResourceList{}
	for _, name := range trackedBy(kind, quota.Status.Hard) {
		amount := after[name].DeepCopy()
		if amount.Sub(before[name]); amount.Sign() > 0 {
			more[name] = amount
		}
	}
	return more
}

// unspecified names the containers that do not say how much they need of the CPU or memory that is capped.
func unspecified(pod *v1.Pod, capped []v1.ResourceName) string {
	if resourcehelper.IsPodLevelResourcesSet(pod) {
		return ""
	}
	var lacks []string
	for _, name := range capped {
		if name == v1.ResourcePods || !slices.Contains(podQuotaResources, name) {
			continue
		}
		base, isLimit := strings.CutPrefix(strings.TrimPrefix(string(name), "requests."), "limits.")
		var silent []string
		for c := range containersOf(&pod.Spec) {
			list := c.Resources.Requests
			if isLimit {
				list = c.Resources.Limits
			}
			if _, given := list[v1.ResourceName(base)]; !given {
				silent = append(silent, c.Name)
			}
		}
		if silent != nil {
			lacks = append(lacks, fmt.Sprintf("%s for: %s", name, strings.Join(sortedSet(silent), ",")))
		}
	}
	return strings.Join(lacks, "; ")
}

func amounts(list v1.ResourceList, names []v1.ResourceName) string {
	return joinNames(names, func(name v1.ResourceName) string {
		amount := list[name]
		return fmt.Sprintf("%s=%s", name, &amount)
	})
}

func joinNames(names []v1.ResourceName, text func(v1.ResourceName) string) string {
	parts := make([]string, len(names))
	for i, name := range names {
		parts[i] = text(name)
	}
	return strings.Join(parts, ",")
}
