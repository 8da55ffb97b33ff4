package machine

import (
	"slices"
	"strings"

	"github.com/kubestep/kubestep/engine/internal/sim"
)

// Request is something asked of a process: an HTTP GET if Path is set, a command if Command is,
// and otherwise only a connection.
type Request struct {
	Port    int32
	Path    string
	Command string
}

// Statuses of HTTP that processes answer with.
const (
	StatusOK          = 200
	statusNotFound    = 404
	statusUnavailable = 503
)

// Serve has whichever of a Pod's processes listens on the port answer. connected is false if none does.
func Serve(w *sim.World, podKey string, request Request) (status int, connected bool) {
	for _, c := range containers.Scan(w, podKey+"/") {
		if !c.listensOn(request.Port) {
			continue
		}
		page, _, _ := strings.Cut(request.Path, "?")
		switch {
		case c.failsReadiness(w, request):
			return statusUnavailable, request.Path != ""
		case page != "" && c.program.paths != nil && !slices.Contains(c.program.paths, page):
			return statusNotFound, true
		}
		return StatusOK, true
	}
	return 0, false
}

// Check runs a health command in a container. The command itself is not modelled: it passes while the process is well.
func Check(w *sim.World, c Container, request Request) bool {
	return c.Running && !c.failsReadiness(w, request)
}

func (c Container) listensOn(port int32) bool {
	return c.listening && slices.Contains(c.program.ports, port)
}

// failsReadiness goes by what is asked, not by who asks: a liveness probe that asks the same fails too.
func (c Container) failsReadiness(w *sim.World, request Request) bool {
	if request != c.readiness {
		return false
	}
	cause, afflicted := c.affliction(w, FailsReadiness)
	if afflicted {
		w.Blame(cause)
	}
	return afflicted
}
