package server

import (
	"net/http"

	"github.com/go-chi/chi/v5"
	"github.com/go-chi/chi/v5/middleware"

	"github.com/kubestep/kubestep/web"
)

func (s *server) routes(observe func(http.Handler) http.Handler) http.Handler {
	router := chi.NewRouter()
	router.Use(observe, s.guard)
	router.Get("/healthz", healthy)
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
		router.With(s.makes).Get("/embed/{code}", handle(s.embed))
		router.Get("/labs/{lab}", handle(s.labPage))
		router.Get("/labs/{lab}/panel", s.orFollowed(s.owned(s.panel), s.followedPanel))
	})
	router.With(s.makes).Post("/api/labs", handle(s.createLab))
	router.Get("/api/labs", handle(s.listLabs))
	router.Route("/api/labs/{lab}", func(router chi.Router) {
		router.Get("/", s.orFollowed(s.owned(s.labName), followedLab))
		router.With(s.makes).Post("/class", s.owned(s.startClass))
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
		router.With(s.makes).Post("/links", s.owned(s.createLinks))
		router.Get("/scenario", s.owned(s.scenarioFile))
		router.With(s.makes).Post("/share", s.owned(s.share))
		router.Post("/draft", s.owned(s.newDraft))
		router.Post("/draft/preview", s.owned(s.previewDraft))
		router.Post("/draft/rehearse", s.owned(s.rehearseDraft))
		router.With(s.makes).Post("/draft/share", s.owned(s.shareDraft))
		router.Post("/kubeconfig", s.owned(s.offerKubeconfig))
		router.Post("/claim", s.owned(s.claim))
	})
	return router
}
