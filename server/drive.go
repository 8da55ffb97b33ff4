package server

import (
	"errors"
	"fmt"
	"net/http"

	"github.com/kubestep/kubestep/engine/model"
	"github.com/kubestep/kubestep/server/internal/lab"
)

// standing is the answer to a call that drives a lab.
type standing struct {
	At model.Moment `json:"at"`
	// Halted says why the cluster can go no further, if so.
	Halted   string          `json:"halted,omitempty"`
	Lines    []string        `json:"lines,omitempty"`
	Warnings []model.Warning `json:"warnings,omitempty"`
}

// drive acts on a lab and answers with where it then stands.
func (s *server) drive(w http.ResponseWriter, r *http.Request, id string, act func(*lab.Lab) (model.Outcome, error)) error {
	reply, err := s.standingAfter(r, id, act)
	if err == nil {
		writeJSON(w, http.StatusOK, reply)
	}
	return err
}

func (s *server) standingAfter(r *http.Request, id string, act func(*lab.Lab) (model.Outcome, error)) (standing, error) {
	return ask(s, r, id, func(l *lab.Lab) (standing, error) {
		outcome, err := act(l)
		reply := standing{At: l.Cluster().Now(), Lines: outcome.Lines, Warnings: outcome.Warnings}
		if halt := l.Cluster().Halted(); halt != nil {
			reply.Halted = halt.Error()
		}
		return reply, err
	})
}

func (s *server) advance(w http.ResponseWriter, r *http.Request, id string) error {
	var body struct{ For string }
	if err := readJSON(r.Body, &body); err != nil {
		return err
	}
	length, err := model.ParseTime(body.For)
	if err != nil {
		return fmt.Errorf("for: %w", err)
	}
	return s.drive(w, r, id, func(l *lab.Lab) (model.Outcome, error) {
		l.Seek(model.EndOf(l.Cluster().Now().Time + length))
		return model.Outcome{}, nil
	})
}

func (s *server) seek(w http.ResponseWriter, r *http.Request, id string) error {
	var body struct{ To *model.Moment }
	if err := readJSON(r.Body, &body); err != nil {
		return err
	}
	if body.To == nil {
		return errors.New(`say where to, as in {"to": "45s"}`)
	}
	return s.drive(w, r, id, func(l *lab.Lab) (model.Outcome, error) {
		l.Seek(*body.To)
		return model.Outcome{}, nil
	})
}

func (s *server) play(w http.ResponseWriter, r *http.Request, id string) error {
	var body struct{ Speed *float64 }
	if err := readJSON(r.Body, &body); err != nil {
		return err
	}
	if body.Speed == nil {
		return errors.New(`say how fast, as in {"speed": 10}; 0 pauses`)
	}
	return s.drive(w, r, id, func(l *lab.Lab) (model.Outcome, error) {
		if *body.Speed == 0 {
			l.Pause()
		} else if err := l.SetSpeed(*body.Speed); err != nil {
			return model.Outcome{}, err
		} else {
			l.Play()
		}
		return model.Outcome{}, nil
	})
}

func (s *server) command(w http.ResponseWriter, r *http.Request, id string) error {
	var command model.Command
	if err := readJSON(r.Body, &command); err != nil {
		return err
	}
	return s.drive(w, r, id, func(l *lab.Lab) (model.Outcome, error) { return l.Command(command) })
}
