package replicaset

import (
	"cmp"
	"math/bits"
	"slices"
	"strconv"

	appsv1 "k8s.io/api/apps/v1"
	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kubestep/kubestep/engine/internal/api"
	"github.com/kubestep/kubestep/engine/internal/controller/ownership"
	"github.com/kubestep/kubestep/engine/internal/controller/workload"
	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

// leastNeeded orders Pods for a scale-down: first those that have come least far, then the cheap ones,
// those that share a node with their like, and the young ones.
func leastNeeded(w *sim.World, set *appsv1.ReplicaSet, pods []*v1.Pod) []*v1.Pod {
	neighbours := relatedPodsByNode(w, set)
	// Ages are compared by their order of magnitude, and the UID decides among the alike.
	magnitude := func(since model.Time) int { return bits.Len64(uint64((w.Now() - since).Duration())) }
	standings := make([]*standing, len(pods))
	for i, pod := range pods {
		standings[i] = &standing{
			pod: pod, progress: workload.Progress(pod), cost: deletionCost(pod), neighbours: neighbours[pod.Spec.NodeName],
			ready: api.IsReady(pod), readySince: workload.ReadySince(pod), restarts: api.Summarize(pod).Restarts,
			age: magnitude(model.TimeOf(pod.CreationTimestamp.Time)), uid: pod.UID,
		}
	}
	slices.SortFunc(standings, func(a, b *standing) int {
		if order := cmp.Or(cmp.Compare(a.progress, b.progress), cmp.Compare(a.cost, b.cost), cmp.Compare(b.neighbours, a.neighbours)); order != 0 {
			return order
		}
		order := cmp.Or(cmp.Compare(b.restarts, a.restarts), cmp.Compare(a.age, b.age))
		if a.ready && b.ready && a.readySince != b.readySince {
			order = cmp.Compare(magnitude(a.readySince), magnitude(b.readySince))
		}
		return cmp.Or(order, cmp.Compare(a.uid, b.uid))
	})
	ordered := make([]*v1.Pod, len(pods))
	for i, s := range standings {
		ordered[i] = s.pod
	}
	return ordered
}

// standing is what a Pod is judged by, worked out once and not for each comparison.
type standing struct {
	pod                                       *v1.Pod
	progress, cost, neighbours, restarts, age int
	ready                                     bool
	readySince                                model.Time
	uid                                       types.UID
}

func deletionCost(pod *v1.Pod) int {
	cost, _ := strconv.Atoi(pod.Annotations[v1.PodDeletionCost])
	return cost
}

// relatedPodsByNode counts the Pods of all the ReplicaSets of set's Deployment.
func relatedPodsByNode(w *sim.World, set *appsv1.ReplicaSet) map[string]int {
	counts := map[string]int{}
	deployment := api.Deployments.Get(w, ownership.ControllerKey(set, "Deployment"))
	if deployment == nil {
		return counts
	}
	for _, sibling := range api.ReplicaSets.ControlledBy(w, deployment) {
		for _, pod := range (api.ActivePods{}).ControlledBy(w, sibling) {
			counts[pod.Spec.NodeName]++
		}
	}
	return counts
}
