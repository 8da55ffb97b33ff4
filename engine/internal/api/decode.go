package api

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	strictjson "sigs.k8s.io/json"

	"github.com/kubestep/kubestep/engine/model"
)

const largestObject = 1 << 20

// hugeExponent matches quantities such as 1e-999999999, which take the quantity parser hours to round.
var hugeExponent = regexp.MustCompile(`^\s*[-+]?[0-9.]+[eE][-+]?0*[1-9][0-9]{3,}\s*$`)

var errTooLarge = apierrors.NewRequestEntityTooLargeError("an object can be at most 1 MiB")

// readBody decodes the body of a request, which is to be of a kind, into an empty object.
func readBody(call Call, kind schema.GroupVersionKind, into model.Object) (draft, error) {
	notices, err := decode(call.Body, into, call.FieldValidation)
	if errors.Is(err, errTooLarge) {
		return draft{}, err
	}
	version, name := into.GetObjectKind().GroupVersionKind().ToAPIVersionAndKind()
	switch {
	case version != "" && version != kind.GroupVersion().String():
		return draft{}, apierrors.NewBadRequest(
			fmt.Sprintf("the API version in the data (%s) does not match the expected API version (%s)", version, kind.GroupVersion()))
	case name != "" && name != kind.Kind:
		err = errors.New("unknown conversion")
	}
	if err != nil {
		return draft{}, apierrors.NewBadRequest(
			fmt.Sprintf("%s in version %q cannot be handled as a %s: %v", cmp.Or(name, kind.Kind), kind.Version, kind.Kind, err))
	}
	return draft{into, notices}, nil
}

// decode reads JSON into an empty object. Unknown and repeated fields are errors, notices or nothing, as validation says.
func decode(raw []byte, into model.Object, validation string) (notices []string, err error) {
	if err := screen(raw); err != nil {
		return nil, err
	}
	strays, err := strictjson.UnmarshalStrict(raw, into)
	if err != nil {
		return nil, err
	}
	return judgeFields(strays, validation)
}

func judgeFields(strays []error, validation string) (notices []string, err error) {
	if len(strays) == 0 || validation == metav1.FieldValidationIgnore {
		return nil, nil
	}
	if validation == metav1.FieldValidationStrict {
		return nil, runtime.NewStrictDecodingError(strays)
	}
	for _, stray := range strays {
		notices = append(notices, stray.Error())
	}
	return notices, nil
}

// freeText names the fields whose values are never quantities, where a commit hash like 1234e5678 is at home.
var freeText = map[string]bool{
	"metadata": true, "data": true, "stringData": true, "matchLabels": true, "selector": true,
	"nodeSelector": true, "command": true, "args": true, "values": true,
}

// screen refuses what would be too costly to decode or to keep.
func screen(raw []byte) error {
	if len(raw) > largestObject {
		return errTooLarge
	}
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
