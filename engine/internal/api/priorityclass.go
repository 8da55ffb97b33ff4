package api

import (
	"errors"
	"fmt"
	"strings"

	v1 "k8s.io/api/core/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/kubestep/kubestep/engine/internal/sim"
)

const highestUserPriority = 1_000_000_000

// priorityClassRows is declared apart because the kind's own rules read it.
var priorityClassRows = sim.NewTable[*schedulingv1.PriorityClass]()

// PriorityClasses give Pods their priority.
var PriorityClasses = func() *Of[*schedulingv1.PriorityClass] {
	kind := define(schedulingv1.SchemeGroupVersion, "priorityclasses", clusterScoped, priorityClassRules, "pc")
	kind.rows = priorityClassRows
	return kind
}()

var priorityClassRules = rules[*schedulingv1.PriorityClass]{
	defaults: func(class *schedulingv1.PriorityClass) {
		setDefault(&class.PreemptionPolicy, new(v1.PreemptLowerPriority))
	},
	prepare: func(_ *sim.World, class, old *schedulingv1.PriorityClass) error {
		if old == nil {
			class.Generation = 1
		}
		return nil
	},
	validate: validatePriorityClass,
	validateUpdate: func(class, old *schedulingv1.PriorityClass) field.ErrorList {
		var p problems
		if class.Value != old.Value {
			p.add(field.Forbidden(field.NewPath("value"), "may not be changed in an update."))
		}
		if *class.PreemptionPolicy != *old.PreemptionPolicy {
			p.add(field.Invalid(field.NewPath("preemptionPolicy"), class.PreemptionPolicy, "field is immutable"))
		}
		return field.ErrorList(p)
	},
	approve: func(w *sim.World, class, old *schedulingv1.PriorityClass) error {
		if other := defaultPriorityClass(w); class.GlobalDefault && other != nil && (old == nil || other.Name != class.Name) {
			return fmt.Errorf("PriorityClass %s is already marked as default. Only one default can exist", other.Name)
		}
		return nil
	},
	deleting: func(_ *sim.World, class *schedulingv1.PriorityClass) error {
		if systemPriorityClass(class.Name) != nil {
			return errors.New("this is a system priority class and cannot be deleted")
		}
		return nil
	},
	columns: []column[*schedulingv1.PriorityClass]{
		nameColumn[*schedulingv1.PriorityClass](),
		shown("Value", func(class *schedulingv1.PriorityClass) any { return class.Value }),
		shown("Global-Default", func(class *schedulingv1.PriorityClass) any { return class.GlobalDefault }),
		ageColumn[*schedulingv1.PriorityClass](),
		shown("PreemptionPolicy", func(class *schedulingv1.PriorityClass) any { return string(*class.PreemptionPolicy) }),
	},
}

var systemPriorityClasses = []*schedulingv1.PriorityClass{{
	ObjectMeta: metav1.ObjectMeta{Name: "system-node-critical"}, Value: 2*highestUserPriority + 1000,
	Description: "Used for system critical pods that must not be moved from their current node.",
}, {
	ObjectMeta: metav1.ObjectMeta{Name: "system-cluster-critical"}, Value: 2 * highestUserPriority,
	Description: "Used for system critical pods that must run in the cluster, but can be moved to another node if necessary.",
}}

func createSystemPriorityClasses(w *sim.World) error {
	for _, class := range systemPriorityClasses {
		if err := PriorityClasses.Create(w, class.DeepCopy()); err != nil {
			return err
		}
	}
	return nil
}

func systemPriorityClass(name string) *schedulingv1.PriorityClass {
	for _, class := range systemPriorityClasses {
		if class.Name == name {
			return class
		}
	}
	return nil
}

func validatePriorityClass(class *schedulingv1.PriorityClass) field.ErrorList {
	var p problems
	reserved := func(format string, values ...any) {
		p.add(field.Forbidden(field.NewPath("metadata", "name"),
			"priority class names with 'system-' prefix are reserved for system use only. error: "+fmt.Sprintf(format, values...)))
	}
	switch system := systemPriorityClass(class.Name); {
	case !strings.HasPrefix(class.Name, "system-"):
		if class.Value > highestUserPriority {
			p.add(field.Forbidden(field.NewPath("value"), fmt.Sprintf("maximum allowed value of a user defined priority is %d", highestUserPriority)))
		}
	case system == nil:
		reserved("%s is not a known system priority class", class.Name)
	case class.Value != system.Value:
		reserved("value of %s PriorityClass must be %d", class.Name, system.Value)
	case class.GlobalDefault:
		reserved("globalDefault of %s PriorityClass must be false", class.Name)
	}
	p.preemptionPolicy(class.PreemptionPolicy, field.NewPath("preemptionPolicy"))
	return field.ErrorList(p)
}

func (p *problems) preemptionPolicy(policy *v1.PreemptionPolicy, path *field.Path) {
	if policy != nil && p.require(path, *policy != "") {
		oneOf(p, path, *policy, v1.PreemptLowerPriority, v1.PreemptNever)
	}
}

func defaultPriorityClass(w *sim.World) *schedulingv1.PriorityClass {
	for _, class := range priorityClassRows.Scan(w, "") {
		if class.GlobalDefault {
			return class
		}
	}
	return nil
}

// resolvePriority copies the priority and preemption policy of a new Pod's class into it.
func resolvePriority(w *sim.World, spec *v1.PodSpec) error {
	class := priorityClassRows.At(w, spec.PriorityClassName)
	if spec.PriorityClassName == "" {
		class = defaultPriorityClass(w)
	} else if class == nil {
		return fmt.Errorf("no PriorityClass with name %s was found", spec.PriorityClassName)
	}
	priority, policy := int32(0), v1.PreemptLowerPriority
	if class != nil {
		spec.PriorityClassName, priority, policy = class.Name, class.Value, *class.PreemptionPolicy
	}
	const computed = "the %s (%v) must not be provided in pod spec; priority admission controller computed %v from the given PriorityClass name"
	if spec.Priority != nil && *spec.Priority != priority {
		return fmt.Errorf(computed, "integer value of priority", *spec.Priority, priority)
	}
	if spec.PreemptionPolicy != nil && *spec.PreemptionPolicy != policy {
		return fmt.Errorf(computed, "string value of PreemptionPolicy", *spec.PreemptionPolicy, policy)
	}
	spec.Priority, spec.PreemptionPolicy = &priority, &policy
	return nil
}
