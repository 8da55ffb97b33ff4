package daemonset

import (
	appsv1 "k8s.io/api/apps/v1"
	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/kubestep/kubestep/engine/internal/sim"
)

// limits is how many nodes may be without an available Pod in a rolling update, or else have two. Percentages round up.
func (f *fleet) limits() (unavailable, surge int) {
	strategy := f.set.Spec.UpdateStrategy
	if strategy.Type != appsv1.RollingUpdateDaemonSetStrategyType {
		return 0, 0
	}
	unavailable, _ = intstr.GetScaledValueFromIntOrPercent(strategy.RollingUpdate.MaxUnavailable, f.wanted, true)
	surge, _ = intstr.GetScaledValueFromIntOrPercent(strategy.RollingUpdate.MaxSurge, f.wanted, true)
	return max(unavailable, 1), surge
}

// versions picks out a node's outdated and updated Pod, of those that are not being deleted.
func (f *fleet) versions(s slot) (old, updated *v1.Pod) {
	for _, pod := range s.pods {
		switch {
		case pod.DeletionTimestamp != nil:
		case f.isUpdated(pod):
			updated = pod
		default:
			old = pod
		}
	}
	return old, updated
}

func (f *fleet) roll() {
	if unavailable, surge := f.limits(); surge > 0 {
		f.surge(surge)
	} else {
		f.replace(unavailable)
	}
}

// replace deletes outdated Pods: any that is not available, and others while the limit leaves room.
func (f *fleet) replace(limit int) {
	var serving []*v1.Pod
	down := 0
	for _, s := range f.slots {
		switch old, updated := f.versions(s); {
		case !s.wanted() && len(s.pods) == 0:
		case old == nil && updated != nil && f.isAvailable(updated):
		case old == nil || updated != nil:
			down++
		case f.isAvailable(old):
			serving = append(serving, old)
		default:
			down++
			f.delete(old, "updateUnavailable")
		}
	}
	for _, old := range serving[:max(min(len(serving), limit-down), 0)] {
		f.delete(old, "update", "down", sim.Number(down), "limit", sim.Number(limit))
	}
}

// surge starts an updated Pod beside an outdated one, which goes once the other is available.
func (f *fleet) surge(room int) {
	var urgent, serving []string
	for _, s := range f.slots {
		switch old, updated := f.versions(s); {
		case old == nil:
		case updated != nil && !f.isAvailable(old):
			f.delete(old, "updateUnavailable")
		case updated != nil && f.isAvailable(updated):
			f.delete(old, "relieved")
		case updated != nil:
			room--
		case !s.wanted():
			f.delete(old, "tainted", "taint", s.taint)
		case f.isAvailable(old):
			serving = append(serving, s.node)
		default:
			urgent = append(urgent, s.node)
		}
	}
	f.create(append(urgent, serving[:max(min(len(serving), room), 0)]...), "surge")
}
