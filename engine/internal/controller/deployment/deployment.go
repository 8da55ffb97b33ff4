// Package deployment is the controller that rolls a Pod template out through ReplicaSets.
// It writes ReplicaSets and the Deployment, and never a Pod.
package deployment

import (
	"cmp"
	"reflect"
	"slices"

	appsv1 "k8s.io/api/apps/v1"

	"github.com/kubestep/kubestep/engine/internal/api"
	"github.com/kubestep/kubestep/engine/internal/controller/ownership"
	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

const kind = "Deployment"

var (
	// Actor is the Deployment controller.
	Actor = sim.Actor{Name: model.DeploymentController, Watch: watch, Act: sync, Start: start}

	self   = model.Actor{Name: model.DeploymentController}
	events = api.Recorder{Component: "deployment-controller"}
)

func watch(w *sim.World, change model.Change) {
	if before, after, ok := api.Deployments.Changed(change); ok {
		if after == nil {
			w.CancelKey(self, api.Key(before))
		} else if before == nil || before.Generation != after.Generation || w.Acting() != self && !reflect.DeepEqual(before.Status, after.Status) {
			w.Wake(self, api.Key(after))
		}
	}
	if before, after, ok := api.ReplicaSets.Changed(change); ok {
		if after == nil {
			comparisons.Delete(w, api.Key(before))
		}
		concern(w, before)
		concern(w, after)
	}
	// Recreate waits for the last old Pod to end, which no ReplicaSet's status tells.
	if before, after, ok := api.Pods.Changed(change); ok && before != nil && (after == nil || api.IsTerminal(after)) {
		if set := api.ReplicaSets.Get(w, ownership.ControllerKey(before, "ReplicaSet")); set != nil && *set.Spec.Replicas == 0 {
			if d := api.Deployments.Get(w, ownership.ControllerKey(set, kind)); d != nil && !isRolling(d) {
				w.Wake(self, api.Key(d))
			}
		}
	}
}

// concern queues the Deployment that controls a ReplicaSet, or those that would adopt it.
func concern(w *sim.World, set *appsv1.ReplicaSet) {
	if set == nil {
		return
	}
	if key := ownership.ControllerKey(set, kind); key != "" {
		w.Wake(self, key)
		return
	}
	for _, d := range api.Deployments.List(w, set.Namespace) {
		if ownership.WouldAdopt(d.Spec.Selector, set) {
			w.Wake(self, api.Key(d))
		}
	}
}

func start(w *sim.World) {
	for key := range api.Deployments.All(w) {
		w.Wake(self, key)
	}
}

// rollout is one sync's view of a Deployment.
type rollout struct {
	w *sim.World
	d *appsv1.Deployment
	// sets are its ReplicaSets, oldest first, kept up to date as the sync writes them.
	sets []*appsv1.ReplicaSet
	// current indexes the set that has the Deployment's template, or is -1.
	current int
	status  appsv1.DeploymentStatus
}

func sync(w *sim.World, work sim.Work) {
	d := api.Deployments.Get(w, work.Key)
	if d == nil {
		return
	}
	r := &rollout{w: w, d: d, sets: ownership.Claim(w, api.ReplicaSets, d, d.Spec.Selector), status: d.Status}
	slices.SortStableFunc(r.sets, func(a, b *appsv1.ReplicaSet) int {
		return cmp.Or(a.CreationTimestamp.Compare(b.CreationTimestamp.Time), cmp.Compare(revisionOf(a), revisionOf(b)))
	})
	r.current = slices.IndexFunc(r.sets, r.hasTemplate)
	w.Saw(model.RefOf(d))
	for _, set := range r.sets {
		w.Saw(model.RefOf(set))
	}
	if d.DeletionTimestamp == nil {
		r.advance()
	}
	r.writeStatus()
	if d.DeletionTimestamp == nil && (d.Spec.Paused || r.isComplete()) {
		r.pruneHistory()
	}
}

// advance makes at most one move; the write that it causes brings the next sync.
func (r *rollout) advance() {
	r.notePause()
	r.refreshCurrent()
	switch {
	case r.d.Spec.Paused || r.wasRescaled() && (isRolling(r.d) || len(r.active()) == 1):
		r.rescale()
	case isRolling(r.d):
		r.roll()
	default:
		r.recreate()
	}
}

func (r *rollout) tell(weight model.Weight, key string, values ...string) {
	values = append(values, "deployment", r.d.Name, "wanted", sim.Number(r.wanted()))
	r.w.Tell(weight, model.RefOf(r.d), "deployment."+key, values...)
}

func (r *rollout) wanted() int { return int(*r.d.Spec.Replicas) }

func isRolling(d *appsv1.Deployment) bool {
	return d.Spec.Strategy.Type == appsv1.RollingUpdateDeploymentStrategyType
}

func size(set *appsv1.ReplicaSet) int      { return int(*set.Spec.Replicas) }
func available(set *appsv1.ReplicaSet) int { return int(set.Status.AvailableReplicas) }

func (r *rollout) sum(of func(*appsv1.ReplicaSet) int) (total int) {
	for _, set := range r.sets {
		total += of(set)
	}
	return total
}

// active lists the indexes of the sets that ask for any Pods, oldest first.
func (r *rollout) active() (indexes []int) {
	for i, set := range r.sets {
		if size(set) > 0 {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

func (r *rollout) activeOld() []int {
	return slices.DeleteFunc(r.active(), func(i int) bool { return i == r.current })
}
