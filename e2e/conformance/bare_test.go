package conformance

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	v1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"

	"github.com/kubestep/kubestep/e2e/conformance/internal/plane"
)

// barePlane has no controller manager, like the planes that the API's and the scheduler's cases were recorded from.
type barePlane struct {
	*plane.Plane
	objects dynamic.Interface
}

func startBare(t *testing.T, options plane.Options) barePlane {
	needReal(t)
	started, err := plane.Start(t.Context(), t.TempDir(), options)
	require.NoError(t, err)
	t.Cleanup(started.Stop)
	for _, namespace := range []string{metav1.NamespaceDefault, metav1.NamespaceSystem} {
		account := &v1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Name: "default"}}
		_, err := started.Client.CoreV1().ServiceAccounts(namespace).Create(t.Context(), account, metav1.CreateOptions{})
		require.NoError(t, err)
	}
	return barePlane{started, dynamic.NewForConfigOrDie(started.Config)}
}

func (p barePlane) collectionOf(o *object) dynamic.ResourceInterface {
	return collectionOf(p.objects, strings.ToLower(o.GetKind()), o.GetNamespace())
}

// remove does at once what the missing controllers and kubelets would do to a deleted object.
func (p barePlane) remove(t *testing.T, o *object) {
	ctx, name := t.Context(), o.GetName()
	err := p.collectionOf(o).Delete(ctx, name, metav1.DeleteOptions{GracePeriodSeconds: new(int64), PropagationPolicy: new(metav1.DeletePropagationBackground)})
	if err == nil && len(o.GetFinalizers()) > 0 {
		_, err = p.collectionOf(o).Patch(ctx, name, types.MergePatchType, []byte(`{"metadata": {"finalizers": null}}`), metav1.PatchOptions{})
	}
	if err == nil && o.GetKind() == "Namespace" {
		var namespace *v1.Namespace
		if namespace, err = p.Client.CoreV1().Namespaces().Get(ctx, name, metav1.GetOptions{}); err == nil {
			namespace.Spec.Finalizers = nil
			_, err = p.Client.CoreV1().Namespaces().Finalize(ctx, namespace, metav1.UpdateOptions{})
		}
	}
	if !apierrors.IsNotFound(err) {
		require.NoError(t, err)
	}
}

// readCases reads a file with a case on each line.
func readCases[T any](t *testing.T, file string) (cases []T) {
	data, err := os.ReadFile(file)
	require.NoError(t, err)
	var text io.Reader = bytes.NewReader(data)
	if strings.HasSuffix(file, ".gz") {
		text, err = gzip.NewReader(text)
		require.NoError(t, err)
	}
	for decoder := json.NewDecoder(text); decoder.More(); {
		var c T
		require.NoError(t, decoder.Decode(&c))
		cases = append(cases, c)
	}
	require.NotEmpty(t, cases)
	return cases
}
