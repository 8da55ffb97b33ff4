package lab

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubestep/kubestep/engine/model"
	"github.com/kubestep/kubestep/scenarios"
	"github.com/kubestep/kubestep/server/internal/storage"
)

// succeeds only asserts, as it runs on the lab's goroutine.
func succeeds(t *testing.T, err error) {
	t.Helper()
	assert.NoError(t, err)
}

func TestEveryWayForwardStopsAtABreakpointAndThenGoesOn(t *testing.T) {
	playAt := func(speed float64) func(*Lab) {
		return func(l *Lab) {
			succeeds(t, l.SetSpeed(speed))
			l.Play()
			l.playedAt = l.playedAt.Add(-time.Second)
			l.playSlice()
		}
	}
	for name, move := range map[string]func(*Lab){
		"step": (*Lab).Step, "skip": func(l *Lab) { l.Skip(0) }, "skip a wait": func(l *Lab) { l.Skip(clock(l) + 5*model.Minute) },
		"story": playAt(0), "fast": playAt(600),
	} {
		inScenario(t, "relay", func(l *Lab) {
			l.Seek(model.EndOf(model.Minute))
			give(t, l, model.Command{Fault: "power-off", Target: "node/node-2"})
			succeeds(t, l.SetBreakpoint(model.Breakpoint{Status: "NotReady", Object: "node/node-2"}, true))
			succeeds(t, l.SetBreakpoint(model.Breakpoint{Status: "Terminating"}, true))
			for _, want := range []string{"node.silent", "eviction.evicted"} {
				for range 100 {
					if move(l); l.hit != nil {
						break
					}
				}
				if assert.NotNil(t, l.hitBy, name) {
					assert.Equal(t, want, l.hitBy.Why.Key, name)
					assert.Equal(t, l.hitBy.At, l.history.Bookmark().End, "%s ran past it", name)
				}
				assert.False(t, l.playing, name)
			}
			l.Seek(model.EndOf(model.Hour))
			assert.Equal(t, model.Hour, clock(l), "a seek passes breakpoints by")
			assert.Len(t, l.Freeze().Breakpoints, 2)
		})
	}
}

func TestStepAndBackFollowOneActor(t *testing.T) {
	inScenario(t, "relay", func(l *Lab) {
		kubelet := model.Actor{Name: model.Kubelet, Node: "node-2"}
		assert.Contains(t, fmt.Sprint(l.Follow(model.Breakpoint{Actor: "nobody"})), "no actor")
		succeeds(t, l.Follow(model.Breakpoint{Actor: "kubelet/node-2"}))
		var stops []model.Moment
		for l.Step(); !l.atRest; l.Step() {
			stops = append(stops, l.Cluster().Now())
			assert.Equal(t, kubelet, l.history.LastMajor(l.Cluster().Now()).Actor)
		}
		if assert.Greater(t, len(stops), 3) {
			l.Seek(stops[2])
			l.Back()
			assert.Equal(t, stops[1], l.Cluster().Now())
		}
	})
}

func TestABeatThatWaitsForTimeEndsOnTime(t *testing.T) {
	scenario, err := scenarios.Parse([]byte(`{version: 1, nodes: [{name: a}], start: 1m, lesson: {beats: [{say: {en: Wait}, until: [{elapsed: 7300ms}]}]}}`))
	require.NoError(t, err)
	for name, move := range map[string]func(*Lab){
		"wait": func(l *Lab) { l.Wait(model.Hour) },
		"fast": func(l *Lab) {
			succeeds(t, l.SetSpeed(600))
			l.Play()
			l.playedAt = l.playedAt.Add(-time.Second)
			l.playSlice()
		},
	} {
		f := minuteOld(t)
		f.id, err = f.hub.Create(scenario, storage.Access{})
		require.NoError(t, err)
		f.do(func(l *Lab) {
			move(l)
			assert.True(t, l.scenario.Progress[0].Done, name)
			assert.Equal(t, model.Minute+7300*model.Millisecond, clock(l), name)
		})
	}
}
