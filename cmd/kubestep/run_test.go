package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func kubestep(t *testing.T, stdin string, args ...string) (stdout, stderr string, err error) {
	var out, errOut strings.Builder
	root := newRoot()
	root.SetArgs(args)
	root.SetIn(strings.NewReader(stdin))
	root.SetOut(&out)
	root.SetErr(&errOut)
	err = root.ExecuteContext(t.Context())
	return out.String(), errOut.String(), err
}

var readyRow = regexp.MustCompile(`(?m)^\S+ +1/1 +Running +0 `)

const pod = "apiVersion: v1\nkind: Pod\nmetadata: {name: p}\nspec:\n  containers:\n  - {name: a, image: nginx}\n"

func TestRunNarratesAndEndsWithAPodTable(t *testing.T) {
	out, _, err := kubestep(t, "", "run", "relay")
	require.NoError(t, err)
	assert.Contains(t, out, "00:00  Deployment controller  Deployment web has no ReplicaSet")
	assert.Len(t, readyRow.FindAllString(out, -1), 3)

	again, _, _ := kubestep(t, "", "run", "relay")
	reseeded, _, _ := kubestep(t, "", "run", "relay", "--seed", "7")
	assert.Equal(t, out, again)
	assert.NotEqual(t, out, reseeded)
}

func TestRunThePublicNginxDeployment(t *testing.T) {
	const path = "../../../shared/manifests/kubernetes-website/controllers/nginx-deployment.yaml"
	if _, err := os.Stat(path); err != nil {
		t.Skip("the public manifests are not beside the project")
	}
	out, _, err := kubestep(t, "", "run", "-f", path)
	require.NoError(t, err)
	assert.Len(t, readyRow.FindAllString(out, -1), 3)
}

func TestRunPrintsEveryObjectAsJSON(t *testing.T) {
	out, warnings, err := kubestep(t, pod+"---\n{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: s}}", "run", "-f", "-", "--nodes", "5", "--for", "20s", "-o", "json")
	require.NoError(t, err)
	assert.Equal(t, "Warning: role/s: Role objects are stored, but not simulated\n", warnings)
	var list struct {
		APIVersion, Kind string
		Items            []struct{ Kind string }
	}
	require.NoError(t, json.Unmarshal([]byte(out), &list))
	counts := map[string]int{list.APIVersion + " " + list.Kind: 1}
	for _, item := range list.Items {
		counts[item.Kind]++
	}
	assert.Equal(t, map[string]int{
		"v1 List": 1, "Pod": 1, "Node": 5, "Lease": 5, "Event": 5, "Namespace": 4, "StorageClass": 1, "PriorityClass": 2,
		"ConfigMap": 4, "ServiceAccount": 4, "Service": 1, "Role": 1,
	}, counts)
}

func TestRunAScenarioFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "outage.yaml")
	scenario, _ := json.Marshal(map[string]any{
		"version": 1, "nodes": []any{map[string]string{"name": "only"}}, "files": map[string]string{"p.yaml": pod},
		"commands": []any{map[string]string{"at": "0s", "file": "p.yaml"}, map[string]string{"at": "30s", "fault": "crash", "target": "pod/p"}},
	})
	require.NoError(t, os.WriteFile(path, scenario, 0o600))
	out, _, err := kubestep(t, "", "run", path)
	require.NoError(t, err)
	assert.Regexp(t, `(?m)^p +1/1 +Running +1 \(4m30s ago\) .* only `, out)
}

func TestRunRefusesBadInputByItsCause(t *testing.T) {
	for cause, args := range map[string][]string{
		`-, line 6: The Pod "p" is invalid: spec.containers[0].image: Required value`: {"-f", "-"},
		`there is no scenario "nonesuch"`:                                             {"nonesuch"},
		`--for: "soon" is not a length of time`:                                       {"--for", "soon"},
		"--nodes must be between":                                                     {"--nodes", "-1"},
		"the only format is json":                                                     {"-o", "xml"},
		"no such file":                                                                {"-f", "absent.yaml"},
	} {
		out, _, err := kubestep(t, strings.Replace(pod, ", image: nginx", "", 1), append([]string{"run"}, args...)...)
		require.ErrorContains(t, err, cause)
		assert.Empty(t, out)
	}
}
