package kubelet

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"

	v1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/kubestep/kubestep/engine/internal/api"
	"github.com/kubestep/kubestep/engine/internal/machine"
	"github.com/kubestep/kubestep/engine/model"
)

const (
	mountTime         = 300 * model.Millisecond
	firstMountRetry   = 500 * model.Millisecond
	longestMountRetry = 122 * model.Second
)

// volumeState is how far a Pod's volumes have come.
type volumeState struct {
	// mounted holds the volumes that are set up, by name. The map is replaced, never changed.
	mounted map[string]machine.Volume
	// ready is set once all of them are, and stays set if a later refresh fails.
	ready bool
	// stale is set when something that the files are made from has changed.
	stale bool
	// watching is set once the kubelet has asked the API for the Pod's ConfigMaps and Secrets.
	watching bool
	obstacle model.Obstacle
	delay    model.Time
	retryAt  model.Time
}

// awaited is the error of a volume that waits for someone else. It is tried again with the Pod, and not backed off.
type awaited struct{ error }

// usedVolumes leaves out those that no container asks for, as a kubelet does.
func (p *podWork) usedVolumes() []*v1.Volume {
	used := map[string]bool{}
	for i := range p.containers {
		for _, mount := range p.spec(i).VolumeMounts {
			used[mount.Name] = true
		}
		for _, device := range p.spec(i).VolumeDevices {
			used[device.Name] = true
		}
	}
	var volumes []*v1.Volume
	for i := range p.pod.Spec.Volumes {
		if volume := &p.pod.Spec.Volumes[i]; used[volume.Name] {
			volumes = append(volumes, volume)
		}
	}
	return volumes
}

// hasOwnVolumes reports whether the Pod mounts more than the token that every Pod is given.
func (p *podWork) hasOwnVolumes() bool {
	for i := range p.containers {
		if slices.ContainsFunc(p.spec(i).VolumeMounts, func(mount v1.VolumeMount) bool { return !api.IsTokenMount(mount) }) {
			return true
		}
	}
	return false
}

// setUpVolumes mounts what is not mounted and rewrites stale files, unless a failure has it wait.
func (p *podWork) setUpVolumes() {
	state := &p.volumes
	if state.ready && !state.stale || p.w.Now() < state.retryAt {
		return
	}
	mounted := map[string]machine.Volume{}
	maps.Copy(mounted, state.mounted)
	var failure error
	for _, volume := range p.usedVolumes() {
		place, err := p.setUp(volume)
		if err == nil {
			mounted[volume.Name] = place
			continue
		}
		p.mountFailed(volume, err, failure == nil)
		failure = cmp.Or(failure, err)
	}
	if state.mounted = mounted; failure != nil {
		p.retryMount(failure)
		return
	}
	*state = volumeState{mounted: mounted, ready: true, watching: state.watching}
	p.w.Cancel(p.timer(mountDue))
	p.w.Cancel(p.timer(resyncDue))
}

func (p *podWork) mountFailed(volume *v1.Volume, err error, first bool) {
	message := err.Error()
	if !errors.As(err, &awaited{}) {
		message = fmt.Sprintf("MountVolume.SetUp failed for volume %q : %v", volume.Name, err)
	}
	if first {
		key := "mountFailed"
		if p.volumes.ready {
			key = "refreshFailed"
		} else if errors.As(err, &awaited{}) {
			key = "mountAwaited"
		}
		if p.volumes.obstacle.Message != message {
			p.tell(model.Major, key, "volume", volume.Name, "error", err.Error())
		}
		p.volumes.obstacle = model.Obstacle{Reason: "FailedMount", Message: message}
	}
	if !errors.Is(err, errUnattached) {
		p.podEvents().warn("FailedMount", message)
	}
}

func (p *podWork) retryMount(failure error) {
	state := &p.volumes
	if errors.As(failure, &awaited{}) {
		p.arm(mountDue, p.nextRetry(p.w.Now()), "retry")
		return
	}
	state.delay = min(max(2*state.delay, firstMountRetry), longestMountRetry)
	state.retryAt = p.w.Now() + state.delay
	p.arm(mountDue, state.retryAt, "retry")
}

var errMountFailed = errors.New("mount failed: exit status 32")

// setUp makes one volume ready for the containers, and returns where its files are.
func (p *podWork) setUp(volume *v1.Volume) (machine.Volume, error) {
	place, mounted := p.volumes.mounted[volume.Name]
	sources := projectionsOf(volume)
	switch {
	case mounted && sources == nil:
		return place, nil
	case !mounted && api.ClaimName(p.pod, volume) == "" && p.runsInto(MountsFail):
		return "", errMountFailed
	case !mounted && !p.inTouch() && (sources != nil || api.ClaimName(p.pod, volume) != ""):
		p.w.Blame(outages.At(p.w, p.host).cause)
		return "", linkError(p.w, p.host)
	case api.ClaimName(p.pod, volume) != "":
		return p.mountClaim(volume)
	case volume.HostPath != nil:
		return p.mountHostPath(volume.HostPath)
	}
	place = machine.PodVolume(p.key, volume.Name)
	if sources == nil {
		machine.CreateVolume(p.w, place)
		return place, nil
	}
	files, err := p.project(sources)
	if err == nil && machine.ReplaceFiles(p.w, place, files) && mounted {
		p.tell(model.Major, "filesUpdated", "volume", volume.Name)
	}
	return place, err
}

// systemPath matches what any Linux machine is taken to have.
var systemPath = regexp.MustCompile(`^/((bin|boot|dev|etc|lib|proc|run|sys|usr|var)(/.*)?|home|mnt|opt|root|srv|tmp)?$`)

func (p *podWork) mountHostPath(source *v1.HostPathVolumeSource) (machine.Volume, error) {
	place := machine.HostVolume(p.host, source.Path)
	required := map[v1.HostPathType]string{
		v1.HostPathDirectory: "directory", v1.HostPathFile: "file", v1.HostPathSocket: "socket file",
		v1.HostPathCharDev: "character device", v1.HostPathBlockDev: "block device",
	}[ptr.Deref(source.Type, "")]
	if required != "" && !machine.HasVolume(p.w, place) && !systemPath.MatchString(path.Clean(source.Path)) {
		return "", fmt.Errorf("hostPath type check failed: %s is not a %s", source.Path, required)
	}
	machine.CreateVolume(p.w, place)
	return place, nil
}

// tearDownVolumes removes the volumes that last as long as the Pod runs.
func (p *podWork) tearDownVolumes() {
	for _, volume := range p.pod.Spec.Volumes {
		machine.DropVolume(p.w, machine.PodVolume(p.key, volume.Name))
	}
	p.volumes.mounted = nil
}
