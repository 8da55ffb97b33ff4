package server

import (
	"errors"
	"net/http"

	"github.com/go-chi/chi/v5"

	"github.com/kubestep/kubestep/scenarios"
	"github.com/kubestep/kubestep/server/internal/class"
	"github.com/kubestep/kubestep/server/internal/lab"
	"github.com/kubestep/kubestep/server/internal/storage"
)

var errGuessing = refuse(http.StatusTooManyRequests, "class-guessing", "too many wrong codes have come from this address; wait a minute")

// seat is who someone is in a class. With ?as=learner the teacher's browser is a learner of its own.
type seat struct {
	room    *class.Room
	browser string
	teaches bool
	// client is their address, as the limits count it.
	client string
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
	t := seat{room: room, browser: browserOf(r), client: s.clientOf(r)}
	if err == nil {
		if t.teaches = room.Class().Teaches(t.browser); t.teaches && r.URL.Query().Get("as") == "learner" {
			t.browser, t.teaches = t.browser+rehearsing, false
			return t, nil
		}
		if t.belongs(room.Class()) {
			return t, nil
		}
	}
	if limiter := s.guesses.Of(t.client); limiter.Tokens() < 1 {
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
	if err != nil {
		return scenarios.Scenario{}, err
	} else if access.Class == "" || s.teachesLab(r, access) {
		return s.titled(r, id, take)
	}
	if err := s.authorize(r, id); err != nil {
		return scenarios.Scenario{}, err
	}
	// Looking and taking are one turn of the lab, so that no fault is hidden between them.
	var secret bool
	taken, err := s.titled(r, id, func(l *lab.Lab) scenarios.Scenario {
		secret = holdsSecret(l.Scenario())
		return take(l)
	})
	if secret {
		return scenarios.Scenario{}, class.ErrSecret
	}
	return taken, err
}

func holdsSecret(scenario scenarios.Scenario) bool {
	var work class.Work
	work.Read(scenario)
	return scenario.Concealed() || scenario.Lesson != nil && work.Outcome == ""
}

// teacherOf is the owner of a class's stages: no browser, so that any of the teacher's has them.
func teacherOf(code string) string { return "teacher of " + code }
