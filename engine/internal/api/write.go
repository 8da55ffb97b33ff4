package api

import (
	"errors"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

// Call is a request, and the circumstances in which it is served.
type Call struct {
	model.Request
	// Replayed is set for a request that was accepted before, whose resource version is not checked again.
	Replayed bool
}

// Serve carries out a write from outside. After an error the world may be half changed, and must be dropped.
func Serve(w *sim.World, call Call) (model.Outcome, error) {
	selected, err := Select(call.Address)
	if err != nil {
		return model.Outcome{}, err
	}
	return selected.serve(w, call)
}

func (s selection[T]) serve(w *sim.World, call Call) (model.Outcome, error) {
	if !slices.Contains([]string{"", metav1.FieldValidationStrict, metav1.FieldValidationWarn, metav1.FieldValidationIgnore}, call.FieldValidation) {
		return model.Outcome{}, apierrors.NewBadRequest(fmt.Sprintf("fieldValidation is %q, and must be Strict, Warn or Ignore", call.FieldValidation))
	}
	homeless, posted := s.of.resource.Namespaced && call.Namespace == "", call.Subresource == "binding" || call.Subresource == "eviction"
	switch verb := call.Verb; {
	case homeless, posted && verb != "create":
	case call.Subresource == "binding":
		return bind(w, call)
	case call.Subresource == "eviction":
		return evict(w, call)
	case verb == "create" && call.Name == "":
		return s.withBody(w, call, s.create)
	case verb == "update" && call.Name != "":
		return s.withBody(w, call, s.update)
	case verb == "patch" && call.Name != "":
		return s.patch(w, call)
	case verb == "delete" && call.Subresource == "":
		return s.delete(w, call)
	}
	refusal := apierrors.NewMethodNotSupported(s.of.groupResource(), call.Verb)
	refusal.ErrStatus.Message = "the server does not allow this method on the requested resource"
	return model.Outcome{}, refusal
}

// draft is what a client has written, in the shape of its view, with the warnings that reading it gave.
type draft struct {
	model.Object
	notices []string
}

func (s selection[T]) withBody(w *sim.World, call Call, store func(*sim.World, Call, draft) (model.Outcome, error)) (model.Outcome, error) {
	written := s.view.empty()
	notices, err := readBody(call, s.view.kind, written)
	if err != nil {
		return model.Outcome{}, err
	}
	return store(w, call, draft{written, notices})
}

// place checks that an object belongs at the address that it was sent to.
func place(object model.Object, address model.Address) error {
	switch {
	case address.Name != "" && object.GetName() != address.Name:
		return apierrors.NewBadRequest(fmt.Sprintf("the name of the object (%s) does not match the name on the URL (%s)", object.GetName(), address.Name))
	case address.Namespace != "" && object.GetNamespace() != "" && object.GetNamespace() != address.Namespace:
		return apierrors.NewBadRequest("the namespace of the provided object does not match the namespace sent on the request")
	}
	object.SetNamespace(address.Namespace)
	return nil
}

func (s selection[T]) create(w *sim.World, call Call, written draft) (model.Outcome, error) {
	if err := place(written, call.Address); err != nil {
		return model.Outcome{}, err
	}
	versioned := written.GetResourceVersion() != ""
	object := s.view.take(written.Object, s.of.none)
	object.GetObjectKind().SetGroupVersionKind(s.of.resource.GroupVersionKind)
	if s.of.hasStatus() && !s.of.rules.bornWithStatus {
		fieldOf(object, "Status").SetZero()
	}
	s.of.setDefaults(object)
	s.trackManagers(w, call, object, s.of.none)
	if err := s.of.Create(w, object); err != nil {
		return model.Outcome{}, err
	}
	if versioned {
		return model.Outcome{}, errors.New("resourceVersion should not be set on objects to be created")
	}
	outcome := s.outcome(object, s.of.none, written.notices)
	outcome.Created = true
	return outcome, nil
}

func (s selection[T]) update(w *sim.World, call Call, written draft) (model.Outcome, error) {
	if err := place(written, call.Address); err != nil {
		return model.Outcome{}, err
	}
	old, found := s.of.rows.Get(w, s.key())
	if !found {
		return model.Outcome{}, s.of.notFound(s.key())
	}
	if s.view.validate != nil {
		if err := s.view.validate(written.Object); err != nil {
			return model.Outcome{}, err
		}
	}
	object := s.view.take(written.Object, old)
	if version := object.GetResourceVersion(); version != "" && version != old.GetResourceVersion() && !call.Replayed {
		stale := errors.New("the object has been modified; please apply your changes to the latest version and try again")
		return model.Outcome{}, apierrors.NewConflict(s.of.groupResource(), old.GetName(), stale)
	}
	inherit(object, old)
	s.of.setDefaults(object)
	s.trackManagers(w, call, object, old)
	var err error
	if call.Subresource == "status" {
		object, err = s.of.admitStatus(object, old)
	} else {
		err = s.of.admitUpdate(w, object, old)
	}
	if err != nil {
		return model.Outcome{}, err
	}
	if sameApartFromManagerTimes(object, old) {
		object = old
	} else {
		s.of.put(w, object)
	}
	if call.Subresource != "" {
		return model.Outcome{Subject: s.ref(), Object: s.view.show(object), Warnings: warningsOf(s.ref(), written.notices)}, nil
	}
	return s.outcome(object, old, written.notices), nil
}

// inherit gives an update the metadata that the server owns.
func inherit(object, old model.Object) {
	object.GetObjectKind().SetGroupVersionKind(old.GetObjectKind().GroupVersionKind())
	object.SetResourceVersion(old.GetResourceVersion())
	object.SetGeneration(old.GetGeneration())
	object.SetCreationTimestamp(old.GetCreationTimestamp())
	if object.GetUID() == "" {
		object.SetUID(old.GetUID())
	}
	if old.GetDeletionTimestamp() != nil {
		object.SetDeletionTimestamp(old.GetDeletionTimestamp())
		object.SetDeletionGracePeriodSeconds(old.GetDeletionGracePeriodSeconds())
	}
}

// admitStatus returns old with the status that was written.
func (k *Of[T]) admitStatus(written, old T) (T, error) {
	object := k.shallowCopy(old)
	fieldOf(object, "Status").Set(fieldOf(written, "Status"))
	object.SetManagedFields(written.GetManagedFields())
	if k.rules.validateStatus == nil {
		return object, nil
	}
	return object, k.invalid(object, k.rules.validateStatus(object, old))
}

func sameApartFromManagerTimes(a, b runtime.Object) bool {
	timeless := func(object runtime.Object) runtime.Object {
		twin := object.DeepCopyObject()
		managers := twin.(model.Object).GetManagedFields()
		for i := range managers {
			managers[i].Time = nil
		}
		sortManagers(managers)
		return twin
	}
	return equality.Semantic.DeepEqual(timeless(a), timeless(b))
}

func (s selection[T]) outcome(object, old T, notices []string) model.Outcome {
	ref := model.RefOf(object)
	if s.of.rules.warn != nil {
		notices = append(notices, s.of.rules.warn(object, old)...)
	}
	outcome := model.Outcome{Subject: ref, Object: s.view.show(object), Warnings: warningsOf(ref, notices)}
	if !s.of.resource.Simulated {
		outcome.Warnings = append(outcome.Warnings, model.Warning{Object: ref})
	} else if s.of.rules.unsimulated != nil {
		for _, name := range s.of.rules.unsimulated(object) {
			outcome.Warnings = append(outcome.Warnings, model.Warning{Object: ref, Field: name})
		}
	}
	return outcome
}

func warningsOf(ref model.Ref, notices []string) []model.Warning {
	var warnings []model.Warning
	for _, notice := range notices {
		warnings = append(warnings, model.Warning{Object: ref, Message: notice})
	}
	return warnings
}
