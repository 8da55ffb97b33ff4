package scheduler

import (
	"slices"
	"strconv"

	"github.com/kubestep/kubestep/engine/internal/api"
	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

// A gang is the Pods of one namespace with the same gangLabel. gangSizeLabel says how many must have a node before any is bound.
const (
	gangLabel     = "gang"
	gangSizeLabel = "gang-size"
	gangPatience  = 60 * model.Second
)

func sameGang(a, b *podInfo) bool {
	return a.pod.Namespace == b.pod.Namespace && a.pod.Labels[gangLabel] == b.pod.Labels[gangLabel]
}

func placedMembers(w *sim.World, p *podInfo) []*podInfo {
	return slices.DeleteFunc(placed.Values(w, p.pod.Namespace+"/"), func(other *podInfo) bool { return other.terminating || !sameGang(p, other) })
}

func waitsAtPermit(w *sim.World, p *podInfo) bool {
	return tickets.At(w, api.Key(p.pod)).state == model.AtPermit
}

// permit lets a reserved Pod go on to its binding, or holds it for the rest of its gang. It returns nil for a Pod without one.
func permit(w *sim.World, p *podInfo) *model.Gang {
	key, name := api.Key(p.pod), p.pod.Labels[gangLabel]
	size, _ := strconv.Atoi(p.pod.Labels[gangSizeLabel])
	if !Settings(w).Gang || name == "" || size < 1 {
		startBinding(w, key)
		return nil
	}
	members := placedMembers(w, p)
	setState(w, key, model.AtPermit)
	if len(members) < size {
		w.ArmShown(sim.Work{Actor: self, Key: key, Purpose: permitDue}, w.Now()+gangPatience, p.ref(), "permit")
		wakeParked(w, func(other parking) bool {
			return slices.Contains(other.refusedBy, gangPlugin) && sameGang(p, other.pod)
		})
	} else {
		for _, member := range members {
			if waitsAtPermit(w, member) {
				w.Cancel(sim.Work{Actor: self, Key: api.Key(member.pod), Purpose: permitDue})
				startBinding(w, api.Key(member.pod))
			}
		}
	}
	return &model.Gang{Name: name, Placed: len(members), Size: size}
}

// timeOut turns away a Pod that has waited too long, and with it all of its gang that wait.
func timeOut(w *sim.World, p *podInfo) {
	members := placedMembers(w, p)
	w.Tell(model.Major, p.ref(), "scheduler.gangTimedOut", "gang", p.pod.Labels[gangLabel], "placed", sim.Number(len(members)),
		"size", p.pod.Labels[gangSizeLabel], "patience", sim.Number(gangPatience))
	for _, member := range members {
		if waitsAtPermit(w, member) {
			w.Saw(member.ref())
			unreserve(w, member, "rejected due to timeout after waiting "+gangPatience.String()+" at plugin "+gangPlugin)
		}
	}
}

// unreserve gives up the room that was set aside for a Pod at Permit.
func unreserve(w *sim.World, p *podInfo, why string) {
	key := api.Key(p.pod)
	w.Cancel(sim.Work{Actor: self, Key: key, Purpose: permitDue})
	release(w, key)
	forgetVolumes(w, key)
	announce(w, news{oldPod: p})
	// The message counts one node, the reserved one, however many there are.
	reject(w, p, unavailable(1, map[string]int{why: 1}), "", []string{gangPlugin})
}
