package machine

import (
	"slices"

	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

// instructionsPerTurn bounds a loop that never sleeps: it then goes on a simulated second later.
const instructionsPerTurn = 1000

// Processes runs the containers' programs.
var Processes = sim.Actor{Name: model.Process, Act: resume}

// resume runs a process from where it stands until it has to wait, or ends.
func resume(w *sim.World, work sim.Work) {
	c := containers.At(w, work.Key)
	for range instructionsPerTurn {
		next := c.program.code[c.position]
		c.position++
		switch next.op {
		case opSleep:
			suspend(w, c, model.Time(max(next.operand, 1)))
			return
		case opIdle:
			containers.Set(w, work.Key, c)
			return
		case opExit:
			if next.operand >= 0 {
				c.status = int32(next.operand)
			}
			tellExit(w, c)
			Exit(w, c, c.status)
			return
		case opListen:
			if portTaken(w, c) {
				w.Tell(model.Major, c.pod, "process.portTaken", "pod", c.pod.Name, "container", c.Name)
				Exit(w, c, 1)
				return
			}
			c.listening = true
		case opClose:
			c.listening = false
		case opStatus:
			c.status = int32(next.operand)
		case opJump, opJumpIfOK, opJumpIfFailed:
			if next.op == opJump || (next.op == opJumpIfOK) == (c.status == 0) {
				c.looping = c.looping || int(next.operand) < c.position
				c.position = int(next.operand)
			}
		}
	}
	suspend(w, c, model.Second)
}

// NextProgress is when the process that has just done work goes on, or 0 if it has nothing new to do.
func NextProgress(w *sim.World, work sim.Work) model.Time {
	if task := w.Armed(work); task != nil && !containers.At(w, work.Key).looping {
		return task.Due
	}
	return 0
}

func suspend(w *sim.World, c Container, length model.Time) {
	containers.Set(w, c.key(), c)
	w.Arm(c.work(), w.Now()+length)
}

// portTaken reports whether another container of the Pod holds one of c's ports. A guess never causes a failure.
func portTaken(w *sim.World, c Container) bool {
	for _, other := range containers.Scan(w, c.podKey+"/") {
		certain := c.program.assumed == "" && other.program.assumed == ""
		if certain && other.listening && slices.ContainsFunc(c.program.ports, other.listensOn) {
			return true
		}
	}
	return false
}

func tellExit(w *sim.World, c Container) {
	key := "process.exited"
	if c.program == crashingProgram {
		key = "process.crashed"
		cause, _ := c.affliction(w, CrashesAlways)
		w.Blame(cause)
	} else if c.terminated && c.program.onTerm > 0 {
		key = "process.terminated"
	}
	w.Tell(model.Major, c.pod, key, "pod", c.pod.Name, "container", c.Name, "code", sim.Number(c.status))
}
