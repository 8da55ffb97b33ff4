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
		var abandonedBy time.Time
		if s.labLifetime > 0 {
			abandonedBy = time.Now().Add(-s.labLifetime)
		}
		ids, err := s.store.DeleteUnused(abandonedBy, time.Now().Add(-embeddedLifetime))
		if err == nil && len(ids) > 0 {
			slog.Info("deleted unused labs", "count", len(ids))
		}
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
