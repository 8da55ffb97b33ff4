package view

import (
	"cmp"
	"slices"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kubestep/kubestep/engine"
	"github.com/kubestep/kubestep/engine/model"
	"github.com/kubestep/kubestep/web/internal/words"
)

// recordVersion rises when a field of a Record goes or changes its meaning.
const recordVersion = 1

// Record is what has happened to one Pod or in the whole lab, as far as the branch has been run.
// The page draws it as lanes, and its JSON is a documented format.
type Record struct {
	Format  string `json:"format"`
	Version int    `json:"version"`
	Title   string `json:"title"`
	// Pod and UID are empty for the whole lab.
	Pod     string         `json:"pod,omitempty"`
	UID     types.UID      `json:"uid,omitempty"`
	From    model.Time     `json:"fromMs"`
	To      model.Time     `json:"toMs"`
	Summary []RecordFigure `json:"summary"`
	Lanes   []*RecordLane  `json:"lanes"`
	Entries []*RecordEntry `json:"entries"`
	Omitted RecordOmitted  `json:"omitted"`
}

// RecordFigure is one line of the summary.
type RecordFigure struct {
	Name  string `json:"name"`
	Label string `json:"label"`
	Text  string `json:"text"`
	Tone  Tone   `json:"tone,omitempty"`
}

// RecordOmitted counts what a big lab has had left out.
type RecordOmitted struct {
	Pods    int `json:"pods"`
	Nodes   int `json:"nodes"`
	Entries int `json:"entries"`
}

// The kinds of lanes and entries.
const (
	kindStatus    = "status"
	kindCondition = "condition"
	kindPod       = "pod"
	kindNode      = "node"
	kindEndpoint  = "endpoint"
	kindRequests  = "requests"
	kindCommand   = "command"
	kindFault     = "fault"
	kindControl   = "control-plane"
	kindAction    = "node-action"
	kindEvent     = "event"
)

// RecordLane is one thing over time.
type RecordLane struct {
	Kind      string           `json:"kind"`
	Name      string           `json:"name"`
	Object    string           `json:"object,omitempty"`
	UID       types.UID        `json:"uid,omitempty"`
	Stretches []RecordStretch  `json:"stretches,omitempty"`
	Requests  []RecordRequests `json:"requests,omitempty"`

	marks []*RecordEntry
	// open is set while the last stretch goes on.
	open bool
}

// RecordStretch is a time in which a lane had one state.
type RecordStretch struct {
	At      model.Moment `json:"at"`
	From    model.Time   `json:"fromMs"`
	To      model.Time   `json:"toMs"`
	State   string       `json:"state"`
	Reason  string       `json:"reason,omitempty"`
	Message string       `json:"message,omitempty"`
	Tone    Tone         `json:"tone"`
}

// RecordEntry is something that happened. One that was repeated has a Count, and the time of the Last.
type RecordEntry struct {
	At     model.Moment `json:"at"`
	Time   model.Time   `json:"ms"`
	Kind   string       `json:"kind"`
	Object string       `json:"object,omitempty"`
	Who    string       `json:"who"`
	Reason string       `json:"reason,omitempty"`
	Text   string       `json:"text"`
	Count  int          `json:"count,omitempty"`
	Last   model.Time   `json:"lastMs,omitempty"`
	Tone   Tone         `json:"tone,omitempty"`

	// Of a big lab's many entries, only those that are shown have their actor and why put into words.
	actor    model.Actor
	why      model.Reason
	sentence words.Sentence
}

// enter has the lane take a state, unless it has it.
func (l *RecordLane) enter(at model.Moment, next RecordStretch) (changed bool) {
	if last := len(l.Stretches) - 1; l.open && l.Stretches[last].State == next.State && l.Stretches[last].Reason == next.Reason && l.Stretches[last].Tone == next.Tone {
		return false
	}
	l.leave(at.Time)
	next.At, next.From = at, at.Time
	l.Stretches, l.open = append(l.Stretches, next), true
	return true
}

func (l *RecordLane) leave(at model.Time) {
	if l.open {
		l.Stretches[len(l.Stretches)-1].To, l.open = at, false
	}
}

// recorder fills a Record in from the kept steps.
type recorder struct {
	*Scene
	*Record
	known  *engine.Cluster
	events map[types.UID]*RecordEntry
	// requests has a lane for each flow of the record.
	requests map[model.Ref]*RecordLane
	failures map[failureKey]*RecordEntry
}

func (s *Scene) newRecorder() *recorder {
	known := s.History.Furthest()
	return &recorder{
		Scene: s, Record: &Record{Format: "kubestep-record", Version: recordVersion, To: known.Now().Time, Entries: []*RecordEntry{}}, known: known,
		events: map[types.UID]*RecordEntry{}, requests: map[model.Ref]*RecordLane{}, failures: map[failureKey]*RecordEntry{},
	}
}

func (r *recorder) namedLane(kind string) *RecordLane {
	return &RecordLane{Kind: kind, Name: r.words.Say("lanes.kind." + kind)}
}

// add lists an entry, and marks it on those of the lanes that are not nil.
func (r *recorder) add(entry *RecordEntry, lanes ...*RecordLane) *RecordEntry {
	entry.Time = entry.At.Time
	r.Entries = append(r.Entries, entry)
	for _, lane := range lanes {
		if lane != nil {
			lane.marks = append(lane.marks, entry)
		}
	}
	return entry
}

func isFromOutside(step *model.Step) bool {
	return step.Command != nil || step.Actor.Name == model.ChaosMode
}

func entryOf(step *model.Step) *RecordEntry {
	entry := &RecordEntry{At: step.At, Kind: kindControl, Tone: turnOf(step), actor: step.Actor, why: step.Why}
	if step.Subject.Name != "" {
		entry.Object = step.Subject.String()
	}
	switch command := step.Command; {
	case step.Why.Key == "user.refused":
		entry.Kind = kindCommand
	case command != nil && command.Cure != "", step.Why.Key == "chaos.cures":
		entry.Kind, entry.Tone = kindCommand, Good
	case command != nil && command.Fault != "", step.Actor.Name == model.ChaosMode:
		entry.Kind, entry.Tone = kindFault, Bad
	case command != nil:
		entry.Kind = kindCommand
	case step.Actor.Name == model.Clients:
		entry.Kind = kindRequests
	case step.Actor.Node != "":
		entry.Kind = kindAction
	}
	return entry
}

// noteEvent makes one entry of all the writes of an Event.
func (r *recorder) noteEvent(at model.Moment, event *v1.Event, lane *RecordLane) {
	entry := r.events[event.UID]
	if entry == nil {
		about := involvedIn(event)
		entry = r.add(&RecordEntry{
			At: at, Kind: kindEvent, Object: about.String(), Who: cmp.Or(event.Source.Component, event.ReportingController), Reason: event.Reason,
			sentence: words.Sentence{{Text: event.Reason, Style: words.Strong}, {Text: " " + event.Message}},
		}, lane)
		if r.events[event.UID] = entry; event.Type == v1.EventTypeWarning {
			entry.Tone = Bad
		}
	}
	if event.Count > 1 {
		entry.Count, entry.Last = int(event.Count), min(max(model.TimeOf(event.LastTimestamp.Time), entry.Time), r.known.Now().Time)
	}
}

// noteStoredEvents adds what routine steps have written, which are not kept. uid picks an object, if it is not "".
func (r *recorder) noteStoredEvents(uid types.UID, lane *RecordLane) {
	for _, object := range r.known.List("Event", "") {
		if event := object.(*v1.Event); uid == "" || event.InvolvedObject.UID == uid {
			// A timestamp has whole seconds, and the event is there by the end of its second.
			first := min(max(model.TimeOf(event.FirstTimestamp.Time)+model.Second-1, r.From), r.known.Now().Time)
			r.noteEvent(model.EndOf(first), event, lane)
		}
	}
}

func podStretch(pod *v1.Pod) RecordStretch {
	badge := podBadge(pod, engine.Summarize(pod))
	stretch := RecordStretch{State: badge.Text, Tone: badge.Tone}
	for _, c := range pod.Status.Conditions {
		if c.Type == v1.PodScheduled && c.Reason == v1.PodReasonUnschedulable {
			stretch.Reason, stretch.Message, stretch.Tone = c.Reason, c.Message, Bad
		}
	}
	// Of a Pod on a silent node, kubectl still counts the containers as ready.
	if badge.Tone == Waiting && conditionOf(pod, v1.ContainersReady) == v1.ConditionTrue {
		stretch.Reason = "NotReady"
	}
	return stretch
}

func nodeStretch(node *v1.Node) RecordStretch {
	stretch := RecordStretch{State: "NotReady", Tone: Bad}
	for _, c := range node.Status.Conditions {
		if c.Type == v1.NodeReady && c.Status == v1.ConditionTrue {
			stretch = RecordStretch{State: "Ready", Tone: Good}
		} else if c.Type == v1.NodeReady {
			stretch.Message = c.Message
		}
	}
	add := func(word string) {
		if stretch.State += "," + word; stretch.Tone == Good {
			stretch.Tone = Waiting
		}
	}
	for _, c := range node.Status.Conditions {
		if c.Type != v1.NodeReady && c.Status == v1.ConditionTrue {
			add(string(c.Type))
		}
	}
	if node.Spec.Unschedulable {
		add("SchedulingDisabled")
	}
	return stretch
}

// nodeLanes has one for each node that there has been, by name.
func (r *recorder) nodeLanes() map[string]*RecordLane {
	lanes := map[string]*RecordLane{}
	// The nodes that a cluster begins with are there before the first step.
	laneOf := func(name string, first model.Object) *RecordLane {
		if lanes[name] == nil {
			lanes[name] = &RecordLane{Kind: kindNode, Name: name, Object: nodeRef(name).String()}
			if node, was := first.(*v1.Node); was {
				lanes[name].enter(model.Moment{}, nodeStretch(node))
			}
		}
		return lanes[name]
	}
	for _, step := range r.History.Reached() {
		for _, change := range step.Changes {
			if node, is := change.After.(*v1.Node); is {
				laneOf(node.Name, change.Before).enter(step.At, nodeStretch(node))
			} else if change.Ref.Kind == "Node" {
				laneOf(change.Ref.Name, change.Before).leave(step.At.Time)
			}
		}
	}
	for _, node := range r.known.List("Node", "") {
		laneOf(node.GetName(), node)
	}
	return lanes
}

func (r *recorder) figure(name, text string, tone Tone) {
	r.Summary = append(r.Summary, RecordFigure{name, r.words.Say("lanes.figure." + name), text, tone})
}

// count is a figure that is bad unless it is 0.
func (r *recorder) count(name string, count int) {
	if count == 0 {
		r.figure(name, "0", "")
	} else {
		r.figure(name, number(count), Bad)
	}
}

// finish puts everything in order, and cuts the lanes to the record's time.
func (r *recorder) finish(lanes ...*RecordLane) *Record {
	byMoment := func(a, b *RecordEntry) int { return a.At.Compare(b.At) }
	slices.SortStableFunc(r.Entries, byMoment)
	for _, lane := range lanes {
		lane.leave(r.known.Now().Time)
		slices.SortStableFunc(lane.marks, byMoment)
		lane.Stretches = slices.DeleteFunc(lane.Stretches, func(s RecordStretch) bool { return s.To < r.From || s.From > r.To })
		for i := range lane.Stretches {
			s := &lane.Stretches[i]
			if s.To = min(s.To, r.To); s.From < r.From {
				s.At, s.From = model.EndOf(r.From), r.From
			}
		}
	}
	r.Record.Lanes = lanes
	return r.Record
}

// putInWords gives an entry its Who and Text.
func (s *Scene) putInWords(entry *RecordEntry) {
	if entry.sentence == nil {
		entry.sentence = s.words.Reason(entry.why)
	}
	if entry.actor.Name != "" {
		entry.Who = Who(s.words, entry.actor)
	}
	entry.Text = entry.sentence.String()
}

// abridged keeps the first entries and the last, and says how many it has left out between them.
func abridged(entries []*RecordEntry, most int) (first, last []*RecordEntry, omitted int) {
	if omitted = len(entries) - most; omitted <= 0 {
		return entries, nil, 0
	}
	return entries[:most/4], entries[most/4+omitted:], omitted
}

// Export is the Record of a Pod, or with no target of the lab, with its entries in words.
func (s *Scene) Export(target string, uid types.UID) (record *Record, err error) {
	const mostRows, mostEntries = 1000, 10_000
	if target == "" {
		record = s.labRecord("", mostRows)
	} else if record, err = s.podRecord(target, uid); err != nil {
		return nil, err
	}
	first, last, omitted := abridged(record.Entries, mostEntries)
	record.Entries, record.Omitted.Entries = append(slices.Clip(first), last...), omitted
	for _, entry := range record.Entries {
		s.putInWords(entry)
	}
	record.Lanes = slices.DeleteFunc(record.Lanes, func(l *RecordLane) bool { return len(l.Stretches)+len(l.Requests) == 0 })
	return record, nil
}
