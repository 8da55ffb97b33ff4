package server

import (
	"cmp"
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
	writeFile(w, file)
	return nil
}
