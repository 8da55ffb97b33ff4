package scenarios_test

import (
	"encoding/json"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	v1 "k8s.io/api/core/v1"

	"github.com/kubestep/kubestep/engine"
	"github.com/kubestep/kubestep/engine/model"
	"github.com/kubestep/kubestep/scenarios"
)

// play is a built-in scenario as a learner has opened it.
type play struct {
	*engine.History
	t        *testing.T
	scenario scenarios.Scenario
}

// underSeeds plays a scenario with several seeds, since what it teaches must not hang on one of them.
func underSeeds(t *testing.T, name string, check func(p play)) {
	all := scenarios.Builtin()
	scenario := all[slices.IndexFunc(all, func(s scenarios.Scenario) bool { return s.Name == name })]
	for range 5 {
		history, err := engine.NewHistory(scenario.Setup())
		require.NoError(t, err)
		history.Seek(scenario.Start)
		check(play{history, t, scenario})
		scenario.Seed++
	}
}

func (p play) then(command model.Command, wait model.Time) {
	_, err := p.Apply(command, nil)
	require.NoError(p.t, err)
	p.wait(wait)
}

func (p play) wait(length model.Time) { p.Seek(model.EndOf(p.Cluster().Now().Time + length)) }

func (p play) file(name string) model.Command {
	manifests, err := scenarios.ReadManifests(name, []byte(p.scenario.Files[name]))
	require.NoError(p.t, err)
	return manifests.Command()
}

func (p play) flow(name string) model.Flow {
	flows := p.Cluster().Flows()
	return flows[slices.IndexFunc(flows, func(f model.Flow) bool { return f.Target.Name == name })]
}

func (p play) reasons(name string) (keys []string) {
	for _, failure := range p.flow(name).Failures {
		keys = append(keys, failure.Why.Key)
	}
	return keys
}

func (p play) pods(app string) (pods []*v1.Pod) {
	for _, pod := range p.Cluster().List("Pod", "") {
		if pod.GetLabels()["app"] == app {
			pods = append(pods, pod.(*v1.Pod))
		}
	}
	require.NotEmpty(p.t, pods)
	return pods
}

func TestARolloutLosesRequestsOnlyWithANaiveApp(t *testing.T) {
	underSeeds(t, "rollout-under-load", func(p play) {
		p.wait(2 * model.Minute)
		assert.Subset(t, p.reasons("naive"), []string{"request.starting", "request.exited"})
		assert.Zero(t, p.flow("careful").Ended.Failed(), p.reasons("careful"))
		for _, pod := range append(p.pods("naive"), p.pods("careful")...) {
			assert.Equal(t, "kubestep/app:v2", pod.Spec.Containers[0].Image)
		}
	})
}

func TestEachOfTheThreePrecautionsIsNeeded(t *testing.T) {
	for without, reason := range map[string]string{
		`"readinessProbe":null`:                     "request.starting",
		`"lifecycle":null`:                          "request.terminated",
		`"env":[{"name":"ON_TERM","value":"exit"}]`: "request.exited",
	} {
		underSeeds(t, "rollout-under-load", func(p play) {
			change := func(field string) {
				p.then(model.Command{Target: "deployment/careful", Patch: json.RawMessage(`{"spec":{"template":{"spec":{"containers":[{"name":"app",` + field + `}]}}}}`)}, 2*model.Minute)
			}
			p.wait(model.Minute)
			// Only a request that outlasts the preStop sleep needs draining.
			p.then(model.Command{Target: "service/careful", Traffic: &model.Traffic{Rate: 30, Duration: "8s"}}, 0)
			change(without)
			change(`"image":"kubestep/app:v3"`)
			assert.Contains(t, p.reasons("careful"), reason)
		})
	}
}

func TestALongRequestIsCutAtGrace30AndCompletesAtGrace60(t *testing.T) {
	underSeeds(t, "long-request", func(p play) {
		p.wait(model.Minute)
		assert.Equal(t, model.Tally{Reset: 1}, p.flow("hasty").Ended)
		assert.InDelta(t, float64(47*model.Second), float64(p.flow("hasty").Failures[0].From), 200)
		assert.Equal(t, model.Tally{Served: 1}, p.flow("patient").Ended)
		assert.Empty(t, p.Cluster().List("Pod", ""), "a Pod that has drained does not wait for its grace to end")
	})
}

func TestLivenessTiedToADatabaseRestartsEveryReplica(t *testing.T) {
	underSeeds(t, "database-down", func(p play) {
		assert.Zero(t, p.flow("strict").Ended.Failed()+p.flow("gentle").Ended.Failed())
		p.then(model.Command{Target: "deployment/db", Patch: json.RawMessage(`{"spec":{"replicas":0}}`)}, model.Minute)
		for _, pod := range p.pods("strict") {
			assert.Positive(t, engine.Summarize(pod).Restarts)
		}
		for _, pod := range p.pods("gentle") {
			assert.Equal(t, model.PodSummary{Status: "Running", Total: 1}, engine.Summarize(pod))
		}
	})
}

func TestADrainCausesAnOutageOnlyWithoutABudget(t *testing.T) {
	underSeeds(t, "drain-under-load", func(p play) {
		p.then(model.Command{Drain: "node/node-1"}, 2*model.Minute)
		assert.Greater(t, p.flow("exposed").Ended.NoEndpoints, 5*30, "five seconds of outage at least")
		assert.Zero(t, p.flow("guarded").Ended.Failed(), p.reasons("guarded"))
		for _, pod := range p.pods("guarded") {
			assert.Equal(t, "node-2", pod.Spec.NodeName)
		}
	})
}

func TestAPolicyShutsTheIngressOutUntilAnotherLetsItIn(t *testing.T) {
	underSeeds(t, "ingress-and-policy", func(p play) {
		p.then(p.file("deny.yaml"), 10*model.Second)
		assert.Equal(t, 504, p.flow("shop").Failures[0].Status)
		p.then(p.file("allow.yaml"), 10*model.Second)
		before := p.flow("shop").Ended
		p.wait(10 * model.Second)
		before.Served += 300
		assert.Equal(t, before, p.flow("shop").Ended)
	})
}
