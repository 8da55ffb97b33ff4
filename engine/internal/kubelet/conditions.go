package kubelet

import (
	"fmt"
	"slices"
	"strings"

	v1 "k8s.io/api/core/v1"

	"github.com/kubestep/kubestep/engine/internal/api"
)

var ownConditions = []v1.PodConditionType{v1.PodReadyToStartContainers, v1.PodInitialized, v1.PodReady, v1.ContainersReady, v1.PodScheduled}

// conditions works out the kubelet's five conditions, after any that others have set.
func (p *podWork) conditions(status *v1.PodStatus) []v1.PodCondition {
	var incomplete []string
	if _, appRan := p.run(len(p.pod.Spec.InitContainers)); !appRan {
		for i, container := range p.pod.Spec.InitContainers {
			if !p.initDone(i) {
				incomplete = append(incomplete, container.Name)
			}
		}
	}
	initialized := lacking(incomplete, "ContainersNotInitialized", "incomplete")
	ready, containersReady := p.readyConditions(status)
	if outcome := p.settledOutcome(); outcome != "" {
		ready = v1.PodCondition{Status: v1.ConditionFalse, Reason: "PodFailed"}
		if outcome == v1.PodSucceeded {
			initialized.Reason, ready.Reason = "PodCompleted", "PodCompleted"
		}
		containersReady = ready
	}
	sandbox := v1.PodCondition{Status: v1.ConditionFalse}
	if p.sandbox().Up {
		sandbox.Status = v1.ConditionTrue
	}
	conditions := append(make([]v1.PodCondition, 0, max(len(status.Conditions), len(ownConditions))), status.Conditions...)
	if p.finished && p.sentence.disruption {
		conditions = api.WithPodCondition(p.w, p.pod, v1.PodCondition{
			Type: v1.DisruptionTarget, Status: v1.ConditionTrue, Reason: v1.PodReasonTerminationByKubelet, Message: p.sentence.message,
		})
	}
	conditions = slices.DeleteFunc(conditions, func(c v1.PodCondition) bool { return slices.Contains(ownConditions, c.Type) })
	for i, condition := range []v1.PodCondition{sandbox, initialized, ready, containersReady, {Status: v1.ConditionTrue}} {
		condition.Type = ownConditions[i]
		conditions = append(conditions, api.StampCondition(p.w, p.pod, condition))
	}
	return conditions
}

// settledOutcome is the outcome as the conditions tell it: not while a sidecar runs, nor for a Pod that never ran anything.
func (p *podWork) settledOutcome() v1.PodPhase {
	if p.sentence.reason != "" {
		return v1.PodFailed
	}
	anyRan := false
	for i := range p.containers {
		run, ran := p.run(i)
		if anyRan = anyRan || ran; run.Running {
			return ""
		}
	}
	if !anyRan {
		return ""
	}
	return p.outcome()
}

// readyConditions works out Ready, which the readiness gates hold back too, and ContainersReady.
func (p *podWork) readyConditions(status *v1.PodStatus) (ready, containersReady v1.PodCondition) {
	var unready []string
	for i := range p.containers {
		if reported := p.statusIn(status, i); (reported == nil || !reported.Ready) && (!p.isInit(i) || p.isSidecar(i)) {
			unready = append(unready, p.spec(i).Name)
		}
	}
	containersReady = lacking(unready, "ContainersNotReady", "unready")
	if closed := closedGates(p.pod); len(unready) == 0 && closed != "" {
		return v1.PodCondition{Status: v1.ConditionFalse, Reason: gatesNotReady, Message: closed}, containersReady
	}
	return containersReady, containersReady
}

const gatesNotReady = "ReadinessGatesNotReady"

// closedGates says which of a Pod's readiness gates hold it back, or is empty.
func closedGates(pod *v1.Pod) string {
	var messages []string
	for _, gate := range pod.Spec.ReadinessGates {
		if condition := api.PodCondition(pod.Status.Conditions, gate.ConditionType); condition == nil {
			messages = append(messages, fmt.Sprintf("corresponding condition of pod readiness gate %q does not exist.", gate.ConditionType))
		} else if condition.Status != v1.ConditionTrue {
			messages = append(messages, fmt.Sprintf("the status of pod readiness gate %q is not \"True\", but %v", gate.ConditionType, condition.Status))
		}
	}
	return strings.Join(messages, ", ")
}

// lacking is a condition that is false for as long as any containers are named.
func lacking(names []string, reason, adjective string) v1.PodCondition {
	if len(names) == 0 {
		return v1.PodCondition{Status: v1.ConditionTrue}
	}
	return v1.PodCondition{Status: v1.ConditionFalse, Reason: reason, Message: fmt.Sprintf("containers with %s status: %v", adjective, names)}
}
