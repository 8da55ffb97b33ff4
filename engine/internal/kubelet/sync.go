package kubelet

import (
	v1 "k8s.io/api/core/v1"

	"github.com/kubestep/kubestep/engine/internal/api"
	"github.com/kubestep/kubestep/engine/internal/machine"
	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

// operation is a call to the runtime that takes time. A worker makes one at a time.
type operation struct {
	kind      operationKind
	container int
	asked     model.Time
	began     model.Time
	// credentials says that a pull has them, and launch is what a start will run.
	credentials bool
	launch      *machine.Launch
}

type operationKind int

const (
	idle operationKind = iota
	reporting
	mounting
	creatingSandbox
	pullingImage
	startingContainer
	runningPostStart
	stoppingContainer
	stoppingAfterHook
	stoppingSandbox
	settling
)

// sync reports what it finds, and then begins a round of starting whatever should run and does not.
// What a round fails at shows only in the next sync's report, as with a real kubelet.
func (p *podWork) sync() {
	p.w.Saw(model.RefOf(p.pod))
	p.cutHooksShort()
	if !p.isOver() && (p.admitted || p.admit()) {
		p.checkDeadline()
	}
	if p.isOver() {
		p.stop()
		return
	}
	if kind := p.operation.kind; kind == stoppingContainer || kind == stoppingAfterHook {
		if run, _ := p.run(p.operation.container); !run.Running {
			p.w.Cancel(p.timer(graceOver))
			p.finishOperation()
			return
		}
	}
	if p.operation.kind != idle {
		p.again = true
		p.reportReadiness()
		return
	}
	p.startProbes()
	before := p.pod
	p.report()
	// A step has one sentence, so after a report that deserves it the round gets a step of its own, in the same instant.
	if p.tellReport(before) == model.Major {
		p.begin(reporting, 0, p.w.Now(), "")
		return
	}
	p.beginRound()
}

// isOver reports whether nothing is to be started in the Pod any more.
func (p *podWork) isOver() bool {
	return p.gone || p.pod.DeletionTimestamp != nil || p.stopping || p.final != nil || p.sentence.reason != "" || api.IsTerminal(p.pod)
}

func (p *podWork) beginRound() {
	if p.outcome() != "" {
		p.stop()
		return
	}
	p.failed, p.synced = false, p.w.Now()
	p.w.Cancel(p.timer(retryDue))
	networked, wasMounted := p.hasNetwork(), p.volumes.ready
	p.volumes.watching = p.volumes.watching || networked
	p.setUpVolumes()
	switch {
	case !networked || !p.volumes.ready:
		p.w.Cancel(p.timer(countdown))
	case !wasMounted && p.hasOwnVolumes() && !p.sandbox().Up:
		p.tell(model.Major, "mount")
		p.begin(mounting, 0, p.w.Now()+mountTime, "mount")
	default:
		p.startContainers()
	}
}

func (p *podWork) startContainers() {
	p.warnOfMissingPullSecrets()
	p.continueRound(0)
}

func (p *podWork) begin(kind operationKind, container int, done model.Time, shown string) {
	p.operation = operation{kind: kind, container: container, asked: p.w.Now(), began: p.w.Now()}
	p.arm(operationDone, done, shown)
}

func (p *podWork) finishOperation() {
	done := p.operation
	p.operation = operation{}
	switch done.kind {
	case reporting:
		p.beginRound()
	case mounting:
		p.startContainers()
	case creatingSandbox:
		p.sandboxCreated()
	case pullingImage:
		p.imagePulled(done)
	case startingContainer:
		p.containerStarted(done.container, done.launch)
	case stoppingContainer:
		p.again = true
		p.continueRound(done.container)
	case stoppingAfterHook:
		p.again = true
		p.afterStart(done.container)
	case stoppingSandbox:
		p.sandboxStopped()
	case settling:
		p.settle()
	case idle, runningPostStart:
	}
}

// continueRound goes through the containers from the given one on, until an operation has to be waited for.
func (p *podWork) continueRound(from int) {
	if !p.sandbox().Up {
		p.createSandbox()
		return
	}
	for i := from; i < len(p.containers) && p.operation.kind == idle && p.mayStart(i); i++ {
		if run, ran := p.run(i); run.Running {
			p.replaceIfUnfit(i, run)
		} else if !ran || p.shouldRestart(i, run) {
			p.start(i)
		}
	}
	if p.operation.kind == idle {
		p.endRound()
	}
}

func (p *podWork) endRound() {
	if p.failed {
		p.armRetry()
	} else {
		p.w.Cancel(p.timer(countdown))
	}
	if p.again {
		p.again = false
		machine.Relist(p.w, p.host, p.key)
	}
}

// appHasStarted reports whether the init containers have let the others begin in this sandbox.
func (p *podWork) appHasStarted() bool {
	for i := len(p.pod.Spec.InitContainers); i < len(p.containers); i++ {
		if run, ran := p.run(i); ran && run.Sandbox == p.sandbox().Attempt {
			return true
		}
	}
	return false
}

// mayStart reports whether the init containers before the i-th have done their part in this sandbox.
func (p *podWork) mayStart(i int) bool {
	attempt := p.sandbox().Attempt
	// Once the app has started, a sidecar that restarts holds nothing up.
	if len(p.pod.Spec.InitContainers) == 0 || p.appHasStarted() {
		return true
	}
	for before := range min(i, len(p.pod.Spec.InitContainers)) {
		if run, _ := p.run(before); run.Sandbox != attempt || !p.initDone(before) {
			return false
		}
	}
	return true
}

func (p *podWork) initDone(i int) bool {
	run, ran := p.run(i)
	if p.isSidecar(i) {
		return p.hasStarted(i, run)
	}
	return ran && !run.Running && run.ExitCode == 0
}

// shouldRestart applies the restart policy to a run that has ended.
func (p *podWork) shouldRestart(i int, run machine.Container) bool {
	policy := p.pod.Spec.RestartPolicy
	switch {
	case p.stopping:
		return false
	case p.isSidecar(i):
		return true
	case p.containers[i].stopped == run.ID && p.containers[i].obstacle.Reason != crashLoopBackOff:
		// Only the sync that stopped it knows why. After a back-off, the exit code is all there is to go by.
		return true
	case p.isInit(i) && run.ExitCode == 0:
		return run.Sandbox != p.sandbox().Attempt
	case policy == v1.RestartPolicyNever:
		return false
	}
	return policy == v1.RestartPolicyAlways || run.ExitCode != 0
}

// nextRetry is when a sync that failed at the given time is tried again: 10 to 15 seconds later.
func (p *podWork) nextRetry(failure model.Time) model.Time {
	return failure + 10*model.Second + p.w.Jitter(5*model.Second, "retry", p.key, sim.Number(failure))
}

// armRetry also shows a countdown to the first retry that no back-off will hold up.
func (p *podWork) armRetry() {
	retry := p.nextRetry(p.w.Now())
	p.w.Arm(p.timer(retryDue), retry)
	until, shown := p.soonestBackoffEnd()
	for retry < until {
		retry = p.nextRetry(retry)
	}
	if showing := p.w.Armed(p.timer(countdown)); showing == nil || showing.Due != retry {
		p.arm(countdown, retry, shown)
	}
}

func (p *podWork) soonestBackoffEnd() (until model.Time, shown string) {
	shown = "retry"
	for i, c := range p.containers {
		end, label := c.pulls.until(c.pulls.updated), "pull-backoff"
		if run, _ := p.run(i); c.obstacle.Reason == crashLoopBackOff {
			end, label = c.crashes.until(p.lastFailure(i, run)), "crash-backoff"
		} else if c.pullError == "" {
			continue
		}
		if until == 0 || end < until {
			until, shown = end, label
		}
	}
	return until, shown
}
