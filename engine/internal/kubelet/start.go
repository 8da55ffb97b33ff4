package kubelet

import (
	"fmt"

	v1 "k8s.io/api/core/v1"

	"github.com/kubestep/kubestep/engine/internal/machine"
	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

const (
	crashLoopBackOff = "CrashLoopBackOff"
	imagePullBackOff = "ImagePullBackOff"
	errImagePull     = "ErrImagePull"

	startTime = 300 * model.Millisecond
)

// start tries to bring up the i-th container: past its back-off, then its image, then its process.
func (p *podWork) start(i int) {
	spec, c := p.spec(i), &p.containers[i]
	if c.image != spec.Image {
		c.image, c.crashes, c.pulls, c.pullError = spec.Image, backoff{}, backoff{}, ""
	}
	if run, ran := p.run(i); ran && p.inCrashBackoff(i, run) {
		return
	}
	image, err := machine.ParseImage(p.w, spec.Image)
	switch {
	case err != nil:
		message := fmt.Sprintf("Failed to apply default image tag %[1]q: couldn't parse image name %[1]q: %v", spec.Image, err)
		p.events(i).Warn(p.w, p.pod, "InspectFailed", message)
		p.imageUnusable(i, "InvalidImageName", message)
	case spec.ImagePullPolicy != v1.PullAlways && machine.HasImage(p.w, p.host, image):
		p.events(i).Normal(p.w, p.pod, "Pulled", fmt.Sprintf("Container image %q already present on machine", spec.Image))
		p.create(i, "startCached")
	case spec.ImagePullPolicy == v1.PullNever:
		message := fmt.Sprintf("Container image %q is not present with pull policy of Never", spec.Image)
		p.events(i).Warn(p.w, p.pod, "ErrImageNeverPull", message)
		p.imageUnusable(i, "ErrImageNeverPull", message)
	case p.w.Now() < c.pulls.until(c.pulls.updated):
		message := fmt.Sprintf("Back-off pulling image %q", spec.Image)
		p.events(i).Normal(p.w, p.pod, "BackOff", message)
		p.imageFailed(i, imagePullBackOff, message+": "+errImagePull+": "+c.pullError)
	default:
		p.pull(i, image)
	}
}

// lastFailure is the time that a crash back-off counts from. A kubelet that stops a container
// and starts it again in one sync has not seen it exit yet, and goes by the run before.
func (p *podWork) lastFailure(i int, run machine.Container) model.Time {
	if c := p.containers[i]; c.stopped == run.ID && c.obstacle.Reason != crashLoopBackOff {
		return run.Previous.FinishedAt
	}
	return run.FinishedAt
}

func (p *podWork) inCrashBackoff(i int, run machine.Container) bool {
	c, failure := &p.containers[i], p.lastFailure(i, run)
	if failure == 0 {
		return false
	}
	if p.w.Now() >= c.crashes.until(failure) {
		c.crashes.lengthen(failure, p.w.Now())
		return false
	}
	if c.obstacle.Reason != crashLoopBackOff {
		p.w.Blame(run.Ended)
		p.tell(model.Major, "crashBackoff", "container", run.Name, "delay", sim.Number(c.crashes.delay))
		// The first wait is shorter than a retry; the clean-up of the old run brings a sync that reports it.
		p.again = p.again || c.crashes.delay == firstBackoff || c.stopped == run.ID
	}
	whose := fmt.Sprintf("%s_%s(%s)", p.pod.Name, p.pod.Namespace, p.pod.UID)
	p.events(i).Warn(p.w, p.pod, "BackOff", fmt.Sprintf("Back-off restarting failed container %s in pod %s", run.Name, whose))
	p.block(i, crashLoopBackOff, fmt.Sprintf("back-off %s restarting failed container=%s pod=%s", c.crashes.delay, run.Name, whose))
	return true
}

func (p *podWork) block(i int, reason, message string) {
	p.containers[i].obstacle, p.failed = v1.ContainerStateWaiting{Reason: reason, Message: message}, true
}

func (p *podWork) imageFailed(i int, reason, message string) {
	p.events(i).Warn(p.w, p.pod, "Failed", "Error: "+reason)
	p.block(i, reason, message)
}

func (p *podWork) imageUnusable(i int, reason, message string) {
	if p.containers[i].obstacle.Reason != reason {
		p.tell(model.Major, "imageUnusable", "image", p.spec(i).Image, "reason", reason)
	}
	p.imageFailed(i, reason, message)
}

func (p *podWork) pull(i int, image machine.Image) {
	spec, key := p.spec(i), "pull"
	if p.containers[i].pullError != "" {
		key = "pullAgain"
	} else if machine.HasImage(p.w, p.host, image) {
		key = "pullAlways"
	}
	p.tell(model.Major, key, "image", spec.Image, "ip", p.sandbox().IP)
	p.events(i).Normal(p.w, p.pod, "Pulling", fmt.Sprintf("Pulling image %q", spec.Image))
	began, done := machine.BeginPull(p.w, p.host, image, false)
	p.begin(pullingImage, i, done, "pull")
	p.operation.began = began
}

// attemptedImage is the image of the attempt under way, which the spec may have moved on from.
func (p *podWork) attemptedImage(i int) machine.Image {
	image, _ := machine.ParseImage(p.w, p.containers[i].image) // start has parsed it before
	return image
}

func (p *podWork) imagePulled(pull operation) {
	i, now := pull.container, p.w.Now()
	c, image := &p.containers[i], p.attemptedImage(i)
	if err := machine.FinishPull(p.w, p.host, image, false); err != nil {
		c.pullError = err.Error()
		c.pulls.lengthen(now, now)
		p.tell(model.Major, "pullFailed", "image", c.image, "delay", sim.Number(c.pulls.delay))
		p.events(i).Warn(p.w, p.pod, "Failed", fmt.Sprintf("Failed to pull image %q: %v", c.image, err))
		p.imageFailed(i, errImagePull, c.pullError)
		p.continueRound(i + 1)
		return
	}
	p.events(i).Normal(p.w, p.pod, "Pulled", fmt.Sprintf("Successfully pulled image %q in %s (%s including waiting). Image size: %d bytes.",
		c.image, now-pull.began, now-pull.asked, image.Size()))
	reportImages(p.w, p.host)
	p.create(i, "startPulled")
}

func (p *podWork) create(i int, key string) {
	spec := p.spec(i)
	run, ran := p.run(i)
	switch {
	case !ran, run.Sandbox != p.sandbox().Attempt, p.containers[i].stopped == run.ID:
	case p.containers[i].obstacle.Reason == crashLoopBackOff:
		key = "restartAfterBackoff"
	default:
		key = "restart"
		p.w.Blame(run.Ended)
	}
	p.tell(model.Major, key, "container", spec.Name, "image", spec.Image, "code", sim.Number(run.ExitCode))
	p.events(i).Normal(p.w, p.pod, "Created", "Created container: "+spec.Name)
	p.w.Cancel(p.timer(countdown))
	p.begin(startingContainer, i, p.w.Now()+startTime, "start")
}

func (p *podWork) containerStarted(i int) {
	spec, c := p.spec(i), &p.containers[i]
	p.tell(model.Minor, "started", "container", spec.Name)
	_ = machine.Start(p.w, p.host, p.key, p.launch(i)) // the run has ended, and tells its error
	p.events(i).Normal(p.w, p.pod, "Started", "Started container "+spec.Name)
	c.obstacle, c.pullError, c.running = v1.ContainerStateWaiting{}, "", c.image
	p.continueRound(i + 1)
}

func (p *podWork) launch(i int) machine.Launch {
	spec := p.spec(i)
	launch := machine.Launch{
		Pod: model.RefOf(p.pod), Name: spec.Name, Image: p.attemptedImage(i), Command: spec.Command, Args: spec.Args,
		Finishes: !p.isSidecar(i) && (p.isInit(i) || len(spec.Command) > 0 && p.pod.Spec.RestartPolicy != v1.RestartPolicyAlways),
	}
	for _, mount := range spec.VolumeMounts {
		launch.Mounts = append(launch.Mounts, machine.Mount{Name: mount.Name, Path: mount.MountPath, Volume: machine.PodVolume(p.key, mount.Name)})
	}
	for _, port := range spec.Ports {
		launch.Ports = append(launch.Ports, port.ContainerPort)
	}
	for kind := range probeKinds {
		if probe := kind.of(spec); probe != nil {
			request := requestOf(spec, probe)
			launch.Ports = append(launch.Ports, request.Port)
			if kind == readiness {
				launch.Readiness = request
			}
		}
	}
	return launch
}

// replaceIfUnfit stops a running container that has failed a probe or whose image has been changed.
func (p *podWork) replaceIfUnfit(i int, run machine.Container) {
	spec, c := p.spec(i), &p.containers[i]
	grace := *p.pod.Spec.TerminationGracePeriodSeconds
	if kind, failed := c.failedProbe(run); failed {
		if own := kind.of(spec).TerminationGracePeriodSeconds; own != nil {
			grace = *own
		}
		p.tell(model.Major, "probeKill", "container", spec.Name, "probe", kind.String())
		p.events(i).Normal(p.w, p.pod, "Killing", fmt.Sprintf("Container %s failed %s probe, will be restarted", spec.Name, kind))
	} else if c.running != spec.Image {
		p.tell(model.Major, "imageChanged", "container", spec.Name, "image", spec.Image)
		p.events(i).Normal(p.w, p.pod, "Killing", fmt.Sprintf("Container %s definition changed, will be restarted", spec.Name))
	} else {
		return
	}
	c.stopped, p.operation = run.ID, operation{kind: stoppingContainer, container: i}
	machine.Terminate(p.w, run)
	p.armGrace(grace)
}
