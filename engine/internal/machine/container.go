package machine

import (
	"fmt"
	"regexp"
	"time"

	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

// Run is one life of a container.
type Run struct {
	ID         string
	StartedAt  model.Time
	FinishedAt model.Time
	ExitCode   int32
	// Reason is Completed, Error, OOMKilled, StartError or Unknown.
	Reason string
	// Message is the termination message, or the error of a StartError.
	Message string
}

// Container is the latest run of one of a Pod's containers.
type Container struct {
	Run
	Name    string
	Image   Image
	Running bool
	// Restarts counts the runs before this one, and Previous is the last of them.
	Restarts int32
	Previous Run
	// Sandbox is the attempt of the sandbox that the run belongs to.
	Sandbox int
	// Ended is what ended the run.
	Ended sim.Cause

	host      string
	podKey    string
	ip        string
	pod       model.Ref
	readiness Request

	program    *program
	position   int
	status     int32
	listening  bool
	terminated bool
	// looping is set once the program has gone back. It has no variables, so it will do so for ever.
	looping bool
}

var containers = sim.NewTable[Container]()

// ContainerOf returns the latest run of a Pod's container, and whether it has had one.
func ContainerOf(w *sim.World, podKey, name string) (Container, bool) {
	return containers.Get(w, podKey+"/"+name)
}

// missingCommand matches the commands that people make up to see a start fail.
var missingCommand = regexp.MustCompile(`(?i)nope|not?[-_]?(such|found)|(not?|non|doesnt)[-_]?exist`)

// Start begins a new run of a container, in the Pod's sandbox. For a command that plainly does not exist it returns
// the runtime's error; the run then counts, and has ended as StartError with code 128 and a start in 1970.
func Start(w *sim.World, host, podKey string, launch Launch) error {
	c := Container{
		Name: launch.Name, Image: launch.Image, Running: true, Sandbox: sandboxes.At(w, podKey).Attempt,
		host: host, podKey: podKey, ip: sandboxes.At(w, podKey).IP, pod: launch.Pod, readiness: launch.Readiness, program: programFor(launch),
	}
	if previous, found := ContainerOf(w, podKey, launch.Name); found {
		c.Restarts, c.Previous = previous.Restarts+1, previous.Run
	}
	if _, afflicted := c.affliction(w, CrashesAlways); afflicted {
		c.program = crashingProgram
	}
	c.ID, c.StartedAt = "containerd://"+w.HexID("container", c.key(), sim.Number(c.Restarts)), w.Now()
	Relist(w, host, podKey)
	if len(launch.Command) > 0 && missingCommand.MatchString(launch.Command[0]) {
		err := fmt.Errorf("failed to create containerd task: failed to create shim task: OCI runtime create failed: runc create failed: "+
			"unable to start container process: exec: %q: executable file not found in $PATH: unknown", launch.Command[0])
		c.StartedAt, c.Message = model.TimeOf(time.Unix(0, 0)), err.Error()
		finish(w, c, 128, "StartError")
		return err
	}
	containers.Set(w, c.key(), c)
	w.Arm(c.work(), w.Now()+model.Millisecond)
	usageChanged(w, host)
	return nil
}

// Terminate sends SIGTERM to a container's first process.
func Terminate(w *sim.World, c Container) {
	if !c.Running || c.terminated {
		return
	}
	c.terminated = true
	if c.program.onTerm > 0 {
		c.position = c.program.onTerm
		w.Arm(c.work(), w.Now()+model.Millisecond)
	}
	containers.Set(w, c.key(), c)
}

// Kill sends SIGKILL.
func Kill(w *sim.World, c Container) { Exit(w, c, 137) }

// Exit ends a container's process with a code. The kubelet learns of it at its next relist.
func Exit(w *sim.World, c Container, code int32) {
	if !c.Running {
		return
	}
	reason := "Error"
	if code == 0 {
		reason = "Completed"
	}
	finish(w, c, code, reason)
	Relist(w, c.host, c.podKey)
}

func finish(w *sim.World, c Container, code int32, reason string) {
	c.Running, c.listening = false, false
	c.FinishedAt, c.ExitCode, c.Reason, c.Ended = w.Now(), code, reason, w.Cause()
	containers.Set(w, c.key(), c)
	w.Cancel(c.work())
	usageChanged(w, c.host)
}

func (c Container) key() string { return c.podKey + "/" + c.Name }

func (c Container) work() sim.Work {
	return sim.Work{Actor: model.Actor{Name: model.Process, Node: c.host}, Key: c.key()}
}
