package scheduler

import (
	"slices"

	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

// roll lists the nodes that exist, in the order of their names. Cycles share it.
type roll struct {
	names []string
	nodes []*nodeInfo
	// unrefused has a nil for each node. The cycles that refuse none share it too.
	unrefused []*model.Refusal
	// amended is the latest change that nodes does not show yet. Copying them for each would cost more than the cycle does.
	amended *amendment
}

type amendment struct {
	at, count int
	node      *nodeInfo
	earlier   *amendment
}

// rolls has one row.
var rolls = sim.NewTable[roll]()

func currentRoll(w *sim.World) roll {
	r := rolls.At(w, "")
	if r.amended != nil {
		r = r.upToDate()
		rolls.Set(w, "", r)
	}
	return r
}

func (r roll) upToDate() roll {
	if r.amended != nil {
		r.nodes = slices.Clip(slices.Clone(r.nodes))
		r.amended.apply(r.nodes)
		r.amended = nil
	}
	return r
}

func (a *amendment) apply(nodes []*nodeInfo) {
	if a.earlier != nil {
		a.earlier.apply(nodes)
	}
	nodes[a.at] = a.node
}

// enroll notes that a node has changed, come or gone.
func enroll(w *sim.World, name string, info *nodeInfo) {
	const mostAmendments = 64
	r := rolls.At(w, "")
	switch at, listed := slices.BinarySearch(r.names, name); {
	case listed && info.node != nil:
		if r.amended = (&amendment{at: at, node: info, earlier: r.amended}); r.amended.earlier != nil {
			r.amended.count = r.amended.earlier.count + 1
		}
		if r.amended.count == mostAmendments {
			r = r.upToDate()
		}
	case listed:
		r = rollOf(slices.Delete(slices.Clone(r.names), at, at+1), slices.Delete(slices.Clone(r.upToDate().nodes), at, at+1))
	case info.node != nil:
		r = rollOf(slices.Insert(slices.Clip(r.names), at, name), slices.Insert(slices.Clip(r.upToDate().nodes), at, info))
	}
	rolls.Set(w, "", r)
}

func rollOf(names []string, nodes []*nodeInfo) roll {
	return roll{names: slices.Clip(names), nodes: slices.Clip(nodes), unrefused: make([]*model.Refusal, len(nodes))}
}
