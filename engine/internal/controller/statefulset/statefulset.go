// Package statefulset is the controller that keeps one Pod for each ordinal, under a name and with claims that last.
// It writes its Pods, their claims, its revisions and its status.
package statefulset

import (
	"reflect"
	"slices"
	"strconv"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubestep/kubestep/engine/internal/api"
	"github.com/kubestep/kubestep/engine/internal/controller/ownership"
	"github.com/kubestep/kubestep/engine/internal/controller/revision"
	"github.com/kubestep/kubestep/engine/internal/controller/workload"
	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

const hashLabel = "controller.kubernetes.io/hash"

var (
	// Actor is the StatefulSet controller.
	Actor = sim.Actor{Name: model.StatefulSetController, Watch: watch, Act: sync, Start: loop.Start}

	loop = workload.Loop[*appsv1.StatefulSet]{
		Self: model.Actor{Name: model.StatefulSetController}, Owners: api.StatefulSets,
		Selector:   func(set *appsv1.StatefulSet) *metav1.LabelSelector { return set.Spec.Selector },
		FirstRetry: workload.UsualFirstRetry, LongestRetry: workload.UsualLongestRetry,
	}
	events = api.Recorder{Component: "statefulset-controller"}
)

func watch(w *sim.World, change model.Change) {
	loop.WatchSet(w, change)
	// A Pod may be waiting for the claim of its predecessor to go.
	if _, after, ok := api.Claims.Changed(change); ok && after == nil {
		for _, set := range api.StatefulSets.List(w, change.Ref.Namespace) {
			if strings.Contains(change.Ref.Name, "-"+set.Name+"-") {
				w.Wake(loop.Self, api.Key(set))
			}
		}
	}
}

// roster is one sync's view of a StatefulSet.
type roster struct {
	w       *sim.World
	set     *appsv1.StatefulSet
	history *revision.History
	// current names the revision that the last finished rollout left, and update the one to roll out.
	current, update string
	// pods are as they were found, by ordinal. The wanted ordinals run from first up to, and not including, end.
	pods       map[int]*v1.Pod
	first, end int
	refusal    error
}

func sync(w *sim.World, work sim.Work) {
	set := api.StatefulSets.Get(w, work.Key)
	if set == nil {
		return
	}
	w.Saw(model.RefOf(set))
	if ready, rests := loop.Resting(w, set); rests {
		writeReady(w, set, ready)
		return
	}
	r := &roster{w: w, set: set, history: revision.Read(w, set, set.Spec.Selector, set.Status.CollisionCount), pods: map[int]*v1.Pod{}}
	if refusal := r.history.Record(w, &set.Spec.Template, hashLabel); r.history.Latest == nil {
		loop.Conclude(w, set, refusal)
		return
	}
	r.current, r.update = set.Status.CurrentRevision, r.history.Latest.Name
	if r.current != r.update && r.history.Template(r.current) == nil {
		r.current = r.update
	}
	if set.Spec.Ordinals != nil {
		r.first = int(set.Spec.Ordinals.Start)
	}
	r.end = r.first + int(*set.Spec.Replicas)
	pods := ownership.ClaimIf(w, api.Pods, set, set.Spec.Selector, func(pod *v1.Pod) bool { return r.ordinalOf(pod) >= 0 })
	for _, pod := range pods {
		w.Saw(model.RefOf(pod))
		r.pods[r.ordinalOf(pod)] = pod
	}
	if set.DeletionTimestamp == nil {
		r.advance(pods)
	}
	status := r.writeStatus(pods)
	r.history.Prune(w, *set.Spec.RevisionHistoryLimit, func(old *appsv1.ControllerRevision) bool {
		return old.Name == r.current || slices.ContainsFunc(pods, func(pod *v1.Pod) bool { return revisionOf(pod) == old.Name })
	})
	loop.Conclude(w, set, r.refusal)
	loop.Timer(w, set, "min-ready", workload.NextAvailable(w, pods, set.Spec.MinReadySeconds))
	if r.rests(status) {
		loop.Rest(w, set, pods, status.ReadyReplicas)
	}
}

// rests reports whether the set has all its Pods, and will not act on which of them are ready.
func (r *roster) rests(status appsv1.StatefulSetStatus) bool {
	spec := &r.set.Spec
	return r.refusal == nil && !r.inOrder() && spec.MinReadySeconds == 0 && len(spec.VolumeClaimTemplates) == 0 &&
		r.set.Status.CurrentRevision == r.update && status.Replicas == *spec.Replicas && status.UpdatedReplicas == *spec.Replicas
}

// writeReady is the whole sync of a set that rests.
func writeReady(w *sim.World, set *appsv1.StatefulSet, ready int32) {
	if ready != set.Status.ReadyReplicas {
		all := sim.Number(set.Status.Replicas)
		loop.Tell(w, model.Minor, set, "status", "ready", sim.Number(ready), "wanted", all, "found", all)
		api.StatefulSets.Update(w, set, func(next *appsv1.StatefulSet) {
			next.Status.ReadyReplicas, next.Status.AvailableReplicas = ready, ready
		})
	}
}

// ordinalOf is -1 for a Pod whose name is not one of the set's.
func (r *roster) ordinalOf(pod *v1.Pod) int {
	ordinal, err := strconv.Atoi(strings.TrimPrefix(pod.Name, r.set.Name+"-"))
	if err != nil || pod.Name != r.podName(ordinal) {
		return -1
	}
	return ordinal
}

func (r *roster) podName(ordinal int) string { return r.set.Name + "-" + strconv.Itoa(ordinal) }

func (r *roster) wants(ordinal int) bool { return r.first <= ordinal && ordinal < r.end }

func revisionOf(pod *v1.Pod) string { return pod.Labels[appsv1.StatefulSetRevisionLabel] }

func (r *roster) isAvailable(pod *v1.Pod) bool {
	return pod.Status.Phase == v1.PodRunning && workload.IsAvailable(r.w, pod, r.set.Spec.MinReadySeconds)
}

func (r *roster) isHealthy(pod *v1.Pod) bool {
	return pod != nil && pod.DeletionTimestamp == nil && r.isAvailable(pod)
}

func (r *roster) values(more ...string) []string {
	return append(more, "wanted", sim.Number(*r.set.Spec.Replicas), "found", sim.Number(len(r.pods)))
}

func (r *roster) tell(weight model.Weight, key string, values ...string) {
	loop.Tell(r.w, weight, r.set, key, r.values(values...)...)
}

func (r *roster) writeStatus(pods []*v1.Pod) appsv1.StatefulSetStatus {
	status := appsv1.StatefulSetStatus{
		ObservedGeneration: r.set.Generation, Replicas: int32(len(pods)), Conditions: r.set.Status.Conditions,
		CurrentRevision: r.current, UpdateRevision: r.update, CollisionCount: &r.history.Collisions,
	}
	for _, pod := range pods {
		if pod.Status.Phase == v1.PodRunning && api.IsReady(pod) {
			status.ReadyReplicas++
		}
		if r.isAvailable(pod) {
			status.AvailableReplicas++
		}
		if pod.DeletionTimestamp == nil && revisionOf(pod) == r.current {
			status.CurrentReplicas++
		}
		if pod.DeletionTimestamp == nil && revisionOf(pod) == r.update {
			status.UpdatedReplicas++
		}
	}
	if wanted := *r.set.Spec.Replicas; r.rolls() && r.current != r.update && status.UpdatedReplicas >= wanted && status.ReadyReplicas >= wanted {
		r.tell(model.Major, "complete", "revision", sim.Number(r.history.Latest.Revision))
		r.current, status.CurrentRevision, status.CurrentReplicas = r.update, r.update, status.UpdatedReplicas
	}
	if !reflect.DeepEqual(status, r.set.Status) {
		r.tell(model.Minor, "status", "ready", sim.Number(status.ReadyReplicas))
		status.CollisionCount = new(r.history.Collisions)
		api.StatefulSets.Update(r.w, r.set, func(next *appsv1.StatefulSet) { next.Status = status })
	}
	return status
}
