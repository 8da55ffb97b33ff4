package autoscaler

import (
	"slices"

	"github.com/kubestep/kubestep/engine/internal/controller/workload"
	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

// writers is who has set a workload's replicas. The controller decides nothing by it; it is there to be shown.
type writers struct {
	writes []model.ReplicaWrite
	cause  sim.Cause
}

var writersByTarget = sim.NewTable[writers]()

// Writes lists the latest few changes to a workload's replicas, the oldest first.
func Writes(w *sim.World, ref model.Ref) []model.ReplicaWrite {
	return writersByTarget.At(w, ref.String()).writes
}

func noteWrite(w *sim.World, change model.Change) {
	const most = 5
	before, existed := workload.Replicas(change.Before)
	after, exists := workload.Replicas(change.After)
	switch {
	case exists && (!existed || before != after):
		earlier := Writes(w, change.Ref)
		earlier = slices.Clip(earlier[max(len(earlier)-most+1, 0):])
		writersByTarget.Set(w, change.Ref.String(), writers{append(earlier, model.ReplicaWrite{At: w.Now(), By: w.Acting(), Replicas: after}), w.Cause()})
	case existed && !exists:
		writersByTarget.Delete(w, change.Ref.String())
	}
}
