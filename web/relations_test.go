package web_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/kubestep/kubestep/engine/model"
)

func TestPointingCountsWhatASelectorMatches(t *testing.T) {
	state := scenarioAt(t, "labels", model.Minute)
	assert.Equal(t, 4, strings.Count(panel(t, state, "selects:service/web"), "pod-"))
	assert.Contains(t, panel(t, state, "selects:deployment/web"), "and it owns 3")
	assert.Empty(t, panel(t, state, "selects:service/absent"))
	assert.NotContains(t, panel(t, state, `selector:"><img src=x>`), "<img")
}

func TestARingOfOwnersIsDrawnOnce(t *testing.T) {
	state := scenarioAt(t, "labels", model.Minute)
	for name, ownerName := range map[string]string{"cache": "by-hand", "by-hand": "cache"} {
		owner, _ := state.History.Cluster().Get(model.Ref{Kind: "Pod", Namespace: "default", Name: ownerName})
		patch := fmt.Appendf(nil, `{"metadata":{"ownerReferences":[{"apiVersion":"v1","kind":"Pod","name":%q,"uid":%q}]}}`, ownerName, owner.GetUID())
		give(t, state, model.Command{Target: "pod/" + name, Patch: patch})
	}
	assert.Equal(t, 2, strings.Count(panel(t, state, "pod/cache"), "aria-current"))
}

func TestTheRolloutChartFollowsTheReplicas(t *testing.T) {
	assert.NotContains(t, panel(t, scenarioAt(t, "rolling-update", 20*model.Second), "deployment/web"), "ceiling")
	state := scenarioAt(t, "rolling-update", 22*model.Second)
	assert.Regexp(t, `>ceiling 7<.*>floor 4<.*total <b>7<.*old <b>4<.*new <b>3<`, panel(t, state, "deployment/web"))
	give(t, state, model.Command{Target: "deployment/web", Patch: json.RawMessage(`{"spec":{"replicas":10}}`)})
	letMinutesPass(state, 2)
	assert.Regexp(t, `>ceiling 11<.*>floor 8<.*last rollout.*old <b>0<.*new <b>10<`, panel(t, state, "deployment/web"))
}
