package api

import (
	"slices"
	"strings"

	v1 "k8s.io/api/core/v1"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

func validateMetadata(object metav1.Object, inNamespace bool, validName apivalidation.ValidateNameFunc) field.ErrorList {
	path := field.NewPath("metadata")
	p := problems(apivalidation.ValidateObjectMetaAccessor(object, inNamespace, validName, path))
	// Labels and annotations are checked in map order; sorting each field's problems keeps the message the same from run to run.
	for rest := field.ErrorList(p); len(rest) > 0; {
		same := 1
		for same < len(rest) && rest[same].Field == rest[0].Field {
			same++
		}
		sortProblems(rest[:same])
		rest = rest[same:]
	}
	for i, name := range object.GetFinalizers() {
		p.finalizerDomain(path.Child("finalizers").Index(i), name)
	}
	return field.ErrorList(p)
}

func (p *problems) finalizerDomain(path *field.Path, name string) {
	standard := []string{string(v1.FinalizerKubernetes), metav1.FinalizerOrphanDependents, metav1.FinalizerDeleteDependents}
	p.invalidIf(!strings.Contains(name, "/") && !slices.Contains(standard, name), path, name, "name is neither a standard finalizer name nor is it fully qualified")
}
