package server

import (
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"

	"github.com/kubestep/kubestep/server/internal/limit"
)

const (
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
