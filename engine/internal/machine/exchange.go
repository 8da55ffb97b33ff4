package machine

import (
	"cmp"
	"errors"
	"net/netip"
	"slices"
	"strings"

	"github.com/kubestep/kubestep/engine/internal/shell"
	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

const (
	// NameServer is the address of the cluster's DNS.
	NameServer  = "10.96.0.10"
	dnsPatience = 5 * model.Second
)

var (
	errTimedOut = errors.New("timed out")
	errReset    = errors.New("connection reset by peer")

	// lateErrors are those that a tool may have to wait for. Its memo holds one by its place here.
	lateErrors = []error{nil, ErrDropped, ErrNoName, ErrNoRoute, ErrRefused}
)

func (s *system) client(from Client) Client {
	from.IP, from.Node, from.Pod = s.ip, s.host, s.launch.Pod
	return from
}

func (s *system) resolve(host string) Lookup {
	if _, err := netip.ParseAddr(host); err == nil {
		return Lookup{Name: host, IPs: []string{host}}
	}
	switch host {
	case "localhost":
		return Lookup{Name: host, IPs: []string{"127.0.0.1"}}
	case s.hostname():
		return Lookup{Name: host, IPs: []string{s.ip}}
	}
	return networks.At(s.w, "").Resolve(s.w, s.client(Client{}), host)
}

// send makes a request from the container, and says what address it went to.
func (s *system) send(from Client, host string, request Request) (answer Answer, ip string) {
	found := s.resolve(host)
	if errors.Is(found.Err, ErrDropped) {
		return Answer{Err: ErrNoName, Took: dnsPatience}, ""
	} else if found.Err != nil {
		return Answer{Err: ErrNoName}, ""
	}
	from = s.client(from)
	from.Host, ip = cmp.Or(from.Host, host), found.IPs[Pick(s.w, from, len(found.IPs))]
	if strings.HasPrefix(ip, "127.") || ip == "::1" || ip == "0.0.0.0" {
		from.IP = "127.0.0.1"
		return Serve(s.w, from, s.ip, request), ip
	}
	return networks.At(s.w, "").Carry(s.w, from, ip, request), ip
}

// Pick chooses one of so many for a client: anew each time, unless it keeps its connection.
func Pick(w *sim.World, from Client, among int) int {
	turn := 0
	if among > 1 && !from.keepsConnection() {
		turn = w.Count("connection/" + from.IP)
	}
	return int(w.Choose("backend", from.IP, sim.Number(turn)) % uint64(among))
}

// pending is a request that a tool waits for.
type pending struct {
	ip     string
	answer Answer
	// due is when the answer comes, and limit when the tool gives up.
	due, limit model.Time
}

func (p pending) remember(c *shell.Call) {
	a := p.answer
	c.Memo.Text = strings.Join([]string{p.ip, a.Server.id, a.Server.run, a.Body}, "\x00")
	c.Memo.Marks = []int64{int64(a.Status), int64(slices.Index(lateErrors, a.Err)), 0, int64(p.due), int64(p.limit)}
	if a.Proxied {
		c.Memo.Marks[2] = 1
	}
}

func remembered(c *shell.Call) pending {
	texts, marks := strings.SplitN(c.Memo.Text, "\x00", 4), c.Memo.Marks
	answer := Answer{Status: int(marks[0]), Err: lateErrors[marks[1]], Proxied: marks[2] == 1, Server: Server{texts[1], texts[2]}, Body: texts[3]}
	return pending{texts[0], answer, model.Time(marks[3]), model.Time(marks[4])}
}

// exchange makes a request for a tool, which waits for at most so many seconds in all, and for a connection, where
// those are given. Until ended is true, the tool must return Pending.
func exchange(c *shell.Call, from Client, host string, request Request, patience, toConnect string) (answer Answer, ip string, ended bool) {
	s := systemOf(c)
	if c.Memo.Marks == nil {
		c.Spend(20)
		if answer, ip = s.send(from, host, request); answer.Took == 0 {
			return answer, ip, true
		}
		limit, _ := shell.ParseLength(patience) // without one it waits for ever
		if sooner, _ := shell.ParseLength(toConnect); sooner > 0 && errors.Is(answer.Err, ErrDropped) {
			answer.Took = min(answer.Took, sooner)
		}
		pending{ip, answer, s.Now() + answer.Took, s.Now() + cmp.Or(limit, Never)}.remember(c)
	}
	p := remembered(c)
	var fate Fate
	if p.answer.Server != (Server{}) {
		fate = p.answer.Server.Fate(s.w)
	}
	switch cut := fate.Ended && fate.At < p.due; {
	case cut && fate.Vanished:
		// Nobody is left to reset the connection.
		pending{p.ip, Answer{}, Never, p.limit}.remember(c)
		c.Sleep(model.Millisecond)
	case cut && p.answer.Proxied:
		return Answer{Status: StatusBadGateway}, p.ip, true
	case cut:
		return Answer{Err: errReset}, p.ip, true
	case s.Now() >= p.due:
		return p.answer, p.ip, true
	case s.Now() >= p.limit:
		return Answer{Err: errTimedOut}, p.ip, true
	case p.answer.Server == (Server{}):
		c.Sleep(min(p.due, p.limit, Never) - s.Now())
	case p.due >= Never && !fate.Hangs:
		c.Memo.Marks = nil // the server has come round, and reads the request now
		c.Sleep(model.Millisecond)
	default:
		// It looks every second whether the server is still there.
		c.Sleep(min(p.due, p.limit, s.Now()+model.Second) - s.Now())
	}
	return Answer{}, p.ip, false
}
