package kubelet

import (
	"slices"

	v1 "k8s.io/api/core/v1"

	"github.com/kubestep/kubestep/engine/internal/api"
	"github.com/kubestep/kubestep/engine/internal/machine"
	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

// shortestGrace is what a container gets between SIGTERM and SIGKILL even with a grace period of 0.
const shortestGrace = 2 * model.Second

// stop takes the next step towards a Pod's end: signals, then the sandbox, then the API object.
func (p *podWork) stop() {
	switch {
	case p.finished || p.final != nil || api.IsTerminal(p.pod) && !p.admitted && !p.stopping:
		p.restoreFinalStatus()
		p.release()
		return
	case !p.stopping:
		p.beginStopping()
	default:
		p.reportReadiness()
	}
	running := p.runningContainers()
	if len(running) == 0 {
		if p.operation.kind != stoppingSandbox {
			p.w.Cancel(p.timer(graceOver))
			p.begin(stoppingSandbox, 0, p.w.Now()+sandboxTime, "teardown")
		}
		return
	}
	// Sidecars go last, one at a time and in reverse order.
	targets := slices.DeleteFunc(slices.Clone(running), p.isSidecar)
	if len(targets) == 0 {
		targets = running[len(running)-1:]
	}
	for _, i := range targets {
		run, _ := p.run(i)
		machine.Terminate(p.w, run)
	}
}

func (p *podWork) beginStopping() {
	p.stopping, p.operation = true, operation{}
	for _, purpose := range []string{operationDone, retryDue, countdown} {
		p.w.Cancel(p.timer(purpose))
	}
	grace, key := *p.pod.Spec.TerminationGracePeriodSeconds, "stop"
	running := p.runningContainers()
	switch {
	case p.gone:
		grace, key = 0, "stopGone"
	case p.pod.DeletionTimestamp == nil && api.IsTerminal(p.pod):
		key = "stopTerminal"
	case p.pod.DeletionTimestamp == nil:
		key = "stopDone"
	case len(running) == 0:
		key = "stopIdle"
	default:
		grace = *p.pod.DeletionGracePeriodSeconds
	}
	p.tell(model.Major, key, "grace", sim.Number(api.Seconds(grace)))
	for _, i := range running {
		p.events(i).Normal(p.w, p.pod, "Killing", "Stopping container "+p.spec(i).Name)
	}
	p.armGrace(grace)
}

func (p *podWork) armGrace(seconds int64) {
	p.arm(graceOver, p.w.Now()+max(api.Seconds(seconds), shortestGrace), "grace")
}

func (p *podWork) runningContainers() []int {
	var running []int
	for i := range p.containers {
		if run, _ := p.run(i); run.Running {
			running = append(running, i)
		}
	}
	return running
}

// kill ends what has outlived its grace period.
func (p *podWork) kill() {
	for _, i := range p.runningContainers() {
		if p.stopping || i == p.operation.container {
			run, _ := p.run(i)
			p.tell(model.Major, "kill", "container", run.Name)
			machine.Kill(p.w, run)
		}
	}
}

func (p *podWork) sandboxStopped() {
	machine.StopSandbox(p.w, p.key)
	p.finished = true
	p.w.CancelKey(machine.KubeletOf(p.host), p.key)
	if !p.gone {
		p.report()
		p.final = &p.pod.Status
		weight := model.Major
		if p.pod.DeletionTimestamp != nil {
			weight = model.Minor
		}
		p.tell(weight, "finished", "phase", string(p.pod.Status.Phase))
	}
	p.w.Wake(machine.KubeletOf(p.host), p.key)
}

// restoreFinalStatus undoes a write that has called a finished Pod back to life.
func (p *podWork) restoreFinalStatus() {
	if p.final != nil && !p.gone && !api.IsTerminal(p.pod) {
		before := p.pod
		p.pod = api.Pods.Update(p.w, p.pod, func(next *v1.Pod) { next.Status = *p.final })
		p.tellReport(before)
	}
}

// release lets go of a Pod in which nothing runs any more. One that is not being deleted stays, for its logs.
func (p *podWork) release() {
	switch {
	case p.gone:
		p.drop()
	case p.pod.DeletionTimestamp != nil && *p.pod.DeletionGracePeriodSeconds > 0:
		key := "removed"
		if len(p.pod.Finalizers) > 0 {
			key = "heldByFinalizer"
		}
		p.tell(model.Major, key)
		_ = api.Pods.Delete(p.w, api.Key(p.pod), api.Immediately) // load has just found it
	}
}
