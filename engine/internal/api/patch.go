package api

import (
	"encoding/json"
	"errors"
	"fmt"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/mergepatch"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

const mostPatchOperations = 10_000

func init() {
	// Each copy operation can double a document.
	jsonpatch.AccumulatedCopySizeLimit = 3 * largestObject
}

func (s selection[T]) patch(w *sim.World, call Call) (model.Outcome, error) {
	if len(call.Body) > 2*largestObject {
		return model.Outcome{}, errTooLarge
	}
	if call.PatchType == "apply" {
		return s.applyOnServer(w, call)
	}
	old, found := s.of.rows.Get(w, s.key())
	if !found {
		return model.Outcome{}, s.of.notFound(s.key())
	}
	written, err := patched(call, s.view.show(old), s.view.empty())
	if err != nil {
		return model.Outcome{}, err
	}
	return s.update(w, call, written)
}

// patched reads the result of patching live into an empty object.
func patched(call Call, live, into model.Object) (written draft, err error) {
	// The libraries panic on some malformed patches, such as a merge key that is a list.
	defer func() {
		if cause := recover(); cause != nil {
			err = apierrors.NewBadRequest(fmt.Sprintf("the patch cannot be applied: %v", cause))
		}
	}()
	var result []byte
	switch call.PatchType {
	case "strategic":
		return patchStrategically(call, live, into)
	case "merge":
		if result, err = jsonpatch.MergePatch(mustJSON(live), call.Body); err != nil {
			err = apierrors.NewBadRequest("error decoding patch: " + err.Error())
		}
	case "json":
		result, err = patchByOperations(call.Body, live)
	default:
		err = apierrors.NewBadRequest(fmt.Sprintf("patchType is %q, and must be strategic, merge, json or apply", call.PatchType))
	}
	if err != nil {
		return draft{}, err
	}
	notices, err := decode(result, into, call.FieldValidation)
	if err != nil && !errors.Is(err, errTooLarge) {
		err = invalidPatch(string(result), err)
	}
	return draft{into, notices}, err
}

func patchByOperations(body []byte, live model.Object) ([]byte, error) {
	var shape []struct{ Op, Path, From string }
	if err := json.Unmarshal(body, &shape); err != nil {
		return nil, apierrors.NewBadRequest("error decoding patch: a JSON patch is a list of operations, each with op and path: " + err.Error())
	}
	if len(shape) > mostPatchOperations {
		return nil, apierrors.NewRequestEntityTooLargeError(
			fmt.Sprintf("The allowed maximum operations in a JSON patch is %d, got %d", mostPatchOperations, len(shape)))
	}
	operations, err := jsonpatch.DecodePatch(body)
	if err != nil {
		return nil, apierrors.NewBadRequest(err.Error())
	}
	result, err := operations.Apply(mustJSON(live))
	if err != nil {
		return nil, unprocessable()
	}
	return result, nil
}

// unprocessable is as silent about its cause as a real server is.
func unprocessable() error {
	return apierrors.NewGenericServerResponse(statusUnprocessable, "", schema.GroupResource{}, "", "", 0, false)
}

func patchStrategically(call Call, live, into model.Object) (draft, error) {
	var patch, original map[string]any
	if err := utiljson.Unmarshal(call.Body, &patch); err != nil {
		return draft{}, apierrors.NewBadRequest(err.Error())
	}
	_ = utiljson.Unmarshal(mustJSON(live), &original) // it has just been encoded
	result, err := strategicpatch.StrategicMergeMapPatch(original, patch, live)
	switch {
	case errors.Is(err, mergepatch.ErrNoListOfLists), errors.Is(err, mergepatch.ErrPatchContentNotMatchRetainKeys):
		return draft{}, unprocessable()
	case errors.Is(err, mergepatch.ErrBadPatchFormatForPrimitiveList), errors.Is(err, mergepatch.ErrBadPatchFormatForRetainKeys),
		errors.Is(err, mergepatch.ErrBadPatchFormatForSetElementOrderList), errors.Is(err, mergepatch.ErrUnsupportedStrategicMergePatchFormat):
		return draft{}, apierrors.NewBadRequest(err.Error())
	case err != nil:
		return draft{}, err
	}
	encoded := mustJSON(result)
	if err = screen(encoded); errors.Is(err, errTooLarge) {
		return draft{}, err
	} else if err == nil {
		err = runtime.DefaultUnstructuredConverter.FromUnstructuredWithValidation(result, into, true)
	}
	var notices []string
	if strict, ok := runtime.AsStrictDecodingError(err); ok {
		notices, err = judgeFields(strict.Errors(), call.FieldValidation)
	}
	if err != nil {
		return draft{}, invalidPatch(fmt.Sprintf("%+v", patch), err)
	}
	return draft{into, notices}, nil
}

func invalidPatch(shown string, cause error) error {
	return apierrors.NewInvalid(schema.GroupKind{}, "", field.ErrorList{field.Invalid(field.NewPath("patch"), shown, cause.Error())})
}
