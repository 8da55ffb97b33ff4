package server

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/kubestep/kubestep/scenarios"
	"github.com/kubestep/kubestep/server/internal/class"
	"github.com/kubestep/kubestep/server/internal/lab"
	"github.com/kubestep/kubestep/server/internal/limit"
	"github.com/kubestep/kubestep/server/internal/storage"
	"github.com/kubestep/kubestep/web"
)

// refusal is an error as a client gets it.
type refusal struct {
	status  int
	Message string `json:"error"`
	// Code names a message that the page has in its own language.
	Code     string               `json:"code,omitempty"`
	Problems []*scenarios.Problem `json:"problems,omitempty"`
	// Most is what a limit allows.
	Most int `json:"most,omitempty"`
	reading
}

func (r *refusal) Error() string { return r.Message }

func refuse(status int, code, message string) *refusal {
	return &refusal{status: status, Code: code, Message: message}
}

// refusalOf is the one place where errors get their statuses. What is not known to be the server's fault is the request's.
func refusalOf(err error) *refusal {
	if known, ok := errors.AsType[*refusal](err); ok {
		return known
	}
	reply := refuse(http.StatusBadRequest, "", err.Error())
	if problem, ok := errors.AsType[*scenarios.Problem](err); ok {
		reply.Problems = []*scenarios.Problem{problem}
	}
	if refused, ok := errors.AsType[*class.Refusal](err); ok {
		reply.status, reply.Code = http.StatusForbidden, refused.Code
	}
	if status, ok := errors.AsType[*apierrors.StatusError](err); ok {
		reply.status = int(status.ErrStatus.Code)
	}
	if tooLarge, ok := errors.AsType[*http.MaxBytesError](err); ok {
		err = limit.Settings{limit.RequestSize.Name: int(tooLarge.Limit >> 20)}.Refuse(limit.RequestSize)
	}
	if exceeded, ok := errors.AsType[*limit.Exceeded](err); ok {
		reply.status, reply.Message = int(exceeded.Status().Code), err.Error()
		reply.Code, reply.Most = "limit."+exceeded.Limit.Name, exceeded.Most
	}
	switch {
	case errors.Is(err, scenarios.ErrLinkCut):
		reply.Code = "link-cut"
	case errors.Is(err, scenarios.ErrLinkDamaged):
		reply.Code = "link-damaged"
	case errors.Is(err, scenarios.ErrLinkTooLarge):
		reply.Code = "link-too-large"
	case errors.Is(err, scenarios.ErrNewer):
		reply.Code = "newer"
	case errors.Is(err, lab.ErrConcealed):
		reply.status, reply.Code = http.StatusForbidden, "concealed"
	case errors.Is(err, lab.ErrFileName):
		reply.Code = "file-name"
	case errors.Is(err, storage.ErrNotFound):
		return errNoLab
	case errors.Is(err, storage.ErrDiskFull):
		reply.status, reply.Code = http.StatusInsufficientStorage, "disk-full"
	case errors.Is(err, storage.ErrNotSaved):
		reply.status, reply.Code = http.StatusInternalServerError, "not-saved"
	case errors.Is(err, lab.ErrMoveNotSaved):
		reply.status, reply.Code = http.StatusInternalServerError, "move-not-saved"
	case errors.Is(err, lab.ErrCrashed):
		reply.status = http.StatusInternalServerError
	case errors.Is(err, lab.ErrClosed):
		reply.status = http.StatusServiceUnavailable
	}
	return reply
}

func handle(next func(http.ResponseWriter, *http.Request) error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if err := next(w, r); err != nil {
			reply := refusalOf(err)
			writeJSON(w, reply.status, reply)
		}
	}
}

func writeJSON(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // a client that has gone cannot be told
}

// writeFile answers with a file for the browser to save.
func writeFile(w http.ResponseWriter, file web.Download) {
	w.Header().Set("Content-Type", file.ContentType)
	w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": file.Name}))
	w.Header().Set("Cache-Control", "no-store")
	_, _ = w.Write(file.Body) // a client that has gone cannot be told
}

// readJSON reads one JSON object, with no unknown fields. No text at all counts as an empty object.
func readJSON(source io.Reader, into any) error {
	decoder := json.NewDecoder(source)
	decoder.DisallowUnknownFields()
	err := decoder.Decode(into)
	if err == nil && decoder.More() {
		err = errors.New("more follows the first object")
	}
	if err != nil && !errors.Is(err, io.EOF) {
		return fmt.Errorf("the message is not the JSON that was expected: %w", err)
	}
	return nil
}

// origin is how the client has addressed this server.
func origin(r *http.Request) string {
	if isHTTPS(r) {
		return "https://" + r.Host
	}
	return "http://" + r.Host
}

func isHTTPS(r *http.Request) bool {
	return r.TLS != nil || r.Header.Get("X-Forwarded-Proto") == "https"
}
