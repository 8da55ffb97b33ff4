package server

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"net/http"
	"strings"

	"github.com/go-chi/chi/v5"

	"github.com/kubestep/kubestep/server/internal/storage"
)

const (
	ownerCookie    = "kubestep"
	cookieLifetime = 400 * 24 * 60 * 60
)

// hashOf is how a secret is stored, so that a copy of the database opens no lab.
func hashOf(secret string) string {
	sum := sha256.Sum256([]byte(secret))
	return hex.EncodeToString(sum[:])
}

// browserOf identifies the browser that made a request, or is "" for one that has no cookie yet.
func browserOf(r *http.Request) string {
	if cookie, err := r.Cookie(ownerCookie); err == nil && cookie.Value != "" {
		return hashOf(cookie.Value)
	}
	return ""
}

// recognize gives a browser its cookie, or renews it.
func recognize(w http.ResponseWriter, r *http.Request) {
	secret := rand.Text()
	if cookie, err := r.Cookie(ownerCookie); err == nil && cookie.Value != "" {
		secret = cookie.Value
	}
	setCookie(w, r, ownerCookie, secret)
}

func setCookie(w http.ResponseWriter, r *http.Request, name, value string) {
	http.SetCookie(w, &http.Cookie{
		Name: name, Value: value, Path: "/", MaxAge: cookieLifetime, HttpOnly: true, Secure: isHTTPS(r), SameSite: http.SameSiteLaxMode,
	})
}

var (
	errNoLab    = refuse(http.StatusNotFound, "lab-unknown", "there is no such lab")
	errNotYours = refuse(http.StatusUnauthorized, "lab-foreign", "this needs the lab's token, as \"Authorization: Bearer TOKEN\"")
)

// authorize accepts the lab's token, the browser that owns the lab, or the teacher of its class.
func (s *server) authorize(r *http.Request, id string) error {
	access, err := s.store.Access(id)
	if errors.Is(err, storage.ErrNotFound) {
		return errNoLab
	} else if err != nil {
		return err
	}
	if token := hashOf(tokenOf(r)); token == access.Token || token == access.Pass || access.Owner != "" && browserOf(r) == access.Owner || s.teachesLab(r, access) {
		return nil
	}
	return errNotYours
}

func tokenOf(r *http.Request) string {
	if inPath := chi.URLParam(r, "token"); inPath != "" {
		return inPath
	}
	if token, given := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer "); given {
		return token
	}
	// A browser cannot give a WebSocket a header.
	if strings.EqualFold(r.Header.Get("Upgrade"), "websocket") {
		return r.URL.Query().Get("token")
	}
	return ""
}

// owned wraps the handler of a route that names a lab.
func (s *server) owned(next func(w http.ResponseWriter, r *http.Request, id string) error) http.HandlerFunc {
	return handle(func(w http.ResponseWriter, r *http.Request) error {
		id := chi.URLParam(r, "lab")
		if err := s.authorize(r, id); err != nil {
			return err
		} else if err := s.countRequest(id); err != nil {
			return err
		}
		return next(w, r, id)
	})
}
