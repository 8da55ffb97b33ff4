package autoscaler

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubestep/kubestep/engine/internal/api"
	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

// recording is what a real controller manager did in its first four passes over an autoscaler. No other controller ran,
// so the Pods stayed as they were given, and a stand-in for metrics-server served their usage.
type recording struct {
	Name     string
	Replicas int32
	Spec     autoscalingv2.HorizontalPodAutoscalerSpec
	Pods     []recordedPod
	// Twin adds a second autoscaler with the same spec.
	Twin bool
	// Want ends with the pass after which nothing changed.
	Want []struct {
		Replicas int32
		Status   autoscalingv2.HorizontalPodAutoscalerStatus
	}
	Events []string
}

type recordedPod struct {
	v1.PodSpec
	Usage             map[string]v1.ResourceList
	Phase             v1.PodPhase
	Unready, Deleting bool
	// Started and Changed are the seconds since its start and since its readiness changed, when the autoscaler is made.
	Started, Changed model.Time
}

var (
	webLabels      = map[string]string{"app": "web"}
	usualContainer = must[[]v1.Container](`[{"name": "app", "image": "x", "resources": {"requests": {"cpu": "200m", "memory": "100Mi"}}}]`)
)

func must[V any](text string) (value V) {
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		panic(err)
	}
	return value
}

func create(t *testing.T, w *sim.World, object any) {
	encoded, err := json.Marshal(object)
	require.NoError(t, err)
	_, err = api.Apply(w, encoded, false)
	require.NoError(t, err)
}

func (r recording) build(t *testing.T, w *sim.World) {
	named := func(name string) metav1.ObjectMeta {
		return metav1.ObjectMeta{Name: name, Namespace: r.Name, Labels: webLabels}
	}
	create(t, w, v1.Namespace{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Namespace"}, ObjectMeta: metav1.ObjectMeta{Name: r.Name}})
	create(t, w, appsv1.Deployment{TypeMeta: metav1.TypeMeta{APIVersion: "apps/v1", Kind: "Deployment"}, ObjectMeta: named("web"), Spec: appsv1.DeploymentSpec{
		Replicas: &r.Replicas, Selector: &metav1.LabelSelector{MatchLabels: webLabels},
		Template: v1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: webLabels}, Spec: v1.PodSpec{Containers: usualContainer}},
	}})
	for i, given := range r.Pods {
		pod := v1.Pod{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Pod"}, ObjectMeta: named(fmt.Sprint("web-", i)), Spec: given.PodSpec}
		if pod.Spec.NodeName = "n"; pod.Spec.Containers == nil {
			pod.Spec.Containers = usualContainer
		}
		create(t, w, pod)
		api.Pods.Update(w, api.Pods.Get(w, api.Key(&pod)), func(next *v1.Pod) { next.Status = given.status() })
		if given.Deleting {
			require.NoError(t, api.Pods.Delete(w, api.Key(&pod), api.Deletion{}))
		}
	}
	hpa := autoscaler{TypeMeta: metav1.TypeMeta{APIVersion: "autoscaling/v2", Kind: "HorizontalPodAutoscaler"}, ObjectMeta: named("web"), Spec: r.Spec}
	if create(t, w, hpa); r.Twin {
		hpa.Name = "twin"
		create(t, w, hpa)
	}
}

func (p recordedPod) status() v1.PodStatus {
	ready := v1.PodCondition{Type: v1.PodReady, Status: v1.ConditionTrue, LastTransitionTime: api.Stamp(-cmp.Or(p.Changed, 990) * model.Second)}
	if p.Unready || p.Phase != "" {
		ready.Status = v1.ConditionFalse
	}
	return v1.PodStatus{Phase: cmp.Or(p.Phase, v1.PodRunning), StartTime: new(api.Stamp(-cmp.Or(p.Started, 1000) * model.Second)), Conditions: []v1.PodCondition{ready}}
}

func (r recording) publish(w *sim.World) {
	var readings api.NodeReadings
	for i, pod := range r.Pods {
		reading := api.PodReading{Pod: model.Ref{Namespace: r.Name, Name: fmt.Sprint("web-", i)}, Reading: model.Reading{At: w.Now(), Window: 15 * model.Second}}
		for _, name := range slices.Sorted(maps.Keys(pod.Usage)) {
			usage := pod.Usage[name]
			reading.Containers = append(reading.Containers, model.ContainerUsage{
				Name: name, Usage: model.Usage{NanoCPU: usage.Cpu().MilliValue() * 1e6, Memory: usage.Memory().Value()},
			})
		}
		if pod.Usage != nil {
			readings.Pods = append(readings.Pods, reading)
		}
	}
	api.Readings.Set(w, "n", readings)
	api.SetMetricsReady(w, true)
}

// timeless is a status as JSON, without what the clock decides.
func timeless(t *testing.T, status *autoscalingv2.HorizontalPodAutoscalerStatus) string {
	status = status.DeepCopy()
	if status.LastScaleTime != nil {
		*status.LastScaleTime = api.Stamp(0)
	}
	for i := range status.Conditions {
		status.Conditions[i].LastTransitionTime = metav1.Time{}
	}
	encoded, err := json.Marshal(status)
	require.NoError(t, err)
	return string(encoded)
}

func TestPassesAreAsRecorded(t *testing.T) {
	text, err := os.ReadFile("testdata/recorded.jsonl")
	require.NoError(t, err)
	for line := range strings.Lines(string(text)) {
		r := must[recording](line)
		t.Run(r.Name, func(t *testing.T) {
			w := sim.NewWorld(1, model.Limits{Objects: 100, Events: 100})
			require.NoError(t, w.Prepare(func(step *model.Step) error {
				require.NoError(t, api.Bootstrap(w))
				r.build(t, w)
				for _, change := range step.Changes {
					watch(w, change)
				}
				return nil
			}))
			for pass := range 4 {
				for task := w.Next(); task.Due <= model.Time(pass+1)*Period; task = w.Next() {
					if w.Begin(task); task.Actor == self {
						r.publish(w)
						act(w, task.Work)
					}
					w.End()
				}
				want := r.Want[min(pass, len(r.Want)-1)]
				assert.Equal(t, want.Replicas, *api.Deployments.Get(w, r.Name+"/web").Spec.Replicas, "pass %d", pass+1)
				assert.JSONEq(t, timeless(t, &want.Status), timeless(t, &api.Autoscalers.Get(w, r.Name+"/web").Status), "pass %d", pass+1)
			}
			var told []string
			for _, event := range api.Events.List(w, r.Name) {
				if event.InvolvedObject.Name == "web" {
					told = append(told, event.Type+" "+event.Reason+": "+event.Message)
				}
			}
			assert.ElementsMatch(t, r.Events, told)
		})
	}
}
