package engine_test

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"

	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	batchv1 "k8s.io/api/batch/v1"
	v1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/kubestep/kubestep/engine"
	"github.com/kubestep/kubestep/engine/model"
)

// The invariants that controllers keep.

// controllerOf is nil for an object that has none, or whose controller is gone.
func controllerOf(c *engine.Cluster, object model.Object) model.Object {
	if named := metav1.GetControllerOfNoCopy(object); named != nil {
		if owner, found := c.Get(model.Ref{Kind: named.Kind, Namespace: object.GetNamespace(), Name: named.Name}); found && owner.GetUID() == named.UID {
			return owner
		}
	}
	return nil
}

func podsOf(c *engine.Cluster, owner model.Object, suits func(*v1.Pod) bool) []*v1.Pod {
	return podsWhere(c, func(pod *v1.Pod) bool { return metav1.IsControlledBy(pod, owner) && suits(pod) })
}

func isHealthy(pod *v1.Pod) bool { return isActive(pod) && isReady(pod) }

func (t takenStep) createdPods() (pods []*v1.Pod) {
	for before, pod := range changesOf[*v1.Pod](t.Step) {
		if before == nil {
			pods = append(pods, pod)
		}
	}
	return pods
}

func noPodTooMany(t takenStep) error {
	for _, pod := range t.createdPods() {
		var most int32
		owner := controllerOf(t.c, pod)
		switch owner := owner.(type) {
		case *appsv1.ReplicaSet:
			most = *owner.Spec.Replicas
		case *batchv1.Job:
			most = *owner.Spec.Parallelism
		default:
			continue
		}
		if count := len(podsOf(t.c, owner, isActive)); count > int(most) {
			return fmt.Errorf("%s has %d of %d", owner.GetName(), count, most)
		}
	}
	return nil
}

// rolloutMove is what a step of the Deployment controller did to the sizes of one Deployment's ReplicaSets.
type rolloutMove struct {
	*appsv1.Deployment
	sets []*appsv1.ReplicaSet
	was  map[string]int32
	// rescaled is set if the move follows a change of replicas, which the limits of a rollout do not hold back.
	rescaled bool
	// inflated is set if a ReplicaSet was scaled by hand past what its Deployment had ever allowed it.
	inflated bool
}

func rolloutMoveOf(t takenStep) (m rolloutMove, moved bool) {
	if !t.by(model.DeploymentController) {
		return m, false
	}
	m.was = map[string]int32{}
	for before, set := range changesOf[*appsv1.ReplicaSet](t.Step) {
		if set == nil {
			continue
		}
		if d, owned := controllerOf(t.c, set).(*appsv1.Deployment); owned {
			m.Deployment = d
			if _, seen := m.was[set.Name]; !seen && before == nil {
				m.was[set.Name] = 0
			} else if !seen {
				m.was[set.Name] = *before.Spec.Replicas
				sizedFor := before.Annotations["deployment.kubernetes.io/desired-replicas"]
				m.rescaled = m.rescaled || d.Spec.Paused || *before.Spec.Replicas > 0 && sizedFor != fmt.Sprint(*d.Spec.Replicas)
				most, err := strconv.Atoi(before.Annotations["deployment.kubernetes.io/max-replicas"])
				m.inflated = m.inflated || err == nil && int(*before.Spec.Replicas) > most
			}
		}
	}
	for _, set := range listOf[*appsv1.ReplicaSet](t.c, "ReplicaSet") {
		if m.Deployment != nil && metav1.IsControlledBy(set, m.Deployment) {
			m.sets = append(m.sets, set)
			if _, written := m.was[set.Name]; !written {
				m.was[set.Name] = *set.Spec.Replicas
			}
		}
	}
	return m, m.Deployment != nil
}

// limits is the most Pods that may be asked for, and the fewest that must stay available.
func (m rolloutMove) limits() (ceiling, floor int32) {
	wanted, rolling := *m.Spec.Replicas, m.Spec.Strategy.RollingUpdate
	if rolling == nil {
		return wanted, 0
	}
	surge, _ := intstr.GetScaledValueFromIntOrPercent(rolling.MaxSurge, int(wanted), true)
	unavailable, _ := intstr.GetScaledValueFromIntOrPercent(rolling.MaxUnavailable, int(wanted), false)
	return wanted + int32(surge), wanted - int32(unavailable)
}

func rolloutsKeepTheCeiling(t takenStep) error {
	m, moved := rolloutMoveOf(t)
	if !moved {
		return nil
	}
	var before, after int32
	for _, set := range m.sets {
		before, after = before+m.was[set.Name], after+*set.Spec.Replicas
	}
	if ceiling, _ := m.limits(); after > max(before, ceiling) && (!m.rescaled || !m.inflated) {
		return fmt.Errorf("%s asks for %d Pods, and may for %d", m.Name, after, ceiling)
	}
	for _, set := range m.sets {
		recreates := m.Spec.Strategy.RollingUpdate == nil && !m.rescaled && after > before
		if recreates && *set.Spec.Replicas == 0 && len(podsOf(t.c, set, func(pod *v1.Pod) bool { return !hasEnded(pod) })) > 0 {
			return fmt.Errorf("%s is recreated while %s has Pods", m.Name, set.Name)
		}
	}
	return nil
}

// rolloutsKeepTheFloor goes by the ReplicaSets' statuses, which are all that a real Deployment controller has.
func rolloutsKeepTheFloor(t takenStep) error {
	m, moved := rolloutMoveOf(t)
	if !moved || m.rescaled {
		return nil
	}
	var before, after int32
	for _, set := range m.sets {
		before += min(set.Status.AvailableReplicas, m.was[set.Name])
		after += min(set.Status.AvailableReplicas, *set.Spec.Replicas)
	}
	_, floor := m.limits()
	return unless(after >= min(before, floor), "%s goes from %d available Pods to %d, and needs %d", m.Name, before, after, floor)
}

func daemonUpdatesKeepTheFloor(t takenStep) error {
	if !t.by(model.DaemonSetController) {
		return nil
	}
	for before, after := range changesOf[*v1.Pod](t.Step) {
		if before == nil || after == nil || !isHealthy(before) || isActive(after) || t.Why.Key != "daemonset.update" {
			continue
		}
		set := controllerOf(t.c, before).(*appsv1.DaemonSet)
		down := int(set.Status.DesiredNumberScheduled) - len(podsOf(t.c, set, isHealthy))
		if most := set.Spec.UpdateStrategy.RollingUpdate.MaxUnavailable.IntValue(); down > most {
			return fmt.Errorf("%d nodes have no ready Pod of %s, and %d may", down, set.Name, most)
		}
	}
	return nil
}

func identitiesAreSingle(t takenStep) error {
	for _, pod := range t.createdPods() {
		if _, isSets := controllerOf(t.c, pod).(*appsv1.StatefulSet); !isSets {
			continue
		}
		for _, node := range t.c.MachineNames() {
			for _, twin := range t.c.KnownPods(node) {
				if model.RefOf(twin) == model.RefOf(pod) && twin.UID != pod.UID && runsIn(t.c, twin) && !t.wasForced(twin) {
					return fmt.Errorf("%s was replaced while it runs on %s", pod.Name, node)
				}
			}
		}
	}
	return nil
}

// wasForced is true of a Pod that a person deleted with no grace, or whose Node they deleted.
func (t takenStep) wasForced(pod *v1.Pod) bool {
	for _, step := range slices.Backward(t.past) {
		for before, after := range changesOf[*v1.Pod](step) {
			if before != nil && before.UID == pod.UID && step.Command != nil && reflect.DeepEqual(step.Command.GracePeriodSeconds, new(int64)) {
				return true
			}
			if after != nil && after.UID == pod.UID && before == nil {
				return false
			}
		}
		// A finalizer may have kept the Node until long after the command.
		for before, after := range changesOf[*v1.Node](step) {
			if after == nil && before.Name == pod.Spec.NodeName && (step.Command != nil || before.DeletionTimestamp != nil) {
				return true
			}
		}
	}
	return false
}

func ordinalsComeInTurn(t takenStep) error {
	for _, pod := range t.createdPods() {
		set, isSets := controllerOf(t.c, pod).(*appsv1.StatefulSet)
		if !isSets || set.Spec.PodManagementPolicy == appsv1.ParallelPodManagement {
			continue
		}
		first := 0
		if set.Spec.Ordinals != nil {
			first = int(set.Spec.Ordinals.Start)
		}
		ordinal, _ := strconv.Atoi(pod.Labels[appsv1.PodIndexLabel])
		for ordinal--; ordinal >= first; ordinal-- {
			below, found := t.c.Get(model.Ref{Kind: "Pod", Namespace: pod.Namespace, Name: fmt.Sprint(set.Name, "-", ordinal)})
			if !found || !isHealthy(below.(*v1.Pod)) {
				return fmt.Errorf("%s came before number %d was ready", pod.Name, ordinal)
			}
		}
	}
	return nil
}

func hasFinished(job *batchv1.Job) bool {
	return slices.ContainsFunc(job.Status.Conditions, func(c batchv1.JobCondition) bool { return c.Type == batchv1.JobComplete || c.Type == batchv1.JobFailed })
}

func jobsOnlyAdvance(t takenStep) error {
	for before, after := range changesOf[*batchv1.Job](t.Step) {
		if before != nil && after != nil && (after.Status.Succeeded < before.Status.Succeeded || after.Status.Failed < before.Status.Failed ||
			hasFinished(before) && !reflect.DeepEqual(before.Status, after.Status)) {
			return fmt.Errorf("%s went from %s to %s", after.Name, &before.Status, &after.Status)
		}
	}
	return nil
}

const evictedByAPI = "EvictionByEvictionAPI"

func selects(selector map[string]string, owner, pod model.Object) bool {
	return owner.GetNamespace() == pod.GetNamespace() && labels.SelectorFromValidatedSet(selector).Matches(labels.Set(pod.GetLabels()))
}

func evictionsKeepBudgets(t takenStep) error {
	for before, after := range changesOf[*v1.Pod](t.Step) {
		if !disrupted(before, after, evictedByAPI) || !isHealthy(before) {
			continue
		}
		for _, budget := range listOf[*policyv1.PodDisruptionBudget](t.c, "PodDisruptionBudget") {
			covered := func(pod *v1.Pod) bool { return selects(budget.Spec.Selector.MatchLabels, budget, pod) }
			needed := int(budget.Status.DesiredHealthy)
			if least := budget.Spec.MinAvailable; least != nil && least.Type == intstr.Int {
				needed = least.IntValue()
			}
			left := len(podsWhere(t.c, func(pod *v1.Pod) bool { return covered(pod) && isHealthy(pod) }))
			if covered(before) && left+t.lossesUncounted(budget, covered) < needed {
				return fmt.Errorf("%s leaves %d healthy Pods, and %s needs %d", after.Name, left, budget.Name, needed)
			}
		}
	}
	return nil
}

// lossesUncounted counts the Pods that have failed in other ways since the disruption controller last wrote a budget.
// A real API server too goes by the budget's status, however old that is.
func (t takenStep) lossesUncounted(budget *policyv1.PodDisruptionBudget, covered func(*v1.Pod) bool) (lost int) {
	for step := range t.since(func(step *model.Step) bool {
		return step.Actor.Name == model.DisruptionController && step.Subject == model.RefOf(budget)
	}) {
		evicted := map[string]bool{}
		for before, after := range changesOf[*v1.Pod](step) {
			if disrupted(before, after, evictedByAPI) {
				evicted[after.Name] = true
			}
			if before != nil && covered(before) && isHealthy(before) && !evicted[before.Name] && (after == nil || !covered(after) || !isHealthy(after)) {
				lost++
			}
		}
	}
	return lost
}

func quotasAreKept(t takenStep) error {
	for _, pod := range t.createdPods() {
		for _, object := range t.c.List("ResourceQuota", pod.Namespace) {
			count := len(podsWhere(t.c, func(other *v1.Pod) bool { return other.Namespace == pod.Namespace && isActive(other) }))
			// A real API server too goes by the status, and so admits anything until the quota controller has written one.
			if most, counted := object.(*v1.ResourceQuota).Status.Hard[v1.ResourcePods]; counted && int64(count) > most.Value() {
				return fmt.Errorf("%s is Pod %d of %s", pod.Name, count, &most)
			}
		}
	}
	return nil
}

func autoscalersKeepBounds(t takenStep) error {
	if !t.by(model.Autoscaler) {
		return nil
	}
	for _, change := range t.Changes {
		var replicas int32
		switch workload := change.After.(type) {
		case *appsv1.Deployment:
			replicas = *workload.Spec.Replicas
		case *appsv1.StatefulSet:
			replicas = *workload.Spec.Replicas
		default:
			continue
		}
		for _, scaler := range listOf[*autoscalingv2.HorizontalPodAutoscaler](t.c, webScaler.Kind) {
			if replicas < *scaler.Spec.MinReplicas || replicas > scaler.Spec.MaxReplicas {
				return fmt.Errorf("%s was scaled to %d", change.Ref, replicas)
			}
		}
	}
	return nil
}

func onlyGarbageIsCollected(t takenStep) error {
	if !t.by(model.GarbageCollector) {
		return nil
	}
	for _, change := range t.Changes {
		if change.Before == nil || change.Before.GetDeletionTimestamp() != nil || change.Ref.Kind == "Event" ||
			change.After != nil && change.After.GetDeletionTimestamp() == nil {
			continue
		}
		owner := controllerOf(t.c, change.Before)
		if len(change.Before.GetOwnerReferences()) == 0 || owner != nil && !slices.Contains(owner.GetFinalizers(), metav1.FinalizerDeleteDependents) {
			return fmt.Errorf("%s was deleted", change.Ref)
		}
	}
	return nil
}
