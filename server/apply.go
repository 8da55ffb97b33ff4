package server

import (
	"cmp"
	"io"
	"net/http"
	"strings"

	"github.com/kubestep/kubestep/engine/model"
	"github.com/kubestep/kubestep/scenarios"
	"github.com/kubestep/kubestep/server/internal/lab"
)

// reading is how the text of manifests was understood, whether or not its objects were then accepted.
type reading struct {
	Notes    []*scenarios.Problem `json:"notes,omitempty"`
	Repaired string               `json:"repaired,omitempty"`
}

// apply takes the text of manifests, and names the line of whatever it refuses.
func (s *server) apply(w http.ResponseWriter, r *http.Request, id string) error {
	text, err := io.ReadAll(r.Body)
	if err != nil {
		return err
	}
	manifests, err := scenarios.ReadManifests(cmp.Or(r.URL.Query().Get("file"), "manifest.yaml"), text)
	if err != nil {
		return err
	}
	if namespace := r.URL.Query().Get("namespace"); namespace != "" {
		manifests = manifests.InNamespace(namespace)
	}
	read := reading{manifests.Notes, manifests.Repaired}
	after, err := s.standingAfter(r, id, func(l *lab.Lab) (model.Outcome, error) { return l.Command(manifests.Command()) })
	if err == nil {
		writeJSON(w, http.StatusOK, struct {
			standing
			reading
		}{after, read})
		return nil
	}
	problems := manifests.Problems(err)
	if problems == nil {
		return err
	}
	var lines []string
	for _, problem := range problems {
		lines = append(lines, problem.Error())
	}
	return &refusal{status: refusalOf(err).status, Message: strings.Join(lines, "\n"), Problems: problems, reading: read}
}
