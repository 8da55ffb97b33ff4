package scenarios

import (
	"bytes"
	"encoding/json"
	"errors"
	"regexp"
	"slices"
	"strings"

	yamlnodes "go.yaml.in/yaml/v3"

	"github.com/kubestep/kubestep/engine/model"
	"github.com/kubestep/kubestep/scenarios/internal/source"
)

const fileHeading = "# A kubestep scenario. Drop it on a kubestep page, or give it to \"kubestep run\".\n"

// Format writes a scenario as YAML for people to read and edit, and for Parse.
func Format(scenario Scenario) ([]byte, error) {
	scenario.Commands = scenario.byFileName()
	encoded, err := json.Marshal(scenario)
	if err != nil {
		return nil, err
	}
	decoder := json.NewDecoder(bytes.NewReader(encoded))
	decoder.UseNumber()
	text := bytes.NewBufferString(fileHeading)
	encoder := yamlnodes.NewEncoder(text)
	encoder.SetIndent(2)
	encoder.CompactSeqIndent()
	err = errors.Join(encoder.Encode(nextNode(decoder, 0)), encoder.Close())
	return text.Bytes(), err
}

// byFileName is the commands without the objects that their files still hold.
func (s Scenario) byFileName() []model.Entry {
	entries, objects := slices.Clone(s.Commands), map[string][]byte{}
	for i, entry := range entries {
		if _, read := objects[entry.File]; !read {
			objects[entry.File] = nil
			if manifests, err := ReadManifests(entry.File, []byte(s.Files[entry.File])); err == nil && entry.File != "" {
				objects[entry.File] = encode(manifests.Command().Apply)
			}
		}
		if bytes.Equal(objects[entry.File], encode(entry.Apply)) {
			entries[i].Apply = nil
		}
	}
	return entries
}

// nextNode converts the next value of valid JSON, and keeps the order of its keys.
func nextNode(decoder *json.Decoder, depth int) *yamlnodes.Node {
	token, _ := decoder.Token()
	if text, isText := token.(string); isText {
		return textNode(text)
	}
	opening, nests := token.(json.Delim)
	if !nests {
		return &yamlnodes.Node{Kind: yamlnodes.ScalarNode, Value: string(encode(token))}
	}
	node := &yamlnodes.Node{Kind: yamlnodes.SequenceNode}
	for decoder.More() {
		node.Content = append(node.Content, nextNode(decoder, depth+1))
	}
	_, _ = decoder.Token() // the closing bracket
	if opening == '{' {
		node.Kind, node.Content = yamlnodes.MappingNode, withoutRepeats(node.Content)
	}
	// Indenting without end would make the text grow with the square of the depth.
	if depth > source.Deepest || depth > 1 && fitsALine(node) {
		node.Style = yamlnodes.FlowStyle
	}
	return node
}

// withoutRepeats keeps the last value of each key, as a reader of JSON does.
func withoutRepeats(content []*yamlnodes.Node) (kept []*yamlnodes.Node) {
	places := map[string]int{}
	for pair := range slices.Chunk(content, 2) {
		if at, seen := places[pair[0].Value]; seen {
			kept[at+1] = pair[1]
		} else {
			places[pair[0].Value], kept = len(kept), append(kept, pair...)
		}
	}
	return kept
}

func fitsALine(node *yamlnodes.Node) bool {
	room := 90
	for _, inner := range node.Content {
		if room -= len(inner.Value) + len(", "); inner.Kind != yamlnodes.ScalarNode || inner.Style == yamlnodes.LiteralStyle {
			return false
		}
	}
	return room >= 0
}

var (
	// The encoder quotes what YAML 1.2 would misread, and kubectl reads 1.1.
	misreadPlain = regexp.MustCompile(`^(?i:y|n|yes|no|on|off|<<|=|[-+.\d][\d_:.eE+-]*)$|^[?:]|[\r\n\x{85}\x{2028}\x{2029}\x{feff}]`)
	// A block loses track of leading space, and of line breaks other than LF.
	misreadBlock = regexp.MustCompile(`^\s|[\r\x{85}\x{2028}\x{2029}\x{feff}]`)
)

func textNode(text string) *yamlnodes.Node {
	node := &yamlnodes.Node{Kind: yamlnodes.ScalarNode, Tag: "!!str", Value: text}
	switch {
	case strings.Contains(text, "\n") && !misreadBlock.MatchString(text):
		node.Style = yamlnodes.LiteralStyle
	case misreadPlain.MatchString(text):
		node.Style = yamlnodes.DoubleQuotedStyle
	}
	return node
}
