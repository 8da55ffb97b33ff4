package engine

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	v1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/kubestep/kubestep/engine/internal/api"
	"github.com/kubestep/kubestep/engine/internal/machine"
	"github.com/kubestep/kubestep/engine/internal/network"
	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

// equip gives the containers their network, and the registry a scenario's own images.
func equip(w *sim.World, images []model.Image) error {
	machine.Connect(w, network.Cluster{})
	for _, image := range images {
		if err := machine.DefineImage(w, image); err != nil {
			return fmt.Errorf("image %q: %w", image.Name, err)
		}
	}
	return nil
}

// Log returns the lines after number after of a container's latest run, or of the one before it,
// and whether the machine has had such a run.
func (c *Cluster) Log(pod *v1.Pod, container string, previous bool, after int) (model.Log, bool) {
	run, found := machine.ContainerOf(c.world, machine.PodKey(pod.Spec.NodeName, pod.UID), container)
	if !found || previous && run.Restarts == 0 {
		return model.Log{}, false
	}
	return machine.LogOf(c.world, run, previous, after), true
}

// Session says how an exec or an attachment stands, and whether it is known. Only the latest that have ended are kept.
func (c *Cluster) Session(name string) (model.Session, bool) { return machine.SessionOf(c.world, name) }

func (e execution) exec(target string, exec model.Exec) (model.Outcome, error) {
	ref, _, err := objectTarget(target)
	if err != nil {
		return model.Outcome{}, err
	}
	run, err := e.reachableContainer(ref, exec.Container)
	if err != nil {
		return model.Outcome{}, err
	}
	if len(exec.Command) == 0 {
		e.tell(ref, "attach", "container", run.Name)
	} else {
		e.tell(ref, "exec", "container", run.Name, "command", excerpt(strings.Join(exec.Command, " ")))
	}
	name, err := machine.OpenSession(e.w, run, exec)
	return model.Outcome{Subject: ref, Session: name}, err
}

func (e execution) reachableContainer(ref model.Ref, name string) (machine.Container, error) {
	if ref.Kind != "Pod" {
		return machine.Container{}, fmt.Errorf("an exec needs a target like pod/NAME, not %s", ref)
	}
	object, found := api.Find(e.w, ref)
	if !found {
		return machine.Container{}, apierrors.NewNotFound(v1.Resource("pods"), ref.Name)
	}
	pod := object.(*v1.Pod)
	name = cmp.Or(name, pod.Spec.Containers[0].Name)
	run, _ := machine.ContainerOf(e.w, machine.PodKey(pod.Spec.NodeName, pod.UID), name)
	switch unreachable := e.dial(pod.Spec.NodeName); {
	case !slices.ContainsFunc(slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers), func(c v1.Container) bool { return c.Name == name }):
		return run, apierrors.NewBadRequest(fmt.Sprintf("container %s is not valid for pod %s", name, pod.Name))
	case pod.Spec.NodeName == "":
		return run, apierrors.NewBadRequest(fmt.Sprintf("pod %s does not have a host assigned", pod.Name))
	case unreachable != nil:
		return run, unreachable
	case !run.Running:
		return run, fmt.Errorf("unable to upgrade connection: container not found (%q)", name)
	}
	return run, nil
}

// dial is the API server's attempt to reach a kubelet.
func (e execution) dial(node string) error {
	if failure := machine.Facts(e.w, node).DialFailure(); failure != "" {
		return fmt.Errorf("error dialing backend: dial tcp %s:10250: %s", machine.HostNamed(e.w, node).IP(), failure)
	}
	return nil
}

func (e execution) input(input model.Input) (model.Outcome, error) {
	pod, container, err := machine.SessionPlace(e.w, input.Session)
	if err != nil {
		return model.Outcome{}, err
	}
	if current := api.Pods.Get(e.w, api.KeyOf(pod)); current != nil && !input.Leave {
		if err := e.dial(current.Spec.NodeName); err != nil {
			return model.Outcome{}, err
		}
	}
	switch line := strings.TrimSpace(input.Text); {
	case input.Leave:
		e.tell(pod, "leave", "container", container)
	case input.Interrupt:
		e.tell(pod, "interrupt", "container", container)
	case line != "":
		e.tell(pod, "input", "container", container, "text", excerpt(line))
	case input.End:
		e.tell(pod, "endInput", "container", container)
	default:
		e.tell(pod, "enter", "container", container)
	}
	return model.Outcome{Subject: pod, Session: input.Session}, machine.GiveInput(e.w, input)
}

// excerpt fits a command into a sentence.
func excerpt(text string) string {
	const most = 60
	letters := []rune(strings.Join(strings.Fields(text), " "))
	if len(letters) > most {
		return string(letters[:most]) + "…"
	}
	return string(letters)
}
