package api

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"

	batchv1 "k8s.io/api/batch/v1"
	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/duration"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

// Jobs run Pods until enough of them have succeeded.
var Jobs = define(batchv1.SchemeGroupVersion, "jobs", namespaced, rules[*batchv1.Job]{
	generations:    true,
	defaults:       defaultJob,
	prepare:        prepareJob,
	validate:       validateJob,
	validateUpdate: validateJobUpdate,
	validateStatus: func(job, _ *batchv1.Job) field.ErrorList {
		var p problems
		p.counters(counter{"active", job.Status.Active}, counter{"succeeded", job.Status.Succeeded}, counter{"failed", job.Status.Failed})
		notNegativeIfSet(&p, statusPath.Child("ready"), job.Status.Ready)
		notNegativeIfSet(&p, statusPath.Child("terminating"), job.Status.Terminating)
		return field.ErrorList(p)
	},
	warn: whenSpecChanges(func(c *cautions, job *batchv1.Job, created bool) {
		if created {
			c.hostname(job.Name, inPodNames)
		}
		c.template(&job.Spec.Template, templatePath)
	}),
	fields: func(job *batchv1.Job) fields.Set {
		return fields.Set{"status.successful": strconv.Itoa(int(job.Status.Succeeded))}
	},
	unsimulated: func(job *batchv1.Job) []string {
		return unsimulatedInPod(&job.Spec.Template.Spec, "spec.template.spec")
	},
	columns: workloadColumns(func(job *batchv1.Job) *v1.PodSpec { return &job.Spec.Template.Spec },
		shown("Status", jobStatusWord),
		shown("Completions", jobCompletions),
		column[*batchv1.Job]{name: "Duration", cell: jobDuration},
		shownWide("Selector", func(job *batchv1.Job) any { return metav1.FormatLabelSelector(job.Spec.Selector) }),
	),
})

func defaultJob(job *batchv1.Job) {
	spec := &job.Spec
	if spec.Parallelism == nil {
		setDefault(&spec.Completions, new(int32(1)))
		spec.Parallelism = new(int32(1))
	}
	if spec.BackoffLimitPerIndex != nil {
		setDefault(&spec.BackoffLimit, new(int32(math.MaxInt32)))
	}
	setDefault(&spec.BackoffLimit, new(int32(6)))
	setDefault(&spec.CompletionMode, new(batchv1.NonIndexedCompletion))
	setDefault(&spec.Suspend, new(false))
	setDefault(&spec.ManualSelector, new(false))
	if spec.PodFailurePolicy != nil {
		setDefault(&spec.PodReplacementPolicy, new(batchv1.Failed))
	}
	setDefault(&spec.PodReplacementPolicy, new(batchv1.TerminatingOrFailed))
	if len(job.Labels) == 0 && spec.Template.Labels != nil {
		// One map serves both, so that the Job also gets the labels that are generated for its Pods.
		job.Labels = spec.Template.Labels
	}
	defaultJobTemplate(spec)
}

// defaultJobTemplate adds the defaults that a CronJob's template gets too.
func defaultJobTemplate(spec *batchv1.JobSpec) {
	defaultPodSpec(&spec.Template.Spec)
	if spec.PodFailurePolicy != nil {
		for _, rule := range spec.PodFailurePolicy.Rules {
			for i := range rule.OnPodConditions {
				setDefault(&rule.OnPodConditions[i].Status, v1.ConditionTrue)
			}
		}
	}
}

// generatedLabels are the keys and values that tie Pods to their Job.
func generatedLabels(job *batchv1.Job) [][2]string {
	uid := string(job.UID)
	return [][2]string{{"controller-uid", uid}, {"job-name", job.Name}, {batchv1.ControllerUidLabel, uid}, {batchv1.JobNameLabel, job.Name}}
}

func prepareJob(_ *sim.World, job, old *batchv1.Job) error {
	if old != nil || *job.Spec.ManualSelector {
		return nil
	}
	template := &job.Spec.Template.ObjectMeta
	for _, label := range generatedLabels(job) {
		if !metav1.HasLabel(*template, label[0]) {
			metav1.SetMetaDataLabel(template, label[0], label[1])
		}
	}
	setDefault(&job.Spec.Selector, &metav1.LabelSelector{})
	job.Spec.Selector.MatchLabels = labels.Merge(labels.Set{batchv1.ControllerUidLabel: string(job.UID)}, job.Spec.Selector.MatchLabels)
	if len(job.Labels) == 0 && len(validation.IsValidLabelValue(job.Name)) == 0 {
		job.Labels = maps.Clone(template.Labels)
	}
	return nil
}

func validateJob(job *batchv1.Job) field.ErrorList {
	var p problems
	spec, selectorPath := &job.Spec, specPath.Child("selector")
	selector, unreadable := metav1.LabelSelectorAsSelector(spec.Selector)
	if !*spec.ManualSelector && spec.Selector != nil {
		generated := labels.Set{}
		for _, label := range generatedLabels(job) {
			key, value := label[0], label[1]
			generated[key] = value
			at, why := templatePath.Child("metadata", "labels").Key(key), fmt.Sprintf("must be '%s'", value)
			if given, present := spec.Template.Labels[key]; p.requireBecause(at, present, why) {
				p.invalidIf(given != value, at, spec.Template.Labels, why)
			}
		}
		p.invalidIf(unreadable == nil && !selector.Matches(generated), selectorPath, spec.Selector, "`selector` not auto-generated")
	}
	p.jobSpec(spec, specPath)
	p.require(selectorPath, spec.Selector != nil)
	p.selectorOfLabels(spec.Selector, selectorPath)
	if unreadable == nil {
		p.selects(selector, &spec.Template)
	}
	if isIndexed(spec) && spec.Completions != nil && *spec.Completions > 0 {
		last := fmt.Sprintf("%s-%d", job.Name, *spec.Completions-1)
		p.invalidIf(len(validation.IsDNS1123Label(last)) > 0, field.NewPath("metadata", "name"), job.Name,
			"will not able to create pod with invalid DNS label: "+last)
	}
	return field.ErrorList(p)
}

func validateJobUpdate(job, former *batchv1.Job) field.ErrorList {
	var p problems
	spec, old := &job.Spec, &former.Spec
	if at := specPath.Child("completions"); !isIndexed(spec) {
		p.frozen(at, spec.Completions, old.Completions)
	} else if spec.Completions != nil && (old.Completions == nil || *spec.Completions != *old.Completions) {
		p.invalidIf(*spec.Completions != *spec.Parallelism, at, spec.Completions, "can only be modified in tandem with spec.parallelism")
	}
	p.add(sameSelector(spec.Selector, old.Selector)...)
	template := old.Template.DeepCopy()
	// Where its Pods are to run may change until a suspended Job first starts.
	if *old.Suspend && former.Status.StartTime == nil {
		template.Labels, template.Annotations = spec.Template.Labels, spec.Template.Annotations
		template.Spec.Tolerations, template.Spec.SchedulingGates = spec.Template.Spec.Tolerations, spec.Template.Spec.SchedulingGates
		restoreNodeChoice(&template.Spec, &spec.Template.Spec)
	}
	p.frozen(templatePath, &spec.Template, template)
	p.frozen(specPath.Child("completionMode"), spec.CompletionMode, old.CompletionMode)
	p.frozen(specPath.Child("podFailurePolicy"), spec.PodFailurePolicy, old.PodFailurePolicy)
	p.frozen(specPath.Child("backoffLimitPerIndex"), spec.BackoffLimitPerIndex, old.BackoffLimitPerIndex)
	p.frozen(specPath.Child("managedBy"), spec.ManagedBy, old.ManagedBy)
	p.frozen(specPath.Child("successPolicy"), spec.SuccessPolicy, old.SuccessPolicy)
	return field.ErrorList(p)
}

func jobStatusWord(job *batchv1.Job) any {
	for _, word := range []batchv1.JobConditionType{
		batchv1.JobComplete, batchv1.JobFailed, "Terminating", batchv1.JobSuspended, batchv1.JobFailureTarget, batchv1.JobSuccessCriteriaMet,
	} {
		holds := slices.ContainsFunc(job.Status.Conditions, func(c batchv1.JobCondition) bool { return c.Type == word && c.Status == v1.ConditionTrue })
		if holds || word == "Terminating" && job.DeletionTimestamp != nil {
			return string(word)
		}
	}
	return "Running"
}

func jobCompletions(job *batchv1.Job) any {
	switch done := job.Status.Succeeded; {
	case job.Spec.Completions != nil:
		return fmt.Sprintf("%d/%d", done, *job.Spec.Completions)
	case *job.Spec.Parallelism > 1:
		return fmt.Sprintf("%d/1 of %d", done, *job.Spec.Parallelism)
	default:
		return fmt.Sprintf("%d/1", done)
	}
}

func jobDuration(job *batchv1.Job, now model.Time) any {
	switch start, end := job.Status.StartTime, job.Status.CompletionTime; {
	case start == nil:
		return ""
	case end == nil:
		return age(*start, now)
	default:
		return duration.HumanDuration(end.Sub(start.Time))
	}
}
