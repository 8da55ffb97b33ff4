package api

import (
	"slices"

	v1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/kubestep/kubestep/engine/internal/sim"
)

// DisruptionBudgets limit how many of a set of Pods may be evicted at once.
var DisruptionBudgets = storedWith(policyv1.SchemeGroupVersion, "poddisruptionbudgets", namespaced, rules[*policyv1.PodDisruptionBudget]{
	generations: true,
}, "pdb")

// BudgetsOf lists the budgets that select a Pod.
func BudgetsOf(w *sim.World, pod *v1.Pod) []*policyv1.PodDisruptionBudget {
	return slices.DeleteFunc(DisruptionBudgets.List(w, pod.Namespace), func(budget *policyv1.PodDisruptionBudget) bool {
		return !Selector(budget.Spec.Selector).Matches(labels.Set(pod.Labels))
	})
}

// SetDisruptionAllowed makes a budget's condition agree with its count. It replaces the list of conditions.
func SetDisruptionAllowed(w *sim.World, status *policyv1.PodDisruptionBudgetStatus, reason, message string) {
	condition := metav1.Condition{
		Type: policyv1.DisruptionAllowedCondition, Status: metav1.ConditionFalse, Reason: reason, Message: message,
		ObservedGeneration: status.ObservedGeneration, LastTransitionTime: Now(w),
	}
	if status.DisruptionsAllowed > 0 {
		condition.Status = metav1.ConditionTrue
	}
	status.Conditions = slices.Clone(status.Conditions)
	meta.SetStatusCondition(&status.Conditions, condition)
}
