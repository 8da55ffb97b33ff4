package view

import (
	"cmp"
	"fmt"
	"slices"

	v1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kubestep/kubestep/engine"
	"github.com/kubestep/kubestep/engine/model"
	"github.com/kubestep/kubestep/web/internal/words"
)

// life is one Pod of a name, with the steps that made it, began its deletion and removed it.
type life struct {
	last                  *v1.Pod
	born, doomed, removed *model.Step
	// heir is the next Pod of the name.
	heir *life
}

// lifeOf finds a Pod by its UID, or else the one that has the name now, had it last or will have it first.
func (s *Scene) lifeOf(ref model.Ref, uid types.UID) *life {
	var found, latest *life
	for _, step := range s.History.Reached() {
		for _, change := range step.Changes {
			if change.Ref != ref {
				continue
			}
			pod, exists := change.After.(*v1.Pod)
			if exists && change.Before == nil {
				next := &life{born: step}
				if latest != nil {
					latest.heir = next
				}
				if latest = next; uid == pod.UID || uid == "" && (found == nil || !s.cluster.Now().Before(step.At)) {
					found = next
				}
			}
			if latest == nil {
				continue
			}
			if !exists || pod.DeletionTimestamp != nil {
				latest.doomed = cmp.Or(latest.doomed, step)
			}
			if exists {
				latest.last = pod
			} else {
				latest.removed = step
			}
		}
	}
	return found
}

// biographer records one Pod.
type biographer struct {
	*recorder
	*life
	ref                                        model.Ref
	status, commands, control, actions, events *RecordLane
	conditions, endpoints                      []*RecordLane
	// listedBy holds the lane of each EndpointSlice that lists the Pod.
	listedBy map[string]*RecordLane
}

func (s *Scene) podRecord(target string, uid types.UID) (*Record, error) {
	ref, err := engine.ParseTarget(target)
	if err != nil {
		return nil, err
	} else if ref.Kind != "Pod" {
		return nil, fmt.Errorf("a record is of a Pod, like pod/NAME, or of the whole lab, and not of %s", ref)
	}
	found := s.lifeOf(ref, uid)
	if found == nil {
		return nil, apierrors.NewNotFound(v1.Resource("pods"), ref.Name)
	}
	r := s.newRecorder()
	r.Title, r.Pod, r.UID, r.From = s.words.Say("lanes.life", "name", ref.Name), ref.String(), found.last.UID, found.born.At.Time
	b := biographer{
		recorder: r, life: found, ref: ref, listedBy: map[string]*RecordLane{}, status: r.namedLane(kindStatus),
		commands: r.namedLane(kindCommand), control: r.namedLane(kindControl), actions: r.namedLane(kindAction), events: r.namedLane(kindEvent),
	}
	return b.write(), nil
}

func (b *biographer) write() *Record {
	requests := b.requestLanes(b.leadingTo(b.last))
	var doom []*model.Step
	if b.doomed != nil {
		doom = b.History.Why(b.doomed)
	}
	doom = slices.DeleteFunc(doom, func(step *model.Step) bool { return !isFromOutside(step) })
	for _, step := range b.History.Reached()[b.born.ID-1:] {
		b.noteStep(step, slices.Contains(doom, step))
		b.noteChanges(step)
	}
	b.noteStoredEvents(b.UID, b.events)
	b.noteFailures(func(f model.Failure) bool { return b.sharesIn(f.Why, model.EndOf(f.From)) })
	b.noteFarewells()
	if b.removed != nil {
		// Requests may fail, and a kubelet act, after the API has let go.
		b.To = b.removed.At.Time
		for _, entry := range b.Entries {
			b.To = max(b.To, entry.Time, entry.Last)
		}
	}
	b.noteRequests()
	b.sumUp()

	rank := func(l *RecordLane) int {
		return (slices.Index(conditionOrder, v1.PodConditionType(l.Name)) + 100) % 100
	}
	slices.SortStableFunc(b.conditions, func(x, y *RecordLane) int { return rank(x) - rank(y) })
	lanes := slices.Concat([]*RecordLane{b.status}, b.conditions, []*RecordLane{b.commands, b.control, b.events})
	if node := b.nodeLanes()[b.last.Spec.NodeName]; node != nil {
		lanes = append(lanes, node)
	}
	return b.finish(slices.Concat(lanes, []*RecordLane{b.actions}, b.endpoints, requests)...)
}

var conditionOrder = []v1.PodConditionType{v1.PodScheduled, v1.PodReadyToStartContainers, v1.PodInitialized, v1.ContainersReady, v1.PodReady}

func (b *biographer) livesAt(at model.Moment) bool {
	return !at.Before(b.born.At) && (b.removed == nil || !b.removed.At.Before(at))
}

// hasNameAt reports whether the name still means this Pod.
func (b *biographer) hasNameAt(at model.Moment) bool {
	return !at.Before(b.born.At) && (b.heir == nil || at.Before(b.heir.born.At))
}

// sharesIn is true of a request that went to this Pod, or during its life to none.
func (b *biographer) sharesIn(why model.Reason, at model.Moment) bool {
	pod := why.Values["pod"]
	return pod == b.ref.Name && b.hasNameAt(at) || pod == "" && b.livesAt(at)
}

// noteStep lists a step if it is part of the Pod's story. dooms is set for a command that led to its deletion.
func (b *biographer) noteStep(step *model.Step, dooms bool) {
	node := nodeRef(b.last.Spec.NodeName)
	about := step.Subject == b.ref || slices.ContainsFunc(step.Changes, func(c model.Change) bool { return c.Ref == b.ref })
	switch {
	case isFromOutside(step):
		surrounds := step.Subject == node || b.requests[step.Subject] != nil || step.Why.Key == "cure.all" || step.Subject == model.Registry ||
			step.Subject.Kind == model.ComponentKind || step.Subject.Kind == model.ZoneKind && (slices.Contains(step.Saw, node) || len(step.Saw) == 0)
		if b.livesAt(step.At) && (about || dooms || surrounds) {
			b.add(entryOf(step), b.commands)
			b.noteSending(step)
		}
	case step.Actor.Name == model.Clients:
		if b.sharesIn(step.Why, step.At) {
			b.noteAnswer(step)
		} else {
			b.endWaiting(step)
		}
	case step.Actor.Node != "":
		// A Pod that was deleted by force may run on, while its heir runs elsewhere.
		itsOwn := step.Actor.Node == node.Name && (b.hasNameAt(step.At) || b.heir.last.Spec.NodeName != node.Name)
		if itsOwn && (about && step.Why.Key != "kubelet.status" || step.Subject == node && step.Weight == model.Major && b.livesAt(step.At)) {
			b.add(entryOf(step), b.actions)
		}
	case step.Weight == model.Major && b.livesAt(step.At) && (about || step.Subject == node), step == b.born, step == b.removed:
		b.add(entryOf(step), b.control)
	}
}

func (b *biographer) noteChanges(step *model.Step) {
	for _, change := range step.Changes {
		if event, is := change.After.(*v1.Event); is && event.InvolvedObject.UID == b.UID {
			b.noteEvent(step.At, event, b.events)
		} else if pod, is := change.After.(*v1.Pod); is && pod.UID == b.UID {
			b.noteStatus(step, pod)
		} else if change.Ref.Kind == "EndpointSlice" && change.Ref.Namespace == b.ref.Namespace {
			b.noteEndpoint(step.At, change)
		}
	}
	if step == b.removed {
		for _, lane := range append([]*RecordLane{b.status}, b.conditions...) {
			lane.leave(step.At.Time)
		}
	}
}

// noteStatus makes one entry of all that a write has changed.
func (b *biographer) noteStatus(step *model.Step, pod *v1.Pod) {
	status := podStretch(pod)
	changed := b.status.enter(step.At, status)
	sentence := words.Sentence{{Text: status.State, Style: words.Strong}}
	for _, c := range pod.Status.Conditions {
		at := slices.IndexFunc(b.conditions, func(l *RecordLane) bool { return l.Name == string(c.Type) })
		if at < 0 {
			at, b.conditions = len(b.conditions), append(b.conditions, &RecordLane{Kind: kindCondition, Name: string(c.Type)})
		}
		if lane := b.conditions[at]; lane.enter(step.At, conditionStretch(c, lane, pod)) {
			changed = true
			sentence = append(sentence, words.Piece{Text: " "}, words.Piece{Text: string(c.Type) + "=" + string(c.Status), Style: words.Code})
		}
	}
	if changed {
		b.add(&RecordEntry{At: step.At, Kind: kindStatus, Object: b.Pod, Reason: status.State, Tone: status.Tone, actor: step.Actor, sentence: sentence})
	}
}

// conditionStretch tells a condition that has not been met yet from one that has been lost.
func conditionStretch(c v1.PodCondition, lane *RecordLane, pod *v1.Pod) RecordStretch {
	stretch := RecordStretch{State: string(c.Status), Reason: c.Reason, Message: c.Message, Tone: Waiting}
	switch met := c.Status == v1.ConditionTrue; {
	case c.Type == v1.DisruptionTarget && met, c.Reason == v1.PodReasonUnschedulable:
		stretch.Tone = Bad
	case met:
		stretch.Tone = Good
	case pod.DeletionTimestamp != nil, pod.Status.Phase == v1.PodSucceeded, c.Type == v1.DisruptionTarget:
		stretch.Tone = Leaving
	case slices.ContainsFunc(lane.Stretches, func(s RecordStretch) bool { return s.Tone == Good }):
		stretch.Tone = Bad
	}
	return stretch
}

func (b *biographer) sumUp() {
	if node := b.last.Spec.NodeName; node != "" {
		b.figure("node", node, "")
	}
	for _, goal := range []v1.PodConditionType{v1.PodScheduled, v1.PodReady} {
		text, tone := b.words.Say("lanes.never"), Bad
		for _, lane := range b.conditions {
			if at := slices.IndexFunc(lane.Stretches, func(s RecordStretch) bool { return s.Tone == Good }); lane.Name == string(goal) && at >= 0 {
				text, tone = b.lengthText(lane.Stretches[at].From-b.From), ""
			}
		}
		if tone == Bad && b.removed == nil {
			text, tone = b.words.Say("lanes.notYet"), Waiting
		}
		b.figure(map[v1.PodConditionType]string{v1.PodScheduled: "scheduled", v1.PodReady: "ready"}[goal], text, tone)
	}
	b.count("restarts", engine.Summarize(b.last).Restarts)
	if b.removed != nil {
		b.figure("stopped", b.lengthText(b.removed.At.Time-b.doomed.At.Time), "")
	}
	b.sumUpRequests()
}
