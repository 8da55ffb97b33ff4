package server_test

import (
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubestep/kubestep/server"
)

func TestLogsAndMetricsTellWhatHappensAndNoSecret(t *testing.T) {
	file, err := os.Create(filepath.Join(t.TempDir(), "log"))
	require.NoError(t, err)
	defer slog.SetDefault(slog.Default())
	slog.SetDefault(slog.New(slog.NewJSONHandler(file, &slog.HandlerOptions{Level: slog.LevelDebug})))

	apart := loopback(t)
	s := serveWith(t, server.Options{DataDir: t.TempDir(), Metrics: apart, Limits: map[string]int{"files": 1}})
	l := s.create(empty)
	l.pods()
	l.firstWords("live")
	l.put("a", 1)
	l.put("b", 1)
	l.kube("/none/such")
	s.request(http.MethodGet, "/"+l.Token, "")
	status, _ := s.request(http.MethodGet, "/metrics", "")
	assert.Equal(t, http.StatusNotFound, status)

	_, metrics := (&site{t: t, url: "http://" + apart.Addr().String()}).request(http.MethodGet, "/metrics", "")
	for _, want := range []string{
		"kubestep_open_labs 1\n", "kubestep_viewers 1\n", `kubestep_requests_total{route="/api/labs",status="201"} 1`,
		`kubestep_refusals_total{limit="links"}`, "go_goroutines",
	} {
		assert.Contains(t, metrics, want)
	}
	assert.NotContains(t, metrics, `kubestep_refusals_total{limit="files"} 0`)
	s.stop()
	require.NoError(t, file.Close())
	log, err := os.ReadFile(file.Name())
	require.NoError(t, err)
	assert.Contains(t, string(log), `"route":"/kube/{lab}/{token}/*","status":200`)
	for _, secret := range []string{l.Token, l.ID} {
		assert.NotContains(t, string(log)+metrics, secret)
	}
}
