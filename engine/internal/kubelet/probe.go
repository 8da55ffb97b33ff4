package kubelet

import (
	"fmt"
	"strconv"
	"strings"

	v1 "k8s.io/api/core/v1"

	"github.com/kubestep/kubestep/engine/internal/api"
	"github.com/kubestep/kubestep/engine/internal/machine"
	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

type probeKind int

const (
	startup probeKind = iota
	readiness
	liveness
	probeKinds
)

func (k probeKind) String() string { return [...]string{"startup", "readiness", "liveness"}[k] }

func (k probeKind) of(spec *v1.Container) *v1.Probe {
	return [...]*v1.Probe{spec.StartupProbe, spec.ReadinessProbe, spec.LivenessProbe}[k]
}

type verdict int

const (
	undecided verdict = iota
	passing
	failing
)

const (
	// QuietProbe is how the timer of a probe is shown while all is well with it.
	QuietProbe = "quiet-probe"

	promptDelay = 100 * model.Millisecond
)

// prober is one probe's record for one run of a container.
type prober struct {
	*probeTarget
	// since is what the probe's ticks count from.
	since   model.Time
	verdict verdict
	// streak counts the latest results that were alike: passes above zero, failures below.
	streak int32
	// awaited is the result of the attempt under way, if nothing better comes before its timer runs out.
	awaited *probeResult
	// repeat is the latest request, if it can be made again for less.
	repeat *machine.Repeat
	// results outlive the run. The latest is last.
	results [10]model.ProbeResult
	message string
}

// probers are apart from their workers, so that a probe that passes again touches nothing else.
var probers = sim.NewTable[prober]()

func probePurpose(i int, kind probeKind) string {
	return probeDue + strconv.Itoa(i*int(probeKinds)+int(kind))
}

func proberKey(work sim.Work) string { return work.Key + "/" + work.Purpose }

func (p *podWork) prober(i int, kind probeKind) (prober, bool) {
	if kind.of(p.spec(i)) == nil {
		return prober{}, false
	}
	return probers.Get(p.w, proberKey(p.timer(probePurpose(i, kind))))
}

func (p *podWork) says(i int, kind probeKind, run machine.Container, wanted verdict) bool {
	state, found := p.prober(i, kind)
	return found && state.run == run.ID && state.verdict == wanted
}

func (p *podWork) failedProbe(i int, run machine.Container) (probeKind, bool) {
	if p.says(i, startup, run, failing) {
		return startup, true
	}
	return liveness, p.says(i, liveness, run, failing)
}

func (p *podWork) hasStarted(i int, run machine.Container) bool {
	return run.Running && (p.spec(i).StartupProbe == nil || p.containers[i].adopted == run.ID || p.says(i, startup, run, passing))
}

func (p *podWork) isReady(i int, run machine.Container) bool {
	return p.hasStarted(i, run) && (p.spec(i).ReadinessProbe == nil || p.says(i, readiness, run, passing))
}

// startProbes begins probing the runs that the kubelet sees for the first time, and stops probing those that have ended.
func (p *podWork) startProbes() {
	for i := range p.containers {
		run, _ := p.run(i)
		started := p.hasStarted(i, run)
		for kind := range probeKinds {
			switch {
			case kind.of(p.spec(i)) == nil:
			case !run.Running:
				p.stopProbe(i, kind)
			case started != (kind == startup):
				p.startProbe(i, kind, run)
			}
		}
	}
}

// startProbe also prompts a readiness probe that does not pass, so that a quick app need not wait. Its ticks count from then.
func (p *podWork) startProbe(i int, kind probeKind, run machine.Container) {
	state, found := p.prober(i, kind)
	if !found || state.run != run.ID {
		p.stopProbe(i, kind)
		state = prober{probeTarget: p.targetOf(i, kind, run), since: p.since, results: state.results, message: state.message}
	} else if kind != readiness || state.verdict == passing || state.awaited != nil {
		return
	}
	if kind == readiness {
		state.since = p.w.Now() + promptDelay
	}
	earliest := run.StartedAt + api.Seconds(state.probe.InitialDelaySeconds)
	state.schedule(p.w, p.timer(probePurpose(i, kind)), max(earliest-1, p.w.Now()))
}

func (p *podWork) stopProbe(i int, kind probeKind) {
	state, found := p.prober(i, kind)
	if !found {
		return
	}
	work := p.timer(probePurpose(i, kind))
	if state.awaited != nil {
		machine.CancelExec(p.w, work)
		state.awaited = nil
		probers.Set(p.w, proberKey(work), state)
	}
	p.w.Cancel(work)
}

// schedule stores the record, and sets the timer for the first tick after the given time.
func (s *prober) schedule(w *sim.World, work sim.Work, after model.Time) {
	probers.Set(w, s.key, *s)
	w.ArmShown(work, nextTick(s.since, api.Seconds(s.probe.PeriodSeconds), after), s.pod, s.shown())
}

// nextTick is the first time after the given one at which a loop runs that first did so at since.
func nextTick(since, period, after model.Time) model.Time {
	if after < since {
		return since
	}
	return after + period - (after-since)%period
}

func (s *prober) shown() string {
	if s.streak >= 0 && (s.verdict == passing || s.kind == liveness) {
		return QuietProbe
	}
	return "probe"
}

func (s *prober) note(now model.Time, passed bool) {
	copy(s.results[:], s.results[1:])
	s.results[len(s.results)-1] = model.ProbeResult{At: now, Passed: passed}
	if passed {
		s.streak = min(max(s.streak, 0), s.probe.SuccessThreshold-1) + 1
	} else {
		s.streak = max(min(s.streak, 0), -s.probe.FailureThreshold) - 1
	}
}

func probe(w *sim.World, work sim.Work) {
	state, found := probers.Get(w, proberKey(work))
	if !found {
		return
	}
	result, ended := state.attempt(w, work)
	switch {
	case !ended:
		probers.Set(w, state.key, state)
	case result.passed && state.verdict == passing:
		state.note(w.Now(), true)
		state.schedule(w, work, w.Now())
	default:
		load(w, work.Actor.Node, work.Key).judge(state, work, result)
	}
}

// judge takes a result that may change a probe's verdict. It changes nothing in the worker.
func (p *podWork) judge(state prober, work sim.Work, result probeResult) {
	kind, before := state.kind, state.verdict
	run, _ := p.run(state.index)
	if p.gone || !run.Running || state.run != run.ID {
		probers.Set(p.w, state.key, state)
		return
	}
	if result.passed {
		if last := state.results[len(state.results)-1]; state.streak < 0 {
			p.w.Blame(run.Relief(last.At - api.Seconds(state.probe.TimeoutSeconds)))
		}
		if state.note(p.w.Now(), true); state.streak >= state.probe.SuccessThreshold {
			if state.verdict = passing; kind != liveness {
				p.tell(model.Major, kind.String()+"Passed", "container", state.container)
			}
		}
	} else {
		p.probeFailed(&state, result)
	}
	if kind == readiness && (before == passing) != (state.verdict == passing) ||
		kind == startup && state.verdict != undecided || kind == liveness && state.verdict == failing {
		p.w.WakeIn(machine.KubeletOf(p.host), p.key, model.Millisecond)
		if kind != readiness {
			probers.Set(p.w, state.key, state)
			return
		}
	}
	state.schedule(p.w, work, p.w.Now())
}

func (p *podWork) probeFailed(state *prober, result probeResult) {
	name, outcome := state.kind.String(), "failed"
	if result.errored {
		// A probe that could not be made counts neither way.
		outcome = "errored and resulted in unknown state"
	} else {
		state.note(p.w.Now(), false)
		p.tellProbeFailure(state)
		if -state.streak >= state.probe.FailureThreshold {
			state.verdict = failing
		}
	}
	state.message = fmt.Sprintf("%s probe %s: %s", strings.ToUpper(name[:1])+name[1:], outcome, result.text)
	p.events(state.index).warn("Unhealthy", state.message)
}

func (p *podWork) tellProbeFailure(state *prober) {
	threshold := state.probe.FailureThreshold
	values := []string{"container", state.container, "probe", state.kind.String(), "count", sim.Number(-state.streak), "threshold", sim.Number(threshold)}
	switch {
	case state.kind == readiness && state.verdict != passing:
		if state.streak == -1 && !p.stopping {
			p.tell(model.Major, "notReadyYet", values...)
		}
	case -state.streak == threshold:
		p.tell(newsIf(!p.stopping), "probeGaveUp", values...)
	default:
		p.tell(newsIf(!p.stopping), "probeFailed", values...)
	}
}
