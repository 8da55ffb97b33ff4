// Package ttl is the controller that deletes a Job some time after it has finished.
// The Job's Pods are the garbage collector's.
package ttl

import (
	batchv1 "k8s.io/api/batch/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubestep/kubestep/engine/internal/api"
	"github.com/kubestep/kubestep/engine/internal/controller/workload"
	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

var (
	// Actor is the TTL-after-finished controller.
	Actor = sim.Actor{Name: model.TTLController, Watch: watch, Act: expire, Start: loop.Start}

	loop = workload.Loop[*batchv1.Job]{Self: model.Actor{Name: model.TTLController}, Owners: api.Jobs}
)

func expires(job *batchv1.Job) bool {
	return job != nil && job.DeletionTimestamp == nil && job.Spec.TTLSecondsAfterFinished != nil && workload.JobEnd(job) != nil
}

func watch(w *sim.World, change model.Change) {
	if before, after, ok := api.Jobs.Changed(change); ok && (expires(before) || expires(after)) {
		loop.WatchOwners(w, change)
	}
}

func expire(w *sim.World, work sim.Work) {
	job := api.Jobs.Get(w, work.Key)
	if !expires(job) {
		w.CancelKey(loop.Self, work.Key)
		return
	}
	life := api.Seconds(*job.Spec.TTLSecondsAfterFinished)
	if due := model.TimeOf(workload.JobEnd(job).LastTransitionTime.Time) + life; w.Now() < due {
		loop.Timer(w, job, "ttl", due)
		return
	}
	loop.Tell(w, model.Major, job, "delete", "ttl", sim.Number(life))
	_ = api.Jobs.Delete(w, work.Key, api.Deletion{Cascade: metav1.DeletePropagationForeground}) // it was just found
}
