package api

import (
	"bytes"
	"encoding/json"
	"fmt"
	"reflect"
	"strings"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/util/diff"
	"k8s.io/apimachinery/pkg/util/validation/field"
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
			if text := internalJSON(child); !about.Anonymous {
				parts = append(parts, fmt.Appendf(nil, "%q:%s", about.Name, text))
			} else if inner := text[1 : len(text)-1]; len(inner) > 0 {
				parts = append(parts, inner)
			}
		}
		return fmt.Appendf(nil, "{%s}", bytes.Join(parts, []byte(",")))
	}
	return mustJSON(value.Interface())
}

// internalDiff shows what changed, or nothing for values so large that comparing them would take long.
func internalDiff(old, value any) string {
	const largest = 64 << 10
	before, after := internalForm(old), internalForm(value)
	if len(before)+len(after) > largest {
		return ""
	}
	return diff.Diff(before, after)
}

// frozen adds a problem if an update changed a field.
func (p *problems) frozen(path *field.Path, value, old any) {
	if !equality.Semantic.DeepEqual(value, old) {
		p.add(field.Invalid(path, internalForm(value), "field is immutable"))
	}
}
