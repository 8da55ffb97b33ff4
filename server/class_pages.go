package server

import (
	"crypto/rand"
	"errors"
	"net/http"

	"github.com/go-chi/chi/v5"

	"github.com/kubestep/kubestep/scenarios"
	"github.com/kubestep/kubestep/server/internal/class"
	"github.com/kubestep/kubestep/server/internal/lab"
	"github.com/kubestep/kubestep/server/internal/storage"
	"github.com/kubestep/kubestep/web"
)

func (s *server) classRoutes(router chi.Router) {
	router.Get("/join", handle(s.joinPage))
	router.Get("/c/{code}", handle(s.classPage))
	router.Get("/c/{code}/live", s.seated(s.classLive))
	router.Get("/c/{code}/notes", s.seated(forTeacher(s.classNotes)))
	router.Get("/c/{code}/results.csv", s.seated(forTeacher(s.classResults)))
	router.Post("/c/{code}/join", s.seated(joinClass))
	router.Post("/c/{code}/teach", s.seated(s.restoreControl))
	router.Post("/c/{code}/key", s.seated(forTeacher(s.newKey)))
}

// startClass makes a class whose stage is a copy of a lab, since that lab's own address may have been on the projector.
func (s *server) startClass(w http.ResponseWriter, r *http.Request, id string) error {
	frozen, err := s.export(r, id, (*lab.Lab).Freeze)
	if err != nil {
		return err
	} else if browserOf(r) == "" {
		return refuse(http.StatusBadRequest, "", "a class is started from a browser")
	}
	c := &class.Class{Code: class.NewCode(), Teachers: []string{browserOf(r)}}
	if c.Stage, err = s.createInClass(c.Code, teacherOf(c.Code), frozen); err != nil {
		return err
	}
	if err := s.school.Found(c); err != nil {
		return err
	}
	writeJSON(w, http.StatusCreated, map[string]string{"code": c.Code})
	return nil
}

// newKey makes the teacher's private link. Only its hash is kept, so an earlier one stops working.
func (s *server) newKey(w http.ResponseWriter, r *http.Request, t seat) error {
	key := rand.Text()
	err := t.room.Change(func(c *class.Class) error { c.Key = hashOf(key); return nil })
	if err == nil {
		writeJSON(w, http.StatusOK, map[string]string{"link": s.addressFor(r) + "/c/" + t.room.Class().Code + "#" + key})
	}
	return err
}

func (s *server) restoreControl(w http.ResponseWriter, r *http.Request, t seat) error {
	var body struct{ Key string }
	if err := readJSON(r.Body, &body); err != nil {
		return err
	}
	err := t.room.Change(func(c *class.Class) error {
		if hashOf(body.Key) != c.Key || t.browser == "" {
			s.guesses.Of(t.client).Allow()
			return &class.Refusal{Code: "class-key", Message: "this is not the class's latest private link"}
		}
		if !c.Teaches(t.browser) {
			c.Teachers = append(c.Teachers, t.browser)
		}
		return nil
	})
	if err == nil {
		writeJSON(w, http.StatusOK, struct{}{})
	}
	return err
}

func joinClass(w http.ResponseWriter, r *http.Request, t seat) error {
	var body struct{ Name string }
	if err := readJSON(r.Body, &body); err != nil {
		return err
	}
	err := t.room.Change(func(c *class.Class) error { return c.Join(t.browser, body.Name) })
	if err == nil {
		writeJSON(w, http.StatusOK, map[string]string{"code": t.room.Class().Code})
	}
	return err
}

func (s *server) joinPage(w http.ResponseWriter, r *http.Request) error {
	beginPage(w, r)
	return web.WriteJoin(w, languageOf(r), chi.URLParam(r, "code"))
}

// place is what a page of a class shows: a role, and a lab by the ID that the page knows it by.
func (t seat) place(c *class.Class, r *http.Request) (role, id string) {
	query := r.URL.Query()
	switch member := t.member(c); {
	case t.teaches && query.Has("projector") && c.Projected != "":
		return web.Projecting, c.Projected
	case t.teaches && query.Has("projector"):
		return web.Projector, c.Stage
	case t.teaches:
		if owner, _ := c.WorkIn(query.Get("look")); owner != nil {
			return web.Looking, query.Get("look")
		}
		return web.Teacher, c.Stage
	case member == nil:
		return "", ""
	case member.Lab != "":
		return web.Working, member.Lab
	}
	return web.Following, followedPrefix + c.Code
}

// classPage has one address for everyone, which may be on the projector. It shows the form to join to whoever is not in the class.
func (s *server) classPage(w http.ResponseWriter, r *http.Request) error {
	t, err := s.seatIn(r, chi.URLParam(r, "code"))
	if err != nil || !t.belongs(t.room.Class()) {
		return s.joinPage(w, r)
	}
	c := t.room.Class()
	role, id := t.place(c, r)
	shown := id
	if role == web.Following {
		shown = c.Stage
	}
	scenario, err := ask(s, r, shown, func(l *lab.Lab) (scenarios.Scenario, error) { return l.Scenario(), nil })
	if errors.Is(err, storage.ErrNotFound) && (role == web.Working || role == web.Projecting) {
		// Its learner has deleted that lab.
		if err := t.room.Change(func(c *class.Class) error { c.Vacate(id); return nil }); err != nil {
			return err
		}
		return s.classPage(w, r)
	} else if err != nil {
		return err
	}
	beginPage(w, r)
	return web.WriteClassPage(w, languageOf(r), id, scenario, web.Seat{Code: c.Code, Role: role, View: viewKey(c, role, id)}, s.local...)
}

// viewKey changes when a page has to be loaded anew.
func viewKey(c *class.Class, role, id string) string {
	if role == web.Following {
		id = hashOf(c.Stage)[:8]
	}
	return role + "/" + id
}
