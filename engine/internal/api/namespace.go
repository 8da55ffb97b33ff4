package api

import (
	"errors"
	"slices"

	v1 "k8s.io/api/core/v1"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/kubestep/kubestep/engine/internal/sim"
)

// Namespaces hold most other objects.
var Namespaces = define(core, "namespaces", clusterScoped, rules[*v1.Namespace]{
	validName: apivalidation.ValidateNamespaceName,
	defaults: func(namespace *v1.Namespace) {
		setDefault(&namespace.Status.Phase, v1.NamespaceActive)
		if namespace.Name != "" {
			metav1.SetMetaDataLabel(&namespace.ObjectMeta, v1.LabelMetadataName, namespace.Name)
		}
	},
	prepare: func(_ *sim.World, namespace, old *v1.Namespace) error {
		if old != nil {
			namespace.Spec = old.Spec
			return nil
		}
		if !slices.Contains(namespace.Spec.Finalizers, v1.FinalizerKubernetes) {
			namespace.Spec.Finalizers = append(namespace.Spec.Finalizers, v1.FinalizerKubernetes)
		}
		namespace.Status = v1.NamespaceStatus{Phase: v1.NamespaceActive}
		return nil
	},
	validate: func(namespace *v1.Namespace) field.ErrorList {
		var p problems
		for _, finalizer := range namespace.Spec.Finalizers {
			at, name := field.NewPath("spec", "finalizers"), string(finalizer)
			p.add(apivalidation.ValidateFinalizerName(name, at)...)
			p.finalizerDomain(at, name)
		}
		return field.ErrorList(p)
	},
	validateStatus: func(namespace, _ *v1.Namespace) field.ErrorList {
		var p problems
		at, phase, deleted := field.NewPath("status", "Phase"), namespace.Status.Phase, namespace.DeletionTimestamp != nil
		p.invalidIf(!deleted && phase != v1.NamespaceActive, at, phase, "may only be 'Active' if `deletionTimestamp` is empty")
		p.invalidIf(deleted && phase != v1.NamespaceTerminating, at, phase, "may only be 'Terminating' if `deletionTimestamp` is not empty")
		return field.ErrorList(p)
	},
	deleting: func(_ *sim.World, namespace *v1.Namespace) error {
		if slices.Contains([]string{metav1.NamespaceDefault, metav1.NamespaceSystem, metav1.NamespacePublic}, namespace.Name) {
			return errors.New("this namespace may not be deleted")
		}
		namespace.Status.Phase = v1.NamespaceTerminating
		return nil
	},
	held: func(namespace *v1.Namespace) bool { return len(namespace.Spec.Finalizers) > 0 },
	fields: func(namespace *v1.Namespace) fields.Set {
		return fields.Set{"status.phase": string(namespace.Status.Phase)}
	},
	columns: betweenNameAndAge(shown("Status", func(namespace *v1.Namespace) any { return string(namespace.Status.Phase) })),
}, "ns")
