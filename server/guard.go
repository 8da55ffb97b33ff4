package server

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"

	"github.com/go-chi/chi/v5"

	"github.com/kubestep/kubestep/server/internal/limit"
	"github.com/kubestep/kubestep/server/internal/storage"
)

const (
	ownerCookie    = "kubestep"
	cookieLifetime = 400 * 24 * 60 * 60

	contentPolicy = "default-src 'self'; style-src-attr 'unsafe-inline'; object-src 'none'; base-uri 'none'; form-action 'self'"
	noFraming     = "; frame-ancestors 'none'"
)

// guard refuses writes from other origins, and on loopback any name for this server that another site could have made up.
func (s *server) guard(next http.Handler) http.Handler {
	origins := http.NewCrossOriginProtection()
	return handle(func(w http.ResponseWriter, r *http.Request) error {
		s.handling.Add(1)
		defer s.handling.Done()
		if err := s.limits.Check(limit.Connections, s.openConnections()); err != nil {
			w.Header().Set("Connection", "close")
			return err
		} else if r.ContentLength > s.limits.Bytes(limit.RequestSize) {
			return s.limits.Refuse(limit.RequestSize)
		}
		if !s.cameThroughProxy(r) && s.loopback && !isLoopback(r.Host) {
			return refuse(http.StatusForbidden, "", "this server listens on loopback, and answers only to localhost or a loopback address")
		}
		if origins.Check(r) != nil {
			return refuse(http.StatusForbidden, "", "requests from other origins may not change anything")
		}
		w.Header().Set("Content-Security-Policy", contentPolicy+noFraming)
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Referrer-Policy", "same-origin")
		r.Body = http.MaxBytesReader(w, r.Body, s.limits.Bytes(limit.RequestSize))
		next.ServeHTTP(w, r)
		return nil
	})
}

func readPublicURL(text string) (*url.URL, error) {
	if text == "" {
		return nil, nil
	}
	public, err := url.Parse(strings.TrimSuffix(text, "/"))
	if err != nil || public.Scheme != "http" && public.Scheme != "https" || public.Host == "" || *public != (url.URL{Scheme: public.Scheme, Host: public.Host}) {
		return nil, fmt.Errorf("the public URL is %q, and must be like https://learn.example.org, with no path", text)
	}
	return public, nil
}

// cameThroughProxy gives a request for the public address that address, whatever Host the proxy has sent.
func (s *server) cameThroughProxy(r *http.Request) bool {
	if s.public == nil || r.Host != s.public.Host && r.Header.Get("Origin") != s.public.String() && r.Header.Get("X-Forwarded-For") == "" {
		return false
	}
	// A header is no excuse for a made-up name: a page on loopback under that name could send it.
	if r.Host != s.public.Host && s.loopback && !isLoopback(r.Host) {
		return false
	}
	r.Host = s.public.Host
	r.Header.Set("X-Forwarded-Proto", s.public.Scheme)
	return true
}

func isLoopback(hostAndPort string) bool {
	host, _, err := net.SplitHostPort(hostAndPort)
	if err != nil {
		host = strings.Trim(hostAndPort, "[]")
	}
	address, err := netip.ParseAddr(host)
	return err == nil && address.IsLoopback() || host == "localhost" || strings.HasSuffix(host, ".localhost")
}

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
	setCookie(w, ownerCookie, secret)
}

func setCookie(w http.ResponseWriter, name, value string) {
	http.SetCookie(w, &http.Cookie{Name: name, Value: value, Path: "/", MaxAge: cookieLifetime, HttpOnly: true, SameSite: http.SameSiteLaxMode})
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
