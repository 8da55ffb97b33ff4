package view

import (
	"slices"

	"github.com/kubestep/kubestep/engine/model"
)

// While a challenge is unsolved, the page shows what kubectl and the clients could, and no more. This file takes the rest away.

// conceal forgets the faults, the machines' own truth and the reasons.
func (s *Scene) conceal() {
	own := s.step != nil && s.step.Command != nil && s.step.Command.Fault == "" && (len(s.Scenario.Progress) == 0 || s.Scenario.Progress[0].Began.Before(s.step.At))
	if !own {
		s.step = nil
		clear(s.attention)
	}
	clear(s.faults)
	clear(s.strays)
	clear(s.unreported)
	clear(s.queued)
	for ref := range s.waits {
		if ref.Kind == "Node" {
			delete(s.waits, ref)
		}
	}
	for i := range s.flows {
		flow := &s.flows[i]
		flow.Pods, flow.Failures = slices.Clone(flow.Pods), slices.Clone(flow.Failures)
		for j, part := range flow.Pods {
			flow.Pods[j] = model.FlowPod{Pod: part.Pod, Share: part.Share}
		}
		for j, f := range flow.Failures {
			flow.Failures[j] = model.Failure{From: f.From, To: f.To, Count: f.Count, Result: f.Result, Status: f.Status, Why: model.Reason{Key: "request.concealed"}}
		}
	}
}

// machine is what the page may know of a node's machine.
func (s *Scene) machine(node string) model.Machine {
	machine := s.cluster.Machine(node)
	if s.concealed {
		machine.Powered, machine.KubeletUp, machine.CutOff, machine.InTouch = true, true, false, true
	}
	return machine
}

// concealDetails leaves the facts, logs, events and YAML, and the buttons that kubectl has too.
func concealDetails(d Details) Details {
	isFault := func(action Action) bool { return action.Fault }
	d.Actions, d.MoreActions = slices.DeleteFunc(d.Actions, isFault), nil
	d.Alerts, d.Diagnosis, d.Pending, d.Table, d.Track, d.Inside, d.ActionsNote = nil, nil, nil, nil, nil, nil, ""
	d.Questions, d.Farewells, d.Loop, d.Switches, d.Chaos, d.Writers, d.Arithmetic = nil, nil, nil, nil, nil, nil, nil
	if d.Life = ""; d.Manifest != nil {
		d.Manifest.Changed = ""
		for _, part := range d.Manifest.Parts {
			for i := range part.Runs {
				part.Runs[i].Changed = false
			}
		}
	}
	return d
}

// Conceals reports whether a panel of that name would give the challenge away.
func (s *Scene) Conceals(panel string) bool {
	return s.concealed && !slices.Contains([]string{"events", "selector", "selects", "charts", "breakpoints"}, panel)
}
