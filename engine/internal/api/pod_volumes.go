package api

import (
	"path"
	"slices"
	"strings"

	v1 "k8s.io/api/core/v1"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

// volumeSources lists a volume's types, in the order and with the spelling of the server's errors.
func volumeSources(v *v1.VolumeSource) []alternative {
	return chosen(
		either("emptyDir", v.EmptyDir), either("hostPath", v.HostPath), either("gitRepo", v.GitRepo),
		either("persistentDisk", v.GCEPersistentDisk), either("awsElasticBlockStore", v.AWSElasticBlockStore),
		either("secret", v.Secret), either("nfs", v.NFS), either("iscsi", v.ISCSI), either("glusterfs", v.Glusterfs),
		either("flocker", v.Flocker), either("persistentVolumeClaim", v.PersistentVolumeClaim), either("rbd", v.RBD),
		either("cinder", v.Cinder), either("cephfs", v.CephFS), either("quobyte", v.Quobyte), either("downwardAPI", v.DownwardAPI),
		either("fc", v.FC), either("flexVolume", v.FlexVolume), either("configMap", v.ConfigMap), either("azureFile", v.AzureFile),
		either("vsphereVolume", v.VsphereVolume), either("photonPersistentDisk", v.PhotonPersistentDisk),
		either("portworxVolume", v.PortworxVolume), either("azureDisk", v.AzureDisk), either("storageos", v.StorageOS),
		either("projected", v.Projected), either("scaleIO", v.ScaleIO), either("csi", v.CSI), either("ephemeral", v.Ephemeral),
	)
}

// volumes returns the valid volumes by name: only those can be mounted.
func (p *problems) volumes(volumes []v1.Volume, list *field.Path) map[string]*v1.Volume {
	valid := map[string]*v1.Volume{}
	for i := range volumes {
		volume, at, before := &volumes[i], list.Index(i), len(*p)
		p.exactlyOne(at, "volume", volumeSources(&volume.VolumeSource), p.podVolumeSource)
		p.requireLabel(at.Child("name"), volume.Name)
		if valid[volume.Name] != nil {
			p.add(field.Duplicate(at.Child("name"), volume.Name))
		}
		if len(*p) == before {
			valid[volume.Name] = volume
		}
	}
	return valid
}

func (p *problems) podVolumeSource(source any, at *field.Path) {
	switch source := source.(type) {
	case *v1.EmptyDirVolumeSource:
		if source.SizeLimit != nil && source.SizeLimit.Sign() < 0 {
			p.add(field.Forbidden(at.Child("sizeLimit"), "SizeLimit field must be a valid resource quantity"))
		}
	case *v1.HostPathVolumeSource:
		p.hostPath(source, at)
	case *v1.NFSVolumeSource:
		p.nfs(source, at)
	case *v1.SecretVolumeSource:
		p.require(at.Child("secretName"), source.SecretName != "")
		p.fileMode(source.DefaultMode, at, "defaultMode")
		p.keysToPaths(source.Items, at)
	case *v1.ConfigMapVolumeSource:
		p.require(at.Child("name"), source.Name != "")
		p.fileMode(source.DefaultMode, at, "defaultMode")
		p.keysToPaths(source.Items, at)
	case *v1.PersistentVolumeClaimVolumeSource:
		p.require(at.Child("claimName"), source.ClaimName != "")
	case *v1.DownwardAPIVolumeSource:
		p.fileMode(source.DefaultMode, at, "defaultMode")
		for _, file := range source.Items {
			p.downwardFile(file, at)
		}
	case *v1.ProjectedVolumeSource:
		// The token's volume is in nearly every Pod, and is known to be valid.
		if source != tokenSource {
			p.projected(source, at)
		}
	case *v1.EphemeralVolumeSource:
		at = at.Child("volumeClaimTemplate")
		if template := source.VolumeClaimTemplate; p.require(at, template != nil) {
			p.addSorted(apivalidation.ValidateAnnotations(template.Annotations, at.Child("metadata", "annotations")))
			p.addSorted(metavalidation.ValidateLabels(template.Labels, at.Child("metadata", "labels")))
			if template.Name != "" {
				p.add(field.Forbidden(at.Child("metadata", "name"), "cannot be set"))
			}
			p.storageRequest(&template.Spec, at.Child("spec"))
		}
	case *v1.CSIVolumeSource:
		p.require(at.Child("driver"), source.Driver != "")
		p.invalid(at.Child("driver"), source.Driver, validation.IsDNS1123Subdomain(strings.ToLower(source.Driver)))
	case *v1.GitRepoVolumeSource:
		p.require(at.Child("repository"), source.Repository != "")
		p.descendingPath(source.Directory, at.Child("directory"))
	case *v1.GCEPersistentDiskVolumeSource:
		p.require(at.Child("pdName"), source.PDName != "")
	case *v1.AWSElasticBlockStoreVolumeSource:
		p.require(at.Child("volumeID"), source.VolumeID != "")
	case *v1.AzureFileVolumeSource:
		p.require(at.Child("secretName"), source.SecretName != "")
		p.require(at.Child("shareName"), source.ShareName != "")
	}
}

func (p *problems) hostPath(source *v1.HostPathVolumeSource, at *field.Path) {
	p.placeOnHost(source.Path, at.Child("path"))
	supportedIfSet(p, at.Child("type"), source.Type, v1.HostPathUnset, v1.HostPathBlockDev, v1.HostPathCharDev,
		v1.HostPathDirectory, v1.HostPathDirectoryOrCreate, v1.HostPathFile, v1.HostPathFileOrCreate, v1.HostPathSocket)
}

func (p *problems) placeOnHost(name string, at *field.Path) {
	p.require(at, name != "")
	p.noStepBack(name, at)
}

func (p *problems) noStepBack(name string, at *field.Path) {
	p.invalidIf(slices.Contains(strings.Split(name, "/"), ".."), at, name, "must not contain '..'")
}

func (p *problems) nfs(source *v1.NFSVolumeSource, at *field.Path) {
	p.require(at.Child("server"), source.Server != "")
	p.require(at.Child("path"), source.Path != "")
	p.invalidIf(!path.IsAbs(source.Path), at.Child("path"), source.Path, "must be an absolute path")
}

func (p *problems) fileMode(mode *int32, parent *field.Path, name string) {
	if mode != nil && (*mode < 0 || *mode > 0o777) {
		p.add(field.Invalid(parent.Child(name), *mode, "must be a number between 0 and 0777 (octal), both inclusive"))
	}
}

func (p *problems) keysToPaths(items []v1.KeyToPath, parent *field.Path) {
	for i, item := range items {
		at := parent.Child("items").Index(i)
		p.require(at.Child("key"), item.Key != "")
		p.filePath(item.Path, at.Child("path"))
		p.fileMode(item.Mode, at, "mode")
	}
}

// filePath checks the place of a file that the kubelet writes into a volume.
func (p *problems) filePath(name string, at *field.Path) {
	p.require(at, name != "")
	p.descendingPath(name, at)
	if strings.HasPrefix(name, "..") && !strings.HasPrefix(name, "../") {
		p.add(field.Invalid(at, name, "must not start with '..'"))
	}
}

func (p *problems) descendingPath(name string, at *field.Path) {
	if path.IsAbs(name) {
		p.add(field.Invalid(at, name, "must be a relative path"))
	}
	p.noStepBack(name, at)
}

func (p *problems) downwardFile(file v1.DownwardAPIVolumeFile, at *field.Path) {
	p.filePath(file.Path, at.Child("path"))
	switch {
	case file.FieldRef != nil:
		p.fieldRef(file.FieldRef, at.Child("fieldRef"), fieldsForFiles)
		if file.ResourceFieldRef != nil {
			p.add(field.Invalid(at, "resource", "fieldRef and resourceFieldRef can not be specified simultaneously"))
		}
	case file.ResourceFieldRef == nil:
		p.add(field.Required(at, "one of fieldRef and resourceFieldRef is required"))
	case p.require(at.Child("resourceFieldRef", "containerName"), file.ResourceFieldRef.ContainerName != ""):
		p.resourceRef(file.ResourceFieldRef, at.Child("resourceFieldRef"))
	}
	p.fileMode(file.Mode, at, "mode")
}

func (p *problems) projected(volume *v1.ProjectedVolumeSource, parent *field.Path) {
	p.fileMode(volume.DefaultMode, parent, "defaultMode")
	taken := map[string]bool{}
	take := func(file, owner string) {
		if file != "" && taken[file] {
			p.add(field.Invalid(parent, owner, "conflicting duplicate paths"))
		}
		taken[file] = true
	}
	keys := func(name string, items []v1.KeyToPath, at *field.Path) {
		p.require(at.Child("name"), name != "")
		p.keysToPaths(items, at)
		for _, item := range items {
			take(item.Path, name)
		}
	}
	for i, source := range volume.Sources {
		at := parent.Child("sources").Index(i)
		if source.Secret != nil {
			keys(source.Secret.Name, source.Secret.Items, at.Child("secret"))
		}
		if source.ConfigMap != nil {
			keys(source.ConfigMap.Name, source.ConfigMap.Items, at.Child("configMap"))
		}
		if source.DownwardAPI != nil {
			for _, file := range source.DownwardAPI.Items {
				p.downwardFile(file, at.Child("downwardAPI"))
				take(file.Path, file.Path)
			}
		}
		if token := source.ServiceAccountToken; token != nil {
			switch life, at := *token.ExpirationSeconds, at.Child("serviceAccountToken", "expirationSeconds"); {
			case life < 600:
				p.add(field.Invalid(at, life, "may not specify a duration less than 10 minutes"))
			case life > 1<<32:
				p.add(field.Invalid(at, life, "may not specify a duration larger than 2^32 seconds"))
			}
			p.require(parent.Child("path"), token.Path != "")
			p.descendingPath(token.Path, parent.Child("path"))
		}
		if countSet(source.Secret != nil, source.ConfigMap != nil, source.DownwardAPI != nil, source.ServiceAccountToken != nil) > 1 {
			p.add(field.Forbidden(at, "may not specify more than 1 volume type per source"))
		}
	}
}
