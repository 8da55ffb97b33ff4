package network

import (
	"slices"

	"github.com/kubestep/kubestep/engine/internal/machine"
	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

// Purposes of a flow's timers. The second only shows when the last request will have ended.
const (
	ticking   = "tick"
	finishing = "finish"
)

// flow is the traffic to one target.
type flow struct {
	*order
	stopped bool
	// sent counts the requests of the order, and counted is up to when results are in ended.
	sent    int
	counted model.Time
	ended   model.Tally
	latency model.Time
	sample  sample

	// streams holds those that take new requests, and those that still have some under way.
	streams []stream
	// stirred is what the world said when the streams were last checked.
	stirred int
	demands []demand
	pool    []kept

	failures []model.Failure
	// failed counts the failures since all was last well, and failedAt is the time of the latest.
	failed   int
	failedAt model.Time
	// mended is what has ended them.
	mended sim.Cause
}

var (
	// Clients send the requests of flows.
	Clients = sim.Actor{Name: model.Clients, Act: act}

	flows = sim.NewTable[flow]()
)

func (f flow) sending() bool { return f.order != nil && !f.stopped }

func (f *flow) work(purpose string) sim.Work {
	return sim.Work{Actor: model.Actor{Name: model.Clients}, Key: f.target.String(), Purpose: purpose}
}

func act(w *sim.World, work sim.Work) {
	if work.Purpose != ticking {
		return
	}
	f := flows.At(w, work.Key)
	if f.stirred != w.Stirred() {
		f.cut(w)
		f.count(w)
		if f.sending() {
			f.replan(w)
		}
		if f.stirred = w.Stirred(); f.poolIsBroken() {
			f.stirred = -1
		}
	} else {
		f.count(w)
	}
	if f.sending() {
		f.send(w)
	}
	if f.sending() || len(f.streams) > 0 {
		f.tellRecovery(w)
		w.Arm(work, w.Now()+tick)
	} else {
		f.finish(w)
	}
	flows.Set(w, work.Key, f)
}

// send only has to move the count on. A server logs each request of a slow flow, and one a second of a fast one.
func (f *flow) send(w *sim.World) {
	before := f.sent
	f.sent = f.sentBy(w.Now())
	if f.sent > before && (f.rate <= ticksInSecond || w.Now()%model.Second == 0) {
		number := before + int(w.Now()/model.Second)%(f.sent-before)
		for i := range f.streams {
			if s := &f.streams[i]; s.end == endless && s.answer.Took < machine.Never && s.upTo(number+1) > s.upTo(number) {
				s.answer.Server.Log(w, s.client, s.request, s.answer)
			}
		}
	}
	if f.sent == f.order.count {
		f.stop(w)
	}
}

// stop has the clients send no more.
func (f *flow) stop(w *sim.World) {
	f.stopped = true
	f.open(nil)
	f.ask(w, nil)
	var last model.Time
	for i := range f.streams {
		last = max(last, f.streams[i].lastEnd(w.Now()))
	}
	if last > w.Now() {
		w.ArmShown(f.work(finishing), last, f.target, "request")
	}
}

// open closes the streams that are not among the wanted, and opens the wanted that are new.
func (f *flow) open(wanted []stream) {
	type identity struct {
		lane
		ending
		why string
	}
	isWanted, isOpen := map[identity]bool{}, map[identity]bool{}
	for _, s := range wanted {
		isWanted[identity{s.lane, s.ending, s.why.Key}] = true
	}
	streams := slices.Clone(f.streams)
	for i := range streams {
		s := &streams[i]
		if id := (identity{s.lane, s.ending, s.why.Key}); s.end == endless && isWanted[id] {
			isOpen[id] = true
		} else if s.end == endless {
			s.end = f.sent
		}
	}
	for _, s := range wanted {
		if !isOpen[identity{s.lane, s.ending, s.why.Key}] {
			s.schedule, s.first, s.end = f.schedule, f.sent, endless
			streams = append(streams, s)
		}
	}
	f.streams = streams
}

// cut ends, in their way, the requests whose servers have died or hung since they took them.
func (f *flow) cut(w *sim.World) {
	for i, s := range f.streams {
		if s.server == (machine.Server{}) {
			continue
		}
		fate := s.server.Fate(w)
		if !fate.Ended && (!fate.Hangs || s.result == model.TimedOut) {
			continue
		}
		// Those that had their answer in time stay. The others go on as a stream of their own.
		lost, sent := s, min(s.end, s.sentBy(f.counted))
		s.end = min(max(s.sentBy(max(fate.At, f.counted)-s.took), s.first), sent)
		s.server = machine.Server{}
		f.streams = slices.Clone(f.streams)
		f.streams[i] = s
		if lost.first, lost.end = s.end, sent; lost.upTo(sent) == 0 {
			continue
		}
		if lost.meet(fate); lost.result == model.TimedOut {
			f.streams = append(f.streams, lost)
		} else {
			f.record(w, &lost, lost.upTo(sent))
			f.credit(w, &lost)
		}
	}
}

// meet has a stream's requests end as their server's fate decides.
func (s *stream) meet(fate machine.Fate) {
	changed, pod := *s.course, s.pod.Name
	s.course, changed.cause = &changed, fate.Cause
	s.timeOut()
	switch {
	case fate.Hangs:
		s.why = because("hangs", "pod", pod)
		return
	case fate.Vanished:
		s.why = because("vanished", "pod", pod)
	case fate.Killed:
		s.result, s.why = model.Reset, because("killed", "pod", pod)
	default:
		s.result, s.why = model.Reset, because("exited", "pod", pod)
	}
	if s.server = (machine.Server{}); s.result == model.Reset && s.proxied {
		s.result, s.status = model.ServerError, machine.StatusBadGateway
	}
}

// count records what has ended since the last tick, and retires the streams that are done.
func (f *flow) count(w *sim.World) {
	now, retires := w.Now(), false
	isDone := func(s stream) bool { return s.end != endless && s.endedBy(now) == s.upTo(s.end) }
	for i := range f.streams {
		s := &f.streams[i]
		if count := s.endedBy(now) - s.endedBy(f.counted); count > 0 {
			f.record(w, s, count)
		}
		if s.end != endless && isDone(*s) {
			retires = true
			f.credit(w, s)
		}
	}
	if retires {
		f.streams = slices.DeleteFunc(slices.Clone(f.streams), isDone)
	}
	if f.counted = now; now%model.Second == 0 {
		f.closeSample(w, now)
	}
}

// LastAnswer implements machine.Network.
func (Cluster) LastAnswer(w *sim.World, server machine.Server) (last model.Time) {
	for _, f := range flows.Scan(w, "") {
		for i := range f.streams {
			if s := &f.streams[i]; s.server == server {
				last = max(last, s.lastEnd(f.counted))
			}
		}
	}
	return last
}
