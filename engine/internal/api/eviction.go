package api

import (
	"fmt"
	"maps"

	v1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

// Evict deletes a Pod if its PodDisruptionBudget can spare it. It goes by the budget's status alone, true or not.
func Evict(w *sim.World, podKey string, options Deletion) error {
	pod := Pods.Get(w, podKey)
	if pod == nil {
		return Pods.notFound(podKey)
	}
	if IsActive(pod) && pod.Status.Phase != v1.PodPending {
		if err := chargeBudget(w, pod); err != nil {
			return err
		}
	}
	SetPodCondition(w, pod, v1.PodCondition{
		Type: v1.DisruptionTarget, Status: v1.ConditionTrue, Reason: "EvictionByEvictionAPI", Message: "Eviction API: evicting",
	})
	return Pods.Delete(w, podKey, options)
}

func chargeBudget(w *sim.World, pod *v1.Pod) error {
	budgets := BudgetsOf(w, pod)
	if len(budgets) == 0 {
		return nil
	}
	if len(budgets) > 1 {
		return &apierrors.StatusError{ErrStatus: metav1.Status{
			Status: metav1.StatusFailure, Code: statusServerError,
			Message: "This pod has more than one PodDisruptionBudget, which the eviction subresource does not support.",
		}}
	}
	budget := budgets[0]
	w.Saw(model.RefOf(budget))
	switch status := budget.Status; {
	case !IsReady(pod) && sparesUnhealthy(budget):
		return nil
	case status.ObservedGeneration < budget.Generation:
		const retrySeconds = 10
		return overBudget(retrySeconds, "The disruption budget %s is still being processed by the server.", budget.Name)
	case status.DisruptionsAllowed <= 0:
		return overBudget(0, "The disruption budget %s needs %d healthy pods and has %d currently", budget.Name, status.DesiredHealthy, status.CurrentHealthy)
	}
	DisruptionBudgets.Update(w, budget, func(next *policyv1.PodDisruptionBudget) {
		next.Status.DisruptedPods = map[string]metav1.Time{}
		maps.Copy(next.Status.DisruptedPods, budget.Status.DisruptedPods)
		next.Status.DisruptedPods[pod.Name] = Now(w)
		if next.Status.DisruptionsAllowed--; next.Status.DisruptionsAllowed == 0 {
			SetDisruptionAllowed(w, &next.Status, policyv1.InsufficientPodsReason, "")
		}
	})
	return nil
}

// sparesUnhealthy reports whether a Pod that is not Ready may go without counting against the budget.
func sparesUnhealthy(budget *policyv1.PodDisruptionBudget) bool {
	if policy := budget.Spec.UnhealthyPodEvictionPolicy; policy != nil && *policy == policyv1.AlwaysAllow {
		return true
	}
	return budget.Status.DesiredHealthy > 0 && budget.Status.CurrentHealthy >= budget.Status.DesiredHealthy
}

func overBudget(retrySeconds int, cause string, values ...any) error {
	refusal := apierrors.NewTooManyRequests("Cannot evict pod as it would violate the pod's disruption budget.", retrySeconds)
	refusal.ErrStatus.Details.Causes = []metav1.StatusCause{{Type: policyv1.DisruptionBudgetCause, Message: fmt.Sprintf(cause, values...)}}
	return refusal
}

func evict(w *sim.World, call Call) (model.Outcome, error) {
	var eviction policyv1.Eviction
	pod, err := readAbout(w, call, policyv1.SchemeGroupVersion.WithKind("Eviction"), &eviction)
	if err != nil {
		return model.Outcome{}, err
	}
	setDefault(&eviction.DeleteOptions, &metav1.DeleteOptions{})
	deletion, err := deletionOf(pod, *eviction.DeleteOptions, call.Replayed)
	if err == nil {
		err = Evict(w, Key(pod), deletion)
	}
	return model.Outcome{Subject: model.RefOf(pod), Object: success(statusCreated, nil), Created: true}, err
}
