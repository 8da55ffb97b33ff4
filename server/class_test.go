package server_test

import (
	"context"
	"encoding/json"
	"net/http"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubestep/kubestep/server"
)

// person is a browser in a class. got is all that it has been sent.
type person struct {
	*site
	cookie, code string
	socket       *websocket.Conn
	view         string
	got          strings.Builder
}

func (p *person) call(method, path, body string) (int, string) {
	status, text := p.request(method, path, body, "Cookie", p.cookie)
	p.got.WriteString(text)
	return status, text
}

func (p *person) dial(path string) (*websocket.Conn, error) {
	socket, _, err := websocket.Dial(p.t.Context(), p.url+path, &websocket.DialOptions{HTTPHeader: http.Header{"Cookie": {p.cookie}}}) //nolint:bodyclose // Dial does
	if err == nil {
		socket.SetReadLimit(1 << 24)
		p.t.Cleanup(func() { _ = socket.CloseNow() })
	}
	return socket, err
}

func (p *person) connect() {
	var err error
	p.socket, err = p.dial("/c/" + p.code + "/live")
	require.NoError(p.t, err)
	p.awaits(p.socket, `"view"`)
}

// awaits reads until a message matches, and returns that.
func (p *person) awaits(socket *websocket.Conn, pattern string) string {
	p.t.Helper()
	ctx, cancel := context.WithTimeout(p.t.Context(), time.Minute)
	defer cancel()
	for {
		_, data, err := socket.Read(ctx)
		require.NoError(p.t, err, pattern)
		var news struct{ View, HTML string }
		require.NoError(p.t, json.Unmarshal(data, &news))
		if p.got.WriteString(news.HTML + string(data)); news.View != "" {
			p.view = news.View
		}
		if regexp.MustCompile(pattern).MatchString(news.HTML + string(data)) {
			return news.HTML + string(data)
		}
	}
}

func (p *person) does(action, until string) string {
	p.t.Helper()
	require.NoError(p.t, p.socket.Write(p.t.Context(), websocket.MessageText, []byte(action)))
	return p.awaits(p.socket, until)
}

// lab is the one that the person's page shows.
func (p *person) lab() string { return p.view[strings.Index(p.view, "/")+1:] }

func newClass(t *testing.T, scenario string) (teacher, ada, bo *person) {
	return newClassOn(serve(t, t.TempDir()), scenario)
}

func newClassOn(s *site, scenario string) (teacher, ada, bo *person) {
	t := s.t
	teacher = &person{site: s, cookie: "kubestep=teacher"}
	var made struct{ ID, Code string }
	_, text := teacher.call(http.MethodPost, "/api/labs", `{"scenario": "`+scenario+`"}`)
	require.NoError(t, json.Unmarshal([]byte(text), &made))
	_, text = teacher.call(http.MethodPost, "/api/labs/"+made.ID+"/class", "")
	require.NoError(t, json.Unmarshal([]byte(text), &made))
	teacher.code = made.Code
	teacher.connect()
	join := func(name string) *person {
		p := &person{site: s, cookie: "kubestep=" + name, code: made.Code}
		status, text := p.call(http.MethodPost, "/c/"+made.Code+"/join", `{"name": "`+name+`"}`)
		require.Equal(t, http.StatusOK, status, text)
		p.connect()
		return p
	}
	return teacher, join("ada"), join("bo")
}

// cannotReach tries every way into a lab.
func (p *person) cannotReach(id string) {
	for _, route := range []string{
		"POST /api/labs/ID/advance", "POST /api/labs/ID/commands", "POST /api/labs/ID/links", "POST /api/labs/ID/share", "POST /api/labs/ID/class",
		"POST /api/labs/ID/kubeconfig", "GET /api/labs/ID/scenario", "GET /api/labs/ID/record", "GET /api/labs/ID/files", "DELETE /api/labs/ID", "GET /labs/ID/terminal",
	} {
		method, path, _ := strings.Cut(strings.Replace(route, "ID", id, 1), " ")
		status, _ := p.call(method, path, "{}")
		assert.Contains(p.t, []int{http.StatusUnauthorized, http.StatusNotFound}, status, route)
	}
	for _, source := range []string{"copy", "restart"} {
		status, _ := p.call(http.MethodPost, "/api/labs", `{"`+source+`": "`+id+`"}`)
		assert.Contains(p.t, []int{http.StatusUnauthorized, http.StatusNotFound}, status, source)
	}
}

func TestClassALearnerNeverControlsTheTeachersLab(t *testing.T) {
	teacher, ada, _ := newClass(t, "relay")
	ada.call(http.MethodGet, "/c/"+ada.code, "")
	stage, err := ada.dial("/labs/class-" + ada.code + "/live")
	require.NoError(t, err)
	require.NoError(t, stage.Write(t.Context(), websocket.MessageText, []byte(`{"do": "step"}`)))
	ada.awaits(stage, "class-teacher")
	for _, action := range []string{"go", "show", "hands-on", "reveal", "lock", "end", "remove", "project", "point", "hide"} {
		ada.does(`{"do": "`+action+`", "number": 1}`, "class-teacher")
	}
	for _, route := range []string{"GET /notes", "GET /results.csv", "POST /key", "POST /teach"} {
		method, path, _ := strings.Cut(route, " ")
		status, _ := ada.call(method, "/c/"+ada.code+path, "{}")
		assert.Equal(t, http.StatusForbidden, status, route)
	}
	assert.NotContains(t, ada.got.String(), teacher.lab())
	ada.cannotReach(teacher.lab())
	ada.cannotReach("class-" + ada.code)

	teacher.does(`{"do": "remove", "number": 1}`, "1 joined")
	for err == nil {
		_, _, err = stage.Read(t.Context())
	}
	status, _ := ada.call(http.MethodGet, "/labs/class-"+ada.code+"/panel?name=events", "")
	assert.Equal(t, http.StatusForbidden, status)
}

func TestClassALearnerNeverSeesAnothersLab(t *testing.T) {
	_, ada, bo := newClass(t, "relay")
	bo.does(`{"do": "fork"}`, "working/")
	_, page := ada.call(http.MethodGet, "/c/"+ada.code+"?projector&look="+bo.lab(), "")
	assert.Contains(t, page, `data-role="following"`)
	ada.does(`{"do": "return", "number": 1}`, "you have no lab 1")
	assert.NotContains(t, ada.got.String(), bo.lab())
	ada.cannotReach(bo.lab())
	_, err := ada.dial("/labs/" + bo.lab() + "/live")
	require.Error(t, err)
}

func TestClassALearnerNeverVotesTwice(t *testing.T) {
	teacher, ada, bo := newClass(t, "relay")
	teacher.does(`{"do": "ask", "text": "Which?", "choices": "a\nb"}`, "0 of 2")
	ada.does(`{"do": "vote", "number": 3}`, "from 1 to 2")
	ada.does(`{"do": "vote", "number": 1}`, "Your answer is in")
	ada.call(http.MethodPost, "/c/"+ada.code+"/join", `{"name": "again"}`)
	ada.connect()
	ada.does(`{"do": "vote", "number": 2}`, "class-voted")
	assert.Contains(t, teacher.does(`{"do": "reveal"}`, "Show the outcome"), "1 of 2")
	bo.does(`{"do": "vote", "number": 2}`, "class-voted")
}

func TestClassALearnerNeverGetsAnAnswerEarly(t *testing.T) {
	const explanation, marked = "Nobody brought it back", `prose right`
	teacher, ada, _ := newClass(t, "replaced-or-restarted")
	teacher.does(`{"do": "ask-lesson"}`, "0 of 2")
	ada.call(http.MethodGet, "/c/"+ada.code, "")
	stage, err := ada.dial("/labs/class-" + ada.code + "/live")
	require.NoError(t, err)
	ada.awaits(stage, `"full":true`)
	ada.does(`{"do": "vote", "number": 2}`, "Your answer is in")
	ada.does(`{"do": "fork"}`, "class-asking")
	teacher.does(`{"do": "reveal"}`, "Show the outcome")
	ada.awaits(ada.socket, `class="votes">1`)
	assert.NotRegexp(t, explanation+"|"+marked, ada.got.String())

	teacher.does(`{"do": "reveal"}`, marked)
	ada.awaits(ada.socket, marked)
	ada.awaits(stage, explanation)
	ada.does(`{"do": "fork"}`, "working/")
	status, text := ada.call(http.MethodGet, "/api/labs/"+ada.lab()+"/scenario", "")
	assert.Equal(t, http.StatusForbidden, status, "the later beats' answers are in it: %s", text)
}

func TestClassALearnerNeverGetsAHiddenFault(t *testing.T) {
	teacher, ada, _ := newClass(t, "traffic")
	teacher.does(`{"do": "hands-on"}`, "Call everyone back")
	ada.awaits(ada.socket, "working/")
	own, err := ada.dial("/labs/" + ada.lab() + "/live")
	require.NoError(t, err)
	teacher.does(`{"do": "hide", "text": "stop-kubelet", "target": "node/node-2"}`, "hidden-faults")
	ada.awaits(own, "The cause is hidden")
	ada.call(http.MethodPost, "/api/labs/"+ada.lab()+"/advance", `{"for": "2m"}`)
	ada.awaits(own, "NotReady")
	for _, name := range []string{"steps", "branches", "node/node-2", "lanes:", "charts:", "component/chaos"} {
		ada.call(http.MethodGet, "/labs/"+ada.lab()+"/panel?name="+name, "")
	}
	for _, route := range []string{"POST /links", "POST /share", "POST /class", "GET /scenario", "GET /record"} {
		method, path, _ := strings.Cut(route, " ")
		status, _ := ada.call(method, "/api/labs/"+ada.lab()+path, "")
		assert.Equal(t, http.StatusForbidden, status, route)
	}
	status, _ := ada.call(http.MethodPost, "/api/labs", `{"copy": "`+ada.lab()+`"}`)
	assert.Equal(t, http.StatusForbidden, status)
	assert.Empty(t, regexp.MustCompile(`.{0,80}(stop-kubelet|kubelet stopped|stop the kubelet)`).FindAllString(ada.got.String(), 3))

	late := &person{site: ada.site, cookie: "kubestep=late", code: ada.code}
	late.call(http.MethodPost, "/c/"+late.code+"/join", `{"name": "late"}`)
	late.connect()
	theirs, err := late.dial("/labs/" + late.lab() + "/live")
	require.NoError(t, err)
	late.awaits(theirs, "The cause is hidden")
	require.NoError(t, teacher.socket.Write(t.Context(), websocket.MessageText, []byte(`{"do": "unhide"}`)))
	late.awaits(theirs, "stop-kubelet")
}

func TestClassALatecomersCopyWaitsForTheAnswer(t *testing.T) {
	teacher, ada, _ := newClass(t, "relay")
	teacher.does(`{"do": "hands-on"}`, "Call everyone back")
	ada.awaits(ada.socket, "working/")
	teacher.does(`{"do": "ask", "text": "Which?", "choices": "a\nb"}`, "0 of 2")
	late := &person{site: ada.site, cookie: "kubestep=late", code: ada.code}
	late.call(http.MethodPost, "/c/"+late.code+"/join", `{"name": "late"}`)
	late.connect()
	assert.Contains(t, late.view, "following/")
	teacher.does(`{"do": "reveal"}`, "Show the outcome")
	teacher.does(`{"do": "reveal"}`, `"view"`)
	late.awaits(late.socket, "working/")
}

func TestClassTheProjectorLeavesALabThatIsDeleted(t *testing.T) {
	teacher, ada, _ := newClass(t, "relay")
	ada.does(`{"do": "fork"}`, "working/")
	shows := func(p *person, role string) func() bool {
		return func() bool {
			_, page := p.call(http.MethodGet, "/c/"+p.code+"?projector", "")
			return strings.Contains(page, `data-role="`+role+`"`)
		}
	}
	teacher.does(`{"do": "project", "text": "`+ada.lab()+`"}`, `"view"`)
	require.Eventually(t, shows(teacher, "projecting"), time.Minute, 50*time.Millisecond)
	ada.call(http.MethodDelete, "/api/labs/"+ada.lab(), "")
	require.Eventually(t, shows(teacher, "projector"), time.Minute, 50*time.Millisecond)
	assert.True(t, shows(ada, "following")())
}

func TestClassLabsCountAgainstTheRateOfMaking(t *testing.T) {
	teacher, ada, _ := newClassOn(serveWithin(t, map[string]int{"making-rate": 1}), "empty")
	for p, action := range map[*person]string{teacher: `{"do": "again"}`, ada: `{"do": "fork"}`} {
		for range 12 {
			require.NoError(t, p.socket.Write(t.Context(), websocket.MessageText, []byte(action)))
		}
		p.awaits(p.socket, "limit.making-rate")
	}
}

func TestClassCodesCannotBeGuessedAndTheRoomStaysIn(t *testing.T) {
	_, ada, _ := newClass(t, "relay")
	stranger, status, tries := &person{site: ada.site, cookie: "kubestep=stranger"}, 0, 0
	for ; status != http.StatusTooManyRequests && tries < 1000; tries++ {
		status, _ = stranger.call(http.MethodPost, "/c/AAAAAA/join", `{"name": "x"}`)
	}
	assert.Equal(t, http.StatusTooManyRequests, status)
	assert.Greater(t, tries, 100, "a hall may mistype")
	status, _ = ada.call(http.MethodGet, "/labs/class-"+ada.code+"/panel?name=events", "")
	assert.Equal(t, http.StatusOK, status)
}

func TestClassAddressesAreThoseOfTheRoomOrTheProxy(t *testing.T) {
	for want, options := range map[string]server.Options{
		"http://192.0.2.5:8080": {RoomURL: "http://192.0.2.5:8080"}, "https://learn.example.org": {PublicURL: "https://learn.example.org/"},
	} {
		options.DataDir = t.TempDir()
		teacher := &person{site: serveWith(t, options), cookie: "kubestep=teacher"}
		var made struct{ ID, Code string }
		_, text := teacher.call(http.MethodPost, "/api/labs", "{}")
		require.NoError(t, json.Unmarshal([]byte(text), &made))
		_, text = teacher.call(http.MethodPost, "/api/labs/"+made.ID+"/class", "")
		require.NoError(t, json.Unmarshal([]byte(text), &made))
		teacher.code = made.Code
		teacher.connect()
		assert.Contains(t, teacher.got.String(), `value="`+want+"/c/"+made.Code+`"`)

		status, text := teacher.request(http.MethodPost, "/api/labs", "{}", "Host", "learn.example.org")
		assert.Equal(t, options.PublicURL != "", status == http.StatusCreated && strings.Contains(text, want+"/labs/"))
		status, _ = teacher.request(http.MethodGet, "/healthz", "", "Host", "other.example.org", "X-Forwarded-For", "192.0.2.9")
		assert.Equal(t, http.StatusForbidden, status)
	}
}
