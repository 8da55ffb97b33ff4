package api

import (
	"cmp"
	"fmt"
	"strings"

	v1 "k8s.io/api/core/v1"
	eventsv1 "k8s.io/api/events/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

// Events are what components report about objects.
var Events = define(core, "events", namespaced, rules[*v1.Event]{
	validName: anyPathSegment,
	validate:  validateEvent,
	approve:   retainEvent,
	versions:  []view[*v1.Event]{version(eventsv1.SchemeGroupVersion, eventToEventsV1, eventFromEventsV1)},
	fields: func(e *v1.Event) fields.Set {
		about := &e.InvolvedObject
		return fields.Set{
			"involvedObject.kind": about.Kind, "involvedObject.namespace": about.Namespace, "involvedObject.name": about.Name,
			"involvedObject.uid": string(about.UID), "involvedObject.apiVersion": about.APIVersion,
			"involvedObject.resourceVersion": about.ResourceVersion, "involvedObject.fieldPath": about.FieldPath,
			"reason": e.Reason, "type": e.Type, "reportingComponent": e.ReportingController, "source": cmp.Or(e.Source.Component, e.ReportingController),
		}
	},
	columns: []column[*v1.Event]{
		{name: "Last Seen", cell: lastSeen},
		shown("Type", func(e *v1.Event) any { return e.Type }),
		shown("Reason", func(e *v1.Event) any { return e.Reason }),
		shown("Object", func(e *v1.Event) any {
			return strings.TrimSuffix(strings.ToLower(e.InvolvedObject.Kind)+"/"+e.InvolvedObject.Name, "/")
		}),
		shownWide("Subobject", func(e *v1.Event) any { return e.InvolvedObject.FieldPath }),
		shownWide("Source", func(e *v1.Event) any {
			return strings.TrimSuffix(cmp.Or(e.Source.Component, e.ReportingController)+", "+cmp.Or(e.Source.Host, e.ReportingInstance), ", ")
		}),
		shown("Message", func(e *v1.Event) any { return strings.TrimSpace(e.Message) }),
		{name: "First Seen", wide: true, cell: firstSeen},
		shownWide("Count", func(e *v1.Event) any {
			if e.Series != nil {
				return int64(e.Series.Count)
			}
			return int64(cmp.Or(e.Count, 1))
		}),
		shownWide("Name", func(e *v1.Event) any { return e.Name }),
	},
}, "ev")

func firstSeen(e *v1.Event, now model.Time) any {
	switch {
	case !e.FirstTimestamp.IsZero():
		return age(e.FirstTimestamp, now)
	case !e.EventTime.IsZero():
		return age(metav1.Time(e.EventTime), now)
	}
	return unknownCell
}

func lastSeen(e *v1.Event, now model.Time) any {
	switch {
	case e.Series != nil:
		return age(metav1.Time(e.Series.LastObservedTime), now)
	case !e.LastTimestamp.IsZero():
		return age(e.LastTimestamp, now)
	}
	return firstSeen(e, now)
}

func validateEvent(e *v1.Event) field.ErrorList {
	var p problems
	about, modern := e.InvolvedObject.Namespace, !e.EventTime.IsZero()
	misplaced := about == "" && e.Namespace != metav1.NamespaceDefault && (!modern || e.Namespace != metav1.NamespaceSystem) ||
		about != "" && about != e.Namespace && !modern
	p.invalidIf(misplaced, field.NewPath("involvedObject", "namespace"), about, "does not match event.namespace")
	if modern {
		reporter := field.NewPath("reportingComponent")
		p.require(reporter, e.ReportingController != "")
		p.invalid(reporter, e.ReportingController, validation.IsQualifiedName(e.ReportingController))
		p.require(field.NewPath("reportingInstance"), e.ReportingInstance != "")
		p.require(field.NewPath("action"), e.Action != "")
		p.require(field.NewPath("reason"), e.Reason != "")
	}
	return field.ErrorList(p)
}

// retainEvent gives an Event from outside the same hour to live as the others.
func retainEvent(w *sim.World, e, _ *v1.Event) error {
	if most := 2 * w.Limits.Events; seriesByAge.Len(w) >= most {
		return fmt.Errorf("this simulated cluster holds at most %d events (a limit of kubestep, not of Kubernetes)", most)
	}
	text := "outside/" + Key(e)
	series := seriesByText.At(w, text)
	series.stream = text
	noteWritten(w, text, series, Key(e))
	return nil
}

func eventToEventsV1(e *v1.Event) *eventsv1.Event {
	return &eventsv1.Event{
		ObjectMeta: e.ObjectMeta, EventTime: e.EventTime, Series: (*eventsv1.EventSeries)(e.Series),
		ReportingController: e.ReportingController, ReportingInstance: e.ReportingInstance,
		Type: e.Type, Action: e.Action, Reason: e.Reason, Note: e.Message, Regarding: e.InvolvedObject, Related: e.Related,
		DeprecatedSource: e.Source, DeprecatedCount: e.Count, DeprecatedFirstTimestamp: e.FirstTimestamp, DeprecatedLastTimestamp: e.LastTimestamp,
	}
}

func eventFromEventsV1(e *eventsv1.Event) *v1.Event {
	return &v1.Event{
		ObjectMeta: e.ObjectMeta, EventTime: e.EventTime, Series: (*v1.EventSeries)(e.Series),
		ReportingController: e.ReportingController, ReportingInstance: e.ReportingInstance,
		Type: e.Type, Action: e.Action, Reason: e.Reason, Message: e.Note, InvolvedObject: e.Regarding, Related: e.Related,
		Source: e.DeprecatedSource, Count: e.DeprecatedCount, FirstTimestamp: e.DeprecatedFirstTimestamp, LastTimestamp: e.DeprecatedLastTimestamp,
	}
}
