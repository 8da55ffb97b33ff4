package kubelet

import (
	"fmt"
	"slices"

	"github.com/kubestep/kubestep/engine/internal/api"
	"github.com/kubestep/kubestep/engine/internal/machine"
	"github.com/kubestep/kubestep/engine/model"
)

// shortestGrace is what a container gets between SIGTERM and SIGKILL, however little of its grace period is left.
const shortestGrace = 2 * model.Second

// haltState is how far the stopping of one run has come: its preStop hook, its turn, SIGTERM, and SIGKILL at the deadline.
type haltState struct {
	run      string
	began    model.Time
	termSent model.Time
	deadline model.Time
}

// halt begins to stop the i-th container, if it runs and that has not begun.
func (p *podWork) halt(i int, graceSeconds int64) {
	c := &p.containers[i]
	if run, _ := p.run(i); run.Running && c.halt.run != run.ID {
		c.halt = haltState{run: run.ID, began: p.w.Now(), deadline: p.w.Now() + api.Seconds(graceSeconds)}
		p.events(i).log("Killing", fmt.Sprintf("Killing container %s with a grace period of %d s", run.Name, graceSeconds))
		p.cancelHook(i)
		if hook := hooksOf(p.spec(i)).PreStop; hook != nil && graceSeconds > 0 {
			p.runHook(i, hook, preStop)
		}
	}
	p.signal()
}

// halting returns the i-th container's run, and whether it is being stopped.
func (p *podWork) halting(i int) (machine.Container, bool) {
	run, _ := p.run(i)
	return run, run.Running && p.containers[i].halt.run == run.ID
}

func (p *podWork) preStopEnded(i int, failure string) {
	if failure != "" {
		p.events(i).log("FailedPreStopHook", failure)
		p.events(i).warn("FailedPreStopHook", "PreStopHook failed")
	}
	if _, halting := p.halting(i); halting && p.containers[i].halt.termSent == 0 && p.hasTurn(i) {
		key := "termAfterHook"
		if failure != "" {
			key = "termAfterFailedHook"
		}
		p.tell(model.Major, key, "container", p.spec(i).Name)
	}
	p.signal()
}

// hasTurn holds a sidecar of a Pod that is going down until every container after it has ended.
func (p *podWork) hasTurn(i int) bool {
	return !p.stopping || !p.isSidecar(i) || slices.Max(append(p.runningContainers(), i)) == i
}

// signal sends whatever signals are due, and sets the timer for the next deadline.
func (p *podWork) signal() {
	var next model.Time
	for i := range p.containers {
		run, halting := p.halting(i)
		if halt := &p.containers[i].halt; halting && p.signalOne(i, run) && (next == 0 || halt.deadline < next) {
			next = halt.deadline
		}
	}
	if next == 0 {
		p.w.Cancel(p.timer(graceOver))
	} else if armed := p.w.Armed(p.timer(graceOver)); armed == nil || armed.Due != next {
		p.arm(graceOver, next, "grace")
	}
}

// signalOne reports whether the container has yet to get SIGKILL.
func (p *podWork) signalOne(i int, run machine.Container) bool {
	c, now := &p.containers[i], p.w.Now()
	overdue, hooked := now >= c.halt.deadline, c.hook.handler != nil
	switch {
	case c.halt.termSent != 0 && overdue:
		p.w.Blame(run.Deafness(p.w))
		p.tell(model.Major, "kill", "container", run.Name)
		machine.Kill(p.w, run)
		return false
	case c.halt.termSent != 0, !overdue && (hooked || !p.hasTurn(i)):
		return true
	case overdue && hooked:
		p.tell(model.Major, "termHookOverran", "container", run.Name)
	case overdue:
		p.tell(model.Major, "termOverdue", "container", run.Name)
	default:
		p.tell(model.Major, "termSidecar", "container", run.Name)
	}
	c.halt.termSent, c.halt.deadline = now, max(c.halt.deadline, now+shortestGrace)
	machine.Terminate(p.w, run)
	return true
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
