package server

import (
	"cmp"
	"log/slog"
	"net/http"
	"strconv"
	"time"

	"github.com/go-chi/chi/v5"
	"github.com/go-chi/chi/v5/middleware"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/kubestep/kubestep/server/internal/limit"
)

// observer returns what logs and counts each request, and the handler of the metrics.
// A request is known by its route's pattern alone: paths hold tokens, and a lab's ID or a class's code is a key too.
func (s *server) observer() (observe func(http.Handler) http.Handler, metrics http.Handler) {
	requests := prometheus.NewCounterVec(prometheus.CounterOpts{
		Name: "kubestep_requests_total", Help: "Requests that have ended, by route and status.",
	}, []string{"route", "status"})
	durations := prometheus.NewHistogramVec(prometheus.HistogramOpts{
		Name: "kubestep_request_seconds", Help: "How long requests have lasted, watches and WebSockets too.",
	}, []string{"route"})
	registry := s.gauges()
	registry.MustRegister(requests, durations)
	router := chi.NewRouter()
	router.Get("/healthz", healthy)
	router.Handle("/metrics", promhttp.HandlerFor(registry, promhttp.HandlerOpts{}))

	return func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			began, answer := time.Now(), middleware.NewWrapResponseWriter(w, r.ProtoMajor)
			next.ServeHTTP(answer, r)
			route, status := cmp.Or(chi.RouteContext(r.Context()).RoutePattern(), "none"), cmp.Or(answer.Status(), http.StatusOK)
			requests.WithLabelValues(route, strconv.Itoa(status)).Inc()
			durations.WithLabelValues(route).Observe(time.Since(began).Seconds())
			slog.Debug("request", "route", route, "status", status, "took", time.Since(began))
		})
	}, router
}

func (s *server) gauges() *prometheus.Registry {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	gauge := func(name, help string, read func() int) {
		registry.MustRegister(prometheus.NewGaugeFunc(prometheus.GaugeOpts{Name: name, Help: help}, func() float64 { return float64(read()) }))
	}
	gauge("kubestep_open_labs", "Labs in memory.", s.hub.Len)
	gauge("kubestep_viewers", "WebSockets of pages, to a lab or a class.", s.viewers.Total)
	gauge("kubestep_terminals", "Open terminals.", s.terminals.Total)
	gauge("kubestep_kubectls", "kubectl commands that are running.", s.kubectl.Running)
	gauge("kubestep_connections", "Open connections.", s.openConnections)
	for _, l := range limit.All {
		registry.MustRegister(prometheus.NewCounterFunc(prometheus.CounterOpts{
			Name: "kubestep_refusals_total", Help: "Refusals for a limit's sake.", ConstLabels: prometheus.Labels{"limit": l.Name},
		}, func() float64 { return float64(l.Refusals()) }))
	}
	return registry
}

func healthy(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte("ok\n")) }
