package api

import (
	"bytes"
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
)

// internalForm is a value as the real server prints it in a refusal: its own types have no JSON names and omit nothing.
func internalForm(value any) json.RawMessage { return internalJSON(reflect.ValueOf(value)) }

func internalJSON(value reflect.Value) []byte {
	var parts [][]byte
	switch kind := value.Kind(); {
	case kind == reflect.Pointer && !value.IsNil():
		return internalJSON(value.Elem())
	case kind == reflect.Slice && !value.IsNil():
		for _, item := range value.Seq2() {
			parts = append(parts, internalJSON(item))
		}
		return fmt.Appendf(nil, "[%s]", bytes.Join(parts, []byte(",")))
	case kind == reflect.Struct && strings.HasPrefix(value.Type().PkgPath(), "k8s.io/api/"):
		for about, child := range value.Fields() {
			parts = append(parts, fmt.Appendf(nil, "%q:%s", about.Name, internalJSON(child)))
		}
		return fmt.Appendf(nil, "{%s}", bytes.Join(parts, []byte(",")))
	}
	return mustJSON(value.Interface())
}
