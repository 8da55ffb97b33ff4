package scenarios_test

import (
	"bytes"
	"compress/zlib"
	"encoding/base64"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/kubestep/kubestep/engine"
	"github.com/kubestep/kubestep/engine/model"
	"github.com/kubestep/kubestep/scenarios"
)

// everyCommand is short, so that most changes to it land on something that matters.
const everyCommand = `version: 1
nodes: [{name: n1, zone: a, cpu: "2", memory: 1Gi}]
files: {f: "{apiVersion: v1, kind: Pod, metadata: {name: p, labels: {a: b}}, spec: {containers: [{name: c, image: nginx}]}}"}
breakpoints: [{object: pod/p, status: Ready}]
commands:
- {at: 0s, file: f}
- {at: 0s, apply: [{apiVersion: v1, kind: Service, metadata: {name: s}, spec: {selector: {a: b}, ports: [{port: 80}]}}]}
- {at: 9s/0, target: service/s, traffic: {rate: 5, count: 9, duration: 1s}}
- {at: 9s/1, target: pod/p, exec: {command: [sh], stdin: true}, versionFloor: 99}
- {at: 9s/2, input: {session: "1", text: "ls\n"}}
- {at: 10s, target: pod/p, patch: {metadata: {labels: {a: c}}}}
- {at: 11s, target: node/n1, resize: {cpu: "1"}}
- {at: 11s, scheduler: {weights: {ImageLocality: 2}, gang: true}}
- {at: 12s, chaos: {every: 5s, lasts: 5s, faults: [crash]}}
- {at: 13s, fault: fill-disk, target: node/n1, params: {leave: 1Mi}}
- {at: 14s, cure: all}
- {at: 15s, request: {verb: patch, apiVersion: v1, resource: nodes, name: n1, patchType: json, body: [{op: remove, path: /metadata/labels}]}}
- {at: 16s, drain: node/n1, force: true}
- {at: 17s, delete: pod/p, gracePeriodSeconds: 1, cascade: orphan}
start: 20s
`

// FuzzReadScenario checks that a file is either refused with its problems, or can be written out again and played.
func FuzzReadScenario(f *testing.F) {
	f.Add(everyCommand)
	f.Add(`{"version": 1, "seed": 7, "title": {"zh": "一"}, "start": "1s/2"}`)
	lessons, _ := filepath.Glob("course/[18]*/01-*.yaml") // the pattern is sound
	for _, path := range append(lessons, "builtin/1-relay.yaml", "builtin/8d-database-down.yaml") {
		text, err := os.ReadFile(path)
		require.NoError(f, err)
		f.Add(string(text))
	}
	f.Fuzz(func(t *testing.T, text string) {
		file, err := scenarios.Read("f.yaml", []byte(text))
		if problems, refused := errors.AsType[scenarios.Problems](err); refused {
			for _, problem := range problems {
				require.NotEmpty(t, problem.Message)
			}
			return
		} else if err != nil {
			require.ErrorIs(t, err, scenarios.ErrNewer)
			return
		}
		file.BeatAt(1)
		formatted(t, file.Scenario)
		setup := file.Scenario.Setup()
		setup.Limits = model.Limits{Steps: 300, Objects: 200}
		records, bookmark := file.Scenario.Records()
		history, err := engine.RestoreHistory(setup, records, bookmark)
		require.NoError(t, err)
		history.Seek(model.EndOf(model.Minute))
	})
}

// FuzzUnpack checks that a link is refused for the right cause, or holds a scenario that survives being packed again.
func FuzzUnpack(f *testing.F) {
	for _, text := range []string{everyCommand, "version: 1"} {
		scenario, err := scenarios.Parse([]byte(text))
		require.NoError(f, err)
		link, err := scenarios.Pack(scenario)
		require.NoError(f, err)
		for _, seed := range []string{link, link[:len(link)/2], link + ")", "y" + link[1:]} {
			f.Add(seed, false)
		}
		plain, _ := json.Marshal(scenario) // Pack has done so
		f.Add(string(plain), true)
	}
	f.Fuzz(func(t *testing.T, link string, inside bool) {
		// Hardly any change to a link gets past its checksum, so what is inside is changed too.
		if inside {
			var packed bytes.Buffer
			packer, _ := zlib.NewWriterLevel(&packed, zlib.NoCompression) // the level exists
			_, _ = packer.Write([]byte(link))
			require.NoError(t, packer.Close())
			link = "z." + base64.RawURLEncoding.EncodeToString(packed.Bytes())
		}
		scenario, err := scenarios.Unpack(link)
		if err != nil {
			ofTheLink := errors.Is(err, scenarios.ErrLinkCut) || errors.Is(err, scenarios.ErrLinkDamaged)
			require.False(t, inside && ofTheLink, "a whole link is blamed: %v", err)
			return
		}
		once, err := scenarios.Pack(scenario)
		require.NoError(t, err)
		scenario, err = scenarios.Unpack(once)
		require.NoError(t, err)
		twice, _ := scenarios.Pack(scenario)
		require.Equal(t, once, twice)
		_, err = scenarios.Unpack(once[:len(once)-1])
		require.ErrorIs(t, err, scenarios.ErrLinkCut)
	})
}
