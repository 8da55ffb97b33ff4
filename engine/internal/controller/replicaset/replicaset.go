// Package replicaset is the controller that keeps a number of Pods in being. It only counts.
// It creates, adopts and deletes Pods, and writes the set's status.
package replicaset

import (
	"reflect"

	appsv1 "k8s.io/api/apps/v1"
	v1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/kubestep/kubestep/engine/internal/api"
	"github.com/kubestep/kubestep/engine/internal/controller/ownership"
	"github.com/kubestep/kubestep/engine/internal/controller/workload"
	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

const kind = "ReplicaSet"

var (
	// Actor is the ReplicaSet controller.
	Actor = sim.Actor{Name: model.ReplicaSetController, Watch: watch, Act: sync, Start: start}

	self   = model.Actor{Name: model.ReplicaSetController}
	events = api.Recorder{Component: "replicaset-controller"}

	// retryDelays holds the wait after the latest refused create.
	retryDelays = sim.NewTable[model.Time]()
)

func sync(w *sim.World, work sim.Work) {
	set := api.ReplicaSets.Get(w, work.Key)
	if set == nil {
		retryDelays.Delete(w, work.Key)
		replacing.Delete(w, work.Key)
		return
	}
	w.Saw(model.RefOf(set))
	if ready, counted := readyCounts.Get(w, work.Key); counted {
		status := set.Status
		status.ReadyReplicas, status.AvailableReplicas = ready, ready
		writeStatus(w, set, status)
		return
	}
	pods := ownership.Claim(w, api.ActivePods{}, set, set.Spec.Selector)
	for _, pod := range pods {
		w.Saw(model.RefOf(pod))
	}
	var refusal error
	missing := int(*set.Spec.Replicas) - len(pods)
	switch {
	case set.DeletionTimestamp != nil:
	case missing > 0:
		refusal = create(w, set, len(pods), allowance(w, work, min(missing, workload.Burst)))
	case missing < 0:
		remove(w, set, pods, min(-missing, workload.Burst))
	}
	status := count(w, set, pods, refusal)
	writeStatus(w, set, status)
	if refusal == nil {
		retryDelays.Delete(w, work.Key)
	}
	if missing == 0 && set.Spec.MinReadySeconds == 0 {
		readyCounts.Set(w, work.Key, status.ReadyReplicas)
	}
}

func tell(w *sim.World, weight model.Weight, set *appsv1.ReplicaSet, key string, found int, values ...string) {
	values = append(values, "set", set.Name, "image", api.Images(&set.Spec.Template.Spec), "wanted", sim.Number(*set.Spec.Replicas), "found", sim.Number(found))
	w.Tell(weight, model.RefOf(set), "replicaset."+key, values...)
}

func create(w *sim.World, set *appsv1.ReplicaSet, found, missing int) (refusal error) {
	created, name := 0, ""
	for ; created < missing; created++ {
		pod := workload.NewPod(set, &set.Spec.Template)
		if refusal = api.Pods.Create(w, pod); refusal != nil {
			break
		}
		name = pod.Name
		events.Normal(w, set, "SuccessfulCreate", "Created pod: "+name)
	}
	if created > 0 {
		tell(w, model.Major, set, "create", found, "count", sim.Number(created), "pod", name)
	}
	if apierrors.HasStatusCause(refusal, v1.NamespaceTerminatingCause) {
		tell(w, model.Minor, set, "refused", found, "error", refusal.Error())
		return nil
	}
	if refusal != nil {
		retryLater(w, set, found, refusal)
	}
	return refusal
}

func retryLater(w *sim.World, set *appsv1.ReplicaSet, found int, refusal error) {
	key, weight := api.Key(set), model.Major
	if retryDelays.Has(w, key) {
		weight = model.Minor
	}
	tell(w, weight, set, "refused", found, "error", refusal.Error())
	events.Warn(w, set, "FailedCreate", "Error creating: "+refusal.Error())
	delay := min(max(2*retryDelays.At(w, key), workload.UsualFirstRetry), workload.UsualLongestRetry)
	retryDelays.Set(w, key, delay)
	w.ArmShown(sim.Work{Actor: self, Key: key, Purpose: "retry"}, w.Now()+delay, model.RefOf(set), "retry")
}

func remove(w *sim.World, set *appsv1.ReplicaSet, pods []*v1.Pod, surplus int) {
	victims := leastNeeded(w, set, pods)[:surplus]
	tell(w, model.Major, set, "delete", len(pods), "count", sim.Number(surplus), "pod", victims[0].Name)
	for _, pod := range victims {
		workload.DeletePod(w, events, set, pod)
	}
}

// count works out the status from the Pods as they were found, before this sync's creates and deletes.
func count(w *sim.World, set *appsv1.ReplicaSet, pods []*v1.Pod, refusal error) appsv1.ReplicaSetStatus {
	status := appsv1.ReplicaSetStatus{Replicas: int32(len(pods)), ObservedGeneration: set.Generation}
	template := labels.SelectorFromValidatedSet(set.Spec.Template.Labels)
	for _, pod := range pods {
		if template.Matches(labels.Set(pod.Labels)) {
			status.FullyLabeledReplicas++
		}
		if !api.IsReady(pod) {
			continue
		}
		status.ReadyReplicas++
		if workload.IsAvailable(w, pod, set.Spec.MinReadySeconds) {
			status.AvailableReplicas++
		}
	}
	if soonest := workload.NextAvailable(w, pods, set.Spec.MinReadySeconds); soonest > 0 {
		w.ArmShown(sim.Work{Actor: self, Key: api.Key(set), Purpose: "available"}, soonest, model.RefOf(set), "min-ready")
	}
	if status.Conditions = set.Status.Conditions; refusal == nil {
		status.Conditions = nil
	} else if len(status.Conditions) == 0 {
		status.Conditions = []appsv1.ReplicaSetCondition{{
			Type: appsv1.ReplicaSetReplicaFailure, Status: v1.ConditionTrue,
			Reason: "FailedCreate", Message: refusal.Error(), LastTransitionTime: api.Now(w),
		}}
	}
	return status
}

func writeStatus(w *sim.World, set *appsv1.ReplicaSet, status appsv1.ReplicaSetStatus) {
	if !reflect.DeepEqual(status, set.Status) {
		tell(w, model.Minor, set, "status", int(status.Replicas), "ready", sim.Number(status.ReadyReplicas))
		api.ReplicaSets.Update(w, set, func(next *appsv1.ReplicaSet) { next.Status = status })
	}
}
