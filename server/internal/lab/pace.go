package lab

import (
	"time"

	"github.com/kubestep/kubestep/server/internal/limit"
)

const (
	// A lab's work is light until it has had this much at once, or more than one part in lightShare of the time.
	lightWork  = 100 * time.Millisecond
	lightShare = 50
	// longestCharge is the most that counts between two steps. A longer gap is most often the disk's or other labs' doing,
	// and a busy server must not make every lab look heavy.
	longestCharge = 4 * time.Millisecond
	// laneTurn is how long heavy work goes on before that of other labs has its turn.
	laneTurn = 20 * time.Millisecond
)

// pacer keeps one lab's work from holding up the others'. Heavy work takes turns in the hub's lane,
// which leaves a processor free for everything light.
type pacer struct {
	hub *Hub
	// debt is the work that time has not yet made up for, as of lookedAt.
	debt     time.Duration
	lookedAt time.Time
	// spent is the work of the present task, of which it may have allowed; total is that of all tasks.
	spent, allowed, total time.Duration
	// turnEnds is zero outside the lane.
	turnEnds time.Time
	// stopped says why the present task may take no further step.
	stopped error
}

// do runs a task, and says why it was cut short, if it was. With nothing allowed, it may take as long as it needs.
func (p *pacer) do(allowed time.Duration, task func()) error {
	p.debt = max(p.debt-time.Since(p.lookedAt)/lightShare, 0)
	p.lookedAt, p.spent, p.allowed, p.stopped = time.Now(), 0, allowed, nil
	defer func() {
		p.charge()
		p.leaveLane()
	}()
	// Rendering and commands take no steps, and so must have their turn beforehand.
	if p.debt > lightWork && p.turnEnds.IsZero() {
		p.takeTurn()
	}
	task()
	return p.stopped
}

// mayStep is asked before each step of the lab's cluster, and of its copies.
func (p *pacer) mayStep() bool {
	if p.stopped != nil {
		return false
	}
	if p.charge(); p.debt <= lightWork || p.lookedAt.Before(p.turnEnds) {
		return true
	}
	switch limits := p.hub.limits; {
	case p.hub.closed.Load():
		p.stopped = ErrClosed
	case p.hub.pressure() >= short:
		p.stopped = limits.Refuse(limit.Memory)
	case p.allowed > 0 && p.spent > p.allowed:
		p.stopped = limits.Refuse(limit.Work)
	default:
		p.takeTurn()
	}
	return p.stopped == nil
}

func (p *pacer) charge() {
	work := time.Since(p.lookedAt)
	p.lookedAt = p.lookedAt.Add(work)
	// However much a lab has done, it is light again after a short rest.
	p.debt, p.spent, p.total = min(p.debt+min(work, longestCharge), 2*lightWork), p.spent+work, p.total+work
}

// takeTurn waits behind the heavy work of other labs. Waiting is no work.
func (p *pacer) takeTurn() {
	p.leaveLane()
	p.hub.lane <- struct{}{}
	p.lookedAt = time.Now()
	p.enteredLane()
}

func (p *pacer) enteredLane() { p.turnEnds = time.Now().Add(laneTurn) }

func (p *pacer) leaveLane() {
	if !p.turnEnds.IsZero() {
		p.turnEnds = time.Time{}
		<-p.hub.lane
	}
}
