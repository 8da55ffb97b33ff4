package deployment

import (
	"fmt"
	"reflect"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	v1 "k8s.io/api/core/v1"

	"github.com/kubestep/kubestep/engine/internal/api"
	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

// Reasons of the Progressing condition that the controller reads back.
const (
	rolledOut = "NewReplicaSetAvailable"
	timedOut  = "ProgressDeadlineExceeded"
	paused    = "DeploymentPaused"
)

func (r *rollout) writeStatus() {
	s := &r.status
	s.ObservedGeneration = r.d.Generation
	s.Replicas = int32(r.sum(func(set *appsv1.ReplicaSet) int { return int(set.Status.Replicas) }))
	s.ReadyReplicas = int32(r.sum(func(set *appsv1.ReplicaSet) int { return int(set.Status.ReadyReplicas) }))
	s.AvailableReplicas = int32(r.sum(available))
	s.UnavailableReplicas = int32(max(r.sum(size)-r.sum(available), 0))
	s.UpdatedReplicas = 0
	revision := r.d.Annotations[revisionAnnotation]
	if r.current >= 0 {
		s.UpdatedReplicas, revision = r.sets[r.current].Status.Replicas, r.sets[r.current].Annotations[revisionAnnotation]
	}
	r.noteAvailability()
	r.noteFailure()
	r.noteProgress()
	if revised := revision != r.d.Annotations[revisionAnnotation]; revised || !reflect.DeepEqual(r.status, r.d.Status) {
		r.tell(model.Minor, "status", "ready", sim.Number(s.ReadyReplicas))
		api.Deployments.Update(r.w, r.d, func(next *appsv1.Deployment) {
			if next.Status = r.status; revised {
				next.Annotations = merged(next.Annotations, map[string]string{revisionAnnotation: revision})
			}
		})
	}
}

func (r *rollout) isComplete() bool {
	s, wanted := r.status, int32(r.wanted())
	return s.UpdatedReplicas == wanted && s.Replicas == wanted && s.AvailableReplicas == wanted
}

func (r *rollout) noteAvailability() {
	if _, floor := r.bounds(); int(r.status.AvailableReplicas) >= floor {
		r.setCondition(appsv1.DeploymentAvailable, v1.ConditionTrue, "MinimumReplicasAvailable", "Deployment has minimum availability.")
	} else {
		r.setCondition(appsv1.DeploymentAvailable, v1.ConditionFalse, "MinimumReplicasUnavailable", "Deployment does not have minimum availability.")
	}
}

func (r *rollout) noteFailure() {
	for _, set := range slices.Backward(r.sets) {
		if len(set.Status.Conditions) > 0 {
			failure := set.Status.Conditions[0]
			r.setCondition(appsv1.DeploymentReplicaFailure, failure.Status, failure.Reason, failure.Message)
			return
		}
	}
	r.status.Conditions = r.conditionsWithout(appsv1.DeploymentReplicaFailure)
}

func (r *rollout) notePause() {
	switch reason := r.progressReason(); {
	case reason == timedOut:
	case r.d.Spec.Paused:
		r.setProgress(v1.ConditionUnknown, paused, "Deployment is paused")
	case reason == paused:
		r.setProgress(v1.ConditionUnknown, "DeploymentResumed", "Deployment is resumed")
	}
}

// noteProgress keeps the Progressing condition, and the timer of its deadline.
// Once a rollout is done, neither scaling nor a failing Pod reopens it.
func (r *rollout) noteProgress() {
	deadline := sim.Work{Actor: self, Key: api.Key(r.d), Purpose: "deadline"}
	now, was := r.status, r.d.Status
	subject := fmt.Sprintf("Deployment %q", r.d.Name)
	if r.current >= 0 {
		subject = fmt.Sprintf("ReplicaSet %q", r.sets[r.current].Name)
	}
	switch reason := r.progressReason(); {
	case r.d.Spec.Paused || r.d.DeletionTimestamp != nil || reason == rolledOut && now.Replicas == now.UpdatedReplicas:
	case r.isComplete():
		r.tell(model.Major, "complete")
		r.setProgress(v1.ConditionTrue, rolledOut, subject+" has successfully progressed.")
	case now.UpdatedReplicas > was.UpdatedReplicas || now.Replicas-now.UpdatedReplicas < was.Replicas-was.UpdatedReplicas ||
		now.ReadyReplicas > was.ReadyReplicas || now.AvailableReplicas > was.AvailableReplicas:
		r.putCondition(appsv1.DeploymentProgressing, v1.ConditionTrue, "ReplicaSetUpdated", subject+" is progressing.")
	case r.deadline() > 0 && r.w.Now() >= r.deadline():
		r.tell(model.Major, "timedOut", "deadline", sim.Number(api.Seconds(*r.d.Spec.ProgressDeadlineSeconds)))
		r.setProgress(v1.ConditionFalse, timedOut, subject+" has timed out progressing.")
	}
	if due, armed := r.deadline(), r.w.Armed(deadline); due == 0 {
		r.w.Cancel(deadline)
	} else if armed == nil || armed.Due != due {
		r.w.ArmShown(deadline, due, model.RefOf(r.d), "deadline")
	}
}

// deadline is when the rollout counts as stuck, or 0 if it is not being timed.
func (r *rollout) deadline() model.Time {
	progress := r.condition(appsv1.DeploymentProgressing)
	if progress == nil || r.d.Spec.Paused || r.d.DeletionTimestamp != nil || progress.Reason == rolledOut || progress.Status == v1.ConditionFalse {
		return 0
	}
	return model.TimeOf(progress.LastUpdateTime.Time) + api.Seconds(*r.d.Spec.ProgressDeadlineSeconds) + model.Second
}

func (r *rollout) progressReason() string {
	if progress := r.condition(appsv1.DeploymentProgressing); progress != nil {
		return progress.Reason
	}
	return ""
}

func (r *rollout) condition(conditionType appsv1.DeploymentConditionType) *appsv1.DeploymentCondition {
	for i := range r.status.Conditions {
		if r.status.Conditions[i].Type == conditionType {
			return &r.status.Conditions[i]
		}
	}
	return nil
}

func (r *rollout) conditionsWithout(conditionType appsv1.DeploymentConditionType) []appsv1.DeploymentCondition {
	return slices.DeleteFunc(slices.Clone(r.status.Conditions), func(c appsv1.DeploymentCondition) bool { return c.Type == conditionType })
}

func (r *rollout) setProgress(status v1.ConditionStatus, reason, message string) bool {
	return r.setCondition(appsv1.DeploymentProgressing, status, reason, message)
}

// setCondition puts a condition unless it has that status and reason already, and reports whether it did.
func (r *rollout) setCondition(conditionType appsv1.DeploymentConditionType, status v1.ConditionStatus, reason, message string) bool {
	if old := r.condition(conditionType); old != nil && old.Status == status && old.Reason == reason {
		return false
	}
	r.putCondition(conditionType, status, reason, message)
	return true
}

func (r *rollout) putCondition(conditionType appsv1.DeploymentConditionType, status v1.ConditionStatus, reason, message string) {
	now := api.Now(r.w)
	condition := appsv1.DeploymentCondition{Type: conditionType, Status: status, Reason: reason, Message: message, LastUpdateTime: now, LastTransitionTime: now}
	if old := r.condition(conditionType); old != nil && old.Status == status {
		condition.LastTransitionTime = old.LastTransitionTime
	}
	r.status.Conditions = append(r.conditionsWithout(conditionType), condition)
}
