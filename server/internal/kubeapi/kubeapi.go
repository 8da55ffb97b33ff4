// Package kubeapi serves a lab's cluster as the Kubernetes HTTP API.
// It reads on the lab's goroutine, and turns each write into a command; the rules are the engine's.
package kubeapi

import (
	"context"
	"net/http"
	"slices"
	"strconv"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubestep/kubestep/engine"
	"github.com/kubestep/kubestep/engine/model"
	"github.com/kubestep/kubestep/server/internal/lab"
)

// API is the Kubernetes API of one lab. It takes paths such as /api/v1/pods.
type API struct {
	// Do runs a function on the lab's goroutine.
	Do func(ctx context.Context, run func(*lab.Lab) error) error
	// Closing ends the watches when it is closed.
	Closing <-chan struct{}
	// Waiting, if set, is told when an exec begins and ceases to wait for time to pass.
	Waiting func(bool)
}

// exchange is one request and its answer.
type exchange struct {
	API
	w       http.ResponseWriter
	r       *http.Request
	address model.Address
}

func (a API) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	x := exchange{API: a, w: w, r: r}
	if x.refuseConnection() {
		return
	}
	if err := x.route(strings.Split(strings.Trim(r.URL.Path, "/"), "/")); err != nil {
		Refuse(w, err)
	}
}

// RefusedHeader marks an answer that stands for a refused connection, which one lab cannot give on a port that all share.
const RefusedHeader = "Kubestep-Connection-Refused"

// refuseConnection answers for an API server that is stopped, and reports whether it is.
func (x exchange) refuseConnection() (stopped bool) {
	// If the lab cannot be asked, the request itself says why.
	if x.inLab(func(l *lab.Lab) error { stopped = l.Cluster().APIStopped(); return nil }) != nil || !stopped {
		return false
	}
	x.w.Header().Set(RefusedHeader, "true")
	Refuse(x.w, apierrors.NewServiceUnavailable(model.ErrAPIStopped.Error()))
	return true
}

func (x exchange) route(path []string) error {
	switch {
	case path[0] == "openapi":
		return x.openAPI(path[1:])
	case path[0] == "api" && len(path) > 2:
		x.address.APIVersion, path = path[1], path[2:]
	case path[0] == "apis" && len(path) > 3:
		x.address.APIVersion, path = path[1]+"/"+path[2], path[3:]
	default:
		return x.discover(path)
	}
	if len(path) > 2 && path[0] == "namespaces" && path[2] != "status" && path[2] != "finalize" {
		x.address.Namespace, path = path[1], path[2:]
	}
	if slices.Contains(path, "") {
		return errNoRoute
	}
	path = append(path, "", "")
	x.address.Resource, x.address.Name, x.address.Subresource = path[0], path[1], path[2]
	switch x.address.APIVersion + " " + x.address.Resource + "/" + x.address.Subresource {
	case "v1 pods/log":
		return x.logs()
	case "v1 pods/exec", "v1 pods/attach":
		return x.exec()
	case "v1 pods/portforward":
		return notSimulated(x.address.Subresource)
	case "v1 nodes/proxy":
		return x.askKubelet(strings.Trim(strings.Join(path[3:], "/"), "/"))
	case accessReviews.GroupVersion().String() + " " + accessReviews.Plural + "/":
		return x.reviewAccess()
	}
	if path[min(3, len(path)-1)] != "" {
		return errNoRoute
	}
	if x.address.Name == "" {
		x.address.LabelSelector, x.address.FieldSelector = x.query("labelSelector"), x.query("fieldSelector")
	}
	if x.address.APIVersion == metricsVersion.String() {
		return x.serveMetrics()
	}
	return x.serveObjects()
}

func (x exchange) serveObjects() error {
	if x.address.APIVersion == "v1" && x.address.Resource == "endpoints" {
		x.warn("v1 Endpoints is deprecated in v1.33+; use discovery.k8s.io/v1 EndpointSlice")
	}
	selection, err := engine.Select(x.address)
	switch {
	case err != nil:
		return err
	case x.r.Method != http.MethodGet:
		return x.write()
	case x.address.Subresource == "eviction", x.address.Subresource == "binding":
		return errMethod
	case x.flag("watch") && x.address.Subresource == "":
		return x.watch(selection)
	case x.address.Name == "":
		return x.list(selection)
	}
	return x.get(selection)
}

func (x exchange) query(name string) string { return x.r.URL.Query().Get(name) }

func (x exchange) flag(name string) bool {
	set, _ := strconv.ParseBool(x.query(name))
	return set
}

func (x exchange) accepts(form string) bool {
	return strings.Contains(strings.Join(x.r.Header.Values("Accept"), ","), form)
}

// inLab runs a function on the lab's goroutine. What it keeps of the cluster must be objects, which never change.
func (x exchange) inLab(run func(*lab.Lab) error) error { return x.Do(x.r.Context(), run) }

func typeMeta(version, kind string) metav1.TypeMeta {
	return metav1.TypeMeta{APIVersion: version, Kind: kind}
}
