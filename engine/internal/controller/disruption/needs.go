package disruption

import (
	"cmp"
	"fmt"
	"math"

	appsv1 "k8s.io/api/apps/v1"
	v1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	"github.com/kubestep/kubestep/engine/internal/api"
	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

// needs is how many Pods a budget expects there to be, and how many of them must be healthy.
type needs struct {
	expected, healthy int32
	// unmanaged is set if Pods were left out for having no controller.
	unmanaged bool
}

func needsOf(w *sim.World, spec *policyv1.PodDisruptionBudgetSpec, pods []*v1.Pod) (needs, error) {
	limit := cmp.Or(spec.MaxUnavailable, spec.MinAvailable)
	switch {
	case limit == nil:
		return needs{}, nil
	case limit == spec.MinAvailable && limit.Type == intstr.Int:
		return needs{expected: int32(len(pods)), healthy: limit.IntVal}, nil
	}
	// Anything else is relative to how many Pods their controllers want.
	var n needs
	counted := map[model.Ref]bool{}
	for _, pod := range pods {
		if metav1.GetControllerOfNoCopy(pod) == nil {
			n.unmanaged = true
			continue
		}
		workload, err := workloadOf(w, pod)
		if err != nil {
			return needs{}, err
		}
		if ref := model.RefOf(workload); !counted[ref] {
			counted[ref] = true
			replicas, _ := replicasOf(workload)
			n.expected += min(replicas, math.MaxInt32-n.expected)
		}
	}
	scaled, err := intstr.GetScaledValueFromIntOrPercent(limit, int(n.expected), true)
	if n.healthy = int32(scaled); limit == spec.MaxUnavailable {
		n.healthy = max(n.expected-int32(scaled), 0)
	}
	return n, err
}

// workloadOf finds the object whose replicas a Pod counts towards.
func workloadOf(w *sim.World, pod *v1.Pod) (model.Object, error) {
	workload := controllerOf(w, pod)
	if workload == nil {
		return nil, fmt.Errorf("found no controllers for pod %q", pod.Name)
	}
	if _, scales := replicasOf(workload); !scales {
		resource := api.KindNamed(model.RefOf(workload).Kind).Resource()
		return nil, fmt.Errorf("%s does not implement the scale subresource", schema.GroupResource{Group: resource.Group, Resource: resource.Plural})
	}
	if deployment, owned := controllerOf(w, workload).(*appsv1.Deployment); owned {
		return deployment, nil
	}
	return workload, nil
}

func controllerOf(w *sim.World, object model.Object) model.Object {
	if named := metav1.GetControllerOfNoCopy(object); named != nil {
		if owner, found := api.Find(w, model.Ref{Kind: named.Kind, Namespace: object.GetNamespace(), Name: named.Name}); found && owner.GetUID() == named.UID {
			return owner
		}
	}
	return nil
}

func replicasOf(object model.Object) (replicas int32, scales bool) {
	switch object := object.(type) {
	case *appsv1.Deployment:
		return *object.Spec.Replicas, true
	case *appsv1.ReplicaSet:
		return *object.Spec.Replicas, true
	case *appsv1.StatefulSet:
		return ptr.Deref(object.Spec.Replicas, 1), true
	case *v1.ReplicationController:
		return ptr.Deref(object.Spec.Replicas, 1), true
	}
	return 0, false
}
