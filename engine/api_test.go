package engine_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubestep/kubestep/engine/model"
)

func TestApplyTakesAllObjectsOrNone(t *testing.T) {
	s := newStory(t)
	_, err := s.Apply(applying(barePod("good", nginx), web(-1, "", "")), nil)
	refusal, ok := errors.AsType[*model.ObjectError](err)
	require.True(t, ok)
	assert.Equal(t, 1, refusal.Index)
	assert.Empty(t, s.pods())
}

func TestApplyLeavesAloneWhatTheFileNeverSet(t *testing.T) {
	unsized := strings.Replace(web(1, "", ""), "replicas: 1,", "", 1)
	s := running(t, unsized)
	s.patch("deployment/web", "{spec: {replicas: 4}, status: {readyReplicas: 99}}")
	assert.EqualValues(t, 1, s.deployment().Status.ReadyReplicas, "a status written by hand is ignored")
	assert.Equal(t, []string{"deployment.apps/web configured"}, s.do(applying(strings.Replace(unsized, "1.27", "1.28", 1))).Lines)
	assert.EqualValues(t, 4, *s.deployment().Spec.Replicas)
}

func TestWhatIsNotSimulatedIsStoredWithAWarning(t *testing.T) {
	s := newStory(t)
	outcome := s.do(applying("{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: web}}", barePod("p", "securityContext: {sysctls: [{name: kernel.shm_rmid_forced, value: \"0\"}]}, "+nginx)))
	require.Len(t, outcome.Warnings, 2)
	assert.Equal(t, "role/web: Role objects are stored, but not simulated", outcome.Warnings[0].String())
	assert.Equal(t, "pod/p: spec.securityContext.sysctls is stored, but not simulated", outcome.Warnings[1].String())
	assert.Len(t, s.Cluster().List("Role", "default"), 1)
}

func TestAHugeExponentCannotHideBehindARepeatedKey(t *testing.T) {
	node := `{"apiVersion": "v1", "kind": "Node", "metadata": {"name": "n", "labels": {"commit": "12e34567"}}, "status": {"capacity": {%s"cpu": "1"}}}`
	s := newStory(t)
	_, err := s.Apply(model.Command{Apply: []json.RawMessage{fmt.Appendf(nil, node, `"cpu": "1e-999999999", `)}}, nil)
	require.ErrorContains(t, err, "at most three digits")
	s.do(model.Command{Apply: []json.RawMessage{fmt.Appendf(nil, node, "")}})
}

func TestBadCommandsNameTheirCause(t *testing.T) {
	s := running(t, barePod("p", nginx))
	for cause, command := range map[string]model.Command{
		"exactly one of":            {},
		`there is no fault "flood"`: {Fault: "flood", Target: "node/node-1"},
		"needs a target like node/": {Fault: "power-off", Target: "pod/p"},
		`nodes "node-9" not found`:  {Fault: "power-off", Target: "node/node-9"},
		"is not of the form":        {Delete: "p"},
		"no active fault":           {Cure: "power-off", Target: "node/node-1"},
		`no container "db"`:         {Fault: "crash", Target: "pod/p", Params: map[string]string{"container": "db"}},
		"declared merge key":        {Target: "pod/p", Patch: asJSON("{spec: {containers: [{image: x}]}}")},
		`namespaces "shop"`:         applying("{apiVersion: v1, kind: ConfigMap, metadata: {name: c, namespace: shop}}"),
		`serves Deployment in`:      applying("{apiVersion: extensions/v1beta1, kind: Deployment, metadata: {name: d}}"),
		"at most three digits":      applying(barePod("q", `containers: [{name: a, image: a, resources: {limits: {args: "1e-999999999"}}}]`)),
	} {
		_, err := s.Apply(command, nil)
		assert.ErrorContains(t, err, cause)
	}
}

func TestANewObjectsGenerationIsNotTheClientsToChoose(t *testing.T) {
	for _, rest := range []string{
		"apiVersion: discovery.k8s.io/v1, kind: EndpointSlice, addressType: IPv4",
		"apiVersion: v1, kind: PodTemplate, template: {spec: {containers: [{name: c, image: nginx}]}}",
	} {
		s := newStory(t)
		stored, _ := s.Cluster().Get(s.do(applying("{metadata: {name: x, generation: 7}, " + rest + "}")).Subject)
		assert.EqualValues(t, 1, stored.GetGeneration(), rest)
	}
}
