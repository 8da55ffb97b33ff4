package job

import (
	"cmp"
	"slices"

	batchv1 "k8s.io/api/batch/v1"
	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/kubestep/kubestep/engine/internal/api"
	"github.com/kubestep/kubestep/engine/internal/controller/ownership"
	"github.com/kubestep/kubestep/engine/internal/controller/workload"
	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

// strayPrefix marks the queued key of a Pod that has the finalizer, and no Job to count it.
const strayPrefix = "stray:"

// isTracked reports whether a Pod has the finalizer that keeps it in the API until its Job has counted it.
func isTracked(pod *v1.Pod) bool {
	return slices.Contains(pod.Finalizers, batchv1.JobTrackingFinalizer)
}

func track(pod *v1.Pod) {
	if !isTracked(pod) {
		pod.Finalizers = append(slices.Clip(pod.Finalizers), batchv1.JobTrackingFinalizer)
	}
}

// untrack takes the finalizer off a Pod as it is stored now, and reports whether there was one.
func untrack(w *sim.World, pod *v1.Pod) bool {
	if pod = api.Pods.Get(w, api.Key(pod)); pod == nil || !isTracked(pod) {
		return false
	}
	api.Pods.Update(w, pod, func(next *v1.Pod) {
		next.Finalizers = slices.DeleteFunc(slices.Clone(pod.Finalizers), func(name string) bool { return name == batchv1.JobTrackingFinalizer })
	})
	return true
}

// trackedPods is Pods, with the finalizer put on any that is adopted.
type trackedPods struct{ *api.Of[*v1.Pod] }

func (trackedPods) Update(w *sim.World, pod *v1.Pod, change func(*v1.Pod)) *v1.Pod {
	return api.Pods.Update(w, pod, func(next *v1.Pod) {
		if change(next); metav1.GetControllerOfNoCopy(next) != nil {
			track(next)
		}
	})
}

func isStray(w *sim.World, pod *v1.Pod) bool {
	if pod == nil || !isTracked(pod) {
		return false
	}
	job := api.Jobs.Get(w, ownership.ControllerKey(pod, "Job"))
	return job == nil || !metav1.IsControlledBy(pod, job) || isOurs(job) && workload.JobEnd(job) != nil
}

func noteStray(w *sim.World, pod *v1.Pod) {
	if isStray(w, pod) {
		w.Wake(loop.Self, strayPrefix+api.Key(pod))
	}
}

func releaseStray(w *sim.World, pod *v1.Pod) {
	if isStray(w, pod) {
		w.Tell(model.Minor, model.RefOf(pod), "job.stray", "pod", pod.Name)
		untrack(w, pod)
	}
}

// awaitsEnd reports whether a Pod that is being deleted is neither counted nor replaced until it has stopped.
func (r *run) awaitsEnd() bool { return *r.job.Spec.PodReplacementPolicy == batchv1.Failed }

// survey sorts the Pods, and counts those that have newly ended in the order that they did.
func (r *run) survey(pods []*v1.Pod) {
	for _, pod := range pods {
		switch {
		case api.IsActive(pod):
			r.active = append(r.active, pod)
		case !api.IsTerminal(pod):
			r.terminating = append(r.terminating, pod)
		}
		if isTracked(pod) {
			r.w.Saw(model.RefOf(pod))
			if api.IsTerminal(pod) || pod.DeletionTimestamp != nil && !r.awaitsEnd() {
				r.counted = append(r.counted, pod)
			}
		}
	}
	if r.isIndexed() {
		r.completed = parseIndexes(r.status.CompletedIndexes, r.completions())
		r.failed = parseIndexes(ptr.Deref(r.status.FailedIndexes, ""), r.completions())
	}
	slices.SortStableFunc(r.counted, func(a, b *v1.Pod) int { return cmp.Compare(endOf(a), endOf(b)) })
	for _, pod := range r.counted {
		if pod.Status.Phase == v1.PodSucceeded {
			r.countSuccess(pod)
		} else {
			r.countFailure(pod)
		}
	}
	if r.isIndexed() {
		r.status.CompletedIndexes, r.status.Succeeded = r.completed.String(), int32(r.completed.count())
	}
	if r.job.Spec.BackoffLimitPerIndex != nil {
		r.status.FailedIndexes = new(r.failed.String())
	}
}

func (r *run) countSuccess(pod *v1.Pod) {
	r.backoff.whole = streak{}
	if !r.isIndexed() {
		r.status.Succeeded++
		r.uncounted.Succeeded = append(r.uncounted.Succeeded, pod.UID)
	} else if index := r.indexOf(pod); index >= 0 && !r.failed.has(index) {
		r.completed = r.completed.with(index)
	}
}

func (r *run) countFailure(pod *v1.Pod) {
	action, message := ruleFor(r.job.Spec.PodFailurePolicy, pod)
	ignored := action == batchv1.PodFailurePolicyActionIgnore
	if !ignored {
		r.status.Failed++
		r.uncounted.Failed = append(r.uncounted.Failed, pod.UID)
	}
	if action == batchv1.PodFailurePolicyActionFailJob && r.fatal == "" {
		r.fatal = message
	}
	limit, index := r.job.Spec.BackoffLimitPerIndex, r.indexOf(pod)
	if limit == nil {
		r.backoff.whole = r.backoff.whole.after(pod, ignored)
	} else if index >= 0 && !r.completed.has(index) {
		if failures := r.backoff.noteIndex(index, pod, ignored); failures > int(*limit) || action == batchv1.PodFailurePolicyActionFailIndex {
			r.failed = r.failed.with(index)
		}
	}
}
