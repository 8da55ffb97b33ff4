package machine

import (
	"cmp"
	"errors"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/kubestep/kubestep/engine/internal/shell"
	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

// site is how a process answers HTTP. The zero site answers 200 to everything, at once.
type site struct {
	// root is the directory of its pages. Without one, every page in paths, or every page at all, has status and body.
	root   string
	paths  []string
	status int
	body   string
	// The page live always answers 200, ready takes no time, and write adds a write to the buffer.
	live, ready, write string
	// time is how long a request takes, apart from cost, which is its time on a whole core.
	time, cost model.Time
	// needs is the host and port of a server that it cannot do without.
	needs string
	// log is where requests are noted: "-" for stdout, or a file that is stdout unless a volume is mounted there.
	log string
}

// serve is "@serve NAME=VALUE...", with the fields of site.
func serve(c *shell.Call) int {
	systemOf(c).changeRole(c.PID(), func(r *role) {
		s := &r.site
		texts := map[string]*string{"root": &s.root, "body": &s.body, "live": &s.live, "ready": &s.ready, "write": &s.write, "needs": &s.needs, "log": &s.log}
		for _, arg := range c.Args {
			// What cannot be read counts as not given.
			switch name, value, _ := strings.Cut(arg, "="); name {
			case "status":
				s.status, _ = strconv.Atoi(value)
			case "time":
				s.time, _ = shell.ParseLength(value)
			case "cost":
				s.cost, _ = shell.ParseLength(value)
			case "paths":
				s.paths = strings.Fields(value)
			default:
				*texts[name] = value
			}
		}
	})
	return 0
}

// listener finds who has a port open at an address. One that is certain goes before a guess.
func listener(w *sim.World, ip string, port int32) (server Container, holder role, found bool) {
	for _, c := range containers.Scan(w, addresses.At(w, ip)+"/") {
		for _, r := range c.roles {
			if c.ip == ip && slices.Contains(r.ports, port) && (!found || holder.guessed) {
				server, holder, found = c, r, true
			}
		}
	}
	return server, holder, found
}

// healthPage matches the pages that an app which fails its users still gets right.
var healthPage = regexp.MustCompile(`health|ready|readi|live|ping|status`)

// Serve has whichever process listens on the address and port answer.
func Serve(w *sim.World, from Client, ip string, request Request) Answer {
	if !addresses.Has(w, ip) {
		return Answer{Err: ErrNoRoute}
	}
	c, r, found := listener(w, ip, request.Port)
	connects := request.Path == "" && !request.GRPC && request.Command == ""
	s, answer := system{w: w, Container: c}, Answer{Status: StatusOK}
	switch unready := found && c.failsReadiness(w, request); {
	case !found, unready && connects:
		return Answer{Err: ErrRefused}
	case connects:
		// The kernel accepts a connection even for a process that hangs.
		answer.offerRepeat(w, from, c, "")
		return answer
	case c.hangs(w):
		c.blame(w, Hangs)
		answer.Took, answer.Cause = Never, c.causeOf(w, Hangs)
	case unready:
		answer.Status, answer.Cause = StatusUnavailable, c.causeOf(w, FailsReadiness)
	case request.Path == "":
		answer.Status = cmp.Or(r.site.status, StatusOK)
	default:
		answer = s.answer(from, r, request.Path)
	}
	line, plain := "", true
	if request.Path != "" && answer.Took < Never && !from.Foresees {
		line, plain = s.logRequest(from, r.site.log, request.Path, answer)
	}
	if page, _, _ := strings.Cut(request.Path, "?"); plain && r.site.needs == "" && (page != r.site.write || page == "") {
		answer.offerRepeat(w, from, c, line)
	}
	answer.Server = Server{c.id, c.ID}
	return answer
}

func (s *system) answer(from Client, r role, target string) Answer {
	page, _, _ := strings.Cut(target, "?")
	w, c := s.w, &s.Container
	answer := Answer{Status: cmp.Or(r.site.status, StatusOK), Body: r.site.body, Guessed: r.guessed}
	switch {
	case page == r.site.live:
		return Answer{Status: StatusOK, Body: "ok\n", Took: c.lag(w)}
	case c.suffers(w, Answers500) && !healthPage.MatchString(page):
		c.blame(w, Answers500)
		return Answer{Status: statusBroken, Body: "Internal Server Error\n", Cause: c.causeOf(w, Answers500)}
	case r.site.root != "":
		answer = s.page(s.absolute(r.site.root), page)
	case len(r.site.paths) > 0 && !slices.Contains(r.site.paths, page):
		answer = Answer{Status: StatusNotFound}
	case answer.Status == StatusOK && r.site.needs != "":
		if cause, reached := s.reaches(from, r.site.needs); !reached {
			w.Blame(cause)
			answer = Answer{Status: StatusUnavailable, Body: "cannot reach " + r.site.needs + "\n", Cause: cause, Lacks: r.site.needs}
		}
	}
	switch answer.Took = c.lag(w); {
	case answer.Status != StatusOK || page == r.site.ready:
	case from.Foresees:
		answer.Took, answer.Cost = min(answer.Took+r.site.time, Never), r.site.microseconds()
	default:
		answer.Took += s.takeOn(r, page)
	}
	return answer
}

// lag is how long a container that is held back waits, on average, for its next slice of CPU.
func (c Container) lag(w *sim.World) model.Time {
	const period = 100 * model.Millisecond
	if wanted := c.wantedCPU(w); wanted >= core {
		return period * model.Time(wanted-c.share(w, wanted)) / model.Time(wanted)
	}
	return 0
}

// takeOn accepts a request's work, and returns how long that takes. Requests queue for the CPU.
func (s *system) takeOn(r role, page string) model.Time {
	const longestQueue = model.Minute
	if page == r.site.write {
		update(s.w, s.id, func(c *Container) { c.buffer.single++ })
	}
	if r.site.time+r.site.cost == 0 {
		return 0
	}
	now := s.Now()
	done := now
	if r.site.cost > 0 {
		done = max(now, r.busyUntil) + s.slowed(s.w, r.site.cost)
		r.busyUntil = min(done, now+longestQueue)
		s.armBy(s.w, r.busyUntil)
		done += min(r.site.cost, model.Hour) * model.Time(s.congestion(s.capacity(s.w))-100) / 100
	}
	done += r.site.time
	s.changeRole(r.pid, func(stored *role) { stored.busyUntil, stored.answeredBy = r.busyUntil, max(r.answeredBy, done) })
	return min(done-now, Never)
}

// reaches reports whether a server that another depends on answers it, and if not, what is behind that.
func (s *system) reaches(from Client, address string) (sim.Cause, bool) {
	const mostHops = 8
	if from.hops >= mostHops {
		return sim.Cause{}, false
	}
	host, port, _ := strings.Cut(address, ":")
	number, _ := parsePort(cmp.Or(port, "80")) // nothing listens on what is no port
	answer, _ := s.send(Client{hops: from.hops + 1}, host, Request{Port: number, Command: "ping"})
	if answer.Guessed {
		s.note("the way to " + address)
	}
	return answer.Cause, answer.Err == nil && answer.Status == StatusOK && answer.Took < Never
}

func (s *system) page(root, page string) Answer {
	name := root
	if page != "/" {
		name = path.Join(root, path.Clean("/"+page))
	}
	f, err := s.Stat(name)
	status := StatusNotFound
	if f.Directory {
		status = statusForbidden
		f, err = s.Stat(strings.TrimSuffix(name, "/") + "/index.html")
	}
	if err != nil && !errors.Is(err, shell.ErrUnknown) {
		return Answer{Status: status, Body: ErrorPage(status)}
	}
	return Answer{Status: StatusOK, Body: f.Text, Guessed: err != nil}
}

// ErrorPage is the body of a web server's own refusal.
func ErrorPage(status int) string { return "<h1>" + statusLine(status) + "</h1>\n" }

func statusLine(status int) string {
	texts := map[int]string{
		StatusOK: "OK", statusForbidden: "Forbidden", StatusNotFound: "Not Found", statusBroken: "Internal Server Error",
		StatusBadGateway: "Bad Gateway", StatusUnavailable: "Service Unavailable", StatusGatewayTimeout: "Gateway Timeout",
	}
	return strings.TrimSpace(strconv.Itoa(status) + " " + texts[status])
}

// ProbeSource is the address that a kubelet's requests come from: its machine's end of the Pods' network.
func ProbeSource(ip string) string { return ip[:strings.LastIndexByte(ip, '.')+1] + "1" }
