package scenarios

import (
	_ "embed"
	"encoding/json"
	"reflect"
	"strings"
	"sync"

	"sigs.k8s.io/yaml"

	"github.com/kubestep/kubestep/engine"
)

//go:embed fields.yaml
var fieldsFile []byte

type schema = map[string]any

const lengthPattern = `(0|(\d*\.?\d+(ns|us|µs|ms|s|m|h))+)`

// Schema is the format as a JSON Schema, for editors.
func Schema() []byte { return wholeSchema() }

var wholeSchema = sync.OnceValue(func() []byte {
	w := schemaWriter{definitions: schema{}}
	if err := yaml.UnmarshalStrict(fieldsFile, &w.notes); err != nil {
		panic(err)
	}
	whole := w.object(reflect.TypeFor[Scenario]())
	whole["$schema"], whole["title"], whole["definitions"] = "http://json-schema.org/draft-07/schema#", "kubestep scenario", w.definitions
	text, _ := json.MarshalIndent(whole, "", "  ") // plain data
	return []byte(strings.NewReplacer(`\u003c`, "<", `\u003e`, ">").Replace(string(text)) + "\n")
})

type schemaWriter struct {
	// notes has, by type and field, a description or more of a schema.
	notes       map[string]map[string]any
	definitions schema
}

func (w schemaWriter) of(t reflect.Type) schema {
	switch kind := t.Kind(); {
	case kind == reflect.Pointer:
		return w.of(t.Elem())
	case t == rawType:
		return schema{"type": []string{"object", "array"}}
	case kind == reflect.Interface:
		return schema{"type": []string{"string", "number", "boolean", "null"}}
	case t == momentType:
		return schema{"type": "string", "pattern": "^" + lengthPattern + `(/\d+)?$`}
	case t == textType:
		w.definitions["Text"] = schema{"type": "object", "additionalProperties": false, "properties": schema{
			"en": schema{"type": "string", "description": "In English."}, "zh": schema{"type": "string", "description": "In Simplified Chinese."},
		}}
	case kind == reflect.Struct:
		w.definitions[t.Name()] = w.object(t)
	case kind == reflect.Slice:
		return schema{"type": "array", "items": w.of(t.Elem())}
	case kind == reflect.Map:
		return schema{"type": "object", "additionalProperties": w.of(t.Elem())}
	default:
		return schema{"type": typeName(t)}
	}
	// Draft 7 ignores whatever stands beside a $ref, a description too.
	return schema{"allOf": []schema{{"$ref": "#/definitions/" + t.Name()}}}
}

func (w schemaWriter) object(t reflect.Type) schema {
	properties, required := schema{}, []string{}
	for _, field := range fieldsOf(t) {
		property := w.of(field.of)
		note, detailed := w.notes[field.owner][field.name].(schema)
		if !detailed {
			note = schema{"description": w.notes[field.owner][field.name]}
		}
		for key, value := range note {
			switch key {
			case "required":
				required = append(required, field.name)
			case "length":
				property["pattern"] = "^" + lengthPattern + "$"
			case "faults":
				property["enum"] = faultNames(value.([]any))
			default:
				property[key] = value
			}
		}
		properties[field.name] = property
	}
	return schema{"type": "object", "additionalProperties": false, "properties": properties, "required": required}
}

func faultNames(others []any) (names []any) {
	for _, fault := range engine.Faults() {
		names = append(names, fault.Name)
	}
	return append(names, others...)
}
