package api

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	batchv1 "k8s.io/api/batch/v1"
	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

const needsIndexes = "requires indexed completion mode"

func isIndexed(spec *batchv1.JobSpec) bool {
	return spec.CompletionMode != nil && *spec.CompletionMode == batchv1.IndexedCompletion
}

// jobSpec checks a Job, or a CronJob's template, which lacks a Job's defaults.
func (p *problems) jobSpec(spec *batchv1.JobSpec, path *field.Path) {
	notNegativeIfSet(p, path.Child("parallelism"), spec.Parallelism)
	notNegativeIfSet(p, path.Child("completions"), spec.Completions)
	notNegativeIfSet(p, path.Child("activeDeadlineSeconds"), spec.ActiveDeadlineSeconds)
	notNegativeIfSet(p, path.Child("backoffLimit"), spec.BackoffLimit)
	notNegativeIfSet(p, path.Child("ttlSecondsAfterFinished"), spec.TTLSecondsAfterFinished)
	notNegativeIfSet(p, path.Child("backoffLimitPerIndex"), spec.BackoffLimitPerIndex)
	notNegativeIfSet(p, path.Child("maxFailedIndexes"), spec.MaxFailedIndexes)
	p.requireBecause(path.Child("backoffLimitPerIndex"), spec.MaxFailedIndexes == nil || spec.BackoffLimitPerIndex != nil, "when maxFailedIndexes is specified")
	if spec.ManagedBy != nil {
		p.add(validation.IsDomainPrefixedPath(path.Child("managedBy"), *spec.ManagedBy)...)
	}
	supportedIfSet(p, path.Child("completionMode"), spec.CompletionMode, batchv1.NonIndexedCompletion, batchv1.IndexedCompletion)
	p.indexes(spec, path)
	if spec.PodFailurePolicy != nil {
		for i, rule := range spec.PodFailurePolicy.Rules {
			p.failureRule(rule, spec, path.Child("podFailurePolicy", "rules").Index(i))
		}
	}
	if spec.SuccessPolicy != nil {
		p.successPolicy(spec, path.Child("successPolicy"))
	}
	if at := path.Child("podReplacementPolicy"); spec.PodFailurePolicy != nil {
		supportedIfSet(p, at, spec.PodReplacementPolicy, batchv1.Failed)
	} else {
		supportedIfSet(p, at, spec.PodReplacementPolicy, batchv1.Failed, batchv1.TerminatingOrFailed)
	}
	p.template(&spec.Template, path.Child("template"))
	switch restart, at := spec.Template.Spec.RestartPolicy, path.Child("template", "spec", "restartPolicy"); restart {
	case v1.RestartPolicyAlways:
		p.add(field.Required(at, `valid values: "OnFailure", "Never"`))
	case v1.RestartPolicyOnFailure:
		p.invalidIf(spec.PodFailurePolicy != nil, at, restart, `only "Never" is supported when podFailurePolicy is specified`)
	default:
		oneOf(p, at, restart, v1.RestartPolicyOnFailure, v1.RestartPolicyNever)
	}
}

func (p *problems) indexes(spec *batchv1.JobSpec, path *field.Path) {
	const mostIndexes = 100_000
	if !isIndexed(spec) {
		p.invalidIf(spec.BackoffLimitPerIndex != nil, path.Child("backoffLimitPerIndex"), spec.BackoffLimitPerIndex, needsIndexes)
		p.invalidIf(spec.MaxFailedIndexes != nil, path.Child("maxFailedIndexes"), spec.MaxFailedIndexes, needsIndexes)
		return
	}
	p.requireBecause(path.Child("completions"), spec.Completions != nil, "when completion mode is Indexed")
	p.invalidIf(spec.Parallelism != nil && *spec.Parallelism > mostIndexes, path.Child("parallelism"), spec.Parallelism,
		fmt.Sprintf("must be less than or equal to %d when completion mode is Indexed", mostIndexes))
	p.invalidIf(spec.Completions != nil && spec.MaxFailedIndexes != nil && *spec.MaxFailedIndexes > *spec.Completions,
		path.Child("maxFailedIndexes"), spec.MaxFailedIndexes, "must be less than or equal to completions")
}

func (p *problems) failureRule(rule batchv1.PodFailurePolicyRule, spec *batchv1.JobSpec, path *field.Path) {
	if at := path.Child("action"); rule.Action == batchv1.PodFailurePolicyActionFailIndex {
		p.invalidIf(spec.BackoffLimitPerIndex == nil, at, rule.Action, "requires the backoffLimitPerIndex to be set")
	} else {
		requireOneOf(p, at, rule.Action, "Count", "FailIndex", "FailJob", "Ignore")
	}
	if rule.OnExitCodes != nil {
		p.exitCodes(rule.OnExitCodes, &spec.Template.Spec, path.Child("onExitCodes"))
	}
	for i, pattern := range rule.OnPodConditions {
		at := path.Child("onPodConditions").Index(i)
		p.invalid(at.Child("type"), pattern.Type, validation.IsQualifiedName(string(pattern.Type)))
		requireOneOf(p, at.Child("status"), pattern.Status, v1.ConditionFalse, v1.ConditionTrue, v1.ConditionUnknown)
	}
	switch countSet(rule.OnExitCodes != nil, len(rule.OnPodConditions) > 0) {
	case 0:
		p.add(field.Invalid(path, field.OmitValueType{}, "specifying one of OnExitCodes and OnPodConditions is required"))
	case 2:
		p.add(field.Invalid(path, field.OmitValueType{}, "specifying both OnExitCodes and OnPodConditions is not supported"))
	}
}

func requireOneOf[V ~string](p *problems, path *field.Path, value V, supported ...V) {
	if p.requireBecause(path, value != "", fmt.Sprintf("valid values: %q", supported)) {
		oneOf(p, path, value, supported...)
	}
}

func (p *problems) exitCodes(codes *batchv1.PodFailurePolicyOnExitCodesRequirement, pod *v1.PodSpec, path *field.Path) {
	requireOneOf(p, path.Child("operator"), codes.Operator, "In", "NotIn")
	if name := codes.ContainerName; name != nil {
		p.invalidIf(!hasContainer(pod, *name), path.Child("containerName"), *name,
			"must be one of the container or initContainer names in the pod template")
	}
	list, seen := path.Child("values"), map[int32]bool{}
	p.invalidIf(len(codes.Values) == 0, list, codes.Values, "at least one value is required")
	for i, code := range codes.Values {
		p.invalidIf(code == 0 && codes.Operator == batchv1.PodFailurePolicyOnExitCodesOpIn, list.Index(i), code, "must not be 0 for the In operator")
		if seen[code] {
			p.add(field.Duplicate(list.Index(i), code))
		}
		seen[code] = true
	}
	p.invalidIf(!slices.IsSorted(codes.Values), list, codes.Values, "must be ordered")
}

func (p *problems) successPolicy(spec *batchv1.JobSpec, path *field.Path) {
	if !isIndexed(spec) {
		p.add(field.Invalid(path, internalForm(spec.SuccessPolicy), needsIndexes))
		return
	}
	if spec.Completions == nil {
		return
	}
	path = path.Child("rules")
	p.requireBecause(path, len(spec.SuccessPolicy.Rules) > 0, "at least one rules must be specified when the successPolicy is specified")
	for i, rule := range spec.SuccessPolicy.Rules {
		at, listed := path.Index(i), 0
		p.requireBecause(at, rule.SucceededCount != nil || rule.SucceededIndexes != nil, "at least one of succeededCount or succeededIndexes must be specified")
		if indexes := rule.SucceededIndexes; indexes != nil {
			var err error
			if listed, err = countIndexes(*indexes, int(*spec.Completions)); err != nil {
				p.add(field.Invalid(at.Child("succeededIndexes"), *indexes, "error parsing succeededIndexes: "+err.Error()))
			}
		}
		if count, at := rule.SucceededCount, at.Child("succeededCount"); count != nil {
			const atMost = "must be less than or equal to %d (the number of %s)"
			notNegative(p, at, *count)
			p.invalidIf(*count > *spec.Completions, at, count, fmt.Sprintf(atMost, *spec.Completions, "specified completions"))
			p.invalidIf(rule.SucceededIndexes != nil && int(*count) > listed, at, count, fmt.Sprintf(atMost, listed, "indexes in the specified succeededIndexes field"))
		}
	}
}

// countIndexes reads a rising list such as "0,2-4".
func countIndexes(list string, completions int) (int, error) {
	count, previous := 0, -1
	if list == "" {
		return 0, nil
	}
	for interval := range strings.SplitSeq(list, ",") {
		ends := strings.Split(interval, "-")
		if len(ends) > 2 {
			return 0, fmt.Errorf("the fragment %q violates the requirement that an index interval can have at most two parts separated by '-'", interval)
		}
		for i, end := range ends {
			index, err := strconv.Atoi(end)
			switch {
			case err != nil:
				return 0, fmt.Errorf("cannot convert string to integer for index: %q", end)
			case index >= completions:
				return 0, fmt.Errorf("too large index: %q", end)
			case index <= previous:
				return 0, fmt.Errorf("non-increasing order, previous: %d, current: %d", previous, index)
			case i == 0:
				count++
			default:
				count += index - previous
			}
			previous = index
		}
	}
	return count, nil
}
