package replicaset

import (
	"cmp"
	"math/bits"
	"slices"
	"strconv"

	appsv1 "k8s.io/api/apps/v1"
	v1 "k8s.io/api/core/v1"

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
	return slices.SortedFunc(slices.Values(pods), func(a, b *v1.Pod) int {
		order := cmp.Or(
			cmp.Compare(workload.Progress(a), workload.Progress(b)),
			cmp.Compare(deletionCost(a), deletionCost(b)),
			cmp.Compare(neighbours[b.Spec.NodeName], neighbours[a.Spec.NodeName]),
		)
		if order == 0 && api.IsReady(a) && api.IsReady(b) && workload.ReadySince(a) != workload.ReadySince(b) {
			return cmp.Or(cmp.Compare(magnitude(workload.ReadySince(a)), magnitude(workload.ReadySince(b))), cmp.Compare(a.UID, b.UID))
		}
		return cmp.Or(
			order,
			cmp.Compare(api.Summarize(b).Restarts, api.Summarize(a).Restarts),
			cmp.Compare(magnitude(model.TimeOf(a.CreationTimestamp.Time)), magnitude(model.TimeOf(b.CreationTimestamp.Time))),
			cmp.Compare(a.UID, b.UID),
		)
	})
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
