package kubelet

import (
	"slices"

	v1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/kubestep/kubestep/engine/internal/api"
	"github.com/kubestep/kubestep/engine/internal/machine"
	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

const (
	evicted          = "Evicted"
	deadlineExceeded = "DeadlineExceeded"

	// hurriedGrace is the seconds given to a Pod that is evicted or gone, and the least that any Pod gets.
	hurriedGrace = 1
	// settleTime is how long after an eviction the kubelet gives up looking for the Pod's containers.
	settleTime = 800 * model.Millisecond
)

// sentence is why the kubelet itself ends a Pod. The Pod fails, whatever its containers exit with.
type sentence struct {
	reason  string
	message string
	// disruption is set when the fault is the node's and not the Pod's.
	disruption bool
}

// checkDeadline sentences a Pod that has been active for too long, and otherwise sets the timer for that.
func (p *podWork) checkDeadline() {
	seconds := p.pod.Spec.ActiveDeadlineSeconds
	if seconds == nil {
		return
	}
	due := model.TimeOf(p.startTime.Time) + api.Seconds(*seconds)
	if p.w.Now() >= due {
		p.sentence = sentence{reason: deadlineExceeded, message: "Pod was active on the node longer than the specified deadline"}
		p.tell(model.Major, "stopDeadline", "deadline", sim.Number(api.Seconds(*seconds)))
		p.podEvents().normal(deadlineExceeded, p.sentence.message)
	} else if armed := p.w.Armed(p.timer(deadlineDue)); armed == nil || armed.Due != due {
		p.arm(deadlineDue, due, "active-deadline")
	}
}

// stop takes the next step towards a Pod's end: hooks and signals, then the sandbox, then the API object.
func (p *podWork) stop() {
	switch {
	case p.finished || p.final != nil || api.IsTerminal(p.pod) && !p.admitted && !p.stopping && !p.sandbox().Up:
		p.restoreFinalStatus()
		p.release()
		return
	case !p.stopping:
		p.beginStopping()
	default:
		p.reportReadiness()
		p.signal()
	}
	if len(p.runningContainers()) == 0 && p.operation.kind != stoppingSandbox {
		p.begin(stoppingSandbox, 0, p.w.Now()+sandboxTime, "teardown")
	}
}

// beginStopping reports once. From then until the end only readiness is reported, as a real worker is busy stopping.
func (p *podWork) beginStopping() {
	p.stopping, p.operation = true, operation{}
	for _, purpose := range []string{operationDone, retryDue, countdown, mountDue, resyncDue, deadlineDue} {
		p.w.Cancel(p.timer(purpose))
	}
	running := p.runningContainers()
	grace, key := p.graceAndReason(running)
	p.tell(model.Major, key, "grace", sim.Number(api.Seconds(grace)))
	if !p.gone {
		p.report()
	}
	for i := range p.containers {
		p.stopProbe(i, startup)
		p.stopProbe(i, liveness)
		if p.containers[i].hook.kind == postStart {
			p.cancelHook(i)
		}
	}
	for _, i := range running {
		p.events(i).normal("Killing", "Stopping container "+p.spec(i).Name)
		p.halt(i, max(grace, hurriedGrace))
	}
}

func (p *podWork) graceAndReason(running []int) (seconds int64, key string) {
	usual := ptr.Deref(p.pod.DeletionGracePeriodSeconds, *p.pod.Spec.TerminationGracePeriodSeconds)
	hasPreStop := func(i int) bool { return hooksOf(p.spec(i)).PreStop != nil }
	switch {
	case p.gone, p.sentence.reason == evicted:
		return hurriedGrace, "stopGone"
	case p.pod.DeletionTimestamp == nil && api.IsTerminal(p.pod):
		return usual, "stopTerminal"
	case p.pod.DeletionTimestamp == nil && len(running) > 0:
		return usual, "stopSidecars"
	case p.pod.DeletionTimestamp == nil:
		return usual, "stopDone"
	case len(running) == 0:
		return usual, "stopIdle"
	case slices.ContainsFunc(running, hasPreStop):
		return usual, "stopPreStop"
	}
	return usual, "stop"
}

func (p *podWork) sandboxStopped() {
	machine.StopSandbox(p.w, p.key)
	p.tearDownVolumes()
	p.finished = true
	for i := range p.containers {
		p.cancelHook(i)
		p.stopProbe(i, readiness)
	}
	p.w.CancelKey(machine.KubeletOf(p.host), p.key)
	p.reportFinally(newsIf(p.pod.DeletionTimestamp == nil))
	if p.sentence.reason == evicted {
		p.begin(settling, 0, p.w.Now()+settleTime, "teardown")
	}
	p.w.Wake(machine.KubeletOf(p.host), p.key)
}

// settle removes what an evicted Pod has left on the machine, its logs too, since that is the point of evicting it.
func (p *podWork) settle() {
	p.settled = true
	p.reportFinally(model.Minor)
	machine.Forget(p.w, p.key)
}

func (p *podWork) reportFinally(weight model.Weight) {
	if p.gone {
		return
	}
	p.report()
	p.final = &p.pod.Status
	key := "finished"
	if p.sentence.reason != "" {
		key = "finishedFor"
	}
	p.tell(weight, key, "phase", string(p.pod.Status.Phase), "reason", p.sentence.reason)
}

// restoreFinalStatus undoes a write that has called a finished Pod back to life.
func (p *podWork) restoreFinalStatus() {
	if p.final != nil && !p.gone && !api.IsTerminal(p.pod) {
		before := p.pod
		p.writeStatus(func(next *v1.Pod) { next.Status = *p.final })
		p.tellReport(before)
	}
}

// release lets go of a Pod in which nothing runs any more. One that is not being deleted stays, for its logs.
func (p *podWork) release() {
	releaseDevices(p.w, p.host, p.key)
	switch {
	case p.gone:
		p.podEvents().log("SyncLoop", "REMOVE: the Pod is no longer in the API")
		p.drop()
	case p.pod.DeletionTimestamp != nil && ptr.Deref(p.pod.DeletionGracePeriodSeconds, 0) > 0 && p.inTouch():
		key := "removed"
		if len(p.pod.Finalizers) > 0 {
			key = "heldByFinalizer"
		}
		p.tell(model.Major, key)
		_ = api.Pods.Delete(p.w, api.Key(p.pod), api.Immediately) // load has just found it
	}
}
