// Package server hosts labs over HTTP and WebSockets.
package server

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/url"
	"sync"
	"time"

	"github.com/go-chi/chi/v5"
	"github.com/go-chi/chi/v5/middleware"

	"github.com/kubestep/kubestep/scenarios"
	"github.com/kubestep/kubestep/server/internal/class"
	"github.com/kubestep/kubestep/server/internal/kubectl"
	"github.com/kubestep/kubestep/server/internal/lab"
	"github.com/kubestep/kubestep/server/internal/storage"
	"github.com/kubestep/kubestep/web"
)

const shutdownGrace = 10 * time.Second

// Options configure Serve.
type Options struct {
	// DataDir is the folder of the database. It is created if need be.
	DataDir string
	// LinkLifetime is how long a short link works after it was last made. With 0 it never expires.
	LinkLifetime time.Duration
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
	// linkLifetime is 0 where short links never expire.
	linkLifetime time.Duration
	local        []scenarios.Scenario
	school       *class.School
	guesses      guesses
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

// Serve answers on listener until ctx ends. It then finishes the requests under way, saves every lab and returns.
func Serve(ctx context.Context, listener net.Listener, options Options) error {
	public, err := readPublicURL(options.PublicURL)
	if err != nil {
		return errors.Join(err, listener.Close())
	}
	store, err := storage.Open(options.DataDir)
	if err != nil {
		return errors.Join(err, listener.Close())
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	s := &server{store: store, hub: lab.NewHub(store), kubectl: kubectl.NewRunner(kubectl.UsualLimits), closing: ctx.Done(), loopback: isLoopback(listener.Addr().String())}
	s.linkLifetime, s.local = options.LinkLifetime, options.Scenarios
	s.school, s.hub.Progressed, s.public, s.roomAddress = class.NewSchool(store), s.noteProgress, public, options.RoomURL
	s.handling.Go(s.sweep)
	front := &http.Server{Handler: s.routes(), ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute}
	failed := make(chan error, 1)
	go func() { failed <- front.Serve(listener) }()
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
	if front.Shutdown(grace) != nil {
		err = errors.Join(err, front.Close())
	}
	s.hub.Close()
	s.handling.Wait()
	s.kubectl.Close()
	return errors.Join(err, store.Close())
}

func (s *server) routes() http.Handler {
	router := chi.NewRouter()
	router.Use(s.guard)
	router.Get("/healthz", func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte("ok\n")) })
	router.Get("/labs/{lab}/live", s.orFollowed(s.owned(s.live), s.followLive))
	s.classRoutes(router)
	router.Get("/labs/{lab}/terminal", s.owned(s.terminal))
	router.Handle("/kube/{lab}/{token}/*", http.HandlerFunc(s.kubernetes))
	router.Group(func(router chi.Router) {
		router.Use(middleware.Compress(5))
		router.Handle("/assets/*", web.Assets())
		router.Get("/", handle(s.home))
		router.Get("/course", handle(s.course))
		router.Get(schemaPath, serveSchema)
		router.Get("/open", handle(s.door))
		router.Get("/l/{code}", handle(s.door))
		router.Get("/embed/{code}", handle(s.embed))
		router.Get("/labs/{lab}", handle(s.labPage))
		router.Get("/labs/{lab}/panel", s.orFollowed(s.owned(s.panel), s.followedPanel))
	})
	router.Post("/api/labs", handle(s.createLab))
	router.Get("/api/labs", handle(s.listLabs))
	router.Route("/api/labs/{lab}", func(router chi.Router) {
		router.Get("/", s.orFollowed(s.owned(s.labName), followedLab))
		router.Post("/class", s.owned(s.startClass))
		router.Patch("/", s.owned(s.renameLab))
		router.Delete("/", s.owned(s.deleteLab))
		router.Post("/advance", s.owned(s.advance))
		router.Post("/seek", s.owned(s.seek))
		router.Post("/play", s.owned(s.play))
		router.Post("/commands", s.owned(s.command))
		router.Post("/apply", s.owned(s.apply))
		router.Get("/files", s.owned(s.files))
		router.Put("/files/{file}", s.owned(s.saveFile))
		router.Delete("/files/{file}", s.owned(s.removeFile))
		router.Get("/record", s.owned(s.record))
		router.Post("/links", s.owned(s.createLinks))
		router.Get("/scenario", s.owned(s.scenarioFile))
		router.Post("/share", s.owned(s.share))
		router.Post("/draft", s.owned(s.newDraft))
		router.Post("/draft/preview", s.owned(s.previewDraft))
		router.Post("/draft/rehearse", s.owned(s.rehearseDraft))
		router.Post("/draft/share", s.owned(s.shareDraft))
		router.Post("/kubeconfig", s.owned(s.offerKubeconfig))
		router.Post("/claim", s.owned(s.claim))
	})
	return router
}
