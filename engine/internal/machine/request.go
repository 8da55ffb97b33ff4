package machine

import (
	"errors"
	"slices"
	"strings"

	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

// Request is something asked of a process: an HTTP GET if Path is set, a gRPC health check if GRPC is,
// a command (its words joined by spaces) if Command is, and otherwise only a connection.
type Request struct {
	Port    int32
	Path    string
	GRPC    bool
	Command string
}

// Answer is what comes of a request.
type Answer struct {
	// Status is HTTP's. It is StatusOK for a connection that is made, and for gRPC's SERVING.
	Status int
	Body   string
	// Err says why there was no connection.
	Err error
	// Took is how long the answer takes to come: 0 unless the process is slow, and Never if it hangs.
	Took model.Time
}

// Never is longer than any cluster lives, and can still be added to a time.
const Never = 100 * 365 * 24 * model.Hour

// Statuses of HTTP that processes answer with.
const (
	StatusOK          = 200
	statusNotFound    = 404
	statusUnavailable = 503
)

// Why a connection fails.
var (
	ErrRefused = errors.New("connection refused")
	ErrNoRoute = errors.New("no route to host")
)

// Serve has whichever process listens on the address and port answer.
func Serve(w *sim.World, ip string, request Request) Answer {
	holder, reachable := addresses.Get(w, ip)
	if !reachable {
		return Answer{Err: ErrNoRoute}
	}
	for _, c := range containers.Scan(w, holder+"/") {
		if c.ip != ip || !c.listensOn(request.Port) {
			continue
		}
		page, _, _ := strings.Cut(request.Path, "?")
		switch unready := c.failsReadiness(w, request); {
		case unready && request.Path == "" && !request.GRPC:
			return Answer{Err: ErrRefused}
		case unready:
			return Answer{Status: statusUnavailable}
		case page != "" && c.program.paths != nil && !slices.Contains(c.program.paths, page):
			return Answer{Status: statusNotFound}
		}
		return Answer{Status: StatusOK}
	}
	return Answer{Err: ErrRefused}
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
