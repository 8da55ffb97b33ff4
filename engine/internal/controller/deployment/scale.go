package deployment

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"

	appsv1 "k8s.io/api/apps/v1"

	"github.com/kubestep/kubestep/engine/internal/api"
	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

// Each ReplicaSet remembers the Deployment's size and ceiling as they were when it was last resized.
const (
	desiredAnnotation = "deployment.kubernetes.io/desired-replicas"
	ceilingAnnotation = "deployment.kubernetes.io/max-replicas"
)

func (r *rollout) wasRescaled() bool {
	return slices.ContainsFunc(r.active(), func(i int) bool {
		desired, err := strconv.Atoi(r.sets[i].Annotations[desiredAnnotation])
		return err == nil && desired != r.wanted()
	})
}

// rescale follows a change of replicas without moving a rollout on.
func (r *rollout) rescale() {
	active := r.active()
	switch {
	case len(active) == 1:
		r.resize(active[0], r.wanted(), "scale")
	case len(active) == 0 && r.current >= 0:
		r.resize(r.current, r.wanted(), "scale")
	case len(active) == 0 && len(r.sets) > 0:
		r.resize(len(r.sets)-1, r.wanted(), "scale")
	case r.current >= 0 && size(r.sets[r.current]) == r.wanted() && available(r.sets[r.current]) == r.wanted() &&
		r.sets[r.current].Annotations[desiredAnnotation] == sim.Number(r.wanted()):
		// The current set has all that is wanted, so even a paused rollout has no use for the old ones.
		for _, i := range r.activeOld() {
			r.resize(i, 0, "shrink")
		}
	case len(active) > 1 && isRolling(r.d):
		r.scaleInProportion(active)
	}
}

// scaleInProportion shares the change among the sets of an unfinished rollout by their sizes.
// What rounding leaves goes to the largest.
func (r *rollout) scaleInProportion(active []int) {
	ceiling, _ := r.bounds()
	if r.wanted() == 0 {
		ceiling = 0
	}
	left := ceiling - r.sum(size)
	if left > 0 {
		slices.Reverse(active) // among equals, the newer set grows first and the older shrinks first
	}
	slices.SortStableFunc(active, func(a, b int) int { return cmp.Compare(size(r.sets[b]), size(r.sets[a])) })
	targets := make([]int, len(active))
	for n, i := range active {
		oldCeiling, _ := strconv.Atoi(r.sets[i].Annotations[ceilingAnnotation])
		share := int(math.Round(float64(size(r.sets[i]))*float64(ceiling)/float64(cmp.Or(oldCeiling, r.sum(size))))) - size(r.sets[i])
		switch {
		case left > 0:
			share = min(share, left)
		case left < 0:
			share = max(share, left)
		default:
			share = 0
		}
		targets[n], left = size(r.sets[i])+share, left-share
	}
	targets[0] = max(targets[0]+left, 0)
	for n, i := range active {
		r.resize(i, targets[n], "scaleInProportion")
	}
}

func (r *rollout) sizeAnnotations() map[string]string {
	ceiling, _ := r.bounds()
	return map[string]string{desiredAnnotation: sim.Number(r.wanted()), ceilingAnnotation: sim.Number(ceiling)}
}

func (r *rollout) resize(i, target int, why string) {
	set := r.sets[i]
	annotations := merged(set.Annotations, r.sizeAnnotations())
	if target == size(set) && maps.Equal(annotations, set.Annotations) {
		return
	}
	if target != size(set) {
		if why == "grow" && len(r.activeOld()) == 0 {
			why = "scale"
		}
		ceiling, floor := r.bounds()
		r.tell(model.Major, why, "set", set.Name, "from", sim.Number(size(set)), "to", sim.Number(target),
			"ceiling", sim.Number(ceiling), "floor", sim.Number(floor), "available", sim.Number(r.sum(available)))
		r.announceScale(set.Name, size(set), target)
	}
	r.tell(model.Minor, "annotate", "set", set.Name)
	r.sets[i] = api.ReplicaSets.Update(r.w, set, func(next *appsv1.ReplicaSet) {
		if next.Annotations = annotations; target != size(set) {
			next.Spec.Replicas = new(int32(min(target, math.MaxInt32)))
			next.Generation++
		}
	})
}

func (r *rollout) announceScale(name string, from, to int) {
	direction := "up"
	if to < from {
		direction = "down"
	}
	events.Normal(r.w, r.d, "ScalingReplicaSet", fmt.Sprintf("Scaled %s replica set %s from %d to %d", direction, name, from, to))
}

// merged returns a new map in which later maps override earlier ones.
func merged(layers ...map[string]string) map[string]string {
	all := map[string]string{}
	for _, layer := range layers {
		maps.Copy(all, layer)
	}
	return all
}
