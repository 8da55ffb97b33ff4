package lab

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubestep/kubestep/engine/model"
	"github.com/kubestep/kubestep/scenarios"
	"github.com/kubestep/kubestep/server/internal/storage"
)

func inScenario(t *testing.T, name string, run func(*Lab)) {
	f := minuteOld(t)
	scenario, err := scenarios.Named(name)
	require.NoError(t, err)
	f.id, err = f.hub.Create(scenario, storage.Access{})
	require.NoError(t, err)
	f.do(run)
}

// give only asserts, as it runs on the lab's goroutine.
func give(t *testing.T, l *Lab, command model.Command) {
	_, err := l.Command(command)
	assert.NoError(t, err)
}

func clock(l *Lab) model.Time { return l.Cluster().Now().Time }

// skips lists what is being said after each of a number of Skips.
func skips(t *testing.T, l *Lab, count int) (said []string) {
	for range count {
		before := l.Cluster().Now()
		l.Skip(0)
		assert.True(t, before.Before(l.Cluster().Now()), "a Skip from %s went nowhere", before)
		said = append(said, l.history.LastMajor(l.Cluster().Now()).Why.Key)
	}
	return said
}

func TestSkipStaysWithARolloutThatIsUnderWay(t *testing.T) {
	inScenario(t, "relay", func(l *Lab) {
		for steps := range 40 {
			l.Seek(model.Moment{})
			for range steps {
				l.Step()
			}
			l.Skip(0)
			assert.Less(t, clock(l), 15*model.Second, "after %d steps", steps)
		}
	})
}

func TestSkipGoesFromOneFailedPullToTheNext(t *testing.T) {
	inScenario(t, "delete-or-crash", func(l *Lab) {
		patch := `{"spec": {"template": {"spec": {"containers": [{"name": "nginx", "image": "nginx:nope"}]}}}}`
		give(t, l, model.Command{Target: "deployment/web", Patch: json.RawMessage(patch)})
		start := l.Cluster().Now()
		for steps := range 14 {
			l.Seek(start)
			for range steps {
				l.Step()
			}
			for range 2 {
				// The sync that ends a back-off may first have to report it.
				if skips(t, l, 1)[0] == "kubelet.backingOff" {
					l.Step()
				}
				assert.Equal(t, "kubelet.pullAgain", l.history.LastMajor(l.Cluster().Now()).Why.Key, "after %d steps", steps)
			}
			assert.Less(t, clock(l)-start.Time, 5*model.Minute)
		}
	})
}

func TestSkipsFollowADeadNode(t *testing.T) {
	inScenario(t, "node-dies", func(l *Lab) {
		give(t, l, model.Command{Fault: "power-off", Target: "node/node-1"})
		start := clock(l)
		assert.Equal(t, []string{"node.silent", "eviction.evicted"}, skips(t, l, 2))
		assert.InDelta(t, 350, int64((clock(l)-start)/model.Second), 12)
		skips(t, l, 1)
		assert.Less(t, clock(l)-start, 380*model.Second)
	})
}

func TestSkipsStopAtEachRestartOfACrashLoop(t *testing.T) {
	inScenario(t, "delete-or-crash", func(l *Lab) {
		give(t, l, model.Command{Fault: "crash-loop", Target: "pod/" + l.Cluster().List("Pod", "")[0].GetName()})
		for restarts := 1; restarts <= 6; restarts++ {
			assert.Equal(t, []string{"kubelet.restartAfterBackoff"}, skips(t, l, 1))
			taken := 0
			for _, step := range l.history.Steps() {
				if step.Why.Key == "kubelet.restartAfterBackoff" {
					taken++
				}
			}
			assert.Equal(t, restarts, taken)
		}
	})
}
