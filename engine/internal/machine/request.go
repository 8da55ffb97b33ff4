package machine

import (
	"errors"

	"github.com/kubestep/kubestep/engine/internal/shell"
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
	// Guessed is set if the way to the address is not modelled.
	Guessed bool

	// server is the key of the container that answers, and run its ID.
	server, run string
}

// Never is longer than any cluster lives, and can still be added to a time.
const Never = shell.Never

// Statuses of HTTP that processes answer with.
const (
	StatusOK          = 200
	statusForbidden   = 403
	statusBroken      = 500
	statusNotFound    = 404
	statusUnavailable = 503
)

// Why a connection fails.
var (
	ErrRefused = errors.New("connection refused")
	ErrNoRoute = errors.New("no route to host")
)

// Client is who makes a request.
type Client struct {
	IP, Agent string
	// hops counts the servers that have asked another on the way here.
	hops int
}

// Network is what lies between a container and the address that it calls.
type Network interface {
	// Resolve looks a name up for a Pod in a namespace. The IP is empty if the name exists and its addresses are not modelled.
	Resolve(w *sim.World, namespace, name string) (fullName, ip string, found bool)
	Carry(w *sim.World, from Client, ip string, request Request) Answer
}

// networks holds the one Network, under the empty key.
var networks = sim.NewTable[Network]()

// Connect gives the containers their network.
func Connect(w *sim.World, network Network) { networks.Set(w, "", network) }
