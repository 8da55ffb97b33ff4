package api

import (
	"cmp"
	"fmt"

	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubestep/kubestep/engine/model"
)

var podColumns = betweenNameAndAge(
	shown("Ready", func(pod *v1.Pod) any {
		summary := Summarize(pod)
		return fmt.Sprintf("%d/%d", summary.Ready, summary.Total)
	}),
	shown("Status", func(pod *v1.Pod) any { return Summarize(pod).Status }),
	column[*v1.Pod]{name: "Restarts", cell: restartsCell},
	shownWide("IP", func(pod *v1.Pod) any { return orNone(pod.Status.PodIP) }),
	shownWide("Node", func(pod *v1.Pod) any { return orNone(pod.Spec.NodeName) }),
	shownWide("Nominated Node", func(pod *v1.Pod) any { return orNone(pod.Status.NominatedNodeName) }),
	shownWide("Readiness Gates", readinessGatesCell),
)

func readinessGatesCell(pod *v1.Pod) any {
	if len(pod.Spec.ReadinessGates) == 0 {
		return "<none>"
	}
	open := 0
	for _, gate := range pod.Spec.ReadinessGates {
		if condition := PodCondition(pod.Status.Conditions, gate.ConditionType); condition != nil && condition.Status == v1.ConditionTrue {
			open++
		}
	}
	return fmt.Sprintf("%d/%d", open, len(pod.Spec.ReadinessGates))
}

func restartsCell(pod *v1.Pod, now model.Time) any {
	var last metav1.Time
	for _, statuses := range [][]v1.ContainerStatus{pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses} {
		for _, status := range statuses {
			if ended := status.LastTerminationState.Terminated; ended != nil && last.Before(&ended.FinishedAt) {
				last = ended.FinishedAt
			}
		}
	}
	restarts := Summarize(pod).Restarts
	if restarts == 0 || last.IsZero() {
		return fmt.Sprint(restarts)
	}
	return fmt.Sprintf("%d (%s ago)", restarts, age(last, now))
}

// Summarize works out a Pod's row in kubectl get.
func Summarize(pod *v1.Pod) model.PodSummary {
	summary := model.PodSummary{Status: cmp.Or(pod.Status.Reason, string(pod.Status.Phase)), Total: len(pod.Spec.Containers)}
	for i := range pod.Spec.InitContainers {
		if IsSidecar(&pod.Spec.InitContainers[i]) {
			summary.Total++
		}
	}
	if scheduled := PodCondition(pod.Status.Conditions, v1.PodScheduled); scheduled != nil && scheduled.Reason == v1.PodReasonSchedulingGated {
		summary.Status = scheduled.Reason
	}
	initWord, initRestarts := summarizeInit(pod, &summary)
	initialized := PodCondition(pod.Status.Conditions, v1.PodInitialized)
	if initWord != "" {
		summary.Status = "Init:" + initWord
	}
	if initWord == "" || initialized != nil && initialized.Status == v1.ConditionTrue {
		summarizeContainers(pod, &summary)
	} else {
		summary.Restarts += initRestarts
	}
	if pod.DeletionTimestamp != nil && !IsTerminal(pod) {
		summary.Status = "Terminating"
	}
	return summary
}

// summarizeInit counts the sidecars, and returns the word for the first init container that is not done.
func summarizeInit(pod *v1.Pod, summary *model.PodSummary) (word string, restarts int) {
	for i, status := range pod.Status.InitContainerStatuses {
		sidecar := i < len(pod.Spec.InitContainers) && IsSidecar(&pod.Spec.InitContainers[i])
		if sidecar {
			summary.Restarts += int(status.RestartCount)
		} else {
			restarts += int(status.RestartCount)
		}
		switch state := status.State; {
		case state.Terminated != nil && state.Terminated.ExitCode == 0:
		case sidecar && status.Started != nil && *status.Started:
			if status.Ready {
				summary.Ready++
			}
		case state.Terminated != nil:
			return endWord(state.Terminated), restarts
		case state.Waiting != nil && state.Waiting.Reason != "" && state.Waiting.Reason != "PodInitializing":
			return state.Waiting.Reason, restarts
		default:
			return fmt.Sprintf("%d/%d", i, len(pod.Spec.InitContainers)), restarts
		}
	}
	return "", restarts
}

// summarizeContainers lets the first container that is not running name the Pod's status.
func summarizeContainers(pod *v1.Pod, summary *model.PodSummary) {
	word, serving := "", false
	for _, status := range pod.Status.ContainerStatuses {
		summary.Restarts += int(status.RestartCount)
		switch state := status.State; {
		case state.Waiting != nil:
			word = cmp.Or(word, state.Waiting.Reason)
		case state.Terminated != nil:
			word = cmp.Or(word, endWord(state.Terminated))
		case status.Ready && state.Running != nil:
			serving = true
			summary.Ready++
		}
	}
	if word == "Completed" && serving {
		word = "NotReady"
		if IsReady(pod) {
			word = "Running"
		}
	}
	summary.Status = cmp.Or(word, summary.Status)
}

func endWord(end *v1.ContainerStateTerminated) string {
	switch {
	case end.Reason != "":
		return end.Reason
	case end.Signal != 0:
		return fmt.Sprint("Signal:", end.Signal)
	default:
		return fmt.Sprint("ExitCode:", end.ExitCode)
	}
}
