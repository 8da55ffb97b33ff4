package lab

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubestep/kubestep/engine/model"
	"github.com/kubestep/kubestep/scenarios"
	"github.com/kubestep/kubestep/server/internal/storage"
)

type fixture struct {
	t   *testing.T
	hub *Hub
	id  string
}

// minuteOld is a lab that has run for a minute.
func minuteOld(t *testing.T) fixture {
	store, err := storage.Open(t.TempDir())
	require.NoError(t, err)
	f := fixture{t: t, hub: NewHub(store)}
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

func TestALabOverTheBudgetLeavesMemoryAndReturnsByReplay(t *testing.T) {
	f := minuteOld(t)
	f.do(func(l *Lab) { assert.NoError(t, l.SaveFile("notes.yaml", "# kept")) })
	before, first := f.frozen(), f.hub.hosts[f.id]
	f.hub.budget = 0
	_, err := f.hub.Create(scenarios.Builtin()[0], storage.Access{})
	require.NoError(t, err)
	<-first.done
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
