package api

import (
	"maps"
	"slices"
	"strings"

	v1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/kubectl/pkg/util/storage"
	"k8s.io/utils/ptr"

	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

// StorageClasses say how and when volumes are made.
var StorageClasses = define(storagev1.SchemeGroupVersion, "storageclasses", clusterScoped, rules[*storagev1.StorageClass]{
	defaults: func(class *storagev1.StorageClass) {
		setDefault(&class.ReclaimPolicy, new(v1.PersistentVolumeReclaimDelete))
		setDefault(&class.VolumeBindingMode, new(storagev1.VolumeBindingImmediate))
	},
	validate: validateStorageClass,
	validateUpdate: func(class, old *storagev1.StorageClass) field.ErrorList {
		var p problems
		p.forbidIf(!maps.Equal(class.Parameters, old.Parameters), field.NewPath("parameters"), "updates to parameters are forbidden.")
		p.forbidIf(class.Provisioner != old.Provisioner, field.NewPath("provisioner"), "updates to provisioner are forbidden.")
		p.forbidIf(*class.ReclaimPolicy != *old.ReclaimPolicy, field.NewPath("reclaimPolicy"), "updates to reclaimPolicy are forbidden.")
		p.unchanged(field.NewPath("volumeBindingMode"), class.VolumeBindingMode, old.VolumeBindingMode)
		return field.ErrorList(p)
	},
	columns: []column[*storagev1.StorageClass]{
		nameMarkingDefault(isDefaultStorageClass),
		shown("Provisioner", func(class *storagev1.StorageClass) any { return class.Provisioner }),
		shown("ReclaimPolicy", func(class *storagev1.StorageClass) any { return string(*class.ReclaimPolicy) }),
		shown("VolumeBindingMode", func(class *storagev1.StorageClass) any { return string(*class.VolumeBindingMode) }),
		shown("AllowVolumeExpansion", func(class *storagev1.StorageClass) any { return ptr.Deref(class.AllowVolumeExpansion, false) }),
		ageColumn[*storagev1.StorageClass](),
	},
}, "sc")

func validateStorageClass(class *storagev1.StorageClass) field.ErrorList {
	var p problems
	if at := field.NewPath("provisioner"); p.require(at, class.Provisioner != "") {
		p.invalid(at, strings.ToLower(class.Provisioner), validation.IsQualifiedName(strings.ToLower(class.Provisioner)))
	}
	_, unnamed := class.Parameters[""]
	p.invalidIf(unnamed, field.NewPath("parameters"), "", "field can not be empty.")
	if *class.ReclaimPolicy != "" {
		oneOf(&p, field.NewPath("reclaimPolicy"), *class.ReclaimPolicy, v1.PersistentVolumeReclaimDelete, v1.PersistentVolumeReclaimRetain)
	}
	oneOf(&p, field.NewPath("volumeBindingMode"), *class.VolumeBindingMode, storagev1.VolumeBindingImmediate, storagev1.VolumeBindingWaitForFirstConsumer)
	for i, term := range class.AllowedTopologies {
		for j, requirement := range term.MatchLabelExpressions {
			at := field.NewPath("allowedTopologies").Index(i).Child("matchLabelExpressions").Index(j)
			p.require(at.Child("values"), len(requirement.Values) > 0)
			p.add(metavalidation.ValidateLabelName(requirement.Key, at.Child("key"))...)
		}
	}
	return field.ErrorList(p)
}

// DefaultStorageClass names the class for claims that name none, or is nil.
func DefaultStorageClass(w *sim.World) *string {
	return newestDefault(StorageClasses.List(w, ""), isDefaultStorageClass)
}

func isDefaultStorageClass(class *storagev1.StorageClass) bool {
	return class.Annotations[storage.IsDefaultStorageClassAnnotation] == "true" || class.Annotations[storage.BetaIsDefaultStorageClassAnnotation] == "true"
}

// newestDefault names the class that is given to objects which name none, or is nil. Of equally new ones the first wins.
func newestDefault[T model.Object](classes []T, isDefault func(T) bool) *string {
	classes = slices.DeleteFunc(classes, func(class T) bool { return !isDefault(class) })
	if len(classes) == 0 {
		return nil
	}
	return new(slices.MaxFunc(classes, func(a, b T) int { return a.GetCreationTimestamp().Compare(b.GetCreationTimestamp().Time) }).GetName())
}

func nameMarkingDefault[T model.Object](isDefault func(T) bool) column[T] {
	return shown("Name", func(class T) any {
		if isDefault(class) {
			return class.GetName() + " (default)"
		}
		return class.GetName()
	})
}
