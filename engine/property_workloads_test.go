package engine_test

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"pgregory.net/rapid"

	"github.com/kubestep/kubestep/engine"
	"github.com/kubestep/kubestep/engine/model"
)

func randomSet(t *rapid.T, _ *engine.Cluster) model.Command {
	name, manifest := "agent", setOf("DaemonSet", pick(t, "spec", "", "minReadySeconds: 7,", "updateStrategy: {rollingUpdate: {maxSurge: 1, maxUnavailable: 0}},"), "")
	if rapid.Bool().Draw(t, "stateful") {
		name, manifest = "db", statefulSetOf(rapid.IntRange(0, 3).Draw(t, "replicas"), pick(t, "spec", "", "podManagementPolicy: Parallel,", "minReadySeconds: 7,")+
			pick(t, "claims", "", dataClaim, dataClaim+"persistentVolumeClaimRetentionPolicy: {whenScaled: Delete, whenDeleted: Delete},"))
	}
	return applying(strings.NewReplacer("name: web}", "name: "+name+"}", "app: web", "app: "+name).Replace(manifest))
}

func randomBatch(t *rapid.T, _ *engine.Cluster) model.Command {
	script := pick(t, "script", "true", "sleep 30", "sleep 2; exit 1")
	if rapid.Bool().Draw(t, "scheduled") {
		return applying(cronJobOf("*/2 * * * *", "concurrencyPolicy: "+pick(t, "policy", "Allow,", "Forbid,", "Replace,"), script))
	}
	spec := pick(t, "spec", "", "completions: 3, completionMode: Indexed,", "podReplacementPolicy: Failed,", "activeDeadlineSeconds: 20, ttlSecondsAfterFinished: 30,")
	return applying(jobOf("parallelism: 2, backoffLimit: 2, "+spec, pick(t, "restart", "Never", "OnFailure"), script))
}

func randomChange(t *rapid.T, _ *engine.Cluster) model.Command {
	if rapid.Bool().Draw(t, "batch") {
		return model.Command{Target: pick(t, "target", "job/task", "cronjob/tick"), Patch: asJSON(fmt.Sprintf("{spec: {suspend: %t}}", rapid.Bool().Draw(t, "suspend")))}
	}
	command := settingImage("", pick(t, "image", allImages...))
	command.Target = pick(t, "target", "statefulset/db", "daemonset/agent")
	return command
}

func jobsOnlyAdvance(_ *engine.Cluster, step *model.Step, _ uint64) bool {
	return !slices.ContainsFunc(step.Changes, func(change model.Change) bool {
		before, _ := change.Before.(*batchv1.Job)
		after, _ := change.After.(*batchv1.Job)
		return before != nil && after != nil && (after.Status.Succeeded < before.Status.Succeeded || after.Status.Failed < before.Status.Failed ||
			hasFinished(before) && before.Status.String() != after.Status.String())
	})
}

func hasFinished(job *batchv1.Job) bool {
	return slices.ContainsFunc(job.Status.Conditions, func(c batchv1.JobCondition) bool { return c.Type == batchv1.JobComplete || c.Type == batchv1.JobFailed })
}

func ordinalsComeInTurn(c *engine.Cluster, step *model.Step, _ uint64) bool {
	if step.Actor.Name != model.StatefulSetController {
		return true
	}
	return !slices.ContainsFunc(step.Changes, func(change model.Change) bool {
		pod, isPod := change.After.(*v1.Pod)
		if !isPod || change.Before != nil || listOf[*appsv1.StatefulSet](c, "StatefulSet")[0].Spec.PodManagementPolicy == appsv1.ParallelPodManagement {
			return false
		}
		ordinal, _ := strconv.Atoi(pod.Labels[appsv1.PodIndexLabel])
		below, found := c.Get(model.Ref{Kind: "Pod", Namespace: pod.Namespace, Name: fmt.Sprint(pod.GenerateName, ordinal-1)})
		return ordinal > 0 && (!found || !isReady(below.(*v1.Pod)))
	})
}

// windDown does what a person has to for the workloads to settle: a StatefulSet waits for ever on a broken Pod, or one that has its name.
func windDown(s *story, give func(model.Command)) {
	give(model.Command{Target: "cronjob/tick", Patch: asJSON("{spec: {suspend: true}}")})
	give(model.Command{Target: "job/task", Patch: asJSON("{spec: {suspend: false}}")})
	for _, target := range []string{"statefulset/db", "daemonset/agent"} {
		give(model.Command{Target: target, Patch: settingImage("", goodImages[0]).Patch})
	}
	// A disk may have lost its zone's last node. TestRandomOutages has a set with claims come to rest.
	for _, set := range listOf[*appsv1.StatefulSet](s.Cluster(), "StatefulSet") {
		if len(set.Spec.VolumeClaimTemplates) > 0 {
			give(model.Command{Delete: "statefulset/" + set.Name})
		}
	}
	for _, pod := range s.pods() {
		hasClaim := slices.ContainsFunc(pod.Spec.Volumes, func(volume v1.Volume) bool { return volume.PersistentVolumeClaim != nil })
		if strings.HasPrefix(pod.Name, "db-") && (hasClaim || pod.Labels["app"] != "db" || !slices.Contains(goodImages, pod.Spec.Containers[0].Image)) {
			give(model.Command{Delete: "pod/" + pod.Name})
		}
	}
}

func workloadsAtRest(t *rapid.T, s *story) {
	owned := func(owner metav1.Object) int32 {
		return int32(len(slices.DeleteFunc(s.pods(), func(pod *v1.Pod) bool { return !metav1.IsControlledBy(pod, owner) || !isReady(pod) })))
	}
	for _, set := range listOf[*appsv1.StatefulSet](s.Cluster(), "StatefulSet") {
		status := set.Status
		counts := []int32{owned(set), status.Replicas, status.UpdatedReplicas, status.AvailableReplicas}
		require.Equal(t, slices.Repeat([]int32{*set.Spec.Replicas}, 4), counts)
		require.Equal(t, status.UpdateRevision, status.CurrentRevision)
	}
	for _, set := range listOf[*appsv1.DaemonSet](s.Cluster(), "DaemonSet") {
		status, nodes := set.Status, int32(len(s.Cluster().List("Node", "")))
		counts := []int32{owned(set), status.DesiredNumberScheduled, status.UpdatedNumberScheduled, status.NumberAvailable}
		require.Equal(t, slices.Repeat([]int32{nodes}, 4), counts)
	}
	for _, job := range listOf[*batchv1.Job](s.Cluster(), "Job") {
		require.True(t, hasFinished(job), job.Name)
	}
	for _, cronJob := range listOf[*batchv1.CronJob](s.Cluster(), "CronJob") {
		require.Empty(t, cronJob.Status.Active)
	}
	for _, pod := range s.pods() {
		require.Empty(t, pod.Finalizers, pod.Name)
	}
}
