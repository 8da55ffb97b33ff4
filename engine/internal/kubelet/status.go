package kubelet

import (
	"cmp"
	"fmt"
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
	if ip := p.sandbox().IP; ip != "" {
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
	if phase := p.phase(); phase != status.Phase {
		status.Phase, status.Reason, status.Message = phase, "", ""
	}
	status.Conditions = p.conditions(&status)
	if !reflect.DeepEqual(status, p.pod.Status) {
		p.pod = api.Pods.Update(p.w, p.pod, func(next *v1.Pod) { next.Status = status })
	}
}

// reportReadiness reports a probe's new verdict, which does not wait for a busy worker as other news does.
func (p *podWork) reportReadiness() {
	statuses := slices.Concat(p.pod.Status.InitContainerStatuses, p.pod.Status.ContainerStatuses)
	for i, reported := range statuses[:min(len(statuses), len(p.containers))] {
		if run, _ := p.run(i); !p.gone && run.Running && reported.ContainerID == run.ID && reported.Ready != p.isReady(i, run) {
			before := p.pod
			p.report()
			p.tellReport(before)
			return
		}
	}
}

func (p *podWork) containerStatus(i int) v1.ContainerStatus {
	spec, obstacle := p.spec(i), p.containers[i].obstacle
	run, ran := p.run(i)
	status := v1.ContainerStatus{Name: spec.Name, Image: spec.Image, Started: new(p.hasStarted(i, run)), Ready: p.isReady(i, run)}
	if p.isInit(i) && !p.isSidecar(i) {
		status.Ready = p.initDone(i)
	}
	if ran {
		status.Image, status.ImageID = run.Image.Name, run.Image.Repository+"@sha256:"+p.w.HexID("digest", run.Image.Name)
		status.ContainerID, status.RestartCount, status.LastTerminationState = run.ID, run.Restarts, ended(run.Previous)
	}
	switch {
	case run.Running:
		status.State.Running = &v1.ContainerStateRunning{StartedAt: api.Stamp(run.StartedAt)}
	case ran && (obstacle.Reason == "" || p.stopping):
		status.State = ended(run.Run)
	case p.finished:
		status.State.Terminated = &v1.ContainerStateTerminated{
			ExitCode: 137, Reason: "ContainerStatusUnknown", Message: "The container could not be located when the pod was terminated",
		}
	case obstacle.Reason != "":
		status.State.Waiting, status.LastTerminationState = &obstacle, ended(run.Run)
	case len(p.pod.Spec.InitContainers) > 0:
		status.State.Waiting = &v1.ContainerStateWaiting{Reason: "PodInitializing"}
	default:
		status.State.Waiting = &v1.ContainerStateWaiting{Reason: "ContainerCreating"}
	}
	return status
}

func ended(run machine.Run) v1.ContainerState {
	if run.ID == "" {
		return v1.ContainerState{}
	}
	return v1.ContainerState{Terminated: &v1.ContainerStateTerminated{
		ExitCode: run.ExitCode, Reason: run.Reason, ContainerID: run.ID,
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
	if api.IsTerminal(p.pod) {
		return p.pod.Status.Phase // whoever wrote it, a Pod never leaves it
	}
	if p.finished {
		return p.outcome()
	}
	for i := len(p.pod.Spec.InitContainers); i < len(p.containers); i++ {
		if _, ran := p.run(i); !ran {
			return v1.PodPending
		}
	}
	return v1.PodRunning
}

// conditions works out the kubelet's five conditions, after any that others have set.
func (p *podWork) conditions(status *v1.PodStatus) []v1.PodCondition {
	var incomplete, unready []string
	_, appRan := p.run(len(p.pod.Spec.InitContainers))
	for i, container := range slices.Concat(status.InitContainerStatuses, status.ContainerStatuses) {
		if p.isInit(i) && !appRan && !p.initDone(i) {
			incomplete = append(incomplete, container.Name)
		}
		if !container.Ready && (!p.isInit(i) || p.isSidecar(i)) {
			unready = append(unready, container.Name)
		}
	}
	initialized := lacking(incomplete, "ContainersNotInitialized", "incomplete")
	ready := lacking(unready, "ContainersNotReady", "unready")
	if outcome := p.outcome(); outcome == v1.PodSucceeded {
		initialized.Reason, ready = "PodCompleted", v1.PodCondition{Status: v1.ConditionFalse, Reason: "PodCompleted"}
	} else if outcome == v1.PodFailed {
		ready = v1.PodCondition{Status: v1.ConditionFalse, Reason: "PodFailed"}
	}
	sandbox := v1.PodCondition{Status: v1.ConditionFalse}
	if p.sandbox().Up {
		sandbox.Status = v1.ConditionTrue
	}
	types := []v1.PodConditionType{v1.PodReadyToStartContainers, v1.PodInitialized, v1.PodReady, v1.ContainersReady, v1.PodScheduled}
	conditions := slices.DeleteFunc(slices.Clone(status.Conditions), func(c v1.PodCondition) bool { return slices.Contains(types, c.Type) })
	for i, condition := range []v1.PodCondition{sandbox, initialized, ready, ready, {Status: v1.ConditionTrue}} {
		condition.Type = types[i]
		conditions = append(conditions, api.StampCondition(p.w, p.pod, condition))
	}
	return conditions
}

// lacking is a condition that is false for as long as any containers are named.
func lacking(names []string, reason, adjective string) v1.PodCondition {
	if len(names) == 0 {
		return v1.PodCondition{Status: v1.ConditionTrue}
	}
	return v1.PodCondition{Status: v1.ConditionFalse, Reason: reason, Message: fmt.Sprintf("containers with %s status: %v", adjective, names)}
}

// tellReport narrates a status write, if there was one, and returns its weight.
func (p *podWork) tellReport(before *v1.Pod) model.Weight {
	if p.pod == before {
		return model.Routine
	}
	was, is := api.Summarize(before), api.Summarize(p.pod)
	values := []string{"status", is.Status, "ready", sim.Number(is.Ready), "total", sim.Number(is.Total), "restarts", sim.Number(is.Restarts)}
	probed := slices.ContainsFunc(p.pod.Spec.Containers, func(c v1.Container) bool { return c.ReadinessProbe != nil })
	switch turned := api.IsReady(before) != api.IsReady(p.pod); {
	case turned && !api.IsReady(p.pod):
		p.tell(model.Major, "unready", values...)
	case turned && probed:
		p.tell(model.Major, "ready", values...)
	case turned:
		p.tell(model.Major, "readyUnprobed", values...)
	case was.Status != is.Status && (is.Status == crashLoopBackOff || is.Status == imagePullBackOff):
		p.tell(model.Major, "backingOff", values...)
	default:
		p.tell(model.Minor, "status", values...)
		return model.Minor
	}
	return model.Major
}
