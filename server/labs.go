package server

import (
	"crypto/rand"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"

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

func freeze(l *lab.Lab) (scenarios.Scenario, error) { return l.Freeze(), nil }

// labSource says what a new lab is made from. With nothing set it is the first scenario.
type labSource struct {
	Scenario string `json:"scenario"`
	Link     string `json:"link"`
	// Copy and Restart are IDs of labs, to be taken as they stand or from their beginning.
	Copy    string `json:"copy"`
	Restart string `json:"restart"`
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
	id, err := s.hub.Create(scenario, storage.Access{Token: hashOf(token), Owner: browserOf(r)})
	if err != nil {
		return err
	}
	// The token lets the first browser to open a script's lab have it, and not a copy.
	address := origin(r) + "/labs/" + id
	if browserOf(r) == "" {
		address += "#" + token
	}
	writeJSON(w, http.StatusCreated, map[string]string{
		"id": id, "url": address, "token": token, "kubeconfig": kubeconfig(r, id, token),
	})
	return nil
}

func (s *server) scenarioOf(r *http.Request, source labSource) (scenarios.Scenario, error) {
	switch given := slices.DeleteFunc([]string{source.Scenario, source.Link, source.Copy, source.Restart}, func(v string) bool { return v == "" }); {
	case len(given) > 1:
		return scenarios.Scenario{}, errors.New("give only one of scenario, link, copy and restart")
	case source.Scenario != "":
		return scenarios.Named(source.Scenario)
	case source.Link != "":
		return s.follow(source.Link)
	case source.Copy != "":
		return ask(s, r, source.Copy, freeze)
	case source.Restart != "":
		return ask(s, r, source.Restart, func(l *lab.Lab) (scenarios.Scenario, error) { return l.Scenario(), nil })
	}
	return scenarios.Builtin()[0], nil
}

// follow reads a link. Only its path and fragment count: nothing is ever fetched.
func (s *server) follow(link string) (scenarios.Scenario, error) {
	address, err := url.Parse(strings.TrimSpace(link))
	if err != nil {
		return scenarios.Scenario{}, scenarios.ErrLinkDamaged
	}
	packed := address.Fragment
	if _, code, short := strings.Cut(address.Path, "/l/"); short {
		if packed, err = s.store.LoadLink(code); errors.Is(err, storage.ErrNotFound) {
			err = refuse(http.StatusNotFound, "link-unknown", "this server has no such short link; a short link works only where it was made")
		}
	} else if !strings.HasSuffix(address.Path, "/open") {
		err = errors.New("this is not a kubestep link: those have /l/ or /open# in them")
	}
	if err != nil {
		return scenarios.Scenario{}, err
	}
	return scenarios.Unpack(packed)
}

func (s *server) createLinks(w http.ResponseWriter, r *http.Request, id string) error {
	frozen, err := ask(s, r, id, freeze)
	if err != nil {
		return err
	}
	packed, err := scenarios.Pack(frozen)
	if err != nil {
		return err
	}
	code, err := s.store.SaveLink(packed)
	if err != nil {
		return err
	}
	writeJSON(w, http.StatusOK, map[string]any{
		"short": origin(r) + "/l/" + code, "long": origin(r) + "/open#" + packed, "loopback": isLoopback(r.Host),
	})
	return nil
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
