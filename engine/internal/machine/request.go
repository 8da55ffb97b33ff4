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
	// Took is how long the answer or the error takes to come: 0 unless the process is slow, and Never if it hangs.
	Took model.Time
	// Guessed is set if the way to the address is not modelled.
	Guessed bool

	// Proxied is set if a proxy stands between, which answers 502 for a server that goes away.
	Proxied bool

	Server Server
	// Cost is the CPU time, in microseconds, of a request that is only foreseen. Took then leaves it out.
	Cost int64
	// Cause is the fault behind a bad answer, and Lacks the dependency, if there is one.
	Cause sim.Cause
	Lacks string
	// Repeat may be set for a client that repeats.
	Repeat *Repeat
}

// Never is longer than any cluster lives, and can still be added to a time.
const Never = shell.Never

// Statuses of HTTP that processes answer with.
const (
	StatusOK             = 200
	statusForbidden      = 403
	statusBroken         = 500
	StatusNotFound       = 404
	StatusBadGateway     = 502
	StatusUnavailable    = 503
	StatusGatewayTimeout = 504
)

// Why a connection fails.
var (
	ErrRefused = errors.New("connection refused")
	ErrNoRoute = errors.New("no route to host")
	// ErrDropped is a connection that got no reply at all.
	ErrDropped = errors.New("operation timed out")
	ErrNoName  = errors.New("name does not resolve")
)

// Client is who makes a request.
type Client struct {
	IP, Agent string
	// Node is its machine, and Pod its Pod. Host is the name that it has asked for.
	Node string
	Pod  model.Ref
	Host string
	// Foresees is set to learn how a request would fare, which leaves no trace on the server.
	Foresees bool
	// Repeats is set if it will make the same request again and again.
	Repeats bool
	// hops counts the servers that have asked another on the way here.
	hops int
}

// keepsConnection reports whether the client is a server that stays connected to what it depends on.
func (c Client) keepsConnection() bool { return c.hops > 0 }

// Lookup is what DNS says of a name.
type Lookup struct {
	// Name is the full one that was found, and Alias the one that it stands for, if any.
	Name, Alias string
	IPs         []string
	// Err is ErrNoName, or ErrDropped if DNS cannot be reached.
	Err error
}

// Network is what lies between a container and the address that it calls.
type Network interface {
	Resolve(w *sim.World, from Client, name string) Lookup
	Carry(w *sim.World, from Client, ip string, request Request) Answer
	// LastAnswer is when a server will have answered the requests that flows have given it.
	LastAnswer(w *sim.World, server Server) model.Time
}

// networks holds the one Network, under the empty key.
var networks = sim.NewTable[Network]()

// Connect gives the containers their network.
func Connect(w *sim.World, network Network) { networks.Set(w, "", network) }
