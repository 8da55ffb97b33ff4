package scenarios

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	yamlnodes "go.yaml.in/yaml/v3"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// fieldFault is one of the API server's objections to an object.
type fieldFault struct {
	field   string
	message string
	// pattern recognises the value at fault, where the message does not give the field's whole path.
	pattern func(key string, value *yamlnodes.Node) bool
	// namespace is set if the fault is that it does not exist.
	namespace string
}

var (
	namedField = regexp.MustCompile(`(?:unknown|duplicate) field "([^"]+)"`)
	wrongType  = regexp.MustCompile(`cannot unmarshal (\w+).* into Go struct field \w*\.(\S+) of type`)
	pathPart   = regexp.MustCompile(`\[[^\]]*\]|[^.\[]+`)

	yamlTags = map[string]string{"string": "!!str", "number": "!!int !!float", "bool": "!!bool !!str", "object": "!!map", "array": "!!seq"}
)

// faultsOf takes a refusal apart, in the words that kubectl would print.
func faultsOf(err error) []fieldFault {
	details := &metav1.StatusDetails{}
	if status, ok := errors.AsType[*apierrors.StatusError](err); ok && status.ErrStatus.Details != nil {
		details = status.ErrStatus.Details
	}
	if apierrors.IsNotFound(err) && details.Kind == "namespaces" {
		return []fieldFault{{field: "metadata.namespace", message: err.Error(), namespace: details.Name}}
	}
	if apierrors.IsInvalid(err) && len(details.Causes) > 0 {
		var faults []fieldFault
		for _, cause := range details.Causes {
			message := fmt.Sprintf("The %s %q is invalid: %s: %s", details.Kind, details.Name, cause.Field, cause.Message)
			faults = append(faults, fieldFault{field: cause.Field, message: message})
		}
		return faults
	}
	fault := fieldFault{message: err.Error()}
	if found := namedField.FindStringSubmatch(fault.message); found != nil {
		fault.field = found[1]
	} else if found := wrongType.FindStringSubmatch(fault.message); found != nil {
		name := found[2][strings.LastIndex(found[2], ".")+1:]
		fault.pattern = func(key string, value *yamlnodes.Node) bool {
			return key == name && strings.Contains(yamlTags[found[1]], value.ShortTag())
		}
		fault.field = found[2]
	} else if strings.Contains(fault.message, "no matches for kind") {
		fault.field = "apiVersion"
	} else if strings.Contains(fault.message, "quantit") {
		fault.pattern = func(key string, value *yamlnodes.Node) bool {
			return (key == "cpu" || key == "memory" || key == "storage") && !isQuantity(value.Value)
		}
	}
	return []fieldFault{fault}
}

func isQuantity(text string) bool {
	if strings.ContainsAny(text, "eE") { // an exponent can take the parser hours
		return false
	}
	_, err := resource.ParseQuantity(text)
	return err == nil
}

// lineOf finds a field in an object, or else the nearest thing that holds it.
func lineOf(object *yamlnodes.Node, field string, pattern func(string, *yamlnodes.Node) bool) int {
	holder, node, line := object, object, object.Line
	for _, part := range pathPart.FindAllString(field, -1) {
		key, value := child(node, strings.Trim(part, "[]"))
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

// child looks through aliases and merges. Of repeated keys it finds the last, which is the one that counts.
func child(node *yamlnodes.Node, name string) (key, value *yamlnodes.Node) {
	node = resolved(node)
	if index, err := strconv.Atoi(name); err == nil && node.Kind == yamlnodes.SequenceNode && index >= 0 && index < len(node.Content) {
		return node.Content[index], node.Content[index]
	}
	for i := len(node.Content) - 2; node.Kind == yamlnodes.MappingNode && i >= 0; i -= 2 {
		if node.Content[i].Value == name {
			return node.Content[i], node.Content[i+1]
		}
		for _, source := range merged(node.Content[i], node.Content[i+1]) {
			if key, value := child(source, name); value != nil {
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
