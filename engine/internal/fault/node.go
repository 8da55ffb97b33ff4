package fault

import (
	"cmp"
	"fmt"
	"regexp"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/kubestep/kubestep/engine/internal/kubelet"
	"github.com/kubestep/kubestep/engine/internal/machine"
	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

func troubling(name string, trouble kubelet.Trouble) entry {
	inject := func(w *sim.World, t target) error {
		t.tell(w, name)
		kubelet.Break(w, t.Name, trouble)
		return nil
	}
	return entry{model.Fault{Name: name, Target: "Node"}, inject, func(w *sim.World, t target) { kubelet.Mend(w, t.Name, trouble) }}
}

// leaveParam is how much a fault that fills a machine leaves free.
const leaveParam = "leave"

var plainSize = regexp.MustCompile(`^\d{1,6}[KMG]i$`)

func filling(name string, what v1.ResourceName, usuallyLeft string) entry {
	inject := func(w *sim.World, t target) error {
		text := cmp.Or(t.params[leaveParam], usuallyLeft)
		if !plainSize.MatchString(text) {
			return fmt.Errorf("the parameter %s is %q, and must be a size such as 50Mi or 2Gi", leaveParam, text)
		}
		w.Tell(model.Major, t.Ref, "fault."+name, "name", t.Name, "left", text)
		left := resource.MustParse(text)
		kubelet.Fill(w, t.Name, what, left.Value())
		return nil
	}
	cure := func(w *sim.World, t target) { kubelet.Empty(w, t.Name, what) }
	return entry{model.Fault{Name: name, Target: "Node", Params: []string{leaveParam}}, inject, cure}
}

func loseSandbox(w *sim.World, t target) error {
	if !machine.SandboxOf(w, t.podKey()).Up {
		return fmt.Errorf("%s has no sandbox now, so it cannot lose one", t.Ref)
	}
	machine.LoseSandbox(w, t.pod().Spec.NodeName, t.podKey())
	return nil
}

func stopRegistry(w *sim.World, _ target) error {
	machine.SetRegistryDown(w, true)
	return nil
}

func startRegistry(w *sim.World, _ target) { machine.SetRegistryDown(w, false) }
