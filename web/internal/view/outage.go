package view

import (
	"slices"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kubestep/kubestep/engine"
	"github.com/kubestep/kubestep/engine/model"
)

// readKubelets gathers what the kubelets know and the API does not: Pods that have left it, and statuses that have not reached it.
func (s *Scene) readKubelets() {
	s.strays, s.unreported = map[string][]*v1.Pod{}, map[types.UID]*v1.Pod{}
	names := map[string]bool{}
	for _, node := range s.cluster.List("Node", "") {
		names[node.GetName()] = true
	}
	for name := range s.podsByNode {
		names[name] = true
	}
	for name := range names {
		machine := s.cluster.Machine(name)
		for _, known := range s.cluster.KnownPods(name) {
			switch stored, found := s.cluster.Get(model.RefOf(known)); {
			case !found || stored.GetUID() != known.UID:
				if s.runs(known) {
					s.strays[name] = append(s.strays[name], known)
				}
			case machine.KubeletUp && !machine.InTouch && !lookAlike(known, stored.(*v1.Pod)):
				s.unreported[known.UID] = known
			}
		}
	}
}

func lookAlike(a, b *v1.Pod) bool {
	return engine.Summarize(a) == engine.Summarize(b) && conditionOf(a, v1.PodReady) == conditionOf(b, v1.PodReady)
}

func (s *Scene) runs(pod *v1.Pod) bool {
	return slices.ContainsFunc(s.cluster.Sandbox(pod).Containers, func(c model.Container) bool { return c.Running })
}

// onTheNode is the status that a Pod's kubelet would report if it could, or nil if the API has that.
func (s *Scene) onTheNode(pod *v1.Pod) *Badge {
	known := s.unreported[pod.UID]
	if known == nil {
		return nil
	}
	summary := engine.Summarize(known)
	badge := s.podStatus(known, summary)
	badge.Tip = s.words.Say("pod.onNode.tip")
	if summary.Restarts != engine.Summarize(pod).Restarts {
		badge.Text += " ↻" + number(summary.Restarts)
	}
	return &badge
}

// stray is the card of a Pod that runs and that the API no longer has. It leads to its node, as it has no details.
func (s *Scene) stray(pod *v1.Pod, density Density) Pod {
	card := s.pod(pod, density)
	card.Target, card.Stray, card.Attention, card.Disks = nodeRef(pod.Spec.NodeName).String(), true, "", nil
	card.Status = Badge{Text: s.words.Say("pod.stray"), Tone: Bad, Tip: s.words.Say("pod.stray.tip")}
	card.Gates, card.GatesTip, card.Timer, card.Faults = [4]Tone{}, card.Status.Tip, nil, ""
	card.Note = s.words.Say("pod.stray.note")
	return card
}

// linkAlert says how a node's machine differs from what the API says of it, or is "".
func (s *Scene) linkAlert(node string, ready bool) string {
	switch machine := s.cluster.Machine(node); {
	case !machine.Powered && ready:
		return "details.disagreeNode"
	case machine.Powered && machine.CutOff && ready:
		return "details.cutOffUnnoticed"
	case machine.Powered && machine.CutOff:
		return "details.cutOff"
	}
	return ""
}

// zoneActions offers the loss of a node's zone. The cure of a lost one is among the node's own.
func (s *Scene) zoneActions(node *v1.Node) []Action {
	zone := model.Ref{Kind: model.ZoneKind, Name: node.Labels[v1.LabelTopologyZone]}
	if zone.Name == "" || s.faults[zone] != nil {
		return nil
	}
	actions := s.faultActions(zone)
	for i := range actions {
		actions[i].Label += " (" + zone.Name + ")"
	}
	return actions
}
