package view

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/types"

	"github.com/kubestep/kubestep/engine/model"
	"github.com/kubestep/kubestep/web/internal/words"
)

// Lanes is a Record as the page draws it. Places are in parts of axisLength.
type Lanes struct {
	// Name is that of the Pod, or "" for the lab. Missing is set if the branch has no such Pod.
	Title, Name string
	Missing     bool
	// Query opens these lanes, and OtherScale the same with time even or not.
	Query, OtherScale string
	Even              bool
	// Searchable is set if there are more rows than fit.
	Searchable bool
	Summary    []RecordFigure
	Omissions  []string
	Now        int
	Ticks      []LaneTick
	Groups     []LaneGroup
	Log        []LaneLine
}

// LaneTick is a time on the axis.
type LaneTick struct {
	Place int
	At    model.Moment
	Label string
}

// LaneGroup is the rows under one heading.
type LaneGroup struct {
	Name, Title string
	Rows        []LaneRow
}

// LaneRow is one lane. Opens is the query of its Pod's own lanes. Served and Failed are SVG paths in a box of 1000 by 100.
type LaneRow struct {
	Kind, Prefix, Name, Tip string
	Opens                   string
	Gone                    bool
	Bars                    []LaneBar
	Marks                   []LaneMark
	Served, Failed          string
}

// LaneBar is a stretch of one state.
type LaneBar struct {
	From, To  int
	At        model.Moment
	Tone      Tone
	Text, Tip string
}

// LaneMark is an entry, or several that would overlap. Its repeats go on to Until, and its Text may take the place up to Room.
type LaneMark struct {
	Place, Until, Room int
	At                 model.Moment
	Kind               string
	Tone               Tone
	Text, Tip          string
}

// LaneLine is an entry in the list below. With a Gap it stands for those that are left out.
type LaneLine struct {
	At                      model.Moment
	Clock, Kind, Who, About string
	Tone                    Tone
	Sentence                words.Sentence
	Repeats, Gap            string
	// Next is set for the first of those that lie ahead.
	Ahead, Next bool
}

// Lanes draws the record that a query names: with "pod" and perhaps "uid" that of a Pod, and otherwise the lab's,
// whose rows "search" picks. With "even", time has one scale throughout.
func (s *Scene) Lanes(query string) Lanes {
	const mostRows = 60
	values, _ := url.ParseQuery(query) // what can be read of it counts
	var record *Record
	if target := values.Get("pod"); target == "" {
		record = s.labRecord(values.Get("search"), mostRows)
	} else if record, _ = s.podRecord(target, types.UID(values.Get("uid"))); record == nil {
		return Lanes{Title: s.words.Say("lanes.title"), Name: target, Missing: true}
	}
	lanes := Lanes{
		Title: record.Title, Even: values.Has("even"), Summary: record.Summary, Omissions: s.omissions(record.Omitted), Log: s.laneLog(record),
		Searchable: record.Pod == "" && (values.Has("search") || record.Omitted != RecordOmitted{}),
	}
	if record.Pod != "" {
		lanes.Title, lanes.Name = s.words.Say("lanes.lifeOf"), record.Pod[strings.LastIndex(record.Pod, "/")+1:]
		values.Set("uid", string(record.UID))
	}
	if lanes.Query = values.Encode(); lanes.Even {
		values.Del("even")
	} else {
		values.Set("even", "")
	}
	lanes.OtherScale = values.Encode()
	scale := axisOf(record, lanes.Even)
	lanes.Now, lanes.Ticks = scale.place(s.cluster.Now().Time), scale.ticks()
	for _, lane := range record.Lanes {
		group := groupOf(lane.Kind, record.Pod != "")
		if len(lanes.Groups) == 0 || lanes.Groups[len(lanes.Groups)-1].Name != group {
			lanes.Groups = append(lanes.Groups, LaneGroup{Name: group, Title: s.words.Say("lanes.group." + group)})
		}
		last := &lanes.Groups[len(lanes.Groups)-1]
		last.Rows = append(last.Rows, s.laneRow(lane, scale, record.To))
	}
	return lanes
}

func lifeQuery(ref model.Ref) string {
	if ref.Kind != "Pod" {
		return ""
	}
	return url.Values{"pod": {ref.String()}}.Encode()
}

func groupOf(kind string, ofPod bool) string {
	switch kind {
	case kindStatus, kindCondition:
		return "conditions"
	case kindNode, kindAction:
		return map[bool]string{true: "node", false: "nodes"}[ofPod]
	case kindEndpoint, kindRequests:
		return "traffic"
	case kindPod:
		return "pods"
	}
	return "cluster"
}

func (s *Scene) omissions(omitted RecordOmitted) (notes []string) {
	for i, count := range []int{omitted.Pods, omitted.Nodes, omitted.Entries} {
		if count > 0 {
			notes = append(notes, s.words.Say("lanes.omitted."+[]string{"pods", "nodes", "entries"}[i], "count", number(count)))
		}
	}
	return notes
}

func (s *Scene) laneRow(lane *RecordLane, scale axis, end model.Time) LaneRow {
	row := LaneRow{Kind: lane.Kind, Name: lane.Name, Tip: s.words.Say("lanes.tip."+lane.Kind, "name", lane.Name), Bars: s.laneBars(lane, scale), Marks: s.laneMarks(lane, scale)}
	switch lane.Kind {
	case kindPod:
		row.Prefix, row.Name = words.SplitName(lane.Name)
		row.Opens = url.Values{"pod": {lane.Object}, "uid": {string(lane.UID)}}.Encode()
		row.Gone = len(lane.Stretches) > 0 && lane.Stretches[len(lane.Stretches)-1].To < end
	case kindCondition:
		row.Tip = cmp.Or(s.words.Say("lanes.condition."+lane.Name), row.Tip)
	case kindEndpoint:
		row.Name = s.fullLaneName(lane)
	case kindRequests:
		row.Served, row.Failed = requestPaths(lane.Requests, scale)
	}
	return row
}

func (s *Scene) stretchText(lane *RecordLane, stretch RecordStretch) string {
	switch {
	case lane.Kind == kindRequests && stretch.Reason != "":
		return s.words.Say("lanes.request", "length", s.lengthText(stretch.To-stretch.From), "result", stretch.Reason)
	case lane.Kind == kindRequests, lane.Kind == kindEndpoint:
		return s.words.Say("lanes.state." + stretch.State)
	case stretch.Reason != "":
		return stretch.State + " · " + stretch.Reason
	}
	return stretch.State
}

var toneUrgency = map[Tone]int{Bad: 3, Waiting: 2, Good: 1}

// laneBars lets the worst of a crowd of stretches stand for them all.
func (s *Scene) laneBars(lane *RecordLane, scale axis) (bars []LaneBar) {
	const most = 60
	narrowest := 0
	if len(lane.Stretches) > most {
		narrowest = axisLength / most
	}
	var shown []RecordStretch
	for _, stretch := range lane.Stretches {
		last := len(bars) - 1
		if last < 0 || bars[last].To-bars[last].From >= narrowest {
			bars, shown = append(bars, LaneBar{From: scale.place(stretch.From), To: scale.place(stretch.To)}), append(shown, stretch)
		} else if bars[last].To = scale.place(stretch.To); toneUrgency[stretch.Tone] > toneUrgency[shown[last].Tone] {
			shown[last] = stretch
		}
	}
	for i, stretch := range shown {
		bar := &bars[i]
		bar.At, bar.Tone, bar.Text = stretch.At, stretch.Tone, s.stretchText(lane, stretch)
		bar.Tip = strings.TrimSpace(fmt.Sprintf("%s  %s (%s)  %s", exactClock(stretch.From), bar.Text, s.lengthText(stretch.To-stretch.From), clipped(stretch.Message)))
		if bar.To-bar.From < axisLength/19 {
			bar.Text = ""
		}
	}
	return bars
}

// clipped keeps a message to what a tip can hold.
func clipped(text string) string {
	const longest = 300
	if letters := []rune(text); len(letters) > longest {
		return string(letters[:longest]) + "…"
	}
	return text
}

// laneMarks lets the worst of the entries that would overlap stand for them all, and of equals the first.
func (s *Scene) laneMarks(lane *RecordLane, scale axis) (marks []LaneMark) {
	apart := axisLength / 110
	if lane.Kind == kindPod || lane.Kind == kindNode {
		// There may be many such rows.
		apart = max(apart, min(len(lane.marks)*10, axisLength/30))
	}
	for rest := lane.marks; len(rest) > 0; {
		place, chosen, count := scale.place(rest[0].Time), rest[0], 0
		for ; count < len(rest) && scale.place(rest[count].Time) < place+apart; count++ {
			if toneUrgency[rest[count].Tone] > toneUrgency[chosen.Tone] {
				chosen = rest[count]
			}
		}
		rest = rest[count:]
		mark := LaneMark{Place: place, Until: max(scale.place(chosen.Last), place), Room: axisLength, At: chosen.At, Kind: chosen.Kind, Tone: chosen.Tone}
		if len(rest) > 0 {
			mark.Room = scale.place(rest[0].Time)
		}
		s.putInWords(chosen)
		if mark.Tip = clipped(chosen.Text); chosen.actor.Name != model.User {
			mark.Tip = s.words.Say("lanes.pair", "label", chosen.Who, "text", mark.Tip)
		}
		mark.Tip = exactClock(chosen.Time) + "  " + mark.Tip
		if chosen.Count > 1 {
			mark.Tip += " (" + s.repeats(chosen) + ")"
		}
		if count > 1 {
			mark.Tip += " " + s.words.Say("lanes.more", "count", number(count-1))
		}
		if len(lane.Stretches)+len(lane.Requests) == 0 {
			mark.Text = caption(chosen, mark.Room-place)
		}
		marks = append(marks, mark)
	}
	return marks
}

// caption is the stressed word of an event or a node's action, or with room enough the sentence, which the page cuts short.
func caption(entry *RecordEntry, room int) string {
	stressed := slices.IndexFunc(entry.sentence, func(piece words.Piece) bool { return piece.Style == words.Strong })
	switch {
	case room < axisLength/24:
		return ""
	case entry.Kind == kindEvent && entry.Count > 1:
		return entry.Reason + " ×" + number(entry.Count)
	case stressed >= 0 && (entry.Kind == kindEvent || entry.actor.Name == model.Kubelet && room < axisLength/2):
		return entry.sentence[stressed].Text
	case room < axisLength/9:
		return ""
	}
	return clipped(entry.Text)
}

func (s *Scene) repeats(entry *RecordEntry) string {
	return s.words.Say("lanes.repeats", "times", number(entry.Count), "last", Clock(entry.Last))
}

func (s *Scene) kindText(entry *RecordEntry) string {
	if entry.Kind == kindEvent && entry.Tone == Bad {
		return s.words.Say("lanes.entry.warning")
	}
	return s.words.Say("lanes.entry." + entry.Kind)
}

// requestPaths draws requests a second. A failure always has some height and width.
func requestPaths(all []RecordRequests, scale axis) (served, failed string) {
	rate := func(count int, r RecordRequests) float64 { return float64(count) / float64(r.To-r.From) }
	var top float64
	for _, r := range all {
		top = max(top, rate(r.Served+r.Failed, r))
	}
	var good, bad strings.Builder
	for _, r := range all {
		from, to := float64(scale.place(r.From))*laneWidth/axisLength, float64(scale.place(r.To))*laneWidth/axisLength
		if r.Served > 0 {
			fmt.Fprintf(&good, "M%.1f 100V%.0fH%.1fV100Z", from, laneHeight*(1-rate(r.Served+r.Failed, r)/top), to)
		}
		if r.Failed > 0 {
			fmt.Fprintf(&bad, "M%.1f 100V%.0fH%.1fV100Z", min(from, to-2), laneHeight*(1-max(rate(r.Failed, r)/top, 0.15)), to)
		}
	}
	return good.String(), bad.String()
}

// laneLog leaves out the lab's Normal events, which would drown the rest.
func (s *Scene) laneLog(record *Record) (lines []LaneLine) {
	const most = 200
	first, last, omitted := abridged(slices.DeleteFunc(slices.Clone(record.Entries), func(e *RecordEntry) bool {
		return record.Pod == "" && e.Kind == kindEvent && e.Tone == ""
	}), most)
	for i, entry := range slices.Concat(first, last) {
		if i == len(first) {
			lines = append(lines, LaneLine{Gap: s.words.Say("lanes.omitted.entries", "count", number(omitted))})
		}
		s.putInWords(entry)
		line := LaneLine{
			At: entry.At, Clock: exactClock(entry.Time), Kind: s.kindText(entry), Who: entry.Who, Tone: entry.Tone, Sentence: entry.sentence,
			Ahead: s.cluster.Now().Before(entry.At) && (!entry.At.IsEnd() || s.cluster.Now().Time < entry.Time),
		}
		line.Next = line.Ahead && (i == 0 || !lines[len(lines)-1].Ahead && lines[len(lines)-1].Gap == "")
		if entry.Kind == kindEvent && record.Pod == "" {
			line.About = entry.Object
		}
		if entry.Count > 1 {
			line.Repeats = s.repeats(entry)
		}
		lines = append(lines, line)
	}
	return lines
}
