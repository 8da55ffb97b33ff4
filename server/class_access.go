package server

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"time"

	"github.com/go-chi/chi/v5"

	"github.com/kubestep/kubestep/scenarios"
	"github.com/kubestep/kubestep/server/internal/class"
	"github.com/kubestep/kubestep/server/internal/lab"
	"github.com/kubestep/kubestep/server/internal/storage"
)

// Followers know the teacher's lab only by this prefix and the class's code, since whoever has a lab's ID can copy it.
const followedPrefix = "class-"

var errGuessing = refuse(http.StatusTooManyRequests, "class-guessing", "too many wrong codes have come from this address; wait a minute")

// seat is who someone is in a class. With ?as=learner the teacher's browser is a learner of its own.
type seat struct {
	room    *class.Room
	browser string
	teaches bool
}

const rehearsing = "/as-learner"

func (t seat) member(c *class.Class) *class.Member {
	if t.teaches {
		return nil
	}
	return c.Member(t.browser)
}

// sender is the key under which someone's requests are counted. Those who have not joined share one.
func (t seat) sender() string {
	c := t.room.Class()
	if !t.belongs(c) {
		return c.Code
	}
	return t.browser
}

func (t seat) belongs(c *class.Class) bool { return t.teaches || t.member(c) != nil }

// seatIn finds a class. Once an address has guessed too often, it finds only those that the browser is in.
func (s *server) seatIn(r *http.Request, code string) (seat, error) {
	room, err := s.school.Room(code)
	t, limiter := seat{room: room, browser: browserOf(r)}, s.guesses.Of(s.clientOf(r))
	if err == nil {
		if t.teaches = room.Class().Teaches(t.browser); t.teaches && r.URL.Query().Get("as") == "learner" {
			t.browser, t.teaches = t.browser+rehearsing, false
			return t, nil
		}
		if t.belongs(room.Class()) {
			return t, nil
		}
	}
	if limiter.Tokens() < 1 {
		return seat{}, errGuessing
	} else if errors.Is(err, class.ErrUnknown) {
		limiter.Allow()
	}
	return t, err
}

// seated wraps the handler of a route that names a class.
func (s *server) seated(next func(http.ResponseWriter, *http.Request, seat) error) http.HandlerFunc {
	return handle(func(w http.ResponseWriter, r *http.Request) error {
		t, err := s.seatIn(r, chi.URLParam(r, "code"))
		if err != nil {
			return err
		} else if err := s.countRequest(t.sender()); err != nil {
			return err
		}
		return next(w, r, t)
	})
}

func forTeacher(next func(http.ResponseWriter, *http.Request, seat) error) func(http.ResponseWriter, *http.Request, seat) error {
	return func(w http.ResponseWriter, r *http.Request, t seat) error {
		if !t.teaches {
			return class.ErrTeacher
		}
		return next(w, r, t)
	}
}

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

// teachesLab reports whether a request is from the teacher of the class that a lab belongs to.
func (s *server) teachesLab(r *http.Request, access storage.Access) bool {
	if access.Class == "" {
		return false
	}
	room, err := s.school.Room(access.Class)
	return err == nil && room.Class().Teaches(browserOf(r))
}

// export takes a scenario out of a lab. A class's lab leaves it only through the teacher, or through its learner once it holds no secret.
func (s *server) export(r *http.Request, id string, take func(*lab.Lab) scenarios.Scenario) (scenarios.Scenario, error) {
	access, err := s.store.Access(id)
	if err != nil || access.Class == "" || s.teachesLab(r, access) {
		return s.titled(r, id, take)
	}
	if err := s.authorize(r, id); err != nil {
		return scenarios.Scenario{}, err
	}
	now, err := s.titled(r, id, (*lab.Lab).Scenario)
	var work class.Work
	if work.Read(now); err == nil && (now.Concealed() || now.Lesson != nil && work.Outcome == "") {
		return scenarios.Scenario{}, class.ErrSecret
	}
	return s.titled(r, id, take)
}

// learnerIn finds the class of a learner's lab, or returns nil.
func (s *server) learnerIn(id string) *class.Room {
	access, err := s.store.Access(id)
	if err != nil || access.Class == "" || access.Owner == teacherOf(access.Class) {
		return nil
	}
	room, _ := s.school.Room(access.Class) // one that cannot be read is told nothing
	return room
}

// teacherOf is the owner of a class's stages: no browser, so that any of the teacher's has them.
func teacherOf(code string) string { return "teacher of " + code }

// noteProgress tells a learner's class how far they are. It runs on the lab's goroutine.
func (s *server) noteProgress(id string, scenario scenarios.Scenario) {
	if room := s.learnerIn(id); room != nil {
		_ = room.Change(func(c *class.Class) error { // the lab has it on disk, and the next note brings the class up to date
			if member, _ := c.WorkIn(id); member != nil {
				member.Note(id, scenario)
			}
			return nil
		})
	}
}

// stirrer returns the function that tells a learner's class that they have acted, and of any error.
func (s *server) stirrer(id string) func(problem string) {
	room := s.learnerIn(id)
	if room == nil {
		return func(string) {}
	}
	return func(problem string) {
		if member, _ := room.Class().WorkIn(id); member == nil || problem == member.LastError && time.Since(member.Active) < 5*time.Second {
			return
		}
		room.Touch(func(c *class.Class) {
			member, _ := c.WorkIn(id)
			member.Stir(problem)
		})
	}
}
