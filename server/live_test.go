package server_test

import (
	"context"
	"encoding/json"
	"html"
	"net/http"
	"regexp"
	"slices"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// viewer is a page without a browser.
type viewer struct {
	t      *testing.T
	socket *websocket.Conn
	last   frame
	parts  map[string]string
}

type frame struct {
	Error  string
	Number int
	Full   bool
	Now    int
	Steps  []struct{ Why struct{ Key string } }
	Parts  []struct{ ID, HTML string }
}

func (l *lab) dial(origin string) (*websocket.Conn, error) {
	header := http.Header{"Authorization": {"Bearer " + l.Token}, "Origin": {origin}}
	socket, _, err := websocket.Dial(l.t.Context(), l.url+"/labs/"+l.ID+"/live", &websocket.DialOptions{HTTPHeader: header}) //nolint:bodyclose // Dial does
	return socket, err
}

func (l *lab) watch() *viewer {
	socket, err := l.dial(l.url)
	require.NoError(l.t, err)
	l.t.Cleanup(func() { _ = socket.CloseNow() })
	socket.SetReadLimit(1 << 24)
	v := &viewer{t: l.t, socket: socket, parts: map[string]string{}}
	require.True(l.t, v.read().Full)
	return v
}

func (v *viewer) read() (next frame) {
	ctx, cancel := context.WithTimeout(v.t.Context(), time.Minute)
	defer cancel()
	_, data, err := v.socket.Read(ctx)
	require.NoError(v.t, err)
	require.NoError(v.t, json.Unmarshal(data, &next))
	if next.Error != "" {
		return next
	}
	if !next.Full {
		require.Equal(v.t, v.last.Number+1, next.Number)
	}
	v.last = next
	for _, part := range next.Parts {
		v.parts[part.ID] = part.HTML
	}
	return next
}

func (v *viewer) send(message string) frame {
	require.NoError(v.t, v.socket.Write(v.t.Context(), websocket.MessageText, []byte(message)))
	return v.read()
}

func (v *viewer) do(verb string) string {
	require.Empty(v.t, v.send(`{"do": "`+verb+`"}`).Error)
	return v.sentence()
}

func (v *viewer) sentence() string {
	return html.UnescapeString(regexp.MustCompile(`<[^>]*>`).ReplaceAllString(v.parts["say"], ""))
}

func TestBackRetracesStep(t *testing.T) {
	v := serve(t, t.TempDir()).create(`{}`).watch()
	sentences := []string{v.sentence()}
	for range 9 {
		sentences = append(sentences, v.do("step"))
	}
	for i, word := range []string{"Filter", "Score", "Reserve", "Bind"} {
		assert.Contains(t, sentences[4+i], word)
	}
	for _, want := range slices.Backward(sentences[:len(sentences)-1]) {
		assert.Equal(t, want, v.do("back"))
	}
}

func TestStepLeavesTheClockAloneWhenNothingIsComing(t *testing.T) {
	v := serve(t, t.TempDir()).create(`{"scenario": "node-dies"}`).watch()
	assert.Contains(t, v.do("step"), "Nothing more will happen")
	assert.Equal(t, 20_000, v.last.Now)
}

func TestSkipEndsTheWait(t *testing.T) {
	v := serve(t, t.TempDir()).create(`{"scenario": "node-dies"}`).watch()
	assert.Equal(t, "fault.power-off", v.send(`{"do": "command", "command": ` + powerOff + `}`).Steps[0].Why.Key)
	assert.Contains(t, v.do("skip"), "No heartbeat from node-3")
	assert.Contains(t, v.do("skip"), "has no toleration left for the taint")
	assert.InDelta(t, 370_000, v.last.Now, 5000)
}

func TestAStoryShowsEverySentence(t *testing.T) {
	v := serve(t, t.TempDir()).create(`{}`).watch()
	sentences := []string{v.do("play")}
	for len(sentences) < 4 {
		v.read()
		sentences = slices.Compact(append(sentences, v.sentence()))
	}
	assert.Regexp(t, `(?s)You ask for.*Deployment controller.*ReplicaSet controller`, sentences)
}

func TestAMalformedMessageIsAnsweredAndChangesNothing(t *testing.T) {
	v := serve(t, t.TempDir()).create(`{}`).watch()
	for cause, message := range map[string]string{
		"invalid character":    "step",
		`"do" is "dance"`:      `{"do": "dance"}`,
		`unknown field "does"`: `{"does": "step"}`,
		`needs the field "to"`: `{"do": "seek"}`,
		"not a length of time": `{"do": "seek", "to": "noon"}`,
		"exactly one of":       `{"do": "command", "command": {}}`,
	} {
		assert.Contains(t, v.send(message).Error, cause)
	}
	assert.Contains(t, v.do("step"), "You ask for Deployment web")
}

func TestASocketFromAnotherOriginIsRefused(t *testing.T) {
	_, err := serve(t, t.TempDir()).create(`{}`).dial("http://elsewhere.test")
	assert.ErrorContains(t, err, "403")
}
