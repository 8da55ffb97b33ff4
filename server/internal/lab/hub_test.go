package lab

import (
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubestep/kubestep/engine/model"
	"github.com/kubestep/kubestep/scenarios"
	"github.com/kubestep/kubestep/server/internal/limit"
	"github.com/kubestep/kubestep/server/internal/storage"
)

type fixture struct {
	t   *testing.T
	hub *Hub
	id  string
	// used is how many quarters of its memory the hub finds in use.
	used *atomic.Int64
}

// minuteOld is a lab that has run for a minute.
func minuteOld(t *testing.T) fixture {
	store, err := storage.Open(t.TempDir(), nil)
	require.NoError(t, err)
	f := fixture{t: t, used: new(atomic.Int64)}
	f.hub = newHub(store, limit.Settings{"memory": 4}, func() int64 { return f.used.Load() << 20 })
	t.Cleanup(func() {
		f.hub.Close()
		require.NoError(t, store.Close())
	})
	f.id, err = f.hub.Create(scenarios.Builtin()[0], storage.Access{})
	require.NoError(t, err)
	f.do(func(l *Lab) { l.Seek(model.EndOf(model.Minute)) })
	return f
}

func (f fixture) do(run func(*Lab)) {
	require.NoError(f.t, f.hub.Do(f.t.Context(), f.id, func(l *Lab) error {
		run(l)
		return nil
	}))
}

func (f fixture) frozen() (scenario scenarios.Scenario) {
	f.do(func(l *Lab) { scenario = l.Freeze() })
	return scenario
}

func TestAPanicEndsOneLabWhichComesBackAsSaved(t *testing.T) {
	f := minuteOld(t)
	before := f.frozen()
	err := f.hub.Do(t.Context(), f.id, func(l *Lab) error {
		l.Seek(model.Moment{})
		panic("a bug")
	})
	require.ErrorIs(t, err, ErrCrashed)
	assert.Equal(t, before, f.frozen())
}

func TestWhenMemoryIsTightAnUnwatchedLabLeavesAndReturnsByReplay(t *testing.T) {
	f := minuteOld(t)
	f.do(func(l *Lab) { assert.NoError(t, l.SaveFile("notes.yaml", "# kept")) })
	before, first := f.frozen(), f.hub.hosts[f.id]
	f.used.Store(int64(tight))
	<-first.done
	assert.Equal(t, before, f.frozen())
}

func TestWhenMemoryIsShortOnlyHeavyWorkIsRefused(t *testing.T) {
	f := minuteOld(t)
	f.do(func(l *Lab) { l.Join("en") })
	f.used.Store(int64(short))
	f.do(func(l *Lab) { assert.NoError(t, l.SaveFile("light.yaml", "")) })
	err := f.hub.Do(t.Context(), f.id, func(l *Lab) error {
		l.Seek(model.EndOf(365 * 24 * model.Hour))
		return nil
	})
	require.ErrorContains(t, err, "--max-memory")
	assert.Less(t, f.frozen().Start.Time, 365*24*model.Hour)
}

func TestWhenMemoryIsFullNoLabEntersAndAWatchedOneLeaves(t *testing.T) {
	f := minuteOld(t)
	var viewer *Viewer
	f.do(func(l *Lab) { viewer = l.Join("en") })
	before := f.frozen()
	f.used.Store(int64(full))
	_, err := f.hub.Create(scenarios.Builtin()[0], storage.Access{})
	require.ErrorContains(t, err, "--max-memory")
	for range viewer.Frames {
		continue
	}
	f.used.Store(0)
	assert.Equal(t, before, f.frozen())
}

func TestAViewerThatNeverReadsIsDropped(t *testing.T) {
	var viewer *Viewer
	minuteOld(t).do(func(l *Lab) {
		viewer = l.Join("en")
		for range 2 * backlog {
			l.Back()
			l.publish()
		}
	})
	frames := 0
	for range viewer.Frames {
		frames++
	}
	assert.Equal(t, backlog, frames)
}
