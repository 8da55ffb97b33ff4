package server

import (
	"context"
	"net/http"
	"strings"

	"github.com/go-chi/chi/v5"

	"github.com/kubestep/kubestep/server/internal/class"
	"github.com/kubestep/kubestep/server/internal/lab"
)

// Followers know the teacher's lab only by this prefix and the class's code, since whoever has a lab's ID can copy it.
const followedPrefix = "class-"

// orFollowed serves a lab to its owner, and the stage of a class to its learners.
func (s *server) orFollowed(owner http.HandlerFunc, follower func(http.ResponseWriter, *http.Request, seat) error) http.HandlerFunc {
	return handle(func(w http.ResponseWriter, r *http.Request) error {
		code, follows := strings.CutPrefix(chi.URLParam(r, "lab"), followedPrefix)
		if !follows {
			owner(w, r)
			return nil
		}
		t, err := s.seatIn(r, code)
		if err != nil {
			return err
		} else if !t.belongs(t.room.Class()) {
			return class.ErrOutsider
		} else if err := s.countRequest(t.sender()); err != nil {
			return err
		}
		return follower(w, r, t)
	})
}

func (s *server) followedPanel(w http.ResponseWriter, r *http.Request, t seat) error {
	html, err := ask(s, r, t.room.Class().Stage, func(l *lab.Lab) ([]byte, error) { return l.SharedPanel(languageOf(r), r.URL.Query().Get("name")) })
	if err == nil {
		setHTML(w)
		_, _ = w.Write(html) // a client that has gone cannot be told
	}
	return err
}

func followedLab(w http.ResponseWriter, _ *http.Request, _ seat) error {
	writeJSON(w, http.StatusOK, struct{}{})
	return nil
}

// followLive streams the stage for as long as it is the stage and the follower is in the class. It takes no message.
func (s *server) followLive(w http.ResponseWriter, r *http.Request, t seat) error {
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	stage := t.room.Class().Stage
	go func() {
		defer cancel()
		for c, changed := t.room.Watch(); c.Stage == stage && t.belongs(c); c, changed = t.room.Watch() {
			select {
			case <-changed:
			case <-ctx.Done():
				return
			}
		}
	}()
	return s.stream(w, r.WithContext(ctx), stage, t.sender(), func(context.Context, message) error { return class.ErrTeacher })
}
