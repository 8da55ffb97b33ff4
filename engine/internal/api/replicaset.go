package api

import (
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	v1 "k8s.io/api/core/v1"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/kubestep/kubestep/engine/model"
)

// ReplicaSets keep a number of Pods in being.
var ReplicaSets = define(apps, "replicasets", namespaced, rules[*appsv1.ReplicaSet]{
	defaults: func(set *appsv1.ReplicaSet) {
		setDefault(&set.Spec.Replicas, new(int32(1)))
		defaultPodSpec(&set.Spec.Template.Spec)
	},
	generations: true,
	validate: func(set *appsv1.ReplicaSet) field.ErrorList {
		var p problems
		p.replicated(*set.Spec.Replicas, set.Spec.Selector, &set.Spec.Template)
		notNegative(&p, field.NewPath("spec", "minReadySeconds"), set.Spec.MinReadySeconds)
		return field.ErrorList(p)
	},
	validateUpdate: func(set, old *appsv1.ReplicaSet) field.ErrorList {
		return apivalidation.ValidateImmutableField(set.Spec.Selector, old.Spec.Selector, field.NewPath("spec", "selector"))
	},
	unsimulated: func(set *appsv1.ReplicaSet) []string {
		return unsimulatedInPod(&set.Spec.Template.Spec, "spec.template.spec")
	},
	columns: []column[*appsv1.ReplicaSet]{
		nameColumn[*appsv1.ReplicaSet](),
		{name: "Desired", cell: func(set *appsv1.ReplicaSet, _ model.Time) any { return *set.Spec.Replicas }},
		{name: "Current", cell: func(set *appsv1.ReplicaSet, _ model.Time) any { return set.Status.Replicas }},
		{name: "Ready", cell: func(set *appsv1.ReplicaSet, _ model.Time) any { return set.Status.ReadyReplicas }},
		ageColumn[*appsv1.ReplicaSet](),
		{name: "Images", wide: true, cell: func(set *appsv1.ReplicaSet, _ model.Time) any { return Images(&set.Spec.Template.Spec) }},
	},
}, "rs")

// Images lists the images of a Pod spec's containers, with commas between.
func Images(spec *v1.PodSpec) string {
	images := make([]string, len(spec.Containers))
	for i, container := range spec.Containers {
		images[i] = container.Image
	}
	return strings.Join(images, ",")
}

// Selector compiles a selector that validation has accepted. A nil one selects nothing.
func Selector(selector *metav1.LabelSelector) labels.Selector {
	compiled, err := metav1.LabelSelectorAsSelector(selector)
	if err != nil {
		return labels.Nothing()
	}
	return compiled
}

// replicated checks what ReplicaSets and Deployments have in common.
func (p *problems) replicated(replicas int32, selector *metav1.LabelSelector, template *v1.PodTemplateSpec) {
	spec := field.NewPath("spec")
	notNegative(p, spec.Child("replicas"), replicas)
	if p.require(spec.Child("selector"), selector != nil) {
		p.addSorted(metavalidation.ValidateLabelSelector(selector, metavalidation.LabelSelectorValidationOptions{}, spec.Child("selector")))
		if len(selector.MatchLabels)+len(selector.MatchExpressions) == 0 {
			p.add(field.Invalid(spec.Child("selector"), selector, "empty selector is invalid for deployment"))
		}
	}
	path := spec.Child("template")
	if !Selector(selector).Matches(labels.Set(template.Labels)) {
		p.add(field.Invalid(path.Child("metadata", "labels"), template.Labels, "`selector` does not match template `labels`"))
	}
	p.addSorted(metavalidation.ValidateLabels(template.Labels, path.Child("labels")))
	p.addSorted(apivalidation.ValidateAnnotations(template.Annotations, path.Child("annotations")))
	p.add(validatePodSpec(&template.Spec, path.Child("spec"))...)
	oneOf(p, path.Child("spec", "restartPolicy"), template.Spec.RestartPolicy, v1.RestartPolicyAlways)
	if template.Spec.ActiveDeadlineSeconds != nil {
		p.add(field.Forbidden(path.Child("spec", "activeDeadlineSeconds"), "activeDeadlineSeconds in ReplicaSet is not Supported"))
	}
}
