package kubeapi

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"mime"
	"net/http"
	"regexp"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/yaml"
)

const largestBody = 3 << 20

var (
	patchTypes = map[string]string{
		string(types.StrategicMergePatchType): "strategic", string(types.MergePatchType): "merge",
		string(types.JSONPatchType): "json", string(types.ApplyYAMLPatchType): "apply",
	}
	objectTypes = []string{runtime.ContentTypeJSON, runtime.ContentTypeYAML, runtime.ContentTypeProtobuf}

	// hugeExponent matches quantities such as 1e-999999999, which take the quantity parser hours to round.
	hugeExponent = regexp.MustCompile(`^[-+]?[0-9.]+[eE][-+]?0*[1-9][0-9]{3,}$`)
)

// body reads what was sent, as JSON.
func (x exchange) body() (body []byte, patchType string, err error) {
	body, err = io.ReadAll(io.LimitReader(x.r.Body, largestBody+1))
	if err != nil {
		return nil, "", apierrors.NewBadRequest(err.Error())
	}
	if len(body) > largestBody {
		return nil, "", apierrors.NewRequestEntityTooLargeError(fmt.Sprintf("limit is %d", largestBody))
	}
	form, _, _ := mime.ParseMediaType(x.r.Header.Get("Content-Type"))
	accepted := objectTypes
	if x.r.Method == http.MethodPatch {
		accepted, patchType = slices.Sorted(maps.Keys(patchTypes)), patchTypes[form]
	} else if form == "" || len(body) == 0 {
		form = runtime.ContentTypeJSON
	}
	switch {
	case !slices.Contains(accepted, form):
		return nil, "", failure(http.StatusUnsupportedMediaType, metav1.StatusReasonUnsupportedMediaType,
			"the body of the request was in an unknown format - accepted media types include: "+strings.Join(accepted, ", "))
	case len(body) == 0 && x.r.Method == http.MethodDelete, json.Valid(body):
	case form == runtime.ContentTypeProtobuf:
		body, err = fromProtobuf(body)
	case strings.HasSuffix(form, "yaml"):
		body, err = yaml.YAMLToJSON(body)
	default:
		err = json.Unmarshal(body, new(any))
	}
	if err != nil {
		return nil, "", apierrors.NewBadRequest("the body of the request cannot be read: " + err.Error())
	}
	return body, patchType, nil
}

func fromProtobuf(body []byte) ([]byte, error) {
	// A quantity is a message whose first field is its text.
	const firstTextField = 0x0a
	for i, tag := range body {
		if tag != firstTextField {
			continue
		}
		length, width := binary.Uvarint(body[i+1:])
		if text := body[i+1+max(width, 0):]; length <= uint64(len(text)) && hugeExponent.Match(text[:length]) {
			return nil, fmt.Errorf("the exponent of a quantity can have at most three digits, and not %.40s", text[:length])
		}
	}
	object, kind, err := scheme.Codecs.UniversalDeserializer().Decode(body, nil, nil)
	if err != nil {
		return nil, err
	}
	object.GetObjectKind().SetGroupVersionKind(*kind)
	return json.Marshal(object)
}
