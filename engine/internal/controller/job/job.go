// Package job is the controller that runs Pods until enough of them have succeeded, or too many have failed.
// It creates and deletes the Job's Pods, takes their tracking finalizers off, and writes the Job's status.
package job

import (
	"reflect"
	"slices"
	"strings"

	batchv1 "k8s.io/api/batch/v1"
	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubestep/kubestep/engine/internal/api"
	"github.com/kubestep/kubestep/engine/internal/controller/ownership"
	"github.com/kubestep/kubestep/engine/internal/controller/workload"
	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

var (
	// Actor is the Job controller.
	Actor = sim.Actor{Name: model.JobController, Watch: watch, Act: act, Start: start}

	loop = workload.Loop[*batchv1.Job]{
		Self: model.Actor{Name: model.JobController}, Owners: api.Jobs,
		Selector: func(job *batchv1.Job) *metav1.LabelSelector { return job.Spec.Selector },
		Batch:    model.Second, FirstRetry: model.Second, LongestRetry: model.Minute,
	}
	events = api.Recorder{Component: "job-controller"}
)

func watch(w *sim.World, change model.Change) {
	loop.WatchOwners(w, change)
	if before, after, ok := api.Jobs.Changed(change); ok && before != nil && (after == nil || workload.JobEnd(after) != nil) {
		backoffs.Delete(w, string(before.UID))
		for _, pod := range api.Pods.ControlledBy(w, before) {
			noteStray(w, pod)
		}
	}
	if _, after, ok := api.Pods.Changed(change); ok {
		loop.WatchChild(w, change)
		noteStray(w, after)
	}
}

func start(w *sim.World) {
	loop.Start(w)
	for _, pod := range api.Pods.All(w) {
		noteStray(w, pod)
	}
}

func act(w *sim.World, work sim.Work) {
	if key, isPod := strings.CutPrefix(work.Key, strayPrefix); isPod {
		releaseStray(w, api.Pods.Get(w, key))
	} else if job := api.Jobs.Get(w, work.Key); job != nil && isOurs(job) && workload.JobEnd(job) == nil {
		sync(w, job)
	}
}

func isOurs(job *batchv1.Job) bool {
	return job.Spec.ManagedBy == nil || *job.Spec.ManagedBy == batchv1.JobControllerName
}

// run is one sync's view of a Job.
type run struct {
	w   *sim.World
	job *batchv1.Job
	// status is the one being worked out. Its counts take in the Pods that have newly ended.
	status batchv1.JobStatus
	// active are the Pods that have not ended and are not being deleted, and terminating those that are being deleted.
	active, terminating []*v1.Pod
	// counted are the Pods whose end this sync takes into the status.
	counted           []*v1.Pod
	uncounted         batchv1.UncountedTerminatedPods
	completed, failed indexes
	backoff           backoff
	// fatal is the message of a rule of the Pod failure policy that fails the Job.
	fatal string
	// resume is when a back-off lets the next Pod be created, or 0, and wait is its whole length.
	resume, wait model.Time
	refusal      error
}

func sync(w *sim.World, job *batchv1.Job) {
	w.Saw(model.RefOf(job))
	r := &run{w: w, job: job, status: job.Status, backoff: backoffs.At(w, string(job.UID))}
	if r.status.StartTime == nil && !*job.Spec.Suspend {
		r.status.StartTime = new(api.Now(w))
	}
	r.survey(ownership.Claim(w, trackedPods{api.Pods}, job, job.Spec.Selector))
	verdict := r.judge()
	switch {
	case verdict != nil:
		r.stop(verdict)
	case job.DeletionTimestamp == nil:
		if *job.Spec.Suspend && !r.wasSuspended() {
			r.tell(model.Major, "suspended")
		}
		r.manage()
		r.noteSuspension()
	default:
		r.counted = slices.Concat(r.counted, r.active, r.terminating)
	}
	backoffs.Set(w, string(job.UID), r.backoff)
	r.writeStatus(verdict)
	loop.Conclude(w, job, r.refusal)
	loop.Timer(w, job, "pod-backoff", r.resume)
	if verdict != nil {
		loop.Timer(w, job, "deadline", 0)
	} else {
		loop.Timer(w, job, "deadline", r.deadline())
	}
}

func (r *run) values(more ...string) []string {
	return append(more, "wanted", sim.Number(r.completions()), "succeeded", sim.Number(r.status.Succeeded), "failed", sim.Number(r.status.Failed))
}

func (r *run) tell(weight model.Weight, key string, values ...string) {
	loop.Tell(r.w, weight, r.job, key, r.values(values...)...)
}

// orWorkers picks the wording of a reason for a work queue, which has no count of completions to speak of.
func (r *run) orWorkers(key string) string {
	if r.job.Spec.Completions == nil {
		return key + "Workers"
	}
	return key
}

// completions is how many Pods have to succeed.
func (r *run) completions() int {
	if r.job.Spec.Completions == nil {
		return 1
	}
	return int(*r.job.Spec.Completions)
}

func (r *run) wasSuspended() bool {
	return workload.JobCondition(&r.status, batchv1.JobSuspended) != nil
}

// noteSuspension keeps the Suspended condition. Resuming restarts the deadline, but in 1.34 only after the old one has been judged.
func (r *run) noteSuspension() {
	switch suspended := r.wasSuspended(); {
	case *r.job.Spec.Suspend && !suspended:
		r.setCondition(batchv1.JobSuspended, v1.ConditionTrue, "JobSuspended", "Job suspended")
		events.Normal(r.w, r.job, "Suspended", "Job suspended")
	case !*r.job.Spec.Suspend && suspended:
		r.setCondition(batchv1.JobSuspended, v1.ConditionFalse, "JobResumed", "Job resumed")
		events.Normal(r.w, r.job, "Resumed", "Job resumed")
		r.status.StartTime = new(api.Now(r.w))
	}
}

func (r *run) setCondition(conditionType batchv1.JobConditionType, status v1.ConditionStatus, reason, message string) {
	now := api.Now(r.w)
	r.status.Conditions = slices.DeleteFunc(slices.Clone(r.status.Conditions), func(c batchv1.JobCondition) bool { return c.Type == conditionType })
	r.status.Conditions = append(r.status.Conditions, batchv1.JobCondition{
		Type: conditionType, Status: status, Reason: reason, Message: message, LastProbeTime: now, LastTransitionTime: now,
	})
}

// writeStatus counts a Pod in three writes, so that none can be lost or counted twice:
// its UID is noted, its finalizer is removed, and the note becomes a number.
func (r *run) writeStatus(verdict *batchv1.JobCondition) {
	ready := 0
	for _, pod := range r.active {
		if api.IsReady(pod) {
			ready++
		}
	}
	r.status.Active, r.status.Ready, r.status.Terminating = int32(len(r.active)), new(int32(ready)), new(int32(len(r.terminating)))
	r.status.UncountedTerminatedPods = &batchv1.UncountedTerminatedPods{}
	noted := r.status
	noted.UncountedTerminatedPods = new(r.uncounted)
	noted.Succeeded -= int32(len(r.uncounted.Succeeded))
	noted.Failed -= int32(len(r.uncounted.Failed))
	r.write(noted)
	for _, pod := range r.counted {
		if untrack(r.w, pod) {
			r.tell(model.Minor, "status")
		}
	}
	if verdict != nil && len(r.terminating) == 0 {
		r.finish(verdict)
	}
	r.write(r.status)
}

func (r *run) write(status batchv1.JobStatus) {
	if !reflect.DeepEqual(status, r.job.Status) {
		r.tell(model.Minor, "status")
		r.job = api.Jobs.Update(r.w, r.job, func(next *batchv1.Job) { next.Status = status })
	}
}
