package api

import (
	"maps"
	"strconv"

	appsv1 "k8s.io/api/apps/v1"
	v1 "k8s.io/api/core/v1"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation/field"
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
		notNegative(&p, specPath.Child("replicas"), *set.Spec.Replicas)
		notNegative(&p, specPath.Child("minReadySeconds"), set.Spec.MinReadySeconds)
		p.replicated(set.Spec.Selector, &set.Spec.Template)
		return field.ErrorList(p)
	},
	validateUpdate: func(set, old *appsv1.ReplicaSet) field.ErrorList {
		return sameSelector(set.Spec.Selector, old.Spec.Selector)
	},
	validateStatus: func(set, _ *appsv1.ReplicaSet) field.ErrorList {
		s := set.Status
		return validateReplicaCounts(s.ObservedGeneration, s.Replicas, s.FullyLabeledReplicas, s.ReadyReplicas, s.AvailableReplicas)
	},
	warn: whenSpecChanges(func(c *cautions, set *appsv1.ReplicaSet, created bool) {
		if created {
			c.hostname(set.Name, inPodNames)
		}
		c.template(&set.Spec.Template, templatePath)
	}),
	unsimulated: func(set *appsv1.ReplicaSet) []string {
		return unsimulatedInPod(&set.Spec.Template.Spec, "spec.template.spec")
	},
	columns: workloadColumns(func(set *appsv1.ReplicaSet) *v1.PodSpec { return &set.Spec.Template.Spec },
		shown("Desired", func(set *appsv1.ReplicaSet) any { return *set.Spec.Replicas }),
		shown("Current", func(set *appsv1.ReplicaSet) any { return set.Status.Replicas }),
		shown("Ready", func(set *appsv1.ReplicaSet) any { return set.Status.ReadyReplicas }),
		shownWide("Selector", func(set *appsv1.ReplicaSet) any { return metav1.FormatLabelSelector(set.Spec.Selector) }),
	),
}, "rs")

func validateReplicaCounts(generation int64, replicas, labelled, ready, available int32) field.ErrorList {
	var p problems
	parts := []counter{{"fullyLabeledReplicas", labelled}, {"readyReplicas", ready}, {"availableReplicas", available}}
	p.counters(counter{"replicas", replicas})
	p.counters(parts...)
	notNegative(&p, statusPath.Child("observedGeneration"), generation)
	p.partsOf(replicas, parts)
	p.availableAreReady(available, ready, "readyReplicas")
	return field.ErrorList(p)
}

func sameSelector(selector, old *metav1.LabelSelector) field.ErrorList {
	return apivalidation.ValidateImmutableField(selector, old, specPath.Child("selector"))
}

// replicated checks what ReplicaSets and Deployments have in common.
func (p *problems) replicated(selector *metav1.LabelSelector, template *v1.PodTemplateSpec) {
	if p.ownSelector(selector, template, "deployment") {
		p.endlessTemplate(template, "ReplicaSet")
	} else {
		p.add(field.Invalid(specPath.Child("selector"), selector, "invalid label selector"))
	}
}

var replicationControllers = storedWith(core, "replicationcontrollers", namespaced, rules[*v1.ReplicationController]{
	defaults:    defaultReplicationController,
	generations: true,
	validate: func(rc *v1.ReplicationController) field.ErrorList {
		var p problems
		notNegative(&p, specPath.Child("minReadySeconds"), rc.Spec.MinReadySeconds)
		p.require(specPath.Child("selector"), len(rc.Spec.Selector) > 0)
		notNegative(&p, specPath.Child("replicas"), *rc.Spec.Replicas)
		if p.require(templatePath, rc.Spec.Template != nil) {
			p.selects(labels.SelectorFromValidatedSet(rc.Spec.Selector), rc.Spec.Template)
			p.endlessTemplate(rc.Spec.Template, "ReplicationController")
		}
		return field.ErrorList(p)
	},
	validateStatus: func(rc, _ *v1.ReplicationController) field.ErrorList {
		s := rc.Status
		return validateReplicaCounts(s.ObservedGeneration, s.Replicas, s.FullyLabeledReplicas, s.ReadyReplicas, s.AvailableReplicas)
	},
	warn: whenSpecChanges(func(c *cautions, rc *v1.ReplicationController, created bool) {
		if created {
			c.hostname(rc.Name, inPodNames)
		}
		c.template(rc.Spec.Template, templatePath)
	}),
	fields: func(rc *v1.ReplicationController) fields.Set {
		return fields.Set{"status.replicas": strconv.Itoa(int(rc.Status.Replicas))}
	},
	columns: workloadColumns(func(rc *v1.ReplicationController) *v1.PodSpec { return &rc.Spec.Template.Spec },
		shown("Desired", func(rc *v1.ReplicationController) any { return *rc.Spec.Replicas }),
		shown("Current", func(rc *v1.ReplicationController) any { return rc.Status.Replicas }),
		shown("Ready", func(rc *v1.ReplicationController) any { return rc.Status.ReadyReplicas }),
		shownWide("Selector", func(rc *v1.ReplicationController) any { return labels.FormatLabels(rc.Spec.Selector) }),
	),
}, "rc")

func defaultReplicationController(rc *v1.ReplicationController) {
	setDefault(&rc.Spec.Replicas, new(int32(1)))
	if template := rc.Spec.Template; template != nil {
		defaultPodSpec(&template.Spec)
		if len(rc.Spec.Selector) == 0 {
			rc.Spec.Selector = maps.Clone(template.Labels)
		}
		if len(rc.Labels) == 0 {
			rc.Labels = maps.Clone(template.Labels)
		}
	}
}
