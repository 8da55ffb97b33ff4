package view

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	"github.com/kubestep/kubestep/engine/model"
)

const (
	restartAnnotation = "kubectl.kubernetes.io/restartedAt"
	manualAnnotation  = "cronjob.kubernetes.io/instantiate"
)

// revision is one template that a Deployment, StatefulSet or DaemonSet has had.
type revision struct {
	uid      types.UID
	number   int64
	template v1.PodTemplateSpec
}

// revisions lists an owner's templates, the latest first.
func (s *Scene) revisions(owner model.Object) (history []revision) {
	for _, set := range s.sets {
		if controllerOf(set) == owner.GetUID() {
			template := *set.Spec.Template.DeepCopy()
			delete(template.Labels, appsv1.DefaultDeploymentUniqueLabelKey)
			n, _ := strconv.ParseInt(set.Annotations[revisionAnnotation], 10, 64)
			history = append(history, revision{set.UID, n, template})
		}
	}
	for _, object := range s.cluster.List("ControllerRevision", owner.GetNamespace()) {
		var patch struct {
			Spec struct{ Template v1.PodTemplateSpec }
		}
		if record := object.(*appsv1.ControllerRevision); controllerOf(record) == owner.GetUID() && json.Unmarshal(record.Data.Raw, &patch) == nil {
			history = append(history, revision{record.UID, record.Revision, patch.Spec.Template})
		}
	}
	slices.SortStableFunc(history, func(a, b revision) int { return cmp.Compare(b.number, a.number) })
	return history
}

func (s *Scene) patchAction(d *Details, key, patch string, values ...string) {
	command := asJSON(model.Command{Target: d.Target, Patch: json.RawMessage(patch)})
	d.Actions = append(d.Actions, Action{Label: s.words.Say(key), Tip: s.words.Say(key+".tip", values...), Command: command})
}

// rolloutDetails adds what everything with revisions has: a new image, restart and undo.
func (s *Scene) rolloutDetails(d *Details, owner model.Object, template *v1.PodTemplateSpec) {
	history := s.revisions(owner)
	for _, container := range template.Spec.Containers {
		d.Images = append(d.Images, s.imageForm(owner, history, container))
	}
	if len(history) > 0 {
		s.fact(d, "revision", number(history[0].number))
	}
	// kubectl refuses both to a paused Deployment.
	if isPaused(owner) {
		return
	}
	now := s.cluster.Now().Time.Stamp().Format(time.RFC3339Nano)
	s.patchAction(d, "details.restart", fmt.Sprintf(`{"spec":{"template":{"metadata":{"annotations":{%q:%q}}}}}`, restartAnnotation, now))
	if len(history) > 1 {
		earlier := history[1]
		patch := `{"spec":{"template":{"$patch":"replace",` + asJSON(earlier.template)[1:] + "}}"
		s.patchAction(d, "details.undo", patch, "revision", number(earlier.number), "image", imagesOf(&earlier.template.Spec))
	}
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
	command := asJSON(model.Command{Apply: []json.RawMessage{json.RawMessage(asJSON(s.manualJob(cronJob)))}})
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

var lastVersionPart = regexp.MustCompile(`^(.*:v?(?:\d+\.)?)(\d{1,2})(?:\.\d{1,2})?(-.*)?$`)

// imageForm suggests the next version, the versions that the owner has had, and a tag that does not exist.
func (s *Scene) imageForm(owner model.Object, history []revision, container v1.Container) ImageForm {
	form := ImageForm{Label: s.words.Say("details.image", "container", container.Name), Container: container.Name, Image: container.Image}
	suggest := func(image, tip string, tone Tone) {
		if image != container.Image && !slices.ContainsFunc(form.Suggestions, func(a Action) bool { return a.Label == image }) {
			patch := fmt.Appendf(nil, `{"spec":{"template":{"spec":{"containers":[{"name":%s,"image":%s}]}}}}`, asJSON(container.Name), asJSON(image))
			command := asJSON(model.Command{Target: model.RefOf(owner).String(), Patch: patch})
			form.Suggestions = append(form.Suggestions, Action{Label: image, Tip: s.words.Say(tip), Command: command, Tone: tone})
		}
	}
	var versions []string
	for _, past := range history {
		for _, earlier := range past.template.Spec.Containers {
			if earlier.Name == container.Name && lastVersionPart.MatchString(earlier.Image) {
				versions = append(versions, earlier.Image)
			}
		}
	}
	if len(versions) > 0 {
		parts := lastVersionPart.FindStringSubmatch(versions[0])
		version, _ := strconv.Atoi(parts[2])
		suggest(parts[1]+number(version+1)+parts[3], "details.newer", "")
	}
	for _, image := range versions[:min(len(versions), 2)] {
		suggest(image, "details.earlier", "")
	}
	repository, _, _ := strings.Cut(container.Image, "@")
	if colon := strings.LastIndex(repository, ":"); colon > strings.LastIndex(repository, "/") {
		repository = repository[:colon]
	}
	suggest(repository+":nope", "details.missing", Bad)
	return form
}
