package api

import (
	"fmt"

	v1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

// bind lets someone outside do the scheduler's job. Nothing checks that the node exists, or has room.
func bind(w *sim.World, call Call) (model.Outcome, error) {
	var binding v1.Binding
	pod, err := readAbout(w, call, core.WithKind("Binding"), &binding)
	if err != nil {
		return model.Outcome{}, err
	}
	var p problems
	if binding.Target.Kind != "" && binding.Target.Kind != "Node" {
		p.add(field.NotSupported(field.NewPath("target", "kind"), binding.Target.Kind, []string{"Node", "<empty>"}))
	}
	p.require(field.NewPath("target", "name"), binding.Target.Name != "")
	if len(p) > 0 {
		return model.Outcome{}, field.ErrorList(p).ToAggregate()
	}
	if err := whyNotBindable(pod); err != nil {
		return model.Outcome{}, apierrors.NewConflict(schema.GroupResource{Resource: "pods/binding"}, pod.Name, err)
	}
	Bind(w, pod, binding.Target.Name)
	return model.Outcome{Subject: model.RefOf(pod), Object: success(statusCreated, nil), Created: true}, nil
}

// Bind gives a Pod its node. Any nomination stays in its status.
func Bind(w *sim.World, pod *v1.Pod, node string) {
	Pods.Update(w, pod, func(next *v1.Pod) {
		next.Spec.NodeName = node
		next.Status.Conditions = WithPodCondition(w, pod, v1.PodCondition{Type: v1.PodScheduled, Status: v1.ConditionTrue})
		PodCondition(next.Status.Conditions, v1.PodScheduled).ObservedGeneration = 0
	})
}

func whyNotBindable(pod *v1.Pod) error {
	switch {
	case pod.DeletionTimestamp != nil:
		return fmt.Errorf("pod %s is being deleted, cannot be assigned to a host", pod.Name)
	case pod.Spec.NodeName != "":
		return fmt.Errorf("pod %s is already assigned to node %q", pod.Name, pod.Spec.NodeName)
	case len(pod.Spec.SchedulingGates) > 0:
		return fmt.Errorf("pod %s has non-empty .spec.schedulingGates", pod.Name)
	}
	return nil
}
