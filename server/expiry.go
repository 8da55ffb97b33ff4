package server

import (
	"log/slog"
	"time"
)

// embeddedLifetime is how long an unused lab of an embedded view is kept. Each visit to a course page makes one.
const embeddedLifetime = 7 * 24 * time.Hour

// sweep deletes what has expired, now and every hour until the server closes.
func (s *server) sweep() {
	for {
		ids, err := s.store.DeleteEmbedded(time.Now().Add(-embeddedLifetime))
		for _, id := range ids {
			s.hub.Forget(id)
		}
		if err == nil && s.linkLifetime > 0 {
			err = s.store.DeleteLinks(time.Now().Add(-s.linkLifetime))
		}
		if err != nil {
			slog.Error("deleting what has expired", "error", err)
		}
		select {
		case <-s.closing:
			return
		case <-time.After(time.Hour):
		}
	}
}
