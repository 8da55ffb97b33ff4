package api

import (
	_ "crypto/sha256" // an image's digest can be read only if its hash is linked in
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/distribution/reference"
	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/validation/field"
	resourcehelper "k8s.io/component-helpers/resource"
)

func setDefault[V comparable](field *V, value V) {
	var zero V
	if *field == zero {
		*field = value
	}
}

// containersOf visits the init containers and then the others.
func containersOf(spec *v1.PodSpec) iter.Seq[*v1.Container] {
	return func(yield func(*v1.Container) bool) {
		for _, list := range [][]v1.Container{spec.InitContainers, spec.Containers} {
			for i := range list {
				if !yield(&list[i]) {
					return
				}
			}
		}
	}
}

// containersAt is containersOf with each container's path.
func containersAt(spec *v1.PodSpec, path *field.Path) iter.Seq2[*field.Path, *v1.Container] {
	return func(yield func(*field.Path, *v1.Container) bool) {
		for group, list := range [][]v1.Container{spec.InitContainers, spec.Containers} {
			for i := range list {
				if !yield(path.Child([]string{"initContainers", "containers"}[group]).Index(i), &list[i]) {
					return
				}
			}
		}
	}
}

func hasContainer(spec *v1.PodSpec, name string) bool {
	for container := range containersOf(spec) {
		if container.Name == name {
			return true
		}
	}
	return false
}

// defaultPod adds the defaults that a Pod gets and a template does not.
func defaultPod(pod *v1.Pod) {
	spec := &pod.Spec
	defaultPodSpec(spec)
	setDefault(&spec.EnableServiceLinks, new(true))
	if *spec.TerminationGracePeriodSeconds < 0 {
		spec.TerminationGracePeriodSeconds = new(int64(1))
	}
	for container := range containersOf(spec) {
		fillResources(&container.Resources.Requests, container.Resources.Limits)
		if spec.HostNetwork {
			for i := range container.Ports {
				setDefault(&container.Ports[i].HostPort, container.Ports[i].ContainerPort)
			}
		}
	}
	if whole := spec.Resources; whole != nil && len(whole.Limits) > 0 {
		summed := resourcehelper.AggregateContainerRequests(pod, resourcehelper.PodResourcesOptions{})
		maps.DeleteFunc(summed, func(name v1.ResourceName, _ resource.Quantity) bool {
			return name != v1.ResourceCPU && name != v1.ResourceMemory
		})
		fillResources(&whole.Requests, summed)
		limits := maps.Clone(whole.Limits)
		maps.DeleteFunc(limits, func(name v1.ResourceName, _ resource.Quantity) bool {
			return !resourcehelper.IsSupportedPodLevelResource(name)
		})
		fillResources(&whole.Requests, limits)
	}
}

// fillResources copies into a list the amounts that it lacks, and returns their names.
func fillResources(list *v1.ResourceList, from v1.ResourceList) (added []string) {
	for name, amount := range from {
		if _, present := (*list)[name]; !present {
			if *list == nil {
				*list = v1.ResourceList{}
			}
			(*list)[name] = amount.DeepCopy()
			added = append(added, string(name))
		}
	}
	slices.Sort(added)
	return added
}

func defaultPodSpec(spec *v1.PodSpec) {
	setDefault(&spec.DNSPolicy, v1.DNSClusterFirst)
	setDefault(&spec.RestartPolicy, v1.RestartPolicyAlways)
	setDefault(&spec.SchedulerName, v1.DefaultSchedulerName)
	setDefault(&spec.SecurityContext, &v1.PodSecurityContext{})
	setDefault(&spec.TerminationGracePeriodSeconds, new(int64(v1.DefaultTerminationGracePeriodSeconds)))
	setDefault(&spec.ServiceAccountName, spec.DeprecatedServiceAccount)
	spec.DeprecatedServiceAccount = spec.ServiceAccountName
	roundAmounts(spec.Overhead)
	if spec.Resources != nil {
		roundAmounts(spec.Resources.Limits, spec.Resources.Requests)
	}
	for container := range containersOf(spec) {
		defaultContainer(container)
	}
	for i := range spec.Volumes {
		defaultVolume(&spec.Volumes[i].VolumeSource)
	}
	dropGatedFields(spec)
}

// dropGatedFields clears the fields whose feature gates are off by default in 1.34.
func dropGatedFields(spec *v1.PodSpec) {
	spec.HostnameOverride = nil
	images := map[string]bool{}
	for _, volume := range spec.Volumes {
		if volume.Image != nil {
			images[volume.Name] = true
		}
		if volume.Projected != nil {
			for i := range volume.Projected.Sources {
				source := &volume.Projected.Sources[i]
				source.ClusterTrustBundle, source.PodCertificate = nil, nil
			}
		}
	}
	spec.Volumes = slices.DeleteFunc(spec.Volumes, func(volume v1.Volume) bool { return volume.Image != nil })
	for i := range spec.Containers {
		spec.Containers[i].RestartPolicy = nil
	}
	for container := range containersOf(spec) {
		container.VolumeMounts = slices.DeleteFunc(container.VolumeMounts, func(mount v1.VolumeMount) bool { return images[mount.Name] })
		if container.RestartPolicyRules = nil; !IsSidecar(container) {
			container.RestartPolicy = nil
		}
		if hooks := container.Lifecycle; hooks != nil && hooks.StopSignal != nil {
			hooks.StopSignal = nil
			if *hooks == (v1.Lifecycle{}) {
				container.Lifecycle = nil
			}
		}
		for _, variable := range container.Env {
			if variable.ValueFrom != nil {
				variable.ValueFrom.FileKeyRef = nil
			}
		}
	}
}

func defaultContainer(container *v1.Container) {
	setDefault(&container.ImagePullPolicy, defaultPullPolicy(container.Image))
	setDefault(&container.TerminationMessagePath, v1.TerminationMessagePathDefault)
	setDefault(&container.TerminationMessagePolicy, v1.TerminationMessageReadFile)
	roundAmounts(container.Resources.Limits, container.Resources.Requests)
	for i := range container.Ports {
		setDefault(&container.Ports[i].Protocol, v1.ProtocolTCP)
	}
	for _, variable := range container.Env {
		if variable.ValueFrom != nil {
			defaultFieldRef(variable.ValueFrom.FieldRef)
		}
	}
	for _, probe := range []*v1.Probe{container.StartupProbe, container.ReadinessProbe, container.LivenessProbe} {
		if probe != nil {
			defaultProbe(probe)
		}
	}
	if hooks := container.Lifecycle; hooks != nil {
		for _, hook := range []*v1.LifecycleHandler{hooks.PostStart, hooks.PreStop} {
			if hook != nil {
				defaultHTTPGet(hook.HTTPGet)
			}
		}
	}
}

// defaultPullPolicy is Always for the tag latest, written or implied, unless the name cannot be read.
func defaultPullPolicy(image string) v1.PullPolicy {
	name, _, pinned := strings.Cut(image, "@")
	_, tag, tagged := strings.Cut(name[strings.LastIndex(name, "/")+1:], ":")
	if tag == "latest" || !tagged && !pinned {
		if _, err := reference.ParseNormalizedNamed(image); err == nil {
			return v1.PullAlways
		}
	}
	return v1.PullIfNotPresent
}

func defaultProbe(probe *v1.Probe) {
	setDefault(&probe.TimeoutSeconds, 1)
	setDefault(&probe.PeriodSeconds, 10)
	setDefault(&probe.SuccessThreshold, 1)
	setDefault(&probe.FailureThreshold, 3)
	defaultHTTPGet(probe.HTTPGet)
	if probe.GRPC != nil {
		setDefault(&probe.GRPC.Service, new(""))
	}
}

func defaultHTTPGet(get *v1.HTTPGetAction) {
	if get != nil {
		setDefault(&get.Path, "/")
		setDefault(&get.Scheme, v1.URISchemeHTTP)
	}
}

func defaultFieldRef(ref *v1.ObjectFieldSelector) {
	if ref != nil {
		setDefault(&ref.APIVersion, "v1")
	}
}

func defaultVolume(volume *v1.VolumeSource) {
	if *volume == (v1.VolumeSource{}) {
		volume.EmptyDir = &v1.EmptyDirVolumeSource{}
	}
	mode := new(v1.ConfigMapVolumeSourceDefaultMode)
	for _, given := range volumeSources(volume) {
		switch source := given.value.(type) {
		case *v1.ConfigMapVolumeSource:
			setDefault(&source.DefaultMode, mode)
		case *v1.SecretVolumeSource:
			setDefault(&source.DefaultMode, mode)
		case *v1.DownwardAPIVolumeSource:
			setDefault(&source.DefaultMode, mode)
			defaultDownwardFiles(source.Items)
		case *v1.ProjectedVolumeSource:
			setDefault(&source.DefaultMode, mode)
			for _, part := range source.Sources {
				if part.DownwardAPI != nil {
					defaultDownwardFiles(part.DownwardAPI.Items)
				}
				if part.ServiceAccountToken != nil {
					setDefault(&part.ServiceAccountToken.ExpirationSeconds, new(int64(3600)))
				}
			}
		case *v1.HostPathVolumeSource:
			setDefault(&source.Type, new(v1.HostPathUnset))
		case *v1.EphemeralVolumeSource:
			if source.VolumeClaimTemplate != nil {
				defaultClaimSpec(&source.VolumeClaimTemplate.Spec)
			}
		case *v1.ISCSIVolumeSource:
			setDefault(&source.ISCSIInterface, "default")
		case *v1.RBDVolumeSource:
			setDefault(&source.RBDPool, "rbd")
			setDefault(&source.RadosUser, "admin")
			setDefault(&source.Keyring, "/etc/ceph/keyring")
		case *v1.AzureDiskVolumeSource:
			setDefault(&source.CachingMode, new(v1.AzureDataDiskCachingReadWrite))
			setDefault(&source.Kind, new(v1.AzureSharedBlobDisk))
			setDefault(&source.FSType, new("ext4"))
			setDefault(&source.ReadOnly, new(false))
		case *v1.ScaleIOVolumeSource:
			setDefault(&source.StorageMode, "ThinProvisioned")
			setDefault(&source.FSType, "xfs")
		}
	}
}

func defaultClaimSpec(spec *v1.PersistentVolumeClaimSpec) {
	setDefault(&spec.VolumeMode, new(v1.PersistentVolumeFilesystem))
	roundAmounts(spec.Resources.Requests, spec.Resources.Limits)
}

func defaultDownwardFiles(files []v1.DownwardAPIVolumeFile) {
	for _, file := range files {
		defaultFieldRef(file.FieldRef)
	}
}
