package view

import (
	"cmp"
	"slices"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kubestep/kubestep/engine/model"
)

// Event is one of Kubernetes' events, in its own words.
type Event struct {
	Clock   string
	Warning bool
	Reason  string
	Target  string
	Message string
	Count   string
}

// Events lists the latest events, newest first: those about one object, or all for "".
func (s *Scene) Events(about types.UID) []Event {
	var events []*v1.Event
	for _, object := range s.cluster.List("Event", "") {
		if event := object.(*v1.Event); about == "" || event.InvolvedObject.UID == about {
			events = append(events, event)
		}
	}
	slices.SortFunc(events, func(a, b *v1.Event) int {
		return cmp.Or(len(b.ResourceVersion)-len(a.ResourceVersion), cmp.Compare(b.ResourceVersion, a.ResourceVersion))
	})
	var lines []Event
	for _, e := range events[:min(len(events), longestList)] {
		object := involvedIn(e)
		line := Event{
			Clock: Clock(max(model.TimeOf(e.LastTimestamp.Time), 0)), Warning: e.Type == v1.EventTypeWarning,
			Reason: e.Reason, Target: object.String(), Message: e.Message,
		}
		if e.Count > 1 {
			line.Count = "×" + number(e.Count)
		}
		lines = append(lines, line)
	}
	return lines
}

func involvedIn(event *v1.Event) model.Ref {
	return model.Ref{Kind: event.InvolvedObject.Kind, Namespace: event.InvolvedObject.Namespace, Name: event.InvolvedObject.Name}
}
