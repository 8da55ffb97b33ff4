package kubeapi

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/kubestep/kubestep/engine/model"
	"github.com/kubestep/kubestep/server/internal/lab"
)

var verbs = map[string]string{http.MethodPost: "create", http.MethodPut: "update", http.MethodPatch: "patch", http.MethodDelete: "delete"}

func (x exchange) write() error {
	request, dryRun, err := x.request()
	if err != nil {
		return err
	}
	var outcome model.Outcome
	err = x.inLab(func(l *lab.Lab) (err error) {
		take := l.Command
		if dryRun {
			take = l.Cluster().DryRun
		}
		outcome, err = take(model.Command{Request: &request})
		return err
	})
	if err != nil {
		return err
	}
	for _, warning := range outcome.Warnings {
		switch {
		case warning.Message != "":
			x.warn(warning.Message)
		case warning.Object.Kind == "CustomResourceDefinition":
			x.warn("the definition is stored, but custom resources are not simulated")
		case warning.Field == "":
			x.warn(warning.Object.Kind + " objects are stored, but not simulated")
		}
	}
	if outcome.Created {
		return x.reply(http.StatusCreated, outcome.Object)
	}
	return x.reply(http.StatusOK, outcome.Object)
}

func (x exchange) request() (request model.Request, dryRun bool, err error) {
	request = model.Request{Verb: verbs[x.r.Method], Address: x.address, FieldValidation: x.query("fieldValidation"), Force: x.flag("force")}
	if request.Verb == "" {
		return request, false, errMethod
	}
	if request.Body, request.PatchType, err = x.body(); err != nil {
		return request, false, err
	}
	trial := x.r.URL.Query()["dryRun"]
	switch {
	case request.Verb == "delete":
		request.Body, trial, err = x.deleteOptions(request.Body, trial)
	case request.Subresource == "eviction":
		var eviction struct{ DeleteOptions metav1.DeleteOptions }
		_ = json.Unmarshal(request.Body, &eviction) // the cluster refuses what is malformed
		trial = append(trial, eviction.DeleteOptions.DryRun...)
	case request.PatchType == "apply":
		request.FieldManager = x.query("fieldManager")
	default:
		program, _, _ := strings.Cut(x.r.UserAgent(), "/")
		request.FieldManager = cmp.Or(x.query("fieldManager"), program[:min(len(program), metavalidation.FieldManagerMaxLength)], "unknown")
	}
	problems := append(metavalidation.ValidateDryRun(field.NewPath("dryRun"), trial),
		metavalidation.ValidateFieldManager(request.FieldManager, field.NewPath("fieldManager"))...)
	if err == nil && len(problems) > 0 {
		kind := strings.ToUpper(request.Verb[:1]) + request.Verb[1:] + "Options"
		err = apierrors.NewInvalid(schema.GroupKind{Group: metav1.GroupName, Kind: kind}, "", problems)
	}
	return request, len(trial) > 0, err
}

// deleteOptions gathers the options of a delete, which come as its body or else as parameters.
func (x exchange) deleteOptions(body []byte, dryRun []string) ([]byte, []string, error) {
	options := metav1.DeleteOptions{DryRun: dryRun}
	if len(body) > 0 {
		if err := json.Unmarshal(body, &options); err != nil {
			return nil, nil, apierrors.NewBadRequest(err.Error())
		}
		return body, append(options.DryRun, dryRun...), nil
	}
	if policy := x.query("propagationPolicy"); policy != "" {
		options.PropagationPolicy = new(metav1.DeletionPropagation(policy))
	}
	if text := x.query("gracePeriodSeconds"); text != "" {
		grace, err := strconv.ParseInt(text, 10, 64)
		if err != nil {
			return nil, nil, apierrors.NewBadRequest(fmt.Sprintf("gracePeriodSeconds is %q, and must be a whole number", text))
		}
		options.GracePeriodSeconds = &grace
	}
	return encode(options), dryRun, nil
}
