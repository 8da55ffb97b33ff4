package server

import (
	"crypto/rand"
	"errors"
	"net/http"
	"slices"

	"github.com/kubestep/kubestep/scenarios"
	"github.com/kubestep/kubestep/server/internal/lab"
	"github.com/kubestep/kubestep/server/internal/storage"
)

// ask runs a function on a lab's goroutine, and returns its result.
func ask[V any](s *server, r *http.Request, id string, get func(*lab.Lab) (V, error)) (value V, err error) {
	err = s.hub.Do(r.Context(), id, func(l *lab.Lab) (err error) {
		value, err = get(l)
		return err
	})
	return value, err
}

// labSource says what a new lab is made from. With nothing set it is the first scenario.
type labSource struct {
	Scenario string `json:"scenario"`
	// Seed replaces the scenario's, and so picks the cause of a challenge.
	Seed *uint64 `json:"seed"`
	Link string  `json:"link"`
	// File is the text of a scenario file, and FileName what its problems call it.
	File     *string `json:"file"`
	FileName string  `json:"fileName"`
	// Copy and Restart are IDs of labs, to be taken as they stand or from their beginning.
	Copy    string `json:"copy"`
	Restart string `json:"restart"`
	// Embedded asks for the lab of an embedded view, which belongs to no browser.
	Embedded bool `json:"embedded"`
}

func (s *server) createLab(w http.ResponseWriter, r *http.Request) error {
	var source labSource
	if err := readJSON(r.Body, &source); err != nil {
		return err
	}
	scenario, err := s.scenarioOf(r, source)
	if err != nil {
		return err
	}
	token := rand.Text()
	access := storage.Access{Token: hashOf(token), Embedded: source.Embedded}
	if !source.Embedded {
		access.Owner = browserOf(r)
	}
	id, err := s.hub.Create(scenario, access)
	if err != nil {
		return err
	}
	// The token lets the first browser to open a script's lab have it, and not a copy.
	address := origin(r) + "/labs/" + id
	if access.Owner == "" {
		address += "#" + token
	}
	writeJSON(w, http.StatusCreated, map[string]string{
		"id": id, "url": address, "token": token, "kubeconfig": kubeconfig(r, id, token),
	})
	return nil
}

func (s *server) scenarioOf(r *http.Request, source labSource) (scenarios.Scenario, error) {
	switch given := slices.DeleteFunc([]string{source.Scenario, source.Link, source.Copy, source.Restart}, func(v string) bool { return v == "" }); {
	case len(given) > 1, len(given) > 0 && source.File != nil:
		return scenarios.Scenario{}, errors.New("give only one of scenario, link, file, copy and restart")
	case source.Scenario != "":
		scenario, err := s.named(source.Scenario)
		if source.Seed != nil {
			scenario.Seed = *source.Seed
		}
		return scenario, err
	case source.Link != "":
		return s.follow(source.Link)
	case source.File != nil:
		return openFile(source.FileName, *source.File)
	case source.Copy != "":
		return s.export(r, source.Copy, (*lab.Lab).Freeze)
	case source.Restart != "":
		return s.export(r, source.Restart, (*lab.Lab).Scenario)
	}
	return scenarios.Builtin()[0], nil
}

// openFile gives whatever is wrong with a scenario file a code, so that the page can begin its refusal in its own language.
func openFile(name, text string) (scenarios.Scenario, error) {
	file, err := ReadScenario(name, []byte(text))
	if problems, found := errors.AsType[scenarios.Problems](err); found {
		err = &refusal{status: http.StatusBadRequest, Code: "not-scenario", Message: err.Error(), Problems: problems}
	}
	return file.Scenario, err
}

func (s *server) named(name string) (scenarios.Scenario, error) {
	if at := slices.IndexFunc(s.local, func(scenario scenarios.Scenario) bool { return scenario.Name == name }); at >= 0 {
		return s.local[at], nil
	}
	return scenarios.Named(name)
}

func (s *server) claim(w http.ResponseWriter, r *http.Request, id string) error {
	if err := s.store.Claim(id, browserOf(r)); err != nil {
		return err
	}
	access, err := s.store.Access(id)
	if err != nil {
		return err
	}
	writeJSON(w, http.StatusOK, map[string]bool{"claimed": access.Owner != "" && access.Owner == browserOf(r)})
	return nil
}
