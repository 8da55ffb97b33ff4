package terminal_test

import (
	"context"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubestep/kubestep/server/internal/kubectl"
	"github.com/kubestep/kubestep/server/internal/lab"
	"github.com/kubestep/kubestep/server/internal/terminal"
)

// FuzzTerminal checks that nothing typed panics, and that whatever it starts ends when the terminal is closed.
func FuzzTerminal(f *testing.F) {
	for _, habit := range habits {
		f.Add(habit[0])
	}
	for _, line := range []string{`k get pods < web.yaml | tail -n +2`, `watch -n 1 ls`, `sleep 9; vi f`, `while :; do x=$x$x.; done`, `echo $((1 << 2 / x % 3)) ${x:+a} ~ [a-z]*`} {
		f.Add(line)
	}
	terminal.StubKubectl(f)
	api, runner := newLab(f, kubectl.UsualLimits)
	runner.Close() // so that it keeps no process warm
	f.Fuzz(func(t *testing.T, typed string) {
		// A command may wait for ever, as sleep does in a paused lab.
		ctx, hangUp := context.WithTimeout(t.Context(), 100*time.Millisecond)
		defer hangUp()
		var unread atomic.Int64
		unread.Store(int64(strings.Count(typed, "\n") + 1))
		session := terminal.NewSession(api, runner, func(event terminal.Event) {
			assert.NotContains(t, event.Text, "hit a bug")
			if event.Type == terminal.Echo {
				unread.Add(-int64(strings.Count(event.Text, "\n")))
			} else if (event.Type == terminal.Prompt || event.Type == terminal.More) && unread.Load() <= 0 {
				hangUp()
			}
		})
		require.NoError(t, session.Type(typed+"\n"))
		session.EndInput()
		ended := make(chan struct{})
		go func() {
			defer close(ended)
			session.Serve(ctx)
		}()
		select {
		case <-ended:
		case <-time.After(patience):
			require.FailNow(t, "the command outlives its terminal")
		}
		require.NoError(t, api.Do(t.Context(), func(l *lab.Lab) error {
			for name := range l.Files() {
				if name != "web.yaml" {
					assert.NoError(t, l.RemoveFile(name))
				}
			}
			return l.SaveFile("web.yaml", webManifest)
		}))
	})
}
