package api

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

// Create defaults, admits, validates and stores object, which the caller must share with nothing.
func (k *Of[T]) Create(w *sim.World, object T) error {
	given := cmp.Or(object.GetName(), object.GetGenerateName(), "Unknown")
	k.identify(w, object)
	if k.rules.generations {
		object.SetGeneration(1)
	}
	k.setDefaults(object)
	if err := k.admitToNamespace(w, object, given); err != nil {
		return err
	}
	if err := k.admitAndPrepare(w, object, k.none, given); err != nil {
		return err
	}
	if err := k.invalid(object, k.problems(object)); err != nil {
		return err
	}
	if err := k.ask(k.rules.approve, w, object, k.none, object.GetName()); err != nil {
		return err
	}
	bill, err := askQuotas(w, k.resource, object, nil)
	if err != nil {
		return k.forbidden(object.GetName(), err)
	}
	if k.rows.Has(w, Key(object)) {
		return apierrors.NewAlreadyExists(k.groupResource(), object.GetName())
	}
	const full = "this simulated cluster holds at most %d %s (a limit of kubestep, not of Kubernetes)"
	if objectCount(w) >= w.Limits.Objects {
		return k.forbidden(object.GetName(), fmt.Errorf(full, w.Limits.Objects, "objects"))
	} else if k.resource.Kind == "Node" && w.Limits.Nodes > 0 && k.rows.Len(w) >= w.Limits.Nodes {
		return k.forbidden(object.GetName(), fmt.Errorf(full, w.Limits.Nodes, "nodes"))
	}
	k.put(w, object)
	bill.charge(w)
	return nil
}

// admitUpdate takes an object from outside, which is to replace old, through the kind's rules.
func (k *Of[T]) admitUpdate(w *sim.World, object, old T) error {
	if status := fieldOf(object, "Status"); status.IsValid() {
		status.Set(fieldOf(old, "Status"))
	}
	if err := k.admitAndPrepare(w, object, old, old.GetName()); err != nil {
		return err
	}
	if k.rules.generations && !equality.Semantic.DeepEqual(fieldOf(object, "Spec").Interface(), fieldOf(old, "Spec").Interface()) {
		object.SetGeneration(old.GetGeneration() + 1)
	}
	problems := append(k.problems(object), apivalidation.ValidateObjectMetaAccessorUpdate(object, old, field.NewPath("metadata"))...)
	if k.rules.validateUpdate != nil {
		problems = append(problems, k.rules.validateUpdate(object, old)...)
	}
	if err := k.invalid(old, withoutRepeats(problems)); err != nil {
		return err
	}
	if err := k.ask(k.rules.approve, w, object, old, old.GetName()); err != nil {
		return err
	}
	bill, err := askQuotas(w, k.resource, object, old)
	bill.charge(w)
	return k.forbidden(old.GetName(), err)
}

// fieldOf is a top-level field of an object, such as Spec. It is not valid if the kind has none.
func fieldOf(object model.Object, name string) reflect.Value {
	return reflect.ValueOf(object).Elem().FieldByName(name)
}

func (k *Of[T]) setDefaults(object T) {
	if k.rules.defaults != nil {
		k.rules.defaults(object)
	}
}

func (k *Of[T]) admitToNamespace(w *sim.World, object T, name string) error {
	if !k.resource.Namespaced {
		return nil
	}
	switch home := Namespaces.Get(w, object.GetNamespace()); {
	case home == nil:
		return apierrors.NewNotFound(Namespaces.groupResource(), object.GetNamespace())
	case home.DeletionTimestamp != nil:
		refusal := apierrors.NewForbidden(k.groupResource(), name,
			fmt.Errorf("unable to create new content in namespace %s because it is being terminated", home.Name))
		refusal.ErrStatus.Details.Causes = []metav1.StatusCause{{
			Type: v1.NamespaceTerminatingCause, Field: "metadata.namespace", Message: fmt.Sprintf("namespace %s is being terminated", home.Name),
		}}
		return refusal
	}
	return nil
}

func (k *Of[T]) admitAndPrepare(w *sim.World, object, old T, name string) error {
	if err := k.ask(k.rules.admit, w, object, old, name); err != nil {
		return err
	}
	return k.ask(k.rules.prepare, w, object, old, name)
}

func (k *Of[T]) ask(rule func(*sim.World, T, T) error, w *sim.World, object, old T, name string) error {
	if rule == nil {
		return nil
	}
	return k.forbidden(name, rule(w, object, old))
}

// forbidden makes a 403 of an error that has no status of its own.
func (k *Of[T]) forbidden(name string, err error) error {
	if _, hasStatus := errors.AsType[*apierrors.StatusError](err); err == nil || hasStatus {
		return err
	}
	return apierrors.NewForbidden(k.groupResource(), name, err)
}

func (k *Of[T]) problems(object T) field.ErrorList {
	problems := validateMetadata(object, k.resource.Namespaced, k.rules.validName)
	if k.rules.validate != nil {
		problems = append(problems, k.rules.validate(object)...)
	}
	return problems
}

func (k *Of[T]) invalid(object T, problems field.ErrorList) error {
	if len(problems) == 0 {
		return nil
	}
	// The time to word a refusal grows with the square of its causes.
	const mostCauses = 200
	return apierrors.NewInvalid(k.resource.GroupKind(), object.GetName(), problems[:min(len(problems), mostCauses)])
}
