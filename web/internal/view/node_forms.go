package view

import (
	"encoding/json"
	"maps"
	"slices"

	v1 "k8s.io/api/core/v1"

	"github.com/kubestep/kubestep/engine/model"
)

// NodeForms change a node's size, zone, labels and taints.
type NodeForms struct {
	CPU, Memory, Pods string
	Zone              string
	// Labels and Taints each have the command that removes them.
	Labels, Taints []Action
	// PresentTaints is JSON for the form to add to, as a patch replaces the whole list.
	PresentTaints string
}

type tree = map[string]any

func patchCommand(object model.Object, patch tree) string {
	return asJSON(model.Command{Target: model.RefOf(object).String(), Patch: json.RawMessage(asJSON(patch))})
}

func (s *Scene) nodeForms(node *v1.Node) *NodeForms {
	forms := &NodeForms{Zone: node.Labels[v1.LabelTopologyZone], PresentTaints: asJSON(append([]v1.Taint{}, node.Spec.Taints...))}
	if size := node.Status.Allocatable; size != nil {
		forms.CPU, forms.Memory, forms.Pods = size.Cpu().String(), size.Memory().String(), size.Pods().String()
	}
	for _, key := range slices.Sorted(maps.Keys(node.Labels)) {
		if key != v1.LabelTopologyZone {
			remove := patchCommand(node, tree{"metadata": tree{"labels": tree{key: nil}}})
			forms.Labels = append(forms.Labels, Action{Label: key + "=" + node.Labels[key], Tip: s.words.Say("nodeForm.unlabel"), Command: remove})
		}
	}
	for i, taint := range node.Spec.Taints {
		remove := patchCommand(node, tree{"spec": tree{"taints": slices.Delete(slices.Clone(node.Spec.Taints), i, i+1)}})
		forms.Taints = append(forms.Taints, Action{Label: taint.ToString(), Tip: s.words.Say("nodeForm.untaint"), Command: remove, Tone: Bad})
	}
	return forms
}

func (s *Scene) cordonAction(node *v1.Node) Action {
	key, value := "nodeForm.cordon", any(true)
	if node.Spec.Unschedulable {
		key, value = "nodeForm.uncordon", nil
	}
	return Action{Label: s.words.Say(key), Tip: s.words.Say(key + ".tip"), Command: patchCommand(node, tree{"spec": tree{"unschedulable": value}})}
}

// addNodeCommand applies a Node of the usual size under the first name that no machine has, in the next of three zones.
func (s *Scene) addNodeCommand() string {
	for i := len(s.cluster.List("Node", "")); ; i++ {
		ref := nodeRef("node-" + number(i+1))
		if _, taken := s.cluster.Get(ref); !taken && !s.cluster.Machine(ref.Name).Powered && s.faults[ref] == nil {
			metadata := tree{"name": ref.Name, "labels": tree{v1.LabelTopologyZone: "zone-" + string(rune('a'+i%3))}}
			return asJSON(model.Command{Apply: []json.RawMessage{json.RawMessage(asJSON(tree{"apiVersion": "v1", "kind": "Node", "metadata": metadata}))}})
		}
	}
}
