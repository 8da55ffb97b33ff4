package engine

import (
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/kubestep/kubestep/engine/internal/api"
	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

func (e execution) tell(ref model.Ref, key string, values ...string) {
	e.w.Tell(model.Major, ref, "user."+key, append(values, "kind", ref.Kind, "name", ref.Name)...)
}

// tellRequest narrates a write to the API.
func (e execution) tellRequest(request model.Request, ref model.Ref) {
	object, remains := api.Find(e.w, ref)
	switch {
	case request.Verb == "delete" && request.Name == "":
		e.tell(model.Ref{Kind: ref.Kind}, "deletedAll", "count", sim.Number(len(e.step.Changes)))
	case request.Verb == "delete" && remains && slices.Contains(object.GetFinalizers(), metav1.FinalizerOrphanDependents):
		e.tell(ref, "orphaning")
	case request.Verb == "delete" && remains && slices.Contains(object.GetFinalizers(), metav1.FinalizerDeleteDependents):
		e.tell(ref, "foreground")
	case request.Verb == "delete" && remains:
		e.tell(ref, "deleting")
	case request.Verb == "delete":
		e.tell(ref, "deleted")
	case request.Subresource == "eviction":
		e.tell(ref, "evicted")
	case request.Subresource == "binding":
		e.tell(ref, "bound", "node", object.(*v1.Pod).Spec.NodeName)
	case request.Subresource == "status" && len(e.step.Changes) > 0:
		e.tell(ref, "status")
	default:
		e.tellWrite(ref)
	}
}

// tellWrite narrates a command that was to write one object, by what it changed.
func (e execution) tellWrite(ref model.Ref) {
	at := slices.IndexFunc(e.step.Changes, func(change model.Change) bool { return change.Ref == ref })
	if at < 0 {
		e.tell(ref, "unchanged")
		return
	}
	change := e.step.Changes[at]
	had, oldTemplate := replicated(change.Before)
	has, template := replicated(change.After)
	switch {
	case change.After == nil:
		e.tell(ref, "released")
	case change.Before == nil && template != nil:
		e.tell(ref, "createdWorkload", "wanted", sim.Number(has), "image", api.Images(template))
	case change.Before == nil:
		e.tell(ref, "created")
	case template != nil && api.Images(template) != api.Images(oldTemplate):
		e.tell(ref, "image", "image", api.Images(template))
	case template != nil && had != has:
		e.tell(ref, "scaled", "from", sim.Number(had), "to", sim.Number(has))
	case isCordoned(change.After) && !isCordoned(change.Before):
		e.tell(ref, "cordoned")
	case isCordoned(change.Before) && !isCordoned(change.After):
		e.tell(ref, "uncordoned")
	case isPaused(change.After) && !isPaused(change.Before):
		e.tell(ref, "paused")
	case isPaused(change.Before) && !isPaused(change.After):
		e.tell(ref, "resumed")
	default:
		e.tellLabel(change)
	}
}

// tellLabel names the label that a write changed, if it changed just one and left the spec alone.
func (e execution) tellLabel(change model.Change) {
	before, after := change.Before.GetLabels(), change.After.GetLabels()
	var changed []string
	for key := range labels.Merge(before, after) {
		was, had := before[key]
		if is, has := after[key]; is != was || has != had {
			changed = append(changed, key)
		}
	}
	if len(changed) != 1 || change.Before.GetGeneration() != change.After.GetGeneration() {
		e.tell(change.Ref, "changed")
	} else if value, has := after[changed[0]]; has {
		e.tell(change.Ref, "labelled", "label", changed[0]+"="+value)
	} else {
		e.tell(change.Ref, "unlabelled", "label", changed[0])
	}
}

func isPaused(object model.Object) bool {
	deployment, isDeployment := object.(*appsv1.Deployment)
	return isDeployment && deployment.Spec.Paused
}

func isCordoned(object model.Object) bool {
	node, isNode := object.(*v1.Node)
	return isNode && node.Spec.Unschedulable
}

func replicated(object model.Object) (replicas int32, template *v1.PodSpec) {
	switch object := object.(type) {
	case *appsv1.Deployment:
		return *object.Spec.Replicas, &object.Spec.Template.Spec
	case *appsv1.ReplicaSet:
		return *object.Spec.Replicas, &object.Spec.Template.Spec
	case *appsv1.StatefulSet:
		return *object.Spec.Replicas, &object.Spec.Template.Spec
	}
	return 0, nil
}
