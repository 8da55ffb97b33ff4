package api

import (
	"reflect"

	autoscalingv1 "k8s.io/api/autoscaling/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/kubestep/kubestep/engine/model"
)

// view is a shape in which clients read and write a kind's objects: its own, another version's, or a Scale.
type view[T model.Object] struct {
	kind  schema.GroupVersionKind
	empty func() model.Object
	// convert may share memory with the stored object, and must not change it.
	convert func(stored T) model.Object
	// take turns what a client wrote into an object to store. old is nil for a creation.
	take func(written model.Object, old T) T
	// validate checks what is written before it is taken. It may be nil.
	validate func(written model.Object) error
}

// version is the view of a kind in another API version.
func version[V any, P pointerTo[V], T model.Object](served schema.GroupVersion, to func(T) P, from func(P) T) view[T] {
	return view[T]{
		kind:    served.WithKind(reflect.TypeFor[V]().Name()),
		empty:   func() model.Object { return P(new(V)) },
		convert: func(stored T) model.Object { return to(stored) },
		take:    func(written model.Object, _ T) T { return from(written.(P)) },
	}
}

func (v view[T]) show(stored T) model.Object {
	shown := v.convert(stored)
	if kind := shown.GetObjectKind(); kind.GroupVersionKind() != v.kind {
		kind.SetGroupVersionKind(v.kind)
	}
	return shown
}

// versions lists the kind's own view, and then the others.
func (k *Of[T]) versions() []view[T] {
	return append([]view[T]{{
		kind:    k.resource.GroupVersionKind,
		empty:   func() model.Object { return k.empty() },
		convert: func(stored T) model.Object { return stored },
		take:    func(written model.Object, _ T) T { return written.(T) },
	}}, k.rules.versions...)
}

func (k *Of[T]) hasStatus() bool { return fieldOf(k.empty(), "Status").Kind() == reflect.Struct }

// replicasOf is an object's spec.replicas. It is not valid if the kind has none.
func replicasOf(object model.Object) reflect.Value {
	if spec := fieldOf(object, "Spec"); spec.Kind() == reflect.Struct {
		return spec.FieldByName("Replicas")
	}
	return reflect.Value{}
}

func scaleView[T model.Object]() view[T] {
	return view[T]{
		kind:    autoscalingv1.SchemeGroupVersion.WithKind("Scale"),
		empty:   func() model.Object { return &autoscalingv1.Scale{} },
		convert: func(stored T) model.Object { return scaleOf(stored) },
		take: func(written model.Object, old T) T {
			object := old.DeepCopyObject().(T)
			object.SetResourceVersion(written.GetResourceVersion())
			replicasOf(object).Set(reflect.ValueOf(&written.(*autoscalingv1.Scale).Spec.Replicas))
			return object
		},
		validate: func(written model.Object) error {
			var p problems
			if notNegative(&p, field.NewPath("spec", "replicas"), written.(*autoscalingv1.Scale).Spec.Replicas); len(p) == 0 {
				return nil
			}
			return apierrors.NewInvalid(schema.GroupKind{Group: autoscalingv1.GroupName, Kind: "Scale"}, written.GetName(), field.ErrorList(p))
		},
	}
}

func scaleOf(object model.Object) *autoscalingv1.Scale {
	scale := &autoscalingv1.Scale{ObjectMeta: metav1.ObjectMeta{
		Name: object.GetName(), Namespace: object.GetNamespace(), UID: object.GetUID(),
		ResourceVersion: object.GetResourceVersion(), CreationTimestamp: object.GetCreationTimestamp(),
	}}
	scale.Spec.Replicas = int32(replicasOf(object).Elem().Int())
	scale.Status.Replicas = int32(fieldOf(object, "Status").FieldByName("Replicas").Int())
	switch selector := fieldOf(object, "Spec").FieldByName("Selector").Interface().(type) {
	case *metav1.LabelSelector:
		scale.Status.Selector = Selector(selector).String()
	case map[string]string:
		scale.Status.Selector = labels.Set(selector).String()
	}
	return scale
}
