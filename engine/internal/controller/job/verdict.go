package job

import (
	"cmp"
	"fmt"
	"slices"

	batchv1 "k8s.io/api/batch/v1"
	v1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/kubestep/kubestep/engine/internal/api"
	"github.com/kubestep/kubestep/engine/internal/controller/workload"
	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

// judge returns the condition that seals the Job's fate, having set it if it is new, or nil while that is open.
func (r *run) judge() *batchv1.JobCondition {
	sealed := func() *batchv1.JobCondition {
		return workload.JobCondition(&r.status, batchv1.JobSuccessCriteriaMet, batchv1.JobFailureTarget)
	}
	if sealed() != nil {
		return sealed()
	}
	if reason, message := r.failure(); reason != "" {
		r.setCondition(batchv1.JobFailureTarget, v1.ConditionTrue, reason, message)
	} else if reason, message := r.success(); reason != "" {
		r.setCondition(batchv1.JobSuccessCriteriaMet, v1.ConditionTrue, reason, message)
	}
	return sealed()
}

// failure tells and returns why the Job has failed, if it has.
func (r *run) failure() (reason, message string) {
	const pastLimit = "Job has reached the specified backoff limit"
	spec, limit := &r.job.Spec, sim.Number(*r.job.Spec.BackoffLimit)
	switch failedIndexes, restarts := r.failed.count(), r.restarts(); {
	case r.fatal != "":
		r.tell(model.Major, "failedByPolicy", "message", r.fatal)
		return batchv1.JobReasonPodFailurePolicy, r.fatal
	case r.status.Failed > *spec.BackoffLimit:
		r.tell(model.Major, "failedPods", "limit", limit)
		return batchv1.JobReasonBackoffLimitExceeded, pastLimit
	case restarts >= max(*spec.BackoffLimit, 1):
		r.tell(model.Major, "failedRestarts", "limit", limit, "restarts", sim.Number(restarts))
		return batchv1.JobReasonBackoffLimitExceeded, pastLimit
	case r.deadline() != 0 && r.w.Now() >= r.deadline():
		r.tell(model.Major, "failedDeadline", "deadline", sim.Number(api.Seconds(*spec.ActiveDeadlineSeconds)))
		return batchv1.JobReasonDeadlineExceeded, "Job was active longer than specified deadline"
	case spec.MaxFailedIndexes != nil && failedIndexes > int(*spec.MaxFailedIndexes):
		r.tell(model.Major, "failedTooManyIndexes", "indexes", r.failed.String(), "limit", sim.Number(*spec.MaxFailedIndexes))
		return batchv1.JobReasonMaxFailedIndexesExceeded, "Job has exceeded the specified maximal number of failed indexes"
	case failedIndexes > 0 && failedIndexes+r.completed.count() >= r.completions():
		r.tell(model.Major, "failedIndexes", "indexes", r.failed.String())
		return batchv1.JobReasonFailedIndexes, "Job has failed indexes"
	}
	return "", ""
}

// success tells and returns why the Job has succeeded, if it has.
func (r *run) success() (reason, message string) {
	for i, rule := range cmp.Or(r.job.Spec.SuccessPolicy, &batchv1.SuccessPolicy{}).Rules {
		among := indexes{{0, r.completions() - 1}}
		if rule.SucceededIndexes != nil {
			among = parseIndexes(*rule.SucceededIndexes, r.completions())
		}
		if met := r.completed.shared(among); met > 0 && met >= int(ptr.Deref(rule.SucceededCount, int32(among.count()))) {
			r.tell(model.Major, "succeededByPolicy", "indexes", r.completed.String())
			return batchv1.JobReasonSuccessPolicy, fmt.Sprintf("Matched rules at index %d", i)
		}
	}
	if int(r.status.Succeeded) >= r.completions() && len(r.active) == 0 {
		r.tell(model.Major, r.orWorkers("succeeded"))
		return batchv1.JobReasonCompletionsReached, "Reached expected number of succeeded pods"
	}
	return "", ""
}

// restarts counts the retries that kubelets have made in place.
func (r *run) restarts() (restarts int32) {
	if r.job.Spec.Template.Spec.RestartPolicy != v1.RestartPolicyOnFailure {
		return 0
	}
	for _, pod := range slices.Concat(r.active, r.terminating) {
		for _, container := range containersOf(pod) {
			restarts += container.RestartCount
		}
	}
	return restarts
}

// deadline is when the Job runs out of time, or 0 if it is not being timed.
func (r *run) deadline() model.Time {
	if r.job.Spec.ActiveDeadlineSeconds == nil || *r.job.Spec.Suspend {
		return 0
	}
	return max(model.TimeOf(r.status.StartTime.Time)+api.Seconds(*r.job.Spec.ActiveDeadlineSeconds), model.Millisecond)
}

// stop deletes the Pods of a Job whose fate is sealed. If it has failed, so have they.
func (r *run) stop(verdict *batchv1.JobCondition) {
	for _, pod := range r.active {
		r.tell(model.Minor, "status")
		workload.DeletePod(r.w, events, r.job, pod)
	}
	r.active, r.terminating = nil, append(r.terminating, r.active...)
	for _, pod := range r.terminating {
		if isTracked(pod) && !slices.Contains(r.counted, pod) {
			if r.counted = append(r.counted, pod); verdict.Type == batchv1.JobFailureTarget {
				r.countFailure(pod)
			}
		}
	}
}

// finish makes the verdict final, once no Pod is left running.
func (r *run) finish(verdict *batchv1.JobCondition) {
	if verdict.Type == batchv1.JobFailureTarget {
		r.tell(model.Major, "ended", "condition", string(batchv1.JobFailed))
		r.setCondition(batchv1.JobFailed, v1.ConditionTrue, verdict.Reason, verdict.Message)
		events.Warn(r.w, r.job, verdict.Reason, verdict.Message)
		return
	}
	r.tell(model.Major, "ended", "condition", string(batchv1.JobComplete))
	r.setCondition(batchv1.JobComplete, v1.ConditionTrue, verdict.Reason, verdict.Message)
	r.status.CompletionTime = new(api.Now(r.w))
	events.Normal(r.w, r.job, "Completed", "Job completed")
}

func containersOf(pod *v1.Pod) []v1.ContainerStatus {
	return slices.Concat(pod.Status.ContainerStatuses, pod.Status.InitContainerStatuses)
}

// ruleFor is the action of the first rule that a failed Pod matches, with the message that says so.
func ruleFor(policy *batchv1.PodFailurePolicy, pod *v1.Pod) (action batchv1.PodFailurePolicyAction, message string) {
	for i, rule := range cmp.Or(policy, &batchv1.PodFailurePolicy{}).Rules {
		if match := matchOf(rule, pod); match != "" {
			return rule.Action, fmt.Sprintf("%s matching %s rule at index %d", match, rule.Action, i)
		}
	}
	return batchv1.PodFailurePolicyActionCount, ""
}

// matchOf describes what in a Pod matches a rule, or is "".
func matchOf(rule batchv1.PodFailurePolicyRule, pod *v1.Pod) string {
	for _, container := range containersOf(pod) {
		codes, ended := rule.OnExitCodes, container.State.Terminated
		if codes == nil || ended == nil || ended.ExitCode == 0 || ptr.Deref(codes.ContainerName, container.Name) != container.Name {
			continue
		}
		if slices.Contains(codes.Values, ended.ExitCode) == (codes.Operator == batchv1.PodFailurePolicyOnExitCodesOpIn) {
			return fmt.Sprintf("Container %s for pod %s failed with exit code %d", container.Name, api.Key(pod), ended.ExitCode)
		}
	}
	for _, pattern := range rule.OnPodConditions {
		if condition := api.PodCondition(pod.Status.Conditions, pattern.Type); condition != nil && condition.Status == pattern.Status {
			return fmt.Sprintf("Pod %s has condition %s", api.Key(pod), condition.Type)
		}
	}
	return ""
}
