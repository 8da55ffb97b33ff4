package machine

import (
	"cmp"
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"path"
	"strconv"
	"strings"

	"github.com/kubestep/kubestep/engine/internal/shell"
	"github.com/kubestep/kubestep/engine/model"
)

const nameServer = "10.96.0.10"

var (
	errNoName   = errors.New("name does not resolve")
	errTimedOut = errors.New("timed out")
	errReset    = errors.New("connection reset by peer")
)

// clients are the tools that use the network.
var clients map[string]shell.Tool

// The table refers to code that looks things up in it, so it cannot be initialised where it is declared.
func init() {
	clients = map[string]shell.Tool{"wget": wget, "curl": curl, "nc": netcat, "nslookup": nslookup}
}

func (s *system) resolve(host string) (fullName, ip string, found bool) {
	if _, err := netip.ParseAddr(host); err == nil {
		return host, host, true
	}
	switch host {
	case "localhost":
		return host, "127.0.0.1", true
	case s.hostname():
		return host, s.ip, true
	}
	return networks.At(s.w, "").Resolve(s.w, s.launch.Pod.Namespace, host)
}

// send makes a request from the container, and says what address it went to.
func (s *system) send(from Client, host string, request Request) (answer Answer, ip string) {
	_, ip, found := s.resolve(host)
	switch from.IP = s.ip; {
	case !found:
		return Answer{Err: errNoName}, ""
	case strings.HasPrefix(ip, "127."), ip == "::1", ip == "0.0.0.0":
		from.IP = "127.0.0.1"
		return Serve(s.w, from, s.ip, request), ip
	}
	return networks.At(s.w, "").Carry(s.w, from, ip, request), ip
}

// exchange makes a request for a tool, and waits for its answer for at most patience seconds, if that is given.
// Until ended is true, the tool must return Pending.
func exchange(c *shell.Call, agent, host string, request Request, patience string) (answer Answer, ip string, ended bool) {
	s, memo := systemOf(c), c.Memo
	if memo.Marks == nil {
		c.Spend(20)
		if answer, ip = s.send(Client{Agent: agent}, host, request); answer.Took == 0 {
			return answer, ip, true
		}
		// The memo has the answer, when it comes, and when the tool gives up.
		limit, _ := shell.ParseLength(patience) // without one it waits for ever
		memo.Text = strings.Join([]string{ip, answer.server, answer.run, answer.Body}, "\x00")
		memo.Marks = []int64{int64(answer.Status), int64(s.Now() + answer.Took), int64(s.Now() + cmp.Or(limit, Never))}
	}
	kept := strings.SplitN(memo.Text, "\x00", 4)
	ip, due, limit := kept[0], model.Time(memo.Marks[1]), model.Time(memo.Marks[2])
	server := containers.At(s.w, kept[1])
	switch cut := server.ID != kept[2] || !server.Running && server.FinishedAt < due; {
	case cut && (s.Now() < due || server.ID != ""):
		return Answer{Err: errReset}, ip, true
	case s.Now() >= due:
		return Answer{Status: int(memo.Marks[0]), Body: kept[3]}, ip, true
	case s.Now() >= limit:
		return Answer{Err: errTimedOut}, ip, true
	case due >= Never && !server.hangs(s.w):
		memo.Marks = nil // the server has come round, and reads the request now
		c.Sleep(model.Millisecond)
	default:
		// It looks every second whether the server is still there.
		c.Sleep(min(due, limit, s.Now()+model.Second) - s.Now())
	}
	return Answer{}, ip, false
}

func parseURL(text string) (address *url.URL, request Request, valid bool) {
	if !strings.Contains(text, "://") {
		text = "http://" + text
	}
	address, err := url.Parse(text)
	if err != nil {
		return nil, request, false
	}
	request.Port, valid = parsePort(cmp.Or(address.Port(), map[string]string{"http": "80", "https": "443"}[address.Scheme]))
	request.Path = address.RequestURI()
	return address, request, valid
}

// sentence is an error as the C library words it.
func sentence(err error) string { return strings.ToUpper(err.Error()[:1]) + err.Error()[1:] }

func wget(c *shell.Call) int {
	options, urls, known := c.Options("q|quiet O|output-document= T|timeout= S|server-response spider t|tries= header= U= no-check-certificate no-verbose")
	if !known || len(urls) != 1 {
		return c.Unsure()
	}
	address, request, valid := parseURL(urls[0])
	if !valid {
		return c.Unsure()
	}
	answer, ip, ended := exchange(c, "Wget", address.Hostname(), request, cmp.Or(options["T"], "900"))
	switch {
	case !ended:
		return shell.Pending
	case errors.Is(answer.Err, errNoName):
		return c.Fail(1, "bad address '%s'", address.Host)
	case answer.Guessed:
		c.Unsure()
	}
	if options["q"] == "" {
		c.Warn(fmt.Sprintf("Connecting to %s (%s:%d)\n", address.Host, ip, request.Port))
	}
	switch {
	case errors.Is(answer.Err, errTimedOut):
		return c.Fail(1, "download timed out")
	case errors.Is(answer.Err, errReset):
		return c.Fail(1, "error getting response: %s", sentence(answer.Err))
	case answer.Err != nil:
		return c.Fail(1, "can't connect to remote host (%s): %s", ip, sentence(answer.Err))
	case options["S"] != "":
		c.Warn("  HTTP/1.1 " + statusLine(answer.Status) + "\n")
	}
	switch {
	case answer.Status >= 400:
		return c.Fail(1, "server returned error: HTTP/1.1 %s", statusLine(answer.Status))
	case options["spider"] != "":
		return 0
	}
	_, name := path.Split(address.Path)
	return deliver(c, cmp.Or(options["O"], name, "index.html"), answer.Body, 1)
}

func deliver(c *shell.Call, name, text string, failure int) int {
	if name == "-" {
		return c.Print(text)
	}
	if err := c.Save(name, text, false); err != nil {
		return c.Fail(failure, "can't open '%s': %v", name, err)
	}
	return 0
}

func curl(c *shell.Call) int {
	options, urls, known := c.Options("s|silent S|show-error f|fail o|output= m|max-time= w|write-out= I|head i|include " +
		"L|location k|insecure H|header= connect-timeout= X|request= d|data=")
	if !known || len(urls) != 1 {
		return c.Unsure()
	}
	address, request, valid := parseURL(urls[0])
	report := strings.ReplaceAll(options["w"], `\n`, "\n")
	if !valid || strings.Count(report, "%{") != strings.Count(report, "%{http_code}") {
		return c.Unsure()
	}
	answer, _, ended := exchange(c, "curl/8.14.1", address.Hostname(), request, options["m"])
	if !ended {
		return shell.Pending
	}
	if answer.Guessed {
		c.Unsure()
	}
	code, complaint := curlFailure(answer, address.Hostname(), request.Port, options["f"] != "")
	if head := "HTTP/1.1 " + statusLine(answer.Status) + "\nContent-Length: " + strconv.Itoa(len(answer.Body)) + "\n\n"; options["I"] != "" {
		answer.Body = head
	} else if options["i"] != "" {
		answer.Body = head + answer.Body
	}
	if code == 0 {
		code = deliver(c, cmp.Or(options["o"], "-"), answer.Body, 23)
	} else if options["s"] == "" || options["S"] != "" {
		c.Fail(code, "(%d) %s", code, complaint)
	}
	c.Print(strings.ReplaceAll(report, "%{http_code}", fmt.Sprintf("%03d", answer.Status)))
	return code
}

func curlFailure(answer Answer, host string, port int32, strict bool) (code int, complaint string) {
	switch {
	case errors.Is(answer.Err, errNoName):
		return 6, "Could not resolve host: " + host
	case errors.Is(answer.Err, errTimedOut):
		return 28, "Operation timed out"
	case errors.Is(answer.Err, errReset):
		return 56, "Recv failure: " + sentence(answer.Err)
	case answer.Err != nil:
		return 7, fmt.Sprintf("Failed to connect to %s port %d: %s", host, port, sentence(answer.Err))
	case strict && answer.Status >= 400:
		return 22, "The requested URL returned error: " + strconv.Itoa(answer.Status)
	}
	return 0, ""
}

// netcat is modelled for trying a port, and for holding one open.
func netcat(c *shell.Call) int {
	options, operands, known := c.Options("z v w= l k p= n")
	if known && options["l"] != "" {
		if c.Memo.Count++; c.Memo.Count == 1 && !systemOf(c).listen(c.PID(), cmp.Or(options["p"], strings.Join(operands, ""))) {
			return c.Fail(1, "bind: Address already in use")
		}
		return shell.Pending
	}
	if !known || len(operands) != 2 {
		return c.Unsure()
	}
	port, valid := parsePort(operands[1])
	if !valid {
		return c.Unsure()
	}
	answer, ip := systemOf(c).send(Client{}, operands[0], Request{Port: port})
	switch verbose := options["v"] != ""; {
	case errors.Is(answer.Err, errNoName):
		return c.Fail(1, "bad address '%s'", operands[0])
	case answer.Err != nil && verbose:
		return c.Fail(1, "%s (%s:%d): %s", operands[0], ip, port, sentence(answer.Err))
	case answer.Err != nil:
		return 1
	case answer.Guessed, options["z"] == "":
		return c.Unsure()
	case verbose:
		c.Warn(fmt.Sprintf("%s (%s:%d) open\n", operands[0], ip, port))
	}
	return 0
}

func nslookup(c *shell.Call) int {
	if len(c.Args) != 1 {
		return c.Unsure()
	}
	name, ip, found := systemOf(c).resolve(c.Args[0])
	c.Print(fmt.Sprintf("Server:\t\t%[1]s\nAddress:\t%[1]s:53\n\n", nameServer))
	if !found {
		c.Print("** server can't find " + c.Args[0] + ": NXDOMAIN\n")
		return 1
	}
	if c.Print("Name:\t" + name + "\n"); ip == "" {
		return c.Unsure()
	}
	return c.Print("Address: " + ip + "\n")
}

// ask is "@ask VARIABLE HOST PORT", for a server's own client. If no answer comes it fails, and the variable says why.
func ask(c *shell.Call) int {
	port, _ := parsePort(c.Args[2]) // nothing listens on what is no port
	answer, _, ended := exchange(c, "", c.Args[1], Request{Port: port, Command: "ping"}, "")
	switch {
	case !ended:
		return shell.Pending
	case answer.Err != nil:
		c.Set(c.Args[0], sentence(answer.Err))
		return 1
	case answer.Guessed:
		systemOf(c).note("the way to " + c.Args[1])
	}
	return 0
}
