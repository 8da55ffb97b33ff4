package terminal_test

import (
	"context"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubestep/kubestep/engine/model"
	"github.com/kubestep/kubestep/scenarios"
	"github.com/kubestep/kubestep/server/internal/kubeapi"
	"github.com/kubestep/kubestep/server/internal/kubectl"
	"github.com/kubestep/kubestep/server/internal/lab"
	"github.com/kubestep/kubestep/server/internal/storage"
	"github.com/kubestep/kubestep/server/internal/terminal"
)

const patience = 2 * time.Minute

// typist is someone at a terminal on a paused lab, which has the file web.yaml.
type typist struct {
	*terminal.Session
	t      testing.TB
	api    kubeapi.API
	runner *kubectl.Runner
	events chan terminal.Event
	// printed is what has come since the last command was typed.
	printed strings.Builder
}

const webManifest = `apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: 3
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec: {containers: [{name: web, image: "nginx:1.27"}]}
`

func newTypist(t testing.TB) *typist { return newTypistWithin(t, kubectl.UsualLimits) }

func newTypistWithin(t testing.TB, limits kubectl.Limits) *typist {
	api, runner := newLab(t, limits)
	return (&typist{t: t, api: api, runner: runner}).anotherTab()
}

func newLab(t testing.TB, limits kubectl.Limits) (kubeapi.API, *kubectl.Runner) {
	store, err := storage.Open(t.TempDir(), nil)
	require.NoError(t, err)
	hub, runner := lab.NewHub(store, nil), kubectl.NewRunner(limits, nil)
	t.Cleanup(func() {
		runner.Close()
		hub.Close()
		require.NoError(t, store.Close())
	})
	empty, err := scenarios.Named("empty")
	require.NoError(t, err)
	empty.Files = map[string]string{"web.yaml": webManifest}
	id, err := hub.Create(empty, storage.Access{})
	require.NoError(t, err)
	return kubeapi.API{Do: func(ctx context.Context, run func(*lab.Lab) error) error { return hub.Do(ctx, id, run) }}, runner
}

func (y *typist) anotherTab() *typist {
	tab, ctx := &typist{t: y.t, api: y.api, runner: y.runner, events: make(chan terminal.Event, 100)}, y.t.Context()
	tab.Session = terminal.NewSession(y.api, y.runner, func(event terminal.Event) {
		select {
		case tab.events <- event:
		case <-ctx.Done():
		}
	})
	var serving sync.WaitGroup
	serving.Go(func() { tab.Serve(ctx) })
	y.t.Cleanup(serving.Wait)
	tab.await(terminal.Prompt)
	return tab
}

func (y *typist) next() terminal.Event {
	y.t.Helper()
	select {
	case event := <-y.events:
		if slices.Contains([]string{terminal.Stdout, terminal.Stderr, terminal.Redraw}, event.Type) {
			y.printed.WriteString(event.Text)
		}
		return event
	case <-time.After(patience):
		require.FailNow(y.t, "the terminal is silent", "after: %s", y.printed.String())
		return terminal.Event{}
	}
}

// await reads up to an event of a type. A prompt that comes first fails the test.
func (y *typist) await(kind string) terminal.Event {
	y.t.Helper()
	for {
		event := y.next()
		if event.Type == kind {
			return event
		}
		require.NotEqual(y.t, terminal.Prompt, event.Type, "waiting for %s, after: %s", kind, y.printed.String())
	}
}

func (y *typist) awaitText(text string) {
	y.t.Helper()
	for !strings.Contains(y.printed.String(), text) {
		require.NotEqual(y.t, terminal.Prompt, y.next().Type, "waiting for %q, after: %s", text, y.printed.String())
	}
}

func (y *typist) begin(line string) {
	y.printed.Reset()
	require.NoError(y.t, y.Type(line+"\n"))
}

func (y *typist) finish() (printed string, code int) {
	y.t.Helper()
	code = y.await(terminal.Prompt).Code
	return y.printed.String(), code
}

// says runs a command that must succeed.
func (y *typist) says(line string) string {
	y.t.Helper()
	y.begin(line)
	printed, code := y.finish()
	require.Zero(y.t, code, "%s\n%s", line, printed)
	return printed
}

// fails runs a command that must fail with the given words.
func (y *typist) fails(line, cause string) string {
	y.t.Helper()
	y.begin(line)
	printed, code := y.finish()
	shown := line[:min(len(line), 200)]
	assert.NotZero(y.t, code, shown)
	assert.Contains(y.t, printed[max(len(printed)-4000, 0):], cause, shown)
	return printed
}

func (y *typist) inLab(run func(*lab.Lab)) {
	require.NoError(y.t, y.api.Do(y.t.Context(), func(l *lab.Lab) error {
		run(l)
		return nil
	}))
}

func (y *typist) advance(length model.Time) {
	y.inLab(func(l *lab.Lab) { l.Seek(model.EndOf(l.Cluster().Now().Time + length)) })
}

// keepTimeGoing plays the lab fast until the function that it returns is called.
func (y *typist) keepTimeGoing() (stop func()) {
	y.inLab(func(l *lab.Lab) {
		require.NoError(y.t, l.SetSpeed(100))
		l.Play()
	})
	return func() { y.inLab((*lab.Lab).Pause) }
}

// saysOnceTimePasses runs a command that must wait for the cluster, and then lets the clock run.
func (y *typist) saysOnceTimePasses(line string) string {
	y.t.Helper()
	y.begin(line)
	y.await(terminal.Waiting)
	defer y.keepTimeGoing()()
	printed, code := y.finish()
	require.Zero(y.t, code, "%s\n%s", line, printed)
	return printed
}

// withWeb has the Deployment of web.yaml running, for a minute by now.
func (y *typist) withWeb() *typist {
	y.says("kubectl apply -f web.yaml")
	y.advance(model.Minute)
	return y
}
