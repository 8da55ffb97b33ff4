package api

import (
	"encoding/json"
	"fmt"
	"strings"

	v1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/strategicpatch"

	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

// Apply creates or updates an object as kubectl apply does, by a three-way merge
// with the configuration that was last applied.
func Apply(w *sim.World, raw []byte, replayed bool) (model.Outcome, error) {
	var manifest unstructured.Unstructured
	if err := utiljson.Unmarshal(raw, &manifest.Object); err != nil || manifest.Object == nil {
		return model.Outcome{}, apierrors.NewBadRequest("a manifest must be a mapping with apiVersion, kind and metadata")
	}
	resource, err := resourceOf(manifest.GetAPIVersion(), manifest.GetKind())
	if err != nil {
		return model.Outcome{}, apierrors.NewBadRequest(err.Error())
	}
	call := Call{Replayed: replayed, Request: model.Request{
		Verb: "create", Address: AddressOf(resource, model.Ref{}), Body: raw, FieldValidation: metav1.FieldValidationStrict,
	}}
	selected, _ := Select(call.Address) // the resource is served
	// Decoding first gives type errors their real words, before anything reads the fields.
	if _, err := readBody(call, resource.GroupVersionKind, selected.Empty()); err != nil {
		return model.Outcome{}, err
	}
	if prefix := manifest.GetGenerateName(); prefix != "" && manifest.GetName() == "" {
		return model.Outcome{}, apierrors.NewBadRequest(fmt.Sprintf("from %s: cannot use generate name with apply", prefix))
	}
	recordLastApplied(&manifest, resource)
	call.Namespace = manifest.GetNamespace()
	verb, before := "created", Version(w)
	if current, found := Find(w, model.Ref{Kind: selected.Kind(), Namespace: call.Namespace, Name: manifest.GetName()}); found {
		verb, call.Verb, call.PatchType, call.Name = "configured", "patch", "strategic", manifest.GetName()
		if len(current.GetManagedFields()) > 0 {
			call.FieldManager = "kubectl-client-side-apply"
		}
		if call.Body, err = threeWayPatch(selected.Show(current), mustJSON(manifest.Object)); err != nil {
			return model.Outcome{}, apierrors.NewBadRequest(err.Error())
		}
	} else {
		manifest.SetResourceVersion("")
		call.Body = mustJSON(manifest.Object)
	}
	outcome, err := Serve(w, call)
	if Version(w) == before {
		verb = "unchanged"
	}
	outcome.Lines = []string{Report(resource, manifest.GetName(), verb)}
	return outcome, err
}

func resourceOf(version, name string) (model.Resource, error) {
	switch {
	case version == "":
		return model.Resource{}, fmt.Errorf("error validating data: %s not set", "apiVersion")
	case name == "":
		return model.Resource{}, fmt.Errorf("error validating data: %s not set", "kind")
	}
	kind := KindNamed(name)
	if kind == nil {
		hint := ""
		if strings.Contains(version, ".") && !strings.Contains(version, "k8s.io/") {
			hint = "; custom resources are not simulated"
		}
		return model.Resource{}, fmt.Errorf("no matches for kind %q in version %q%s", name, version, hint)
	}
	for _, resource := range kind.Served() {
		if resource.Kind == name && resource.GroupVersion().String() == version {
			return resource, nil
		}
	}
	return model.Resource{}, fmt.Errorf("no matches for kind %q in version %q; Kubernetes 1.34 serves %s in %q",
		name, version, kind.Resource().Kind, kind.Resource().GroupVersion())
}

// AddressOf is where the API serves an object.
func AddressOf(resource model.Resource, ref model.Ref) model.Address {
	return model.Address{APIVersion: resource.GroupVersion().String(), Resource: resource.Plural, Namespace: ref.Namespace, Name: ref.Name}
}

// Report is kubectl's line for what was done to an object.
func Report(resource model.Resource, name, verb string) string {
	return strings.ToLower(resource.GroupKind().String()) + "/" + name + " " + verb
}

// recordLastApplied settles the manifest's namespace and adds the annotation that the next apply compares with.
func recordLastApplied(manifest *unstructured.Unstructured, resource model.Resource) {
	if manifest.Object["metadata"] == nil {
		manifest.Object["metadata"] = map[string]any{}
	}
	if !resource.Namespaced {
		manifest.SetNamespace("")
	} else if manifest.GetNamespace() == "" {
		manifest.SetNamespace(metav1.NamespaceDefault)
	}
	annotations := manifest.GetAnnotations()
	if annotations == nil {
		annotations = map[string]string{}
	}
	delete(annotations, v1.LastAppliedConfigAnnotation)
	manifest.SetAnnotations(annotations)
	annotations[v1.LastAppliedConfigAnnotation] = string(mustJSON(manifest.Object)) + "\n"
	manifest.SetAnnotations(annotations)
}

func threeWayPatch(current model.Object, wanted []byte) (patch []byte, err error) {
	// The last configuration is a user's annotation, and the library panics on some that are malformed.
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the annotation %s cannot be merged: %v", v1.LastAppliedConfigAnnotation, cause)
		}
	}()
	schema, err := strategicpatch.NewPatchMetaFromStruct(current)
	if err != nil {
		return nil, err
	}
	lastApplied := []byte(current.GetAnnotations()[v1.LastAppliedConfigAnnotation])
	return strategicpatch.CreateThreeWayMergePatch(lastApplied, wanted, mustJSON(current), schema, true)
}

// mustJSON encodes a value that came from JSON or from the store, which cannot fail.
func mustJSON(value any) []byte {
	encoded, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return encoded
}
