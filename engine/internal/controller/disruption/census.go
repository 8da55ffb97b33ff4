package disruption

import (
	"maps"
	"slices"

	v1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/kubestep/kubestep/engine/internal/api"
	"github.com/kubestep/kubestep/engine/internal/controller/workload"
	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

// census is what a budget's last count found. It is kept up to date for as long as Pods only turn healthy or not.
type census struct {
	needs
	saw []model.Ref
	// current counts the Pods that are healthy.
	current int32
}

var censuses = sim.NewTable[census]()

func watch(w *sim.World, change model.Change) {
	if before, after, ok := api.DisruptionBudgets.Changed(change); ok {
		if before == nil || after == nil || before.Generation != after.Generation {
			censuses.Delete(w, api.KeyOf(change.Ref))
		}
		if after != nil {
			w.Wake(self, api.Key(after))
		}
	} else if before, after, isPod := api.Pods.Changed(change); isPod {
		watchPod(w, before, after)
	} else {
		watchWorkload(w, change)
	}
}

func watchWorkload(w *sim.World, change model.Change) {
	had, scaled := workload.Replicas(change.Before)
	has, scales := workload.Replicas(change.After)
	if has != had || scaled != scales || scales && !sameOwners(change.Before, change.After) {
		forget(w, api.DisruptionBudgets.List(w, change.Ref.Namespace))
	}
	if has != had {
		wake(w, api.DisruptionBudgets.List(w, change.Ref.Namespace))
	}
}

func watchPod(w *sim.World, before, after *v1.Pod) {
	stays := before != nil && after != nil && maps.Equal(before.Labels, after.Labels)
	if stays && sameOwners(before, after) {
		if isHealthy(before) != isHealthy(after) {
			noteHealth(w, after)
		}
		return
	}
	for _, pod := range []*v1.Pod{before, after} {
		if pod == nil {
			continue
		}
		budgets := api.BudgetsOf(w, pod)
		if forget(w, budgets); !stays || isHealthy(before) != isHealthy(after) || len(before.OwnerReferences) != len(after.OwnerReferences) {
			wake(w, budgets)
		}
	}
}

func sameOwners(a, b model.Object) bool {
	return slices.Equal(a.GetOwnerReferences(), b.GetOwnerReferences())
}

func noteHealth(w *sim.World, pod *v1.Pod) {
	for _, budget := range api.BudgetsOf(w, pod) {
		if found, counted := censuses.Get(w, api.Key(budget)); counted {
			if isHealthy(pod) {
				found.current++
			} else {
				found.current--
			}
			censuses.Set(w, api.Key(budget), found)
		}
		w.Wake(self, api.Key(budget))
	}
}

func forget(w *sim.World, budgets []*policyv1.PodDisruptionBudget) {
	for _, budget := range budgets {
		censuses.Delete(w, api.Key(budget))
	}
}

func censusOf(w *sim.World, budget *policyv1.PodDisruptionBudget) (found census, err error) {
	found, counted := censuses.Get(w, api.Key(budget))
	if counted {
		return found, nil
	}
	selector := api.Selector(budget.Spec.Selector)
	pods := slices.DeleteFunc(api.Pods.List(w, budget.Namespace), func(pod *v1.Pod) bool { return !selector.Matches(labels.Set(pod.Labels)) })
	if found.needs, err = needsOf(w, &budget.Spec, pods); err != nil {
		return found, err
	}
	found.saw = workload.FirstRefs(pods)
	for _, pod := range pods {
		if isHealthy(pod) {
			found.current++
		}
	}
	censuses.Set(w, api.Key(budget), found)
	return found, nil
}
