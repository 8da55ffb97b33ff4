package view

import (
	"encoding/json"
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"

	"github.com/kubestep/kubestep/engine/model"
)

const manualAnnotation = "cronjob.kubernetes.io/instantiate"

func (s *Scene) patchAction(d *Details, key, patch string, values ...string) {
	command := asJSON(model.Command{Target: d.Target, Patch: json.RawMessage(patch)})
	d.Actions = append(d.Actions, Action{Label: s.words.Say(key), Tip: s.words.Say(key+".tip", values...), Command: command})
}

func (s *Scene) statefulSetDetails(d *Details, set *appsv1.StatefulSet) {
	d.Replicas, d.Picture = number(*set.Spec.Replicas), s.picturedWorkload(set, detailsTiles).Picture
	strategy := string(set.Spec.UpdateStrategy.Type)
	if rolling := set.Spec.UpdateStrategy.RollingUpdate; rolling != nil && *rolling.Partition > 0 {
		strategy += ", partition " + number(*rolling.Partition)
	}
	s.fact(d, "order", string(set.Spec.PodManagementPolicy))
	s.fact(d, "strategy", strategy)
	s.fact(d, "status", s.words.Say("fact.counts", "updated", number(set.Status.UpdatedReplicas), "available", number(set.Status.AvailableReplicas)))
	if policy := set.Spec.PersistentVolumeClaimRetentionPolicy; len(set.Spec.VolumeClaimTemplates) > 0 {
		s.fact(d, "retention", s.words.Say("fact.retentionPolicy", "scaled", string(policy.WhenScaled), "deleted", string(policy.WhenDeleted)))
	}
	s.rolloutDetails(d, set, &set.Spec.Template)
}

func (s *Scene) daemonSetDetails(d *Details, set *appsv1.DaemonSet) {
	d.Picture = s.picturedWorkload(set, detailsTiles).Picture
	strategy := string(set.Spec.UpdateStrategy.Type)
	if limits := set.Spec.UpdateStrategy.RollingUpdate; limits != nil {
		strategy += fmt.Sprintf(" +%s −%s", limits.MaxSurge, limits.MaxUnavailable)
	}
	s.fact(d, "nodeSelector", labels.Set(set.Spec.Template.Spec.NodeSelector).String())
	s.fact(d, "strategy", strategy)
	s.fact(d, "status", s.words.Say("fact.counts", "updated", number(set.Status.UpdatedNumberScheduled), "available", number(set.Status.NumberAvailable)))
	s.rolloutDetails(d, set, &set.Spec.Template)
}

func (s *Scene) suspendAction(d *Details, suspended bool) {
	key := "details.suspend" + d.Kind
	if suspended {
		key = "details.resume" + d.Kind
	}
	s.patchAction(d, key, fmt.Sprintf(`{"spec":{"suspend":%t}}`, !suspended))
}

func (s *Scene) jobDetails(d *Details, job *batchv1.Job) {
	d.Picture = s.picturedWorkload(job, detailsTiles).Picture
	status := job.Status
	s.fact(d, "status", s.words.Say("fact.jobCounts", "active", number(status.Active), "succeeded", number(status.Succeeded), "failed", number(status.Failed)))
	s.fact(d, "parallelism", number(*job.Spec.Parallelism))
	if job.Spec.BackoffLimitPerIndex == nil {
		s.fact(d, "retries", s.words.Say("fact.retries."+string(job.Spec.Template.Spec.RestartPolicy), "limit", number(*job.Spec.BackoffLimit)))
	}
	s.fact(d, "completedIndexes", status.CompletedIndexes)
	s.fact(d, "failedIndexes", ptr.Deref(status.FailedIndexes, ""))
	if state := jobState(job); state == nil || state.Type == batchv1.JobSuspended {
		s.suspendAction(d, *job.Spec.Suspend)
	} else {
		d.Facts = append(d.Facts, Fact{Label: string(state.Type), Value: state.Reason})
	}
}

func (s *Scene) cronJobDetails(d *Details, cronJob *batchv1.CronJob) {
	const clockTime = "2006-01-02 15:04 UTC"
	d.Picture = s.picturedWorkload(cronJob, detailsTiles).Picture
	spec := &cronJob.Spec
	s.fact(d, "timeZone", ptr.Deref(spec.TimeZone, "UTC"))
	s.fact(d, "overlap", string(spec.ConcurrencyPolicy))
	if last := cronJob.Status.LastScheduleTime; last != nil {
		s.fact(d, "lastRun", last.UTC().Format(clockTime))
	}
	for _, wait := range s.waits[model.RefOf(cronJob)] {
		if wait.For == "schedule" {
			s.fact(d, "nextRun", wait.Due.Stamp().Format(clockTime))
		}
	}
	s.fact(d, "history", s.words.Say("fact.historyLimits", "succeeded", number(*spec.SuccessfulJobsHistoryLimit), "failed", number(*spec.FailedJobsHistoryLimit)))
	command := applyCommand(s.manualJob(cronJob))
	d.Actions = append(d.Actions, Action{Label: s.words.Say("details.runNow"), Tip: s.words.Say("details.runNow.tip"), Command: command})
	s.suspendAction(d, *spec.Suspend)
}

// manualJob is what kubectl create job --from makes, under the first name that is free.
func (s *Scene) manualJob(cronJob *batchv1.CronJob) *batchv1.Job {
	template := &cronJob.Spec.JobTemplate
	job := &batchv1.Job{TypeMeta: metav1.TypeMeta{APIVersion: cronJob.APIVersion, Kind: "Job"}, Spec: template.Spec, ObjectMeta: metav1.ObjectMeta{
		Namespace: cronJob.Namespace, Labels: template.Labels, Annotations: labels.Merge(labels.Set{manualAnnotation: "manual"}, template.Annotations),
		OwnerReferences: []metav1.OwnerReference{{APIVersion: cronJob.APIVersion, Kind: cronJob.Kind, Name: cronJob.Name, UID: cronJob.UID, Controller: new(true)}},
	}}
	for n, taken := 1, true; taken; n++ {
		job.Name = cronJob.Name + "-manual-" + number(n)
		_, taken = s.cluster.Get(model.RefOf(job))
	}
	return job
}

// manualJobLine is the command line for what manualJob makes, or "" for any other manifest.
func manualJobLine(manifest json.RawMessage) string {
	var job metav1.PartialObjectMetadata
	if json.Unmarshal(manifest, &job) != nil || job.Kind != "Job" || job.Annotations[manualAnnotation] == "" || len(job.OwnerReferences) != 1 {
		return ""
	}
	line := "kubectl create job " + shellWord(job.Name) + " --from=" + shellWord("cronjob/"+job.OwnerReferences[0].Name)
	if job.Namespace != "" && job.Namespace != metav1.NamespaceDefault {
		line += " -n " + shellWord(job.Namespace)
	}
	return line
}

func (s *Scene) deploymentDetails(d *Details, deployment *appsv1.Deployment) {
	d.Replicas = number(*deployment.Spec.Replicas)
	strategy, status := string(deployment.Spec.Strategy.Type), deployment.Status
	if limits := deployment.Spec.Strategy.RollingUpdate; limits != nil {
		strategy += fmt.Sprintf(" +%s −%s", limits.MaxSurge, limits.MaxUnavailable)
	}
	s.fact(d, "strategy", strategy)
	s.fact(d, "status", s.words.Say("fact.counts", "updated", number(status.UpdatedReplicas), "available", number(status.AvailableReplicas)))
	for _, condition := range status.Conditions {
		d.Facts = append(d.Facts, Fact{Label: string(condition.Type), Value: string(condition.Status) + " " + condition.Reason})
	}
	s.rolloutDetails(d, deployment, &deployment.Spec.Template)
	s.pauseAction(d, deployment.Spec.Paused)
	d.Rollout, d.Status = s.rollout(deployment), s.pausedBadge(deployment)
}
