package server

import (
	"io"
	"net/http"

	"github.com/go-chi/chi/v5"

	"github.com/kubestep/kubestep/engine/model"
	"github.com/kubestep/kubestep/scenarios"
	"github.com/kubestep/kubestep/server/internal/lab"
)

func (s *server) files(w http.ResponseWriter, r *http.Request, id string) error {
	files, err := ask(s, r, id, func(l *lab.Lab) (map[string]string, error) { return l.Files(), nil })
	if err == nil {
		w.Header().Set("Cache-Control", "no-store")
		writeJSON(w, http.StatusOK, map[string]any{"files": files})
	}
	return err
}

func (s *server) saveFile(w http.ResponseWriter, r *http.Request, id string) error {
	data, err := io.ReadAll(r.Body)
	if err != nil {
		return err
	}
	text, err := scenarios.DecodeText(data)
	if err != nil {
		return err
	}
	return s.drive(w, r, id, func(l *lab.Lab) (model.Outcome, error) {
		return model.Outcome{}, l.SaveFile(chi.URLParam(r, "file"), text)
	})
}

func (s *server) removeFile(w http.ResponseWriter, r *http.Request, id string) error {
	return s.drive(w, r, id, func(l *lab.Lab) (model.Outcome, error) {
		return model.Outcome{}, l.RemoveFile(chi.URLParam(r, "file"))
	})
}
