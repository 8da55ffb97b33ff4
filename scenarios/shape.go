package scenarios

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/kubestep/kubestep/engine/model"
	"github.com/kubestep/kubestep/scenarios/internal/source"
)

var (
	textType   = reflect.TypeFor[Text]()
	momentType = reflect.TypeFor[model.Moment]()
	rawType    = reflect.TypeFor[json.RawMessage]()
	languages  = []string{"en", "zh"}
)

// field is one of a struct's, as a file spells it. owner is the struct that declares it.
type field struct {
	name, owner string
	of          reflect.Type
}

func fieldsOf(of reflect.Type) (all []field) {
	for declared := range of.Fields() {
		name, _, _ := strings.Cut(declared.Tag.Get("json"), ",")
		if declared.Anonymous && name == "" {
			all = append(all, fieldsOf(declared.Type)...)
		} else if name != "" && name != "-" {
			all = append(all, field{name, of.Name(), declared.Type})
		}
	}
	return all
}

// misfits holds decoded JSON against the type that it is to fill. Unlike the decoder, it finds every fault, and its place.
func misfits(value any, of reflect.Type, name string) (errs []error) {
	for of.Kind() == reflect.Pointer {
		of = of.Elem()
	}
	mapping, isMapping := value.(map[string]any)
	list, isList := value.([]any)
	switch kind := of.Kind(); {
	case value == nil, of == rawType, kind == reflect.Interface:
	case of == momentType:
		if json.Unmarshal(encode(value), new(model.Moment)) != nil {
			return []error{source.WantsMoment.At(0, "field", name)}
		}
	case of == textType && !isMapping:
		return []error{source.WantsLanguage.At(0, "field", name)}
	case kind == reflect.Struct && isMapping, kind == reflect.Map && isMapping:
		for _, key := range slices.Sorted(maps.Keys(mapping)) {
			for _, err := range entryMisfits(key, mapping[key], of) {
				errs = append(errs, Within(err, key))
			}
		}
	case kind == reflect.Slice && isList:
		for i, item := range list {
			for _, err := range misfits(item, of.Elem(), name) {
				errs = append(errs, Within(err, i))
			}
		}
	case json.Unmarshal(encode(value), reflect.New(of).Interface()) != nil:
		return []error{wanted[typeName(of)].At(0, "field", name)}
	}
	return errs
}

var wanted = map[string]source.Cause{
	"string": source.WantsText, "boolean": source.WantsBoolean, "integer": source.WantsInteger, "number": source.WantsNumber, "array": source.WantsList, "object": source.WantsMapping,
}

// typeName is that of JSON Schema.
func typeName(of reflect.Type) string {
	switch of.Kind() {
	case reflect.String:
		return "string"
	case reflect.Bool:
		return "boolean"
	case reflect.Float64:
		return "number"
	case reflect.Slice:
		return "array"
	case reflect.Map, reflect.Struct:
		return "object"
	}
	return "integer"
}

func entryMisfits(key string, value any, of reflect.Type) []error {
	switch {
	case of == textType && !slices.Contains(languages, key):
		return []error{source.NoLanguage.At(0, "key", key)}
	case of.Kind() == reflect.Map:
		return misfits(value, of.Elem(), key)
	case key == "false" && of == reflect.TypeFor[model.ChaosSettings]():
		return []error{source.BareOff.At(0)}
	}
	var names []string
	for _, known := range fieldsOf(of) {
		if names = append(names, known.name); known.name == key {
			return misfits(value, known.of, key)
		}
	}
	if near := nearest(key, names); near != "" {
		return []error{source.MistypedField.At(0, "field", key, "near", near)}
	}
	return []error{source.UnknownField.At(0, "field", key, "known", strings.Join(names, ", "))}
}

// nearest is the name that a few slips would turn into the typed one, or "".
func nearest(typed string, names []string) (best string) {
	const longest = 40
	least := 2 + len(typed)/4
	for _, name := range names {
		if slips := distance(strings.ToLower(typed[:min(len(typed), longest)]), strings.ToLower(name)); slips < least {
			best, least = name, slips
		}
	}
	return best
}

// distance counts the letters that are missing, added, changed or swapped.
func distance(a, b string) int {
	d := make([][]int, len(a)+1)
	for i := range d {
		d[i] = make([]int, len(b)+1)
		for j := range d[i] {
			switch {
			case i == 0 || j == 0:
				d[i][j] = i + j
			case a[i-1] == b[j-1]:
				d[i][j] = d[i-1][j-1]
			case i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1]:
				d[i][j] = 1 + min(d[i-2][j-2], d[i-1][j], d[i][j-1])
			default:
				d[i][j] = 1 + min(d[i-1][j-1], d[i-1][j], d[i][j-1])
			}
		}
	}
	return d[len(a)][len(b)]
}
