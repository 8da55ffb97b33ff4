package scenarios_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
	"sigs.k8s.io/yaml"

	"github.com/kubestep/kubestep/engine"
	"github.com/kubestep/kubestep/engine/model"
	"github.com/kubestep/kubestep/scenarios"
)

const twoPods = `# two Pods
apiVersion: v1
kind: Pod
metadata:
  name: one
spec:
  containers: [{name: a, image: nginx}]
---
---
apiVersion: v1
kind: Pod
metadata:
  name: two
spec:
  containers:
  - name: a
    image: nginx
    ports:
    - containerPort: 80
    resources:
      requests:
        memory: 64Mi
`

const configMap = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: a\n  labels: &shared {x: one, z: two}\ndata:\n"

func read(t *testing.T, text string) scenarios.Manifests {
	t.Helper()
	manifests, err := scenarios.ReadManifests("f.yaml", []byte(text))
	require.NoError(t, err)
	return manifests
}

func objectsOf(t *testing.T, manifests scenarios.Manifests) (objects []map[string]any) {
	encoded, err := json.Marshal(manifests.Command().Apply)
	require.NoError(t, errors.Join(err, json.Unmarshal(encoded, &objects)))
	return objects
}

// placesOf is like "repeated-key 8, late-merge 9".
func placesOf(problems ...*scenarios.Problem) string {
	var places []string
	for _, problem := range problems {
		places = append(places, fmt.Sprint(problem.Code, " ", problem.Line))
	}
	return strings.Join(places, ", ")
}

func refusalOf(t *testing.T, text string) *scenarios.Problem {
	t.Helper()
	manifests, err := scenarios.ReadManifests("f.yaml", []byte(text))
	if problem, refused := errors.AsType[*scenarios.Problem](err); refused {
		return problem
	}
	cluster, _ := engine.NewCluster(model.Setup{})
	_, _, err = cluster.Apply(manifests.Command())
	problems := manifests.Problems(err)
	require.Len(t, problems, 1)
	return problems[0]
}

func inUTF16(order unicode.Endianness, mark unicode.BOMPolicy, text string) string {
	encoded, _ := unicode.UTF16(order, mark).NewEncoder().String(text)
	return encoded
}

func TestManifestsAreReadHoweverTheyWereSaved(t *testing.T) {
	plain := read(t, twoPods)
	require.Len(t, plain.Command().Apply, 2)
	one, two := string(plain.Command().Apply[0]), string(plain.Command().Apply[1])
	untyped := strings.NewReplacer(`"apiVersion":"v1","kind":"Pod",`, "").Replace(one + "," + two)
	for name, text := range map[string]string{
		"CRLF":               strings.ReplaceAll(twoPods, "\n", "\r\n"),
		"CR":                 strings.ReplaceAll(twoPods, "\n", "\r"),
		"no last line break": strings.TrimSpace(twoPods),
		"byte-order mark":    "\ufeff" + twoPods,
		"PowerShell":         inUTF16(unicode.LittleEndian, unicode.UseBOM, strings.ReplaceAll(twoPods+"# 你好 😀\n", "\n", "\r\n")),
		"UTF-16BE":           inUTF16(unicode.BigEndian, unicode.UseBOM, twoPods),
		"UTF-16 unmarked":    inUTF16(unicode.LittleEndian, unicode.IgnoreBOM, twoPods),
		"empty documents":    "---\n# nothing\n--- # here\n" + twoPods + "...\n---\n\n---",
		"a List":             `{"apiVersion": "v1", "kind": "List", "items": [` + one + "," + two + "]}",
		"a List in YAML":     "apiVersion: v1\nkind: List\nitems:\n- " + one + "\n- " + two,
		"a PodList":          `{"apiVersion": "v1", "kind": "PodList", "items": [` + untyped + "]}",
		"JSON values":        one + "\n" + two,
		"JSON with tabs":     strings.ReplaceAll(one+"\n---\n"+two, ",", ",\n\t"),
		"KYAML": "---\n{\n  apiVersion: \"v1\",\n  kind: \"Pod\", # a comment\n\tmetadata: {name: \"one\",},\n" +
			"  spec: {containers: [{\n    name: \"a\",\n    image: \"ngi\\\n      nx\",\n  }],},\n}\n---\n" + two,
	} {
		t.Run(name, func(t *testing.T) {
			manifests := read(t, text)
			assert.Equal(t, objectsOf(t, plain), objectsOf(t, manifests))
			assert.Empty(t, manifests.Notes)
			assert.Empty(t, manifests.Repaired)
		})
	}
}

// The values are those that kubectl 1.34 sends.
func TestMergesAndRepeatedKeysAreReadAsByKubectl(t *testing.T) {
	for _, c := range []struct{ data, want, notes string }{
		{"  <<: *shared\n  x: mine", `{"x": "mine", "z": "two"}`, ""},
		{"  x: mine\n  <<: *shared", `{"x": "one", "z": "two"}`, "late-merge 8"},
		{"  <<: *shared\n  <<: {q: r}", `{"q": "r", "x": "one", "z": "two"}`, ""},
		{"  a: one\n  a: two", `{"a": "two"}`, "repeated-key 8"},
		{"  on: 'yes'\n  1: x\n  d: 2024-01-01", `{"1": "x", "d": "2024-01-01", "true": "yes"}`, ""},
		{"  a: |\n    x", `{"a": "x\n"}`, ""},
		{"  a: |+\n    x\n", `{"a": "x\n"}`, ""},
		{"  a: b\nkind: Secret", `{"a": "b"}`, "repeated-kind 8"},
	} {
		manifests := read(t, configMap+c.data)
		data, err := json.Marshal(objectsOf(t, manifests)[0]["data"])
		require.NoError(t, err)
		assert.JSONEq(t, c.want, string(data))
		assert.Equal(t, c.notes, placesOf(manifests.Notes...))
	}
}

func TestProblemsHaveTheirLines(t *testing.T) {
	for _, c := range []struct{ old, changed, place, words string }{
		{"    image: nginx", "     image: nginx", "stray-colon 17", "mapping values are not allowed"},
		{"    ports:", "   ports:", "indentation 18", "did not find expected"},
		{"    image: nginx", "\timage: nginx\n---", "tab 17", "has a tab"},
		{"    image: nginx", "\t\t\t\t\timage: nginx", "tab 17", "has a tab"},
		{"  name: two", "  名字：two\n  labels: {}", "full-width-colon 13", "full-width colon"},
		{"    image: nginx", "    image:nginx", "no-space-after-colon 17", "space must follow"},
		{"    image: nginx", "    image nginx", "no-colon 17", "could not find expected ':'"},
		{"    image: nginx", `    image: "nginx`, "open-quote 17", "never closed"},
		{"    image: nginx", `    image: "nginx”`, "curly-quote 17", "curly quote"},
		{"    image: nginx", "    args: [a, [b]", "open-bracket 18", "closing bracket"},
		{"    image: nginx", "    image: *web", "unknown-anchor 17", "&web"},
		{"    image: nginx", "    image: {{ .Values.image }}", "template 17", "Helm"},
		{"    image: nginx", "    image: \x1b[1mnginx", "control-character 17", "U+001B"},
		{"    image: nginx", "    image: @nginx", "syntax 17", "cannot start any token"},
		{"    image: nginx", "    image: nginx # \xc4\xe3\xba\xc3", "encoding 17", "save the file as UTF-8"},
		{"---\n---\n", "...\n", "no-separator 9", "another document begins here"},
		{"---\n---\n", "---\nhello\n---\n", "not-an-object 9", "not a Kubernetes object"},
		{"---\napiVersion: v1\n", "---\n", "not-set 10", "apiVersion not set"},
		{"# two Pods", "cat <<EOF | kubectl apply -f -", "shell-command 1", "shell command"},
		{"apiVersion: v1\nkind", "1 apiVersion: v1\n2 kind", "line-numbers 2", "line numbers"},
		{"  name: two", "  name: two\n  namespace: shop", "namespace-missing 14", `namespaces "shop" not found`},
		{"  name: two", "  name: Two", " 13", "metadata.name: Invalid value"},
		{"  name: two", "  name: two\n  name: Two", " 14", "metadata.name: Invalid value"},
		{"  name: two", "  <<:\n    name: Two", " 14", "metadata.name: Invalid value"},
		{"containerPort: 80", "containerPort: 80800", " 19", "must be between 1 and 65535"},
		{"containerPort: 80", "containerPort: http", " 19", "cannot unmarshal string"},
		{"    ports:", "    prots:", " 18", `unknown field "spec.containers[0].prots"`},
		{"64Mi", "64MB", " 22", "quantities must match"},
		{"---\napiVersion: v1", "---\napiVersion: v2", " 10", `no matches for kind "Pod" in version "v2"`},
	} {
		t.Run(c.changed, func(t *testing.T) {
			problem := refusalOf(t, strings.Replace(twoPods, c.old, c.changed, 1))
			assert.Contains(t, problem.Message, c.words)
			assert.Equal(t, c.place, placesOf(problem))
		})
	}
}

func TestProblemsInJSONAndListsHaveTheirLines(t *testing.T) {
	const good, bad = `{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "a"}}`, "{\"apiVersion\": \"v1\", \"kind\": \"Namespace\",\n\"metadata\": {\"name\": \"A\"}}"
	assert.Equal(t, 5, refusalOf(t, "---\n"+good+"\n\n"+bad).Line)
	assert.Equal(t, 6, refusalOf(t, "apiVersion: v1\nkind: List\nitems:\n- "+good+"\n- "+bad).Line)
}

func TestUnreadableFilesAreRefused(t *testing.T) {
	laughs := configMap + "  a0: &a0 " + strings.Repeat("x", 100) + "\n"
	for i := 1; i < 80; i++ {
		laughs += fmt.Sprintf("  a%d: &a%d [*a%d, *a%d]\n", i, i, i-1, i-1)
	}
	half := configMap + "  a: &a " + strings.Repeat("x", 1000) + "\n  b: [" + strings.Repeat("*a,", 900) + "]\n---\n"
	mebibyte := strings.Repeat("x", 1<<20)
	for _, c := range []struct{ text, place string }{
		{"", "no-objects 0"},
		{"// a Pod\n{\n  \"kind\": \"Pod\"\n}", "slash-comment 1"},
		{"{\n  // a Pod\n  \"kind\": \"Pod\"\n}", "slash-comment 2"},
		{"apiVersion: v1\nkind: List\nitems: []", "no-objects 0"},
		{"apiVersion: v1\nkind: List\nitems: [1]", "not-an-object 3"},
		{strings.ReplaceAll(configMap, "\n", " "), "lost-line-breaks 1"},
		{"\n" + strings.ReplaceAll(configMap, "\n", ""), "lost-line-breaks 2"},
		{strings.ReplaceAll(twoPods, "\n", " "), "lost-line-breaks 1"},
		{inUTF16(unicode.LittleEndian, unicode.UseBOM, configMap) + "x", "encoding 7"},
		{inUTF16(unicode.LittleEndian, unicode.UseBOM, configMap) + "\x00\xd8x\x00", "encoding 7"},
		{strings.Repeat(mebibyte, 4) + "x", "file-too-large 0"},
		{twoPods + "---\n" + configMap + "  a: " + mebibyte, "object-too-large 24"},
		{"apiVersion: v1\nkind: List\nitems:\n- {apiVersion: v1, kind: Secret, data: {a: " + mebibyte + "}}", "object-too-large 4"},
		{configMap + "  a: " + strings.Repeat("[", 100) + strings.Repeat("]", 100), "too-deep 1"},
		{configMap + "  a: " + strings.Repeat("[", 500_000), "too-deep 7"},
		{strings.Repeat(`{"a":`, 200) + "1" + strings.Repeat("}", 200), "too-deep 1"},
		{laughs, "too-aliased 22"},
		{configMap + "  a: &a [*a]", "too-aliased 7"},
		{strings.Repeat(half, 10), "too-aliased 44"},
	} {
		assert.Equal(t, c.place, placesOf(refusalOf(t, c.text)), c.text[:min(len(c.text), 200)])
	}
}

func TestANamespaceIsGivenToObjectsWithoutOne(t *testing.T) {
	objects := objectsOf(t, read(t, strings.Replace(twoPods, "name: two", "name: two\n  namespace: own", 1)).InNamespace("shop"))
	assert.Equal(t, map[string]any{"name": "one", "namespace": "shop"}, objects[0]["metadata"])
	assert.Equal(t, map[string]any{"name": "two", "namespace": "own"}, objects[1]["metadata"])
}

func TestWhatKubectlGetPrintsAppliesHereAndElsewhere(t *testing.T) {
	relay := scenarios.Builtin()[0]
	source, err := engine.NewHistory(relay.Setup())
	require.NoError(t, err)
	source.Seek(model.EndOf(model.Hour))
	items := append(source.Cluster().List("Deployment", "default"), source.Cluster().List("Pod", "default")[0])
	printed, err := yaml.Marshal(map[string]any{"apiVersion": "v1", "kind": "List", "items": items, "metadata": map[string]string{"resourceVersion": ""}})
	require.NoError(t, err)
	for _, field := range []string{"status:", "uid:", "resourceVersion:", "creationTimestamp:"} {
		require.Contains(t, string(printed), field)
	}
	const managed = "\n  metadata:\n    managedFields:\n    - {apiVersion: v1, fieldsType: FieldsV1, fieldsV1: {'f:spec': {.: {}}}, manager: kubectl, operation: Update}\n"
	manifests := read(t, strings.ReplaceAll(string(printed), "\n  metadata:\n", managed))
	assert.Empty(t, manifests.Notes)

	other, err := engine.NewCluster(model.Setup{})
	require.NoError(t, err)
	for verb, cluster := range map[string]*engine.Cluster{"created": other, "configured": source.Cluster()} {
		_, outcome, err := cluster.Apply(manifests.Command())
		require.NoError(t, err)
		assert.Equal(t, "deployment.apps/web "+verb, outcome.Lines[0])
	}
}
