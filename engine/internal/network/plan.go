package network

import (
	"cmp"
	"errors"
	"slices"

	"github.com/kubestep/kubestep/engine/internal/machine"
	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

// wireTime is what the network adds to every request.
const wireTime = model.Millisecond

// demand is the CPU that a flow asks of one server, in millicores.
type demand struct {
	server machine.Server
	cpu    int64
}

// replan finds out how the requests that are sent now will fare. It asks each server once, however many there are.
func (f *flow) replan(w *sim.World) {
	doors := f.doors(w)
	if f.KeepAlive {
		doors = f.keepConnections(w, doors)
	}
	var wanted []stream
	var demands []demand
	all, firstDoor := 0, 0
	for _, d := range doors {
		all += d.count
	}
	for _, d := range doors {
		l := lane{doors: all, firstDoor: firstDoor, ownDoors: d.count, backends: max(len(d.backends), 1), part: whole}
		if firstDoor += d.count; d.end != nil {
			wanted = append(wanted, f.streamOf(d, l, d.end, backend{}))
		}
		for i, b := range d.backends {
			l.backend = i
			answer := d.follow(w, d.client, b, d.request)
			wanted = append(wanted, f.streamOf(d, l, answer, b))
			// A few single requests are no steady load.
			if answer.Cost > 0 && f.order.count > f.rate {
				demands = append(demands, demand{answer.Server, l.share(int64(f.rate)*answer.Cost) / 1000})
			}
		}
	}
	f.ask(w, demands)
	for i := range len(wanted) {
		if shed, overloaded := wanted[i].pace(w); overloaded {
			wanted = append(wanted, shed)
		}
	}
	f.noteMending(w, wanted, doors)
	f.open(wanted)
}

// noteMending finds what ends a run of failures: their server is well again, or else the requests go elsewhere.
func (f *flow) noteMending(w *sim.World, wanted []stream, doors []door) {
	fails := func(s stream) bool { return s.result != model.Served }
	at := slices.IndexFunc(f.streams, func(s stream) bool { return s.end == endless && fails(s) })
	if at < 0 || len(doors) == 0 || slices.ContainsFunc(wanted, fails) {
		return
	}
	f.mended = doors[0].cause
	if same := slices.IndexFunc(wanted, func(s stream) bool { return s.pod == f.streams[at].pod }); same >= 0 {
		f.mended = wanted[same].server.Mending(w, w.Now()-tick)
	}
}

// ask replaces what the flow asks of servers.
func (f *flow) ask(w *sim.World, demands []demand) {
	if slices.Equal(f.demands, demands) {
		return
	}
	change := map[machine.Server]int64{}
	for _, d := range demands {
		change[d.server] += d.cpu
	}
	for _, d := range f.demands {
		change[d.server] -= d.cpu
	}
	for _, d := range slices.Concat(f.demands, demands) {
		d.server.AddDemand(w, change[d.server])
		delete(change, d.server)
	}
	f.demands = demands
}

func (f *flow) streamOf(d door, l lane, answer *reply, to backend) stream {
	s := stream{
		lane:   l,
		ending: ending{result: cmp.Or(answer.result, resultOf(answer.Answer)), status: answer.Status, took: answer.Took + wireTime, pod: to.pod, server: answer.Server},
		course: &course{
			why: answer.why, cause: answer.Cause, path: d.path, patience: f.patience, proxied: answer.Proxied,
			client: d.client, request: d.request, answer: answer.Answer,
		},
	}
	if to.ip != "" {
		s.path = append(slices.Clip(d.path), model.Hop{Role: "server", Object: to.pod, Address: to.address()})
		s.client.IP, s.request.Port = d.source.ip, to.port
	}
	if s.result == model.Served {
		s.took += f.duration
	}
	return s
}

func resultOf(answer machine.Answer) model.Result {
	switch {
	case errors.Is(answer.Err, machine.ErrDropped):
		return model.TimedOut
	case answer.Err != nil:
		return model.Refused
	case answer.Status >= 500:
		return model.ServerError
	case answer.Status >= 400:
		return model.ClientError
	}
	return model.Served
}

// pace adds the time that a server's CPU takes, and gives up where the client does. Of a server that has more
// than it can do, it returns the requests that it never gets round to.
func (s *stream) pace(w *sim.World) (shed stream, overloaded bool) {
	if s.answer.Cost > 0 {
		var work model.Time
		work, s.part = s.server.Pace(w, s.answer.Cost)
		s.took += work
	}
	if s.part < whole {
		shed, overloaded = *s, true
		shed.course = new(*s.course)
		shed.rest, shed.why = true, because("overloaded", "pod", s.pod.Name)
		shed.cause = s.server.Crowding(w)
		shed.timeOut()
	}
	if s.took > s.patience {
		if s.why.Key == "" {
			s.why = because("slow", "pod", s.pod.Name, "took", s.took.String(), "patience", s.patience.String())
			s.cause = s.server.Crowding(w)
		}
		s.timeOut()
	}
	return shed, overloaded
}

func (s *stream) timeOut() { s.result, s.status, s.took = model.TimedOut, 0, s.patience }
