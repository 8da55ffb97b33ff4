// Package kubeapi serves a lab's cluster to kubectl: discovery, get and list.
package kubeapi

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"

	v1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kubestep/kubestep/engine"
	"github.com/kubestep/kubestep/engine/model"
)

var (
	errNoRoute  = apierrors.NewGenericServerResponse(http.StatusNotFound, "", schema.GroupResource{}, "", "", 0, false)
	errReadOnly = &apierrors.StatusError{ErrStatus: metav1.Status{
		Status: metav1.StatusFailure, Code: http.StatusMethodNotAllowed, Reason: metav1.StatusReasonMethodNotAllowed,
		Message: "this API serves only get and list; change the cluster in the page or through its commands route",
	}}
)

// Kubeconfig is the file that points kubectl at a lab. kubectl sends no token over plain HTTP, so the address holds it.
func Kubeconfig(server string) string {
	return fmt.Sprintf(`apiVersion: v1
kind: Config
current-context: kubestep
clusters:
- name: kubestep
  cluster:
    server: %q
contexts:
- name: kubestep
  context:
    cluster: kubestep
    namespace: default
`, server)
}

// Answer is the reply to a request for a path of the Kubernetes API. It shares nothing that the cluster will change.
func Answer(cluster *engine.Cluster, r *http.Request, path string) (status int, body any) {
	body, err := answer(cluster, r, strings.Split(strings.Trim(path, "/"), "/"))
	if err == nil {
		return http.StatusOK, body
	}
	refusal, ok := errors.AsType[*apierrors.StatusError](err)
	if !ok {
		refusal = apierrors.NewBadRequest(err.Error())
	}
	reply := refusal.Status()
	reply.TypeMeta = metav1.TypeMeta{APIVersion: "v1", Kind: "Status"}
	return int(reply.Code), reply
}

func answer(cluster *engine.Cluster, r *http.Request, path []string) (any, error) {
	if watch, _ := strconv.ParseBool(r.URL.Query().Get("watch")); watch || r.Method != http.MethodGet {
		return nil, errReadOnly
	}
	var version schema.GroupVersion
	switch {
	case len(path) == 1:
		return discover(path[0])
	case path[0] == "api":
		version, path = schema.GroupVersion{Version: path[1]}, path[2:]
	case path[0] == "apis" && len(path) > 2:
		version, path = schema.GroupVersion{Group: path[1], Version: path[2]}, path[3:]
	default:
		return nil, errNoRoute
	}
	resources := slices.DeleteFunc(engine.Resources(), func(resource model.Resource) bool { return resource.GroupVersion() != version })
	if len(path) == 0 && len(resources) > 0 {
		return resourceList(version, resources), nil
	}
	namespace := ""
	if len(path) > 2 && path[0] == "namespaces" {
		namespace, path = path[1], path[2:]
	}
	at := slices.IndexFunc(resources, func(resource model.Resource) bool { return resource.Plural == path[0] })
	if at < 0 || len(path) > 2 {
		return nil, errNoRoute
	}
	return read(cluster, r, resources[at], namespace, path[1:])
}

func read(cluster *engine.Cluster, r *http.Request, resource model.Resource, namespace string, name []string) (any, error) {
	if version, err := strconv.ParseUint(r.URL.Query().Get("resourceVersion"), 10, 64); err == nil {
		if err := cluster.CheckVersion(version); err != nil {
			return nil, err
		}
	}
	objects, err := selected(cluster.List(resource.Kind, namespace), r)
	if err != nil {
		return nil, err
	}
	if len(name) > 0 {
		if objects = slices.DeleteFunc(objects, func(object model.Object) bool { return object.GetName() != name[0] }); len(objects) == 0 {
			return nil, apierrors.NewNotFound(schema.GroupResource{Group: resource.Group, Resource: resource.Plural}, name[0])
		}
	}
	switch {
	case strings.Contains(r.Header.Get("Accept"), "as=Table"):
		return cluster.Table(resource.Kind, objects), nil
	case len(name) > 0:
		return objects[0], nil
	}
	return map[string]any{
		"apiVersion": resource.GroupVersion().String(), "kind": resource.Kind + "List",
		"metadata": metav1.ListMeta{ResourceVersion: strconv.FormatUint(cluster.Version(), 10)}, "items": append([]model.Object{}, objects...),
	}, nil
}

func selected(objects []model.Object, r *http.Request) ([]model.Object, error) {
	byLabel, err := labels.Parse(r.URL.Query().Get("labelSelector"))
	if err != nil {
		return nil, err
	}
	byField, err := fields.ParseSelector(r.URL.Query().Get("fieldSelector"))
	if err != nil {
		return nil, err
	}
	for _, requirement := range byField.Requirements() {
		if len(objects) > 0 && !fieldsOf(objects[0]).Has(requirement.Field) {
			return nil, fmt.Errorf("field label not supported: %s", requirement.Field)
		}
	}
	return slices.DeleteFunc(objects, func(object model.Object) bool {
		return !byLabel.Matches(labels.Set(object.GetLabels())) || !byField.Matches(fieldsOf(object))
	}), nil
}

func fieldsOf(object model.Object) fields.Set {
	set := fields.Set{"metadata.name": object.GetName(), "metadata.namespace": object.GetNamespace()}
	switch object := object.(type) {
	case *v1.Pod:
		set["spec.nodeName"], set["status.phase"] = object.Spec.NodeName, string(object.Status.Phase)
	case *v1.Event:
		about := object.InvolvedObject
		set["involvedObject.kind"], set["involvedObject.namespace"] = about.Kind, about.Namespace
		set["involvedObject.name"], set["involvedObject.uid"] = about.Name, string(about.UID)
		set["reason"], set["type"] = object.Reason, object.Type
	}
	return set
}
