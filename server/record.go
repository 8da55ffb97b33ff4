package server

import (
	"cmp"
	"mime"
	"net/http"

	"github.com/kubestep/kubestep/server/internal/lab"
	"github.com/kubestep/kubestep/web"
)

// record answers with what has happened to a Pod or in the whole lab, as a file.
func (s *server) record(w http.ResponseWriter, r *http.Request, id string) error {
	query := r.URL.Query()
	file, err := ask(s, r, id, func(l *lab.Lab) (web.Download, error) {
		return l.Record(languageOf(r), cmp.Or(query.Get("format"), "json"), query.Get("pod"), query.Get("uid"))
	})
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", file.ContentType)
	w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": file.Name}))
	w.Header().Set("Cache-Control", "no-store")
	_, _ = w.Write(file.Body) // a client that has gone cannot be told
	return nil
}
