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
}

// KubernetesVersion is the release that the engine is checked against.
const KubernetesVersion = "v1.34.3"
