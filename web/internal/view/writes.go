package view

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	v1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/kubestep/kubestep/engine"
	"github.com/kubestep/kubestep/engine/model"
	"github.com/kubestep/kubestep/web/internal/words"
)

// API is the API server's card: what the step being told of wrote.
type API struct {
	Actor  Actor
	Writes []Write
	More   string
	Empty  string
}

// Write is one object that changed, and the change that matters most.
type Write struct {
	Target     string
	Kind, Name string
	What       string
}

// API works out the API server's card.
func (s *Scene) API() API {
	const most = 3
	card, changes := API{Empty: s.words.Say("plane.idle")}, s.writes()
	if s.step != nil {
		card.Empty = s.words.Say("plane.noWrite")
	}
	if card.Actor = s.actor(model.Actor{Name: model.APIServer}); card.Actor.Stopped {
		card.Empty = s.words.Say("plane.apiStopped")
	}
	if len(changes) > most {
		changes, card.More = changes[:most-1], moreThings(s.words, len(changes)-most+1)
	}
	for _, change := range changes {
		_, name := words.SplitName(change.Ref.Name)
		if change.Ref.Kind == "ReplicaSet" {
			name = name[strings.LastIndex(name, "-")+1:]
		}
		card.Writes = append(card.Writes, Write{change.Ref.String(), strings.Replace(change.Ref.Kind, autoscalerKind, "HPA", 1), name, s.describe(change)})
	}
	return card
}

// writes are the step's changes, one for each object, without events and the counts that controllers keep.
func (s *Scene) writes() []model.Change {
	if s.step == nil || s.Phase != model.WholeStep {
		return nil
	}
	changes := writesOf(s.step)
	if telling := slices.DeleteFunc(slices.Clone(changes), isBookkeeping); len(telling) > 0 {
		return telling
	}
	return changes
}

func nominationOf(pod *v1.Pod) string {
	if pod.Status.NominatedNodeName == "" {
		return ""
	}
	return "nominated: " + pod.Status.NominatedNodeName
}

func isBookkeeping(change model.Change) bool {
	isWorkload := slices.Contains([]string{"Deployment", "ReplicaSet", "StatefulSet", "DaemonSet", "CronJob", autoscalerKind}, change.Ref.Kind)
	return isWorkload && change.Before != nil && change.After != nil && change.Before.GetGeneration() == change.After.GetGeneration() &&
		controllerOf(change.Before) == controllerOf(change.After)
}

func (s *Scene) describe(change model.Change) string {
	switch {
	case change.After == nil:
		return s.words.Say("write.removed")
	case change.Before == nil:
		return s.words.Say("write.created")
	}
	before := headlines(change.Before)
	for i, line := range headlines(change.After) {
		if line != before[i] && line != "" {
			return line
		}
	}
	return cmp.Or(s.describeTies(change.Before, change.After), s.words.Say("write.updated"))
}

// describeTies is the change of an object's controller or the first of its labels, or "".
func (s *Scene) describeTies(before, after model.Object) string {
	if owner := metav1.GetControllerOfNoCopy(after); owner != nil && owner.UID != controllerOf(before) {
		return s.words.Say("write.owner", "name", owner.Name)
	} else if owner == nil && controllerOf(before) != "" {
		return s.words.Say("write.noOwner")
	}
	for _, key := range slices.Sorted(maps.Keys(labels.Merge(before.GetLabels(), after.GetLabels()))) {
		was, had := before.GetLabels()[key]
		if is, has := after.GetLabels()[key]; !has {
			return key + ": null"
		} else if is != was || !had {
			return key + ": " + is
		}
	}
	return ""
}

// headlines are the fields of an object that a learner would look at, the most telling first.
func headlines(object model.Object) []string {
	lines := []string{""}
	if object.GetDeletionTimestamp() != nil {
		lines[0] = "deletionTimestamp"
	}
	switch object := object.(type) {
	case *v1.Pod:
		return append(lines, "nodeName: "+object.Spec.NodeName, engine.Summarize(object).Status, nominationOf(object),
			"Ready: "+string(conditionOf(object, v1.PodReady)), "PodScheduled: "+string(conditionOf(object, v1.PodScheduled)))
	case *appsv1.ReplicaSet:
		return append(lines, "replicas: "+number(*object.Spec.Replicas), "image: "+imagesOf(&object.Spec.Template.Spec))
	case *appsv1.StatefulSet:
		return append(lines, "replicas: "+number(*object.Spec.Replicas), "image: "+imagesOf(&object.Spec.Template.Spec), "ready: "+number(object.Status.ReadyReplicas))
	case *appsv1.DaemonSet:
		return append(lines, "image: "+imagesOf(&object.Spec.Template.Spec), "ready: "+number(object.Status.NumberReady))
	case *autoscaler:
		return append(lines, "minReplicas: "+number(*object.Spec.MinReplicas), "maxReplicas: "+number(object.Spec.MaxReplicas), "desiredReplicas: "+number(object.Status.DesiredReplicas))
	case *appsv1.ControllerRevision:
		return append(lines, "revision: "+number(object.Revision))
	case *batchv1.CronJob:
		return append(lines, "suspend: "+strconv.FormatBool(*object.Spec.Suspend), "schedule: "+object.Spec.Schedule)
	case *batchv1.Job:
		state, status := "", object.Status
		if condition := jobState(object); condition != nil {
			state = string(condition.Type)
		}
		return append(lines, "suspend: "+strconv.FormatBool(*object.Spec.Suspend), state,
			"succeeded: "+number(status.Succeeded), "failed: "+number(status.Failed), "active: "+number(status.Active))
	case *appsv1.Deployment:
		progress := ""
		for _, condition := range object.Status.Conditions {
			if condition.Type == appsv1.DeploymentProgressing {
				progress = condition.Reason
			}
		}
		return append(lines, "image: "+imagesOf(&object.Spec.Template.Spec), "replicas: "+number(*object.Spec.Replicas),
			"paused: "+strconv.FormatBool(object.Spec.Paused), progress)
	case *policyv1.PodDisruptionBudget:
		return append(lines, "disruptionsAllowed: "+number(object.Status.DisruptionsAllowed))
	case *v1.Node:
		ready := ""
		for _, condition := range object.Status.Conditions {
			if condition.Type == v1.NodeReady {
				ready = "Ready: " + string(condition.Status)
			}
		}
		return append(lines, ready, "unschedulable: "+strconv.FormatBool(object.Spec.Unschedulable), "taints: "+number(len(object.Spec.Taints)))
	}
	return lines
}
