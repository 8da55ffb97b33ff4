package view

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kubestep/kubestep/engine/model"
)

// Chart draws branches of history side by side. They share one clock and, lane by lane, one scale.
type Chart struct {
	Length model.Time
	Ticks  []ChartTick
	Panes  []ChartPane
}

// ChartTick is a round time on the axis.
type ChartTick struct {
	At    model.Time
	Label string
}

// ChartPane is one branch. What lies after Now is drawn faintly.
type ChartPane struct {
	Now, End model.Time
	Marks    []Mark
	Lanes    []ChartLane
}

// ChartLane is a plot of the traces that have one unit.
type ChartLane struct {
	Name, Title, Tip string
	// Subjects are what the lane can be switched to.
	Subjects []ChartSubject
	// Top labels the upper line.
	Top    string
	Traces []ChartTrace

	format func(int64) string
}

// ChartSubject is a workload, or the target of some traffic.
type ChartSubject struct {
	Target, Label string
	Chosen        bool
}

// ChartTrace is one series. Line and Area are SVG paths in a box of 1000 by 100.
type ChartTrace struct {
	Name, Label string
	Line, Area  string
	// Value is that at the pane's Now, and Readings is JSON that lists each change as a time and a text.
	Value, Readings string

	points []model.Point
	filled bool
	// alarm leaves the zeroes undrawn, so that anything else stands out.
	alarm bool
}

const (
	// shortestChart is as long as the shortest timeline.
	shortestChart         = 10 * model.Second
	laneWidth, laneHeight = 1000, 100
	noReading             = "–"
)

// drawChart lays out panes whose traces have their points.
func drawChart(length model.Time, panes ...ChartPane) Chart {
	chart := Chart{Length: max(length, shortestChart), Panes: panes}
	tops := map[string]int64{}
	for _, pane := range panes {
		chart.Length = max(chart.Length, pane.End)
		for _, lane := range pane.Lanes {
			tops[lane.Name] = max(tops[lane.Name], lane.highest())
		}
	}
	chart.Ticks = ticksOver(chart.Length, 8/len(panes))
	for _, pane := range panes {
		for i := range pane.Lanes {
			lane := &pane.Lanes[i]
			top := roundedUp(tops[lane.Name])
			lane.Top = lane.format(top)
			for j := range lane.Traces {
				lane.Traces[j].draw(chart.Length, pane.End, top)
				lane.Traces[j].read(pane.Now, lane.format)
			}
		}
	}
	return chart
}

func (l ChartLane) highest() (highest int64) {
	for _, trace := range l.Traces {
		for _, point := range trace.points {
			highest = max(highest, point.High)
		}
	}
	return highest
}

// roundedUp keeps one digit of a value, or two below 20 of its unit, so that the scale seldom moves.
func roundedUp(value int64) int64 {
	unit := int64(1)
	for value > 20*unit {
		unit *= 10
	}
	return max((value+unit-1)/unit*unit, 1)
}

func ticksOver(length model.Time, most int) (ticks []ChartTick) {
	gap := model.Hour
	for _, seconds := range []model.Time{1800, 900, 600, 300, 120, 60, 30, 15, 10, 5, 2} {
		if length <= seconds*model.Second*model.Time(most) {
			gap = seconds * model.Second
		}
	}
	for length > gap*model.Time(most) {
		gap *= 2
	}
	// The last label needs room on both sides.
	for at := gap; at <= length-length/40; at += gap {
		ticks = append(ticks, ChartTick{at, Clock(at)})
	}
	return ticks
}

// draw makes a staircase: each value holds until the next, and the last until end.
func (t *ChartTrace) draw(length, end model.Time, top int64) {
	x := func(at model.Time) float64 { return float64(at) * laneWidth / float64(length) }
	y := func(value int64) float64 { return laneHeight - float64(max(value, 0))*laneHeight/float64(top) }
	isGap := func(i int) bool {
		return i < 0 || i == len(t.points) || t.points[i].At > end || t.points[i].Value == model.NoValue || t.alarm && t.points[i].High == 0
	}
	var line, area, run strings.Builder
	var from float64
	for i, point := range t.points {
		if isGap(i) {
			continue
		}
		if isGap(i - 1) {
			from = x(point.At)
			fmt.Fprintf(&run, "M%.1f %.1f", from, y(point.Value))
		}
		if point.Low != point.High {
			fmt.Fprintf(&run, "V%.1fV%.1f", y(point.Low), y(point.High))
		}
		until := end
		if i+1 < len(t.points) {
			until = min(t.points[i+1].At, end)
		}
		fmt.Fprintf(&run, "V%.1fH%.1f", y(point.Value), x(until))
		if isGap(i + 1) {
			line.WriteString(run.String())
			fmt.Fprintf(&area, "%sV%dH%.1fZ", run.String(), laneHeight, from)
			run.Reset()
		}
	}
	if t.Line = line.String(); t.filled {
		t.Area = area.String()
	}
}

func (t *ChartTrace) read(now model.Time, format func(int64) string) {
	type reading [2]any
	readings := make([]reading, len(t.points))
	t.Value = noReading
	for i, point := range t.points {
		text := noReading
		if point.Value != model.NoValue {
			text = format(point.Value)
		}
		if readings[i] = (reading{int64(point.At), text}); point.At <= now {
			t.Value = text
		}
	}
	t.Readings = asJSON(slices.CompactFunc(readings, func(a, b reading) bool { return a[1] == b[1] }))
}
