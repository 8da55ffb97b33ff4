package view

import (
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kubestep/kubestep/engine"
	"github.com/kubestep/kubestep/engine/model"
)

// standing is a rollout at one time. old and updated are what its ReplicaSets ask for, since that is what the ceiling bounds.
type standing struct {
	at                      model.Time
	old, updated, available int
	wanted, ceiling, floor  int
}

func (p standing) isComplete() bool {
	return p.old == 0 && p.updated == p.wanted && p.available == p.wanted
}

// standings follows a Deployment from the last change of its template until that rollout is complete.
// current is the ReplicaSet that has the template, if one does. It returns nil if the template has not changed lately.
func (s *Scene) standings(deployment *appsv1.Deployment, current types.UID) []standing {
	const mostSteps = 100_000
	var now standing
	count := func(object model.Object, sign int) {
		set, isSet := object.(*appsv1.ReplicaSet)
		if !isSet || controllerOf(set) != deployment.UID {
			return
		}
		if now.available += sign * int(set.Status.AvailableReplicas); set.UID == current {
			now.updated += sign * int(*set.Spec.Replicas)
		} else {
			now.old += sign * int(*set.Spec.Replicas)
		}
	}
	bound := func(d *appsv1.Deployment) {
		now.wanted = int(*d.Spec.Replicas)
		now.ceiling, now.floor = engine.RolloutBounds(d)
	}
	for _, set := range s.sets {
		count(set, 1)
	}
	bound(deployment)
	// The present is known, so each step's writes are undone to find how things stood before it.
	var course []standing
	steps := s.History.Steps()
	for _, step := range slices.Backward(steps[max(len(steps)-mostSteps, 0):]) {
		after, began := now, false
		for _, change := range slices.Backward(step.Changes) {
			count(change.After, -1)
			count(change.Before, 1)
			if written, ok := change.After.(*appsv1.Deployment); ok && written.UID == deployment.UID {
				before, existed := change.Before.(*appsv1.Deployment)
				if !existed {
					return nil
				}
				began = began || before.Generation != written.Generation && !equality.Semantic.DeepEqual(before.Spec.Template, written.Spec.Template)
				bound(before)
			}
		}
		if after != now || began {
			after.at = step.At.Time
			course = append(course, after)
		}
		if began {
			slices.Reverse(course)
			if end := slices.IndexFunc(course, standing.isComplete); end >= 0 {
				return course[:end+1]
			}
			return course
		}
	}
	return nil
}

// pauseAction holds or releases a Deployment's rollouts.
func (s *Scene) pauseAction(d *Details, paused bool) {
	if paused {
		s.patchAction(d, "details.resume", resumePatch)
	} else {
		s.patchAction(d, "details.pause", pausePatch)
	}
}

const (
	pausePatch  = `{"spec":{"paused":true}}`
	resumePatch = `{"spec":{"paused":null}}`
)

func isPaused(object model.Object) bool {
	deployment, ok := object.(*appsv1.Deployment)
	return ok && deployment.Spec.Paused
}

func (s *Scene) pausedBadge(object model.Object) *Badge {
	if !isPaused(object) {
		return nil
	}
	return &Badge{Text: s.words.Say("rollout.paused"), Tone: Waiting, Tip: s.words.Say("rollout.paused.tip")}
}
