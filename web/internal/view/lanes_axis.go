package view

import (
	"math"
	"slices"

	"github.com/kubestep/kubestep/engine/model"
)

// axisLength is the place of the right end of an axis.
const axisLength = 10_000

// axis places times. It is even between one anchor and the next.
type axis struct {
	anchors []model.Time
	places  []float64
}

// axisOf gives each wait a width that grows only as its square root, unless time is to be even.
// A start of two seconds can then be read beside a silence of five minutes.
func axisOf(record *Record, even bool) axis {
	const grain = 100 * model.Millisecond
	end := max(record.To, record.From+model.Second)
	a := axis{anchors: []model.Time{record.From, end}}
	anchor := func(at model.Time) {
		if at = at / grain * grain; !even && at > record.From && at < end && at != a.anchors[len(a.anchors)-1] {
			a.anchors = append(a.anchors, at)
		}
	}
	for _, entry := range record.Entries {
		anchor(entry.Time)
	}
	for _, lane := range record.Lanes {
		for _, stretch := range lane.Stretches {
			anchor(stretch.From)
			anchor(stretch.To)
		}
	}
	slices.Sort(a.anchors)
	a.anchors = slices.Compact(a.anchors)
	a.places = make([]float64, len(a.anchors))
	for i := 1; i < len(a.anchors); i++ {
		a.places[i] = a.places[i-1] + math.Sqrt(float64(a.anchors[i]-a.anchors[i-1]))
	}
	return a
}

func (a axis) place(at model.Time) int {
	next, _ := slices.BinarySearch(a.anchors, at)
	switch next {
	case 0:
		return 0
	case len(a.anchors):
		return axisLength
	}
	part := float64(at-a.anchors[next-1]) / float64(a.anchors[next]-a.anchors[next-1])
	return int(math.Round((a.places[next-1] + part*(a.places[next]-a.places[next-1])) / a.places[len(a.places)-1] * axisLength))
}

// ticks takes the roundest times first, and finer ones wherever there is still room.
func (a axis) ticks() (ticks []LaneTick) {
	const apart, mostTries = axisLength / 16, 5000
	from, to := a.anchors[0], a.anchors[len(a.anchors)-1]
	var gaps []model.Time
	for gap := model.Hour; gap < to-from; gap *= 2 {
		gaps = append(gaps, 2*gap)
	}
	slices.Reverse(gaps)
	for _, seconds := range []model.Time{3600, 1800, 600, 300, 60, 30, 10, 5, 1} {
		gaps = append(gaps, seconds*model.Second)
	}
	for _, gap := range gaps {
		// On an even axis, a gap whose ticks do not all fit would leave an uneven few.
		if (to-from)/gap > mostTries || len(a.anchors) == 2 && gap*axisLength/(to-from) < apart {
			break
		}
		for at := (from + gap - 1) / gap * gap; at <= to; at += gap {
			place := a.place(at)
			if !slices.ContainsFunc(ticks, func(t LaneTick) bool { return max(t.Place-place, place-t.Place) < apart }) {
				ticks = append(ticks, LaneTick{place, model.EndOf(at), Clock(at)})
			}
		}
	}
	slices.SortFunc(ticks, func(x, y LaneTick) int { return x.Place - y.Place })
	return ticks
}
