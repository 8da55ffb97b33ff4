package kubelet

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/kubestep/kubestep/engine/internal/api"
	"github.com/kubestep/kubestep/engine/internal/machine"
	"github.com/kubestep/kubestep/engine/model"
)

// isTask reports whether the manifest expects a container to end by itself: a Job's does, and so does a command that is not always restarted.
func (p *podWork) isTask(spec *v1.Container) bool {
	owner := metav1.GetControllerOfNoCopy(p.pod)
	return owner != nil && owner.Kind == "Job" || len(spec.Command) > 0 && p.pod.Spec.RestartPolicy != v1.RestartPolicyAlways
}

// launch works out what the runtime is told about the i-th container. Its error is a CreateContainerConfigError.
func (p *podWork) launch(i int) (*machine.Launch, error) {
	spec, image := p.spec(i), p.attemptedImage(i)
	env, err := p.environmentOf(spec)
	if err != nil {
		return nil, err
	}
	launch := &machine.Launch{
		Pod: model.RefOf(p.pod), Name: spec.Name, Image: image,
		Command: env.expandAll(spec.Command), Args: env.expandAll(spec.Args), Env: env.list(),
		Hostname: p.hostname(), WorkingDir: spec.WorkingDir, Mounts: p.mountsOf(spec, env),
		Stdin: spec.Stdin, StdinOnce: spec.StdinOnce, TTY: spec.TTY,
		CPURequest:  api.Amount(v1.ResourceCPU, spec.Resources.Requests[v1.ResourceCPU]),
		CPULimit:    p.limitOf(spec, v1.ResourceCPU),
		MemoryLimit: p.limitOf(spec, v1.ResourceMemory),
		MessagePath: spec.TerminationMessagePath, MessageFromLogs: spec.TerminationMessagePolicy == v1.TerminationMessageFallbackToLogsOnError,
		Ports:    portsOf(spec),
		Finishes: !p.isSidecar(i) && (p.isInit(i) || p.isTask(spec)),
	}
	if spec.ReadinessProbe != nil {
		launch.Readiness = requestOf(spec, spec.ReadinessProbe)
	}
	if env.used > argumentRoom {
		return nil, errTooLong
	}
	return launch, p.checkUser(spec, image)
}

// limitOf is a container's own limit, or else its Pod's.
func (p *podWork) limitOf(spec *v1.Container, name v1.ResourceName) int64 {
	limit, set := spec.Resources.Limits[name]
	if shared := p.pod.Spec.Resources; !set && shared != nil {
		limit = shared.Limits[name]
	}
	return api.Amount(name, limit)
}

func (p *podWork) hostname() string {
	const longest = 63
	if p.pod.Spec.HostNetwork {
		return p.host
	}
	name := cmp.Or(p.pod.Spec.Hostname, p.pod.Name)
	return strings.TrimRight(name[:min(len(name), longest)], "-.")
}

func (p *podWork) mountsOf(spec *v1.Container, env *environment) []machine.Mount {
	var mounts []machine.Mount
	for _, mount := range spec.VolumeMounts {
		at := slices.IndexFunc(p.pod.Spec.Volumes, func(volume v1.Volume) bool { return volume.Name == mount.Name })
		if at < 0 {
			continue
		}
		volume := &p.pod.Spec.Volumes[at]
		claim := volume.PersistentVolumeClaim
		mounts = append(mounts, machine.Mount{
			Name: mount.Name, Path: mount.MountPath, Volume: p.volumes.mounted[mount.Name],
			SubPath:  cmp.Or(mount.SubPath, env.expand(mount.SubPathExpr)),
			ReadOnly: mount.ReadOnly || projectionsOf(volume) != nil || claim != nil && claim.ReadOnly,
		})
	}
	return mounts
}

// portsOf lists the ports that a manifest expects its container to listen on.
func portsOf(spec *v1.Container) []int32 {
	var ports []int32
	for _, port := range spec.Ports {
		ports = append(ports, port.ContainerPort)
	}
	for kind := range probeKinds {
		if probe := kind.of(spec); probe != nil && probe.Exec == nil {
			ports = append(ports, requestOf(spec, probe).Port)
		}
	}
	hooks := hooksOf(spec)
	for _, hook := range []*v1.LifecycleHandler{hooks.PostStart, hooks.PreStop} {
		if hook != nil && hook.HTTPGet != nil {
			ports = append(ports, portNumber(spec, hook.HTTPGet.Port))
		}
	}
	return ports
}

func (p *podWork) checkUser(spec *v1.Container, image machine.Image) error {
	own, shared := ptr.Deref(spec.SecurityContext, v1.SecurityContext{}), ptr.Deref(p.pod.Spec.SecurityContext, v1.PodSecurityContext{})
	user := cmp.Or(own.RunAsUser, shared.RunAsUser)
	switch {
	case !ptr.Deref(cmp.Or(own.RunAsNonRoot, shared.RunAsNonRoot), false):
	case user != nil && *user == 0:
		return fmt.Errorf("container's runAsUser breaks non-root policy (pod: %q, container: %s)", p.fullName(), spec.Name)
	case user == nil && image.RunsAsRoot():
		return fmt.Errorf("container has runAsNonRoot and image will run as root (pod: %q, container: %s)", p.fullName(), spec.Name)
	}
	return nil
}
