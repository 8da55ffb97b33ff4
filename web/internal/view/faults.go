package view

import (
	"slices"

	"github.com/kubestep/kubestep/engine"
	"github.com/kubestep/kubestep/engine/model"
)

// Faults is the strip of what is broken.
type Faults struct {
	Active  []ActiveFault
	CureAll string
	Chaos   ChaosSwitch
}

// ActiveFault is something broken, with its cure.
type ActiveFault struct {
	Name    string
	Label   string
	Cure    string
	Command string
}

func (s *Scene) activeFault(fault model.ActiveFault) ActiveFault {
	return ActiveFault{
		Name: shortName(fault.Target.Name), Label: s.words.Say("break." + fault.Name + ".active"),
		Cure: s.words.Say("break." + fault.Name + ".cure"), Command: cureCommand(fault),
	}
}

// Faults lists what is broken.
func (s *Scene) Faults() Faults {
	faults := Faults{CureAll: asJSON(model.Command{Cure: model.CureAll}), Chaos: s.chaosSwitch()}
	for _, fault := range s.cluster.ActiveFaults() {
		if !s.concealed {
			faults.Active = append(faults.Active, s.activeFault(fault))
		}
	}
	return faults
}

// faultActions offers each fault of the catalogue that suits, or its cure where it is active.
func (s *Scene) faultActions(ref model.Ref) []Action {
	var actions []Action
	for _, fault := range engine.Faults() {
		key := "break." + fault.Name
		if at := slices.IndexFunc(s.faults[ref], func(f model.ActiveFault) bool { return f.Name == fault.Name }); at >= 0 {
			actions = append(actions, Action{Label: s.words.Say(key + ".cure"), Command: cureCommand(s.faults[ref][at]), Tone: Good, Fault: true})
		} else if fault.Target == ref.Kind {
			command := asJSON(model.Command{Fault: fault.Name, Target: ref.String()})
			actions = append(actions, Action{Label: s.words.Say(key), Tip: s.words.Say(key + ".tip"), Command: command, Tone: Bad, Fault: true})
		}
	}
	return actions
}

// offer shows the first few faults of the catalogue, and folds the others away. A cure always shows.
func (d *Details) offer(faults []Action, shown int) {
	for i, fault := range faults {
		if i < shown || fault.Tone == Good {
			d.Actions = append(d.Actions, fault)
		} else {
			d.MoreActions = append(d.MoreActions, fault)
		}
	}
}
