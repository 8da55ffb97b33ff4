package engine_test

import (
	"encoding/json"
	"errors"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/kubestep/kubestep/engine/model"
)

// apiCase is a few runs of kubectl against the API server of Kubernetes 1.34.3.
type apiCase struct {
	Name  string
	Steps []struct {
		Stdin, Stdout, Stderr string
		Exit                  int
	}
}

func recordedAPICases(t *testing.T, names string) []apiCase {
	data, err := os.ReadFile("testdata/api.jsonl")
	require.NoError(t, err)
	var cases []apiCase
	for line := range strings.Lines(string(data)) {
		var c apiCase
		require.NoError(t, json.Unmarshal([]byte(line), &c))
		if regexp.MustCompile(names).MatchString(c.Name) {
			cases = append(cases, c)
		}
	}
	require.NotEmpty(t, cases)
	return cases
}

func TestDefaultsAreTheRealOnes(t *testing.T) {
	for _, c := range recordedAPICases(t, `^valid-(pod|deployment|replicaset|namespace|priorityclass)$`) {
		t.Run(c.Name, func(t *testing.T) {
			s := newStory(t)
			s.do(applying(c.Steps[0].Stdin))
			stored, _ := json.Marshal(s.Steps()[0].Changes[0].After)
			comparable := func(text string) map[string]any {
				var object map[string]any
				require.NoError(t, json.Unmarshal([]byte(regexp.MustCompile(`kube-api-access-\w+`).ReplaceAllString(text, "token")), &object))
				for _, generated := range []string{"uid", "creationTimestamp", "resourceVersion", "annotations"} {
					delete(object["metadata"].(map[string]any), generated)
				}
				return object
			}
			assert.Equal(t, comparable(c.Steps[0].Stdout), comparable(string(stored)))
		})
	}
}

func TestRefusalsAreTheRealOnes(t *testing.T) {
	// These turn on kubectl's own wording, or on kinds that are only stored.
	others := []string{"apiversion-v1", "field-on-update", "in-millibytes", "label-value-number"}
	for _, c := range recordedAPICases(t, `^mistake-(update-)?(pod|deployment|label)-`) {
		if slices.ContainsFunc(others, func(suffix string) bool { return strings.HasSuffix(c.Name, suffix) }) {
			continue
		}
		t.Run(c.Name, func(t *testing.T) {
			s, last := newStory(t), c.Steps[len(c.Steps)-1]
			for _, step := range c.Steps[:len(c.Steps)-1] {
				if step.Exit == 0 {
					s.do(applying(step.Stdin))
				}
			}
			before := snapshot(s.Cluster())
			_, err := s.Apply(applying(last.Stdin), nil)
			refusal, ok := errors.AsType[*apierrors.StatusError](err)
			require.True(t, ok, "got %v", err)
			assert.Equal(t, before, snapshot(s.Cluster()))

			want := strings.TrimSuffix(last.Stderr, "\n")
			if _, message, plain := strings.Cut(want, `"STDIN": `); plain {
				assert.Equal(t, message, refusal.Error())
				return
			}
			var causes []string
			for _, cause := range refusal.ErrStatus.Details.Causes {
				causes = append(causes, cause.Field+": "+cause.Message)
			}
			_, want, _ = strings.Cut(want, "is invalid: ")
			assert.Equal(t, strings.Split(strings.TrimPrefix(want, "\n* "), "\n* "), causes)
		})
	}
}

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
	outcome := s.do(applying("{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {ports: [{port: 80}]}}", barePod("p", "securityContext: {sysctls: [{name: kernel.shm_rmid_forced, value: \"0\"}]}, "+nginx)))
	require.Len(t, outcome.Warnings, 2)
	assert.Equal(t, "service/web: Service objects are stored, but not simulated", outcome.Warnings[0].String())
	assert.Equal(t, "pod/p: spec.securityContext.sysctls is stored, but not simulated", outcome.Warnings[1].String())
	assert.Len(t, s.Cluster().List("Service", "default"), 2, "web, beside kubernetes")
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
