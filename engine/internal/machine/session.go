package machine

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/kubestep/kubestep/engine/internal/shell"
	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

// job is a command that someone outside a container has started in it, or an attachment to its first process.
type job struct {
	model.Session
	container string
	// merged sends stderr to stdout.
	merged, stdin, attached bool
	// held is set if it ends as soon as the container no longer hangs.
	held bool
	// done is the kubelet's work to arm at the end.
	done *sim.Work
}

const (
	// sessionPrefix sets the names of sessions apart from those of the kubelet's execs, which begin with a node's name.
	sessionPrefix = "#"
	mostSessions  = 100
	longestOutput = 256 << 10
)

var jobs = sim.NewTable[job]()

func isSession(name string) bool { return strings.HasPrefix(name, sessionPrefix) }

func (c Container) openJob(w *sim.World, name string, j job) {
	j.container = c.id
	jobs.Set(w, name, j)
	update(w, c.id, func(c *Container) { c.jobs = append(slices.Clip(c.jobs), name) })
}

func (c Container) startJob(w *sim.World, name string, j job, command shell.Job) error {
	err := c.canStart(w, command.Argv)
	if command.Name = name; err == nil {
		c.run(w, func(turn *shell.Turn) {
			if turn.Start(command) {
				c.openJob(w, name, j)
			} else {
				err = errors.New("the container has as many processes as kubestep allows")
			}
		})
	}
	if err != nil {
		return fmt.Errorf("OCI runtime exec failed: exec failed: %w", err)
	}
	return nil
}

func emit(w *sim.World, name string, fd int, text string) {
	j, found := jobs.Get(w, name)
	if !found || j.Ended {
		return
	}
	output := &j.Stderr
	if fd == 1 || j.merged {
		output = &j.Stdout
	}
	if output.Text += text; len(output.Text) > longestOutput {
		dropped := len(output.Text) - longestOutput/2
		output.Dropped, output.Text = output.Dropped+dropped, output.Text[dropped:]
	}
	jobs.Set(w, name, j)
}

func endJob(w *sim.World, name string, code int32) {
	j, found := jobs.Get(w, name)
	if !found || j.Ended {
		return
	}
	j.Ended, j.ExitCode = true, code
	jobs.Set(w, name, j)
	update(w, j.container, func(c *Container) {
		c.jobs = slices.DeleteFunc(slices.Clone(c.jobs), func(open string) bool { return open == name })
	})
	if j.done != nil && hosts.At(w, j.done.Actor.Node).KubeletUp {
		w.Arm(*j.done, w.Now())
	}
}

// endJobs ends whatever is open in a container that has ended.
func (c Container) endJobs(w *sim.World) {
	for _, name := range c.jobs {
		if jobs.At(w, name).attached {
			endJob(w, name, c.ExitCode)
		} else {
			endJob(w, name, killedCode)
		}
	}
}

func killJob(w *sim.World, name string) {
	if j := jobs.At(w, name); !j.Ended && !j.attached {
		containers.At(w, j.container).run(w, func(turn *shell.Turn) { turn.Kill(name) })
		endJob(w, name, killedCode)
	}
	endJob(w, name, 0)
}

// OpenSession starts an exec in a running container, or attaches to it, and returns the session's name.
func OpenSession(w *sim.World, c Container, exec model.Exec) (string, error) {
	if names := jobs.Keys(w, sessionPrefix); len(names) >= mostSessions {
		oldest := names[max(slices.IndexFunc(names, func(name string) bool { return jobs.At(w, name).Ended }), 0)]
		killJob(w, oldest)
		jobs.Delete(w, oldest)
	}
	// The suffix keeps a client of an abandoned future from finding somebody else's session.
	name := fmt.Sprintf("%06d-%s", w.Count("session")+1, w.Suffix("session", c.ID, w.Moment().String(), strings.Join(exec.Command, " ")))
	if len(exec.Command) == 0 {
		j := job{attached: true, merged: c.launch.TTY, stdin: exec.Stdin && c.launch.Stdin}
		if c.launch.TTY {
			j.Stdout.Text = journals.At(w, c.journal).unended // the prompt
		}
		c.openJob(w, sessionPrefix+name, j)
		return name, nil
	}
	err := c.startJob(w, sessionPrefix+name, job{merged: exec.TTY, stdin: exec.Stdin}, shell.Job{Argv: exec.Command, Stdin: exec.Stdin, TTY: exec.TTY})
	settle(w, c.id)
	return name, err
}

// shellJob is the job whose stdin a session feeds.
func (j job) shellJob(name string) string {
	if j.attached {
		return shell.MainJob
	}
	return sessionPrefix + name
}

// SessionOf says how a session stands, and whether it is known.
func SessionOf(w *sim.World, name string) (model.Session, bool) {
	j, found := jobs.Get(w, sessionPrefix+name)
	j.WantsInput = j.stdin && !j.Ended && runtimes.At(w, j.container).box.WantsInput(j.shellJob(name))
	return j.Session, found
}

// SessionPlace is the Pod and the container of a session that has not ended.
func SessionPlace(w *sim.World, name string) (pod model.Ref, container string, err error) {
	j, found := jobs.Get(w, sessionPrefix+name)
	if !found || j.Ended {
		return pod, "", fmt.Errorf("there is no open session %q", name)
	}
	c := containers.At(w, j.container)
	return c.launch.Pod, c.Name, nil
}

// GiveInput hands input to an open session.
func GiveInput(w *sim.World, input model.Input) (err error) {
	j := jobs.At(w, sessionPrefix+input.Session)
	c, target := containers.At(w, j.container), j.shellJob(input.Session)
	if input.Text != "" && !j.stdin {
		return fmt.Errorf("the session %q has no stdin", input.Session)
	}
	end := input.End
	if j.attached {
		// A container's stdin outlasts its clients, unless it is for one only.
		end = j.stdin && (input.End && c.launch.TTY || (input.End || input.Leave) && c.launch.StdinOnce)
	}
	c.run(w, func(turn *shell.Turn) {
		if !turn.Feed(target, input.Text, end) {
			err = errors.New("the process has more input waiting than kubestep keeps")
		}
		if input.Interrupt && (!j.attached || j.stdin && c.launch.TTY) {
			turn.Interrupt(target)
		}
	})
	if settle(w, c.id); input.Leave {
		killJob(w, sessionPrefix+input.Session)
	}
	return err
}
