package scenarios

import (
	"errors"
	"fmt"
	"regexp"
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
