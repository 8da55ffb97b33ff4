package trend

import (
	"fmt"

	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

// mostPoints bounds a series. One that reaches it is thinned to half as many, or fewer.
const mostPoints = 400

// head is the end of a series. Changes within one grain of time share a point.
type head struct {
	last  model.Point
	count int
	grain model.Time
}

var (
	heads = sim.NewTable[head]()
	// points has a row for each point, so that the copies of a cluster share their past.
	points = sim.NewTable[model.Point]()
)

func pointKey(series string, at model.Time) string { return fmt.Sprintf("%s %012d", series, at) }

func pointsOf(w *sim.World, series string) []model.Point { return points.Values(w, series+" ") }

// note has a series take a value from now on.
func note(w *sim.World, series string, value int64) {
	h, known := heads.Get(w, series)
	if known && h.last.Value == value || !known && value == model.NoValue {
		return
	}
	if h.count == mostPoints {
		past := pointsOf(w, series)
		drop(w, series)
		h = head{grain: w.Now()/(mostPoints/2) + 1}
		for _, point := range past {
			h.add(w, series, point)
		}
	}
	h.add(w, series, model.Point{At: w.Now(), Value: value, Low: value, High: value})
	heads.Set(w, series, h)
}

func (h *head) add(w *sim.World, series string, point model.Point) {
	if grain := max(h.grain, 1); h.count > 0 && point.At/grain == h.last.At/grain {
		point.At, point.Low, point.High = h.last.At, min(point.Low, h.last.Low), max(point.High, h.last.High)
	} else {
		h.count++
	}
	h.last = point
	points.Set(w, pointKey(series, point.At), point)
}

func drop(w *sim.World, series string) {
	for _, key := range points.Keys(w, series+" ") {
		points.Delete(w, key)
	}
	heads.Delete(w, series)
}
