package api

import (
	"fmt"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

// StatefulSets give each of their Pods a name and storage that last.
var StatefulSets = define(apps, "statefulsets", namespaced, rules[*appsv1.StatefulSet]{
	validName:      apivalidation.NameIsDNSLabel,
	generations:    true,
	defaults:       defaultStatefulSet,
	validate:       validateStatefulSet,
	validateUpdate: validateStatefulSetUpdate,
	validateStatus: func(set, _ *appsv1.StatefulSet) field.ErrorList {
		var p problems
		s := set.Status
		parts := []counter{
			{"readyReplicas", s.ReadyReplicas}, {"currentReplicas", s.CurrentReplicas},
			{"updatedReplicas", s.UpdatedReplicas}, {"availableReplicas", s.AvailableReplicas},
		}
		p.counters(counter{"replicas", s.Replicas})
		p.counters(parts...)
		notNegative(&p, statusPath.Child("observedGeneration"), s.ObservedGeneration)
		notNegativeIfSet(&p, statusPath.Child("collisionCount"), s.CollisionCount)
		p.partsOf(s.Replicas, parts)
		p.availableAreReady(s.AvailableReplicas, s.ReadyReplicas, "status.readyReplicas")
		return field.ErrorList(p)
	},
	warn: whenSpecChanges(func(c *cautions, set *appsv1.StatefulSet, _ bool) {
		c.template(&set.Spec.Template, templatePath)
		for i := range set.Spec.VolumeClaimTemplates {
			c.claimSize(&set.Spec.VolumeClaimTemplates[i].Spec, specPath.Child("volumeClaimTemplates").Index(i))
		}
		if *set.Spec.RevisionHistoryLimit < 0 {
			c.add(specPath.Child("revisionHistoryLimit"), "a negative value retains all historical revisions; a value >= 0 is recommended")
		}
	}),
	unsimulated: func(set *appsv1.StatefulSet) []string {
		return unsimulatedInPod(&set.Spec.Template.Spec, "spec.template.spec")
	},
	columns: workloadColumns(func(set *appsv1.StatefulSet) *v1.PodSpec { return &set.Spec.Template.Spec },
		shown("Ready", func(set *appsv1.StatefulSet) any {
			return fmt.Sprintf("%d/%d", set.Status.ReadyReplicas, *set.Spec.Replicas)
		}),
	),
}, "sts")

func defaultStatefulSet(set *appsv1.StatefulSet) {
	spec := &set.Spec
	setDefault(&spec.Replicas, new(int32(1)))
	setDefault(&spec.RevisionHistoryLimit, new(int32(10)))
	setDefault(&spec.PodManagementPolicy, appsv1.OrderedReadyPodManagement)
	strategy := &spec.UpdateStrategy
	if strategy.Type == "" {
		strategy.Type = appsv1.RollingUpdateStatefulSetStrategyType
		setDefault(&strategy.RollingUpdate, &appsv1.RollingUpdateStatefulSetStrategy{})
	}
	if rolling := strategy.RollingUpdate; rolling != nil {
		rolling.MaxUnavailable = nil // its feature gate is off
		if strategy.Type == appsv1.RollingUpdateStatefulSetStrategyType {
			setDefault(&rolling.Partition, new(int32))
		}
	}
	setDefault(&spec.PersistentVolumeClaimRetentionPolicy, &appsv1.StatefulSetPersistentVolumeClaimRetentionPolicy{})
	setDefault(&spec.PersistentVolumeClaimRetentionPolicy.WhenDeleted, appsv1.RetainPersistentVolumeClaimRetentionPolicyType)
	setDefault(&spec.PersistentVolumeClaimRetentionPolicy.WhenScaled, appsv1.RetainPersistentVolumeClaimRetentionPolicyType)
	defaultPodSpec(&spec.Template.Spec)
	for i := range spec.VolumeClaimTemplates {
		claim := &spec.VolumeClaimTemplates[i]
		claim.SetGroupVersionKind(core.WithKind("PersistentVolumeClaim"))
		setDefault(&claim.Status.Phase, v1.ClaimPending)
		defaultClaimSpec(&claim.Spec)
	}
}

func validateStatefulSet(set *appsv1.StatefulSet) field.ErrorList {
	var p problems
	spec := &set.Spec
	p.invalidIf(spec.PodManagementPolicy != appsv1.OrderedReadyPodManagement && spec.PodManagementPolicy != appsv1.ParallelPodManagement,
		specPath.Child("podManagementPolicy"), spec.PodManagementPolicy, "must be 'OrderedReady' or 'Parallel'")
	switch strategy, at := spec.UpdateStrategy, specPath.Child("updateStrategy"); {
	case strategy.Type != appsv1.RollingUpdateStatefulSetStrategyType && strategy.Type != appsv1.OnDeleteStatefulSetStrategyType:
		p.add(field.Invalid(at, internalForm(strategy), "must be 'RollingUpdate' or 'OnDelete'"))
	case strategy.RollingUpdate == nil:
	case strategy.Type == appsv1.OnDeleteStatefulSetStrategyType:
		p.add(field.Invalid(at.Child("rollingUpdate"), internalForm(strategy.RollingUpdate), "only allowed for updateStrategy 'RollingUpdate'"))
	default:
		notNegative(&p, at.Child("rollingUpdate", "partition"), *strategy.RollingUpdate.Partition)
	}
	retention, at := spec.PersistentVolumeClaimRetentionPolicy, specPath.Child("persistentVolumeClaimRetentionPolicy")
	oneOf(&p, at.Child("whenDeleted"), retention.WhenDeleted, "Retain", "Delete")
	oneOf(&p, at.Child("whenScaled"), retention.WhenScaled, "Retain", "Delete")
	// An update cannot change the claims or the Service's name, and is told only that.
	if isNew(set) {
		for i := range spec.VolumeClaimTemplates {
			p.storageRequest(&spec.VolumeClaimTemplates[i].Spec, specPath.Child("volumeClaimTemplates").Index(i).Child("spec"))
		}
	}
	notNegative(&p, specPath.Child("replicas"), *spec.Replicas)
	notNegative(&p, specPath.Child("minReadySeconds"), spec.MinReadySeconds)
	if spec.Ordinals != nil {
		notNegative(&p, specPath.Child("ordinals.start"), spec.Ordinals.Start)
	}
	if isNew(set) {
		p.ifNamed(specPath, "serviceName", spec.ServiceName, validation.IsDNS1123Label)
	}
	if p.ownSelector(spec.Selector, &spec.Template, "statefulset") {
		p.endlessTemplate(withClaimVolumes(spec), "StatefulSet")
	} else {
		p.add(field.Invalid(specPath.Child("selector"), spec.Selector, ""))
	}
	return field.ErrorList(p)
}

// withClaimVolumes is the template with the volumes that the controller will add for the claims.
func withClaimVolumes(spec *appsv1.StatefulSetSpec) *v1.PodTemplateSpec {
	template, claimed := spec.Template, map[string]bool{}
	var volumes []v1.Volume
	for _, claim := range spec.VolumeClaimTemplates {
		if !claimed[claim.Name] {
			source := v1.VolumeSource{PersistentVolumeClaim: &v1.PersistentVolumeClaimVolumeSource{ClaimName: claim.Name}}
			volumes = append(volumes, v1.Volume{Name: claim.Name, VolumeSource: source})
		}
		claimed[claim.Name] = true
	}
	others := slices.DeleteFunc(slices.Clone(template.Spec.Volumes), func(volume v1.Volume) bool { return claimed[volume.Name] })
	template.Spec.Volumes = slices.Concat(volumes, others)
	template.Spec.Hostname, template.Spec.Subdomain = "", ""
	return &template
}

func validateStatefulSetUpdate(set, old *appsv1.StatefulSet) field.ErrorList {
	fixed := func(s *appsv1.StatefulSetSpec) []any {
		return []any{s.Selector, s.VolumeClaimTemplates, s.ServiceName, s.PodManagementPolicy}
	}
	var p problems
	p.forbidIf(!equality.Semantic.DeepEqual(fixed(&set.Spec), fixed(&old.Spec)), specPath,
		"updates to statefulset spec for fields other than 'replicas', 'ordinals', 'template', 'updateStrategy', "+
			"'revisionHistoryLimit', 'persistentVolumeClaimRetentionPolicy' and 'minReadySeconds' are forbidden")
	return field.ErrorList(p)
}

// ControllerRevisions hold the earlier templates of StatefulSets and DaemonSets.
var ControllerRevisions = define(apps, "controllerrevisions", namespaced, rules[*appsv1.ControllerRevision]{
	validate: func(revision *appsv1.ControllerRevision) field.ErrorList {
		var p problems
		notNegative(&p, field.NewPath("revision"), revision.Revision)
		if data := revision.Data.Raw; p.requireBecause(field.NewPath("data"), data != nil, "data is mandatory") {
			p.requireBecause(field.NewPath("data"), strings.HasPrefix(string(data), "{"), "data must be a valid JSON object")
		}
		return field.ErrorList(p)
	},
	validateUpdate: func(revision, old *appsv1.ControllerRevision) field.ErrorList {
		return apivalidation.ValidateImmutableField(revision.Data, old.Data, field.NewPath("data"))
	},
	columns: betweenNameAndAge(
		shown("Controller", func(revision *appsv1.ControllerRevision) any {
			owner := metav1.GetControllerOfNoCopy(revision)
			if owner == nil {
				return "<none>"
			}
			return strings.ToLower(schema.FromAPIVersionAndKind(owner.APIVersion, owner.Kind).GroupKind().String()) + "/" + owner.Name
		}),
		shown("Revision", func(revision *appsv1.ControllerRevision) any { return revision.Revision }),
	),
})
