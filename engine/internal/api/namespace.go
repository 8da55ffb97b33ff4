package api

import (
	v1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubestep/kubestep/engine/internal/sim"
)

var namespaces = define(core, "namespaces", clusterScoped, rules[*v1.Namespace]{
	validName: apivalidation.ValidateNamespaceName,
	defaults: func(namespace *v1.Namespace) {
		if len(apivalidation.ValidateNamespaceName(namespace.Name, false)) == 0 {
			metav1.SetMetaDataLabel(&namespace.ObjectMeta, v1.LabelMetadataName, namespace.Name)
		}
	},
	prepare: func(_ *sim.World, namespace, old *v1.Namespace) error {
		if old != nil {
			namespace.Spec = old.Spec
			return nil
		}
		namespace.Spec.Finalizers = []v1.FinalizerName{v1.FinalizerKubernetes}
		namespace.Status = v1.NamespaceStatus{Phase: v1.NamespaceActive}
		return nil
	},
}, "ns")

// Bootstrap creates what every cluster has: the built-in namespaces and PriorityClasses, and a default StorageClass.
func Bootstrap(w *sim.World) error {
	for _, name := range []string{metav1.NamespaceDefault, v1.NamespaceNodeLease, metav1.NamespacePublic, metav1.NamespaceSystem} {
		if err := namespaces.Create(w, &v1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}}); err != nil {
			return err
		}
	}
	if err := createSystemPriorityClasses(w); err != nil {
		return err
	}
	return storageClasses.Create(w, &storagev1.StorageClass{
		ObjectMeta: metav1.ObjectMeta{
			Name:        "standard",
			Annotations: map[string]string{"storageclass.kubernetes.io/is-default-class": "true"},
		},
		Provisioner:       "kubestep/disk",
		ReclaimPolicy:     new(v1.PersistentVolumeReclaimDelete),
		VolumeBindingMode: new(storagev1.VolumeBindingWaitForFirstConsumer),
	})
}
