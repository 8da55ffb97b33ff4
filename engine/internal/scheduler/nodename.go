package scheduler

import "github.com/kubestep/kubestep/engine/model"

// filterNodeName holds a Pod to the node that it names. Such a Pod is never queued, so here, as in Kubernetes, every node passes.
func filterNodeName(*cycle) *check {
	return &check{
		refuse:  func(*nodeInfo) *model.Refusal { return nil },
		explain: func(*nodeInfo) []finding { return []finding{note("rule.nodeName")} },
	}
}
