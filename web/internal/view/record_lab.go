package view

import (
	"maps"
	"slices"
	"strings"

	v1 "k8s.io/api/core/v1"

	"github.com/kubestep/kubestep/engine"
	"github.com/kubestep/kubestep/engine/model"
)

// labRecord is the whole experiment. It has at most so many rows of Pods and of nodes, of those whose names contain search.
func (s *Scene) labRecord(search string, mostRows int) *Record {
	r := s.newRecorder()
	r.Title = s.words.Say("lanes.lab")
	commands, events, nodes := r.namedLane(kindCommand), r.namedLane(kindEvent), r.nodeLanes()
	requests := r.requestLanes(func(model.Ref) bool { return true })
	var pods []*RecordLane
	rows, restarts := map[model.Ref]*RecordLane{}, map[*RecordLane]int{}
	for name, lane := range nodes {
		rows[nodeRef(name)] = lane
	}
	for _, step := range s.History.Reached() {
		for _, change := range step.Changes {
			pod, isPod := change.After.(*v1.Pod)
			if isPod && (change.Before == nil || rows[change.Ref] == nil) {
				rows[change.Ref] = &RecordLane{Kind: kindPod, Name: pod.Name, Object: change.Ref.String(), UID: pod.UID}
				pods = append(pods, rows[change.Ref])
			}
			if row := rows[change.Ref]; isPod {
				row.enter(step.At, podStretch(pod))
				restarts[row] = engine.Summarize(pod).Restarts
			} else if row != nil && change.Ref.Kind == "Pod" {
				row.leave(step.At.Time)
			}
		}
		switch {
		case isFromOutside(step):
			r.add(entryOf(step), commands, rows[step.Subject])
			r.noteSending(step)
		case step.Actor.Name == model.Clients:
			r.noteAnswer(step)
		case step.Weight == model.Major && turnOf(step) != "":
			r.add(entryOf(step), rows[step.Subject])
		}
		for _, change := range step.Changes {
			if event, is := change.After.(*v1.Event); is {
				r.noteEvent(step.At, event, events)
			}
		}
	}
	r.noteStoredEvents("", events)
	r.noteFailures(func(model.Failure) bool { return true })
	r.noteRequests()
	r.sumUpLab(pods, restarts)

	byName := func(a, b *RecordLane) int { return byNodeName(a.Name, b.Name) }
	shownNodes, omittedNodes := mostTroubled(slices.SortedFunc(maps.Values(nodes), byName), search, mostRows/2)
	pods, r.Omitted.Pods = mostTroubled(pods, search, mostRows)
	r.Omitted.Nodes = omittedNodes
	return r.finish(slices.Concat([]*RecordLane{commands, events}, requests, shownNodes, pods)...)
}

func (r *recorder) sumUpLab(pods []*RecordLane, restarts map[*RecordLane]int) {
	var gone, restarted, warnings int
	for _, pod := range pods {
		if restarted += restarts[pod]; !pod.open {
			gone++
		}
	}
	for _, event := range r.events {
		if event.Tone == Bad {
			warnings += max(event.Count, 1)
		}
	}
	r.figure("length", Clock(r.To), "")
	r.figure("pods", number(len(pods)), "")
	r.figure("gone", number(gone), "")
	r.count("restarts", restarted)
	r.count("warnings", warnings)
	r.sumUpRequests()
}

// mostTroubled keeps so many of the lanes that a search finds, in their order: first those that have had trouble,
// then those that have ended, and of equals the latest.
func mostTroubled(lanes []*RecordLane, search string, most int) (kept []*RecordLane, omitted int) {
	search = strings.ToLower(strings.TrimSpace(search))
	lanes = slices.DeleteFunc(lanes, func(l *RecordLane) bool { return !strings.Contains(l.Object, search) })
	if len(lanes) <= most {
		return lanes, 0
	}
	interest := make(map[*RecordLane]int, len(lanes))
	for i, lane := range lanes {
		interest[lane] = i
		if len(lane.marks) > 0 || slices.ContainsFunc(lane.Stretches, func(s RecordStretch) bool { return s.Tone == Bad }) {
			interest[lane] += 2 * len(lanes)
		} else if !lane.open {
			interest[lane] += len(lanes)
		}
	}
	omitted = len(lanes) - most
	least := slices.Sorted(maps.Values(interest))[omitted]
	return slices.DeleteFunc(lanes, func(l *RecordLane) bool { return interest[l] < least }), omitted
}
