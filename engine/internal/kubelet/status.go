package kubelet

import (
	"cmp"
	"reflect"
	"slices"

	v1 "k8s.io/api/core/v1"

	"github.com/kubestep/kubestep/engine/internal/api"
	"github.com/kubestep/kubestep/engine/internal/machine"
	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

// report writes what the runtime and the probes say into the Pod's status, if that is news.
func (p *podWork) report() {
	status := p.pod.Status
	status.ObservedGeneration = p.pod.Generation
	p.startTime = cmp.Or(p.startTime, status.StartTime, new(api.Now(p.w)))
	status.StartTime = p.startTime
	status.HostIP = machine.HostNamed(p.w, p.host).IP()
	status.HostIPs = []v1.HostIP{{IP: status.HostIP}}
	ip := p.sandbox().IP
	if p.pod.Spec.HostNetwork {
		ip = status.HostIP
	}
	if ip != "" {
		status.PodIP, status.PodIPs = ip, []v1.PodIP{{IP: ip}}
	}
	status.InitContainerStatuses, status.ContainerStatuses = nil, nil
	for i := range p.containers {
		if p.isInit(i) {
			status.InitContainerStatuses = append(status.InitContainerStatuses, p.containerStatus(i))
		} else {
			status.ContainerStatuses = append(status.ContainerStatuses, p.containerStatus(i))
		}
	}
	slices.SortFunc(status.ContainerStatuses, func(a, b v1.ContainerStatus) int { return cmp.Compare(a.Name, b.Name) })
	if phase := p.phase(); phase != status.Phase {
		status.Phase, status.Reason, status.Message = phase, p.sentence.reason, p.sentence.message
	}
	if !p.finished && p.sentence.reason != "" && !api.IsTerminal(p.pod) {
		status.Reason, status.Message = "", ""
	}
	status.Conditions = p.conditions(&status)
	if !reflect.DeepEqual(status, p.pod.Status) {
		p.writeStatus(func(next *v1.Pod) { next.Status = status })
	}
}

// statusIn finds the i-th container's entry in a status, which anyone may have written. It returns nil if there is none.
func (p *podWork) statusIn(status *v1.PodStatus, i int) *v1.ContainerStatus {
	list := status.ContainerStatuses
	if p.isInit(i) {
		list = status.InitContainerStatuses
	}
	for at := range list {
		if list[at].Name == p.spec(i).Name {
			return &list[at]
		}
	}
	return nil
}

// reportReadiness reports a probe's new verdict and nothing else. That does not wait for a busy worker as other news does.
func (p *podWork) reportReadiness() {
	before, status, changed := p.pod, p.pod.Status, false
	status.InitContainerStatuses, status.ContainerStatuses = slices.Clone(status.InitContainerStatuses), slices.Clone(status.ContainerStatuses)
	for i := range p.containers {
		run, _ := p.run(i)
		reported := p.statusIn(&status, i)
		if p.spec(i).ReadinessProbe != nil && run.Running && reported != nil && reported.ContainerID == run.ID && reported.Ready != p.isReady(i, run) {
			reported.Ready, changed = !reported.Ready, true
		}
	}
	if !changed || p.gone || p.sentence.reason != "" {
		return
	}
	ready, containersReady := p.readyConditions(&status)
	ready.Type, containersReady.Type = v1.PodReady, v1.ContainersReady
	p.writeStatus(func(next *v1.Pod) {
		next.Status = status
		next.Status.Conditions = api.WithPodCondition(p.w, next, ready)
		next.Status.Conditions = api.WithPodCondition(p.w, next, containersReady)
	})
	p.tellReport(before)
}

func (p *podWork) containerStatus(i int) v1.ContainerStatus {
	spec := p.spec(i)
	run, ran := p.run(i)
	status := v1.ContainerStatus{Name: spec.Name, Image: spec.Image, Started: new(p.hasStarted(i, run)), Ready: p.isReady(i, run)}
	if p.isInit(i) && !p.isSidecar(i) {
		status.Ready = p.initDone(i)
	}
	for _, mount := range spec.VolumeMounts {
		reported := v1.VolumeMountStatus{Name: mount.Name, MountPath: mount.MountPath, ReadOnly: mount.ReadOnly}
		if mount.ReadOnly {
			reported.RecursiveReadOnly = cmp.Or(mount.RecursiveReadOnly, new(v1.RecursiveReadOnlyDisabled))
		}
		status.VolumeMounts = append(status.VolumeMounts, reported)
	}
	if ran {
		status.Image, status.ImageID = run.Image.Name, run.Image.Repository+"@sha256:"+p.w.HexID("digest", run.Image.Name)
		status.ContainerID, status.RestartCount = run.ID, run.Restarts
		status.Resources, status.AllocatedResources = new(spec.Resources), spec.Resources.Requests
	}
	status.State, status.LastTerminationState = p.states(i, run, ran)
	// An evicted container is removed before the kubelet has seen how it ended.
	if ran && p.finished && p.sentence.reason == evicted && p.containers[i].halt.run == run.ID {
		status.RestartCount++
		status.State, status.LastTerminationState = p.notCreated(), lost("deleted.  The container used to be Running")
		if p.settled {
			status.State = lost("terminated")
		}
	}
	return status
}

func (p *podWork) states(i int, run machine.Container, ran bool) (present, last v1.ContainerState) {
	switch obstacle := p.containers[i].obstacle; {
	case run.Running:
		return v1.ContainerState{Running: &v1.ContainerStateRunning{StartedAt: api.Stamp(run.StartedAt)}}, ended(run.Previous)
	case ran && p.stopping:
		return ended(run.Run), last // the runs before it have been removed
	case ran && (obstacle.Reason == "" || !p.shouldRestart(i, run)):
		return ended(run.Run), ended(run.Previous)
	case p.finished && !p.initFailed():
		return lost("terminated"), last
	case obstacle.Reason != "" && !p.stopping:
		return v1.ContainerState{Waiting: &obstacle}, ended(run.Run)
	}
	return p.notCreated(), last
}

// initFailed reports whether an init container has ended the Pod, whose other containers then go on waiting.
func (p *podWork) initFailed() bool {
	for i := range p.pod.Spec.InitContainers {
		if run, ran := p.run(i); ran && !p.isSidecar(i) && run.ExitCode != 0 {
			return true
		}
	}
	return false
}

func (p *podWork) notCreated() v1.ContainerState {
	if len(p.pod.Spec.InitContainers) > 0 {
		return v1.ContainerState{Waiting: &v1.ContainerStateWaiting{Reason: "PodInitializing"}}
	}
	return v1.ContainerState{Waiting: &v1.ContainerStateWaiting{Reason: "ContainerCreating"}}
}

func lost(when string) v1.ContainerState {
	return v1.ContainerState{Terminated: &v1.ContainerStateTerminated{
		ExitCode: 137, Reason: "ContainerStatusUnknown", Message: "The container could not be located when the pod was " + when,
	}}
}

func ended(run machine.Run) v1.ContainerState {
	if run.ID == "" {
		return v1.ContainerState{}
	}
	return v1.ContainerState{Terminated: &v1.ContainerStateTerminated{
		ExitCode: run.ExitCode, Reason: run.Reason, Message: run.Message, ContainerID: run.ID,
		StartedAt: api.Stamp(run.StartedAt), FinishedAt: api.Stamp(run.FinishedAt),
	}}
}

// outcome is the phase that the Pod will end in, or "" while any of its containers has more to do.
func (p *podWork) outcome() v1.PodPhase {
	phase := v1.PodSucceeded
	for i := range p.containers {
		run, ran := p.run(i)
		switch {
		case p.isSidecar(i):
		case run.Running, !ran && !p.stopping, ran && p.shouldRestart(i, run):
			return ""
		case !ran || run.ExitCode != 0:
			if p.isInit(i) {
				return v1.PodFailed
			}
			phase = v1.PodFailed
		}
	}
	return phase
}

func (p *podWork) phase() v1.PodPhase {
	switch {
	case api.IsTerminal(p.pod):
		return p.pod.Status.Phase // whoever wrote it, a Pod never leaves it
	case p.finished && p.sentence.reason != "":
		return v1.PodFailed
	case p.finished:
		return p.outcome()
	}
	for i := len(p.pod.Spec.InitContainers); i < len(p.containers); i++ {
		if _, ran := p.run(i); !ran {
			return v1.PodPending
		}
	}
	return v1.PodRunning
}

// tellReport narrates a status write, if there was one, and returns its weight.
func (p *podWork) tellReport(before *v1.Pod) model.Weight {
	if p.pod == before {
		return model.Routine
	}
	was, is := api.Summarize(before), api.Summarize(p.pod)
	values := []string{"status", is.Status, "ready", sim.Number(is.Ready), "total", sim.Number(is.Total), "restarts", sim.Number(is.Restarts)}
	probed := len(p.pod.Spec.ReadinessGates) > 0 || slices.ContainsFunc(p.pod.Spec.Containers, func(c v1.Container) bool { return c.ReadinessProbe != nil })
	switch turned := api.IsReady(before) != api.IsReady(p.pod); {
	case turned && !p.inTouch():
		p.w.Saw(nodeRef(p.host))
		p.tell(model.Major, "unreported", values...)
	case !p.inTouch():
		return model.Routine
	case turned && !api.IsReady(p.pod):
		p.tell(model.Major, "unready", values...)
	case turned && probed:
		p.tell(model.Major, "ready", values...)
	case turned:
		p.tell(model.Major, "readyUnprobed", values...)
	case was.Ready < is.Ready && is.Ready == is.Total && closedGates(p.pod) != "":
		p.tell(model.Major, "gated", values...)
	case was.Status != is.Status && (is.Status == crashLoopBackOff || is.Status == imagePullBackOff):
		p.tell(model.Major, "backingOff", values...)
	default:
		p.tell(model.Minor, "status", values...)
		return model.Minor
	}
	return model.Major
}
