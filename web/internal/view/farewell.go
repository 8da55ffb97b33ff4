package view

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/kubestep/kubestep/engine/model"
	"github.com/kubestep/kubestep/web/internal/words"
)

// Farewell shows, on one time axis, when each party learns that a Pod is going.
type Farewell struct {
	ID, Title string
	Open      bool
	Lanes     []Lane
	Verdict   words.Sentence
	Tone      Tone
}

// Lane is one party. Text says when it learned.
type Lane struct {
	Label, Tip, Text string
	Spans            []Span
}

// Span is a stretch of a lane, in thousandths of the axis. Kind is "sends", "loses", "serves" or "drains".
type Span struct {
	Kind     string
	From, To int
	Tip      string
}

// farewells lists those of a Pod, or the latest of a Service's Pods, or of all that are behind an Ingress.
func (s *Scene) farewells(ref model.Ref) (all []Farewell) {
	const most = 3
	for _, f := range slices.Backward(s.cluster.Farewells()) {
		behind := ref.Kind == "Ingress" && f.BehindIngress && f.Service.Namespace == ref.Namespace
		if len(all) < most && (f.Pod == ref || f.Service == ref || behind) {
			all = append(all, s.farewell(f))
			all[0].Open = true
		}
	}
	return all
}

func (s *Scene) farewell(f model.Farewell) Farewell {
	now := s.cluster.Now().Time
	// The kubelet may have been quicker than the EndpointSlice controller.
	start := min(f.Marked, cmp.Or(f.Signalled, f.Marked))
	orNow := func(t model.Time) model.Time { return cmp.Or(t, now) }
	closed, ended := orNow(cmp.Or(f.Closed, f.Ended)), orNow(f.Ended)
	lastSender := orNow(f.LastTable)
	if f.BehindIngress {
		lastSender = max(lastSender, orNow(f.Ingress))
	}
	// A long drain is cut short, or it would squeeze the race into a sliver.
	length := max((max(lastSender, closed)-start)*5/4, model.Second)
	span := func(kind string, from, to model.Time) []Span {
		if to <= from {
			return nil
		}
		place := func(t model.Time) int { return int(min(1000*(t-start)/length, 1000)) }
		return []Span{{kind, place(from), place(to), s.words.Say("farewell." + kind)}}
	}
	after := func(t model.Time) string {
		return s.words.Say("unit.seconds", "count", fmt.Sprintf("+%.1f", float64(t-start)/float64(model.Second)))
	}
	lane := func(name string, learned model.Time, spans ...[]Span) Lane {
		text := s.words.Say("farewell.notYet")
		if learned != 0 {
			text = after(learned)
		}
		return Lane{Label: s.words.Say("farewell." + name), Tip: s.words.Say("farewell." + name + ".tip"), Text: text, Spans: slices.Concat(spans...)}
	}
	sender := func(name string, learned model.Time) Lane {
		return lane(name, learned, span("sends", start, min(orNow(learned), closed)), span("loses", closed, orNow(learned)))
	}
	ingress := Lane{Label: s.words.Say("farewell.ingress"), Tip: s.words.Say("farewell.ingress.tip"), Text: s.words.Say("farewell.none")}
	if f.BehindIngress {
		ingress = sender("ingress", f.Ingress)
	}
	process := lane("process", f.Signalled, span("serves", start, closed), span("drains", closed, ended))
	drawn := Farewell{
		ID: "farewell-" + f.Service.Name + "-" + f.Pod.Name + "-" + number(f.Marked), Title: s.words.Say("farewell.title", "pod", shortName(f.Pod.Name)),
		Lanes: []Lane{ingress, sender("tables", f.LastTable), process, sender("clients", cmp.Or(f.Closed, f.Ended))},
	}
	switch gap := lastSender - closed; {
	case gap > 0:
		drawn.Tone, drawn.Verdict = Bad, s.words.Rich("farewell.gap", "gap", fmt.Sprintf("%.1f", max(float64(gap)/float64(model.Second), 0.1)))
	case f.Killed:
		drawn.Tone, drawn.Verdict = Waiting, s.words.Rich("farewell.killed", "at", after(f.Ended))
	case f.Ended != 0:
		drawn.Tone, drawn.Verdict = Good, s.words.Rich("farewell.clean", "at", after(f.Ended))
	}
	return drawn
}
