package machine

import (
	"errors"
	"strings"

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

var execResults = sim.NewTable[ExecResult]()

func execKey(done sim.Work) string { return done.Key + "\x00" + done.Purpose }

// Exec starts a command in a container. If it needs no time, its result comes at once and ended is true.
// Otherwise done, which is work of the kubelet's with the Pod's key, is armed when it ends (with code 137 if the container
// ends first), and TakeExec then has the result. done also names the exec, and an earlier one of that name is cancelled.
// The command may change or end the container, so c is stale afterwards.
func Exec(w *sim.World, c Container, argv []string, done sim.Work) (result ExecResult, ended bool) {
	CancelExec(w, done)
	switch {
	case !c.Running:
		result.Err = errors.New("container is not running")
	case c.failsReadiness(w, Request{Command: strings.Join(argv, " ")}):
		result.ExitCode = 1
	}
	return result, true
}

// TakeExec returns the result of an exec that has ended, and forgets it. ended is false if there is none.
func TakeExec(w *sim.World, done sim.Work) (result ExecResult, ended bool) {
	result, ended = execResults.Get(w, execKey(done))
	execResults.Delete(w, execKey(done))
	return result, ended
}

// CancelExec kills an exec if it still runs, and forgets it. It leaves the agenda's entry for done alone.
func CancelExec(w *sim.World, done sim.Work) { execResults.Delete(w, execKey(done)) }
