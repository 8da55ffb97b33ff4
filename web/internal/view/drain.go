package view

import (
	v1 "k8s.io/api/core/v1"

	"github.com/kubestep/kubestep/engine/model"
)

// Drain is the line on a node's card while it is being drained.
type Drain struct {
	Text   string
	Acting bool
	// GiveUp is the command that uncordons the node.
	GiveUp string
}

const (
	cordonPatch   = `{"spec":{"unschedulable":true}}`
	uncordonPatch = `{"spec":{"unschedulable":null}}`
)

func cordonCommand(node *v1.Node, patch string) string {
	return asJSON(model.Command{Target: model.RefOf(node).String(), Patch: []byte(patch)})
}

func (s *Scene) drain(node *v1.Node) *Drain {
	left, underWay := s.cluster.Draining(node.Name)
	if !underWay || !node.Spec.Unschedulable {
		return nil
	}
	return &Drain{
		Text: s.words.Say("drain.left", "count", number(left)), GiveUp: cordonCommand(node, uncordonPatch),
		Acting: s.isActing(model.Actor{Name: model.Drain}),
	}
}

// drainActions offers the plain drain even where it will refuse, since that is a lesson, and beside it one that will not.
func (s *Scene) drainActions(node *v1.Node) []Action {
	action := func(key, command string) Action {
		return Action{Label: s.words.Say(key), Tip: s.words.Say(key + ".tip"), Command: command}
	}
	actions := []Action{action("nodeForm.cordon", cordonCommand(node, cordonPatch))}
	if node.Spec.Unschedulable {
		actions[0] = action("nodeForm.uncordon", cordonCommand(node, uncordonPatch))
	}
	if s.drain(node) != nil {
		return actions
	}
	needed := s.cluster.DrainCommand(node.Name)
	actions = append(actions, action("drain.begin", asJSON(model.Command{Drain: needed.Drain})))
	if needed.Force || needed.DeleteEmptyDirData {
		actions = append(actions, action("drain.anyway", asJSON(needed)))
	}
	return actions
}

// nodeLine is kubectl's line for a drain, a cordon or an uncordon, or "" for any other command.
func nodeLine(node model.Ref, command model.Command) string {
	switch patch := asJSON(command.Patch); {
	case node.Kind != "Node":
		return ""
	case patch == cordonPatch:
		return "kubectl cordon " + node.Name
	case patch == uncordonPatch:
		return "kubectl uncordon " + node.Name
	case command.Drain == "":
		return ""
	}
	line := "kubectl drain " + node.Name + " --ignore-daemonsets"
	if command.Force {
		line += " --force"
	}
	if command.DeleteEmptyDirData {
		line += " --delete-emptydir-data"
	}
	return line
}
