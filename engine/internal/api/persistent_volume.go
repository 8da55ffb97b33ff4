package api

import (
	"reflect"
	"slices"
	"strings"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/kubectl/pkg/util/storage"
	"k8s.io/utils/ptr"

	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

// PersistentVolumes are pieces of storage.
var PersistentVolumes = define(core, "persistentvolumes", clusterScoped, rules[*v1.PersistentVolume]{
	defaults: defaultPersistentVolume,
	prepare: func(w *sim.World, pv, old *v1.PersistentVolume) error {
		if old == nil {
			protect(pv, VolumeProtection)
			pv.Status = v1.PersistentVolumeStatus{Phase: v1.VolumePending, LastPhaseTransitionTime: new(Now(w))}
		}
		return nil
	},
	validate:       validatePersistentVolume,
	validateUpdate: validatePersistentVolumeUpdate,
	warn:           persistentVolumeWarnings,
	columns: betweenNameAndAge(
		shown("Capacity", func(pv *v1.PersistentVolume) any { return pv.Spec.Capacity.Storage().String() }),
		shown("Access Modes", func(pv *v1.PersistentVolume) any { return storage.GetAccessModesAsString(pv.Spec.AccessModes) }),
		shown("Reclaim Policy", func(pv *v1.PersistentVolume) any { return string(pv.Spec.PersistentVolumeReclaimPolicy) }),
		shown("Status", func(pv *v1.PersistentVolume) any { return phaseOrTerminating(pv, pv.Status.Phase) }),
		shown("Claim", func(pv *v1.PersistentVolume) any {
			if claim := pv.Spec.ClaimRef; claim != nil {
				return claim.Namespace + "/" + claim.Name
			}
			return ""
		}),
		shown("StorageClass", func(pv *v1.PersistentVolume) any { return classOf(pv, pv.Spec.StorageClassName) }),
		shown("VolumeAttributesClass", func(pv *v1.PersistentVolume) any { return ptr.Deref(pv.Spec.VolumeAttributesClassName, unsetCell) }),
		shown("Reason", func(pv *v1.PersistentVolume) any { return pv.Status.Reason }),
		shownWide("VolumeMode", func(pv *v1.PersistentVolume) any { return string(*pv.Spec.VolumeMode) }),
	),
}, "pv")

func defaultPersistentVolume(pv *v1.PersistentVolume) {
	spec := &pv.Spec
	setDefault(&pv.Status.Phase, v1.VolumePending)
	setDefault(&spec.PersistentVolumeReclaimPolicy, v1.PersistentVolumeReclaimRetain)
	setDefault(&spec.VolumeMode, new(v1.PersistentVolumeFilesystem))
	roundAmounts(spec.Capacity)
	if spec.HostPath != nil {
		setDefault(&spec.HostPath.Type, new(v1.HostPathUnset))
	}
	if spec.ISCSI != nil {
		setDefault(&spec.ISCSI.ISCSIInterface, "default")
	}
}

func phaseOrTerminating[P ~string](object model.Object, phase P) string {
	if object.GetDeletionTimestamp() != nil {
		return "Terminating"
	}
	return string(phase)
}

func (p *problems) volumeAccess(path *field.Path, modes []v1.PersistentVolumeAccessMode) {
	shared := []v1.PersistentVolumeAccessMode{v1.ReadOnlyMany, v1.ReadWriteMany, v1.ReadWriteOnce}
	for _, mode := range modes {
		oneOf(p, path, mode, append(shared, v1.ReadWriteOncePod)...)
	}
	p.forbidIf(slices.Contains(modes, v1.ReadWriteOncePod) && sets.New(modes...).HasAny(shared...), path, "may not use ReadWriteOncePod with other access modes")
}

func validatePersistentVolume(pv *v1.PersistentVolume) field.ErrorList {
	var p problems
	spec, path := &pv.Spec, field.NewPath("spec")
	p.require(path.Child("accessModes"), len(spec.AccessModes) > 0)
	p.volumeAccess(path.Child("accessModes"), spec.AccessModes)
	p.require(path.Child("capacity"), len(spec.Capacity) > 0)
	if _, sized := spec.Capacity[v1.ResourceStorage]; !sized || len(spec.Capacity) > 1 {
		p.add(field.NotSupported(path.Child("capacity"), spec.Capacity, []v1.ResourceName{v1.ResourceStorage}))
	}
	for _, name := range resourceNames(spec.Capacity) {
		size, at := spec.Capacity[name], path.Child("capacity").Key(string(name))
		p.invalidIf(size.Sign() < 0, at, size.Value(), "must be a valid resource quantity")
		p.invalidIf(size.Sign() <= 0, at, size.String(), "must be greater than zero")
	}
	oneOf(&p, path.Child("persistentVolumeReclaimPolicy"), spec.PersistentVolumeReclaimPolicy,
		v1.PersistentVolumeReclaimDelete, v1.PersistentVolumeReclaimRecycle, v1.PersistentVolumeReclaimRetain)
	if at := path.Child("nodeAffinity", "required"); spec.NodeAffinity != nil && p.requireBecause(at, spec.NodeAffinity.Required != nil, "must specify required node constraints") {
		p.nodeSelector(spec.NodeAffinity.Required, at)
	}
	p.persistentSource(spec, path)
	p.forbidIf(spec.HostPath != nil && strings.Trim(spec.HostPath.Path, "/.") == "" && spec.PersistentVolumeReclaimPolicy == v1.PersistentVolumeReclaimRecycle,
		path.Child("persistentVolumeReclaimPolicy"), "may not be 'recycle' for a hostPath mount of '/'")
	if spec.StorageClassName != "" {
		p.invalid(path.Child("storageClassName"), spec.StorageClassName, validation.IsDNS1123Subdomain(spec.StorageClassName))
	}
	supportedIfSet(&p, path.Child("volumeMode"), spec.VolumeMode, v1.PersistentVolumeBlock, v1.PersistentVolumeFilesystem)
	return field.ErrorList(p)
}

// persistentSources names the kinds of storage that a volume gives, of which there must be one.
func persistentSources(spec *v1.PersistentVolumeSpec) []string {
	var names []string
	for about, source := range reflect.ValueOf(spec.PersistentVolumeSource).Fields() {
		if name, _, _ := strings.Cut(about.Tag.Get("json"), ","); !source.IsNil() {
			names = append(names, name)
		}
	}
	if at := slices.Index(names, "hostPath"); at > 0 {
		names = slices.Insert(slices.Delete(names, at, at+1), 0, "hostPath")
	}
	return names
}

func (p *problems) persistentSource(spec *v1.PersistentVolumeSpec, path *field.Path) {
	names := persistentSources(spec)
	if !p.requireBecause(path, len(names) > 0, "must specify a volume type") {
		return
	}
	at := path.Child(names[0])
	switch names[0] {
	case "hostPath":
		p.hostPath(spec.HostPath, at)
	case "local":
		p.placeOnHost(spec.Local.Path, at.Child("path"))
		p.requireBecause(path.Child("nodeAffinity"), spec.NodeAffinity != nil, "Local volume requires node affinity")
	case "nfs":
		p.nfs(spec.NFS, at)
	case "csi":
		p.require(at.Child("driver"), spec.CSI.Driver != "")
		p.invalid(at.Child("driver"), spec.CSI.Driver, validation.IsDNS1123Subdomain(strings.ToLower(spec.CSI.Driver)))
		p.require(at.Child("volumeHandle"), spec.CSI.VolumeHandle != "")
	case "gcePersistentDisk":
		p.require(at.Child("pdName"), spec.GCEPersistentDisk.PDName != "")
	case "awsElasticBlockStore":
		p.require(at.Child("volumeID"), spec.AWSElasticBlockStore.VolumeID != "")
	}
	for _, name := range names[1:] {
		p.add(field.Forbidden(path.Child(name), "may not specify more than 1 volume type"))
	}
}

func validatePersistentVolumeUpdate(pv, old *v1.PersistentVolume) field.ErrorList {
	var p problems
	if after, before := pv.Spec.PersistentVolumeSource, old.Spec.PersistentVolumeSource; !equality.Semantic.DeepEqual(after, before) {
		p.add(field.Forbidden(field.NewPath("spec", "persistentvolumesource"),
			"spec.persistentvolumesource is immutable after creation\n"+internalDiff(before, after)))
	}
	p.unchanged(field.NewPath("volumeMode"), pv.Spec.VolumeMode, old.Spec.VolumeMode)
	p.invalidIf(old.Spec.NodeAffinity != nil && !equality.Semantic.DeepEqual(pv.Spec.NodeAffinity, old.Spec.NodeAffinity),
		field.NewPath("nodeAffinity"), internalForm(pv.Spec.NodeAffinity), "field is immutable, except for updating from beta label to GA")
	return field.ErrorList(p)
}

func persistentVolumeWarnings(pv, _ *v1.PersistentVolume) []string {
	warnings := betaClassWarning(pv)
	if pv.Spec.PersistentVolumeReclaimPolicy == v1.PersistentVolumeReclaimRecycle {
		warnings = append(warnings, "spec.persistentVolumeReclaimPolicy: The Recycle reclaim policy is deprecated. "+
			"Instead, the recommended approach is to use dynamic provisioning.")
	}
	for _, name := range persistentSources(&pv.Spec) {
		if fate, removed := removedVolumePlugins[name]; removed {
			warnings = append(warnings, "spec."+name+": "+fate)
		}
	}
	return warnings
}

func betaClassWarning(object model.Object) []string {
	if _, found := object.GetAnnotations()[v1.BetaStorageClassAnnotation]; !found {
		return nil
	}
	return []string{"metadata.annotations[" + v1.BetaStorageClassAnnotation + `]: deprecated since v1.8; use "storageClassName" attribute instead`}
}
