package replicaset

import (
	v1 "k8s.io/api/core/v1"

	"github.com/kubestep/kubestep/engine/internal/api"
	"github.com/kubestep/kubestep/engine/internal/controller/ownership"
	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

// The controller's client makes 20 requests a second, after a burst of 30. Nothing else slows
// a set whose Pods fail as fast as it makes them, so the limit is kept for their replacements.
const (
	requestInterval = 50 * model.Millisecond
	requestBurst    = 30

	turnDue = "turn"
)

var (
	// replacing holds the sets that have yet to make up for a failed Pod.
	replacing = sim.NewTable[struct{}]()
	// lastTurn holds, under "", the time of the latest request that any set has been promised.
	lastTurn = sim.NewTable[model.Time]()
)

func noteFailure(w *sim.World, before, after *v1.Pod) {
	if before == nil || after == nil || !api.IsActive(before) || !api.IsTerminal(after) {
		return
	}
	if key := ownership.ControllerKey(after, kind); api.ReplicaSets.Get(w, key) != nil {
		replacing.Set(w, key, struct{}{})
	}
}

// allowance is how many of its missing Pods a set may create now. If that is not all, the set queues for its next turn.
func allowance(w *sim.World, work sim.Work, missing int) (allowed int) {
	turn := sim.Work{Actor: self, Key: work.Key, Purpose: turnDue}
	switch {
	case !replacing.Has(w, work.Key):
		return missing
	case w.Armed(turn) != nil:
		return 0
	case work == turn:
		allowed = 1
	}
	for ; allowed < missing; allowed++ {
		due := max(lastTurn.At(w, ""), w.Now()-requestBurst*requestInterval) + requestInterval
		if lastTurn.Set(w, "", due); due > w.Now() {
			w.Arm(turn, due)
			return allowed
		}
	}
	replacing.Delete(w, work.Key)
	return allowed
}
