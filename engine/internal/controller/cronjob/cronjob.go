// Package cronjob is the controller that creates Jobs on a schedule.
// It creates and deletes Jobs, and writes the CronJob's status.
package cronjob

import (
	"cmp"
	"fmt"
	"slices"

	batchv1 "k8s.io/api/batch/v1"
	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/kubestep/kubestep/engine/internal/api"
	"github.com/kubestep/kubestep/engine/internal/controller/workload"
	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

var (
	// Actor is the CronJob controller.
	Actor = sim.Actor{Name: model.CronJobController, Watch: watch, Act: sync, Start: loop.Start}

	loop = workload.Loop[*batchv1.CronJob]{
		Self: model.Actor{Name: model.CronJobController}, Owners: api.CronJobs,
		FirstRetry: workload.UsualFirstRetry, LongestRetry: workload.UsualLongestRetry,
	}
	events = api.Recorder{Component: "cronjob-controller"}
)

func watch(w *sim.World, change model.Change) {
	loop.WatchOwners(w, change)
	if _, _, ok := api.Jobs.Changed(change); ok {
		loop.WatchChild(w, change)
	}
}

// round is one sync's view of a CronJob.
type round struct {
	w       *sim.World
	cronJob *batchv1.CronJob
	status  batchv1.CronJobStatus
	refusal error
}

func sync(w *sim.World, work sim.Work) {
	cronJob := api.CronJobs.Get(w, work.Key)
	if cronJob == nil {
		return
	}
	w.Saw(model.RefOf(cronJob))
	r := &round{w: w, cronJob: cronJob, status: *cronJob.Status.DeepCopy()}
	jobs := api.Jobs.ControlledBy(w, cronJob)
	slices.SortFunc(jobs, func(a, b *batchv1.Job) int { return cmp.Compare(api.Arrival(w, a), api.Arrival(w, b)) })
	r.prune(jobs, batchv1.JobComplete, *cronJob.Spec.SuccessfulJobsHistoryLimit)
	r.prune(jobs, batchv1.JobFailed, *cronJob.Spec.FailedJobsHistoryLimit)
	r.review(jobs)
	var next model.Time
	if cronJob.DeletionTimestamp == nil && !*cronJob.Spec.Suspend {
		next = r.keepSchedule()
	}
	if !equality.Semantic.DeepEqual(r.status, cronJob.Status) {
		r.tell(model.Minor, "status", "active", sim.Number(len(r.status.Active)))
		api.CronJobs.Update(w, cronJob, func(next *batchv1.CronJob) { next.Status = r.status })
	}
	loop.Conclude(w, cronJob, r.refusal)
	loop.Timer(w, cronJob, "schedule", next)
}

func (r *round) tell(weight model.Weight, key string, values ...string) {
	loop.Tell(r.w, weight, r.cronJob, key, values...)
}

// review takes the Jobs that have finished or gone off the active list.
func (r *round) review(jobs []*batchv1.Job) {
	for _, job := range jobs {
		r.w.Saw(model.RefOf(job))
		at := slices.IndexFunc(r.status.Active, func(active v1.ObjectReference) bool { return active.UID == job.UID })
		switch end := workload.JobEnd(job); {
		case end == nil && at < 0:
			events.Warn(r.w, r.cronJob, "UnexpectedJob", "Saw a job that the controller did not create or forgot: "+job.Name)
		case end != nil && at >= 0:
			r.status.Active = slices.Delete(r.status.Active, at, at+1)
			events.Normal(r.w, r.cronJob, "SawCompletedJob", fmt.Sprintf("Saw completed job: %s, condition: %s", job.Name, end.Type))
		}
		if done, last := job.Status.CompletionTime, r.status.LastSuccessfulTime; done != nil && (last == nil || last.Before(done)) {
			r.status.LastSuccessfulTime = done
		}
	}
	r.status.Active = slices.DeleteFunc(r.status.Active, func(active v1.ObjectReference) bool {
		missing := r.job(active.Name) == nil
		if missing {
			events.Normal(r.w, r.cronJob, "MissingJob", "Active job went missing: "+active.Name)
		}
		return missing
	})
}

func (r *round) job(name string) *batchv1.Job {
	return api.Jobs.Get(r.w, api.JoinKey(r.cronJob.Namespace, name))
}

// prune deletes the oldest of the Jobs that ended in one way, beyond the number to keep.
func (r *round) prune(jobs []*batchv1.Job, way batchv1.JobConditionType, keep int32) {
	ended := slices.DeleteFunc(slices.Clone(jobs), func(job *batchv1.Job) bool {
		end := workload.JobEnd(job)
		return end == nil || end.Type != way || job.DeletionTimestamp != nil
	})
	for _, job := range ended[:max(len(ended)-int(keep), 0)] {
		r.tell(model.Major, "prune", "job", job.Name, "condition", string(way), "keep", sim.Number(keep), "found", sim.Number(len(ended)))
		r.delete(job.Name)
		r.status.Active = slices.DeleteFunc(r.status.Active, func(active v1.ObjectReference) bool { return active.UID == job.UID })
	}
}

func (r *round) delete(job string) {
	if api.Jobs.Delete(r.w, api.JoinKey(r.cronJob.Namespace, job), api.Deletion{}) == nil {
		events.Normal(r.w, r.cronJob, "SuccessfulDelete", "Deleted job "+job)
	}
}
