// Package api is the API server's rules: the store, patching and admission,
// and for each kind its defaults, validation and columns.
// Every write of an object goes through it. It imports no actor, and knows nothing of machines.
package api

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

// Kind is one kind of object, for callers that do not know which.
type Kind interface {
	Resource() model.Resource
	Lookup(w *sim.World, key string) (model.Object, bool)
	Objects(w *sim.World, namespace string) []model.Object
	// Edit stores a shallow copy of object that change has altered.
	Edit(w *sim.World, object model.Object, change func(model.Object))
	Delete(w *sim.World, key string, options Deletion) error
	Served() []model.Resource
	Table(objects []model.Object, now model.Time) *metav1.Table

	name() string
	selection(version int, address model.Address) (Selection, error)
}

// Of is one kind of object, with its Go type. Its one parameter is a pointer, so that all kinds share one copy of the
// compiled code; with the struct as a second, this package takes half a minute to build.
type Of[T model.Object] struct {
	empty func() T
	// shallowCopy shares the maps, slices and pointers of an object.
	shallowCopy func(T) T
	// none is nil, which a type parameter cannot be given by that name.
	none T

	resource model.Resource
	rules    rules[T]
	rows     sim.Table[T]
}

type pointerTo[S any] interface {
	*S
	model.Object
}

const (
	namespaced    = true
	clusterScoped = false
)

func define[S any, T pointerTo[S]](version schema.GroupVersion, plural string, scope bool, r rules[T], shortNames ...string) *Of[T] {
	_, name, _ := strings.Cut(fmt.Sprintf("%T", T(nil)), ".")
	if r.validName == nil {
		r.validName = apivalidation.NameIsDNSSubdomain
	}
	return &Of[T]{
		empty: func() T { return new(S) }, shallowCopy: func(object T) T { return new(*object) },
		resource: model.Resource{
			GroupVersionKind: version.WithKind(name),
			Plural:           plural, ShortNames: shortNames, Namespaced: scope, Simulated: true,
		},
		rules: r,
		rows:  sim.NewTable[T](),
	}
}

// Resource describes the kind.
func (k *Of[T]) Resource() model.Resource { return k.resource }

func (k *Of[T]) name() string { return k.resource.Kind }

// Get returns the object at key, or nil.
func (k *Of[T]) Get(w *sim.World, key string) T { return k.rows.At(w, key) }

// Lookup is Get for callers that do not know the kind.
func (k *Of[T]) Lookup(w *sim.World, key string) (model.Object, bool) {
	if object, found := k.rows.Get(w, key); found {
		return object, true
	}
	return nil, false
}

// All visits every object in the order of their keys. The kind must not be written meanwhile.
func (k *Of[T]) All(w *sim.World) iter.Seq2[string, T] { return k.rows.Scan(w, "") }

// List returns the objects of a namespace, or all of them for "".
func (k *Of[T]) List(w *sim.World, namespace string) []T {
	return k.rows.Values(w, JoinKey(namespace, ""))
}

// Objects is List for callers that do not know the kind.
func (k *Of[T]) Objects(w *sim.World, namespace string) []model.Object {
	var objects []model.Object
	for _, object := range k.rows.Scan(w, JoinKey(namespace, "")) {
		objects = append(objects, object)
	}
	return objects
}

// Changed returns the two sides of a change to this kind. ok is false for any other kind.
func (k *Of[T]) Changed(change model.Change) (before, after T, ok bool) {
	before, was := change.Before.(T)
	after, is := change.After.(T)
	return before, after, was || is
}

func (k *Of[T]) groupResource() schema.GroupResource {
	return schema.GroupResource{Group: k.resource.Group, Resource: k.resource.Plural}
}

// JoinKey is the key of an object within its kind.
func JoinKey(namespace, name string) string {
	if namespace == "" {
		return name
	}
	return namespace + "/" + name
}

// Key is the key of object within its kind.
func Key(object metav1.Object) string { return JoinKey(object.GetNamespace(), object.GetName()) }

// KeyOf is the key of the object that ref names.
func KeyOf(ref model.Ref) string { return JoinKey(ref.Namespace, ref.Name) }

// KindNamed finds a kind by its name, plural or short name, in any case. It returns nil if there is none.
func KindNamed(name string) Kind {
	for _, kind := range Kinds {
		if kind.name() == name {
			return kind
		}
	}
	for _, kind := range Kinds {
		resource := kind.Resource()
		if strings.EqualFold(resource.Kind, name) || resource.Plural == name || slices.Contains(resource.ShortNames, name) {
			return kind
		}
	}
	return nil
}

// Find returns the object that ref names.
func Find(w *sim.World, ref model.Ref) (model.Object, bool) {
	kind := KindNamed(ref.Kind)
	if kind == nil {
		return nil, false
	}
	return kind.Lookup(w, KeyOf(ref))
}

// ParseTarget reads "kind/name" or "kind/namespace/name".
func ParseTarget(target string) (model.Ref, error) {
	parts := strings.Split(target, "/")
	if len(parts) < 2 || len(parts) > 3 || slices.Contains(parts, "") {
		return model.Ref{}, fmt.Errorf("the target %q is not of the form kind/name or kind/namespace/name", target)
	}
	ref := model.Ref{Name: parts[len(parts)-1]}
	isNamespaced := false
	if strings.EqualFold(parts[0], model.ComponentKind) {
		ref.Kind = model.ComponentKind
	} else if kind := KindNamed(parts[0]); kind != nil {
		ref.Kind, isNamespaced = kind.Resource().Kind, kind.Resource().Namespaced
	} else {
		return model.Ref{}, fmt.Errorf("the server doesn't have a resource type %q", parts[0])
	}
	switch {
	case len(parts) == 3 && !isNamespaced:
		return model.Ref{}, fmt.Errorf("the target %q names a namespace, but a %s has none", target, ref.Kind)
	case len(parts) == 3:
		ref.Namespace = parts[1]
	case isNamespaced:
		ref.Namespace = metav1.NamespaceDefault
	}
	return ref, nil
}

// SplitKey undoes JoinKey.
func SplitKey(key string) (namespace, name string) {
	if namespace, name, found := strings.Cut(key, "/"); found {
		return namespace, name
	}
	return "", key
}
