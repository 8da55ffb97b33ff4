package api

import (
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utiljson "k8s.io/apimachinery/pkg/util/json"

	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

var (
	// orphansByDefault are the kinds whose dependents stay unless the request says otherwise.
	orphansByDefault = []string{"Job", "ReplicationController"}
	// echoedWhenDeleted are the kinds for which a delete answers with the object and not with a Status.
	echoedWhenDeleted = []string{
		"Pod", "Service", "ServiceAccount", "PersistentVolume", "PersistentVolumeClaim", "PodTemplate", "ResourceQuota", "StorageClass",
	}
)

func (s selection[T]) delete(w *sim.World, call Call) (model.Outcome, error) {
	var options metav1.DeleteOptions
	if len(call.Body) > 0 {
		if err := utiljson.Unmarshal(call.Body, &options); err != nil {
			return model.Outcome{}, apierrors.NewBadRequest(err.Error())
		}
	}
	if call.Name == "" {
		return s.deleteAll(w, call, options)
	}
	object, found := s.of.rows.Get(w, s.key())
	if !found {
		return model.Outcome{}, s.of.notFound(s.key())
	}
	deletion, err := deletionOf(object, options, call.Replayed)
	if err == nil {
		err = s.of.Delete(w, s.key(), deletion)
	}
	outcome := model.Outcome{Subject: s.ref()}
	if marked, remains := s.of.rows.Get(w, s.key()); remains {
		outcome.Object = s.view.show(marked)
	} else if slices.Contains(echoedWhenDeleted, s.of.resource.Kind) {
		outcome.Object = s.view.show(s.of.asRemoved(w, object))
	} else {
		outcome.Object = success(0, &metav1.StatusDetails{Name: call.Name, Group: s.of.resource.Group, Kind: s.of.resource.Plural, UID: object.GetUID()})
	}
	return outcome, err
}

// asRemoved is an object's last state: one that could have had a grace period is left with none.
func (k *Of[T]) asRemoved(w *sim.World, object T) T {
	if k.rules.grace == nil {
		return object
	}
	last := k.shallowCopy(object)
	if last.GetDeletionTimestamp() == nil && last.GetGeneration() > 0 {
		last.SetGeneration(last.GetGeneration() + 1)
	}
	last.SetDeletionTimestamp(new(Now(w)))
	last.SetDeletionGracePeriodSeconds(new(int64))
	return last
}

func (s selection[T]) deleteAll(w *sim.World, call Call, options metav1.DeleteOptions) (model.Outcome, error) {
	items := []any{}
	for _, object := range s.of.List(w, call.Namespace) {
		if !s.Matches(object) {
			continue
		}
		deletion, err := deletionOf(object, options, call.Replayed)
		if err == nil {
			err = s.of.Delete(w, Key(object), deletion)
		}
		if err != nil {
			return model.Outcome{}, err
		}
		var item any
		_ = utiljson.Unmarshal(mustJSON(s.view.show(object)), &item) // it has just been encoded
		items = append(items, item)
	}
	list := &unstructured.Unstructured{Object: map[string]any{"metadata": map[string]any{}, "items": items}}
	list.SetGroupVersionKind(s.view.kind.GroupVersion().WithKind(s.view.kind.Kind + "List"))
	return model.Outcome{Subject: s.ref(), Object: list}, nil
}

// deletionOf checks a request's options against the object that they are for.
func deletionOf(object model.Object, options metav1.DeleteOptions, replayed bool) (Deletion, error) {
	if problems := metavalidation.ValidateDeleteOptions(&options); len(problems) > 0 {
		return Deletion{}, apierrors.NewInvalid(schema.GroupKind{Group: metav1.GroupName, Kind: "DeleteOptions"}, "", problems)
	}
	kind := object.GetObjectKind().GroupVersionKind()
	conflict := func(format string, values ...any) (Deletion, error) {
		return Deletion{}, apierrors.NewConflict(schema.GroupResource{Group: kind.Group, Resource: kind.Kind}, object.GetName(), fmt.Errorf(format, values...))
	}
	switch wanted := options.Preconditions; {
	case wanted == nil:
	case wanted.UID != nil && *wanted.UID != object.GetUID():
		return conflict("the UID in the precondition (%s) does not match the UID in record (%s). The object might have been deleted and then recreated",
			*wanted.UID, object.GetUID())
	case wanted.ResourceVersion != nil && *wanted.ResourceVersion != object.GetResourceVersion() && !replayed:
		return conflict("the ResourceVersion in the precondition (%s) does not match the ResourceVersion in record (%s). The object might have been modified",
			*wanted.ResourceVersion, object.GetResourceVersion())
	}
	deletion := Deletion{Grace: options.GracePeriodSeconds}
	switch orphan := options.OrphanDependents; { //nolint:staticcheck // old clients still send it
	case options.PropagationPolicy != nil:
		deletion.Cascade = *options.PropagationPolicy
	case orphan != nil && !*orphan:
		deletion.Cascade = metav1.DeletePropagationBackground
	case orphan != nil, slices.Contains(orphansByDefault, kind.Kind) && !slices.Contains(object.GetFinalizers(), metav1.FinalizerDeleteDependents):
		deletion.Cascade = metav1.DeletePropagationOrphan
	}
	return deletion, nil
}

func success(code int32, details *metav1.StatusDetails) *metav1.Status {
	return &metav1.Status{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Status"}, Status: metav1.StatusSuccess, Code: code, Details: details}
}
