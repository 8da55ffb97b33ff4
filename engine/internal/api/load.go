package api

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"

	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

// loadable are the kinds that scheduling reads, each after those that its admission does.
var loadable = []string{
	"Namespace", "PriorityClass", "RuntimeClass", "Node", "Service", "ReplicaSet", "StatefulSet", "ReplicationController", "Pod", "PodDisruptionBudget",
	"StorageClass", "PersistentVolume", "PersistentVolumeClaim",
}

type loader interface {
	load(w *sim.World, raw []byte) error
}

// Load stores objects as they are, with their status, as if they had been there all along. It skips unknown fields
// and the kinds that scheduling does not read. Its errors are model.ObjectErrors.
func Load(w *sim.World, objects []json.RawMessage) error {
	var refusals []error
	byKind := map[string][]int{}
	for i, raw := range objects {
		var header metav1.TypeMeta
		if err := utiljson.Unmarshal(raw, &header); err != nil || header.Kind == "" || header.APIVersion == "" {
			refusals = append(refusals, &model.ObjectError{Index: i, Err: errors.New("an object must be a mapping with apiVersion and kind")})
		} else if kind := KindNamed(header.Kind); kind != nil && kind.Resource().Group == header.GroupVersionKind().Group {
			byKind[kind.Resource().Kind] = append(byKind[kind.Resource().Kind], i)
		}
	}
	for _, name := range loadable {
		for _, i := range byKind[name] {
			if err := KindNamed(name).(loader).load(w, objects[i]); err != nil {
				refusals = append(refusals, &model.ObjectError{Index: i, Err: err})
			}
		}
	}
	return errors.Join(refusals...)
}

func (k *Of[T]) load(w *sim.World, raw []byte) error {
	object := k.empty()
	if _, err := decode(raw, object, metav1.FieldValidationIgnore); err != nil {
		return fmt.Errorf("this cannot be read as a %s: %w", k.resource.Kind, err)
	}
	if object.GetName() == "" {
		return fmt.Errorf("a %s needs metadata.name", k.resource.Kind)
	}
	object.GetObjectKind().SetGroupVersionKind(k.resource.GroupVersionKind)
	namespace := ""
	if k.resource.Namespaced {
		namespace = cmp.Or(object.GetNamespace(), metav1.NamespaceDefault)
	}
	if object.SetNamespace(namespace); namespace != "" && Namespaces.Get(w, namespace) == nil {
		home := &v1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: namespace}}
		Namespaces.identify(w, home)
		Namespaces.setDefaults(home)
		Namespaces.put(w, home)
	}
	// An object with a UID has been through a server's admission already.
	admitted := object.GetUID() != ""
	object.SetUID(cmp.Or(object.GetUID(), types.UID(w.UUID("uid", k.resource.Kind, Key(object)))))
	// What is being deleted is still there, and the store would remove an object that has no time left.
	if object.SetDeletionGracePeriodSeconds(nil); object.GetDeletionTimestamp() != nil {
		object.SetDeletionGracePeriodSeconds(new(int64(1)))
	}
	k.setDefaults(object)
	if pod, isPod := any(object).(*v1.Pod); isPod {
		if err := completePod(w, pod, admitted); err != nil {
			return fmt.Errorf("%s: %w", model.RefOf(object), err)
		}
	}
	k.put(w, object)
	return nil
}

// placementField matches the paths of the fields that scheduling reads.
var placementField = regexp.MustCompile(`^spec\.(affinity|topologySpreadConstraints|tolerations|nodeSelector)|\.resources\.(requests|limits)\[`)

// completePod does what admission would have done to a Pod's placement. A class need not be there if the Pod has its values.
func completePod(w *sim.World, pod *v1.Pod, admitted bool) error {
	spec := &pod.Spec
	if len(spec.Containers) == 0 {
		return field.Required(field.NewPath("spec", "containers"), "")
	}
	if spec.Priority == nil {
		policy := spec.PreemptionPolicy
		spec.PreemptionPolicy = nil
		if err := resolvePriority(w, spec); err != nil {
			return fmt.Errorf("%w; add it to the file, or give spec.priority", err)
		}
		spec.PreemptionPolicy = cmp.Or(policy, spec.PreemptionPolicy)
	}
	if admitted {
		return nil
	}
	tolerateLostNodes(spec)
	if name := spec.RuntimeClassName; name != nil && (spec.Overhead == nil || RuntimeClasses.Get(w, *name) != nil) {
		if err := applyRuntimeClass(w, spec); err != nil {
			return err
		}
	}
	status := pod.Status
	if err := preparePod(w, pod, nil); err != nil {
		return err
	}
	pod.Status = status
	problems := slices.DeleteFunc(Pods.rules.validate(pod), func(problem *field.Error) bool { return !placementField.MatchString(problem.Field) })
	if len(problems) > 0 {
		return problems.ToAggregate()
	}
	return nil
}
