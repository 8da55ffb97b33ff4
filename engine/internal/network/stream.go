package network

import (
	"math"
	"sort"

	"github.com/kubestep/kubestep/engine/internal/machine"
	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

// No request of a flow is stored. They are numbered, and arithmetic on the numbers says when each is sent and where it goes.

const (
	// tick is how often clients send, and results are counted.
	tick          = 100 * model.Millisecond
	ticksInSecond = int(model.Second / tick)
	endless       = math.MaxInt
	// whole is all, in thousandths.
	whole = 1000
)

// schedule is when requests are sent: rate in a second from start, and count in all.
type schedule struct {
	start       model.Time
	rate, count int
}

// sentBy counts those sent up to a time.
func (s schedule) sentBy(t model.Time) int {
	if t < s.start {
		return 0
	}
	return min((s.rate*(int((t-s.start)/tick)+1)+ticksInSecond-1)/ticksInSecond, s.count)
}

// sentAt is when the request with a number is sent, counting from 0.
func (s schedule) sentAt(number int) model.Time {
	return s.start + tick*model.Time(ticksInSecond*number/s.rate)
}

// lane is the requests that go one way. All take the doors in turn. Those through the lane's doors take the backends in turn.
// Of those to its backend the lane has part in a thousand, or with rest the others.
type lane struct {
	doors, firstDoor, ownDoors int
	backends, backend          int
	part                       int
	rest                       bool
}

// among counts the lane's requests among the first n.
func (l lane) among(n int) int {
	n = n/l.doors*l.ownDoors + min(max(n%l.doors-l.firstDoor, 0), l.ownDoors)
	n = (n + l.backends - 1 - l.backend) / l.backends
	if l.rest {
		return n - n*l.part/whole
	}
	return n * l.part / whole
}

// share is the lane's part of so many, rounded up.
func (l lane) share(amount int64) int64 {
	part := l.part
	if l.rest {
		part = whole - l.part
	}
	all := int64(l.doors * l.backends * whole)
	return (amount*int64(l.ownDoors*part) + all - 1) / all
}

// ending is what becomes of a request, and when.
type ending struct {
	result model.Result
	status int
	took   model.Time
	pod    model.Ref
	// server is who holds the request until it ends.
	server machine.Server
}

// stream is a lane's requests with the numbers from first up to, and not including, end. All end in one way.
type stream struct {
	schedule
	lane
	ending
	first, end int
	*course
}

// course is what else there is to know of a stream.
type course struct {
	why   model.Reason
	cause sim.Cause
	path  []model.Hop
	// patience is how long the client waits, and proxied is set if an Ingress stands between.
	patience model.Time
	proxied  bool
	// client, request and answer are for the server's log.
	client  machine.Client
	request machine.Request
	answer  machine.Answer
}

// upTo counts the stream's requests among the first n.
func (s *stream) upTo(n int) int { return s.among(min(max(n, s.first), s.end)) - s.among(s.first) }

func (s *stream) endedBy(t model.Time) int { return s.upTo(s.sentBy(t - s.took)) }

// inFlight counts the requests that were sent by a time and had not ended.
func (s *stream) inFlight(t model.Time) int { return s.upTo(s.sentBy(t)) - s.endedBy(t) }

// lastEnd is when the last of the requests that were sent by a time ends, or 0 if there is none.
func (s *stream) lastEnd(t model.Time) model.Time {
	sent := min(s.sentBy(t), s.end)
	all := s.upTo(sent)
	if all == 0 {
		return 0
	}
	return s.sentAt(sort.Search(sent, func(number int) bool { return s.upTo(number+1) == all })) + s.took
}
