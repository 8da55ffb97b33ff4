package scenarios_test

import (
	"bytes"
	"compress/zlib"
	"encoding/base64"
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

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
