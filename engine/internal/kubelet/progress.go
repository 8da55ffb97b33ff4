package kubelet

import (
	"slices"

	v1 "k8s.io/api/core/v1"

	"github.com/kubestep/kubestep/engine/internal/api"
	"github.com/kubestep/kubestep/engine/internal/machine"
	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

var stages = []model.Stage{
	model.StageAdmission, model.StageVolumes, model.StageSandbox, model.StageNetwork, model.StageImage,
	model.StageConfig, model.StageInit, model.StageContainers, model.StageHooks, model.StageProbes,
}

// Progress says what a Pod's kubelet knows of it.
func Progress(w *sim.World, pod *v1.Pod) model.PodProgress {
	host := pod.Spec.NodeName
	p := load(w, host, machine.PodKey(host, pod.UID))
	if p == nil || !machine.HostNamed(w, host).KubeletUp {
		return model.PodProgress{}
	}
	progress := p.position()
	reached := slices.Index(stages, progress.Present)
	for at, stage := range stages {
		done := reached < 0 || at < reached || stage == model.StageInit && p.sandbox().Up && p.mayStart(len(pod.Spec.InitContainers))
		progress.Stages = append(progress.Stages, model.StageState{Stage: stage, Needed: p.needs(stage), Done: done && stage != progress.Present})
	}
	if p.stopping || p.admitted && api.IsTerminal(p.pod) {
		progress.Present, progress.Container, progress.Obstacle = "", "", model.Obstacle{}
	}
	for i := range p.containers {
		progress.Probes = append(progress.Probes, p.probeRecords(i)...)
		if run, halting := p.halting(i); halting {
			c := p.containers[i]
			progress.Stopping = append(progress.Stopping, model.Termination{
				Container: run.Name, Began: c.halt.began, InPreStop: c.hook.handler != nil, TermSent: c.halt.termSent, Deadline: c.halt.deadline,
			})
		}
	}
	return progress
}

func (p *podWork) needs(stage model.Stage) bool {
	switch stage {
	case model.StageNetwork:
		return !p.pod.Spec.HostNetwork
	case model.StageInit:
		return len(p.pod.Spec.InitContainers) > 0
	case model.StageHooks:
		return anyContainer(p.pod, func(c v1.Container) bool { return hooksOf(&c).PostStart != nil })
	case model.StageProbes:
		return len(p.pod.Spec.ReadinessGates) > 0 || anyContainer(p.pod, func(c v1.Container) bool { return c.StartupProbe != nil || c.ReadinessProbe != nil })
	default:
		return true
	}
}

// stageOf is the stage in which the i-th container runs.
func (p *podWork) stageOf(i int) model.Stage {
	if p.isInit(i) {
		return model.StageInit
	}
	return model.StageContainers
}

// position finds the stage that the Pod is at or, for one that is stopping, had come to.
func (p *podWork) position() model.PodProgress {
	_, appRan := p.run(len(p.containers) - 1)
	switch {
	case (p.stopping || api.IsTerminal(p.pod)) && appRan, api.IsTerminal(p.pod) && p.pod.Status.HostIP != "" && !p.admitted:
		return model.PodProgress{}
	case !p.admitted:
		return model.PodProgress{Present: model.StageAdmission, Obstacle: model.Obstacle{Reason: p.pod.Status.Reason, Message: p.pod.Status.Message}}
	case p.networkObstacle.Reason != "" && !p.sandbox().Up:
		return model.PodProgress{Present: model.StageNetwork, Obstacle: p.networkObstacle}
	case !p.volumes.ready || p.operation.kind == mounting:
		return model.PodProgress{Present: model.StageVolumes, Obstacle: p.volumes.obstacle}
	case !p.sandbox().Up && !p.finished:
		return model.PodProgress{Present: model.StageSandbox}
	}
	i := p.operation.container
	switch p.operation.kind {
	case pullingImage:
		return model.PodProgress{Present: model.StageImage, Container: p.spec(i).Name}
	case startingContainer:
		return model.PodProgress{Present: p.stageOf(i), Container: p.spec(i).Name}
	case runningPostStart:
		return model.PodProgress{Present: model.StageHooks, Container: p.spec(i).Name}
	default:
		return p.firstUnready()
	}
}

func (p *podWork) firstUnready() model.PodProgress {
	var probing model.PodProgress
	for i, c := range p.containers {
		run, ran := p.run(i)
		at := model.PodProgress{Present: p.stageOf(i), Container: p.spec(i).Name}
		switch {
		case c.obstacle.Reason != "":
			at.Present, at.Obstacle = c.blockedAt, model.Obstacle{Reason: c.obstacle.Reason, Message: c.obstacle.Message}
			return at
		case p.isInit(i) && !p.isSidecar(i) && p.initDone(i):
		case !run.Running:
			if ran {
				at.Obstacle = model.Obstacle{Reason: run.Reason, Message: run.Message}
			}
			return at
		case p.isInit(i) && !p.initDone(i):
			at.Obstacle = p.probeObstacle(i, run)
			return at
		case !p.isReady(i, run) && probing.Present == "":
			probing = model.PodProgress{Present: model.StageProbes, Container: run.Name, Obstacle: p.probeObstacle(i, run)}
		}
	}
	if closed := closedGates(p.pod); probing.Present == "" && closed != "" {
		return model.PodProgress{Present: model.StageProbes, Obstacle: model.Obstacle{Reason: gatesNotReady, Message: closed}}
	}
	return probing
}

func (p *podWork) probeObstacle(i int, run machine.Container) model.Obstacle {
	for _, kind := range []probeKind{startup, readiness} {
		if state, found := p.prober(i, kind); found && state.run == run.ID && state.verdict != passing && state.streak <= 0 && state.message != "" {
			return model.Obstacle{Reason: "Unhealthy", Message: state.message}
		}
	}
	return model.Obstacle{}
}

func (p *podWork) probeRecords(i int) []model.ProbeRecord {
	var records []model.ProbeRecord
	for kind := range probeKinds {
		probe := kind.of(p.spec(i))
		if probe == nil {
			continue
		}
		state, _ := p.prober(i, kind)
		record := model.ProbeRecord{
			Container: p.spec(i).Name, Kind: kind.String(), Message: state.message,
			Results:  slices.DeleteFunc(state.results[:], func(result model.ProbeResult) bool { return result.At == 0 }),
			Failures: int(min(max(-state.streak, 0), probe.FailureThreshold)), Threshold: int(probe.FailureThreshold),
		}
		if next := p.w.Armed(p.timer(probePurpose(i, kind))); next != nil {
			record.Next = next.Due
		}
		records = append(records, record)
	}
	return records
}
