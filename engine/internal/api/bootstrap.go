package api

import (
	"errors"
	"maps"

	v1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/kubectl/pkg/util/storage"

	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

// Bootstrap creates what every cluster has.
func Bootstrap(w *sim.World) error {
	for _, name := range []string{metav1.NamespaceDefault, v1.NamespaceNodeLease, metav1.NamespacePublic, metav1.NamespaceSystem} {
		if err := Namespaces.Create(w, &v1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}}); err != nil {
			return err
		}
		if _, err := Furnish(w, name); err != nil {
			return err
		}
	}
	return errors.Join(
		createSystemPriorityClasses(w),
		Services.Create(w, &v1.Service{
			ObjectMeta: metav1.ObjectMeta{
				Namespace: metav1.NamespaceDefault, Name: "kubernetes", Labels: map[string]string{"component": "apiserver", "provider": "kubernetes"},
			},
			Spec: v1.ServiceSpec{
				ClusterIP: serviceAddress(hostNumbers.first),
				Ports:     []v1.ServicePort{{Name: "https", Port: 443, TargetPort: intstr.FromInt32(6443)}},
			},
		}),
		StorageClasses.Create(w, &storagev1.StorageClass{
			ObjectMeta:        metav1.ObjectMeta{Name: "standard", Annotations: map[string]string{storage.IsDefaultStorageClassAnnotation: "true"}},
			Provisioner:       DiskDriver,
			VolumeBindingMode: new(storagev1.VolumeBindingWaitForFirstConsumer),
		}),
	)
}

const (
	rootCAName    = "kube-root-ca.crt"
	rootCAPurpose = "Contains a CA bundle that can be used to verify the kube-apiserver when using internal endpoints such as " +
		"the internal service IP or kubernetes.default.svc. No other usage is guaranteed across distributions of Kubernetes clusters."
)

// rootCA is a well-formed certificate that vouches for nothing: its key was thrown away.
const rootCA = `-----BEGIN CERTIFICATE-----
MIIBQDCB86ADAgECAhRIfval5smkq//J7Xzpxfs1V3NiMTAFBgMrZXAwFTETMBEG
A1UEAwwKa3ViZXJuZXRlczAgFw0yNjEyMjUwOTUyMTFaGA8yMTI2MTIwMTA5NTIx
MVowFTETMBEGA1UEAwwKa3ViZXJuZXRlczAqMAUGAytlcAMhAIZWmSiQatDMK/JY
5QTUKBIIAF5iSsafXZMMlWPGgpDlo1MwUTAdBgNVHQ4EFgQUciT7yYMUqBwOMOoY
Ua+3TsZiyZQwHwYDVR0jBBgwFoAUciT7yYMUqBwOMOoYUa+3TsZiyZQwDwYDVR0T
AQH/BAUwAwEB/zAFBgMrZXADQQAzG3dF4DnkU4uNN/8iFNFV3VY6CF5t5sPfFVJc
BRZ3IIqP/pBeUH6mf4xTf8Mq1jWDyR43MP1zSPCYzxBbA7oN
-----END CERTIFICATE-----
`

// IsFurniture reports whether an object is one of those that every namespace has.
func IsFurniture(ref model.Ref) bool {
	return ref.Kind == "ServiceAccount" && ref.Name == defaultAccountName || ref.Kind == "ConfigMap" && ref.Name == rootCAName
}

// Furnish gives a namespace its default ServiceAccount and the cluster's CA certificate, and reports whether either was amiss.
func Furnish(w *sim.World, namespace string) (wrote bool, err error) {
	before := Version(w)
	if serviceAccounts.Get(w, JoinKey(namespace, defaultAccountName)) == nil {
		err = serviceAccounts.Create(w, &v1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: defaultAccountName}})
	}
	data := map[string]string{"ca.crt": rootCA}
	if published := ConfigMaps.Get(w, JoinKey(namespace, rootCAName)); published == nil {
		err = errors.Join(err, ConfigMaps.Create(w, &v1.ConfigMap{Data: data, ObjectMeta: metav1.ObjectMeta{
			Namespace: namespace, Name: rootCAName, Annotations: map[string]string{"kubernetes.io/description": rootCAPurpose},
		}}))
	} else if !maps.Equal(published.Data, data) {
		ConfigMaps.Update(w, published, func(next *v1.ConfigMap) { next.Data = data })
	}
	return Version(w) != before, err
}
