// Package quota is the controller that keeps each ResourceQuota's status true.
// Admission adds to what is used; only this controller takes away.
package quota

import (
	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/kubestep/kubestep/engine/internal/api"
	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

const (
	// gathering lets one recount answer many deletions.
	gathering    = 50 * model.Millisecond
	resyncPeriod = 5 * model.Minute
)

var (
	// Actor is the resource quota controller. Its keys are those of quotas.
	Actor = sim.Actor{Name: model.QuotaController, Watch: watch, Act: recount, Start: start}

	self = model.Actor{Name: model.QuotaController}
)

func watch(w *sim.World, change model.Change) {
	if before, after, ok := api.ResourceQuotas.Changed(change); ok && after != nil {
		if before == nil || !equality.Semantic.DeepEqual(before.Spec, after.Spec) {
			w.Wake(self, api.Key(after))
		}
		// A count that someone else got wrong lasts until the next full round.
		resync(w, api.Key(after))
	}
	if change.Ref.Namespace != "" && mayFree(change) {
		for _, quota := range api.ResourceQuotas.List(w, change.Ref.Namespace) {
			w.WakeIn(self, api.Key(quota), gathering)
		}
	}
}

func mayFree(change model.Change) bool {
	switch before := change.Before.(type) {
	case nil, *v1.Event:
		return false
	case *v1.Pod:
		after, stays := change.After.(*v1.Pod)
		return !stays || api.IsActive(before) != api.IsActive(after) || api.IsTerminal(before) != api.IsTerminal(after) ||
			before.Spec.ActiveDeadlineSeconds == nil && after.Spec.ActiveDeadlineSeconds != nil
	case *v1.Service, *v1.PersistentVolumeClaim:
		return true
	}
	return change.After == nil
}

func resync(w *sim.World, key string) {
	if work := (sim.Work{Actor: self, Key: key, Purpose: "resync"}); w.Armed(work) == nil {
		w.Arm(work, w.NextTick(resyncPeriod))
	}
}

func start(w *sim.World) {
	for key := range api.ResourceQuotas.All(w) {
		w.Wake(self, key)
	}
}

func recount(w *sim.World, work sim.Work) {
	quota := api.ResourceQuotas.Get(w, work.Key)
	if quota == nil {
		return
	}
	status := v1.ResourceQuotaStatus{Hard: quota.Spec.Hard, Used: api.QuotaUsage(w, quota)}
	if !equality.Semantic.DeepEqual(status, quota.Status) {
		if equality.Semantic.DeepEqual(status.Hard, quota.Status.Hard) {
			w.Tell(model.Minor, model.RefOf(quota), "quota.recount", "quota", quota.Name)
		} else {
			w.Tell(model.Major, model.RefOf(quota), "quota.enforce", "quota", quota.Name, "namespace", quota.Namespace)
		}
		api.ResourceQuotas.Update(w, quota, func(next *v1.ResourceQuota) { next.Status = status })
	}
	// Nothing is written when a Pod that is stuck in deletion stops counting.
	for _, pod := range api.Pods.List(w, quota.Namespace) {
		if at, deleted := api.QuotaRelease(pod); deleted && at > w.Now() {
			resync(w, work.Key)
			return
		}
	}
}
