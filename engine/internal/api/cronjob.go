package api

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"
	_ "time/tzdata" // time zones must be known on a host that has no database of them

	"github.com/robfig/cron/v3"
	batchv1 "k8s.io/api/batch/v1"
	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"

	"github.com/kubestep/kubestep/engine/model"
)

var jobTemplatePath = specPath.Child("jobTemplate", "spec")

// CronJobs create Jobs on a schedule.
var CronJobs = define(batchv1.SchemeGroupVersion, "cronjobs", namespaced, rules[*batchv1.CronJob]{
	generations: true,
	defaults: func(job *batchv1.CronJob) {
		setDefault(&job.Spec.ConcurrencyPolicy, batchv1.AllowConcurrent)
		setDefault(&job.Spec.Suspend, new(false))
		setDefault(&job.Spec.SuccessfulJobsHistoryLimit, new(int32(3)))
		setDefault(&job.Spec.FailedJobsHistoryLimit, new(int32(1)))
		defaultJobTemplate(&job.Spec.JobTemplate.Spec)
	},
	validate: validateCronJob,
	warn: whenSpecChanges(func(c *cautions, job *batchv1.CronJob, created bool) {
		if created {
			c.hostname(job.Name, inPodNames)
		}
		c.template(&job.Spec.JobTemplate.Spec.Template, jobTemplatePath.Child("template"))
	}),
	unsimulated: func(job *batchv1.CronJob) []string {
		return unsimulatedInPod(&job.Spec.JobTemplate.Spec.Template.Spec, "spec.jobTemplate.spec.template.spec")
	},
	columns: workloadColumns(func(job *batchv1.CronJob) *v1.PodSpec { return &job.Spec.JobTemplate.Spec.Template.Spec },
		shown("Schedule", func(job *batchv1.CronJob) any { return job.Spec.Schedule }),
		shown("Timezone", func(job *batchv1.CronJob) any { return orNone(ptr.Deref(job.Spec.TimeZone, "")) }),
		shown("Suspend", func(job *batchv1.CronJob) any {
			if *job.Spec.Suspend {
				return "True"
			}
			return "False"
		}),
		shown("Active", func(job *batchv1.CronJob) any { return len(job.Status.Active) }),
		column[*batchv1.CronJob]{name: "Last Schedule", cell: func(job *batchv1.CronJob, now model.Time) any {
			if job.Status.LastScheduleTime == nil {
				return "<none>"
			}
			return age(*job.Status.LastScheduleTime, now)
		}},
		shownWide("Selector", func(job *batchv1.CronJob) any { return metav1.FormatLabelSelector(job.Spec.JobTemplate.Spec.Selector) }),
	),
}, "cj")

func validateCronJob(job *batchv1.CronJob) field.ErrorList {
	// A Job's name is its CronJob's and eleven more characters, and has to fit in a label.
	const longestName = 52
	var p problems
	spec := &job.Spec
	if at := specPath.Child("schedule"); p.require(at, spec.Schedule != "") {
		if err := checkSchedule(spec.Schedule); err != nil {
			p.add(field.Invalid(at, spec.Schedule, err.Error()))
		}
		p.invalidIf(strings.Contains(spec.Schedule, "TZ"), at, spec.Schedule, "cannot use TZ or CRON_TZ in schedule, use timeZone field instead")
	}
	notNegativeIfSet(&p, specPath.Child("startingDeadlineSeconds"), spec.StartingDeadlineSeconds)
	if spec.TimeZone != nil {
		if err := checkTimeZone(*spec.TimeZone); err != nil {
			p.add(field.Invalid(specPath.Child("timeZone"), spec.TimeZone, err.Error()))
		}
	}
	oneOf(&p, specPath.Child("concurrencyPolicy"), spec.ConcurrencyPolicy, batchv1.AllowConcurrent, batchv1.ForbidConcurrent, batchv1.ReplaceConcurrent)
	template := &spec.JobTemplate.Spec
	p.jobSpec(template, jobTemplatePath)
	p.invalidIf(template.Selector != nil, jobTemplatePath.Child("selector"), template.Selector, "`selector` will be auto-generated")
	if isTrue(template.ManualSelector) {
		p.add(field.NotSupported(jobTemplatePath.Child("manualSelector"), true, []string{"nil", "false"}))
	}
	notNegative(&p, specPath.Child("successfulJobsHistoryLimit"), *spec.SuccessfulJobsHistoryLimit)
	notNegative(&p, specPath.Child("failedJobsHistoryLimit"), *spec.FailedJobsHistoryLimit)
	p.invalidIf(len(job.Name) > longestName, field.NewPath("metadata", "name"), job.Name, fmt.Sprintf("must be no more than %d characters", longestName))
	return field.ErrorList(p)
}

func checkSchedule(schedule string) (err error) {
	// The parser panics on a time zone with nothing after it.
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("invalid schedule format: %v", cause)
		}
	}()
	_, err = cron.ParseStandard(schedule)
	return err
}

var zoneNamePart = regexp.MustCompile(`^[\w.+][\w.+-]{0,13}$`)

func checkTimeZone(name string) error {
	if name == "" {
		return errors.New("timeZone must be nil or non-empty string")
	}
	if strings.EqualFold(name, "Local") {
		return errors.New("timeZone must be an explicit time zone as defined in https://www.iana.org/time-zones")
	}
	for part := range strings.SplitSeq(name, "/") {
		if part == "." || part == ".." || !zoneNamePart.MatchString(part) {
			return fmt.Errorf("unknown time zone %s", name)
		}
	}
	_, err := time.LoadLocation(name)
	return err
}
