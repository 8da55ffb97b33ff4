package server_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/coder/websocket"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubestep/kubestep/server"
)

const empty = `{"scenario": "empty"}`

func serveWithin(t *testing.T, limits map[string]int) *site {
	return serveWith(t, server.Options{DataDir: t.TempDir(), Limits: limits})
}

func configMap(number, size int) string {
	return fmt.Sprintf(`{"apply": [{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "c%d"}, "data": {"a": %q}}]}`, number, strings.Repeat("x", size))
}

func (l *lab) put(name string, size int) (int, string) {
	return l.request(http.MethodPut, "/api/labs/"+l.ID+"/files/"+name, strings.Repeat("#", size), "Authorization", "Bearer "+l.Token)
}

// firstWords opens a socket, leaves it open, and answers as a request would.
func (l *lab) firstWords(route string) (int, string) {
	socket, _, err := websocket.Dial(l.t.Context(), l.url+"/labs/"+l.ID+"/"+route+"?token="+l.Token, nil) //nolint:bodyclose // Dial does
	require.NoError(l.t, err)
	l.t.Cleanup(func() { _ = socket.CloseNow() })
	socket.SetReadLimit(1 << 24)
	_, data, err := socket.Read(l.t.Context())
	require.NoError(l.t, err)
	return http.StatusOK, string(data)
}

func TestEachLimitRefusesInWordsAndSparesOtherLabs(t *testing.T) {
	another := func(l *lab, _ int) (int, string) { return l.request(http.MethodPost, "/api/labs", empty) }
	command := func(size int) func(*lab, int) (int, string) {
		return func(l *lab, i int) (int, string) { return l.try("commands", configMap(i, size)) }
	}
	anHour := func(l *lab, _ int) (int, string) { return l.try("advance", `{"for": "1h"}`) }
	for name, limit := range map[string]struct {
		most   int
		more   func(l *lab, i int) (int, string)
		status int
		says   string
	}{
		"labs":         {3, another, 403, "at most 3 stored labs (--max-labs)"},
		"making-rate":  {1, another, 429, "at most 1 new labs"},
		"commands":     {3, command(1), 403, "at most 3 commands"},
		"history":      {1, command(200_000), 403, "at most 1 MiB of commands"},
		"request-size": {1, command(2 << 20), 413, "at most 1 MiB in one request"},
		"request-rate": {1, command(1), 429, "at most 1 requests a second"},
		"objects":      {60, command(1), 403, "at most 60 objects"},
		"disk":         {1, command(200_000), 507, "disk is full"},
		"steps":        {500, anHour, 200, "taken 500 steps"},
		"kept-steps":   {3, command(1), 200, "recorded 3 steps"},
		"files":        {2, func(l *lab, i int) (int, string) { return l.put("f"+strconv.Itoa(i), 1) }, 403, "at most 2 files"},
		"file-size":    {1, func(l *lab, i int) (int, string) { return l.put("f"+strconv.Itoa(i), 600_000) }, 403, "at most 1 MiB of files"},
		"viewers":      {2, func(l *lab, _ int) (int, string) { return l.firstWords("live") }, 200, "at most 2 pages"},
		"terminals":    {2, func(l *lab, _ int) (int, string) { return l.firstWords("terminal") }, 200, "at most 2 terminals"},
		"nodes": {4, func(l *lab, i int) (int, string) {
			return l.try("commands", fmt.Sprintf(`{"apply": [{"apiVersion": "v1", "kind": "Node", "metadata": {"name": "n%d"}}]}`, i))
		}, 403, "at most 4 nodes"},
		"links": {2, func(l *lab, _ int) (int, string) {
			l.call("advance", `{"for": "1s"}`)
			return l.try("links", "")
		}, 403, "at most 2 stored short links"},
	} {
		t.Run(name, func(t *testing.T) {
			s := serveWithin(t, map[string]int{name: limit.most})
			greedy, other := s.create(empty), s.create(empty)
			status, text := limit.more(greedy, 0)
			for i := 1; i < 100 && !strings.Contains(text, limit.says); i++ {
				status, text = limit.more(greedy, i)
			}
			assert.Contains(t, text, limit.says)
			assert.Equal(t, limit.status, status)
			assert.Empty(t, other.pods())
			if name != "disk" {
				other.call("commands", powerOff)
			}
		})
	}
}

func TestAnUnwatchedLabMakesRoomAndAWatchedOneDoesNot(t *testing.T) {
	s := serveWithin(t, map[string]int{"open-labs": 1})
	first := s.create(empty)
	first.call("advance", `{"for": "7s"}`)
	first.watch()
	status, text := s.request(http.MethodPost, "/api/labs", empty)
	assert.Equal(t, http.StatusTooManyRequests, status)
	assert.Contains(t, text, "--max-open-labs")

	s = serveWithin(t, map[string]int{"open-labs": 2})
	first = s.create(empty)
	first.call("advance", `{"for": "7s"}`)
	for range 5 {
		s.create(empty).call("commands", powerOff)
	}
	assert.Equal(t, "8s/0", first.call("advance", `{"for": "1s"}`).At)
}

func TestConnectionsPastTheLimitAreTold(t *testing.T) {
	s := serveWithin(t, map[string]int{"connections": 3})
	for range 3 {
		silent, err := net.Dial("tcp", strings.TrimPrefix(s.url, "http://"))
		require.NoError(t, err)
		t.Cleanup(func() { _ = silent.Close() })
	}
	status, text := s.request(http.MethodGet, "/", "")
	assert.Equal(t, http.StatusTooManyRequests, status)
	assert.Contains(t, text, "--max-connections")
}

func TestBehindAProxyEachClientHasItsOwnRate(t *testing.T) {
	s := serveWith(t, server.Options{DataDir: t.TempDir(), PublicURL: "https://learn.example.org", Limits: map[string]int{"making-rate": 1}})
	from := func(hops string) int {
		status, _ := s.request(http.MethodPost, "/api/labs", `{"scenario": "none such"}`, "X-Forwarded-For", hops)
		return status
	}
	for i := range 20 {
		from(fmt.Sprintf("192.0.2.%d, 2001:db8::%d", i, i))
	}
	assert.Equal(t, http.StatusTooManyRequests, from("2001:db8::ffff"), "only the last hop counts, and of IPv6 only the network")
	assert.Equal(t, http.StatusBadRequest, from("2001:db8:1::1"))
}

const (
	millionReplicas = `{"apply": [{"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "many"}, "spec": {"replicas": 1000000,
		"selector": {"matchLabels": {"app": "many"}}, "template": {"metadata": {"labels": {"app": "many"}}, "spec": {"containers": [{"name": "c", "image": "nginx"}]}}}}]}`
	forkBomb = `{"apply": [{"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "bomb"},
		"spec": {"containers": [{"name": "c", "image": "busybox", "command": ["sh", "-c", "f() { f | f & }; while true; do f; done"]}]}}]}`
	everyMinute = `{"apply": [{"apiVersion": "batch/v1", "kind": "CronJob", "metadata": {"name": "tick"}, "spec": {"schedule": "* * * * *",
		"jobTemplate": {"spec": {"template": {"spec": {"restartPolicy": "Never", "containers": [{"name": "c", "image": "busybox", "command": ["true"]}]}}}}}}]}`
)

// endless is a scenario file that opens when a CronJob has run every minute for nine years.
func endless(t *testing.T) string {
	file := `{"version": 1, "start": "80000h", "nodes": [{"name": "a"}], "commands": [{"at": "0s", ` + everyMinute[1:] + `]}`
	body, err := json.Marshal(map[string]string{"file": file})
	require.NoError(t, err)
	return string(body)
}

var noStepLimit = map[string]int{"steps": 1e9, "kept-steps": 1e9, "work": 1000}

func TestLabsThatRunAwayLeaveOthersWorking(t *testing.T) {
	s := serveWithin(t, noStepLimit)
	answers := make(chan string, 4)
	post := func(path, token, body string) {
		request, err := http.NewRequest(http.MethodPost, s.url+path, strings.NewReader(body))
		require.NoError(t, err)
		request.Header.Set("Authorization", "Bearer "+token)
		go func() {
			response, err := http.DefaultClient.Do(request)
			if !assert.NoError(t, err) {
				answers <- ""
				return
			}
			text, _ := io.ReadAll(response.Body)
			assert.NoError(t, response.Body.Close())
			answers <- string(text)
		}()
	}
	for _, command := range []string{millionReplicas, forkBomb, everyMinute} {
		l := s.create(empty)
		l.call("commands", command)
		l.watch() // and never read again
		post("/api/labs/"+l.ID+"/advance", l.Token, `{"for": "80000h"}`)
	}
	post("/api/labs", "", endless(t))

	modest := s.create(`{}`)
	for range 20 {
		modest.call("advance", `{"for": "1s"}`)
	}
	assert.Len(t, modest.pods(), 3)
	assert.Empty(t, answers, "the others are still at work")
	s.stop()
	for range cap(answers) {
		assert.Contains(t, <-answers, "shutting down")
	}
}

func TestWorkPastTheLimitStopsAndSaysSo(t *testing.T) {
	s := serveWithin(t, map[string]int{"steps": 1e9, "kept-steps": 1e9, "work": 1})
	status, text := s.request(http.MethodPost, "/api/labs", endless(t))
	assert.Equal(t, http.StatusForbidden, status)
	assert.Contains(t, text, "at most 1 seconds of work")

	l := s.create(empty)
	l.call("commands", everyMinute)
	_, text = l.try("advance", `{"for": "80000h"}`)
	assert.Contains(t, text, "--max-work")
	assert.NotEqual(t, "1s/0", l.call("advance", `{"for": "1s"}`).At, "it goes on from where it was stopped")
}

func TestLimitsAreCheckedAndInTheManual(t *testing.T) {
	manual, err := os.ReadFile("../docs/hosting.md")
	require.NoError(t, err)
	for _, limit := range server.Limits() {
		assert.Contains(t, strings.ReplaceAll(string(manual), ",", ""), fmt.Sprintf("| `--max-%s` | %d | %s", limit.Name, limit.Usual, strings.ReplaceAll(limit.Counts, ",", "")))
	}
	for want, limits := range map[string]map[string]int{`no limit named "pods"`: {"pods": 1}, "--max-labs is 0": {"labs": 0}} {
		assert.ErrorContains(t, server.Serve(t.Context(), loopback(t), server.Options{DataDir: t.TempDir(), Limits: limits}), want)
	}
}

func TestADraftIsRehearsedWithinTheServersLimits(t *testing.T) {
	l := serveWithin(t, map[string]int{"files": 1}).create(empty)
	problems := l.draft("/rehearse", "{version: 1, files: {a: x, b: x}}").Problems
	require.Len(t, problems, 1)
	assert.Contains(t, problems[0].Message, "--max-files")
}
