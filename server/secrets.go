package server

import (
	"cmp"
	"encoding/json"
	"maps"
	"regexp"
	"slices"

	"github.com/kubestep/kubestep/engine"
	"github.com/kubestep/kubestep/scenarios"
)

var secretKind = regexp.MustCompile(`\bkind["']?\s*:\s*["']?Secret\b`)

// secretsIn names the Secrets that a scenario gives away: those of its files, and those that any command has written,
// even if they have been deleted since. Where a file cannot be read, its name stands for them.
func secretsIn(scenario scenarios.Scenario) []string {
	found := secretNames{}
	found.addFrom(scenario)
	for name, text := range scenario.Files {
		if !secretKind.MatchString(text) {
			continue
		}
		if manifests, err := scenarios.ReadManifests(name, []byte(text)); err == nil {
			found.addFrom(manifests.Command())
		} else {
			found[name] = true
		}
	}
	return slices.Sorted(maps.Keys(found))
}

type secretNames map[string]bool

// addFrom looks through a value as JSON, so that a command is found wherever the format keeps it.
func (found secretNames) addFrom(value any) {
	var tree any
	encoded, _ := json.Marshal(value)  // plain data
	_ = json.Unmarshal(encoded, &tree) // just encoded
	found.walk(tree)
}

func (found secretNames) walk(tree any) {
	switch tree := tree.(type) {
	case []any:
		for _, inner := range tree {
			found.walk(inner)
		}
	case map[string]any:
		if name := secretWrittenBy(tree); name != "" {
			found[name] = true
		}
		for _, inner := range tree {
			found.walk(inner)
		}
	}
}

// secretWrittenBy recognises a manifest, a request and a patch.
func secretWrittenBy(fields map[string]any) string {
	switch {
	case fields["kind"] == "Secret":
		return nameOf(fields)
	case fields["resource"] == "secrets" && fields["verb"] != "delete":
		return cmp.Or(textAt(fields, "name"), nameOf(fields["body"]))
	case fields["patch"] != nil:
		if ref, err := engine.ParseTarget(textAt(fields, "target")); err == nil && ref.Kind == "Secret" {
			return ref.Name
		}
	}
	return ""
}

func nameOf(object any) string {
	return cmp.Or(textAt(object, "metadata", "name"), textAt(object, "metadata", "generateName"))
}

func textAt(tree any, path ...string) string {
	for _, key := range path {
		fields, _ := tree.(map[string]any)
		tree = fields[key]
	}
	text, _ := tree.(string)
	return text
}
