package api

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/kubectl/pkg/util/storage"
	"k8s.io/utils/ptr"

	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

// The finalizers that keep a claim while a Pod uses it, and a volume while it is bound.
const (
	ClaimProtection  = "kubernetes.io/pvc-protection"
	VolumeProtection = "kubernetes.io/pv-protection"
)

// Claims ask for storage.
var Claims = define(core, "persistentvolumeclaims", namespaced, rules[*v1.PersistentVolumeClaim]{
	defaults: func(claim *v1.PersistentVolumeClaim) {
		setDefault(&claim.Status.Phase, v1.ClaimPending)
		defaultClaimSpec(&claim.Spec)
		roundAmounts(claim.Status.Capacity)
	},
	admit: func(w *sim.World, claim, old *v1.PersistentVolumeClaim) error {
		if old != nil {
			return nil
		}
		protect(claim, ClaimProtection)
		if !metav1.HasAnnotation(claim.ObjectMeta, v1.BetaStorageClassAnnotation) {
			setDefault(&claim.Spec.StorageClassName, DefaultStorageClass(w))
		}
		return nil
	},
	prepare: func(_ *sim.World, claim, old *v1.PersistentVolumeClaim) error {
		if old == nil {
			claim.Status = v1.PersistentVolumeClaimStatus{Phase: v1.ClaimPending}
		}
		mirrorDataSource(&claim.Spec)
		return nil
	},
	validate: func(claim *v1.PersistentVolumeClaim) field.ErrorList {
		var p problems
		p.storageRequest(&claim.Spec, field.NewPath("spec"))
		return field.ErrorList(p)
	},
	validateUpdate: validateClaimUpdate,
	approve: func(w *sim.World, claim, old *v1.PersistentVolumeClaim) error {
		return cmp.Or(checkClaimLimits(w, claim), approveResize(w, claim, old))
	},
	validateStatus: func(claim, _ *v1.PersistentVolumeClaim) field.ErrorList {
		var p problems
		size := claim.Status.Capacity.Storage()
		p.invalidIf(size.Sign() < 0, field.NewPath("status", "capacity").Key("storage"), size.Value(), "must be a valid resource quantity")
		return field.ErrorList(p)
	},
	warn: func(claim, _ *v1.PersistentVolumeClaim) []string {
		warnings := betaClassWarning(claim)
		for i, list := range []v1.ResourceList{claim.Spec.Resources.Requests, claim.Spec.Resources.Limits} {
			if size := list.Storage(); size.MilliValue()%1000 != 0 {
				warnings = append(warnings, fmt.Sprintf("spec.resources.%s[storage]: fractional byte value %q is invalid, must be an integer",
					[]string{"requests", "limits"}[i], size))
			}
		}
		return warnings
	},
	columns: betweenNameAndAge(
		shown("Status", func(c *v1.PersistentVolumeClaim) any { return phaseOrTerminating(c, c.Status.Phase) }),
		shown("Volume", func(c *v1.PersistentVolumeClaim) any { return c.Spec.VolumeName }),
		shown("Capacity", func(c *v1.PersistentVolumeClaim) any { return ifClaimed(c, c.Status.Capacity.Storage().String()) }),
		shown("Access Modes", func(c *v1.PersistentVolumeClaim) any {
			return ifClaimed(c, storage.GetAccessModesAsString(c.Status.AccessModes))
		}),
		shown("StorageClass", func(c *v1.PersistentVolumeClaim) any { return claimClass(c) }),
		shown("VolumeAttributesClass", func(c *v1.PersistentVolumeClaim) any { return ptr.Deref(c.Spec.VolumeAttributesClassName, unsetCell) }),
		shownWide("VolumeMode", func(c *v1.PersistentVolumeClaim) any { return string(*c.Spec.VolumeMode) }),
	),
}, "pvc")

func ifClaimed(claim *v1.PersistentVolumeClaim, cell string) string {
	if claim.Spec.VolumeName == "" {
		return ""
	}
	return cell
}

func protect(object model.Object, finalizer string) {
	if !slices.Contains(object.GetFinalizers(), finalizer) {
		object.SetFinalizers(append(object.GetFinalizers(), finalizer))
	}
}

// roundAmounts rounds quantities up to thousandths. It writes only to lists that need it, which stored ones never do.
func roundAmounts(lists ...v1.ResourceList) {
	for _, list := range lists {
		for name, amount := range list {
			if amount = amount.DeepCopy(); !amount.RoundUp(resource.Milli) {
				list[name] = amount
			}
		}
	}
}

// mirrorDataSource keeps the older and the newer way of naming a source in step.
func mirrorDataSource(spec *v1.PersistentVolumeClaimSpec) {
	switch source, ref := spec.DataSource, spec.DataSourceRef; {
	case source != nil && ref == nil:
		kind := schema.GroupKind{Group: ptr.Deref(source.APIGroup, ""), Kind: source.Kind}.String()
		if kind != "PersistentVolumeClaim" && kind != "VolumeSnapshot.snapshot.storage.k8s.io" {
			spec.DataSource = nil
			return
		}
		spec.DataSourceRef = &v1.TypedObjectReference{APIGroup: source.APIGroup, Kind: source.Kind, Name: source.Name}
	case source == nil && ref != nil:
		ref.Namespace = nil
		spec.DataSource = &v1.TypedLocalObjectReference{APIGroup: ref.APIGroup, Kind: ref.Kind, Name: ref.Name}
	}
}

func (p *problems) storageRequest(spec *v1.PersistentVolumeClaimSpec, path *field.Path) {
	p.requireBecause(path.Child("accessModes"), len(spec.AccessModes) > 0, "at least 1 access mode is required")
	p.selectorOfLabels(spec.Selector, path.Child("selector"))
	p.volumeAccess(path.Child("accessModes"), spec.AccessModes)
	size, given := spec.Resources.Requests[v1.ResourceStorage]
	if at := path.Child("resources").Key("storage"); p.require(at, given) {
		p.invalidIf(size.Sign() <= 0, at, size.String(), "must be greater than zero")
	}
	if class := ptr.Deref(spec.StorageClassName, ""); class != "" {
		p.invalid(path.Child("storageClassName"), class, validation.IsDNS1123Subdomain(class))
	}
	supportedIfSet(p, path.Child("volumeMode"), spec.VolumeMode, v1.PersistentVolumeBlock, v1.PersistentVolumeFilesystem)
	source, ref := spec.DataSource, spec.DataSourceRef
	if source != nil {
		p.claimSource(path.Child("dataSource"), source.APIGroup, source.Kind, source.Name)
	}
	if ref != nil {
		p.claimSource(path.Child("dataSourceRef"), ref.APIGroup, ref.Kind, ref.Name)
	}
	if source != nil && ref != nil {
		p.invalidIf(!ptr.Equal(source.APIGroup, ref.APIGroup) || source.Kind != ref.Kind || source.Name != ref.Name,
			path, path.Child("dataSource"), "must match dataSourceRef")
	}
}

func (p *problems) claimSource(path *field.Path, group *string, kind, name string) {
	p.require(path.Child("name"), name != "")
	p.require(path.Child("kind"), kind != "")
	p.invalidIf(ptr.Deref(group, "") == "" && kind != "PersistentVolumeClaim", path, kind, "must be 'PersistentVolumeClaim' when referencing the default apiGroup")
}

func validateClaimUpdate(claim, old *v1.PersistentVolumeClaim) field.ErrorList {
	var p problems
	path := field.NewPath("spec")
	// Whatever may change is made the same on both sides.
	after, before := claim.Spec.DeepCopy(), old.Spec.DeepCopy()
	setDefault(&before.VolumeName, after.VolumeName)
	beta, hadBeta := old.Annotations[v1.BetaStorageClassAnnotation]
	if !hadBeta || beta == ptr.Deref(after.StorageClassName, "") {
		setDefault(&before.StorageClassName, after.StorageClassName)
	}
	if claim.Status.Phase == v1.ClaimBound {
		after.VolumeAttributesClassName = before.VolumeAttributesClassName
		if after.Resources.Requests != nil {
			after.Resources.Requests[v1.ResourceStorage] = *before.Resources.Requests.Storage()
		}
	}
	if !equality.Semantic.DeepEqual(after, before) {
		p.add(field.Forbidden(path, "spec is immutable after creation except resources.requests and volumeAttributesClassName for bound claims\n"+
			internalDiff(before, after)))
	}
	size := claim.Spec.Resources.Requests.Storage()
	p.forbidIf(size.Cmp(*old.Spec.Resources.Requests.Storage()) < 0 && size.Cmp(*old.Status.Capacity.Storage()) <= 0,
		path.Child("resources", "requests", "storage"), "field can not be less than status.capacity")
	p.unchanged(field.NewPath("volumeMode"), claim.Spec.VolumeMode, old.Spec.VolumeMode)
	return field.ErrorList(p)
}

func approveResize(w *sim.World, claim, old *v1.PersistentVolumeClaim) error {
	if old == nil || claim.Spec.Resources.Requests.Storage().Cmp(*old.Spec.Resources.Requests.Storage()) <= 0 {
		return nil
	}
	if class := StorageClasses.Get(w, claimClass(old)); class == nil || !ptr.Deref(class.AllowVolumeExpansion, false) {
		return errors.New("only dynamically provisioned pvc can be resized and the storageclass that provisions the pvc must support resize")
	}
	return nil
}

func claimClass(claim *v1.PersistentVolumeClaim) string {
	return classOf(claim, ptr.Deref(claim.Spec.StorageClassName, ""))
}

// classOf is the StorageClass of a claim or a volume, for which an old annotation outranks the field.
func classOf(object model.Object, named string) string {
	return cmp.Or(object.GetAnnotations()[v1.BetaStorageClassAnnotation], named)
}
