package view

import (
	"slices"
	"strings"

	v1 "k8s.io/api/core/v1"

	"github.com/kubestep/kubestep/engine/model"
)

// readQueue takes the scheduler's queue, with the Pod being told of where the phase being shown has it.
func (s *Scene) readQueue() {
	s.queue, s.promised = s.cluster.SchedulerQueue(), map[string][]model.QueuedPod{}
	if s.step != nil && s.Phase != model.WholeStep {
		underWay := model.QueuedPod{Pod: s.step.Subject, State: model.Active}
		if pod := s.podAt(underWay.Pod); pod != nil {
			underWay.Node = pod.Status.NominatedNodeName
		}
		if reached(model.ReservePhase, s.Phase) {
			underWay.State, underWay.Node = model.Binding, s.step.Why.Values["node"]
		}
		s.queue = slices.DeleteFunc(s.queue, func(q model.QueuedPod) bool { return q.Pod == underWay.Pod })
		s.queue = slices.Insert(s.queue, len(slices.DeleteFunc(slices.Clone(s.queue), func(q model.QueuedPod) bool { return !isReserved(q) })), underWay)
		delete(s.waits, underWay.Pod)
	}
	for _, queued := range s.queue {
		s.promised[queued.Node] = append(s.promised[queued.Node], queued)
	}
}

func isReserved(q model.QueuedPod) bool { return q.State == model.Binding || q.State == model.AtPermit }

func (s *Scene) podAt(ref model.Ref) *v1.Pod {
	if object, found := s.cluster.Get(ref); found {
		return s.asShown(object.(*v1.Pod))
	}
	return nil
}

// Promise is room on a node that is held for a Pod which is not there yet.
type Promise struct {
	Text, Tip string
	Nominated bool
}

func (s *Scene) promises(node string) (reserved []*v1.Pod, promises []Promise) {
	for _, queued := range s.promised[node] {
		key := "node.nominated"
		if isReserved(queued) {
			key, reserved = "node.reserved", append(reserved, s.podAt(queued.Pod))
		}
		promises = append(promises, Promise{s.words.Say(key, "pod", queued.Pod.Name), s.words.Say(key + ".tip"), !isReserved(queued)})
	}
	return reserved, promises
}

// Scheduler is the scheduler's card, with the Pods that have no node in the order of its queue.
type Scheduler struct {
	Actor               Actor
	Phases              []Stage
	Waiting, WaitingTip string
	Density             Density
	Pods                []Pod
	// More counts the Pods that there is no room for.
	More  string
	Empty string
}

const mostQueuedDots = 45

// Scheduler works out the scheduler's card.
func (s *Scene) Scheduler() Scheduler {
	pods, places := shown(s, s.podsByNode[""]), map[model.Ref]int{}
	card := Scheduler{Actor: s.actor(model.Actor{Name: model.Scheduler}), Density: Rows, Empty: s.words.Say("plane.queueEmpty"), Phases: s.cardPhases()}
	if len(s.podsByNode) == 0 {
		card.Empty = s.words.Say("plane.queueUnused")
	}
	if len(pods) > 3 {
		card.Density = Dots
	}
	for i, queued := range s.queue {
		places[queued.Pod] = i - len(s.queue)
	}
	slices.SortStableFunc(pods, func(a, b *v1.Pod) int { return places[model.RefOf(a)] - places[model.RefOf(b)] })
	if len(pods) > mostQueuedDots {
		pods, card.More = pods[:mostQueuedDots], "+"+number(len(pods)-mostQueuedDots)
	}
	for _, pod := range pods {
		card.Pods = append(card.Pods, s.pod(pod, card.Density))
	}
	var counts []string
	for _, part := range s.queueParts() {
		counts = append(counts, s.words.Say("queue.count", "count", number(len(part)), "state", s.words.Say("queue."+string(part[0].State))))
	}
	card.Waiting, card.WaitingTip = strings.Join(counts, " · "), strings.Join(counts, " · ")
	if card.Actor.Stopped {
		card.Waiting = card.Actor.State
	}
	return card
}

// queueParts splits the queue by state.
func (s *Scene) queueParts() (parts [][]model.QueuedPod) {
	for i, queued := range s.queue {
		if i == 0 || s.queue[i-1].State != queued.State {
			parts = append(parts, nil)
		}
		parts[len(parts)-1] = append(parts[len(parts)-1], queued)
	}
	return parts
}

// cardPhases are the main phases, or for any other that one between its neighbours.
func (s *Scene) cardPhases() []Stage {
	now := s.phase()
	if now == model.WholeStep {
		return nil
	} else if slices.Contains(mainPhases, now) && !s.AllPhases {
		return s.phaseStages(mainPhases)
	}
	path := s.step.Phases(true)
	if d := s.decision(); d == nil {
		path = slices.Insert(path, 0, model.PermitPhase)
	} else if d.Chosen >= 0 {
		path = append(path, model.PreBindPhase)
	}
	at := slices.Index(path, now)
	return s.phaseStages(path[max(at-1, 0):min(at+2, len(path))])
}
