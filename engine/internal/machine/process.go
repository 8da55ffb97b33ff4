package machine

import (
	"strings"

	"github.com/kubestep/kubestep/engine/internal/shell"
	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

// Purposes of a container's work, apart from running its processes.
const (
	growing = "grow"
	// writesLost is followed by their number.
	writesLost = "lost "
)

// Scripts pay for their work in simulated time, so that they burn the Pod's CPU and not the simulator's.
const (
	workPerMillisecond = 2
	// credit is how far ahead of the clock that work may get.
	credit = model.Minute
	// A script that never waits gets quickSpins turns a quickSpin apart, and then ever fewer.
	quickSpins  = 20
	quickSpin   = 50 * model.Millisecond
	slowestSpin = 5 * model.Minute
)

// runtime is the processes of a running container.
type runtime struct {
	box shell.Box
	// paid is when the work done so far will have been paid for.
	paid model.Time
	// spins counts the turns in a row that ran out of work, and spinDue is when the next is due.
	spins   int
	spinDue model.Time
	// ended is set once process 1 has exited with code, and portTaken if that was for want of a port.
	ended, portTaken bool
	code             int32
	watching         bool
}

var runtimes = sim.NewTable[runtime]()

// Processes runs the containers' programs.
var Processes = sim.Actor{Name: model.Process, Act: act}

func act(w *sim.World, work sim.Work) {
	c := containers.At(w, work.Key)
	if count, lost := strings.CutPrefix(work.Purpose, writesLost); lost {
		c.tell(w, "writesLost", "count", count)
		return
	}
	if work.Purpose == growing {
		c.grow(w)
	} else {
		c.run(w, nil)
	}
	settle(w, c.id)
}

// run takes a turn: prepare, if given, acts on the processes, and then all go on until they have to wait.
// If the container is thereby at its end, settle ends it, or else the step that is armed for that.
func (c Container) run(w *sim.World, prepare func(*shell.Turn)) {
	r, s := runtimes.At(w, c.id), &system{w: w, Container: c}
	turn := r.box.Open(s)
	if prepare != nil {
		prepare(turn)
	}
	busy := !r.ended && turn.Run()
	r.box, r.paid = turn.Box, min(max(r.paid, w.Now()-credit)+model.Time(turn.Work/workPerMillisecond), w.Now()+slowestSpin)
	if s.exit != nil {
		r.ended, r.code, r.portTaken = true, int32(s.exit.Code), s.portTaken
	}
	if busy != c.spinning {
		update(w, c.id, func(c *Container) { c.spinning = busy })
	}
	if watching := busy || r.box.WatchesFiles(); watching != r.watching {
		r.watching = watching
		c.watchFiles(w, watching)
	}
	for _, name := range c.jobs {
		if jobs.At(w, name).held && !c.hangs(w) {
			endJob(w, name, 0)
		}
	}
	c = containers.At(w, c.id)
	due := r.plan(w, c)
	runtimes.Set(w, c.id, r)
	if armed := w.Armed(c.work("")); due >= Never {
		w.Cancel(c.work(""))
	} else if armed == nil || armed.Due != due {
		w.Arm(c.work(""), due)
	}
}

// plan works out when the next turn is due.
func (r *runtime) plan(w *sim.World, c Container) model.Time {
	if r.ended || c.overLimit {
		return w.Now()
	}
	due := r.box.Due(w.Now())
	switch {
	case !c.spinning:
		r.spins, r.spinDue = 0, 0
	case r.spinDue <= w.Now():
		r.spins++
		r.spinDue = w.Now() + min(c.slowed(w, quickSpin<<min(max(r.spins-quickSpins, 0), 16)), slowestSpin)
		fallthrough
	default:
		due = min(due, r.spinDue)
	}
	for _, role := range c.roles {
		if role.busyUntil > w.Now() {
			due = min(due, role.busyUntil)
		}
	}
	return max(due, r.paid)
}

// armBy has the container's processes take a turn no later than due.
func (c Container) armBy(w *sim.World, due model.Time) {
	if armed := w.Armed(c.work("")); armed == nil || armed.Due > due {
		w.Arm(c.work(""), due)
	}
}

// settle ends a container whose first process has exited, and whichever the kernel kills for want of memory.
func settle(w *sim.World, id string) {
	c, r := containers.At(w, id), runtimes.At(w, id)
	switch {
	case c.overLimit:
		c.killForMemory(w, "overLimit", "limit", byteSize(c.launch.MemoryLimit))
	case r.ended:
		c.tellExit(w, r)
		Exit(w, c, r.code)
	default:
		c.store(w)
		relieveHost(w, c.host)
	}
}

func (c Container) tellExit(w *sim.World, r runtime) {
	key := "exited"
	switch {
	case c.crashing:
		key = "crashed"
		c.blame(w, CrashesAlways)
	case r.portTaken:
		key = "portTaken"
	case c.obeys:
		key = "terminated"
	}
	c.tell(w, key, "code", sim.Number(r.code))
}

// NextProgress is when the container that has just done work goes on, or 0 if it has nothing new to do.
func NextProgress(w *sim.World, work sim.Work) model.Time {
	task, r := w.Armed(work), runtimes.At(w, work.Key)
	if task != nil && (work.Purpose == growing || !r.box.Looping() && r.spins <= quickSpins) {
		return task.Due
	}
	return 0
}
