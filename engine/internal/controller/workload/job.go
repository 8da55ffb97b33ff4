package workload

import (
	"slices"

	batchv1 "k8s.io/api/batch/v1"
	v1 "k8s.io/api/core/v1"
)

// JobCondition returns the first of a Job's conditions that is true and of one of the types, or nil.
func JobCondition(status *batchv1.JobStatus, types ...batchv1.JobConditionType) *batchv1.JobCondition {
	for i, condition := range status.Conditions {
		if condition.Status == v1.ConditionTrue && slices.Contains(types, condition.Type) {
			return &status.Conditions[i]
		}
	}
	return nil
}

// JobEnd returns the condition that says a Job is Complete or Failed, or nil.
func JobEnd(job *batchv1.Job) *batchv1.JobCondition {
	return JobCondition(&job.Status, batchv1.JobComplete, batchv1.JobFailed)
}
