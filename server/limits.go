package server

import (
	"net"
	"net/http"
	"net/netip"
	"strings"
	"sync/atomic"
	"time"

	"github.com/kubestep/kubestep/server/internal/limit"
)

// Limit is a bound on what a server takes on.
type Limit struct {
	// Name is its key in Options.Limits.
	Name string
	// Usual holds unless another number is given, and Counts says of what.
	Usual  int
	Counts string
}

// Limits lists them all.
func Limits() (all []Limit) {
	for _, l := range limit.All {
		all = append(all, Limit{l.Name, l.Usual, l.Counts})
	}
	return all
}

// quotas counts what clients use against the limits. A whole class shares one address, so most is counted by lab.
type quotas struct {
	limits                    limit.Settings
	requests, making, guesses *limit.Rates
	viewers, terminals        limit.Counts
	connections               atomic.Int64
}

func newQuotas(limits limit.Settings) *quotas {
	// Ten periods' worth may come at once, as when a hall opens one link. Right codes cost nothing, and typing errors little.
	const periods, wrongCodes = 10, 100
	requests, making := limits.Of(limit.RequestRate), limits.Of(limit.MakingRate)
	return &quotas{
		limits:   limits,
		requests: limit.NewRates(requests, time.Second, periods*requests),
		making:   limit.NewRates(making, time.Minute, periods*making),
		guesses:  limit.NewRates(1, time.Second, wrongCodes),
	}
}

// countRequest counts a request or message for a lab, or from a learner.
func (q *quotas) countRequest(key string) error {
	if !q.requests.Of(key).Allow() {
		return q.limits.Refuse(limit.RequestRate)
	}
	return nil
}

// countMaking counts something new that is stored for a client's address.
func (q *quotas) countMaking(client string) error {
	if !q.making.Of(client).Allow() {
		return q.limits.Refuse(limit.MakingRate)
	}
	return nil
}

func (q *quotas) countConnection(_ net.Conn, state http.ConnState) {
	switch state {
	case http.StateNew:
		q.connections.Add(1)
	case http.StateClosed, http.StateHijacked:
		q.connections.Add(-1)
	default:
	}
}

// openConnections has WebSockets too.
func (q *quotas) openConnections() int {
	return int(q.connections.Load()) + q.viewers.Total() + q.terminals.Total()
}

// makes wraps the routes that store something new, or unpack a link.
func (s *server) makes(next http.Handler) http.Handler {
	return handle(func(w http.ResponseWriter, r *http.Request) error {
		if err := s.countMaking(s.clientOf(r)); err != nil {
			return err
		}
		next.ServeHTTP(w, r)
		return nil
	})
}

// clientOf is the address that a request comes from. Behind a proxy that is the last one that the proxy names.
func (s *server) clientOf(r *http.Request) string {
	peer, _ := netip.ParseAddrPort(r.RemoteAddr) // all that have none count as one
	address := peer.Addr().Unmap()
	if s.public != nil && (address.IsLoopback() || address.IsPrivate()) {
		hops := strings.Join(r.Header.Values("X-Forwarded-For"), ",")
		if named, err := netip.ParseAddr(strings.TrimSpace(hops[strings.LastIndex(hops, ",")+1:])); err == nil {
			address = named.Unmap()
		}
	}
	if address.Is6() {
		const oneHousehold = 64
		return netip.PrefixFrom(address, oneHousehold).Masked().String()
	}
	return address.String()
}

// impatient gives up on a client that has stopped reading, whose answer would stay in memory for ever.
type impatient struct{ net.Listener }

func (l impatient) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if tcp, ok := conn.(*net.TCPConn); ok {
		conn = impatientConn{tcp}
	}
	return conn, err
}

type impatientConn struct{ *net.TCPConn }

func (c impatientConn) Write(b []byte) (int, error) {
	if err := c.SetWriteDeadline(time.Now().Add(time.Minute)); err != nil {
		return 0, err
	}
	return c.TCPConn.Write(b)
}
