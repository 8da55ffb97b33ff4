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

	"github.com/kubestep/kubestep/engine/internal/api"
	"github.com/kubestep/kubestep/engine/internal/controller/workload"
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
		scaled, err := workloadOf(w, pod)
		if err != nil {
			return needs{}, err
		}
		if ref := model.RefOf(scaled); !counted[ref] {
			counted[ref] = true
			replicas, _ := workload.Replicas(scaled)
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
	scaled := controllerOf(w, pod)
	if scaled == nil {
		return nil, fmt.Errorf("found no controllers for pod %q", pod.Name)
	}
	if _, scales := workload.Replicas(scaled); !scales {
		resource := api.KindNamed(model.RefOf(scaled).Kind).Resource()
		return nil, fmt.Errorf("%s does not implement the scale subresource", schema.GroupResource{Group: resource.Group, Resource: resource.Plural})
	}
	if deployment, owned := controllerOf(w, scaled).(*appsv1.Deployment); owned {
		return deployment, nil
	}
	return scaled, nil
}

func controllerOf(w *sim.World, object model.Object) model.Object {
	if named := metav1.GetControllerOfNoCopy(object); named != nil {
		if owner, found := api.Find(w, model.Ref{Kind: named.Kind, Namespace: object.GetNamespace(), Name: named.Name}); found && owner.GetUID() == named.UID {
			return owner
		}
	}
	return nil
}
