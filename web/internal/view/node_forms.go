package view

import (
	"maps"
	"slices"

	v1 "k8s.io/api/core/v1"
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

func (s *Scene) nodeForms(node *v1.Node) *NodeForms {
	forms := &NodeForms{Zone: node.Labels[v1.LabelTopologyZone], PresentTaints: asJSON(append([]v1.Taint{}, node.Spec.Taints...))}
	if size := node.Status.Allocatable; size != nil {
		forms.CPU, forms.Memory, forms.Pods = size.Cpu().String(), size.Memory().String(), size.Pods().String()
	}
	for _, key := range slices.Sorted(maps.Keys(node.Labels)) {
		if key != v1.LabelTopologyZone {
			remove := unlabelCommand(node, key)
			forms.Labels = append(forms.Labels, Action{Label: key + "=" + node.Labels[key], Tip: s.words.Say("nodeForm.unlabel"), Command: remove})
		}
	}
	for i, taint := range node.Spec.Taints {
		remove := patchCommand(node, tree{"spec": tree{"taints": slices.Delete(slices.Clone(node.Spec.Taints), i, i+1)}})
		forms.Taints = append(forms.Taints, Action{Label: taint.ToString(), Tip: s.words.Say("nodeForm.untaint"), Command: remove, Tone: Bad})
	}
	return forms
}

// addNodeCommand applies a Node of the usual size under the first name that no machine has, in the next of three zones.
func (s *Scene) addNodeCommand() string {
	name, nth := s.freeNodeName("node-", len(s.cluster.List("Node", ""))+1)
	return applyNode(name, tree{v1.LabelTopologyZone: "zone-" + string(rune('a'+(nth-1)%3))}, nil)
}

// addControlPlaneCommand applies a Node with the label and the taint that kubeadm gives those of the control plane.
func (s *Scene) addControlPlaneCommand() string {
	const role = "node-role.kubernetes.io/control-plane"
	name, _ := s.freeNodeName("control-plane-", 1)
	return applyNode(name, tree{role: ""}, []v1.Taint{{Key: role, Effect: v1.TaintEffectNoSchedule}})
}

func (s *Scene) freeNodeName(prefix string, from int) (string, int) {
	for i := from; ; i++ {
		ref := nodeRef(prefix + number(i))
		if _, taken := s.cluster.Get(ref); !taken && !s.cluster.Machine(ref.Name).Powered && s.faults[ref] == nil {
			return ref.Name, i
		}
	}
}

func applyNode(name string, labels tree, taints []v1.Taint) string {
	node := tree{"apiVersion": "v1", "kind": "Node", "metadata": tree{"name": name, "labels": labels}, "spec": v1.NodeSpec{Taints: taints}}
	return applyCommand(node)
}
