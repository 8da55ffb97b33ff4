package api

import (
	"slices"

	v1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/kubestep/kubestep/engine/internal/sim"
)

// DisruptionBudgets limit how many of a set of Pods may be evicted at once.
var DisruptionBudgets = define(policyv1.SchemeGroupVersion, "poddisruptionbudgets", namespaced, rules[*policyv1.PodDisruptionBudget]{
	validName:   anyPathSegment,
	generations: true,
	validate:    validateBudget,
	validateStatus: func(budget, _ *policyv1.PodDisruptionBudget) field.ErrorList {
		status, path := &budget.Status, field.NewPath("status")
		p := problems(metavalidation.ValidateConditions(status.Conditions, path.Child("conditions")))
		notNegative(&p, path.Child("disruptionsAllowed"), status.DisruptionsAllowed)
		notNegative(&p, path.Child("currentHealthy"), status.CurrentHealthy)
		notNegative(&p, path.Child("desiredHealthy"), status.DesiredHealthy)
		notNegative(&p, path.Child("expectedPods"), status.ExpectedPods)
		return field.ErrorList(p)
	},
	columns: betweenNameAndAge(
		shown("Min Available", func(budget *policyv1.PodDisruptionBudget) any { return budgetLimit(budget.Spec.MinAvailable) }),
		shown("Max Unavailable", func(budget *policyv1.PodDisruptionBudget) any { return budgetLimit(budget.Spec.MaxUnavailable) }),
		shown("Allowed Disruptions", func(budget *policyv1.PodDisruptionBudget) any { return int64(budget.Status.DisruptionsAllowed) }),
	),
}, "pdb")

func budgetLimit(limit *intstr.IntOrString) string {
	if limit == nil {
		return "N/A"
	}
	return limit.String()
}

func validateBudget(budget *policyv1.PodDisruptionBudget) field.ErrorList {
	var p problems
	spec, path := &budget.Spec, field.NewPath("spec")
	p.invalidIf(spec.MinAvailable != nil && spec.MaxUnavailable != nil, path, internalForm(spec), "minAvailable and maxUnavailable cannot be both set")
	check := func(limit *intstr.IntOrString, at *field.Path) {
		if limit != nil && p.countOrPercent(*limit, at) > 100 && limit.Type == intstr.String {
			p.add(field.Invalid(at, limit, "must not be greater than 100%"))
		}
	}
	check(spec.MinAvailable, path.Child("minAvailable"))
	check(spec.MaxUnavailable, path.Child("maxUnavailable"))
	p.selectorOfLabels(spec.Selector, path.Child("selector"))
	supportedIfSet(&p, path.Child("unhealthyPodEvictionPolicy"), spec.UnhealthyPodEvictionPolicy, policyv1.AlwaysAllow, policyv1.IfHealthyBudget)
	return field.ErrorList(p)
}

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
