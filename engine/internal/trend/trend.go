// Package trend keeps the past of the workloads, for charts. It only looks on: no decision reads it.
package trend

import (
	"cmp"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubestep/kubestep/engine/internal/api"
	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

const mostSubjects = 40

// The series of a subject.
const (
	wanted    = " wanted"
	ready     = " ready"
	cpu       = " cpu"
	requested = " requested"
	target    = " target"
)

type subject struct {
	ref     model.Ref
	arrival uint64
}

var subjects = sim.NewTable[subject]()

// Subjects lists the workloads that have a trend, in the order that they came. Some may be gone.
func Subjects(w *sim.World) []model.Ref {
	var refs []model.Ref
	for _, s := range byArrival(w) {
		refs = append(refs, s.ref)
	}
	return refs
}

func byArrival(w *sim.World) []subject {
	return slices.SortedFunc(slices.Values(subjects.Values(w, "")), func(a, b subject) int { return cmp.Compare(a.arrival, b.arrival) })
}

// Of is the trend of a workload, or for the zero Ref that of all Pods.
func Of(w *sim.World, ref model.Ref) model.Trend {
	of := func(series string) []model.Point { return pointsOf(w, ref.String()+series) }
	return model.Trend{Wanted: of(wanted), Ready: of(ready), CPU: of(cpu), Requested: of(requested), Target: of(target)}
}

// Watch notes how many Pods each workload wants, and how many its status calls ready.
func Watch(w *sim.World, change model.Change) {
	wants, has, isWorkload := counts(cmp.Or(change.After, change.Before))
	if !isWorkload || !admit(w, change) {
		return
	}
	if change.After == nil {
		wants, has = model.NoValue, model.NoValue
	}
	note(w, change.Ref.String()+wanted, int64(wants))
	note(w, change.Ref.String()+ready, int64(has))
}

func counts(object model.Object) (wants, has int32, isWorkload bool) {
	switch object := object.(type) {
	case *appsv1.Deployment:
		return *object.Spec.Replicas, object.Status.ReadyReplicas, true
	case *appsv1.StatefulSet:
		return *object.Spec.Replicas, object.Status.ReadyReplicas, true
	case *appsv1.DaemonSet:
		return object.Status.DesiredNumberScheduled, object.Status.NumberReady, true
	case *appsv1.ReplicaSet:
		return *object.Spec.Replicas, object.Status.ReadyReplicas, true
	}
	return 0, 0, false
}

// admit reports whether what was written is a subject. When there are too many, the oldest that is gone makes room.
func admit(w *sim.World, change model.Change) bool {
	if subjects.Has(w, change.Ref.String()) {
		return true
	}
	if change.After == nil || metav1.GetControllerOfNoCopy(change.After) != nil {
		return false
	}
	if subjects.Len(w) == mostSubjects && (change.Before != nil || !makeRoom(w)) {
		return false
	}
	subjects.Set(w, change.Ref.String(), subject{change.Ref, change.Version})
	return true
}

func makeRoom(w *sim.World) bool {
	for _, s := range byArrival(w) {
		if _, exists := api.Find(w, s.ref); !exists {
			for _, series := range []string{wanted, ready, cpu, requested, target} {
				drop(w, s.ref.String()+series)
			}
			return subjects.Delete(w, s.ref.String())
		}
	}
	return false
}
