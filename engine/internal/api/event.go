package api

import (
	"encoding/binary"
	"slices"
	"strconv"

	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

const (
	eventLifetime = model.Hour

	// A source may write 25 events of a type about an object, and then one every five minutes.
	eventBurst  = 25
	eventRefill = 5 * model.Minute

	// The tenth different message for one reason, with no ten-minute gap, is combined with those that follow.
	similarLimit  = 10
	similarWindow = 10 * model.Minute
)

// Recorder writes events as one component.
type Recorder struct {
	Component string
	Host      string
	// FieldPath names the part of the object that the events are about, such as "spec.containers{app}".
	FieldPath string
	// Late is how long ago the events happened, for a source that could not write them then.
	Late model.Time
}

// eventStream is what a source remembers of its events of one type about one object.
type eventStream struct {
	// spent is the time by which every token used so far has come back.
	spent   model.Time
	similar []similarEvents
}

type similarEvents struct {
	reason   string
	messages []string
	last     model.Time
}

// eventSeries is one message that may repeat.
type eventSeries struct {
	key     string
	stream  string
	count   int32
	first   model.Time
	written string
}

var (
	eventStreams = sim.NewTable[eventStream]()
	seriesByText = sim.NewTable[eventSeries]()
	// seriesByAge orders the series by the version of their last write, which is the order in which they expire.
	seriesByAge = sim.NewTable[agedSeries]()

	eventSweep = sim.Work{Actor: model.Actor{Name: model.APIServer}, Purpose: "events"}
)

type agedSeries struct {
	text string
	at   model.Time
}

// EventSweeper removes events an hour after their last write.
var EventSweeper = sim.Actor{
	Name: model.APIServer,
	Act: func(w *sim.World, _ sim.Work) {
		expireEvents(w)
		if seriesByAge.Len(w) > 0 {
			w.Arm(eventSweep, w.Now()+model.Minute)
		}
	},
	Start: func(w *sim.World) { w.Arm(eventSweep, w.Now()) },
}

// Normal records that something went as it should.
func (r Recorder) Normal(w *sim.World, about model.Object, reason, message string) {
	r.record(w, about, v1.EventTypeNormal, reason, message)
}

// Warn records that something went wrong.
func (r Recorder) Warn(w *sim.World, about model.Object, reason, message string) {
	r.record(w, about, v1.EventTypeWarning, reason, message)
}

func (r Recorder) record(w *sim.World, about model.Object, eventType, reason, message string) {
	// A namespace that is being emptied takes nothing new.
	if home := Namespaces.Get(w, about.GetNamespace()); home != nil && home.DeletionTimestamp != nil {
		return
	}
	streamKey := string(about.GetUID()) + "/" + r.Component + "/" + eventType
	stream := eventStreams.At(w, streamKey)
	text := streamKey + "/" + reason
	combined := stream.noteSimilar(reason, message, w.Now())
	if combined {
		message = "(combined from similar events): " + message
	} else {
		text += "/" + r.FieldPath + "/" + message
	}
	allowed := stream.takeToken(w.Now())
	eventStreams.Set(w, streamKey, stream)

	series, known := seriesByText.Get(w, text)
	if !known && !allowed {
		return
	}
	if !known {
		series = eventSeries{stream: streamKey, first: w.Now() - r.Late}
	}
	series.count++
	if allowed {
		event := r.newEvent(w, about, series)
		event.Type, event.Reason, event.Message = eventType, reason, message
		if combined {
			event.ReportingController, event.ReportingInstance = "", "" // only its source is left
		}
		Events.put(w, event)
		noteWritten(w, text, series, Key(event))
	} else {
		seriesByText.Set(w, text, series)
	}
	expireEvents(w)
}

// noteWritten starts the hour that a series' Event has to live.
func noteWritten(w *sim.World, text string, series eventSeries, key string) {
	seriesByAge.Delete(w, series.written)
	series.key, series.written = key, string(binary.BigEndian.AppendUint64(nil, Version(w)))
	seriesByAge.Set(w, series.written, agedSeries{text: text, at: w.Now()})
	seriesByText.Set(w, text, series)
	if w.Armed(eventSweep) == nil {
		w.Arm(eventSweep, w.Now()+model.Minute)
	}
}

func (r Recorder) newEvent(w *sim.World, about model.Object, series eventSeries) *v1.Event {
	namespace, name := SplitKey(series.key)
	if series.key == "" {
		if namespace = about.GetNamespace(); namespace == "" {
			namespace = metav1.NamespaceDefault
		}
		// Real names end in the time in nanoseconds; the version stands in for those that the clock lacks.
		name = about.GetName() + "." + strconv.FormatInt(w.Now().Stamp().UnixNano()+int64(Version(w)%1e6), 16)
	}
	version, kind := about.GetObjectKind().GroupVersionKind().ToAPIVersionAndKind()
	return &v1.Event{
		TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Event"},
		ObjectMeta: metav1.ObjectMeta{
			Namespace: namespace, Name: name, UID: types.UID(w.UUID("event", name)), CreationTimestamp: Stamp(series.first),
		},
		InvolvedObject: v1.ObjectReference{
			APIVersion: version, Kind: kind, Namespace: about.GetNamespace(), Name: about.GetName(),
			UID: about.GetUID(), ResourceVersion: about.GetResourceVersion(), FieldPath: r.FieldPath,
		},
		Source:              v1.EventSource{Component: r.Component, Host: r.Host},
		ReportingController: r.Component,
		ReportingInstance:   r.Host,
		Count:               series.count,
		FirstTimestamp:      Stamp(series.first),
		LastTimestamp:       Stamp(w.Now() - r.Late),
	}
}

// noteSimilar counts a message, and reports whether it is to be combined with others of its reason.
func (s *eventStream) noteSimilar(reason, message string, now model.Time) bool {
	s.similar = slices.Clone(s.similar)
	at := slices.IndexFunc(s.similar, func(similar similarEvents) bool { return similar.reason == reason })
	if at < 0 {
		at, s.similar = len(s.similar), append(s.similar, similarEvents{reason: reason})
	}
	similar := &s.similar[at]
	if now-similar.last > similarWindow {
		similar.messages = nil
	}
	similar.last = now
	if slices.Contains(similar.messages, message) {
		return false
	}
	if len(similar.messages) == similarLimit-1 {
		return true
	}
	similar.messages = append(slices.Clip(similar.messages), message)
	return false
}

func (s *eventStream) takeToken(now model.Time) bool {
	spent := max(s.spent, now) + eventRefill
	if spent-now > eventBurst*eventRefill {
		return false
	}
	s.spent = spent
	return true
}

func expireEvents(w *sim.World) {
	for {
		written, oldest, found := seriesByAge.First(w)
		if !found || oldest.at+eventLifetime > w.Now() && seriesByAge.Len(w) <= w.Limits.Events {
			return
		}
		series := seriesByText.At(w, oldest.text)
		seriesByAge.Delete(w, written)
		seriesByText.Delete(w, oldest.text)
		if len(seriesByText.Keys(w, series.stream+"/")) == 0 {
			eventStreams.Delete(w, series.stream)
		}
		if Events.rows.Has(w, series.key) {
			Events.remove(w, series.key)
		}
	}
}
