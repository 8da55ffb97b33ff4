package fault

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	v1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kubestep/kubestep/engine/internal/api"
	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

// target is what a fault acts on.
type target struct {
	model.Ref
	// object is the Pod or Node as it was when the fault began.
	object model.Object
	// actors are those that stop with a component, and nodes those of a zone.
	actors []*sim.Actor
	nodes  []string
	params map[string]string
}

type activeFault struct {
	model.ActiveFault
	entry  *entry
	target target
	cause  sim.Cause
}

var active = sim.NewTable[activeFault]()

func activeKey(ref model.Ref, name string) string { return ref.String() + " " + name }

// Active lists the lasting faults that have not been cured.
func Active(w *sim.World) []model.ActiveFault {
	var faults []model.ActiveFault
	for _, fault := range active.Scan(w, "") {
		faults = append(faults, fault.ActiveFault)
	}
	return faults
}

// Afflicts reports whether any lasting fault is on ref.
func Afflicts(w *sim.World, ref model.Ref) bool { return len(active.Keys(w, activeKey(ref, ""))) > 0 }

// Inject starts a fault. components are the actors that can be stopped.
func Inject(w *sim.World, command model.Command, components []*sim.Actor) error {
	e, ref, err := resolve(command.Fault, command.Target)
	if err != nil {
		return err
	}
	for _, param := range slices.Sorted(maps.Keys(command.Params)) {
		if !slices.Contains(e.Params, param) {
			return fmt.Errorf("the fault %s has no parameter %q", e.Name, param)
		}
	}
	t := target{Ref: ref, params: command.Params}
	if err := t.find(w, components); err != nil {
		return err
	}
	if active.Has(w, activeKey(ref, e.Name)) {
		return fmt.Errorf("%s already has the fault %s", ref, e.Name)
	}
	if e.cure != nil {
		active.Set(w, activeKey(ref, e.Name), activeFault{model.ActiveFault{Name: e.Name, Target: ref, Since: w.Now(), Nodes: t.nodes}, e, t, w.Cause()})
	}
	err = e.inject(w, t)
	t.tell(w, e.Name) // unless the fault has found words that fit better
	return err
}

func (t target) tell(w *sim.World, key string) {
	w.Tell(model.Major, t.Ref, "fault."+key, "name", t.Name)
}

// Cure ends one fault, or all of them.
func Cure(w *sim.World, command model.Command) error {
	if command.Cure == model.CureAll {
		if command.Target != "" {
			return fmt.Errorf("curing all faults takes no target; to cure only %s, name the fault", command.Target)
		}
		w.Tell(model.Major, model.Ref{}, "cure.all")
		for _, fault := range active.Values(w, "") {
			end(w, fault)
		}
		return nil
	}
	e, ref, err := resolve(command.Cure, command.Target)
	if err != nil {
		return err
	}
	fault, found := active.Get(w, activeKey(ref, e.Name))
	if !found {
		return fmt.Errorf("%s has no active fault %s", ref, e.Name)
	}
	key := "cure." + e.Name
	if ref.Kind == model.ComponentKind && ref.Name == model.APIServer {
		key += ".api"
	}
	w.Tell(model.Major, ref, key, "name", ref.Name)
	if e.Name == stop {
		// A stop has its consequences only now, when the component finds what has piled up.
		w.Blame(fault.cause)
	}
	end(w, fault)
	return nil
}

// Watch ends the faults of a Pod that is gone. A machine outlives its Node object, and so do its faults.
func Watch(w *sim.World, change model.Change) {
	if change.After == nil && change.Ref.Kind == "Pod" {
		for _, fault := range active.Values(w, activeKey(change.Ref, "")) {
			end(w, fault)
		}
	} else if change.Ref.Kind == "Pod" {
		endSpentHang(w, change.Ref)
	}
}

func end(w *sim.World, fault activeFault) {
	active.Delete(w, activeKey(fault.Target, fault.Name))
	fault.entry.cure(w, fault.target)
}

func resolve(name, targetText string) (*entry, model.Ref, error) {
	at := slices.IndexFunc(catalogue, func(e entry) bool { return e.Name == name })
	if at < 0 {
		var names []string
		for _, e := range catalogue {
			names = append(names, e.Name)
		}
		return nil, model.Ref{}, fmt.Errorf("there is no fault %q; the faults are %s", name, strings.Join(names, ", "))
	}
	e := &catalogue[at]
	if e.Target == model.Registry.Kind {
		if targetText != "" && targetText != model.Registry.String() {
			return nil, model.Ref{}, fmt.Errorf("the fault %s takes the target %s or none, not %s", name, model.Registry, targetText)
		}
		return e, model.Registry, nil
	}
	if zone, named := strings.CutPrefix(targetText, "zone/"); named && e.Target == model.ZoneKind {
		return e, model.Ref{Kind: model.ZoneKind, Name: zone}, nil
	}
	ref, err := api.ParseTarget(targetText)
	if err == nil && ref.Kind != e.Target {
		err = fmt.Errorf("the fault %s needs a target like %s/NAME, not %s", name, strings.ToLower(e.Target), ref)
	}
	return e, ref, err
}

func (t *target) find(w *sim.World, components []*sim.Actor) error {
	if t.Ref == model.Registry {
		return nil
	}
	if t.Kind == model.ZoneKind {
		return t.findZone(w)
	}
	if t.Kind != model.ComponentKind {
		var found bool
		if t.object, found = api.Find(w, t.Ref); !found {
			return apierrors.NewNotFound(schema.GroupResource{Resource: api.KindNamed(t.Kind).Resource().Plural}, t.Name)
		}
		return nil
	}
	if t.Name == model.APIServer {
		t.actors = append(slices.DeleteFunc(slices.Clone(components), outlivesAPI), &api.EventSweeper)
		return nil
	}
	names := []string{model.APIServer}
	for _, actor := range components {
		if names = append(names, actor.Name); actor.Name == t.Name {
			t.actors = []*sim.Actor{actor}
			return nil
		}
	}
	return fmt.Errorf("there is no component %q; the components are %s", t.Name, strings.Join(names, ", "))
}

func (t *target) findZone(w *sim.World) error {
	for name, node := range api.Nodes.All(w) {
		if zone, labelled := node.Labels[v1.LabelTopologyZone]; labelled && zone == t.Name {
			t.nodes = append(t.nodes, name)
			w.Saw(model.RefOf(node))
		}
	}
	if t.nodes == nil {
		return fmt.Errorf("no node has the label %s=%s", v1.LabelTopologyZone, t.Name)
	}
	return nil
}
