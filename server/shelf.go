package server

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/kubestep/kubestep/engine/model"
	"github.com/kubestep/kubestep/scenarios"
	"github.com/kubestep/kubestep/server/internal/lab"
)

const longestName = 80

// listLabs answers with the labs of the browser that asks.
func (s *server) listLabs(w http.ResponseWriter, r *http.Request) error {
	type entry struct {
		ID       string     `json:"id"`
		Name     string     `json:"name"`
		Now      model.Time `json:"now"`
		Commands int        `json:"commands"`
		// Idle is in seconds, since a browser's clock may be wrong.
		Idle int `json:"idle"`
	}
	labs, err := s.store.Labs(browserOf(r))
	if err != nil {
		return err
	}
	entries, language := make([]entry, len(labs)), languageOf(r)
	for i, kept := range labs {
		entries[i] = entry{
			ID: kept.ID, Name: cmp.Or(kept.Name, kept.Title.In(language)), Now: kept.Position.At.Time, Commands: kept.Commands,
			Idle: int(time.Since(kept.Used).Seconds()),
		}
	}
	w.Header().Set("Cache-Control", "no-store")
	writeJSON(w, http.StatusOK, map[string]any{"labs": entries})
	return nil
}

func (s *server) labName(w http.ResponseWriter, _ *http.Request, id string) error {
	name, err := s.store.Name(id)
	if err == nil {
		w.Header().Set("Cache-Control", "no-store")
		writeJSON(w, http.StatusOK, map[string]string{"name": name})
	}
	return err
}

func (s *server) renameLab(w http.ResponseWriter, r *http.Request, id string) error {
	var body struct{ Name *string }
	if err := readJSON(r.Body, &body); err != nil {
		return err
	}
	if body.Name == nil || utf8.RuneCountInString(*body.Name) > longestName || strings.ContainsFunc(*body.Name, unicode.IsControl) {
		return refuse(http.StatusBadRequest, "lab-name", fmt.Sprintf(`give a name of one line and up to %d characters, as in {"name": "Week 3"}`, longestName))
	}
	if err := s.store.Rename(id, strings.TrimSpace(*body.Name)); err != nil {
		return err
	}
	return s.labName(w, r, id)
}

func (s *server) deleteLab(w http.ResponseWriter, _ *http.Request, id string) error {
	if err := s.store.DeleteLab(id); err != nil {
		return err
	}
	s.hub.Forget(id)
	writeJSON(w, http.StatusOK, struct{}{})
	return nil
}

// titled takes a scenario from a lab. The lab's name, if it has been given one, is its title.
func (s *server) titled(r *http.Request, id string, take func(*lab.Lab) scenarios.Scenario) (scenarios.Scenario, error) {
	scenario, err := ask(s, r, id, func(l *lab.Lab) (scenarios.Scenario, error) { return take(l), nil })
	if err != nil {
		return scenario, err
	}
	name, err := s.store.Name(id)
	if name != "" {
		scenario.Title = scenarios.Text{"en": name}
	}
	return scenario, err
}
