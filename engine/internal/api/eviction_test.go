package api

import (
	"testing"

	"github.com/stretchr/testify/require"
	v1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

func TestEvictionGoesByTheBudgetsStatus(t *testing.T) {
	type status = policyv1.PodDisruptionBudgetStatus
	counts := func(allowed, healthy, desired int32) status {
		return status{ObservedGeneration: 1, DisruptionsAllowed: allowed, CurrentHealthy: healthy, DesiredHealthy: desired}
	}
	for name, c := range map[string]struct {
		budgets          []status
		unready, pending bool
		alwaysAllow      bool
		code             int32
		cause            string
		charged          bool
	}{
		"no budget":        {},
		"one to spare":     {budgets: []status{counts(1, 3, 2)}, charged: true},
		"none to spare":    {budgets: []status{counts(0, 2, 2)}, code: 429, cause: "The disruption budget a needs 2 healthy pods and has 2 currently"},
		"not yet counted":  {budgets: []status{{}}, code: 429, cause: "The disruption budget a is still being processed by the server."},
		"two budgets":      {budgets: []status{counts(1, 3, 2), counts(1, 3, 2)}, code: 500},
		"pending":          {budgets: []status{counts(0, 1, 2)}, unready: true, pending: true},
		"unready, met":     {budgets: []status{counts(0, 2, 2)}, unready: true},
		"unready, not met": {budgets: []status{counts(0, 1, 2)}, unready: true, code: 429, cause: "The disruption budget a needs 2 healthy pods and has 1 currently"},
		"unready, allowed": {budgets: []status{counts(0, 1, 2)}, unready: true, alwaysAllow: true},
	} {
		t.Run(name, func(t *testing.T) {
			w := sim.NewWorld(1, model.Limits{Objects: 100})
			w.BeginCommand()
			require.NoError(t, Bootstrap(w))
			pod := &v1.Pod{
				ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: "p"},
				Spec:       v1.PodSpec{NodeName: "n", Containers: []v1.Container{{Name: "c", Image: "nginx"}}},
			}
			require.NoError(t, Pods.Create(w, pod))
			Pods.Update(w, pod, func(next *v1.Pod) {
				if !c.pending {
					next.Status.Phase = v1.PodRunning
				}
				if !c.unready {
					next.Status.Conditions = []v1.PodCondition{{Type: v1.PodReady, Status: v1.ConditionTrue}}
				}
			})
			for i, given := range c.budgets {
				budget := &policyv1.PodDisruptionBudget{ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: "ab"[i : i+1]}}
				budget.Spec.Selector = &metav1.LabelSelector{}
				if c.alwaysAllow {
					budget.Spec.UnhealthyPodEvictionPolicy = new(policyv1.AlwaysAllow)
				}
				require.NoError(t, DisruptionBudgets.Create(w, budget))
				DisruptionBudgets.Update(w, budget, func(next *policyv1.PodDisruptionBudget) { next.Status = given })
			}

			err := Evict(w, "default/p", Deletion{})

			pod = Pods.Get(w, "default/p")
			require.Equal(t, c.code == 0, pod.DeletionTimestamp != nil)
			require.Equal(t, c.code == 0, PodCondition(pod.Status.Conditions, v1.DisruptionTarget) != nil)
			if c.code != 0 {
				var refusal *apierrors.StatusError
				require.ErrorAs(t, err, &refusal)
				require.Equal(t, c.code, refusal.ErrStatus.Code)
				cause, _ := apierrors.StatusCause(err, policyv1.DisruptionBudgetCause)
				require.Equal(t, c.cause, cause.Message)
				return
			}
			require.NoError(t, err)
			switch budget := DisruptionBudgets.Get(w, "default/a"); {
			case c.charged:
				require.Zero(t, budget.Status.DisruptionsAllowed)
				require.Contains(t, budget.Status.DisruptedPods, "p")
				require.Equal(t, policyv1.InsufficientPodsReason, budget.Status.Conditions[0].Reason)
			case budget != nil:
				require.Equal(t, c.budgets[0], budget.Status)
			}
		})
	}
}
