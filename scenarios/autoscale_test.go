package scenarios_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"

	"github.com/kubestep/kubestep/engine"
	"github.com/kubestep/kubestep/engine/model"
	"github.com/kubestep/kubestep/scenarios"
)

var (
	phpApache = model.Ref{Kind: "Deployment", Namespace: "default", Name: "php-apache"}
	phpScaler = model.Ref{Kind: "HorizontalPodAutoscaler", Namespace: "default", Name: "php-apache"}
)

func playedTo(t *testing.T, name string, at model.Time) *engine.History {
	scenario, err := scenarios.Named(name)
	require.NoError(t, err)
	history, err := engine.NewHistory(scenario.Setup())
	require.NoError(t, err)
	history.Seek(model.EndOf(at))
	return history
}

func phpReplicas(history *engine.History) int32 {
	deployment, _ := history.Cluster().Get(phpApache)
	return *deployment.(*appsv1.Deployment).Spec.Replicas
}

// untilRescaled takes steps as the Step button does, and returns how long it was until the replicas changed.
func untilRescaled(t *testing.T, history *engine.History) model.Time {
	from, before := history.Cluster().Now().Time, phpReplicas(history)
	for phpReplicas(history) == before {
		next := history.Ahead()
		require.NotNil(t, next, "nothing more happens after %s", history.Cluster().Now())
		history.Seek(next.At)
	}
	return history.Cluster().Now().Time - from
}

func TestPHPApacheGrowsUnderItsLoopAndShrinksFiveMinutesAfter(t *testing.T) {
	history := playedTo(t, "autoscale", model.Minute)
	require.EqualValues(t, 1, phpReplicas(history))
	assert.LessOrEqual(t, untilRescaled(t, history), 45*model.Second)

	history.Seek(model.EndOf(8 * model.Minute))
	assert.EqualValues(t, 5, phpReplicas(history), "the loop keeps one Pod at a time at its limit of 500m, and the target is 100m each")
	assert.InDelta(t, 50, history.Cluster().Autoscaling(phpScaler).Metrics[0].Value, 6, "it has found its target")

	_, err := history.Apply(model.Command{Delete: "pod/load-generator"}, nil)
	require.NoError(t, err)
	assert.InDelta(t, int64(5*model.Minute), int64(untilRescaled(t, history)), float64(30*model.Second))
	history.Seek(model.EndOf(14 * model.Minute))
	assert.EqualValues(t, 1, phpReplicas(history))
}

func TestScalingPHPApacheByHandIsTakenBack(t *testing.T) {
	for _, manual := range []int{2, 20} {
		history := playedTo(t, "autoscale", 4*model.Minute)
		needed := phpReplicas(history)
		_, err := history.Apply(model.Command{Target: phpApache.String(), Patch: json.RawMessage(fmt.Sprintf(`{"spec":{"replicas":%d}}`, manual))}, nil)
		require.NoError(t, err)
		assert.LessOrEqual(t, untilRescaled(t, history), 15*model.Second)
		writes := history.Cluster().ReplicaWrites(phpApache)
		assert.Equal(t, []string{model.User, model.Autoscaler}, []string{writes[len(writes)-2].By.Name, writes[len(writes)-1].By.Name})
		history.Seek(model.EndOf(11 * model.Minute))
		assert.InDelta(t, needed, phpReplicas(history), 1)
	}
}

func TestChaosCostsLessWithAReadinessProbe(t *testing.T) {
	failed := func(patch string) int {
		history := playedTo(t, "chaos", 10*model.Second)
		_, err := history.Apply(model.Command{Target: "deployment/web", Patch: json.RawMessage(patch)}, nil)
		require.NoError(t, err)
		history.Seek(model.EndOf(15 * model.Minute))
		assert.True(t, slices.ContainsFunc(history.Cluster().Chaos().Strikes, func(strike model.Entry) bool { return strike.Cure != "" }))
		return history.Cluster().Flows()[0].Ended.Failed()
	}
	bare := failed(`{"metadata":{"labels":{"probed":"no"}}}`)
	probed := failed(`{"spec":{"template":{"spec":{"containers":[{"name":"nginx","readinessProbe":{"httpGet":{"port":80},"periodSeconds":2}}]}}}}`)
	assert.Positive(t, probed)
	assert.Less(t, probed, bare)
}
