package fault

import (
	"fmt"
	"slices"

	v1 "k8s.io/api/core/v1"

	"github.com/kubestep/kubestep/engine/internal/api"
	"github.com/kubestep/kubestep/engine/internal/kubelet"
	"github.com/kubestep/kubestep/engine/internal/machine"
	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

const (
	crashCode = 1
	hanging   = "hang"
)

func (t target) pod() *v1.Pod { return t.object.(*v1.Pod) }

func (t target) podKey() string { return machine.PodKey(t.pod().Spec.NodeName, t.pod().UID) }

// container is the one that the parameter names, or else the first that suits, or else the first.
func (t target) container(suits func(v1.Container) bool) (string, error) {
	spec := t.pod().Spec
	if spec.NodeName == "" {
		return "", fmt.Errorf("%s is not on a node yet, so nothing runs that could break", t.Ref)
	}
	if api.IsTerminal(t.pod()) {
		return "", fmt.Errorf("%s has finished, so nothing will run that could break", t.Ref)
	}
	name, given := t.params[containerParam]
	if !given {
		return spec.Containers[max(slices.IndexFunc(spec.Containers, suits), 0)].Name, nil
	}
	if !slices.ContainsFunc(slices.Concat(spec.InitContainers, spec.Containers), func(c v1.Container) bool { return c.Name == name }) {
		return "", fmt.Errorf("%s has no container %q", t.Ref, name)
	}
	return name, nil
}

func (t target) runningContainer(w *sim.World) (machine.Container, error) {
	name, err := t.container(func(c v1.Container) bool {
		run, _ := machine.ContainerOf(w, t.podKey(), c.Name)
		return run.Running
	})
	run, _ := machine.ContainerOf(w, t.podKey(), name)
	run.Name = name
	return run, err
}

func crash(w *sim.World, t target) error {
	run, err := t.runningContainer(w)
	if err == nil && !run.Running {
		err = fmt.Errorf("the container %q of %s is not running, so it cannot crash", run.Name, t.Ref)
	}
	machine.Exit(w, run, crashCode)
	return err
}

func crashLoop(w *sim.World, t target) error {
	run, err := t.runningContainer(w)
	if !run.Running {
		t.tell(w, "crash-loop.idle")
	}
	machine.Afflict(w, t.podKey(), run.Name, machine.CrashesAlways)
	machine.Exit(w, run, crashCode)
	return err
}

func failReadiness(w *sim.World, t target) error {
	name, err := t.container(func(c v1.Container) bool { return c.ReadinessProbe != nil })
	fatal := func(c v1.Container) bool { return c.Name == name && kubelet.LivenessAsksAsReadiness(&c) }
	if run, _ := machine.ContainerOf(w, t.podKey(), name); !run.Running {
		t.tell(w, "fail-readiness.idle")
	} else if spec := t.pod().Spec; slices.ContainsFunc(slices.Concat(spec.InitContainers, spec.Containers), fatal) {
		t.tell(w, "fail-readiness.fatal")
	}
	machine.Afflict(w, t.podKey(), name, machine.FailsReadiness)
	return err
}

func hang(w *sim.World, t target) error {
	run, err := t.runningContainer(w)
	if err == nil && !run.Running {
		err = fmt.Errorf("the container %q of %s is not running, so it cannot hang", run.Name, t.Ref)
	}
	machine.Afflict(w, t.podKey(), run.Name, machine.Hangs)
	return err
}

// endSpentHang ends a Pod's hang once the process that hung is gone.
func endSpentHang(w *sim.World, pod model.Ref) {
	if fault, found := active.Get(w, activeKey(pod, hanging)); found && !machine.StillHangs(w, fault.target.podKey()) {
		end(w, fault)
	}
}

// afflicting is a fault that is no more than an affliction of a container.
func afflicting(name string, affliction machine.Affliction) entry {
	inject := func(w *sim.World, t target) error {
		run, err := t.runningContainer(w)
		machine.Afflict(w, t.podKey(), run.Name, affliction)
		return err
	}
	return entry{model.Fault{Name: name, Target: "Pod", Params: []string{containerParam}}, inject, relieve(affliction)}
}

func relieve(affliction machine.Affliction) func(*sim.World, target) {
	return func(w *sim.World, t target) { machine.Relieve(w, t.podKey(), affliction) }
}
