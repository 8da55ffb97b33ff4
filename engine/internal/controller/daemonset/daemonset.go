// Package daemonset is the controller that keeps one Pod on each eligible node.
// It writes its Pods, its revisions and its status, and leaves binding to the scheduler.
package daemonset

import (
	"maps"
	"reflect"
	"slices"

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

const hashLabel = appsv1.DefaultDaemonSetUniqueLabelKey

var (
	// Actor is the DaemonSet controller.
	Actor = sim.Actor{Name: model.DaemonSetController, Watch: watch, Act: sync, Start: loop.Start}

	loop = workload.Loop[*appsv1.DaemonSet]{
		Self: model.Actor{Name: model.DaemonSetController}, Owners: api.DaemonSets,
		Selector:   func(set *appsv1.DaemonSet) *metav1.LabelSelector { return set.Spec.Selector },
		FirstRetry: workload.UsualFirstRetry, LongestRetry: workload.UsualLongestRetry,
	}
	events = api.Recorder{Component: "daemonset-controller"}
)

func watch(w *sim.World, change model.Change) {
	loop.WatchSet(w, change)
	if before, after, ok := api.DaemonSets.Changed(change); ok && after == nil {
		forgetFailures(w, before)
	}
	if before, after, _ := api.Pods.Changed(change); before != nil && after != nil && !isUnbound(after) && isUnbound(before) && nodeOf(before) != nodeOf(after) {
		loop.Rouse(w, ownership.ControllerKey(after, "DaemonSet"))
	}
	before, after, ok := api.Nodes.Changed(change)
	if !ok || before != nil && after != nil && maps.Equal(before.Labels, after.Labels) && slices.Equal(before.Spec.Taints, after.Spec.Taints) {
		return
	}
	// A node wakes only the sets that have a Pod to create or delete for it, so a status can lag behind a taint.
	for key, set := range api.DaemonSets.All(w) {
		loop.Rouse(w, key)
		pods := byNode(w, api.Pods.ControlledBy(w, set))[change.Ref.Name]
		if after == nil {
			if slices.ContainsFunc(pods, isUnbound) {
				w.Wake(loop.Self, key)
			}
		} else if fit := rulesOf(set).judge(after); fit.wanted() && len(pods) == 0 || !fit.stays && len(pods) > 0 {
			w.Wake(loop.Self, key)
		}
	}
}

// slot is a node as one DaemonSet sees it.
type slot struct {
	fit
	node string
	// pods are the set's Pods there, the oldest first.
	pods []*v1.Pod
}

// fleet is one sync's view of a DaemonSet.
type fleet struct {
	w       *sim.World
	set     *appsv1.DaemonSet
	history *revision.History
	slots   []slot
	// wanted counts the eligible nodes, and found those of them that have a Pod.
	wanted, found int
	// moved is set once the sync has created or deleted a Pod.
	moved   bool
	refusal error
	// backoff is when a failed Pod may next be replaced, or 0.
	backoff model.Time
}

func sync(w *sim.World, work sim.Work) {
	set := api.DaemonSets.Get(w, work.Key)
	if set == nil || set.DeletionTimestamp != nil {
		return
	}
	w.Saw(model.RefOf(set))
	if ready, rests := loop.Resting(w, set); rests {
		writeReady(w, set, ready)
		return
	}
	f := &fleet{w: w, set: set, history: revision.Read(w, set, set.Spec.Selector, set.Status.CollisionCount)}
	if refusal := f.history.Record(w, &set.Spec.Template, hashLabel); refusal != nil {
		loop.Conclude(w, set, refusal)
		return
	}
	pods := ownership.Claim(w, api.Pods, set, set.Spec.Selector)
	f.survey(pods)
	if f.place(pods); !f.moved && f.refusal == nil && set.Spec.UpdateStrategy.Type == appsv1.RollingUpdateDaemonSetStrategyType {
		f.roll()
	}
	status := f.writeStatus()
	f.history.Prune(w, *set.Spec.RevisionHistoryLimit, func(old *appsv1.ControllerRevision) bool {
		return slices.ContainsFunc(pods, func(pod *v1.Pod) bool { return pod.Labels[hashLabel] == old.Labels[hashLabel] })
	})
	loop.Conclude(w, set, f.refusal)
	loop.Timer(w, set, "min-ready", workload.NextAvailable(w, pods, set.Spec.MinReadySeconds))
	loop.Timer(w, set, "pod-backoff", f.backoff)
	if f.refusal == nil && f.backoff == 0 && set.Spec.MinReadySeconds == 0 && len(pods) == f.wanted && int(status.UpdatedNumberScheduled) == f.wanted {
		loop.Rest(w, set, pods, status.NumberReady)
	}
}

// writeReady is the whole sync of a set that rests.
func writeReady(w *sim.World, set *appsv1.DaemonSet, ready int32) {
	if all := set.Status.DesiredNumberScheduled; ready != set.Status.NumberReady {
		loop.Tell(w, model.Minor, set, "status", "ready", sim.Number(ready), "wanted", sim.Number(all), "found", sim.Number(all))
		api.DaemonSets.Update(w, set, func(next *appsv1.DaemonSet) {
			next.Status.NumberReady, next.Status.NumberAvailable, next.Status.NumberUnavailable = ready, ready, all-ready
		})
	}
}

func (f *fleet) survey(pods []*v1.Pod) {
	for _, pod := range pods {
		f.w.Saw(model.RefOf(pod))
	}
	f.slots = slotsOf(f.w, f.set, pods)
	for _, s := range f.slots {
		if s.wanted() {
			f.wanted++
			f.found += min(len(s.pods), 1)
		}
	}
}

func (f *fleet) tell(weight model.Weight, key string, values ...string) {
	loop.Tell(f.w, weight, f.set, key, append(values, "wanted", sim.Number(f.wanted), "found", sim.Number(f.found))...)
}

func (f *fleet) isUpdated(pod *v1.Pod) bool {
	return pod.Labels[hashLabel] == f.history.Latest.Labels[hashLabel]
}

func (f *fleet) isAvailable(pod *v1.Pod) bool {
	return workload.IsAvailable(f.w, pod, f.set.Spec.MinReadySeconds)
}

func (f *fleet) writeStatus() appsv1.DaemonSetStatus {
	status := appsv1.DaemonSetStatus{
		ObservedGeneration: f.set.Generation, Conditions: f.set.Status.Conditions,
		DesiredNumberScheduled: int32(f.wanted), CurrentNumberScheduled: int32(f.found),
	}
	if f.history.Collisions > 0 {
		status.CollisionCount = new(f.history.Collisions)
	}
	for _, s := range f.slots {
		if len(s.pods) == 0 {
			continue
		}
		if !s.wanted() {
			status.NumberMisscheduled++
			continue
		}
		if api.IsReady(s.pods[0]) {
			status.NumberReady++
		}
		if f.isAvailable(s.pods[0]) {
			status.NumberAvailable++
		}
		if f.isUpdated(s.pods[0]) {
			status.UpdatedNumberScheduled++
		}
	}
	status.NumberUnavailable = status.DesiredNumberScheduled - status.NumberAvailable
	if !reflect.DeepEqual(status, f.set.Status) {
		f.tell(model.Minor, "status", "ready", sim.Number(status.NumberReady))
		api.DaemonSets.Update(f.w, f.set, func(next *appsv1.DaemonSet) { next.Status = status })
	}
	return status
}
