package server

import (
	"bytes"
	"net/http"
	"net/url"
	"slices"

	"github.com/go-chi/chi/v5"

	"github.com/kubestep/kubestep/scenarios"
	"github.com/kubestep/kubestep/server/internal/lab"
	"github.com/kubestep/kubestep/web"
)

const languageCookie = "kubestep-language"

func languageOf(r *http.Request) string {
	chosen := ""
	if cookie, err := r.Cookie(languageCookie); err == nil {
		chosen = cookie.Value
	}
	return web.Language(r.URL.Query().Get("lang"), chosen, r.Header.Get("Accept-Language"))
}

// home takes a browser back to its latest lab, or to the page that opens its first.
func (s *server) home(w http.ResponseWriter, r *http.Request) error {
	if browser := browserOf(r); browser != "" {
		if id, err := s.store.LatestLab(browser); err == nil {
			rememberLanguage(w, r)
			http.Redirect(w, r, "/labs/"+id, http.StatusSeeOther)
			return nil
		}
	}
	return s.door(w, r)
}

// door is the page whose script opens a lab. A plain GET creates none.
func (s *server) door(w http.ResponseWriter, r *http.Request) error {
	return s.writePage(w, r, "", scenarios.Scenario{})
}

func (s *server) course(w http.ResponseWriter, r *http.Request) error {
	beginPage(w, r)
	chapters := scenarios.Course()
	lessons := slices.DeleteFunc(slices.Clone(s.local), func(scenario scenarios.Scenario) bool { return scenario.Lesson == nil })
	if len(lessons) > 0 {
		chapters = append(slices.Clip(chapters), scenarios.Chapter{Name: "local", Scenarios: lessons})
	}
	return web.WriteCourse(w, languageOf(r), chapters)
}

// labPage shows a lab to its owner. Anyone else gets the door, and through it a copy.
func (s *server) labPage(w http.ResponseWriter, r *http.Request) error {
	id := chi.URLParam(r, "lab")
	if s.authorize(r, id) != nil {
		return s.door(w, r)
	}
	scenario, err := s.titled(r, id, (*lab.Lab).Scenario)
	if err != nil {
		return err
	}
	return s.writePage(w, r, id, scenario)
}

// embed is the one page that other sites may frame. Its script makes a lab of its own and drives it by token,
// so it needs no cookie, and a click that the framing site steals reaches nothing of the viewer's.
func (s *server) embed(w http.ResponseWriter, r *http.Request) error {
	code := chi.URLParam(r, "code")
	w.Header().Set("Content-Security-Policy", contentPolicy)
	setHTML(w)
	var shown *scenarios.Scenario
	if scenario, err := s.followShort(code); err == nil { // otherwise the script is told why not, and says so
		shown = &scenario
	}
	return web.WriteEmbedded(w, languageOf(r), "/l/"+url.PathEscape(code), shown)
}

func (s *server) writePage(w http.ResponseWriter, r *http.Request, id string, scenario scenarios.Scenario) error {
	beginPage(w, r)
	return web.WritePage(w, languageOf(r), id, scenario, s.local...)
}

// beginPage sets the cookies and headers of a whole page.
func beginPage(w http.ResponseWriter, r *http.Request) {
	recognize(w, r)
	rememberLanguage(w, r)
	setHTML(w)
}

func rememberLanguage(w http.ResponseWriter, r *http.Request) {
	if r.URL.Query().Has("lang") {
		setCookie(w, r, languageCookie, languageOf(r))
	}
}

func setHTML(w http.ResponseWriter) {
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("Cache-Control", "no-store")
}

func (s *server) panel(w http.ResponseWriter, r *http.Request, id string) error {
	var html bytes.Buffer
	if err := s.hub.Do(r.Context(), id, func(l *lab.Lab) error { return l.WritePanel(&html, languageOf(r), r.URL.Query().Get("name")) }); err != nil {
		return err
	}
	setHTML(w)
	_, _ = html.WriteTo(w) // a client that has gone cannot be told
	return nil
}
