package view

import (
	"cmp"
	"slices"
	"strings"

	v1 "k8s.io/api/core/v1"

	"github.com/kubestep/kubestep/engine"
	"github.com/kubestep/kubestep/engine/model"
	"github.com/kubestep/kubestep/web/internal/words"
)

// Density is how much room each Pod gets.
type Density string

// The densities.
const (
	Roomy Density = "roomy"
	Cards Density = "cards"
	Rows  Density = "rows"
	Dots  Density = "dots"
)

// Pod is a Pod's card, row or dot.
type Pod struct {
	ID     string
	Target string
	Name   string
	// Prefix and Suffix are the name as shown; the suffix tells it from its siblings.
	Prefix, Suffix string
	Colour         int
	Density        Density
	Status         Badge
	Attention      Attention
	// Dead is set where the API says that it runs, and it does not.
	Dead bool
	// Stray is set where it runs, and the API does not have it. OnNode is a status that its kubelet cannot report.
	Stray  bool
	OnNode *Badge

	Gates       [4]Tone
	GatesTip    string
	Image, IP   string
	Note        string
	Timer       *Timer
	Restarts    int
	RestartsTip string
	Faults      string
	Disks       []Claim
	InFlight    int
}

var gates = [4]v1.PodConditionType{v1.PodScheduled, v1.PodInitialized, v1.ContainersReady, v1.PodReady}

// podID is that of a Pod's element.
func podID(pod *v1.Pod) string { return "pod-" + string(pod.UID) }

func (s *Scene) pod(pod *v1.Pod, density Density) Pod {
	ref, summary := model.RefOf(pod), engine.Summarize(pod)
	card := Pod{
		ID: podID(pod), Target: ref.String(), Name: pod.Name, Colour: s.colourOf(pod),
		Density: density, Status: s.podStatus(pod, summary), Attention: s.attention[ref], Dead: s.isDead(pod),
	}
	if density == Dots {
		return card
	}
	card.OnNode, card.InFlight = s.onTheNode(pod), s.inFlight(ref)
	card.Prefix, card.Suffix = words.SplitName(pod.Name)
	card.Timer, card.Note, card.Restarts = cmp.Or(s.diskTimer(pod), s.timer(ref)), s.podNote(pod), summary.Restarts
	card.Image, card.IP, card.Disks = words.ShortImages(imagesOf(&pod.Spec)), pod.Status.PodIP, s.disks(pod)
	card.RestartsTip = s.words.Say("pod.restarts.tip", "count", number(summary.Restarts))
	var marks []string
	for i, gate := range gates {
		mark := "○ "
		if conditionOf(pod, gate) == v1.ConditionTrue {
			card.Gates[i], mark = Good, "✓ "
		} else if card.Status.Tone == Bad && (i == 0 || card.Gates[i-1] == Good) {
			card.Gates[i], mark = Bad, "✕ "
		}
		marks = append(marks, mark+s.words.Say("gate."+string(gate)))
	}
	card.GatesTip, card.Faults = s.words.Say("pod.gates.tip", "gates", strings.Join(marks, "  ")), s.faultsOf(ref)
	return card
}

// faultsOf names the active faults of a Pod or a node, or is "".
func (s *Scene) faultsOf(ref model.Ref) string {
	var faults []string
	for _, fault := range s.faults[ref] {
		faults = append(faults, s.words.Say("break."+fault.Name+".active"))
	}
	return strings.Join(faults, ", ")
}

func hasEnded(pod *v1.Pod) bool {
	return pod.Status.Phase == v1.PodSucceeded || pod.Status.Phase == v1.PodFailed
}

func conditionOf(pod *v1.Pod, conditionType v1.PodConditionType) v1.ConditionStatus {
	for _, condition := range pod.Status.Conditions {
		if condition.Type == conditionType {
			return condition.Status
		}
	}
	return ""
}

func (s *Scene) podStatus(pod *v1.Pod, summary model.PodSummary) Badge {
	badge := podBadge(pod, summary)
	progress, initializing := strings.CutPrefix(summary.Status, "Init:")
	if initializing && strings.Contains(progress, "/") {
		progress = "Init"
	}
	badge.Tip = cmp.Or(s.words.Say("status."+progress), s.words.Say("status.unlisted"))
	return badge
}

// podBadge has no tip yet.
func podBadge(pod *v1.Pod, summary model.PodSummary) Badge {
	word := summary.Status
	badge := Badge{Text: word, Tone: Bad}
	progress, initializing := strings.CutPrefix(word, "Init:")
	switch {
	case word == "Running":
		badge.Text, badge.Tone = word+" "+number(summary.Ready)+"/"+number(summary.Total), Waiting
		if conditionOf(pod, v1.PodReady) == v1.ConditionTrue {
			badge.Tone = Good
		}
	case word == "Terminating" || word == "Completed":
		badge.Tone = Leaving
	case initializing && strings.Contains(progress, "/"):
		badge.Tone = Waiting
	case word == "Pending" || word == "SchedulingGated" || word == "ContainerCreating" || word == "PodInitializing":
		badge.Tone = Waiting
	}
	return badge
}

// isDead reports whether the API still has a container running that is not, or that is on a machine that is off.
func (s *Scene) isDead(pod *v1.Pod) bool {
	reported := slices.ContainsFunc(pod.Status.ContainerStatuses, func(c v1.ContainerStatus) bool { return c.State.Running != nil })
	return reported && !s.concealed && !s.runs(pod)
}

func (s *Scene) podNote(pod *v1.Pod) string {
	switch {
	case s.isDead(pod):
		return s.words.Say("pod.dead")
	case pod.Status.Reason == "Evicted":
		return s.words.Say("pod.evicted")
	case conditionOf(pod, v1.PodScheduled) == v1.ConditionFalse:
		return s.words.Say("pod.unschedulable")
	case pod.Spec.NodeName == "":
		return s.words.Say("pod.queued")
	case pod.Status.StartTime == nil:
		return s.words.Say("pod.bound")
	case pod.Status.Phase == v1.PodRunning && conditionOf(pod, v1.PodReady) != v1.ConditionTrue:
		return s.words.Say("pod.unready")
	case s.assumption(pod) != "":
		return s.words.Say("pod.assumed")
	case conditionOf(pod, v1.PodReady) == v1.ConditionTrue && pod.DeletionTimestamp == nil:
		return s.words.Say("gate.Ready")
	}
	return ""
}

// assumption names an image or a command of the Pod whose behaviour is a guess, or is "".
func (s *Scene) assumption(pod *v1.Pod) string {
	for _, container := range s.cluster.Sandbox(pod).Containers {
		if container.Assumed != "" {
			return container.Assumed
		}
	}
	return ""
}
