package api

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/managedfields"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/client-go/applyconfigurations"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

// fieldManager keeps metadata.managedFields for objects of one shape.
func (v view[T]) fieldManager(subresource string) *managedfields.FieldManager {
	scheme := runtime.NewScheme()
	scheme.AddKnownTypeWithName(v.kind, v.empty())
	ignored := "status"
	if subresource == "status" {
		ignored = "spec"
	}
	filters := map[fieldpath.APIVersion]fieldpath.Filter{
		fieldpath.APIVersion(v.kind.GroupVersion().String()): fieldpath.NewExcludeSetFilter(fieldpath.NewSet(fieldpath.MakePathOrDie(ignored))),
	}
	types := applyconfigurations.NewTypeConverter(scheme)
	if v.kind.Kind == "CustomResourceDefinition" { // the library has no schema for it
		types = managedfields.NewDeducedTypeConverter()
	}
	// It fails only for want of a type converter.
	manager, _ := managedfields.NewDefaultFieldManager(types, scheme, scheme, scheme,
		v.kind, v.kind.GroupVersion(), subresource, filters)
	return manager
}

// blank is an object with nothing set, for a first write to be compared with.
func (v view[T]) blank() model.Object {
	object := v.empty()
	object.GetObjectKind().SetGroupVersionKind(v.kind)
	return object
}

// trackManagers records who now owns the fields that a write changes. A write that names no manager changes no record.
func (s selection[T]) trackManagers(w *sim.World, call Call, object, old T) {
	own := s.of.versions()[0]
	live := own.blank()
	if any(old) != any(s.of.none) {
		live = old
	}
	switch {
	case call.FieldManager == "":
		object.SetManagedFields(live.GetManagedFields())
		return
	case call.PatchType == "apply" && s.view.kind == own.kind:
		// The merge has done it.
	default:
		tracked, err := own.fieldManager(call.Subresource).Update(live.DeepCopyObject(), object, call.FieldManager)
		if err != nil {
			object.SetManagedFields(nil)
			return
		}
		object.SetManagedFields(tracked.(model.Object).GetManagedFields())
	}
	restamp(w, object.GetManagedFields(), live.GetManagedFields())
}

// restamp puts the cluster's time where the library has put the wall clock's.
func restamp(w *sim.World, managers, earlier []metav1.ManagedFieldsEntry) {
	for i, entry := range managers {
		untouched := slices.ContainsFunc(earlier, func(old metav1.ManagedFieldsEntry) bool {
			return old.Manager == entry.Manager && old.Operation == entry.Operation && old.Time.Equal(entry.Time)
		})
		if !untouched && entry.Time != nil {
			managers[i].Time = new(Now(w))
		}
	}
	sortManagers(managers)
}

func sortManagers(managers []metav1.ManagedFieldsEntry) {
	seconds := func(entry metav1.ManagedFieldsEntry) int64 {
		if entry.Time == nil {
			return 0
		}
		return entry.Time.Unix()
	}
	slices.SortFunc(managers, func(a, b metav1.ManagedFieldsEntry) int {
		return cmp.Or(cmp.Compare(a.Operation, b.Operation), cmp.Compare(seconds(a), seconds(b)),
			cmp.Compare(a.Manager, b.Manager), cmp.Compare(a.Subresource, b.Subresource))
	})
}

// applyOnServer is server-side apply. Only a kind's own version has a record of owners, and so conflicts.
func (s selection[T]) applyOnServer(w *sim.World, call Call) (model.Outcome, error) {
	if call.FieldManager == "" {
		return model.Outcome{}, apierrors.NewInvalid(schema.GroupKind{Group: metav1.GroupName, Kind: "PatchOptions"}, "",
			field.ErrorList{field.Required(field.NewPath("fieldManager"), "is required for apply patch")})
	}
	var wanted unstructured.Unstructured
	if err := cmp.Or(utiljson.Unmarshal(call.Body, &wanted.Object), screen(call.Body)); err != nil {
		return model.Outcome{}, apierrors.NewBadRequest(fmt.Sprintf("error decoding YAML: %v", err))
	}
	live, store := s.view.blank(), s.create
	if old, found := s.of.rows.Get(w, s.key()); found {
		live, store = s.view.show(old).DeepCopyObject().(model.Object), s.update
	} else if call.Subresource != "" {
		return model.Outcome{}, s.of.notFound(s.key())
	}
	converted := s.view.kind != s.of.resource.GroupVersionKind
	if converted {
		live.SetManagedFields(nil)
	}
	merged, err := s.view.fieldManager(call.Subresource).Apply(live, &wanted, call.FieldManager, call.Force || converted)
	if err != nil {
		sortConflicts(err)
		return model.Outcome{}, err
	}
	written := draft{Object: s.view.empty()}
	if _, err := decode(mustJSON(merged), written.Object, metav1.FieldValidationIgnore); err != nil {
		return model.Outcome{}, err
	}
	if converted {
		written.SetManagedFields(nil)
	}
	return store(w, call, written)
}

// sortConflicts orders the causes of a refused apply by manager, as the library lists them in the order of a map.
func sortConflicts(err error) {
	if refusal, ok := errors.AsType[*apierrors.StatusError](err); ok && refusal.ErrStatus.Details != nil {
		slices.SortStableFunc(refusal.ErrStatus.Details.Causes, func(a, b metav1.StatusCause) int { return cmp.Compare(a.Message, b.Message) })
	}
}
