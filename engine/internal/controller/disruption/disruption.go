// Package disruption is the controller that counts how many evictions each PodDisruptionBudget can allow.
// It writes only their status; the Eviction API does the refusing.
package disruption

import (
	"fmt"
	"slices"

	v1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/kubestep/kubestep/engine/internal/api"
	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

var (
	// Actor is the disruption controller. Its keys are those of budgets.
	Actor = sim.Actor{Name: model.DisruptionController, Watch: watch, Act: count, Start: start}

	self   = model.Actor{Name: model.DisruptionController}
	events = api.Recorder{Component: "controllermanager"}
)

func start(w *sim.World) { wake(w, api.DisruptionBudgets.List(w, "")) }

func wake(w *sim.World, budgets []*policyv1.PodDisruptionBudget) {
	for _, budget := range budgets {
		w.Wake(self, api.Key(budget))
	}
}

func isHealthy(pod *v1.Pod) bool { return pod.DeletionTimestamp == nil && api.IsReady(pod) }

func count(w *sim.World, work sim.Work) {
	budget := api.DisruptionBudgets.Get(w, work.Key)
	if budget == nil {
		return
	}
	w.Saw(model.RefOf(budget))
	found, err := censusOf(w, budget)
	if err != nil {
		failSafe(w, budget, err)
		return
	}
	// An evicted Pod is marked for deletion in the same step, so none is left to remember in disruptedPods.
	status := policyv1.PodDisruptionBudgetStatus{
		ObservedGeneration: budget.Generation, ExpectedPods: found.expected, DesiredHealthy: found.healthy, Conditions: budget.Status.Conditions,
	}
	status.CurrentHealthy = found.current
	for _, ref := range found.saw {
		w.Saw(ref)
	}
	reason, told := policyv1.InsufficientPodsReason, "disruption.none"
	if found.expected > 0 && status.CurrentHealthy > found.healthy {
		status.DisruptionsAllowed = status.CurrentHealthy - found.healthy
		reason, told = policyv1.SufficientPodsReason, "disruption.allows"
	}
	api.SetDisruptionAllowed(w, &status, reason, "")
	if found.expected == 0 {
		told = "disruption.empty"
	}
	if !write(w, budget, status, told) {
		return
	}
	if len(found.saw) == 0 {
		events.Normal(w, budget, "NoPods", "No matching pods found")
	}
	if found.unmanaged {
		events.Warn(w, budget, "UnmanagedPods", fmt.Sprintf("Pods selected by this PodDisruptionBudget (selector: %v) were found to be unmanaged. "+
			"As a result, the status of the PDB cannot be calculated correctly, which may result in undefined behavior. "+
			`To account for these pods please set ".spec.minAvailable" field of the PDB to an integer value.`, budget.Spec.Selector))
	}
}

// failSafe allows no eviction when the Pods cannot be counted.
func failSafe(w *sim.World, budget *policyv1.PodDisruptionBudget, err error) {
	status := budget.Status
	status.DisruptionsAllowed = 0
	api.SetDisruptionAllowed(w, &status, policyv1.SyncFailedReason, err.Error())
	if write(w, budget, status, "disruption.failed", "error", err.Error()) {
		events.Warn(w, budget, "CalculateExpectedPodCountFailed", "Failed to calculate the number of expected pods: "+err.Error())
	}
}

// write stores a status that is new, and reports whether it was.
func write(w *sim.World, budget *policyv1.PodDisruptionBudget, status policyv1.PodDisruptionBudgetStatus, key string, values ...string) bool {
	old := &budget.Status
	if equality.Semantic.DeepEqual(&status, old) {
		return false
	}
	weight := model.Minor
	if !slices.Equal(status.Conditions, old.Conditions) {
		weight = model.Major
	}
	w.Tell(weight, model.RefOf(budget), key, append(values, "budget", budget.Name, "allowed", sim.Number(status.DisruptionsAllowed),
		"healthy", sim.Number(status.CurrentHealthy), "needed", sim.Number(status.DesiredHealthy))...)
	api.DisruptionBudgets.Update(w, budget, func(next *policyv1.PodDisruptionBudget) { next.Status = status })
	return true
}
