package engine

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubestep/kubestep/engine/internal/api"
	"github.com/kubestep/kubestep/engine/internal/chaos"
	"github.com/kubestep/kubestep/engine/internal/fault"
	"github.com/kubestep/kubestep/engine/internal/machine"
	"github.com/kubestep/kubestep/engine/internal/scheduler"
	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

var cascades = map[string]metav1.DeletionPropagation{
	"": metav1.DeletePropagationBackground, "background": metav1.DeletePropagationBackground,
	"foreground": metav1.DeletePropagationForeground, "orphan": metav1.DeletePropagationOrphan,
}

// execution is one command being carried out. After an error its world is half changed, and must be dropped.
type execution struct {
	w        *sim.World
	step     *model.Step
	replayed bool
}

func (e execution) run() (model.Outcome, error) {
	command := *e.step.Command
	verbs := []bool{
		len(command.Apply) > 0, len(command.Patch) > 0, command.Delete != "", command.Drain != "", command.Request != nil,
		len(command.Resize) > 0, command.Scheduler != nil, command.Fault != "", command.Cure != "",
		command.Exec != nil, command.Input != nil, command.Traffic != nil, command.Chaos != nil,
	}
	if len(slices.DeleteFunc(verbs, func(given bool) bool { return !given })) != 1 {
		return model.Outcome{}, errors.New("a command needs exactly one of apply, patch, delete, drain, request, resize, scheduler, chaos, exec, input, traffic, fault and cure")
	}
	switch {
	case command.File != "" && len(command.Apply) == 0:
		return model.Outcome{}, errors.New("only a command that applies objects can name a file")
	case (command.Force || command.DeleteEmptyDirData) && command.Drain == "":
		return model.Outcome{}, errors.New("only a drain takes force and deleteEmptyDirData")
	case machine.APIStopped(e.w) && needsAPI(command):
		return model.Outcome{}, model.ErrAPIStopped
	case command.Fault != "":
		return model.Outcome{}, fault.Inject(e.w, command, components)
	case command.Cure != "":
		return model.Outcome{}, fault.Cure(e.w, command)
	case command.Exec != nil:
		return e.exec(command.Target, *command.Exec)
	case command.Input != nil:
		return e.input(*command.Input)
	case command.Traffic != nil:
		return e.traffic(command)
	case command.Scheduler != nil:
		return model.Outcome{}, scheduler.Configure(e.w, *command.Scheduler)
	case command.Chaos != nil:
		return model.Outcome{}, chaos.Configure(e.w, *command.Chaos)
	case len(command.Resize) > 0:
		return model.Outcome{}, executeResize(e.w, command)
	case command.Request != nil:
		return e.serve(*command.Request)
	case command.Delete != "":
		return e.delete(command)
	case command.Drain != "":
		return e.drain(command)
	case len(command.Patch) > 0:
		return e.patch(command)
	}
	return e.apply(command.Apply)
}

// needsAPI reports whether a command is one that kubectl would send. Hanging up needs nobody's answer.
func needsAPI(command model.Command) bool {
	return len(command.Apply) > 0 || len(command.Patch) > 0 || command.Delete != "" || command.Drain != "" || command.Request != nil ||
		command.Exec != nil || command.Input != nil && !command.Input.Leave
}

func (e execution) serve(request model.Request) (model.Outcome, error) {
	outcome, err := api.Serve(e.w, api.Call{Request: request, Replayed: e.replayed})
	if err == nil {
		e.tellRequest(request, outcome.Subject)
	}
	return outcome, err
}

func (e execution) apply(manifests []json.RawMessage) (model.Outcome, error) {
	var all model.Outcome
	var refusals []error
	var written []model.Ref
	for i, manifest := range manifests {
		before := len(e.step.Changes)
		one, err := api.Apply(e.w, manifest, e.replayed)
		if err != nil {
			refusals = append(refusals, &model.ObjectError{Index: i, Err: err})
		}
		if len(e.step.Changes) > before {
			written = append(written, one.Subject)
		}
		all.Subject, all.Lines, all.Warnings = one.Subject, append(all.Lines, one.Lines...), append(all.Warnings, one.Warnings...)
	}
	if len(written) > 0 {
		all.Subject = written[0]
	}
	if len(written) > 1 {
		e.w.Tell(model.Major, all.Subject, "user.applied", "count", sim.Number(len(written)))
	} else {
		e.tellWrite(all.Subject)
	}
	return all, errors.Join(refusals...)
}

func (e execution) patch(command model.Command) (model.Outcome, error) {
	ref, resource, err := objectTarget(command.Target)
	if err != nil {
		return model.Outcome{}, err
	}
	request := model.Request{
		Verb: "patch", Address: api.AddressOf(resource, ref), Body: command.Patch, PatchType: "strategic", FieldValidation: metav1.FieldValidationStrict,
	}
	if object, found := api.Find(e.w, ref); found && len(object.GetManagedFields()) > 0 {
		request.FieldManager = "kubectl-patch"
	}
	outcome, err := e.serve(request)
	verb := "patched"
	if len(e.step.Changes) == 0 {
		verb += " (no change)"
	}
	outcome.Lines = []string{api.Report(resource, ref.Name, verb)}
	// A click that scales an object need not hear again what in it is not simulated.
	outcome.Warnings = slices.DeleteFunc(outcome.Warnings, func(warning model.Warning) bool { return warning.Message == "" })
	return outcome, err
}

func (e execution) delete(command model.Command) (model.Outcome, error) {
	ref, resource, err := objectTarget(command.Delete)
	if err != nil {
		return model.Outcome{}, err
	}
	policy, known := cascades[command.Cascade]
	if !known {
		return model.Outcome{}, fmt.Errorf("cascade is %q, and must be background, foreground or orphan", command.Cascade)
	}
	options, _ := json.Marshal(metav1.DeleteOptions{GracePeriodSeconds: command.GracePeriodSeconds, PropagationPolicy: &policy}) // plain data
	outcome, err := e.serve(model.Request{Verb: "delete", Address: api.AddressOf(resource, ref), Body: options})
	line := fmt.Sprintf("%s %q deleted", strings.ToLower(resource.GroupKind().String()), ref.Name)
	if ref.Namespace != "" {
		line += " from " + ref.Namespace + " namespace"
	}
	outcome.Lines = []string{line}
	return outcome, err
}

func objectTarget(target string) (model.Ref, model.Resource, error) {
	ref, err := api.ParseTarget(target)
	if err != nil {
		return ref, model.Resource{}, err
	}
	if ref.Kind == model.ComponentKind {
		return ref, model.Resource{}, fmt.Errorf("%s is not an API object", ref)
	}
	return ref, api.KindNamed(ref.Kind).Resource(), nil
}
