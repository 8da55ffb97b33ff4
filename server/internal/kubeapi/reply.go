package kubeapi

import (
	"encoding/json"
	"errors"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utilnet "k8s.io/apimachinery/pkg/util/net"

	"github.com/kubestep/kubestep/engine/model"
)

var (
	errNoRoute = failure(http.StatusNotFound, metav1.StatusReasonNotFound, "the server could not find the requested resource")
	errMethod  = failure(http.StatusMethodNotAllowed, metav1.StatusReasonMethodNotAllowed, "the server does not allow this method on the requested resource")
)

func failure(code int32, reason metav1.StatusReason, message string) *apierrors.StatusError {
	return &apierrors.StatusError{ErrStatus: metav1.Status{Status: metav1.StatusFailure, Code: code, Reason: reason, Message: message}}
}

func notSimulated(what string) error {
	return apierrors.NewBadRequest("kubestep does not simulate " + what)
}

func statusOf(err error) metav1.Status {
	var refusal apierrors.APIStatus
	if !errors.As(err, &refusal) {
		refusal = failure(http.StatusInternalServerError, metav1.StatusReasonUnknown, err.Error())
	}
	status := refusal.Status()
	status.TypeMeta = typeMeta("v1", "Status")
	return status
}

// Refuse answers with an error as a Status.
func Refuse(w http.ResponseWriter, err error) {
	status := statusOf(err)
	if status.Details != nil && status.Details.RetryAfterSeconds > 0 {
		w.Header().Set("Retry-After", strconv.Itoa(int(status.Details.RetryAfterSeconds)))
	}
	send(w, int(status.Code), "application/json", encode(status))
}

func send(w http.ResponseWriter, status int, contentType string, body []byte) {
	w.Header().Set("Content-Type", contentType)
	w.WriteHeader(status)
	_, _ = w.Write(body) // a client that has gone cannot be told
}

func encode(body any) []byte {
	encoded, err := json.Marshal(body)
	if err != nil {
		encoded, _ = json.Marshal(statusOf(err)) // plain data
	}
	return append(encoded, '\n')
}

func (x exchange) reply(status int, body any) error {
	send(x.w, status, "application/json", encode(body))
	return nil
}

// replyAt answers with objects as they were at a simulated time.
func (x exchange) replyAt(now model.Time, body any) error {
	send(x.w, http.StatusOK, "application/json", x.encodeAt(now, body))
	return nil
}

func (x exchange) warn(text string) {
	if header, err := utilnet.NewWarningHeader(299, "-", text); err == nil {
		x.w.Header().Add("Warning", header)
	}
}

var timestamp = regexp.MustCompile(`[{,]"(?:\w+Timestamp|last\w+Time|(?:event|start|completion|renew|acquire)Time|(?:started|finished)At|timeAdded)":"([\dT:.-]+Z)"`)

// encodeAt moves the timestamps to the wall clock for a client that works out ages from that.
// Fractions of a second go along, so that an age is not rounded the wrong way.
func (x exchange) encodeAt(now model.Time, body any) []byte {
	encoded, command := encode(body), x.r.Header.Get("Kubectl-Command")
	if command != "kubectl describe" && command != "kubectl events" && command != "kubectl top pod" && !strings.HasPrefix(x.r.UserAgent(), "k9s") {
		return encoded
	}
	shift := time.Since(now.Stamp())
	return timestamp.ReplaceAllFunc(encoded, func(field []byte) []byte {
		at := timestamp.FindSubmatchIndex(field)
		stamp, err := time.Parse(time.RFC3339, string(field[at[2]:at[3]]))
		if err != nil {
			return field
		}
		return []byte(string(field[:at[2]]) + stamp.Add(shift).Format(metav1.RFC3339Micro) + `"`)
	})
}
