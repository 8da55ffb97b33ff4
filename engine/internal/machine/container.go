package machine

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/kubestep/kubestep/engine/internal/shell"
	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

const killedCode = 137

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
	// started is what began the run, and signalled what sent it SIGTERM.
	started, signalled sim.Cause
	// relief is the latest cure.
	relief relief

	*setting
	// roles are what its processes use and serve, and jobs name its open sessions and execs.
	roles []role
	jobs  []string
	// counted is its part of the machine's load.
	counted load
	// burning is the CPU, and leaked the memory, that faults have it take. spinning is set while a script never waits.
	burning, leaked int64
	spinning        bool
	// demand is the CPU that steady flows of requests ask of it.
	demand int64
	buffer buffer
	// lost counts the writes that all its runs have lost.
	lost int
	// assumed lists what has been guessed at. After that it may have any file, and after installing any tool.
	assumed             []string
	guessing, installed bool
	// terminated is set once it has been sent SIGTERM, and obeys if it had a handler.
	terminated, obeys, crashing, overLimit bool
}

// setting is what stays the same throughout a run.
type setting struct {
	host, podKey, ip string
	id               string
	// journal is the key of its log, and layer holds what it writes outside its mounts.
	journal string
	layer   Volume
	// directory is the working one.
	directory string
	launch    Launch
	mounts    []mounted
}

var containers = sim.NewTable[Container]()

// ContainerOf returns the latest run of a Pod's container, and whether it has had one.
func ContainerOf(w *sim.World, podKey, name string) (Container, bool) {
	return containers.Get(w, podKey+"/"+name)
}

// Start begins a new run of a container, in the Pod's sandbox. For a command that plainly does not exist it returns
// the runtime's error; the run then counts, and has ended as StartError with code 128 and a start in 1970.
func Start(w *sim.World, host, podKey string, launch Launch) error {
	sandbox := sandboxes.At(w, podKey)
	c := Container{
		Name: launch.Name, Image: launch.Image, Running: true, Sandbox: sandbox.Attempt, started: w.Cause(),
		setting: &setting{host: host, podKey: podKey, ip: sandbox.IP, id: podKey + "/" + launch.Name, launch: launch},
	}
	if previous, found := containers.Get(w, c.id); found {
		if cure := previous.relief; cure.of == CrashesAlways && (previous.crashing || cure.at >= previous.FinishedAt) {
			w.Blame(cure.cause)
		}
		Kill(w, previous)
		previous = containers.At(w, c.id)
		c.Restarts, c.Previous, c.lost = previous.Restarts+1, previous.Run, previous.lost
		journals.Delete(w, c.journalKey(previous.Previous))
	}
	c.ID, c.StartedAt = "containerd://"+w.HexID("container", c.id, sim.Number(c.Restarts)), w.Now()
	c.journal, c.layer = c.journalKey(c.Run), Volume(podKey+"/layers/"+c.Name)
	c.directory = path.Join("/", cmp.Or(launch.WorkingDir, launch.Image.profile.WorkingDir))
	c.mount(w)
	c.store(w)
	Relist(w, host, podKey)
	argv := launch.Image.profile.argv(launch.Command, launch.Args)
	if err := c.canStart(w, argv); err != nil {
		err = fmt.Errorf("failed to create containerd task: failed to create shim task: OCI runtime create failed: runc create failed: %w", err)
		finish(w, c.id, 128, "StartError")
		update(w, c.id, func(c *Container) { c.StartedAt, c.Message = model.TimeOf(time.Unix(0, 0)), err.Error() })
		return err
	}
	c.begin(w, argv)
	return nil
}

// begin gives a container its first process, which runs in a step of its own.
func (c Container) begin(w *sim.World, argv []string) {
	image := c.Image.profile
	env := slices.Concat(unknownImage.Env, image.Env, []string{"HOSTNAME=" + c.hostname()}, c.launch.Env)
	s := &system{w: w, Container: c}
	turn := shell.NewBox(env, cmp.Or(c.launch.WorkingDir, image.WorkingDir, "/")).Open(s)
	job := shell.Job{Argv: argv, Stdin: c.launch.Stdin, TTY: c.launch.TTY}
	if argv == nil {
		job.Argv = []string{c.Image.Repository}
	}
	if c.suffers(w, CrashesAlways) {
		job.Program = unknownImage.programs["@crash"]
		update(w, c.id, func(c *Container) { c.crashing = true })
	} else if argv == nil {
		job.Program = s.StandIn()
		s.note(c.Image.Repository)
		update(w, c.id, func(c *Container) { c.guessing = true })
		c.doubtVolumes(w)
	}
	turn.Start(job)
	if turn.Frozen = w.Now() + model.Millisecond; c.suffers(w, StartsSlowly) && !c.suffers(w, CrashesAlways) {
		turn.Frozen += SlowStart
		c.log(w, "kubestep: the slow-start fault holds this process up for "+SlowStart.String()+"\n")
	}
	runtimes.Set(w, c.id, runtime{box: turn.Box})
	w.Arm(c.work(""), turn.Frozen)
	applyAfflictions(w, c.id)
}

func (c Container) canStart(w *sim.World, argv []string) error {
	s := &system{w: w, Container: c}
	if len(argv) == 0 || !s.Find(argv[0]).Missing {
		return nil
	}
	why := "executable file not found in $PATH"
	if strings.Contains(argv[0], "/") {
		if _, err := s.Stat(s.absolute(argv[0])); err == nil {
			return nil
		}
		why = "stat " + argv[0] + ": no such file or directory"
	}
	return fmt.Errorf("unable to start container process: exec: %q: %s: unknown", argv[0], why)
}

// present is a run as it stands now, and whether it still runs. A caller's copy may be stale.
func present(w *sim.World, c Container) (Container, bool) {
	if !c.Running {
		return c, false
	}
	now := containers.At(w, c.id)
	return now, now.Running && now.ID == c.ID
}

// Terminate sends SIGTERM to a container's first process.
func Terminate(w *sim.World, c Container) {
	c, running := present(w, c)
	if !running || c.terminated {
		return
	}
	if c.terminated, c.signalled = true, w.Cause(); !c.suffers(w, IgnoresTerm) {
		r := runtimes.At(w, c.id)
		turn := r.box.Open(&system{w: w, Container: c})
		c.obeys = turn.Terminate()
		r.box = turn.Box
		runtimes.Set(w, c.id, r)
		c.armBy(w, w.Now()+model.Millisecond)
	}
	c.store(w)
}

// Kill sends SIGKILL.
func Kill(w *sim.World, c Container) { Exit(w, c, killedCode) }

// Exit ends a container's process with a code. The kubelet learns of it at its next relist.
func Exit(w *sim.World, c Container, code int32) {
	if _, running := present(w, c); !running {
		return
	}
	reason := "Error"
	if code == 0 {
		reason = "Completed"
	}
	finish(w, c.id, code, reason)
	Relist(w, c.host, c.podKey)
}

func finish(w *sim.World, id string, code int32, reason string) {
	c := containers.At(w, id)
	c.FinishedAt, c.ExitCode, c.Reason, c.Ended = w.Now(), code, reason, w.Cause()
	c.endLog(w)
	c.endJobs(w)
	c.Message = c.terminationMessage(w)
	if lost := c.buffer.count(w.Now()); lost > 0 {
		c.lost += lost
		w.Arm(c.work(writesLost+sim.Number(lost)), w.Now())
	}
	c.Running, c.roles, c.jobs, c.buffer = false, nil, nil, buffer{}
	c.store(w)
	c.watchFiles(w, false)
	runtimes.Delete(w, id)
	w.Cancel(c.work(""))
	w.Cancel(c.work(growing))
}

// update changes the container that is stored, which a caller's copy may lag behind.
func update(w *sim.World, id string, change func(c *Container)) {
	c := containers.At(w, id)
	change(&c)
	c.store(w)
}

func (c Container) hostname() string { return cmp.Or(c.launch.Hostname, c.launch.Pod.Name) }

func (c Container) work(purpose string) sim.Work {
	return sim.Work{Actor: model.Actor{Name: model.Process, Node: c.host}, Key: c.id, Purpose: purpose}
}

func (c Container) tell(w *sim.World, key string, values ...string) {
	w.Tell(model.Major, c.launch.Pod, "process."+key, append(values, "pod", c.launch.Pod.Name, "container", c.Name)...)
}
