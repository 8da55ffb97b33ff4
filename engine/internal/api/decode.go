package api

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"

	v1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	strictjson "sigs.k8s.io/json"

	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

const largestObject = 1 << 20

// hugeExponent matches quantities such as 1e-999999999, which take the quantity parser hours to round.
var hugeExponent = regexp.MustCompile(`^\s*[-+]?[0-9.]+[eE][-+]?0*[1-9][0-9]{3,}\s*$`)

// exponent matches any text that could hold one, escaped or not.
var exponent = regexp.MustCompile(`[0-9.][eE][-+]?[0-9]{4}|\\u00[2-6]`)

var errTooLarge = apierrors.NewRequestEntityTooLargeError("an object can be at most 1 MiB")

// readBody decodes the body of a request, which is to be of a kind, into an empty object.
//
//nolint:unparam // it does not see the generic method that uses the notices
func readBody(call Call, kind schema.GroupVersionKind, into model.Object) (notices []string, err error) {
	notices, err = decode(call.Body, into, call.FieldValidation)
	if errors.Is(err, errTooLarge) {
		return nil, err
	}
	version, name := into.GetObjectKind().GroupVersionKind().ToAPIVersionAndKind()
	switch {
	case version != "" && version != kind.GroupVersion().String():
		return nil, apierrors.NewBadRequest(
			fmt.Sprintf("the API version in the data (%s) does not match the expected API version (%s)", version, kind.GroupVersion()))
	case name != "" && name != kind.Kind:
		err = errors.New("unknown conversion")
	}
	if err != nil {
		return nil, apierrors.NewBadRequest(
			fmt.Sprintf("%s in version %q cannot be handled as a %s: %v", cmp.Or(name, kind.Kind), kind.Version, kind.Kind, err))
	}
	return notices, nil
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
	if !exponent.Match(raw) {
		return nil
	}
	// Decoding first bounds the depth. The tokens are then walked, since a tree would hide all but the last of a repeated key.
	if err := json.Unmarshal(raw, new(json.RawMessage)); err != nil {
		return err
	}
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.UseNumber()
	return screenValue(decoder, "", "", false)
}

// screenValue reads the value of a key of parent. Nothing in an exempt one is a quantity.
func screenValue(decoder *json.Decoder, parent, key string, exempt bool) error {
	token, _ := decoder.Token() // the text is valid
	_, holdsQuantities := quantityMaps[parent]
	opening, nested := token.(json.Delim)
	exempt = exempt || !holdsQuantities && (freeText[key] || !nested && parent == "env")
	if !nested && !exempt && hugeExponent.MatchString(fmt.Sprint(token)) {
		return errors.New("the exponent of a quantity can have at most three digits")
	}
	for nested && decoder.More() {
		innerParent, innerKey := parent, key
		if opening == '{' {
			name, _ := decoder.Token()
			innerParent, innerKey = key, name.(string)
		}
		if err := screenValue(decoder, innerParent, innerKey, exempt); err != nil {
			return err
		}
	}
	if nested {
		_, _ = decoder.Token()
	}
	return nil
}

// quantityMaps names the fields whose keys are the user's choice and whose values are all quantities.
var quantityMaps = map[string]struct{}{
	"limits": {}, "requests": {}, "capacity": {}, "allocatable": {}, "overhead": {}, "podFixed": {}, "hard": {}, "used": {},
	"min": {}, "max": {}, "default": {}, "defaultRequest": {}, "maxLimitRequestRatio": {}, "allocatedResources": {},
}

// readAbout reads the body of a request to a subresource of a Pod, and finds that Pod.
func readAbout(w *sim.World, call Call, kind schema.GroupVersionKind, body model.Object) (*v1.Pod, error) {
	if _, err := readBody(call, kind, body); err != nil {
		return nil, err
	}
	if body.GetName() != call.Name {
		return nil, apierrors.NewBadRequest(fmt.Sprintf("name in URL does not match name in %s object", kind.Kind))
	}
	key := JoinKey(call.Namespace, call.Name)
	if pod := Pods.Get(w, key); pod != nil {
		return pod, nil
	}
	return nil, Pods.notFound(key)
}
