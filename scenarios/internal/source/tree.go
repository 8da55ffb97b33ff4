package source

import (
	"encoding/json"
	"regexp"
	"strconv"
	"strings"

	yamlnodes "go.yaml.in/yaml/v3"
)

var pathPart = regexp.MustCompile(`\[[^\]]*\]|[^.\[]+`)

// Tree has the lines of a document's parts. Of one that cannot be read, it has only the first line.
func Tree(text string) *yamlnodes.Node {
	// JSON may be indented with tabs, and has none in its strings.
	if json.Valid([]byte(text)) {
		text = strings.ReplaceAll(text, "\t", " ")
	}
	if root, err := parse(text); err == nil {
		return root
	}
	return &yamlnodes.Node{Line: 1}
}

// lineOf finds a field in an object, or else the nearest thing that holds it.
func lineOf(object *yamlnodes.Node, field string, pattern func(string, *yamlnodes.Node) bool) int {
	holder, node, line := object, object, object.Line
	for _, part := range pathPart.FindAllString(field, -1) {
		key, value := Child(node, strings.Trim(part, "[]"))
		if value == nil {
			break
		}
		line, holder, node = key.Line, node, value
	}
	if pattern != nil {
		if found := search(holder, pattern); found > 0 {
			return found
		}
	}
	return line
}

// Child looks through aliases and merges. Of repeated keys it finds the last, which is the one that counts.
func Child(node *yamlnodes.Node, name string) (key, value *yamlnodes.Node) {
	node = resolved(node)
	if index, err := strconv.Atoi(name); err == nil && node.Kind == yamlnodes.SequenceNode && index >= 0 && index < len(node.Content) {
		return node.Content[index], node.Content[index]
	}
	for i := len(node.Content) - 2; node.Kind == yamlnodes.MappingNode && i >= 0; i -= 2 {
		if node.Content[i].Value == name {
			return node.Content[i], node.Content[i+1]
		}
		for _, source := range merged(node.Content[i], node.Content[i+1]) {
			if key, value := Child(source, name); value != nil {
				return key, value
			}
		}
	}
	return nil, nil
}

func search(node *yamlnodes.Node, pattern func(string, *yamlnodes.Node) bool) int {
	for i, inner := range node.Content {
		if node.Kind == yamlnodes.MappingNode && i%2 == 1 && pattern(node.Content[i-1].Value, inner) {
			return node.Content[i-1].Line
		}
		if found := search(inner, pattern); found > 0 {
			return found
		}
	}
	return 0
}

// Walk visits a node and all below it.
func Walk(node *yamlnodes.Node, visit func(*yamlnodes.Node)) {
	visit(node)
	for _, inner := range node.Content {
		Walk(inner, visit)
	}
}

const mergeTag = "!!merge"

// merged lists the mappings that an entry brings in, if its key is <<.
func merged(key, value *yamlnodes.Node) []*yamlnodes.Node {
	if key.Tag != mergeTag {
		return nil
	}
	if value.Kind != yamlnodes.SequenceNode {
		return []*yamlnodes.Node{resolved(value)}
	}
	var sources []*yamlnodes.Node
	for _, source := range value.Content {
		sources = append(sources, resolved(source))
	}
	return sources
}

func resolved(node *yamlnodes.Node) *yamlnodes.Node {
	if node.Kind == yamlnodes.AliasNode {
		return node.Alias
	}
	return node
}
