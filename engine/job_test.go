package engine_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	batchv1 "k8s.io/api/batch/v1"
	v1 "k8s.io/api/core/v1"

	"github.com/kubestep/kubestep/engine/model"
)

const createdTask = "SuccessfulCreate: Created pod: task-*"

func (s *story) job() *batchv1.Job { return listOf[*batchv1.Job](s.Cluster(), "Job")[0] }

func (s *story) jobConditions() (lines []string) {
	for _, c := range s.job().Status.Conditions {
		lines = append(lines, fmt.Sprintf("%s=%s %s", c.Type, c.Status, c.Reason))
	}
	return lines
}

// jobRows lists the status and completions that kubectl get job -w would have printed, without repeats.
func (s *story) jobRows() (rows []string) {
	for _, step := range s.Steps() {
		for _, change := range step.Changes {
			if job, ok := change.After.(*batchv1.Job); ok {
				cells := s.Cluster().Table("Job", []model.Object{job}).Rows[0].Cells
				rows = append(rows, fmt.Sprint(cells[1], " ", cells[2]))
			}
		}
	}
	return slices.Compact(rows)
}

func (s *story) podOfIndex(index string) *v1.Pod {
	return s.pods()[slices.IndexFunc(s.pods(), func(pod *v1.Pod) bool {
		return pod.Labels[batchv1.JobCompletionIndexAnnotation] == index && !hasEnded(pod)
	})]
}

func TestTheJobCompletionsTranscript(t *testing.T) {
	s := running(t, jobOf("completions: 3, parallelism: 2,", "Never", "sleep 3"))
	s.run(minute)
	rows := slices.DeleteFunc(s.jobRows(), func(row string) bool { return row == "Running 1/3" }) // the first two may end a second apart
	assert.Equal(t, []string{"Running 0/3", "Running 2/3", "SuccessCriteriaMet 2/3", "Complete 3/3"}, rows)
	assert.Equal(t, append(repeated(3, createdTask), "Completed: Job completed"), s.eventsWritten("Job"))
	assert.Equal(t, []string{"SuccessCriteriaMet=True CompletionsReached", "Complete=True CompletionsReached"}, s.jobConditions())
	assert.Equal(t, "2", s.told("job.create")[0].Why.Values["count"])
	assert.Equal(t, map[string]int{"0/1 Completed 0": 3}, s.rows())
	status := s.job().Status
	assert.Equal(t, batchv1.JobStatus{
		Conditions: status.Conditions, StartTime: &s.job().CreationTimestamp, CompletionTime: &status.Conditions[1].LastTransitionTime,
		Succeeded: 3, Ready: new(int32), Terminating: new(int32), UncountedTerminatedPods: &batchv1.UncountedTerminatedPods{},
	}, status)
	assert.Empty(t, s.pods()[0].Finalizers)
}

func TestTheJobBackoffTranscript(t *testing.T) {
	s := running(t, jobOf("backoffLimit: 4,", "Never", "sleep 1; exit 1"))
	s.run(10 * minute)
	pods := slices.SortedFunc(slices.Values(s.pods()), func(a, b *v1.Pod) int { return a.CreationTimestamp.Compare(b.CreationTimestamp.Time) })
	var gaps []float64
	for i, pod := range pods[1:] {
		gaps = append(gaps, pod.CreationTimestamp.Sub(pods[i].Status.ContainerStatuses[0].State.Terminated.FinishedAt.Time).Seconds())
	}
	assert.Equal(t, []float64{10, 20, 40, 80}, gaps)
	assert.Equal(t, []string{"Running 0/1", "FailureTarget 0/1", "Failed 0/1"}, s.jobRows())
	assert.Equal(t, append(repeated(5, createdTask), "BackoffLimitExceeded: Job has reached the specified backoff limit"), s.eventsWritten("Job"))
	assert.EqualValues(t, 5, s.job().Status.Failed)
	assert.Nil(t, s.job().Status.CompletionTime)
}

func TestOnFailureRetriesInPlaceAndThenLosesThePod(t *testing.T) {
	s := running(t, jobOf("backoffLimit: 2,", "OnFailure", "sleep 1; exit 1"))
	s.run(5 * minute)
	assert.Equal(t, "2", s.told("job.failedRestarts")[0].Why.Values["restarts"])
	assert.Equal(t, []string{createdTask, "SuccessfulDelete: Deleted pod: task-*", "BackoffLimitExceeded: Job has reached the specified backoff limit"}, s.eventsWritten("Job"))
	assert.Empty(t, s.pods())
	assert.EqualValues(t, 1, s.job().Status.Failed)
}

func TestADeadlineFailsAJobOnceItsPodsHaveStopped(t *testing.T) {
	s := running(t, jobOf("activeDeadlineSeconds: 40, parallelism: 2,", "Never", "sleep 999"))
	s.runTo(40*second - 1)
	assert.Empty(t, s.jobConditions())
	s.runTo(41 * second)
	assert.Equal(t, []string{"FailureTarget=True DeadlineExceeded"}, s.jobConditions())
	s.run(minute)
	assert.Equal(t, []string{"FailureTarget=True DeadlineExceeded", "Failed=True DeadlineExceeded"}, s.jobConditions())
	assert.EqualValues(t, 2, s.job().Status.Failed)
}

func TestSuspendingAJobCountsNoFailureAndRestartsItsDeadline(t *testing.T) {
	s := running(t, jobOf("activeDeadlineSeconds: 90,", "Never", "sleep 60"))
	s.patch("job/task", "{spec: {suspend: true}}")
	s.run(50 * second)
	assert.Empty(t, s.pods())
	assert.Equal(t, []string{"Suspended=True JobSuspended"}, s.jobConditions())
	s.patch("job/task", "{spec: {suspend: false}}")
	s.run(2 * minute)
	assert.Equal(t, []string{"Suspended=False JobResumed", "SuccessCriteriaMet=True CompletionsReached", "Complete=True CompletionsReached"}, s.jobConditions())
	assert.Zero(t, s.job().Status.Failed)
}

func TestAWorkQueueJobStartsNothingAfterOneSuccess(t *testing.T) {
	s := running(t, jobOf("parallelism: 3,", "Never", "sleep 5"))
	assert.Equal(t, map[string]int{"0/1 Completed 0": 3}, s.rows())
	assert.Contains(t, s.jobConditions(), "Complete=True CompletionsReached")
	assert.Equal(t, "3", s.told("job.createWorkers")[0].Why.Values["count"])
	assert.Equal(t, "3", s.told("job.succeededWorkers")[0].Why.Values["succeeded"])
}

func TestAnIndexedJobRetriesTheIndexThatFailed(t *testing.T) {
	s := running(t, jobOf("completionMode: Indexed, completions: 5, parallelism: 5,", "Never", "sleep 60"))
	pod := s.podOfIndex("3")
	assert.Equal(t, []string{"task-3-", "task-3", "JOB_COMPLETION_INDEX"}, []string{pod.GenerateName, pod.Spec.Hostname, pod.Spec.Containers[0].Env[0].Name})
	s.fault("crash", "pod/"+pod.Name)
	s.run(50 * second)
	assert.Equal(t, "0-2,4", s.job().Status.CompletedIndexes)
	s.run(minute)
	assert.Equal(t, "0-4", s.job().Status.CompletedIndexes)
	assert.Equal(t, []int32{5, 1}, []int32{s.job().Status.Succeeded, s.job().Status.Failed})
}

func TestEachIndexMayHaveItsOwnLimit(t *testing.T) {
	s := running(t, jobOf("completionMode: Indexed, completions: 2, parallelism: 2, backoffLimitPerIndex: 1,", "Never", "sleep 60"))
	for _, failures := range []string{"0", "1"} {
		assert.Equal(t, failures, s.podOfIndex("1").Annotations[batchv1.JobIndexFailureCountAnnotation])
		s.fault("crash", "pod/"+s.podOfIndex("1").Name)
		s.run(30 * second)
	}
	assert.Equal(t, []string{"0", "1"}, []string{s.job().Status.CompletedIndexes, *s.job().Status.FailedIndexes})
	assert.Contains(t, s.jobConditions(), "Failed=True FailedIndexes")

	s = running(t, jobOf("completionMode: Indexed, completions: 9, backoffLimitPerIndex: 0, maxFailedIndexes: 1,", "Never", "exit 1"))
	assert.Contains(t, s.jobConditions(), "Failed=True MaxFailedIndexesExceeded")
	assert.Len(t, s.pods(), 2)
}

func TestASuccessPolicyEndsAJobEarly(t *testing.T) {
	s := running(t, jobOf(`completionMode: Indexed, completions: 9, successPolicy: {rules: [{succeededIndexes: "1-5", succeededCount: 2}]},`, "Never", "true"))
	s.run(minute)
	assert.Equal(t, "0-2", s.job().Status.CompletedIndexes)
	assert.Contains(t, s.jobConditions(), "Complete=True SuccessPolicy")
}

func TestAPodFailurePolicyFailsAtOnceOrForgives(t *testing.T) {
	const policy = "podFailurePolicy: {rules: [{action: Ignore, onPodConditions: [{type: DisruptionTarget}]}, " +
		"{action: FailJob, onExitCodes: {operator: In, values: [42]}}]},"
	s := running(t, jobOf(policy, "Never", "sleep 60; exit 42"))
	s.patch("node/"+s.pods()[0].Spec.NodeName, "{spec: {taints: [{key: repair, effect: NoExecute}]}}")
	s.run(30 * second)
	assert.Equal(t, []int32{1, 0}, []int32{s.job().Status.Active, s.job().Status.Failed})
	s.run(5 * minute)
	require.Len(t, s.pods(), 1)
	assert.Equal(t, "PodFailurePolicy: Container task for pod default/"+s.pods()[0].Name+" failed with exit code 42 matching FailJob rule at index 1",
		s.events("task")[2])
}

func TestADeletedJobPodCountsAsFailed(t *testing.T) {
	for _, policy := range []string{"TerminatingOrFailed", "Failed"} {
		s := newStory(t)
		s.fault("stop", "component/scheduler")
		s.do(applying(jobOf("podReplacementPolicy: "+policy+",", "Never", "true")))
		s.run(minute)
		s.do(model.Command{Delete: "pod/" + s.pods()[0].Name})
		s.run(minute)
		assert.Equal(t, []int32{1, 1, 0}, []int32{s.job().Status.Failed, s.job().Status.Active, *s.job().Status.Terminating}, policy)
		assert.Len(t, s.pods(), 1)
	}
}

func TestTheTrackingFinalizerNeverOutlivesItsJob(t *testing.T) {
	for cascade, left := range map[string]int{"background": 0, "foreground": 0, "orphan": 1} {
		s := running(t, jobOf("", "Never", "sleep 999"))
		require.Equal(t, []string{batchv1.JobTrackingFinalizer}, s.pods()[0].Finalizers)
		s.do(model.Command{Delete: "job/task", Cascade: cascade})
		s.run(minute)
		assert.Empty(t, s.namesOf("Job"))
		require.Len(t, s.pods(), left, cascade)
		for _, pod := range s.pods() {
			assert.Empty(t, pod.Finalizers)
		}
	}
}

func TestAFinishedJobIsDeletedAfterItsTimeToLive(t *testing.T) {
	s := running(t, jobOf("ttlSecondsAfterFinished: 100,", "Never", "true"))
	finished := model.TimeOf(s.job().Status.CompletionTime.Time)
	s.until(func() bool { return len(s.namesOf("Job")) == 0 })
	assert.InDelta(t, 100, (s.now() - finished).Duration().Seconds(), 0.1)
	assert.Empty(t, s.pods())
}

func TestAJobOfAnUnknownImageIsAssumedToFinish(t *testing.T) {
	s := running(t, `{apiVersion: batch/v1, kind: Job, metadata: {name: report}, spec: {template: {spec: {
		restartPolicy: Never, containers: [{name: report, image: "example.test/report:1"}]}}}}`)
	assert.Equal(t, map[string]int{"0/1 Completed 0": 1}, s.rows())
}
