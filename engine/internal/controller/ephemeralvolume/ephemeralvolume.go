// Package ephemeralvolume is the controller that makes the claims for a Pod's generic ephemeral volumes.
// It only creates claims; the garbage collector deletes them.
package ephemeralvolume

import (
	"fmt"
	"slices"

	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/component-helpers/storage/ephemeral"

	"github.com/kubestep/kubestep/engine/internal/api"
	"github.com/kubestep/kubestep/engine/internal/controller/ownership"
	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

const retryPeriod = model.Minute

var (
	// Actor is the ephemeral volume controller. Its keys are Pods'.
	Actor = sim.Actor{Name: model.EphemeralVolumes, Watch: watch, Act: act, Start: start}

	self   = model.Actor{Name: model.EphemeralVolumes}
	events = api.Recorder{Component: "ephemeral_volume"}
)

func watch(w *sim.World, change model.Change) {
	if before, after, ok := api.Pods.Changed(change); ok && before == nil {
		consider(w, after)
	}
	if _, after, ok := api.Claims.Changed(change); ok && after == nil {
		for _, pod := range api.PodsUsing(w, api.KeyOf(change.Ref)) {
			consider(w, pod)
		}
	}
}

func start(w *sim.World) {
	for _, pod := range api.Pods.All(w) {
		consider(w, pod)
	}
}

func consider(w *sim.World, pod *v1.Pod) {
	if slices.ContainsFunc(pod.Spec.Volumes, func(source v1.Volume) bool { return source.Ephemeral != nil }) {
		w.Wake(self, api.Key(pod))
	}
}

func act(w *sim.World, work sim.Work) {
	pod := api.Pods.Get(w, work.Key)
	if pod == nil || pod.DeletionTimestamp != nil {
		return
	}
	for i, source := range pod.Spec.Volumes {
		if source.Ephemeral == nil || source.Ephemeral.VolumeClaimTemplate == nil {
			continue
		}
		if err := ensure(w, pod, &pod.Spec.Volumes[i]); err != nil {
			weight := model.Major
			if work.Purpose != "" {
				weight = model.Minor
			}
			w.Tell(weight, model.RefOf(pod), "ephemeral.refused", "pod", pod.Name, "error", err.Error())
			events.Warn(w, pod, "FailedBinding", fmt.Sprintf("ephemeral volume %s: %v", source.Name, err))
			w.Arm(sim.Work{Actor: self, Key: work.Key, Purpose: "retry"}, w.Now()+retryPeriod)
			return
		}
	}
}

func ensure(w *sim.World, pod *v1.Pod, source *v1.Volume) error {
	name := api.ClaimName(pod, source)
	if claim := api.Claims.Get(w, api.JoinKey(pod.Namespace, name)); claim != nil {
		return ephemeral.VolumeIsForPod(pod, claim)
	}
	template := source.Ephemeral.VolumeClaimTemplate.DeepCopy()
	claim := &v1.PersistentVolumeClaim{Spec: template.Spec, ObjectMeta: metav1.ObjectMeta{
		Namespace: pod.Namespace, Name: name, Labels: template.Labels, Annotations: template.Annotations,
		OwnerReferences: []metav1.OwnerReference{ownership.Reference(pod)},
	}}
	if err := api.Claims.Create(w, claim); err != nil {
		return fmt.Errorf("create PVC %s: %w", name, err)
	}
	w.Tell(model.Major, model.RefOf(claim), "ephemeral.created", "pod", pod.Name, "name", name)
	return nil
}
