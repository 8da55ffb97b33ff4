package api

import (
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

var (
	// seats holds, by UID, the number of each version of a workload, and freeSeats those that were given back, lowest first.
	seats     = sim.NewTable[int]()
	freeSeats = sim.NewTable[int]()
)

// Seat is the lowest number that no other version of a workload had when this one came. It keeps it for life.
func Seat(w *sim.World, object metav1.Object) (int, bool) {
	return seats.Get(w, string(object.GetUID()))
}

func noteSeat(w *sim.World, change model.Change) {
	switch kind := change.Ref.Kind; {
	case kind != "ReplicaSet" && kind != "ControllerRevision" && kind != "CronJob" && kind != "Job":
	case change.After == nil:
		if seat, had := Seat(w, change.Before); had {
			seats.Delete(w, string(change.Before.GetUID()))
			freeSeats.Set(w, fmt.Sprintf("%09d", seat), seat)
		}
	// The runs of a CronJob are no versions of their own.
	case change.Before == nil && (kind != "Job" || metav1.GetControllerOfNoCopy(change.After) == nil):
		key, seat, found := freeSeats.First(w)
		if found {
			freeSeats.Delete(w, key)
		} else {
			seat = seats.Len(w)
		}
		seats.Set(w, string(change.After.GetUID()), seat)
	}
}
