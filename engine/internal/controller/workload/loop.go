// Package workload is what the controllers that make Pods and Jobs have in common: when to look again, and how to judge a Pod.
// It is no actor, and writes only for the controller that calls it.
package workload

import (
	"maps"
	"reflect"

	v1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubestep/kubestep/engine/internal/api"
	"github.com/kubestep/kubestep/engine/internal/controller/ownership"
	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

// Loop is the bookkeeping of a controller whose keys are those of one kind.
type Loop[T model.Object] struct {
	Self   model.Actor
	Owners *api.Of[T]
	// Selector is nil for a kind that adopts nothing.
	Selector func(T) *metav1.LabelSelector
	// Batch is how long news of children is gathered before it is acted on.
	Batch model.Time
	// FirstRetry and LongestRetry bound the wait after a refusal, which doubles each time.
	FirstRetry, LongestRetry model.Time
}

// The bounds of the wait after a refusal, for a controller that does not choose its own.
const (
	UsualFirstRetry   = 5 * model.Millisecond
	UsualLongestRetry = 1000 * model.Second
)

var (
	// retryDelays holds the wait after an owner's latest refusal, and waits what it was last said to be waiting for. Both are by UID.
	retryDelays = sim.NewTable[model.Time]()
	waits       = sim.NewTable[string]()
)

// Start queues every owner.
func (l Loop[T]) Start(w *sim.World) {
	for key := range l.Owners.All(w) {
		w.Wake(l.Self, key)
	}
}

// WatchOwners queues an owner that somebody else has written, and forgets one that is gone.
func (l Loop[T]) WatchOwners(w *sim.World, change model.Change) {
	switch _, _, ok := l.Owners.Changed(change); {
	case !ok:
	case change.After == nil:
		w.CancelKey(l.Self, api.KeyOf(change.Ref))
		l.Rouse(w, api.KeyOf(change.Ref))
		retryDelays.Delete(w, string(change.Before.GetUID()))
		waits.Delete(w, string(change.Before.GetUID()))
	case w.Acting() != l.Self:
		l.Rouse(w, api.KeyOf(change.Ref))
		w.Wake(l.Self, api.KeyOf(change.Ref))
	}
}

// WatchChild queues the owners that controlled, control or would adopt what was written.
func (l Loop[T]) WatchChild(w *sim.World, change model.Change) {
	for _, child := range []model.Object{change.Before, change.After} {
		if child == nil {
			continue
		}
		if key := ownership.ControllerKey(child, l.Owners.Resource().Kind); key != "" {
			l.Rouse(w, key)
			w.WakeIn(l.Self, key, max(l.Batch, sim.Hop))
		} else if l.Selector != nil && metav1.GetControllerOfNoCopy(child) == nil {
			for _, owner := range l.Owners.List(w, child.GetNamespace()) {
				if ownership.WouldAdopt(l.Selector(owner), child) {
					l.Rouse(w, api.Key(owner))
					w.WakeIn(l.Self, api.Key(owner), max(l.Batch, sim.Hop))
				}
			}
		}
	}
}

// WatchSet is the watch of a controller that owns Pods and ControllerRevisions.
func (l Loop[T]) WatchSet(w *sim.World, change model.Change) {
	l.WatchOwners(w, change)
	before, after, isPod := api.Pods.Changed(change)
	if _, _, isRevision := api.ControllerRevisions.Changed(change); isRevision || isPod && !standsAlike(before, after) && !l.recount(w, before, after) {
		l.WatchChild(w, change)
	}
}

func standsAlike(before, after *v1.Pod) bool {
	return before != nil && after != nil && before.Status.Phase == after.Status.Phase && api.IsReady(before) == api.IsReady(after) &&
		(before.DeletionTimestamp == nil) == (after.DeletionTimestamp == nil) && maps.Equal(before.Labels, after.Labels) &&
		reflect.DeepEqual(before.OwnerReferences, after.OwnerReferences)
}

// Tell gives the step a reason about owner, whose name is the value "name".
func (l Loop[T]) Tell(w *sim.World, weight model.Weight, owner T, key string, values ...string) {
	w.Tell(weight, model.RefOf(owner), l.Self.Name+"."+key, append(values, "name", owner.GetName())...)
}

// TellWait tells why owner does nothing, unless that is what was told last. what sets one wait apart from the next of its sort.
func (l Loop[T]) TellWait(w *sim.World, owner T, what, key string, values ...string) {
	if uid := string(owner.GetUID()); waits.At(w, uid) != key+what {
		waits.Set(w, uid, key+what)
		l.Tell(w, model.Major, owner, key, values...)
	}
}

// Conclude ends a sync. If the API server refused it something, it tells so and sets the time to try again.
func (l Loop[T]) Conclude(w *sim.World, owner T, refusal error) {
	uid, ref := string(owner.GetUID()), model.RefOf(owner)
	if refusal == nil || isClosing(refusal) {
		retryDelays.Delete(w, uid)
		w.Cancel(sim.Work{Actor: l.Self, Key: api.Key(owner), Purpose: "retry"})
		return
	}
	weight := model.Major
	if retryDelays.Has(w, uid) {
		weight = model.Minor
	}
	w.Tell(weight, ref, "workload.refused", "kind", ref.Kind, "name", ref.Name, "error", refusal.Error())
	delay := min(max(2*retryDelays.At(w, uid), l.FirstRetry), l.LongestRetry)
	retryDelays.Set(w, uid, delay)
	l.Timer(w, owner, "retry", w.Now()+delay)
}

// isClosing reports whether a refusal is that of a namespace which is being deleted, and so not worth another try.
func isClosing(refusal error) bool {
	return apierrors.HasStatusCause(refusal, v1.NamespaceTerminatingCause)
}

// Timer makes the controller look at owner again at due, and shows the wait as purpose. A due of 0 cancels it.
func (l Loop[T]) Timer(w *sim.World, owner T, purpose string, due model.Time) {
	work := sim.Work{Actor: l.Self, Key: api.Key(owner), Purpose: purpose}
	if armed := w.Armed(work); due == 0 {
		w.Cancel(work)
	} else if armed == nil || armed.Due != due {
		// The step has to be kept even if it wrote nothing, or looking ahead would stop short of the timer.
		ref := model.RefOf(owner)
		w.Tell(model.Minor, ref, "workload.timer", "kind", ref.Kind, "name", ref.Name, "wait", sim.Number(due-w.Now()))
		w.ArmShown(work, due, ref, purpose)
	}
}
