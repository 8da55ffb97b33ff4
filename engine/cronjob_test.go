package engine_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	batchv1 "k8s.io/api/batch/v1"

	"github.com/kubestep/kubestep/engine/model"
)

// runs lists each Job that was created, as "scheduled time@time of creation".
func (s *story) runs() (runs []string) {
	for _, step := range s.Steps() {
		for _, change := range step.Changes {
			if job, ok := change.After.(*batchv1.Job); ok && change.Before == nil {
				runs = append(runs, job.Annotations[batchv1.CronJobScheduledTimestampAnnotation][11:16]+"@"+job.CreationTimestamp.Format("15:04"))
			}
		}
	}
	return runs
}

func (s *story) cronStatus() batchv1.CronJobStatus {
	return listOf[*batchv1.CronJob](s.Cluster(), "CronJob")[0].Status
}

func TestACronJobRunsOnScheduleAndKeepsSomeHistory(t *testing.T) {
	s := running(t, cronJobOf("*/5 * * * *", "", "true"))
	s.runTo(21 * minute)
	assert.Equal(t, []string{"09:05@09:05", "09:10@09:10", "09:15@09:15", "09:20@09:20"}, s.runs())
	assert.Equal(t, []string{"tick-29454310", "tick-29454315", "tick-29454320"}, s.namesOf("Job"))
	assert.Len(t, s.pods(), 3)
	assert.Subset(t, s.events("tick"), []string{
		"SuccessfulCreate: Created job tick-29454305", "SawCompletedJob: Saw completed job: tick-29454305, condition: Complete",
		"SuccessfulDelete: Deleted job tick-29454305",
	})
	assert.Equal(t, 20*minute, model.TimeOf(s.cronStatus().LastScheduleTime.Time))
	assert.True(t, s.cronStatus().LastScheduleTime.Before(s.cronStatus().LastSuccessfulTime))
	assert.Empty(t, s.cronStatus().Active)

	s = running(t, cronJobOf("*/5 * * * *", "", "false"))
	s.runTo(21 * minute)
	assert.Equal(t, []string{"tick-29454320"}, s.namesOf("Job"))
}

func TestSevenMinutesOfWorkEveryFive(t *testing.T) {
	for spec, want := range map[string]struct {
		runs   []string
		active int
	}{
		"":                            {[]string{"09:05@09:05", "09:10@09:10", "09:15@09:15"}, 2},
		"concurrencyPolicy: Replace,": {[]string{"09:05@09:05", "09:10@09:10", "09:15@09:15"}, 1},
		"concurrencyPolicy: Forbid,":  {[]string{"09:05@09:05", "09:10@09:12"}, 1},
		"concurrencyPolicy: Forbid, startingDeadlineSeconds: 60,": {[]string{"09:05@09:05", "09:15@09:15"}, 1},
	} {
		s := running(t, cronJobOf("*/5 * * * *", spec, "sleep 420"))
		s.runTo(16 * minute)
		assert.Equal(t, want.runs, s.runs(), spec)
		assert.Len(t, s.cronStatus().Active, want.active, spec)
		assert.Equal(t, want.active, s.rows()["1/1 Running 0"], spec)
	}
}

func TestOnlyTheLatestMissedRunIsMadeUp(t *testing.T) {
	for spec, want := range map[string][]string{"": {"11:00@11:00"}, "startingDeadlineSeconds: 20,": nil} {
		s := running(t, cronJobOf("* * * * *", spec, "true"))
		s.fault("stop", "component/cronjob")
		s.runTo(2*model.Hour + 30*second)
		s.cure("stop", "component/cronjob")
		s.run(10 * second)
		assert.Equal(t, want, s.runs(), spec)
		if want != nil {
			assert.Contains(t, s.events("tick")[0], "TooManyMissedTimes")
		}
	}
}

func TestAResumedCronJobCatchesUp(t *testing.T) {
	s := running(t, cronJobOf("*/5 * * * *", "suspend: true,", "true"))
	s.runTo(17 * minute)
	s.patch("cronjob/tick", "{spec: {suspend: false}}")
	s.runTo(21 * minute)
	assert.Equal(t, []string{"09:15@09:17", "09:20@09:20"}, s.runs())
}

func TestAheadSeesTheTimersOfCronJobsAndFinishedJobs(t *testing.T) {
	for manifest, want := range map[string]string{
		cronJobOf("*/5 * * * *", "", "true"):                    "cronjob.prune",
		jobOf("ttlSecondsAfterFinished: 900,", "Never", "true"): "ttl-after-finished.delete",
	} {
		s := newStory(t)
		s.do(applying(manifest))
		for s.lastSaid() != want {
			next := s.Ahead()
			require.NotNil(t, next, "after %s", s.lastSaid())
			s.Seek(next.At)
		}
	}
}

func TestSchedulesOfOtherForms(t *testing.T) {
	for manifest, want := range map[string][]string{
		cronJobOf("30 17 * * *", "timeZone: Asia/Shanghai,", "true"): {"17:30@09:30"},
		cronJobOf("@every 25m", "", "true"):                          {"09:25@09:25", "09:50@09:50"},
		cronJobOf("@hourly", "", "true"):                             {"10:00@10:00"},
		cronJobOf("0 0 30 2 *", "", "true"):                          nil,
	} {
		s := running(t, manifest)
		s.run(model.Hour)
		assert.Equal(t, want, s.runs(), manifest)
	}
}
