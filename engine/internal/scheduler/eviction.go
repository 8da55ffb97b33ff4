package scheduler

import (
	"fmt"

	v1 "k8s.io/api/core/v1"

	"github.com/kubestep/kubestep/engine/internal/api"
	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

// planEviction has the victims removed beside the next cycle, which does not wait for that.
func planEviction(w *sim.World, pod *v1.Pod, node string, victims []model.Victim) {
	t := tickets.At(w, api.Key(pod))
	t.victims = nil
	for _, victim := range victims {
		w.Saw(victim.Pod)
		t.victims = append(t.victims, placed.At(w, api.KeyOf(victim.Pod)))
	}
	tickets.Set(w, api.Key(pod), t)
	w.Arm(sim.Work{Actor: self, Key: api.Key(pod), Purpose: evictDue}, w.Now()+filterTime)
	// Lesser Pods that were promised this node may no longer fit there, and must look again.
	for _, nominee := range nominees.Values(w, "") {
		if nominee.node == node && nominee.priority() < *pod.Spec.Priority {
			api.Pods.Update(w, api.Pods.Get(w, api.Key(nominee.pod)), func(next *v1.Pod) { next.Status.NominatedNodeName = "" })
		}
	}
}

// evict deletes a Pod's victims, each with its own grace period. No budget is asked any more.
func evict(w *sim.World, preemptor *v1.Pod) {
	var victims []*podInfo
	for _, planned := range tickets.At(w, api.Key(preemptor)).victims {
		if p := placed.At(w, api.Key(planned.pod)); p != nil && p.pod.UID == planned.pod.UID {
			victims = append(victims, p)
		}
	}
	if victims == nil {
		return
	}
	w.Tell(model.Major, victims[0].ref(), "scheduler.preempted",
		"pod", preemptor.Name, "node", victims[0].node, "victim", victims[0].pod.Name, "count", sim.Number(len(victims)))
	w.Saw(model.RefOf(preemptor))
	for _, victim := range victims {
		key := api.Key(victim.pod)
		pod := api.Pods.Get(w, key)
		events.Normal(w, pod, "Preempted", fmt.Sprintf("Preempted by pod %s on node %s", preemptor.UID, victim.node))
		if tickets.At(w, key).state == model.AtPermit {
			unreserve(w, victim, "preempted")
			continue
		}
		api.SetPodCondition(w, pod, v1.PodCondition{
			Type: v1.DisruptionTarget, Status: v1.ConditionTrue, Reason: v1.PodReasonPreemptionByScheduler,
			Message: v1.DefaultSchedulerName + ": preempting to accommodate a higher priority pod",
		})
		_ = api.Pods.Delete(w, key, api.Deletion{}) // it exists, and nothing refuses to delete a Pod
	}
}
