package view

import (
	"maps"
	"slices"

	"github.com/kubestep/kubestep/engine/model"
)

// Namespaces is the filter of the picture. It has choices only while more than one namespace has workloads.
type Namespaces struct {
	Choices []string
	Chosen  string
}

// readNamespaces finds those with workloads. A choice holds only while the filter is there to show it.
func (s *Scene) readNamespaces() {
	inUse := map[string]bool{}
	for _, pods := range s.podsByNode {
		for _, pod := range pods {
			inUse[pod.Namespace] = true
		}
	}
	for _, object := range slices.Concat(s.pictured, s.cluster.List("Deployment", ""), s.cluster.List("ReplicaSet", "")) {
		inUse[object.GetNamespace()] = true
	}
	if len(inUse) > 1 {
		if s.namespaces = slices.Sorted(maps.Keys(inUse)); inUse[s.Namespace] {
			s.namespace = s.Namespace
		}
	}
}

// Namespaces works out the filter.
func (s *Scene) Namespaces() Namespaces { return Namespaces{s.namespaces, s.namespace} }

// shows reports whether the filter lets an object into the picture.
func (s *Scene) shows(object model.Object) bool {
	return s.namespace == "" || object.GetNamespace() == s.namespace
}

// shown is a new list of those objects that the filter lets into the picture.
func shown[T model.Object](s *Scene, objects []T) []T {
	return slices.DeleteFunc(slices.Clone(objects), func(object T) bool { return !s.shows(object) })
}

// namespaceTag tells an object from its namesakes while the picture mixes namespaces.
func (s *Scene) namespaceTag(object model.Object) string {
	if len(s.namespaces) == 0 || s.namespace != "" {
		return ""
	}
	return object.GetNamespace() + "/"
}
