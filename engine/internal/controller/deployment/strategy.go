package deployment

import (
	"slices"

	v1 "k8s.io/api/core/v1"

	"github.com/kubestep/kubestep/engine/internal/api"
)

// roll grows the current set up to the ceiling, or else shrinks the old ones down to the floor.
func (r *rollout) roll() {
	ceiling, floor := r.bounds()
	room := max(ceiling-r.sum(size), 0)
	if r.current < 0 {
		r.createCurrent(min(room, r.wanted()))
		return
	}
	current := r.sets[r.current]
	if target := min(size(current)+room, r.wanted()); target != size(current) {
		r.resize(r.current, target, "grow")
		return
	}
	// New Pods that are not available yet do not make up for old ones.
	spare := r.sum(size) - floor - (size(current) - available(current))
	if spare <= 0 {
		return
	}
	for _, i := range r.activeOld() {
		if unhealthy := min(size(r.sets[i])-available(r.sets[i]), spare); unhealthy > 0 {
			r.resize(i, size(r.sets[i])-unhealthy, "dropUnhealthy")
			spare -= unhealthy
		}
	}
	spare = min(spare, r.sum(available)-floor)
	for _, i := range r.activeOld() {
		if cut := min(size(r.sets[i]), spare); cut > 0 {
			r.resize(i, size(r.sets[i])-cut, "shrink")
			spare -= cut
		}
	}
}

// recreate ends every old Pod before it starts a new one.
func (r *rollout) recreate() {
	if old := r.activeOld(); len(old) > 0 {
		for _, i := range old {
			r.resize(i, 0, "recreate")
		}
		return
	}
	for i, set := range r.sets {
		if i != r.current && slices.ContainsFunc(api.Pods.ControlledBy(r.w, set), func(pod *v1.Pod) bool { return !api.IsTerminal(pod) }) {
			return
		}
	}
	if r.current < 0 {
		r.createCurrent(r.wanted())
	} else {
		r.resize(r.current, r.wanted(), "scale")
	}
}
