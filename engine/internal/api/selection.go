package api

import (
	"fmt"
	"maps"

	v1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

var errNoRoute = &apierrors.StatusError{ErrStatus: metav1.Status{
	Status: metav1.StatusFailure, Code: statusNotFound, Reason: metav1.StatusReasonNotFound,
	Message: "the server could not find the requested resource", Details: &metav1.StatusDetails{},
}}

// Selection is the objects that an address names, and the shape in which it shows them.
type Selection interface {
	model.Selection
	serve(w *sim.World, call Call) (model.Outcome, error)
}

type selection[T model.Object] struct {
	of      *Of[T]
	view    view[T]
	address model.Address
	byLabel labels.Selector
	byField fields.Selector
}

// Select resolves an address.
func Select(address model.Address) (Selection, error) {
	for _, kind := range Kinds {
		if kind.Resource().Plural != address.Resource {
			continue
		}
		for i, resource := range kind.Served() {
			if resource.GroupVersion().String() == address.APIVersion {
				return kind.selection(i, address)
			}
		}
	}
	return nil, errNoRoute
}

// Served describes the kind in each version that the API serves, its own first.
func (k *Of[T]) Served() []model.Resource {
	var served []model.Resource
	for _, v := range k.versions() {
		resource := k.resource
		resource.GroupVersionKind, resource.Subresources = v.kind, map[string]schema.GroupVersionKind{}
		if k.hasStatus() {
			resource.Subresources["status"] = v.kind
		}
		if replicasOf(v.empty()).IsValid() {
			resource.Subresources["scale"] = scaleView[T]().kind
		}
		if _, isPod := v.empty().(*v1.Pod); isPod {
			resource.Subresources["binding"] = core.WithKind("Binding")
			resource.Subresources["eviction"] = policyv1.SchemeGroupVersion.WithKind("Eviction")
		}
		served = append(served, resource)
	}
	return served
}

func (k *Of[T]) selection(version int, address model.Address) (Selection, error) {
	s := selection[T]{of: k, view: k.versions()[version], address: address}
	_, known := k.Served()[version].Subresources[address.Subresource]
	switch {
	case address.Subresource != "" && (!known || address.Name == ""),
		address.Namespace != "" && !k.resource.Namespaced,
		address.Namespace == "" && k.resource.Namespaced && address.Name != "":
		return nil, errNoRoute
	case address.Subresource == "scale":
		s.view = scaleView[T]()
	}
	var err error
	if s.byLabel, err = labels.Parse(address.LabelSelector); err == nil {
		s.byField, err = fields.ParseSelector(address.FieldSelector)
	}
	if err != nil {
		return nil, apierrors.NewBadRequest(err.Error())
	}
	for _, requirement := range s.byField.Requirements() {
		if !k.fieldsOf(k.empty()).Has(requirement.Field) {
			return nil, k.unknownFieldLabel(requirement.Field)
		}
	}
	return s, nil
}

func (k *Of[T]) unknownFieldLabel(name string) error {
	if k.rules.fields == nil {
		return apierrors.NewBadRequest(fmt.Sprintf(`%q is not a known field selector: only "metadata.name", "metadata.namespace"`, name))
	}
	return apierrors.NewBadRequest("field label not supported: " + name)
}

func (k *Of[T]) fieldsOf(object T) fields.Set {
	set := fields.Set{"metadata.name": object.GetName(), "metadata.namespace": object.GetNamespace()}
	if k.rules.fields != nil {
		maps.Copy(set, k.rules.fields(object))
	}
	return set
}

func (s selection[T]) Resource() model.Resource {
	resource := s.of.resource
	resource.GroupVersionKind = s.view.kind
	return resource
}

func (s selection[T]) Empty() model.Object { return s.view.empty() }

func (s selection[T]) Kind() string { return s.of.resource.Kind }

func (s selection[T]) Matches(stored model.Object) bool {
	object, ok := stored.(T)
	return ok && (s.address.Namespace == "" || s.address.Namespace == object.GetNamespace()) &&
		(s.address.Name == "" || s.address.Name == object.GetName()) &&
		s.byLabel.Matches(labels.Set(object.GetLabels())) && (s.byField.Empty() || s.byField.Matches(s.of.fieldsOf(object)))
}

func (s selection[T]) Show(stored model.Object) model.Object { return s.view.show(stored.(T)) }

func (s selection[T]) Table(stored []model.Object, now model.Time) *metav1.Table {
	return s.of.Table(stored, now)
}

func (s selection[T]) key() string { return JoinKey(s.address.Namespace, s.address.Name) }

func (s selection[T]) ref() model.Ref {
	return model.Ref{Kind: s.of.resource.Kind, Namespace: s.address.Namespace, Name: s.address.Name}
}
