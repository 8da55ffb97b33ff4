package workload

import (
	"maps"
	"reflect"

	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubestep/kubestep/engine/internal/api"
	"github.com/kubestep/kubestep/engine/internal/controller/ownership"
	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

// tally is what a sync found of an owner that had nothing left to do but count. It lasts for as long as its Pods
// only turn ready or unready, and saves a large owner from going through all of them for each.
type tally struct {
	saw   []model.Ref
	ready int32
}

// tallies is by controller and key.
var tallies = sim.NewTable[tally]()

func (l Loop[T]) tallyKey(key string) string { return l.Self.Name + "/" + key }

// Rest notes that owner has exactly the Pods that it wants, and that only its status depends on which are ready.
func (l Loop[T]) Rest(w *sim.World, owner T, pods []*v1.Pod, ready int32) {
	tallies.Set(w, l.tallyKey(api.Key(owner)), tally{FirstRefs(pods), ready})
}

// Resting reports whether owner still is as Rest found it, and if so, how many of its Pods are ready now.
func (l Loop[T]) Resting(w *sim.World, owner T) (ready int32, rests bool) {
	t, rests := tallies.Get(w, l.tallyKey(api.Key(owner)))
	for _, ref := range t.saw {
		w.Saw(ref)
	}
	return t.ready, rests
}

// Rouse has an owner's next sync look at everything.
func (l Loop[T]) Rouse(w *sim.World, key string) { tallies.Delete(w, l.tallyKey(key)) }

// recount follows a Pod that has only turned ready or unready, and reports whether it was such a write.
func (l Loop[T]) recount(w *sim.World, before, after *v1.Pod) bool {
	plain := func(pod *v1.Pod) bool {
		return pod != nil && api.IsActive(pod) && (pod.Status.Phase == v1.PodRunning || !api.IsReady(pod))
	}
	if !plain(before) || !plain(after) || !maps.Equal(before.Labels, after.Labels) || !reflect.DeepEqual(before.OwnerReferences, after.OwnerReferences) {
		return false
	}
	key := ownership.ControllerKey(after, l.Owners.Resource().Kind)
	t, rests := tallies.Get(w, l.tallyKey(key))
	if owner, found := l.Owners.Lookup(w, key); !rests || !found || !metav1.IsControlledBy(after, owner) {
		return false
	}
	if api.IsReady(before) {
		t.ready--
	}
	if api.IsReady(after) {
		t.ready++
	}
	tallies.Set(w, l.tallyKey(key), t)
	w.WakeIn(l.Self, key, max(l.Batch, sim.Hop))
	return true
}

// FirstRefs names as many of some Pods as a step can say that it saw.
func FirstRefs(pods []*v1.Pod) (refs []model.Ref) {
	for _, pod := range pods[:min(len(pods), sim.MostSeen)] {
		refs = append(refs, model.RefOf(pod))
	}
	return refs
}
