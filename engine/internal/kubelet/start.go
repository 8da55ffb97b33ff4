package kubelet

import (
	"fmt"

	v1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/kubestep/kubestep/engine/internal/machine"
	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

const (
	crashLoopBackOff = "CrashLoopBackOff"

	startTime = 300 * model.Millisecond
	// briefRun is a run whose start and end the kubelet hears of one straight after the other.
	briefRun = 2 * model.Second
)

// start tries to bring up the i-th container: past its back-off, then its image, its config, its process and its hook.
func (p *podWork) start(i int) {
	spec, c := p.spec(i), &p.containers[i]
	if c.image != spec.Image {
		c.image, c.crashes, c.pulls, c.pullError = spec.Image, backoff{}, backoff{}, ""
	}
	if run, ran := p.run(i); !ran || !p.inCrashBackoff(i, run) {
		p.ensureImage(i)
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
		// News of the run that is still to come brings a sync, which reports the back-off before the next retry would.
		brief := run.StartedAt < 0 || run.FinishedAt-run.StartedAt < briefRun
		p.again = p.again || brief && c.crashes.delay == firstBackoff || c.halt.run == run.ID
	}
	p.events(i).warn("BackOff", fmt.Sprintf("Back-off restarting failed container %s in pod %s", run.Name, p.fullName()))
	p.block(i, p.stageOf(i), crashLoopBackOff, fmt.Sprintf("back-off %s restarting failed container=%s pod=%s", c.crashes.delay, run.Name, p.fullName()))
	return true
}

func (p *podWork) block(i int, stage model.Stage, reason, message string) {
	c := &p.containers[i]
	c.obstacle, c.blockedAt, p.failed = v1.ContainerStateWaiting{Reason: reason, Message: message}, stage, true
}

func (p *podWork) create(i int, key string) {
	spec, c := p.spec(i), &p.containers[i]
	launch, err := p.launch(i)
	if err != nil {
		if c.obstacle.Message != err.Error() {
			p.tell(model.Major, "configFailed", "container", spec.Name, "error", err.Error())
		}
		p.events(i).warn("Failed", "Error: "+err.Error())
		p.block(i, model.StageConfig, "CreateContainerConfigError", err.Error())
		return
	}
	run, ran := p.run(i)
	switch {
	case !ran && p.isSidecar(i):
		key = "startSidecar"
	case !ran && p.isInit(i):
		key = "startInit"
	case !ran, run.Sandbox != p.sandbox().Attempt, c.stopped == run.ID:
	case c.obstacle.Reason == crashLoopBackOff:
		key = "restartAfterBackoff"
	default:
		key = "restart"
		p.w.Blame(run.Ended)
	}
	p.tell(model.Major, key, "container", spec.Name, "image", spec.Image, "code", sim.Number(run.ExitCode))
	p.events(i).normal("Created", "Created container: "+spec.Name)
	p.w.Cancel(p.timer(countdown))
	p.begin(startingContainer, i, p.w.Now()+startTime, "start")
	p.operation.launch = launch
}

func (p *podWork) containerStarted(i int, launch *machine.Launch) {
	if !p.sandbox().Up {
		p.continueRound(0)
		return
	}
	spec, c := p.spec(i), &p.containers[i]
	hook := hooksOf(spec).PostStart
	p.tell(model.Minor, "started", "container", spec.Name)
	if err := machine.Start(p.w, p.host, p.key, *launch); err != nil {
		p.tell(model.Major, "startFailed", "container", spec.Name)
		p.events(i).warn("Failed", "Error: "+err.Error())
		p.block(i, p.stageOf(i), "RunContainerError", err.Error())
		p.afterStart(i)
		return
	}
	p.events(i).normal("Started", "Started container "+spec.Name)
	c.obstacle, c.pullError, c.running = v1.ContainerStateWaiting{}, "", c.image
	if hook == nil {
		p.afterStart(i)
		return
	}
	p.operation = operation{kind: runningPostStart, container: i}
	p.runHook(i, hook, postStart)
}

// afterStart goes on with the round. What follows an init container waits for a sync that has seen it.
func (p *podWork) afterStart(i int) {
	if p.isInit(i) && !p.appHasStarted() {
		p.again = true
		p.endRound()
		return
	}
	p.continueRound(i + 1)
}

func (p *podWork) postStartEnded(i int, failure string) {
	p.operation = operation{}
	if failure == "" {
		p.tell(model.Minor, "postStartDone", "container", p.spec(i).Name)
		p.again = true
		p.afterStart(i)
		return
	}
	p.tell(model.Major, "postStartFailed", "container", p.spec(i).Name)
	p.events(i).warn("FailedPostStartHook", "PostStartHook failed")
	p.events(i).normal("Killing", "FailedPostStartHook")
	p.block(i, model.StageHooks, "PostStartHookError", failure)
	p.operation = operation{kind: stoppingAfterHook, container: i}
	p.halt(i, *p.pod.Spec.TerminationGracePeriodSeconds)
	machine.Relist(p.w, p.host, p.key) // in case it has ended by itself
}

// replaceIfUnfit stops a running container that has failed a probe or whose image has been changed.
func (p *podWork) replaceIfUnfit(i int, run machine.Container) {
	spec, c := p.spec(i), &p.containers[i]
	grace, restarts := *p.pod.Spec.TerminationGracePeriodSeconds, true
	if kind, failed := p.failedProbe(i, run); failed {
		grace = ptr.Deref(kind.of(spec).TerminationGracePeriodSeconds, grace)
		key, message := "probeKill", fmt.Sprintf("Container %s failed %s probe", spec.Name, kind)
		if restarts = p.isSidecar(i) || p.pod.Spec.RestartPolicy != v1.RestartPolicyNever; restarts {
			message += ", will be restarted"
		} else {
			key = "probeKillForGood"
		}
		p.tell(model.Major, key, "container", spec.Name, "probe", kind.String())
		p.events(i).normal("Killing", message)
	} else if c.running != spec.Image {
		p.tell(model.Major, "imageChanged", "container", spec.Name, "image", spec.Image)
		p.events(i).normal("Killing", fmt.Sprintf("Container %s definition changed, will be restarted", spec.Name))
	} else {
		return
	}
	if restarts {
		c.stopped = run.ID
	}
	p.operation = operation{kind: stoppingContainer, container: i}
	p.halt(i, grace)
}
