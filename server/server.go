// Package server hosts labs over HTTP and WebSockets.
// It owns the routes and who may use them, and reaches a cluster only through its lab. Of the disk it touches the data folder
// and temporary files. A program that imports it also serves as the child process of its own kubectl.
package server

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"sync"
	"time"

	"github.com/kubestep/kubestep/scenarios"
	"github.com/kubestep/kubestep/server/internal/class"
	"github.com/kubestep/kubestep/server/internal/kubectl"
	"github.com/kubestep/kubestep/server/internal/lab"
	"github.com/kubestep/kubestep/server/internal/limit"
	"github.com/kubestep/kubestep/server/internal/storage"
)

// On shutdown, requests have shutdownGrace to end. Labs stop working sooner, so that they can still say why.
const shutdownGrace, workGrace = 10 * time.Second, 3 * time.Second

// Options configure Serve.
type Options struct {
	// DataDir is the folder of the database. It is created if need be.
	DataDir string
	// LinkLifetime is how long a short link works after it was last made. With 0 it never expires.
	LinkLifetime time.Duration
	// LabLifetime is how long a lab is kept after it was last used. With 0 it is kept for ever.
	LabLifetime time.Duration
	// Limits has, by name, those of Limits that are not to be as usual.
	Limits map[string]int
	// Metrics, if set, is where Prometheus metrics are served. Serve closes it.
	Metrics net.Listener
	// Scenarios are offered beside the built-in ones. Each needs a name of its own.
	Scenarios []scenarios.Scenario
	// PublicURL is the address at which a reverse proxy offers the server, such as https://learn.example.org.
	PublicURL string
	// RoomURL is the address to hand out to a class that is started on localhost.
	RoomURL string
	// Ready, if set, is called once requests are being answered.
	Ready func()
}

type server struct {
	store   *storage.Store
	hub     *lab.Hub
	kubectl *kubectl.Runner
	*quotas
	// A lifetime is 0 where nothing expires.
	linkLifetime, labLifetime time.Duration
	local                     []scenarios.Scenario
	school                    *class.School
	// public is nil without a proxy.
	public      *url.URL
	roomAddress string
	// rehearsing is held while a draft is rehearsed.
	rehearsing sync.Mutex
	// loopback is set when only this computer can connect.
	loopback bool
	// closing is closed when the server begins to shut down.
	closing <-chan struct{}
	// handling counts the requests under way, WebSockets too, and the sweep.
	handling sync.WaitGroup
}

func newServer(ctx context.Context, options Options) (*server, error) {
	limits := limit.Settings(options.Limits)
	public, err := readPublicURL(options.PublicURL)
	if err = errors.Join(err, limits.Validate()); err != nil {
		return nil, err
	}
	store, err := storage.Open(options.DataDir, limits)
	if err != nil {
		return nil, err
	}
	s := &server{
		store: store, hub: lab.NewHub(store, limits), kubectl: kubectl.NewRunner(kubectl.UsualLimits, limits), school: class.NewSchool(store),
		quotas: newQuotas(limits), linkLifetime: options.LinkLifetime, labLifetime: options.LabLifetime, local: options.Scenarios,
		public: public, roomAddress: options.RoomURL, closing: ctx.Done(),
	}
	s.hub.Progressed = s.noteProgress
	return s, nil
}

func (s *server) close() error {
	s.hub.Close()
	s.handling.Wait()
	s.kubectl.Close()
	return s.store.Close()
}

// Serve answers on listener until ctx ends. It then finishes the requests under way, saves every lab and returns.
func Serve(ctx context.Context, listener net.Listener, options Options) error {
	if options.Metrics != nil {
		defer func() { _ = options.Metrics.Close() }() // its server may have
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	s, err := newServer(ctx, options)
	if err != nil {
		return errors.Join(err, listener.Close())
	}
	s.loopback = isLoopback(listener.Addr().String())
	s.handling.Go(s.sweep)
	observe, metrics := s.observer()
	front, back, failed := httpServer(s.routes(observe)), httpServer(metrics), make(chan error, 2)
	front.ConnState = s.countConnection
	go func() { failed <- front.Serve(impatient{listener}) }()
	if options.Metrics != nil {
		go func() { failed <- back.Serve(options.Metrics) }()
	}
	if options.Ready != nil {
		options.Ready()
	}
	select {
	case err = <-failed:
		stop()
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownGrace)
	defer cancel()
	defer time.AfterFunc(workGrace, s.hub.Stop).Stop()
	if front.Shutdown(grace) != nil {
		err = errors.Join(err, front.Close())
	}
	return errors.Join(err, back.Close(), s.close())
}

func httpServer(handler http.Handler) *http.Server {
	return &http.Server{
		Handler: handler, ReadHeaderTimeout: 10 * time.Second, ReadTimeout: 2 * time.Minute, IdleTimeout: 2 * time.Minute, MaxHeaderBytes: 64 << 10,
		ErrorLog: slog.NewLogLogger(slog.Default().Handler(), slog.LevelWarn),
	}
}
