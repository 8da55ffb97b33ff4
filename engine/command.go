package engine

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubestep/kubestep/engine/internal/api"
	"github.com/kubestep/kubestep/engine/internal/fault"
	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

var cascades = map[string]string{
	"": "", "background": "", "foreground": metav1.FinalizerDeleteDependents, "orphan": metav1.FinalizerOrphanDependents,
}

// execute carries out the step's command. After an error the world is half changed, and must be dropped.
func execute(w *sim.World, step *model.Step) (model.Outcome, error) {
	command := *step.Command
	verbs := []bool{len(command.Apply) > 0, len(command.Patch) > 0, command.Delete != "", command.Fault != "", command.Cure != ""}
	if len(slices.DeleteFunc(verbs, func(given bool) bool { return !given })) != 1 {
		return model.Outcome{}, errors.New("a command needs exactly one of apply, patch, delete, fault and cure")
	}
	switch {
	case command.Fault != "":
		return model.Outcome{}, fault.Inject(w, command, components)
	case command.Cure != "":
		return model.Outcome{}, fault.Cure(w, command)
	case command.Delete != "":
		return executeDelete(w, command)
	case len(command.Patch) > 0:
		return executePatch(w, step)
	}
	return executeApply(w, step)
}

func executeApply(w *sim.World, step *model.Step) (model.Outcome, error) {
	var outcome model.Outcome
	var refusals []error
	var last model.Ref
	for i, manifest := range step.Command.Apply {
		applied, err := api.Apply(w, manifest)
		if err != nil {
			refusals = append(refusals, &model.ObjectError{Index: i, Err: err})
		}
		outcome.Lines, outcome.Warnings = append(outcome.Lines, applied.Line), append(outcome.Warnings, applied.Warnings...)
		last = applied.Ref
	}
	if len(step.Changes) > 1 {
		w.Tell(model.Major, step.Changes[0].Ref, "user.applied", "count", sim.Number(len(step.Changes)))
	} else {
		tellWrite(w, step, last)
	}
	return outcome, errors.Join(refusals...)
}

func executePatch(w *sim.World, step *model.Step) (model.Outcome, error) {
	ref, kind, err := objectTarget(step.Command.Target)
	if err != nil {
		return model.Outcome{}, err
	}
	verb := "patched"
	changed, err := kind.Patch(w, api.KeyOf(ref), step.Command.Patch)
	if !changed {
		verb += " (no change)"
	}
	tellWrite(w, step, ref)
	return model.Outcome{Lines: []string{api.Report(kind.Resource(), ref.Name, verb)}}, err
}

func executeDelete(w *sim.World, command model.Command) (model.Outcome, error) {
	ref, kind, err := objectTarget(command.Delete)
	finalizer, known := cascades[command.Cascade]
	switch {
	case err != nil:
		return model.Outcome{}, err
	case !known:
		return model.Outcome{}, fmt.Errorf("cascade is %q, and must be background, foreground or orphan", command.Cascade)
	case ref.Kind == "Namespace":
		return model.Outcome{}, errors.New("deleting a Namespace is not simulated")
	}
	if err := kind.Delete(w, api.KeyOf(ref), api.Deletion{Grace: command.GracePeriodSeconds, Finalizer: finalizer}); err != nil {
		return model.Outcome{}, err
	}
	key := "user.deleted"
	if _, remains := api.Find(w, ref); remains {
		key = "user.deleting"
	}
	w.Tell(model.Major, ref, key, "kind", ref.Kind, "name", ref.Name)
	line := fmt.Sprintf("%s %q deleted", strings.ToLower(kind.Resource().GroupKind().String()), ref.Name)
	if ref.Namespace != "" {
		line += " from " + ref.Namespace + " namespace"
	}
	return model.Outcome{Lines: []string{line}}, nil
}

func objectTarget(target string) (model.Ref, api.Kind, error) {
	ref, err := api.ParseTarget(target)
	if err == nil && ref.Kind == model.ComponentKind {
		err = fmt.Errorf("%s is not an API object", ref)
	}
	return ref, api.KindNamed(ref.Kind), err
}

// tellWrite narrates a command that wrote one object, or none, by what it changed.
func tellWrite(w *sim.World, step *model.Step, ref model.Ref) {
	if len(step.Changes) == 0 {
		w.Tell(model.Major, ref, "user.unchanged", "kind", ref.Kind, "name", ref.Name)
		return
	}
	change := step.Changes[0]
	tell := func(key string, values ...string) {
		w.Tell(model.Major, change.Ref, key, append(values, "kind", change.Ref.Kind, "name", change.Ref.Name)...)
	}
	had, oldTemplate := replicated(change.Before)
	has, template := replicated(change.After)
	switch {
	case change.Before == nil && template != nil:
		tell("user.createdWorkload", "wanted", sim.Number(has), "image", api.Images(template))
	case change.Before == nil:
		tell("user.created")
	case template != nil && api.Images(template) != api.Images(oldTemplate):
		tell("user.image", "image", api.Images(template))
	case template != nil && had != has:
		tell("user.scaled", "from", sim.Number(had), "to", sim.Number(has))
	default:
		tell("user.changed")
	}
}

func replicated(object model.Object) (replicas int32, template *v1.PodSpec) {
	switch object := object.(type) {
	case *appsv1.Deployment:
		return *object.Spec.Replicas, &object.Spec.Template.Spec
	case *appsv1.ReplicaSet:
		return *object.Spec.Replicas, &object.Spec.Template.Spec
	}
	return 0, nil
}
