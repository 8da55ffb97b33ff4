package api

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime"
	strictjson "sigs.k8s.io/json"
)

const largestObject = 1 << 20

// hugeExponent matches quantities such as 1e-999999999, which take the quantity parser hours to round.
var hugeExponent = regexp.MustCompile(`^\s*[-+]?[0-9.]+[eE][-+]?0*[1-9][0-9]{3,}\s*$`)

// decode reads an object strictly: unknown and repeated fields are errors.
func (k *Of[S, T]) decode(raw []byte) (T, error) {
	if len(raw) > largestObject {
		return nil, apierrors.NewRequestEntityTooLargeError("an object can be at most 1 MiB")
	}
	object := T(new(S))
	err := screenQuantities(raw)
	if err == nil {
		var unknown []error
		if unknown, err = strictjson.UnmarshalStrict(raw, object); err == nil && len(unknown) > 0 {
			err = runtime.NewStrictDecodingError(unknown)
		}
	}
	if err != nil {
		kind := k.resource.Kind
		return nil, apierrors.NewBadRequest(fmt.Sprintf("%s in version %q cannot be handled as a %s: %v", kind, k.resource.Version, kind, err))
	}
	return object, nil
}

// freeText names the fields whose values are never quantities, where a commit hash like 1234e5678 is at home.
var freeText = map[string]bool{
	"metadata": true, "data": true, "stringData": true, "matchLabels": true, "selector": true,
	"nodeSelector": true, "command": true, "args": true, "values": true,
}

func screenQuantities(raw []byte) error {
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.UseNumber()
	var tree any
	if err := decoder.Decode(&tree); err != nil {
		return err
	}
	return screenValue(tree, "")
}

func screenValue(value any, parent string) error {
	switch value := value.(type) {
	case map[string]any:
		_, holdsQuantities := quantityMaps[parent]
		for key, child := range value {
			if _, isText := child.(string); !holdsQuantities && (freeText[key] || isText && parent == "env") {
				continue
			}
			if err := screenValue(child, key); err != nil {
				return err
			}
		}
	case []any:
		for _, child := range value {
			if err := screenValue(child, parent); err != nil {
				return err
			}
		}
	case string, json.Number:
		if hugeExponent.MatchString(fmt.Sprint(value)) {
			return errors.New("the exponent of a quantity can have at most three digits")
		}
	}
	return nil
}

// quantityMaps names the fields whose keys are the user's choice and whose values are all quantities.
var quantityMaps = map[string]struct{}{
	"limits": {}, "requests": {}, "capacity": {}, "allocatable": {}, "overhead": {}, "podFixed": {}, "hard": {}, "used": {},
	"min": {}, "max": {}, "default": {}, "defaultRequest": {}, "maxLimitRequestRatio": {}, "allocatedResources": {},
}
