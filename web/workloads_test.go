package web_test

import (
	"encoding/json"
	"fmt"
	"html"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"

	"github.com/kubestep/kubestep/engine"
	"github.com/kubestep/kubestep/engine/model"
	"github.com/kubestep/kubestep/scenarios"
	"github.com/kubestep/kubestep/web"
)

func scenarioAt(t *testing.T, name string, at model.Time) web.State {
	scenario, err := scenarios.Named(name)
	require.NoError(t, err)
	history, err := engine.NewHistory(scenario.Setup())
	require.NoError(t, err)
	history.Seek(model.EndOf(at))
	return web.State{History: history}
}

func letMinutesPass(state web.State, minutes model.Time) {
	state.History.Seek(model.EndOf(state.History.Cluster().Now().Time + minutes*model.Minute))
}

func tilesOf(t *testing.T, state web.State, target string) (tiles []string) {
	for _, found := range regexp.MustCompile(`data-tile="(\w+)"[^>]*>([^<]*)<`).FindAllStringSubmatch(panel(t, state, target), -1) {
		tiles = append(tiles, found[1]+":"+found[2])
	}
	return tiles
}

// pressButton gives the command of a button in the details, and lets it play out.
func pressButton(t *testing.T, state web.State, target, label string) {
	found := regexp.MustCompile(`data-command="([^"]*)"[^>]*>` + label + `<`).FindStringSubmatch(panel(t, state, target))
	require.NotNil(t, found, label)
	var command model.Command
	require.NoError(t, json.Unmarshal([]byte(html.UnescapeString(found[1])), &command))
	give(t, state, command)
	letMinutesPass(state, 2)
}

func TestEachKindHasItsPicture(t *testing.T) {
	state := scenarioAt(t, "statefulset", 2*model.Minute)
	give(t, state, model.Command{Target: "statefulset/db", Patch: json.RawMessage(`{"spec":{"replicas":2}}`)})
	letMinutesPass(state, 1)
	assert.Equal(t, []string{"ready:0", "ready:1", "barred:2"}, tilesOf(t, state, "statefulset/db"))
	give(t, state, model.Command{Target: "statefulset/db", Patch: json.RawMessage(`{"spec":{"replicas":2147483647}}`)})
	assert.Contains(t, panel(t, state, "statefulset/db"), "+2147483588")

	assert.Equal(t, []string{"ready:1", "ready:2", "barred:3"}, tilesOf(t, scenarioAt(t, "daemonset", model.Minute), "daemonset/agent"))
	assert.Equal(t, []string{"done:✓", "done:✓", "ready:", "ready:", "missing:"}, tilesOf(t, scenarioAt(t, "job", 38*model.Second), "job/render"))
	assert.Equal(t, []string{"done:✓ 09:05", "present:09:10"}, tilesOf(t, scenarioAt(t, "cronjob", 13*model.Minute), "cronjob/backup"))
}

func TestUndoReturnsToTheVeryTemplate(t *testing.T) {
	for scenario, target := range map[string]string{"relay": "deployment/web", "statefulset": "statefulset/db", "daemonset": "daemonset/agent"} {
		state := scenarioAt(t, scenario, 2*model.Minute)
		labels := func() map[string]string { return state.History.Cluster().List("Pod", "")[0].GetLabels() }
		version := func() string {
			return labels()[appsv1.ControllerRevisionHashLabelKey] + labels()[appsv1.DefaultDeploymentUniqueLabelKey]
		}
		first := version()
		pressButton(t, state, target, "Restart")
		assert.NotEqual(t, first, version(), target)
		pressButton(t, state, target, "Undo")
		assert.Equal(t, first, version(), target)
	}
}

func TestACronJobIsSuspendedAndRunByHand(t *testing.T) {
	state := scenarioAt(t, "cronjob", model.Minute)
	for _, label := range []string{"Suspend", "Run now", "Run now"} {
		pressButton(t, state, "cronjob/backup", label)
	}
	assert.Equal(t, []string{"present:09:03", "present:09:05"}, tilesOf(t, state, "cronjob/backup"))
}

func TestAWorkloadKeepsItsColourWhenAnotherGoes(t *testing.T) {
	state := scenarioAt(t, "empty", 0)
	create := func(name string) {
		give(t, state, model.Command{Apply: []json.RawMessage{json.RawMessage(fmt.Sprintf(`{"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": %[1]q},
			"spec": {"selector": {"matchLabels": {"app": %[1]q}}, "template": {"metadata": {"labels": {"app": %[1]q}}, "spec": {"containers": [{"name": "app", "image": "nginx"}]}}}}`, name))}})
		letMinutesPass(state, 1)
	}
	colours := func() (all string) {
		for _, found := range regexp.MustCompile(`data-colour="(\d)"><button class="title" data-select="replicaset/(\w)`).FindAllStringSubmatch(partsOf("en", state)["controllers"], -1) {
			all += found[2] + found[1]
		}
		return all
	}
	create("a")
	create("b")
	create("c")
	assert.Equal(t, "a1b2c3", colours())
	give(t, state, model.Command{Delete: "deployment/a"})
	letMinutesPass(state, 1)
	assert.Equal(t, "b2c3", colours())
	create("d")
	create("e")
	assert.Equal(t, "b2c3d1e4", colours())
}

func TestClaimsAreDrawnAfterTheirSetHasGone(t *testing.T) {
	state := scenarioAt(t, "statefulset", 2*model.Minute)
	give(t, state, model.Command{Target: "statefulset/db", Patch: json.RawMessage(`{"spec":{"replicas":1}}`)})
	letMinutesPass(state, 1)
	assert.NotContains(t, partsOf("en", state)["services"], "PersistentVolumeClaim", "the set still draws them")
	give(t, state, model.Command{Delete: "statefulset/db"})
	letMinutesPass(state, 1)
	assert.Regexp(t, "db-0.*Bound.*db-1.*Bound.*db-2.*Bound", partsOf("en", state)["services"])
}
