package api

import (
	"iter"
	"strings"

	v1 "k8s.io/api/core/v1"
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

// defaultPod adds the defaults that a Pod gets and a template does not.
func defaultPod(pod *v1.Pod) {
	defaultPodSpec(&pod.Spec)
	setDefault(&pod.Spec.EnableServiceLinks, new(true))
	for container := range containersOf(&pod.Spec) {
		resources := &container.Resources
		for name, limit := range resources.Limits {
			if resources.Requests == nil {
				resources.Requests = v1.ResourceList{}
			}
			if _, requested := resources.Requests[name]; !requested {
				resources.Requests[name] = limit
			}
		}
		if pod.Spec.HostNetwork {
			for i := range container.Ports {
				setDefault(&container.Ports[i].HostPort, container.Ports[i].ContainerPort)
			}
		}
	}
}

func defaultPodSpec(spec *v1.PodSpec) {
	setDefault(&spec.DNSPolicy, v1.DNSClusterFirst)
	setDefault(&spec.RestartPolicy, v1.RestartPolicyAlways)
	setDefault(&spec.SchedulerName, v1.DefaultSchedulerName)
	setDefault(&spec.SecurityContext, &v1.PodSecurityContext{})
	setDefault(&spec.TerminationGracePeriodSeconds, new(int64(v1.DefaultTerminationGracePeriodSeconds)))
	setDefault(&spec.ServiceAccountName, spec.DeprecatedServiceAccount)
	spec.DeprecatedServiceAccount = spec.ServiceAccountName
	for container := range containersOf(spec) {
		defaultContainer(container)
	}
	for i := range spec.Volumes {
		defaultVolume(&spec.Volumes[i].VolumeSource)
	}
}

func defaultContainer(container *v1.Container) {
	setDefault(&container.ImagePullPolicy, defaultPullPolicy(container.Image))
	setDefault(&container.TerminationMessagePath, v1.TerminationMessagePathDefault)
	setDefault(&container.TerminationMessagePolicy, v1.TerminationMessageReadFile)
	for i := range container.Ports {
		setDefault(&container.Ports[i].Protocol, v1.ProtocolTCP)
	}
	for _, variable := range container.Env {
		if from := variable.ValueFrom; from != nil && from.FieldRef != nil {
			setDefault(&from.FieldRef.APIVersion, "v1")
		}
	}
	for _, probe := range []*v1.Probe{container.StartupProbe, container.ReadinessProbe, container.LivenessProbe} {
		if probe != nil {
			defaultProbe(probe)
		}
	}
}

func defaultPullPolicy(image string) v1.PullPolicy {
	name, _, pinned := strings.Cut(image, "@")
	_, tag, tagged := strings.Cut(name[strings.LastIndex(name, "/")+1:], ":")
	if tag == "latest" || image != "" && !tagged && !pinned {
		return v1.PullAlways
	}
	return v1.PullIfNotPresent
}

func defaultProbe(probe *v1.Probe) {
	setDefault(&probe.TimeoutSeconds, 1)
	setDefault(&probe.PeriodSeconds, 10)
	setDefault(&probe.SuccessThreshold, 1)
	setDefault(&probe.FailureThreshold, 3)
	if get := probe.HTTPGet; get != nil {
		setDefault(&get.Path, "/")
		setDefault(&get.Scheme, v1.URISchemeHTTP)
	}
	if probe.GRPC != nil {
		setDefault(&probe.GRPC.Service, new(""))
	}
}

func defaultVolume(source *v1.VolumeSource) {
	mode := new(v1.ConfigMapVolumeSourceDefaultMode)
	switch {
	case *source == v1.VolumeSource{}:
		source.EmptyDir = &v1.EmptyDirVolumeSource{}
	case source.ConfigMap != nil:
		setDefault(&source.ConfigMap.DefaultMode, mode)
	case source.Secret != nil:
		setDefault(&source.Secret.DefaultMode, mode)
	case source.DownwardAPI != nil:
		setDefault(&source.DownwardAPI.DefaultMode, mode)
	case source.Projected != nil:
		setDefault(&source.Projected.DefaultMode, mode)
	case source.HostPath != nil:
		setDefault(&source.HostPath.Type, new(v1.HostPathUnset))
	}
}
