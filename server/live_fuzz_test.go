package server_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/coder/websocket"
	"github.com/stretchr/testify/require"
)

// messageForms are messages with a place for a value, and the values worth trying there.
var messageForms = func() [][]string {
	moments := []string{`"0s/0"`, `"0s"`, `"5ms/1"`, `"8s"`, `"70s/9999"`, `"-1s"`, "null"}
	numbers := []string{"0", "1", "2", "3", "-1", "9223372036854775807"}
	breakpoints := []string{`{}`, `{"actor": "scheduler"}`, `{"object": "deployment/web"}`, `{"status": "Ready"}`, `{"event": "<b>"}`, `{"actor": "kubelet/"}`}
	return [][]string{
		{`{"do": %q}`, "step", "step", "back", "play", "pause", "skip", "all-phases", "main-phases", "hint", "solution", "run", ""},
		append([]string{`{"do": "seek", "to": %s}`}, moments...),
		append([]string{`{"do": "skip", "to": %s}`}, moments...),
		append([]string{`{"do": "wait", "to": %s}`}, moments...),
		append([]string{`{"do": "branch", "branch": %s, "to": "3s"}`}, numbers...),
		append([]string{`{"do": "repeat", "records": [1, %s]}`}, numbers...),
		append([]string{`{"do": "beat", "number": %s}`}, numbers...),
		append([]string{`{"do": "answer", "number": %s}`}, numbers...),
		append([]string{`{"do": "break", "breakpoint": %s}`}, breakpoints...),
		append([]string{`{"do": "unbreak", "breakpoint": %s}`}, breakpoints...),
		append([]string{`{"do": "follow", "breakpoint": %s}`}, breakpoints...),
		{`{"do": "speed", "speed": %s}`, "0", "1", "600", "1e-300", "1e300", "-1"},
		{`{"do": "namespace", "namespace": %q}`, "", "default", "absent", "<b>"},
		{
			`{"do": "command", "command": %s}`, `{}`, powerOff, `{"cure": "all"}`, `{"delete": "node/node-1"}`, `{"delete": "deployment/web"}`,
			`{"drain": "node/node-2"}`, `{"fault": "stop", "target": "component/api-server"}`, `{"chaos": {"every": "5s"}}`,
			`{"target": "deployment/web", "patch": {"spec": {"replicas": 0}}}`, `{"target": "service/web", "traffic": {"rate": 9}}`,
			`{"apply": [null]}`, `{"input": {"session": "1"}}`, `{"request": {"verb": "delete", "apiVersion": "v1", "resource": "nodes"}}`,
		},
	}
}()

// FuzzLiveMessages sends a lab the messages that picks names, two bytes for each, and then raw.
// The lab may refuse any of them, but must not crash, hang up or skip a frame.
func FuzzLiveMessages(f *testing.F) {
	const mostMessages = 20
	f.Add(uint8(0), []byte{1, 3, 13, 1, 1, 1, 13, 3, 4, 1, 5, 2, 0, 0, 0, 2, 8, 1, 0, 3, 11, 2, 12, 2}, `{"do": "command", "command": {"fault": "crash", "target": "pod/x"}}`)
	f.Add(uint8(1), []byte{0, 10, 6, 2, 7, 1, 0, 8, 0, 9, 3, 3, 10, 1, 0, 0, 2, 6, 9, 1, 6, 5}, `{"do": "step"} {`)
	f.Add(uint8(2), []byte{0, 8, 1, 4, 0, 9, 13, 12, 0, 5}, "\xff")
	f.Fuzz(func(t *testing.T, scenario uint8, picks []byte, raw string) {
		names := []string{"relay", "apply-and-relay", "no-answer", "traffic"}
		l := serve(t, t.TempDir()).create(fmt.Sprintf(`{"scenario": %q}`, names[int(scenario)%len(names)]))
		v := l.watch()
		var messages []string
		for pair := range slices.Chunk(picks[:min(len(picks)&^1, 2*mostMessages)], 2) {
			form := messageForms[int(pair[0])%len(messageForms)]
			messages = append(messages, fmt.Sprintf(form[0], form[1+int(pair[1])%(len(form)-1)]))
		}
		t.Log(strings.Join(messages, "\n"))
		// Messages are taken in order, so the refusal of the last says that all are done.
		for _, message := range append(messages, raw, `{"do": "pause"}`, `{"do": "the end"}`) {
			require.NoError(t, v.socket.Write(t.Context(), websocket.MessageText, []byte(message)))
		}
		for refusal := ""; !strings.Contains(refusal, "the end"); {
			refusal = v.read().Error
			require.NotContains(t, refusal, "hit a bug")
		}
		l.watch()
	})
}
