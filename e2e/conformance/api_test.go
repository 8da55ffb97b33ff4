package conformance

import (
	"maps"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	v1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kubestep/kubestep/e2e/conformance/internal/plane"
	"github.com/kubestep/kubestep/e2e/internal/toolrun"
)

// cacheDelay lets a change reach the caches that admission and the scheduler read.
const cacheDelay = 200 * time.Millisecond

func TestRealKubectlRuns(t *testing.T) {
	p, home := startBare(t, plane.Options{}), t.TempDir()
	furniture := p.everything(t)
	for _, recorded := range readCases[toolrun.Case](t, "../testdata/api.jsonl") {
		t.Run(recorded.Name, func(t *testing.T) {
			for _, want := range recorded.Steps {
				got, err := toolrun.Do(t.Context(), "kubectl", home, p.Kubeconfig, want.Stdin, want.Args...)
				require.NoError(t, err)
				assert.Equal(t, withSortedLimits(want.Masked()), withSortedLimits(got.Masked()))
				p.countQuotas(t)
			}
			for uid, o := range p.everything(t) {
				if furniture[uid] == nil {
					p.remove(t, o)
				}
			}
			time.Sleep(cacheDelay)
		})
	}
}

var brokenLimits = regexp.MustCompile(`m(ax|in)imum \w+ usage [^\]\n]*`)

// withSortedLimits undoes the chance order in which the real server lists what a LimitRange refuses.
func withSortedLimits(run toolrun.Run) toolrun.Run {
	run.Stderr = brokenLimits.ReplaceAllStringFunc(run.Stderr, func(list string) string {
		limits := strings.Split(strings.ReplaceAll(list, ", m", "\nm"), "\n")
		slices.Sort(limits)
		return strings.Join(limits, ", ")
	})
	return run
}

func TestRealAnswersToRequests(t *testing.T) {
	p := startBare(t, plane.Options{})
	// These were recorded beside a default class, as a lab has.
	_, err := p.Client.StorageV1().StorageClasses().Create(t.Context(), &storagev1.StorageClass{
		ObjectMeta:  metav1.ObjectMeta{Name: "standard", Annotations: map[string]string{"storageclass.kubernetes.io/is-default-class": "true"}},
		Provisioner: "disk.csi.kubestep", VolumeBindingMode: new(storagev1.VolumeBindingWaitForFirstConsumer),
	}, metav1.CreateOptions{})
	require.NoError(t, err)
	output, err := exec.CommandContext(t.Context(), "go", "test", "../../server/internal/kubeapi", "-count=1", "-run=RecordedAnswers", "-against", p.Kubeconfig).CombinedOutput()
	require.NoError(t, err, "%s", output)
}

// everything lists what a case can leave behind. The API server looks after the kinds that are left out.
func (p barePlane) everything(t *testing.T) map[types.UID]*object {
	found := map[types.UID]*object{}
	for _, kind := range slices.Sorted(maps.Keys(resources)) {
		if slices.Contains([]string{"ipaddress", "servicecidr", "flowschema", "prioritylevelconfiguration"}, kind) {
			continue
		}
		list, err := collectionOf(p.objects, kind, metav1.NamespaceDefault).List(t.Context(), metav1.ListOptions{})
		require.NoError(t, err, kind)
		for _, o := range list.Items {
			found[o.GetUID()] = &o
		}
	}
	return found
}

// countQuotas gives each new quota the status that its controller would find in an empty namespace.
func (p barePlane) countQuotas(t *testing.T) {
	quotas := p.Client.CoreV1().ResourceQuotas(metav1.NamespaceDefault)
	list, err := quotas.List(t.Context(), metav1.ListOptions{})
	require.NoError(t, err)
	for _, quota := range list.Items {
		if quota.Status.Hard != nil {
			continue
		}
		quota.Status = v1.ResourceQuotaStatus{Hard: quota.Spec.Hard, Used: v1.ResourceList{}}
		for name := range quota.Spec.Hard {
			quota.Status.Used[name] = resource.Quantity{}
		}
		_, err := quotas.UpdateStatus(t.Context(), &quota, metav1.UpdateOptions{})
		require.NoError(t, err)
		time.Sleep(cacheDelay)
	}
}
