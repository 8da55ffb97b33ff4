package scenarios_test

import (
	"bytes"
	"compress/zlib"
	"encoding/base64"
	"errors"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/kubestep/kubestep/engine"
	"github.com/kubestep/kubestep/engine/model"
	"github.com/kubestep/kubestep/scenarios"
)

func TestEveryBuiltinScenarioRunsAndSpeaksBothLanguages(t *testing.T) {
	for _, scenario := range scenarios.Builtin() {
		t.Run(scenario.Name, func(t *testing.T) {
			for _, text := range []scenarios.Text{scenario.Title, scenario.Try} {
				assert.NotEqual(t, text.In("en"), text.In("zh"))
			}
			history, err := engine.NewHistory(scenario.Setup())
			require.NoError(t, err)
			history.Seek(scenario.Start)
			if next := history.Ahead(); next != nil {
				assert.NotNil(t, next.Command, "it opens in the middle of %s", next.Why.Key)
			}
			history.Seek(model.EndOf(model.Hour))
			for _, step := range history.Steps() {
				assert.NotEqual(t, "user.refused", step.Why.Key, step.Why.Values)
			}
		})
	}
}

func TestBadScenariosNameTheirCause(t *testing.T) {
	for cause, text := range map[string]string{
		`needs the line "version: 1"`: "name: x",
		"a newer kubestep":            "version: 99\nwormholes: true",
		`unknown field "node"`:        "version: 1\nnode: []",
		"a manifest for a Pod":        "kind: Pod",
		`"soon" is not a length`:      "version: 1\ncommands: [{at: soon}]",
		`the file "web.yaml"`:         "version: 1\ncommands: [{at: 0s, file: web.yaml}]",
		"line 2":                      "version: 1\n  name: x",
	} {
		_, err := scenarios.Parse([]byte(text))
		assert.ErrorContains(t, err, cause)
	}
}

func TestLinks(t *testing.T) {
	scenario := scenarios.Builtin()[0]
	scenario.Files = map[string]string{"odd.yaml": "\x7f \u0085 \u2028 <script> 你好"}
	packed, err := scenarios.Pack(scenario)
	require.NoError(t, err)
	unpacked, err := scenarios.Unpack(packed)
	require.NoError(t, err)
	assert.Equal(t, scenario, unpacked)

	for length := range len(packed) {
		_, err = scenarios.Unpack(packed[:length])
		require.ErrorIs(t, err, scenarios.ErrLinkCut, "cut to %d characters", length)
	}
	_, err = scenarios.Unpack(packed[:len(packed)-9] + "AAAA" + packed[len(packed)-5:])
	require.ErrorIs(t, err, scenarios.ErrLinkDamaged)

	var bomb bytes.Buffer
	packer := zlib.NewWriter(&bomb)
	_, err = packer.Write(make([]byte, 64<<20))
	require.NoError(t, errors.Join(err, packer.Close()))
	_, err = scenarios.Unpack("z." + base64.RawURLEncoding.EncodeToString(bomb.Bytes()))
	assert.ErrorContains(t, err, "unpacks to more than 16 MiB")
}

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

func read(t *testing.T, text string) model.Command {
	manifests, err := scenarios.ReadManifests("f.yaml", []byte(text))
	require.NoError(t, err)
	return manifests.Command()
}

func TestManifestsAreReadHoweverTheyWereSaved(t *testing.T) {
	want := read(t, twoPods)
	require.Len(t, want.Apply, 2)
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(twoPods)
	require.NoError(t, err)
	for name, text := range map[string]string{
		"CRLF":            strings.ReplaceAll(twoPods, "\n", "\r\n"),
		"byte-order mark": "\ufeff" + twoPods,
		"UTF-16":          utf16,
		"a List":          `{"apiVersion": "v1", "kind": "List", "items": [` + string(want.Apply[0]) + "," + string(want.Apply[1]) + "]}",
	} {
		assert.Equal(t, want, read(t, text), name)
	}
}

func TestProblemsHaveTheirLines(t *testing.T) {
	for _, c := range []struct {
		old, changed string
		line         int
		cause        string
	}{
		{"    image: nginx", "     image: nginx", 17, "mapping values are not allowed"},
		{"  name: two", "  name：two\n  labels: {}", 13, "full-width colon"},
		{"  name: two", "  name:\u00a0two\n  labels: {}", 13, "non-breaking"},
		{"    ports:", "   ports:", 18, "did not find expected"},
		{"  name: two", "\tname: two", 13, "has a tab"},
		{"  name: two", "  name: two\n  name: three", 14, `key "name" already set`},
		{"  name: two", "  name: Two", 13, "metadata.name: Invalid value"},
		{"containerPort: 80", "containerPort: 80800", 19, "must be between 1 and 65535"},
		{"containerPort: 80", "containerPort: http", 19, "cannot unmarshal string"},
		{"    ports:", "    prots:", 18, `unknown field "spec.containers[0].prots"`},
		{"64Mi", "64MB", 22, "quantities must match"},
		{"---\napiVersion: v1", "---\napiVersion: v2", 10, `no matches for kind "Pod" in version "v2"`},
		{"---\n---\n", "...\n", 9, "another document begins here"},
	} {
		t.Run(c.cause, func(t *testing.T) {
			manifests, err := scenarios.ReadManifests("f.yaml", []byte(strings.Replace(twoPods, c.old, c.changed, 1)))
			problem, _ := errors.AsType[*scenarios.Problem](err)
			if err == nil {
				cluster, _ := engine.NewCluster(model.Setup{})
				_, _, err = cluster.Apply(manifests.Command())
				problems := manifests.Problems(err)
				require.Len(t, problems, 1)
				problem = problems[0]
			}
			assert.Contains(t, problem.Message, c.cause)
			assert.Equal(t, c.line, problem.Line)
		})
	}
}
