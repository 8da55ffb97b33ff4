package source

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"strings"

	yamlnodes "go.yaml.in/yaml/v3"
	"sigs.k8s.io/yaml"
)

// Deepest is how far a document may be nested.
const Deepest = 100

// document is a YAML document or a JSON value.
type document struct {
	json json.RawMessage
	// node has the lines, which count from after offset.
	node   *yamlnodes.Node
	offset int
	notes  notes
	// size is about the length of its text with every alias written out.
	size int
}

// readDocuments reads what stands between two separators: one YAML document, or any number of JSON values.
func readDocuments(source string, room int) ([]document, *Problem) {
	if documents := readJSON(source); documents != nil {
		return documents, nil
	}
	read, problem := readYAML(source, room)
	return []document{read}, problem
}

// readJSON returns nil for what is not JSON. That is not left to YAML, which forbids some characters of JSON strings.
func readJSON(source string) []document {
	if !strings.HasPrefix(strings.TrimSpace(source), "{") {
		return nil
	}
	var documents []document
	decoder := json.NewDecoder(strings.NewReader(source))
	for lines := 0; ; {
		var read document
		from := decoder.InputOffset()
		if err := decoder.Decode(&read.json); errors.Is(err, io.EOF) {
			return documents
		} else if err != nil {
			return nil
		}
		lines += strings.Count(source[from:decoder.InputOffset()], "\n")
		read.offset, read.size = lines-bytes.Count(read.json, []byte("\n")), len(read.json)
		if read.node, _ = parse(string(read.json)); read.node == nil {
			read.node = &yamlnodes.Node{Line: 1}
		}
		read.notes.addRepeats(read.node)
		documents = append(documents, read)
	}
}

// readYAML converts one document as kubectl does, if its aliases fit in the room.
func readYAML(source string, room int) (read document, problem *Problem) {
	node, err := parse(source)
	if err != nil {
		return read, explain(source, err)
	}
	sizes := expansion{room: room, known: map[*yamlnodes.Node]int{}}
	if read.size = sizes.of(node); sizes.excess != nil {
		return read, tooAliased.At(sizes.excess.Line)
	}
	if read.json, err = yaml.YAMLToJSON([]byte(source)); err != nil {
		return read, explain(source, err)
	}
	read.node = node
	read.notes.addRepeats(node)
	return read, nil
}

// parse expands no alias. It refuses more after a complete document, which the converter would drop unseen.
func parse(source string) (*yamlnodes.Node, error) {
	decoder := yamlnodes.NewDecoder(strings.NewReader(source))
	var first, second yamlnodes.Node
	if err := decoder.Decode(&first); errors.Is(err, io.EOF) {
		return &yamlnodes.Node{Line: 1}, nil
	} else if err != nil {
		return nil, err
	}
	if err := decoder.Decode(&second); err == nil {
		return nil, noSeparator.At(second.Line)
	} else if !errors.Is(err, io.EOF) {
		return nil, err
	}
	return first.Content[0], nil
}

// expansion measures a document with its aliases written out, without writing them out.
type expansion struct {
	room int
	// known has the sizes of the anchors that are complete.
	known map[*yamlnodes.Node]int
	// excess is the first alias that does not fit.
	excess *yamlnodes.Node
}

func (e *expansion) of(node *yamlnodes.Node) int {
	if node.Kind == yamlnodes.AliasNode {
		size, complete := e.known[node.Alias]
		if e.room -= size; !complete || e.room < 0 {
			e.excess = node
		}
		return size
	}
	size := len(node.Value) + len(`"",`)
	for _, inner := range node.Content {
		if size += e.of(inner); e.excess != nil {
			return 0
		}
	}
	if node.Anchor != "" {
		e.known[node] = size
	}
	return size
}

// depthOf counts the levels of JSON.
func depthOf(encoded []byte) (most int) {
	depth, quoted := 0, false
	for i := 0; i < len(encoded); i++ {
		switch c := encoded[i]; {
		case c == '\\':
			i++
		case c == '"':
			quoted = !quoted
		case quoted:
		case c == '{' || c == '[':
			depth++
			most = max(most, depth)
		case c == '}' || c == ']':
			depth--
		}
	}
	return most
}

// addRepeats warns of the values that kubectl drops without a word.
func (n *notes) addRepeats(root *yamlnodes.Node) {
	Walk(root, func(node *yamlnodes.Node) {
		if node.Kind != yamlnodes.MappingNode {
			return
		}
		seen := map[string]bool{}
		for i := 0; i+1 < len(node.Content); i += 2 {
			key := node.Content[i]
			for _, source := range merged(key, node.Content[i+1]) {
				for j := 0; j < len(source.Content); j += 2 {
					if name := source.Content[j].Value; seen[name] {
						n.add(lateMerge.At(key.Line, "key", name))
					}
				}
			}
			switch {
			case key.Kind != yamlnodes.ScalarNode || key.Tag == mergeTag:
			case !seen[key.Value]:
				seen[key.Value] = true
			case node == root && key.Value == "kind":
				n.add(repeatedObject.At(key.Line))
			default:
				n.add(repeatedKey.At(key.Line, "key", key.Value))
			}
		}
	})
}
