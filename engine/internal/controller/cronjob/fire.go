package cronjob

import (
	"fmt"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubestep/kubestep/engine/internal/api"
	"github.com/kubestep/kubestep/engine/internal/controller/ownership"
	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

const (
	// lateness is how long after a scheduled time the controller wakes for it.
	lateness   = 100 * model.Millisecond
	manyMissed = 100
	clockTime  = "15:04 MST"
)

// keepSchedule starts the latest run that is owed, if it may, and returns when to wake for the next, or 0.
func (r *round) keepSchedule() model.Time {
	now, since := r.w.Now().Stamp(), r.cronJob.CreationTimestamp.Time
	if last := r.status.LastScheduleTime; last != nil {
		since = last.Time
	}
	times, err := timetableOf(r.cronJob)
	if err != nil || times.next(now).IsZero() {
		schedule := r.cronJob.Spec.Schedule
		loop.TellWait(r.w, r.cronJob, schedule, "never", "schedule", schedule)
		events.Warn(r.w, r.cronJob, "InvalidSchedule", "invalid schedule: "+schedule+" : time difference between two schedules is less than 1 second")
		return 0
	}
	if owed := times.latest(since, now); !owed.IsZero() {
		r.catchUp(times, since, owed)
		since = owed
	}
	if !times.next(since).After(now) {
		since = now
	}
	next := times.next(since)
	if r.status.LastScheduleTime == nil && since.Equal(r.cronJob.CreationTimestamp.Time) {
		loop.TellWait(r.w, r.cronJob, next.String(), "notYet", "time", next.Format(clockTime))
	}
	return model.TimeOf(next) + lateness
}

// catchUp deals with the latest of the times since the last run. Any before it are lost.
func (r *round) catchUp(times timetable, since, owed time.Time) {
	now, at := r.w.Now().Stamp(), owed.Format(clockTime)
	if seconds := r.cronJob.Spec.StartingDeadlineSeconds; seconds != nil {
		deadline := api.Seconds(*seconds)
		if cutoff := now.Add(-deadline.Duration()); !owed.After(cutoff) {
			loop.TellWait(r.w, r.cronJob, owed.String(), "tooLate", "time", at, "deadline", sim.Number(deadline))
			return
		} else if cutoff.After(since) {
			since = cutoff
		}
	}
	if times.firesMoreThan(manyMissed, since, now) {
		events.Warn(r.w, r.cronJob, "TooManyMissedTimes", "too many missed start times. Set or decrease .spec.startingDeadlineSeconds or check clock skew")
	}
	name, why := fmt.Sprintf("%s-%d", r.cronJob.Name, owed.Unix()/60), "create"
	if r.job(name) != nil {
		return
	}
	if now.Sub(owed) > time.Second {
		why = "createLate"
	}
	switch policy := r.cronJob.Spec.ConcurrencyPolicy; {
	case len(r.status.Active) == 0:
	case policy == batchv1.ForbidConcurrent:
		loop.TellWait(r.w, r.cronJob, owed.String(), "forbidden", "time", at, "job", r.status.Active[0].Name)
		events.Normal(r.w, r.cronJob, "JobAlreadyActive", "Not starting job because prior execution is running and concurrency policy is Forbid")
		return
	case policy == batchv1.ReplaceConcurrent:
		for _, active := range r.status.Active {
			r.delete(active.Name)
		}
		r.status.Active, why = nil, "replace"
	default:
		why = "overlap"
	}
	if r.create(name, owed); r.refusal == nil {
		r.tell(model.Major, why, "time", at, "job", name)
	}
}

func (r *round) create(name string, owed time.Time) {
	template := r.cronJob.Spec.JobTemplate.DeepCopy()
	job := &batchv1.Job{Spec: template.Spec, ObjectMeta: metav1.ObjectMeta{
		Name: name, Namespace: r.cronJob.Namespace, Labels: template.Labels, Annotations: template.Annotations,
		OwnerReferences: []metav1.OwnerReference{ownership.Reference(r.cronJob)},
	}}
	metav1.SetMetaDataAnnotation(&job.ObjectMeta, batchv1.CronJobScheduledTimestampAnnotation, owed.Format(time.RFC3339))
	if r.refusal = api.Jobs.Create(r.w, job); r.refusal != nil {
		events.Warn(r.w, r.cronJob, "FailedCreate", "Error creating job: "+r.refusal.Error())
		return
	}
	events.Normal(r.w, r.cronJob, "SuccessfulCreate", "Created job "+name)
	r.status.LastScheduleTime = new(metav1.NewTime(owed.UTC()))
	r.status.Active = append(r.status.Active, v1.ObjectReference{
		APIVersion: job.APIVersion, Kind: job.Kind, Namespace: job.Namespace, Name: name, UID: job.UID, ResourceVersion: job.ResourceVersion,
	})
}
