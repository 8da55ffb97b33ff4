package scenarios_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"os"
	"path/filepath"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/kubestep/kubestep/scenarios"
)

var writeSchema = flag.Bool("write-schema", false, "write the schema in docs again")

func TestTheSchemaInTheDocsIsFreshAndDescribesEveryField(t *testing.T) {
	const path = "../docs/scenario.schema.json"
	if *writeSchema {
		require.NoError(t, os.WriteFile(path, scenarios.Schema(), 0o644))
	}
	committed, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.True(t, bytes.Equal(committed, scenarios.Schema()), "run: go test ./scenarios -run Schema -write-schema")

	type object struct {
		Properties  map[string]struct{ Description string }
		Definitions map[string]object
	}
	var whole object
	require.NoError(t, json.Unmarshal(scenarios.Schema(), &whole))
	whole.Definitions["Scenario"] = object{Properties: whole.Properties}
	for owner, definition := range whole.Definitions {
		for name, property := range definition.Properties {
			assert.NotEmpty(t, property.Description, "fields.yaml does not describe %s of %s", name, owner)
		}
	}
}

func TestTheSchemaTakesWhatIsBuiltInAndRefusesSlips(t *testing.T) {
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(scenarios.Schema()))
	require.NoError(t, err)
	compiler := jsonschema.NewCompiler()
	require.NoError(t, compiler.AddResource("schema.json", document))
	schema, err := compiler.Compile("schema.json")
	require.NoError(t, err)
	validate := func(text []byte) error {
		var tree any
		require.NoError(t, yaml.Unmarshal(text, &tree))
		return schema.Validate(tree)
	}
	builtin, _ := filepath.Glob("builtin/*.yaml")
	course, _ := filepath.Glob("course/*/*.yaml")
	require.NotEmpty(t, course)
	for _, path := range append(builtin, course...) {
		text, err := os.ReadFile(path)
		require.NoError(t, err)
		require.NoError(t, validate(text), path)
		_, err = scenarios.Read(path, text)
		require.NoError(t, err)
	}
	for _, slip := range []string{
		"node: []", "start: soon", "title: {fr: Bonjour}", "nodes: [{zone: a}]", "commands: [{at: 0s, fault: explode}]",
		"lesson: {beats: []}", "lesson: {beats: [{say: Hello}]}", "lesson: {beats: [{say: {en: a}, actions: [{wait: 5}]}]}",
	} {
		assert.Error(t, validate([]byte("version: 1\n"+slip)), slip)
	}
}
