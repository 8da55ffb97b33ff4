package api

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/strategicpatch"

	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

// Applied is the result of applying one object.
type Applied struct {
	Ref model.Ref
	// Line is kubectl's report, such as "deployment.apps/web created".
	Line     string
	Warnings []model.Warning
}

// Apply creates or updates an object as kubectl apply does, by a three-way merge
// with the configuration that was last applied.
func Apply(w *sim.World, raw []byte) (Applied, error) {
	var manifest map[string]any
	if err := utiljson.Unmarshal(raw, &manifest); err != nil || manifest == nil {
		return Applied{}, apierrors.NewBadRequest("a manifest must be a mapping with apiVersion, kind and metadata")
	}
	version, _ := manifest["apiVersion"].(string)
	name, _ := manifest["kind"].(string)
	switch {
	case version == "":
		return Applied{}, apierrors.NewBadRequest("error validating data: apiVersion not set")
	case name == "":
		return Applied{}, apierrors.NewBadRequest("error validating data: kind not set")
	}
	for _, kind := range Kinds {
		if resource := kind.Resource(); resource.Kind == name && resource.GroupVersion().String() == version {
			return kind.apply(w, manifest)
		}
	}
	message := fmt.Sprintf("no matches for kind %q in version %q", name, version)
	if kind := KindNamed(name); kind != nil {
		message += fmt.Sprintf("; Kubernetes 1.34 serves %s in %q", kind.Resource().Kind, kind.Resource().GroupVersion())
	}
	return Applied{}, apierrors.NewBadRequest(message)
}

func (k *Of[S, T]) apply(w *sim.World, manifest map[string]any) (Applied, error) {
	// Decoding first gives type errors their real words, before anything reads the fields.
	if _, err := k.decode(mustJSON(manifest)); err != nil {
		return Applied{}, err
	}
	wanted := k.withLastApplied(manifest)
	object, err := k.decode(wanted)
	if err != nil {
		return Applied{}, err
	}
	verb := "created"
	if current, found := k.rows.Get(w, Key(object)); !found {
		if status := fieldOf(object, "Status"); status.IsValid() && !k.rules.bornWithStatus {
			status.SetZero()
		}
		object.SetManagedFields(nil)
		err = k.Create(w, object)
	} else {
		verb, err = k.merge(w, current, wanted)
		if merged, stays := k.rows.Get(w, Key(object)); stays {
			object = merged
		}
	}
	if err != nil {
		return Applied{}, err
	}
	ref := model.RefOf(object)
	return Applied{Ref: ref, Line: Report(k.resource, ref.Name, verb), Warnings: k.warnings(object)}, nil
}

// Report is kubectl's line for what was done to an object.
func Report(resource model.Resource, name, verb string) string {
	return strings.ToLower(resource.GroupKind().String()) + "/" + name + " " + verb
}

// withLastApplied settles the manifest's namespace and adds the annotation that the next apply compares with.
func (k *Of[S, T]) withLastApplied(manifest map[string]any) []byte {
	if manifest["metadata"] == nil {
		manifest["metadata"] = map[string]any{}
	}
	object := unstructured.Unstructured{Object: manifest}
	if !k.resource.Namespaced {
		object.SetNamespace("")
	} else if object.GetNamespace() == "" {
		object.SetNamespace(metav1.NamespaceDefault)
	}
	annotations := object.GetAnnotations()
	if annotations == nil {
		annotations = map[string]string{}
	}
	delete(annotations, v1.LastAppliedConfigAnnotation)
	object.SetAnnotations(annotations)
	annotations[v1.LastAppliedConfigAnnotation] = string(mustJSON(manifest)) + "\n"
	object.SetAnnotations(annotations)
	return mustJSON(manifest)
}

func (k *Of[S, T]) merge(w *sim.World, current T, wanted []byte) (verb string, err error) {
	schema, err := strategicpatch.NewPatchMetaFromStruct(current)
	if err != nil {
		return "", err
	}
	lastApplied := []byte(current.GetAnnotations()[v1.LastAppliedConfigAnnotation])
	patch, err := strategicpatch.CreateThreeWayMergePatch(lastApplied, wanted, mustJSON(current), schema, true)
	if err != nil {
		return "", apierrors.NewBadRequest(err.Error())
	}
	changed, err := k.Patch(w, Key(current), patch)
	if changed {
		return "configured", err
	}
	return "unchanged", err
}

// Patch applies a strategic merge patch from outside. The status is not changed by it.
func (k *Of[S, T]) Patch(w *sim.World, key string, patch []byte) (changed bool, err error) {
	old, found := k.rows.Get(w, key)
	if !found {
		return false, k.notFound(key)
	}
	patched, err := mergePatch(old, patch)
	if err != nil {
		return false, apierrors.NewBadRequest("the patch cannot be applied: " + err.Error())
	}
	object, err := k.decode(patched)
	if err != nil {
		return false, err
	}
	if err := k.prepareUpdate(w, object, old); err != nil {
		return false, err
	}
	if equality.Semantic.DeepEqual(object, old) {
		return false, nil
	}
	k.put(w, object)
	return true, nil
}

func mergePatch(object model.Object, patch []byte) (patched []byte, err error) {
	// The library panics on some malformed directives, such as a merge key that is a list.
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
	}()
	return strategicpatch.StrategicMergePatch(mustJSON(object), patch, object)
}

func (k *Of[S, T]) prepareUpdate(w *sim.World, object, old T) error {
	if version := object.GetResourceVersion(); version != "" && version != old.GetResourceVersion() {
		stale := errors.New("the object has been modified; please apply your changes to the latest version and try again")
		return apierrors.NewConflict(k.groupResource(), old.GetName(), stale)
	}
	object.GetObjectKind().SetGroupVersionKind(k.resource.GroupVersionKind)
	object.SetResourceVersion(old.GetResourceVersion())
	object.SetGeneration(old.GetGeneration())
	object.SetCreationTimestamp(old.GetCreationTimestamp())
	object.SetManagedFields(nil)
	if object.GetUID() == "" {
		object.SetUID(old.GetUID())
	}
	if old.GetDeletionTimestamp() != nil {
		object.SetDeletionTimestamp(old.GetDeletionTimestamp())
		object.SetDeletionGracePeriodSeconds(old.GetDeletionGracePeriodSeconds())
	}
	k.setDefaults(object)
	return k.admitUpdate(w, object, old)
}

func (k *Of[S, T]) warnings(object T) []model.Warning {
	ref := model.RefOf(object)
	if !k.resource.Simulated {
		return []model.Warning{{Object: ref}}
	}
	var warnings []model.Warning
	if k.rules.unsimulated != nil {
		for _, name := range k.rules.unsimulated(object) {
			warnings = append(warnings, model.Warning{Object: ref, Field: name})
		}
	}
	return warnings
}

// mustJSON encodes a value that came from JSON or from the store, which cannot fail.
func mustJSON(value any) []byte {
	encoded, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return encoded
}
