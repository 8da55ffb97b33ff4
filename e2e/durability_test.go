package e2e

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// scribe writes ConfigMaps into a lab, and remembers which of them were acknowledged.
type scribe struct {
	ID, Token string
	server    string
	mutex     sync.Mutex
	written   []string
}

func (s *scribe) call(method, path, body string) (string, error) {
	request, err := http.NewRequest(method, s.server+path, strings.NewReader(body))
	if err != nil {
		return "", err
	}
	request.Header.Set("Authorization", "Bearer "+s.Token)
	request.Close = true // a connection does not outlive its server
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return "", err
	}
	text, err := io.ReadAll(response.Body)
	if response.StatusCode >= http.StatusBadRequest {
		err = fmt.Errorf("refused with %d: %s", response.StatusCode, text)
	}
	return string(text), errors.Join(err, response.Body.Close())
}

func newScribe(t *testing.T, server *program) *scribe {
	s := &scribe{server: server.url}
	text, err := s.call(http.MethodPost, "/api/labs", `{"scenario": "node-dies"}`)
	require.NoError(t, errors.Join(err, json.Unmarshal([]byte(text), s)))
	return s
}

func (s *scribe) write(name string) error {
	_, err := s.call(http.MethodPost, "/api/labs/"+s.ID+"/apply", `{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "note-`+name+`"}}`)
	if err == nil {
		s.mutex.Lock()
		defer s.mutex.Unlock()
		s.written = append(s.written, "note-"+name)
	}
	return err
}

func (s *scribe) stored(t *testing.T) (names []string) {
	text, err := s.call(http.MethodGet, "/kube/"+s.ID+"/"+s.Token+"/api/v1/namespaces/default/configmaps", "")
	require.NoError(t, err)
	for _, found := range regexp.MustCompile(`"name":"(note-[\w-]+)"`).FindAllStringSubmatch(text, -1) {
		names = append(names, found[1])
	}
	return names
}

func TestAKillInTheMiddleOfWorkLosesNoAcknowledgedCommand(t *testing.T) {
	const labs, writersEach, writesBeforeKill = 6, 3, 5
	server := start(t)
	l := visit(t, server.url)
	l.pick("node-dies")
	var scribes []*scribe
	for range labs {
		scribes = append(scribes, newScribe(t, server))
	}
	for round := range 3 {
		l.post("commands", fmt.Sprintf(`{"fault": "power-off", "target": "node/node-%d"}`, round+1))
		var working sync.WaitGroup
		var busy atomic.Int64
		for i, s := range scribes {
			if i%2 == 0 {
				_, err := s.call(http.MethodPost, "/api/labs/"+s.ID+"/play", `{"speed": 20}`)
				require.NoError(t, err)
			}
			for writer := range writersEach {
				working.Go(func() {
					var err error
					for n := 0; err == nil; n++ {
						if err = s.write(fmt.Sprint(round, "-", writer, "-", n)); err == nil && n == writesBeforeKill {
							busy.Add(1)
						}
					}
					assert.NotContains(t, err.Error(), "refused with")
				})
			}
		}
		require.Eventually(t, func() bool { return busy.Load() == labs*writersEach }, time.Minute, time.Millisecond)
		require.Error(t, server.stop(os.Kill))
		working.Wait()
		l.sees("#toast:visible", "The connection is lost")

		server.listen(strings.TrimPrefix(server.url, "http://"))
		l.counts("#toast:visible", 0)
		l.counts("#faults .fault", round+1)
		l.press("Step")
		for _, s := range scribes {
			assert.Subset(t, s.stored(t), s.written)
		}
	}
}
