package model

import (
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Object is a Kubernetes API object. Objects that a cluster hands out are shared and must not be changed.
type Object interface {
	metav1.Object
	runtime.Object
}

// Ref names an object.
type Ref struct {
	Kind      string `json:"kind"`
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name"`
}

// RefOf names a stored object.
func RefOf(object Object) Ref {
	return Ref{
		Kind:      object.GetObjectKind().GroupVersionKind().Kind,
		Namespace: object.GetNamespace(),
		Name:      object.GetName(),
	}
}

// String is the form that a Command's target takes: "node/node-1", "pod/web" or "pod/shop/web".
func (r Ref) String() string {
	kind := strings.ToLower(r.Kind)
	if r.Namespace == "" || r.Namespace == metav1.NamespaceDefault {
		return kind + "/" + r.Name
	}
	return kind + "/" + r.Namespace + "/" + r.Name
}

// Resource describes a kind that the cluster stores.
type Resource struct {
	schema.GroupVersionKind
	Plural     string
	ShortNames []string
	Namespaced bool
	// Simulated is false for a kind that is stored and has no behaviour.
	Simulated bool
	// Subresources holds, by name, the kind that each reads or takes.
	Subresources map[string]schema.GroupVersionKind
}

// Selection is the objects that an Address names, and the shape in which it shows them.
// It holds no cluster, and any goroutine may use it.
type Selection interface {
	// Resource describes the shape, and Empty returns a new object of it.
	Resource() Resource
	Empty() Object
	// Kind is that of the stored objects, which the methods below take.
	Kind() string
	Matches(stored Object) bool
	Show(stored Object) Object
	// Table lays objects out as kubectl get does, with their ages at now.
	Table(stored []Object, now Time) *metav1.Table
}

// KubernetesVersion is the release that the engine is checked against.
const KubernetesVersion = "v1.34.3"
