package chaos

import (
	"cmp"
	"slices"

	v1 "k8s.io/api/core/v1"

	"github.com/kubestep/kubestep/engine/internal/api"
	"github.com/kubestep/kubestep/engine/internal/fault"
	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

// pick finds a fault and a target that can take it. Each candidate draws a lot by its own name,
// so that one more Pod or one more fault in the catalogue seldom changes the pick.
func (s state) pick(w *sim.World, components []*sim.Actor) (model.Fault, model.Ref, bool) {
	const triesEach = 3
	lot := func(name string) uint64 { return w.Choose("chaos", s.seed, sim.Number(s.round), name) }
	for _, f := range slices.SortedFunc(slices.Values(s.faults), func(a, b model.Fault) int { return cmp.Compare(lot(a.Name), lot(b.Name)) }) {
		targets := targetsOf(w, f.Target, components)
		slices.SortFunc(targets, func(a, b model.Ref) int { return cmp.Compare(lot(a.String()), lot(b.String())) })
		for _, target := range targets[:min(len(targets), triesEach)] {
			// A fault that is refused leaves its world half changed.
			trial := w.Copy()
			trial.BeginCommand()
			if fault.Inject(trial, model.Command{Fault: f.Name, Target: target.String()}, components) == nil {
				return f, target, true
			}
		}
	}
	return model.Fault{}, model.Ref{}, false
}

// targetsOf lists the things of a kind that have no fault yet. Of Pods it takes only those that run.
func targetsOf(w *sim.World, kind string, components []*sim.Actor) []model.Ref {
	var targets []model.Ref
	switch stored := api.KindNamed(kind); {
	case kind == model.Registry.Kind:
		targets = append(targets, model.Registry)
	case kind == model.ComponentKind:
		for _, component := range components {
			targets = append(targets, model.Ref{Kind: kind, Name: component.Name})
		}
	case kind == model.ZoneKind:
		for _, node := range api.Nodes.All(w) {
			if zone := (model.Ref{Kind: kind, Name: node.Labels[v1.LabelTopologyZone]}); zone.Name != "" && !slices.Contains(targets, zone) {
				targets = append(targets, zone)
			}
		}
	case stored != nil:
		for _, object := range stored.Objects(w, "") {
			if pod, isPod := object.(*v1.Pod); !isPod || pod.Status.Phase == v1.PodRunning && pod.DeletionTimestamp == nil {
				targets = append(targets, model.RefOf(object))
			}
		}
	}
	return slices.DeleteFunc(targets, func(target model.Ref) bool { return fault.Afflicts(w, target) })
}
