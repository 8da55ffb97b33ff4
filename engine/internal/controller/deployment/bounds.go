package deployment

import (
	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// Bounds is the ceiling and the floor that the controller keeps a rollout between.
func Bounds(d *appsv1.Deployment) (ceiling, floor int) { return (&rollout{d: d}).bounds() }

// bounds is the most Pods that a rollout may ask for, and the fewest that it must keep available.
// A percentage of surge rounds up, and one of unavailability rounds down.
func (r *rollout) bounds() (ceiling, floor int) {
	if !isRolling(r.d) {
		return r.wanted(), r.wanted()
	}
	limits := r.d.Spec.Strategy.RollingUpdate
	surge, _ := intstr.GetScaledValueFromIntOrPercent(limits.MaxSurge, r.wanted(), true)
	unavailable, _ := intstr.GetScaledValueFromIntOrPercent(limits.MaxUnavailable, r.wanted(), false)
	if surge == 0 && unavailable == 0 {
		unavailable = 1
	}
	return r.wanted() + surge, max(r.wanted()-unavailable, 0)
}
