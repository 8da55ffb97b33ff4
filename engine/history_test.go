package engine_test

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/kubestep/kubestep/engine"
	"github.com/kubestep/kubestep/engine/model"
)

func TestACommandInThePastStartsABranch(t *testing.T) {
	s := newStory(t)
	var records []model.Record
	give := func(command model.Command) {
		_, err := s.Apply(command, func(record model.Record, _ model.Bookmark) error {
			records = append(records, record)
			return nil
		})
		require.NoError(t, err)
		s.run(minute)
	}
	give(applying(web(1, "", "")))
	common := s.Cluster().Version()
	give(applying(web(5, "", "")))
	oldFuture, oldState, abandoned := s.Bookmark(), snapshot(s.Cluster()), s.Cluster().Version()

	s.Seek(model.EndOf(30 * second))
	give(applying(web(2, "", "")))
	s.run(10 * minute)
	assert.Len(t, s.pods(), 2)
	assert.Equal(t, 1, records[2].Parent)
	assert.True(t, apierrors.IsResourceExpired(s.Cluster().CheckVersion(abandoned)))
	assert.True(t, apierrors.IsResourceExpired(s.Cluster().CheckVersion(common)), "heartbeats after the fork are abandoned too")
	assert.NoError(t, s.Cluster().CheckVersion(1))
	assert.NoError(t, s.Cluster().CheckVersion(s.Cluster().Version()))

	kept, err := engine.RestoreHistory(threeNodes, records, oldFuture)
	require.NoError(t, err)
	assert.Equal(t, oldState, snapshot(kept.Cluster()))
}

func TestTheScriptHappensOnEveryBranch(t *testing.T) {
	setup := threeNodes
	setup.Script = []model.Entry{{At: model.EndOf(10 * second), Command: applying(web(2, "", ""))}}
	s := newStoryOf(t, setup)
	s.run(minute)
	s.Seek(model.Moment{})
	s.fault("power-off", "node/node-1")
	s.run(minute)
	assert.Len(t, s.pods(), 2)
}

func TestACommandThatCannotBeSavedChangesNothing(t *testing.T) {
	s := running(t, web(1, "", ""))
	before, full := snapshot(s.Cluster()), errors.New("disk full")
	_, err := s.Apply(applying(web(5, "", "")), func(model.Record, model.Bookmark) error { return full })
	require.ErrorIs(t, err, full)
	assert.Equal(t, before, snapshot(s.Cluster()))
}

func TestACommandThatNoLongerAppliesIsMarked(t *testing.T) {
	entry := model.Entry{At: model.Moment{Time: second}, Command: model.Command{Delete: "pod/renamed"}}
	history, err := engine.RestoreHistory(threeNodes, []model.Record{{ID: 1, Entry: entry}}, model.Bookmark{Tip: 1, At: model.EndOf(minute)})
	require.NoError(t, err)
	require.Len(t, history.Steps(), 1)
	assert.Equal(t, model.Reason{Key: "user.refused", Values: map[string]string{"error": `pods "renamed" not found`}}, history.Steps()[0].Why)
}

func TestOtherWorkRenamesNoPod(t *testing.T) {
	alone := running(t, web(3, "", ""))
	crowded := running(t, barePod("other", nginx), "{apiVersion: v1, kind: ConfigMap, metadata: {name: c}}", web(3, "", ""))
	for _, pod := range alone.pods() {
		assert.Equal(t, pod.UID, crowded.pod(pod.Name).UID)
	}
}

func TestARunawayClusterHaltsAndSaysWhy(t *testing.T) {
	setup := threeNodes
	setup.Limits.Steps = 1000
	s := newStoryOf(t, setup)
	s.run(24 * model.Hour)
	require.ErrorContains(t, s.Cluster().Halted(), "1000 steps")
	s.Seek(model.EndOf(minute))
	assert.NoError(t, s.Cluster().Halted())
}

func TestSeekingWorksAfterCheckpointsAreThinned(t *testing.T) {
	s := running(t, web(1, "", ""))
	s.run(3 * model.Hour)
	then, state := s.Cluster().Now(), snapshot(s.Cluster())
	s.run(20 * model.Hour)
	s.Seek(then)
	assert.Equal(t, state, snapshot(s.Cluster()))
}
