package engine

import (
	"fmt"

	"github.com/kubestep/kubestep/engine/internal/drain"
	"github.com/kubestep/kubestep/engine/model"
)

// Draining counts the Pods that a node's drain still waits for, and reports whether one is under way.
func (c *Cluster) Draining(node string) (left int, underWay bool) { return drain.Left(c.world, node) }

// DrainCommand is the drain of a node with the flags that its Pods call for.
func (c *Cluster) DrainCommand(node string) model.Command {
	needed := drain.Needed(c.world, node)
	return model.Command{Drain: "node/" + node, Force: needed.Force, DeleteEmptyDirData: needed.DeleteEmptyDirData}
}

func (e execution) drain(command model.Command) (model.Outcome, error) {
	ref, _, err := objectTarget(command.Drain)
	if err != nil {
		return model.Outcome{}, err
	}
	if ref.Kind != "Node" {
		return model.Outcome{}, fmt.Errorf("only a node can be drained, and %s is not one", ref)
	}
	err = drain.Begin(e.w, ref.Name, drain.Options{Force: command.Force, DeleteEmptyDirData: command.DeleteEmptyDirData})
	line := ref.String() + " cordoned"
	if len(e.step.Changes) == 0 {
		line = ref.String() + " already cordoned"
	}
	return model.Outcome{Subject: ref, Lines: []string{line}}, err
}
