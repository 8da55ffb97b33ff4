package replicaset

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

// readyCounts holds, for a ReplicaSet whose Pods have only turned ready or unready since it last counted them,
// how many are ready. It saves a large set from counting again for each of them.
var readyCounts = sim.NewTable[int32]()

func watch(w *sim.World, change model.Change) {
	if before, after, ok := api.ReplicaSets.Changed(change); ok {
		if after == nil {
			w.CancelKey(self, api.KeyOf(change.Ref))
		}
		if before == nil || after == nil || before.Generation != after.Generation ||
			w.Acting() != self && !reflect.DeepEqual(before.Status, after.Status) {
			recount(w, api.KeyOf(change.Ref))
		}
		return
	}
	before, after, ok := api.Pods.Changed(change)
	switch {
	case !ok:
	case before == nil || after == nil || !sameStanding(before, after):
		noteFailure(w, before, after)
		concern(w, before)
		concern(w, after)
	case api.IsReady(before) != api.IsReady(after) && api.IsActive(after):
		key := ownership.ControllerKey(after, kind)
		if set := api.ReplicaSets.Get(w, key); set == nil || !metav1.IsControlledBy(after, set) {
			return
		}
		if ready, counted := readyCounts.Get(w, key); counted && api.IsReady(after) {
			readyCounts.Set(w, key, ready+1)
		} else {
			readyCounts.Delete(w, key)
		}
		w.Wake(self, key)
	}
}

func sameStanding(before, after *v1.Pod) bool {
	return api.IsActive(before) == api.IsActive(after) && maps.Equal(before.Labels, after.Labels) &&
		reflect.DeepEqual(metav1.GetControllerOfNoCopy(before), metav1.GetControllerOfNoCopy(after))
}

// concern queues the ReplicaSet that counts a Pod, or those that would adopt it.
func concern(w *sim.World, pod *v1.Pod) {
	if pod == nil || !api.IsActive(pod) {
		return
	}
	if key := ownership.ControllerKey(pod, kind); key != "" {
		recount(w, key)
		return
	}
	for _, set := range api.ReplicaSets.List(w, pod.Namespace) {
		if ownership.WouldAdopt(set.Spec.Selector, pod) {
			recount(w, api.Key(set))
		}
	}
}

func recount(w *sim.World, key string) {
	readyCounts.Delete(w, key)
	w.Wake(self, key)
}

func start(w *sim.World) {
	for _, set := range api.ReplicaSets.List(w, "") {
		recount(w, api.Key(set))
	}
}
