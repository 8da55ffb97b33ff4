package server

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubestep/kubestep/engine/model"
	"github.com/kubestep/kubestep/server/internal/class"
	"github.com/kubestep/kubestep/server/internal/lab"
)

// handsOn is a class in which a copy with a hidden fault is being handed out.
func handsOn(t *testing.T) (*server, *class.Room) {
	s, err := newServer(t.Context(), Options{DataDir: t.TempDir()})
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, s.close()) })
	task := class.Task{Item: class.Item{Scenario: "empty"}, Hidden: []model.Command{{Fault: "power-off", Target: "node/node-1"}}}
	require.NoError(t, s.school.Found(&class.Class{Code: "BCDFGH", HandsOn: true, Tasks: []class.Task{task}}))
	room, err := s.school.Room("BCDFGH")
	require.NoError(t, err)
	return s, room
}

// arrive joins, and returns the lab that the learner is handed.
func arrive(ctx context.Context, t *testing.T, s *server, room *class.Room, name string) string {
	require.NoError(t, room.Change(func(c *class.Class) error { return c.Join(hashOf(name), name) }))
	require.NoError(t, learning{s, seat{room: room, browser: hashOf(name)}, ctx}.catchUp())
	return room.Class().Member(hashOf(name)).Lab
}

func TestACopyHasTheHiddenFaultThoughItsPageHasClosed(t *testing.T) {
	s, room := handsOn(t)
	closed, cancel := context.WithCancel(t.Context())
	cancel()
	for i := range 8 {
		require.NoError(t, s.hub.Do(t.Context(), arrive(closed, t, s, room, fmt.Sprint(i)), func(l *lab.Lab) error {
			assert.Len(t, l.Cluster().ActiveFaults(), 1)
			return nil
		}))
	}
}

func TestALearnerStaysInALabThatCannotBeOpenedForNow(t *testing.T) {
	s, room := handsOn(t)
	own := arrive(t.Context(), t, s, room, "ada")
	s.hub.Stop()
	request, answer := httptest.NewRequest(http.MethodGet, "/c/BCDFGH", nil), httptest.NewRecorder()
	request.AddCookie(&http.Cookie{Name: ownerCookie, Value: "ada"})
	observe, _ := s.observer()
	s.routes(observe).ServeHTTP(answer, request)
	assert.Equal(t, http.StatusServiceUnavailable, answer.Code)
	assert.Equal(t, own, room.Class().Members[0].Lab)
}
