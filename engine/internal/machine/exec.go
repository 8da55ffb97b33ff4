package machine

import (
	"errors"
	"strings"

	"github.com/kubestep/kubestep/engine/internal/shell"
	"github.com/kubestep/kubestep/engine/internal/sim"
)

// ExecResult is how a probe's or a hook's command ended.
type ExecResult struct {
	ExitCode int32
	// Output is stdout and stderr together.
	Output string
	// Err is the runtime's error if the command could not be started at all.
	Err error
}

// execName is the name of the job, which begins with the Pod's key.
func execName(done sim.Work) string { return done.Key + "/" + done.Purpose }

// Exec starts a command in a container. If it needs no time, its result comes at once and ended is true.
// Otherwise done, which is work of the kubelet's with the Pod's key, is armed when it ends (with code 137 if the container
// ends first), and TakeExec then has the result. done also names the exec, and an earlier one of that name is cancelled.
// The command may change or end the container, so c is stale afterwards.
func Exec(w *sim.World, c Container, argv []string, done sim.Work) (result ExecResult, ended bool) {
	CancelExec(w, done)
	c, running := present(w, c)
	switch {
	case !running:
		return ExecResult{Err: errors.New("container is not running")}, true
	case len(argv) == 0:
		return ExecResult{Err: errors.New("no command was given")}, true
	case c.failsReadiness(w, Request{Command: strings.Join(argv, " ")}):
		return ExecResult{ExitCode: 1}, true
	}
	name := execName(done)
	if err := c.startJob(w, name, job{merged: true}, shell.Job{Argv: argv}); err != nil {
		return ExecResult{Err: err}, true
	}
	if result, ended = TakeExec(w, done); !ended {
		j := jobs.At(w, name)
		j.done = &done
		jobs.Set(w, name, j)
	}
	return result, ended
}

// TakeExec returns the result of an exec that has ended, and forgets it. ended is false if there is none.
func TakeExec(w *sim.World, done sim.Work) (result ExecResult, ended bool) {
	j := jobs.At(w, execName(done))
	if j.Ended {
		jobs.Delete(w, execName(done))
		result = ExecResult{ExitCode: j.ExitCode, Output: j.Stdout.Text}
	}
	return result, j.Ended
}

// CancelExec kills an exec if it still runs, and forgets it. It leaves the agenda's entry for done alone.
func CancelExec(w *sim.World, done sim.Work) {
	name := execName(done)
	if j, found := jobs.Get(w, name); found {
		j.done = nil
		jobs.Set(w, name, j)
		killJob(w, name)
		jobs.Delete(w, name)
	}
}
