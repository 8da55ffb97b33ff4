package job

import (
	"cmp"
	"slices"
	"strconv"

	batchv1 "k8s.io/api/batch/v1"
	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubestep/kubestep/engine/internal/api"
	"github.com/kubestep/kubestep/engine/internal/controller/workload"
	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

// manage creates or deletes Pods until as many run as should.
func (r *run) manage() {
	wanted := r.wantedActive()
	if surplus := r.surplus(wanted); len(surplus) > 0 {
		r.tell(model.Major, "delete", "count", sim.Number(len(surplus)), "active", sim.Number(len(r.active)), "allowed", sim.Number(wanted))
		for _, pod := range surplus {
			untrack(r.w, pod) // it is not to count as a failure
			workload.DeletePod(r.w, events, r.job, pod)
		}
		r.active = slices.DeleteFunc(r.active, func(pod *v1.Pod) bool { return slices.Contains(surplus, pod) })
		r.terminating = append(r.terminating, surplus...)
		return
	}
	present := r.active
	if r.awaitsEnd() {
		present = slices.Concat(r.active, r.terminating)
	}
	if missing := min(wanted-len(present), workload.Burst); missing > 0 && !r.backsOff(r.backoff.whole) {
		r.create(r.nextIndexes(missing, present))
	}
	if r.resume != 0 && len(r.counted) > 0 {
		r.tell(model.Major, "backoff", "wait", sim.Number(r.wait))
	}
	if len(r.counted) > 0 {
		r.tell(model.Major, r.orWorkers("counted"), "active", sim.Number(len(r.active)))
	}
}

func (r *run) wantedActive() int {
	switch spec := &r.job.Spec; {
	case *spec.Suspend:
		return 0
	case spec.Completions != nil:
		return max(min(int(*spec.Completions)-int(r.status.Succeeded), int(*spec.Parallelism)), 0)
	case r.status.Succeeded > 0:
		// One success says that the shared queue is empty: the others may finish, and no more start.
		return len(r.active)
	}
	return int(*r.job.Spec.Parallelism)
}

// surplus picks the Pods to delete: those without an index of their own, and then those that have come least far.
func (r *run) surplus(wanted int) (surplus []*v1.Pod) {
	furthestFirst := slices.SortedFunc(slices.Values(r.active), func(a, b *v1.Pod) int {
		return cmp.Or(cmp.Compare(workload.Progress(b), workload.Progress(a)), cmp.Compare(api.Arrival(r.w, a), api.Arrival(r.w, b)))
	})
	kept, taken := 0, map[int]bool{-1: true}
	for _, pod := range furthestFirst {
		if index := r.indexOf(pod); kept == wanted || r.isIndexed() && taken[index] {
			surplus = append(surplus, pod)
		} else {
			kept, taken[index] = kept+1, true
		}
	}
	return surplus
}

// backsOff reports whether a streak of failures still holds the next Pod back, and notes until when.
func (r *run) backsOff(s streak) bool {
	due := s.last + s.delay()
	if s.delay() == 0 || due <= r.w.Now() {
		return false
	}
	if r.resume = workload.Sooner(r.resume, due); r.resume == due {
		r.wait = s.delay()
	}
	return true
}

// nextIndexes picks the lowest indexes that have neither ended nor a Pod. For a Job without indexes, each is -1.
func (r *run) nextIndexes(count int, present []*v1.Pod) []int {
	if !r.isIndexed() {
		return slices.Repeat([]int{-1}, count)
	}
	taken := slices.Concat(r.completed, r.failed)
	for _, pod := range present {
		taken = append(taken, span{r.indexOf(pod), r.indexOf(pod)})
	}
	taken = taken.merged()
	var next []int
	for index := taken.firstFree(0); index < r.completions() && len(next) < count; index = taken.firstFree(index + 1) {
		next = append(next, index)
	}
	return slices.DeleteFunc(next, func(index int) bool { return r.backsOff(r.backoff.byIndex[index]) })
}

func (r *run) create(indexes []int) {
	found := len(r.active)
	for _, index := range indexes {
		pod := workload.NewPod(r.job, &r.job.Spec.Template)
		if track(pod); index >= 0 {
			r.giveIndex(pod, index)
		}
		if r.refusal = workload.CreatePod(r.w, events, r.job, pod); r.refusal != nil {
			break
		}
		r.active = append(r.active, pod)
	}
	if created := len(r.active) - found; created > 0 {
		r.tell(model.Major, r.orWorkers("create"), "count", sim.Number(created), "pod", r.active[found].Name,
			"active", sim.Number(found), "parallelism", sim.Number(*r.job.Spec.Parallelism))
	}
}

func (r *run) giveIndex(pod *v1.Pod, index int) {
	const key, variable, longestPrefix = batchv1.JobCompletionIndexAnnotation, "JOB_COMPLETION_INDEX", 58
	text := strconv.Itoa(index)
	metav1.SetMetaDataAnnotation(&pod.ObjectMeta, key, text)
	metav1.SetMetaDataLabel(&pod.ObjectMeta, key, text)
	pod.Spec.Hostname = r.job.Name + "-" + text
	pod.GenerateName = r.job.Name[:min(len(r.job.Name), longestPrefix-len(text)-2)] + "-" + text + "-"
	for _, containers := range [][]v1.Container{pod.Spec.InitContainers, pod.Spec.Containers} {
		for i, container := range containers {
			if !slices.ContainsFunc(container.Env, func(env v1.EnvVar) bool { return env.Name == variable }) {
				source := &v1.EnvVarSource{FieldRef: &v1.ObjectFieldSelector{FieldPath: "metadata.labels['" + key + "']"}}
				containers[i].Env = append(containers[i].Env, v1.EnvVar{Name: variable, ValueFrom: source})
			}
		}
	}
	if failures := r.backoff.byIndex[index]; r.job.Spec.BackoffLimitPerIndex != nil {
		if pod.Annotations[batchv1.JobIndexFailureCountAnnotation] = strconv.Itoa(failures.counted); failures.ignored > 0 {
			pod.Annotations[batchv1.JobIndexIgnoredFailureCountAnnotation] = strconv.Itoa(failures.ignored)
		}
	}
}
