package network

import (
	"slices"

	"github.com/kubestep/kubestep/engine/internal/machine"
	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

// poolSize is how many connections the clients of a flow keep alive.
const poolSize = 12

// kept is a connection that outlives its request. No routing table is asked again until it breaks.
type kept struct {
	door
	server machine.Server
	// silentSince is when it last got no answer at all, or 0.
	silentSince model.Time
}

// keepConnections returns a door for each connection of the pool. One that has been closed is made anew, through the given doors.
func (f *flow) keepConnections(w *sim.World, fresh []door) []door {
	pool, doors := make([]kept, poolSize), make([]door, poolSize)
	copy(pool, f.pool)
	for i := range pool {
		if !pool[i].holds(w, f.patience) {
			pool[i] = connect(w, fresh, i)
		}
		doors[i] = pool[i].door
	}
	f.pool = pool
	return doors
}

// holds reports whether a connection is still in use. A server that stops listening closes it, but silence goes unnoticed
// until a request has timed out.
func (k *kept) holds(w *sim.World, patience model.Time) bool {
	if k.server == (machine.Server{}) {
		return false
	}
	answer := k.follow(w, k.client, k.backends[0], k.request)
	if answer.Took < kernelPatience {
		k.silentSince = 0
		return answer.Server == k.server
	}
	if k.silentSince == 0 {
		k.silentSince = w.Now()
	}
	return w.Now()-k.silentSince < patience
}

func connect(w *sim.World, doors []door, number int) kept {
	k := kept{door: doors[number%len(doors)]}
	if k.count = 1; k.end != nil {
		return k
	}
	// The pool's first connections are spread evenly, as requests are.
	at := (number/len(doors) + int(w.Now()/tick)) % len(k.backends)
	k.backends = k.backends[at : at+1]
	if k.server = k.follow(w, k.client, k.backends[0], k.request).Server; k.server != (machine.Server{}) {
		k.path = []model.Hop{k.path[0], {Role: "connection"}}
	}
	return k
}

// poolIsBroken reports whether some connection has yet to be made, or is about to time out.
func (f *flow) poolIsBroken() bool {
	return slices.ContainsFunc(f.pool, func(k kept) bool { return k.end == nil && k.server == machine.Server{} || k.silentSince != 0 })
}
