package statefulset

import (
	"maps"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	v1 "k8s.io/api/core/v1"

	"github.com/kubestep/kubestep/engine/internal/api"
	"github.com/kubestep/kubestep/engine/internal/controller/workload"
	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

// advance fills the ordinals from the lowest, then empties the surplus ones from the highest, and only then updates.
func (r *roster) advance(pods []*v1.Pod) {
	for _, pod := range pods {
		relabelled, reowned := r.restoreIdentity(pod), r.applyRetention(pod)
		if relabelled || reowned && r.wants(r.ordinalOf(pod)) {
			r.announce("SuccessfulUpdate", "update", pod.Name)
		}
	}
	if r.fill() && r.shrink() && r.rolls() {
		r.roll()
	}
}

func (r *roster) inOrder() bool {
	return r.set.Spec.PodManagementPolicy != appsv1.ParallelPodManagement
}

func (r *roster) rolls() bool {
	return r.set.Spec.UpdateStrategy.Type == appsv1.RollingUpdateStatefulSetStrategyType
}

// fill gives each wanted ordinal its Pod, and reports whether the sync may go on.
func (r *roster) fill() bool {
	var created []string
	ordinal := r.first
	for ; ordinal < r.end && r.refusal == nil && len(created) < workload.Burst; ordinal++ {
		pod := r.pods[ordinal]
		if pod != nil {
			r.tend(pod, ordinal)
		} else if r.create(ordinal) {
			created = append(created, r.podName(ordinal))
		}
		if r.inOrder() && !r.isHealthy(pod) {
			break
		}
	}
	switch {
	case len(created) > 1:
		r.tell(model.Major, "createAll", "count", sim.Number(len(created)))
	case len(created) == 1 && len(r.set.Spec.VolumeClaimTemplates) > 0:
		r.tell(model.Major, "createWithClaim", "pod", created[0], "claim", claimName(&r.set.Spec.VolumeClaimTemplates[0], created[0]))
	case len(created) == 1:
		r.tell(model.Major, "create", "pod", created[0])
	}
	return ordinal == r.end && r.refusal == nil
}

// tend looks after the Pod of a wanted ordinal.
func (r *roster) tend(pod *v1.Pod, ordinal int) {
	switch {
	case pod.DeletionTimestamp != nil:
		r.tellWait(pod, "waitGone")
	case api.IsTerminal(pod):
		r.tell(model.Major, "ended", "pod", pod.Name)
		r.delete(pod)
	default:
		if pod.Status.Phase == v1.PodPending {
			r.refusal = r.createClaims(pod.Name)
		}
		if r.inOrder() && !r.isHealthy(pod) && r.hasWorkAfter(ordinal) {
			r.tellWait(pod, "waitReady")
		}
	}
}

// hasWorkAfter reports whether anything is held up by an ordinal: a Pod to create or to remove, or an update.
func (r *roster) hasWorkAfter(ordinal int) bool {
	return ordinal+1 < r.end && r.pods[ordinal+1] == nil || len(r.pods) > r.end-r.first || r.rolls() && r.nextOutdated() != nil
}

func (r *roster) tellWait(pod *v1.Pod, key string) {
	loop.TellWait(r.w, r.set, string(pod.UID)+r.update, key, r.values("pod", pod.Name)...)
}

// shrink deletes the Pods of ordinals that are not wanted, and reports whether the sync may go on.
func (r *roster) shrink() bool {
	surplus := slices.DeleteFunc(slices.Sorted(maps.Keys(r.pods)), r.wants)
	firstUnhealthy := slices.IndexFunc(surplus, func(ordinal int) bool { return !r.isHealthy(r.pods[ordinal]) })
	for i, ordinal := range slices.Backward(surplus) {
		switch pod := r.pods[ordinal]; {
		case pod.DeletionTimestamp != nil:
		case !r.inOrder():
			r.tell(model.Major, "deleteAll", "pod", pod.Name)
			r.delete(pod)
		case r.isAvailable(pod) || i == firstUnhealthy:
			r.tell(model.Major, "delete", "pod", pod.Name)
			r.delete(pod)
		default:
			r.tellWait(pod, "waitReady")
		}
		if r.inOrder() {
			return false
		}
	}
	return true
}

// partition is the lowest ordinal that a rolling update reaches.
func (r *roster) partition() int {
	if rolling := r.set.Spec.UpdateStrategy.RollingUpdate; rolling != nil {
		return r.first + int(*rolling.Partition)
	}
	return r.first
}

// nextOutdated is the Pod of the highest ordinal that a rolling update has yet to replace, or nil.
func (r *roster) nextOutdated() *v1.Pod {
	highest := -1
	for ordinal, pod := range r.pods {
		if ordinal >= r.partition() && ordinal < r.end && revisionOf(pod) != r.update && pod.DeletionTimestamp == nil {
			highest = max(highest, ordinal)
		}
	}
	return r.pods[highest]
}

// roll deletes the highest outdated Pod once all above it are well. Filling the gap brings the new revision.
func (r *roster) roll() {
	outdated := r.nextOutdated()
	if outdated == nil {
		return
	}
	for ordinal := r.ordinalOf(outdated) + 1; ordinal < r.end; ordinal++ {
		if !r.isHealthy(r.pods[ordinal]) {
			return
		}
	}
	if !api.IsTerminal(outdated) {
		r.tell(model.Major, "update", "pod", outdated.Name, "revision", sim.Number(r.history.Latest.Revision))
		r.delete(outdated)
	}
}
