package kubelet

import (
	"cmp"
	"fmt"
	"strings"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/kubestep/kubestep/engine/internal/api"
	"github.com/kubestep/kubestep/engine/internal/machine"
	"github.com/kubestep/kubestep/engine/internal/network"
	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

// probeTarget is what a probe asks of one run, and where. It never changes.
type probeTarget struct {
	key       string
	pod       model.Ref
	index     int
	container string
	run       string
	kind      probeKind
	probe     *v1.Probe
	address   string
	request   machine.Request
	argv      []string
}

// probeResult is how one attempt went. Its text is in the kubelet's words.
type probeResult struct {
	passed bool
	// errored is set if the attempt could not be made.
	errored bool
	text    string
}

func (p *podWork) targetOf(i int, kind probeKind, run machine.Container) *probeTarget {
	spec, probe := p.spec(i), kind.of(p.spec(i))
	target := &probeTarget{
		key: proberKey(p.timer(probePurpose(i, kind))), pod: model.RefOf(p.pod), index: i, container: spec.Name, run: run.ID,
		kind: kind, probe: probe, address: p.addressOf(""), request: requestOf(spec, probe),
	}
	switch {
	case probe.Exec != nil:
		target.argv = commandOf(spec, probe.Exec)
	case probe.HTTPGet != nil:
		target.address = p.addressOf(probe.HTTPGet.Host)
	case probe.TCPSocket != nil:
		target.address = p.addressOf(probe.TCPSocket.Host)
	}
	return target
}

// addressOf is where a probe or a hook goes. It is the kubelet that asks, so localhost is the node.
func (p *podWork) addressOf(host string) string {
	if host == "localhost" || host == "127.0.0.1" {
		return machine.HostNamed(p.w, p.host).IP()
	}
	return cmp.Or(host, p.sandbox().IP)
}

// attempt makes the probe, or takes the result of one that was under way. If it has not ended, its timer is set.
func (s *prober) attempt(w *sim.World, work sim.Work) (result probeResult, ended bool) {
	if s.awaited != nil {
		result, s.awaited = *s.awaited, nil
		if s.probe.Exec != nil {
			if exec, ended := machine.TakeExec(w, work); ended {
				result = resultOfExec(exec)
			}
			machine.CancelExec(w, work)
		}
		return result, true
	}
	result, took := s.ask(w, work)
	if took == 0 {
		return result, true
	}
	s.awaited = new(result)
	w.ArmShown(work, w.Now()+took, s.pod, s.shown())
	return result, false
}

// ask returns what comes of an attempt and how long that takes, which is the timeout at most.
func (s *prober) ask(w *sim.World, work sim.Work) (probeResult, model.Time) {
	if s.repeat.Again(w) {
		return probeResult{passed: true}, 0
	}
	t, timeout := s.probeTarget, api.Seconds(s.probe.TimeoutSeconds)
	if t.probe.Exec != nil {
		run, _ := machine.ContainerOf(w, work.Key, t.container)
		if exec, ended := machine.Exec(w, run, t.argv, work); ended {
			return resultOfExec(exec), 0
		}
		return probeResult{text: fmt.Sprintf("command timed out: %q timed out after %s", t.request.Command, timeout)}, timeout
	}
	if t.request.Port == 0 {
		return probeResult{errored: true, text: "the container has no port of that name"}, 0
	}
	answer := network.Send(w, t.address, t.request)
	s.repeat = answer.Repeat
	late := answer.Took > timeout
	if !late && answer.Err == nil && answer.Status >= 200 && answer.Status < 400 {
		return probeResult{passed: true}, answer.Took
	}
	if t.probe.GRPC != nil && answer.Err != nil {
		answer.Took = timeout // its client keeps trying to connect
	}
	return probeResult{text: t.failure(answer, late, timeout)}, min(answer.Took, timeout)
}

func (t *probeTarget) failure(answer machine.Answer, late bool, timeout model.Time) string {
	place, get := t.address+":"+sim.Number(t.request.Port), t.probe.HTTPGet
	switch {
	case get != nil && late:
		return fmt.Sprintf("Get %q: context deadline exceeded (Client.Timeout exceeded while awaiting headers)", urlOf(get, t.address, t.request))
	case get != nil && answer.Err != nil:
		return fmt.Sprintf("Get %q: %v", urlOf(get, t.address, t.request), answer.Err)
	case get != nil:
		return fmt.Sprintf("HTTP probe failed with statuscode: %d", answer.Status)
	case t.probe.GRPC == nil && answer.Err != nil && !late:
		return answer.Err.Error()
	case t.probe.GRPC == nil:
		return "dial tcp " + place + ": i/o timeout"
	case answer.Err != nil:
		return fmt.Sprintf("timeout: failed to connect service %q within %s: context deadline exceeded", place, timeout)
	case late:
		return fmt.Sprintf("timeout: health rpc did not complete within %s", timeout)
	}
	return `service unhealthy (responded with "NOT_SERVING")`
}

func resultOfExec(exec machine.ExecResult) probeResult {
	const longest = 10 << 10
	if exec.Err != nil {
		return probeResult{errored: true, text: exec.Err.Error()}
	}
	return probeResult{passed: exec.ExitCode == 0, text: exec.Output[:min(len(exec.Output), longest)]}
}

// LivenessAsksAsReadiness reports whether a container's two probes make the same request, and so fail together.
func LivenessAsksAsReadiness(spec *v1.Container) bool {
	return spec.LivenessProbe != nil && spec.ReadinessProbe != nil && requestOf(spec, spec.LivenessProbe) == requestOf(spec, spec.ReadinessProbe)
}

func requestOf(spec *v1.Container, probe *v1.Probe) machine.Request {
	switch {
	case probe.HTTPGet != nil:
		return getRequest(spec, probe.HTTPGet)
	case probe.TCPSocket != nil:
		return machine.Request{Port: portNumber(spec, probe.TCPSocket.Port)}
	case probe.GRPC != nil:
		return machine.Request{Port: probe.GRPC.Port, GRPC: true}
	}
	return machine.Request{Command: strings.Join(commandOf(spec, probe.Exec), " ")}
}

func getRequest(spec *v1.Container, get *v1.HTTPGetAction) machine.Request {
	return machine.Request{Port: portNumber(spec, get.Port), Path: "/" + strings.TrimPrefix(get.Path, "/")}
}

func urlOf(get *v1.HTTPGetAction, address string, request machine.Request) string {
	return fmt.Sprintf("%s://%s:%d%s", strings.ToLower(string(cmp.Or(get.Scheme, v1.URISchemeHTTP))), address, request.Port, request.Path)
}

// commandOf expands a probe's command, in which only the values that are written in the manifest count.
func commandOf(spec *v1.Container, exec *v1.ExecAction) []string {
	env := environment{values: map[string]string{}}
	for _, variable := range spec.Env {
		env.set(variable.Name, variable.Value)
	}
	return env.expandAll(exec.Command)
}

// portNumber is 0 for a name that the container does not declare.
func portNumber(spec *v1.Container, port intstr.IntOrString) int32 {
	for _, declared := range spec.Ports {
		if port.Type == intstr.String && declared.Name == port.StrVal {
			return declared.ContainerPort
		}
	}
	return port.IntVal
}
