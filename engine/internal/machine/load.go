package machine

import (
	"cmp"
	"slices"

	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

// plainCost is the CPU time, in microseconds, of a request to a program that names none.
const plainCost = 200

// Server is the run of a container that has taken a request. The zero Server is nobody.
type Server struct{ id, run string }

// Fate is what has become of a server since it took a request.
type Fate struct {
	// Ended is set once its run is over, with when, why and how. Vanished is set if its machine went with it, in silence.
	Ended, Vanished bool
	At              model.Time
	Cause           sim.Cause
	Killed          bool
	Hangs           bool
}

// Fate looks the server up.
func (s Server) Fate(w *sim.World) Fate {
	c, found := containers.Get(w, s.id)
	switch {
	case !found || c.ID != s.run && c.Previous.ID != s.run:
		return Fate{Ended: true, At: w.Now()}
	case c.ID != s.run:
		c.Run = c.Previous
	case c.Running:
		return Fate{Hangs: c.hangs(w), Cause: c.causeOf(w, Hangs)}
	}
	return Fate{Ended: true, Vanished: c.Reason == "Unknown", At: c.FinishedAt, Cause: c.Ended, Killed: c.ExitCode == killedCode}
}

// AddDemand changes by so many millicores what a steady flow of requests asks of a server.
func (s Server) AddDemand(w *sim.World, millicores int64) {
	if c := containers.At(w, s.id); c.Running && c.ID == s.run && millicores != 0 {
		c.demand += millicores
		c.store(w)
	}
}

// Pace says how long the CPU work of one request of a flow takes, and how many in a thousand the server gets round to.
// cost is in microseconds.
func (s Server) Pace(w *sim.World, cost int64) (took model.Time, part int) {
	c := containers.At(w, s.id)
	capacity := c.capacity(w)
	alone := cost * core / min(capacity, core)
	return model.Time(alone * c.congestion(capacity) / 100 / 1000), int(min(1000*capacity/max(c.demand, 1), 1000))
}

// capacity is the most CPU that a container could get now.
func (c Container) capacity(w *sim.World) int64 { return max(c.share(w, hosts.At(w, c.host).cores), 1) }

// congestion is, in percent, how much longer work takes for the queue that flows make: as in a queue with
// random arrivals and equal jobs, up to ten times.
func (c Container) congestion(capacity int64) int64 {
	const worst = 1000
	if c.demand >= capacity {
		return worst
	}
	return min(100+50*c.demand/(capacity-c.demand), worst)
}

// Log has a server note one request of a flow, if it keeps such a log.
func (s Server) Log(w *sim.World, from Client, request Request, answer Answer) {
	c := containers.At(w, s.id)
	at := slices.IndexFunc(c.roles, func(r role) bool { return slices.Contains(r.ports, request.Port) })
	if c.ID == s.run && at >= 0 {
		(&system{w: w, Container: c}).logRequest(from, c.roles[at].site.log, request.Path, answer)
	}
}

func (s site) microseconds() int64 { return cmp.Or(int64(min(s.cost, model.Hour))*1000, plainCost) }
