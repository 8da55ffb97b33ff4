package kubelet

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/kubestep/kubestep/engine/internal/api"
	"github.com/kubestep/kubestep/engine/internal/machine"
	"github.com/kubestep/kubestep/engine/internal/network"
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

// probeState is one probe's record for one run of a container.
type probeState struct {
	run     string
	verdict verdict
	// streak counts the latest results that were alike: passes above zero, failures below.
	streak int32
}

func (c tracked) says(kind probeKind, run machine.Container, wanted verdict) bool {
	return c.probes[kind].run == run.ID && c.probes[kind].verdict == wanted
}

func (c tracked) failedProbe(run machine.Container) (probeKind, bool) {
	if c.says(startup, run, failing) {
		return startup, true
	}
	return liveness, c.says(liveness, run, failing)
}

func (p *podWork) hasStarted(i int, run machine.Container) bool {
	return run.Running && (p.spec(i).StartupProbe == nil || p.containers[i].says(startup, run, passing))
}

func (p *podWork) isReady(i int, run machine.Container) bool {
	return p.hasStarted(i, run) && (p.spec(i).ReadinessProbe == nil || p.containers[i].says(readiness, run, passing))
}

func probePurpose(kind probeKind, i int) string {
	return probeDue + strconv.Itoa(i*int(probeKinds)+int(kind))
}

// startProbes begins probing the runs that the kubelet sees for the first time, and stops probing those that have ended.
func (p *podWork) startProbes() {
	for i := range p.containers {
		run, _ := p.run(i)
		for kind := range probeKinds {
			probe, state := kind.of(p.spec(i)), &p.containers[i].probes[kind]
			if probe != nil && !run.Running {
				p.w.Cancel(p.timer(probePurpose(kind, i)))
			}
			if probe == nil || !run.Running || state.run == run.ID || kind != startup && !p.hasStarted(i, run) {
				continue
			}
			*state = probeState{run: run.ID}
			earliest := run.StartedAt + api.Seconds(probe.InitialDelaySeconds)
			due := p.probeTick(probe, max(earliest, p.w.Now()))
			// Readiness is asked at once, so that a quick app need not wait for the tick.
			if kind == readiness && earliest <= p.w.Now() {
				due = p.w.Now() + 100*model.Millisecond
			}
			p.arm(probePurpose(kind, i), due, shownProbe(kind, *state))
		}
	}
}

// probeTick is the first tick after the given time. Ticks count from when the kubelet took the Pod on.
func (p *podWork) probeTick(probe *v1.Probe, after model.Time) model.Time {
	period := api.Seconds(probe.PeriodSeconds)
	return after + period - (after-p.since)%period
}

func shownProbe(kind probeKind, state probeState) string {
	if state.streak >= 0 && (state.verdict == passing || kind == liveness) {
		return QuietProbe
	}
	return "probe"
}

// QuietProbe is how the timer of a probe is shown while all is well with it.
const QuietProbe = "quiet-probe"

func (p *podWork) probe(purpose string) {
	number, _ := strconv.Atoi(strings.TrimPrefix(purpose, probeDue))
	i, kind := number/int(probeKinds), probeKind(number)%probeKinds
	spec, state := p.spec(i), &p.containers[i].probes[kind]
	run, _ := p.run(i)
	if p.gone || !run.Running || state.run != run.ID || p.stopping && kind != readiness {
		return
	}
	probe, before := kind.of(spec), state.verdict
	if err := p.ask(spec, probe, run); err != nil {
		p.probeFailed(i, kind, err)
	} else {
		state.streak = min(max(state.streak, 0), probe.SuccessThreshold) + 1
		if state.streak >= probe.SuccessThreshold {
			state.verdict = passing
		}
		if state.verdict == passing && before != passing && kind != liveness {
			p.tell(model.Major, kind.String()+"Passed", "container", spec.Name)
		}
	}
	if state.verdict != before && (kind != liveness || state.verdict == failing) {
		p.w.WakeIn(machine.KubeletOf(p.host), p.key, model.Millisecond)
	}
	if over := kind == startup && state.verdict != undecided || kind == liveness && state.verdict == failing; !over {
		p.arm(purpose, p.probeTick(probe, p.w.Now()), shownProbe(kind, *state))
	}
}

func (p *podWork) probeFailed(i int, kind probeKind, err error) {
	spec, state := p.spec(i), &p.containers[i].probes[kind]
	threshold := kind.of(spec).FailureThreshold
	state.streak = max(min(state.streak, 0), -threshold) - 1
	values := []string{"container", spec.Name, "probe", kind.String(), "count", sim.Number(-state.streak), "threshold", sim.Number(threshold)}
	switch {
	case p.stopping:
		p.tell(model.Minor, "probeFailed", values...)
	case kind == readiness && state.verdict != passing:
		if state.streak == -1 {
			p.tell(model.Major, "notReadyYet", values...)
		}
	case -state.streak == threshold:
		p.tell(model.Major, "probeGaveUp", values...)
	default:
		p.tell(model.Major, "probeFailed", values...)
	}
	if -state.streak >= threshold {
		state.verdict = failing
	}
	name := kind.String()
	p.events(i).Warn(p.w, p.pod, "Unhealthy", fmt.Sprintf("%s probe failed: %v", strings.ToUpper(name[:1])+name[1:], err))
}

// ask makes one attempt. Its errors are in the kubelet's words.
func (p *podWork) ask(spec *v1.Container, probe *v1.Probe, run machine.Container) error {
	request, ip := requestOf(spec, probe), p.sandbox().IP
	if probe.Exec != nil {
		if result, _ := machine.Exec(p.w, run, probe.Exec.Command, p.timer("exec")); result.ExitCode == 0 {
			return nil
		}
		return errors.New("")
	}
	answer := network.Send(p.w, ip, request)
	status, err := answer.Status, answer.Err
	switch {
	case err != nil && probe.HTTPGet != nil:
		return fmt.Errorf("%s %q: %w", "Get", fmt.Sprintf("http://%s:%d%s", ip, request.Port, request.Path), err)
	case err == nil && status != machine.StatusOK:
		return fmt.Errorf("HTTP probe failed with statuscode: %d", status)
	}
	return err
}

// LivenessAsksAsReadiness reports whether a container's two probes make the same request, and so fail together.
func LivenessAsksAsReadiness(spec *v1.Container) bool {
	return spec.LivenessProbe != nil && spec.ReadinessProbe != nil && requestOf(spec, spec.LivenessProbe) == requestOf(spec, spec.ReadinessProbe)
}

func requestOf(spec *v1.Container, probe *v1.Probe) machine.Request {
	switch {
	case probe.HTTPGet != nil:
		return machine.Request{Port: portNumber(spec, probe.HTTPGet.Port), Path: "/" + strings.TrimPrefix(probe.HTTPGet.Path, "/")}
	case probe.TCPSocket != nil:
		return machine.Request{Port: portNumber(spec, probe.TCPSocket.Port)}
	case probe.GRPC != nil:
		return machine.Request{Port: probe.GRPC.Port}
	}
	return machine.Request{Command: strings.Join(probe.Exec.Command, " ")}
}

func portNumber(spec *v1.Container, port intstr.IntOrString) int32 {
	for _, declared := range spec.Ports {
		if port.Type == intstr.String && declared.Name == port.StrVal {
			return declared.ContainerPort
		}
	}
	return port.IntVal
}
