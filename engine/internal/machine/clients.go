package machine

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"path"
	"strconv"
	"strings"

	"github.com/kubestep/kubestep/engine/internal/shell"
	"github.com/kubestep/kubestep/engine/model"
)

// clients are the tools that use the network.
var clients map[string]shell.Tool

// The table refers to code that looks things up in it, so it cannot be initialised where it is declared.
func init() {
	clients = map[string]shell.Tool{"wget": wget, "curl": curl, "nc": netcat, "nslookup": nslookup}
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

// hostHeader is the name in a header such as "Host: shop.example", or "" for any other header.
func hostHeader(header string) string {
	if name, value, _ := strings.Cut(header, ":"); strings.EqualFold(name, "host") {
		return strings.TrimSpace(value)
	}
	return ""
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
	answer, ip, ended := exchange(c, Client{Agent: "Wget", Host: hostHeader(options["header"])}, address.Hostname(), request, cmp.Or(options["T"], "900"), "")
	switch {
	case !ended:
		return shell.Pending
	case errors.Is(answer.Err, ErrNoName):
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
	answer, _, ended := exchange(c, Client{Agent: "curl/8.14.1", Host: hostHeader(options["H"])}, address.Hostname(), request, options["m"], options["connect-timeout"])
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
	case errors.Is(answer.Err, ErrNoName):
		return 6, "Could not resolve host: " + host
	case errors.Is(answer.Err, errTimedOut), errors.Is(answer.Err, ErrDropped):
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
	answer, ip, ended := exchange(c, Client{}, operands[0], Request{Port: port}, "", options["w"])
	switch verbose := options["v"] != ""; {
	case !ended:
		return shell.Pending
	case errors.Is(answer.Err, ErrNoName):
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
	found := systemOf(c).resolve(c.Args[0])
	if errors.Is(found.Err, ErrDropped) {
		if c.Memo.Count == 0 {
			c.Memo.Count = int64(systemOf(c).Now() + dnsPatience)
		}
		if left := model.Time(c.Memo.Count) - systemOf(c).Now(); left > 0 {
			return c.Sleep(left)
		}
		c.Print(";; connection timed out; no servers could be reached\n\n")
		return 1
	}
	text := fmt.Sprintf("Server:\t\t%[1]s\nAddress:\t%[1]s:53\n\n", NameServer)
	if found.Alias != "" {
		text += found.Name + "\tcanonical name = " + found.Alias + "\n"
	}
	if found.Err != nil {
		c.Print(text + "** server can't find " + cmp.Or(found.Alias, c.Args[0]) + ": NXDOMAIN\n")
		return 1
	}
	for _, ip := range found.IPs {
		text += "Name:\t" + cmp.Or(found.Alias, found.Name) + "\nAddress: " + ip + "\n"
	}
	return c.Print(text)
}

// ask is "@ask VARIABLE HOST PORT", for a server's own client. If no answer comes it fails, and the variable says why.
func ask(c *shell.Call) int {
	port, _ := parsePort(c.Args[2]) // nothing listens on what is no port
	answer, _, ended := exchange(c, Client{}, c.Args[1], Request{Port: port, Command: "ping"}, "", "")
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
