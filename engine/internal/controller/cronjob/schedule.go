package cronjob

import (
	"time"

	"github.com/robfig/cron/v3"
	batchv1 "k8s.io/api/batch/v1"
	"k8s.io/utils/ptr"
)

// timetable is a CronJob's schedule in its time zone.
type timetable struct {
	schedule cron.Schedule
	zone     *time.Location
}

func timetableOf(cronJob *batchv1.CronJob) (timetable, error) {
	zone, err := time.LoadLocation(ptr.Deref(cronJob.Spec.TimeZone, "UTC"))
	if err != nil {
		return timetable{}, err
	}
	schedule, err := cron.ParseStandard(cronJob.Spec.Schedule)
	return timetable{schedule, zone}, err
}

// next is the first time after the given one. It is zero if there is none, as for the 30th of February.
func (t timetable) next(after time.Time) time.Time { return t.schedule.Next(after.In(t.zone)) }

func (t timetable) firesBetween(after, until time.Time) bool {
	next := t.next(after)
	return !next.IsZero() && !next.After(until)
}

// latest is the last time after since and not after now, or zero. It does not visit those before, of which there may be millions.
func (t timetable) latest(since, now time.Time) time.Time {
	if !t.firesBetween(since, now) {
		return time.Time{}
	}
	if every, isInterval := t.schedule.(cron.ConstantDelaySchedule); isInterval {
		return since.Add(now.Sub(since).Truncate(every.Delay)).In(t.zone)
	}
	for beyond := now; beyond.Sub(since) > time.Second; {
		if middle := since.Add(beyond.Sub(since) / 2); t.firesBetween(middle, now) {
			since = middle
		} else {
			beyond = middle
		}
	}
	return t.next(since)
}

// firesMoreThan reports whether more than count times fall after since and not after now.
func (t timetable) firesMoreThan(count int, since, now time.Time) bool {
	for range count + 1 {
		if !t.firesBetween(since, now) {
			return false
		}
		since = t.next(since)
	}
	return true
}
