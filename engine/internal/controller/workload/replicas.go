package workload

import (
	appsv1 "k8s.io/api/apps/v1"
	v1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/kubestep/kubestep/engine/model"
)

// Replicas is how many Pods an object asks for, if it is of a kind that scales.
func Replicas(object model.Object) (replicas int32, scales bool) {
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
