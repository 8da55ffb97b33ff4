package view

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/kubestep/kubestep/engine/model"
	"github.com/kubestep/kubestep/web/internal/words"
)

// paneOf has one trace, which takes a value every ten seconds.
func paneOf(now model.Time, values ...int64) ChartPane {
	trace := ChartTrace{filled: true}
	for i, value := range values {
		trace.points = append(trace.points, model.Point{At: model.Time(i) * 10 * model.Second, Value: value, Low: value, High: value})
	}
	lane := ChartLane{Name: "pods", Traces: []ChartTrace{trace}, format: number[int64]}
	return ChartPane{Now: now, End: model.Time(len(values)) * 10 * model.Second, Lanes: []ChartLane{lane}}
}

func TestTwoBranchesShareTheirClockAndScale(t *testing.T) {
	chart := drawChart(0, paneOf(5*model.Second, 2, 4), paneOf(35*model.Second, 2, 8, model.NoValue, 4))
	assert.Equal(t, 40*model.Second, chart.Length)
	short, long := chart.Panes[0].Lanes[0], chart.Panes[1].Lanes[0]
	assert.Equal(t, []string{"8", "8"}, []string{short.Top, long.Top})
	assert.Equal(t, "M0.0 75.0V75.0H250.0V50.0H500.0", short.Traces[0].Line)
	assert.Equal(t, "M0.0 75.0V75.0H250.0V0.0H500.0V100H0.0ZM750.0 50.0V50.0H1000.0V100H750.0Z", long.Traces[0].Area)
	assert.Equal(t, []string{"2", "4"}, []string{short.Traces[0].Value, long.Traces[0].Value})
	assert.JSONEq(t, `[[0,"2"],[10000,"8"],[20000,"–"],[30000,"4"]]`, long.Traces[0].Readings)
}

func TestOneFailureInAnHourIsDrawn(t *testing.T) {
	s := &Scene{words: words.In("en")}
	lanes := s.trafficLanes([]model.FlowSample{
		{From: 0, To: model.Hour, Tally: model.Tally{Served: 360_000, Reset: 1}, MeanLatency: 12, WorstLatency: 1500},
		{From: 2 * model.Hour, To: 3 * model.Hour, Tally: model.Tally{Served: 3600}},
	}, nil)
	lanes = drawChart(0, ChartPane{End: 4 * model.Hour, Lanes: lanes}).Panes[0].Lanes
	assert.JSONEq(t, `[[0,"100/s"],[3600000,"0/s"],[7200000,"1/s"],[10801000,"0/s"]]`, lanes[0].Traces[0].Readings)
	assert.Equal(t, "M0.0 99.9V99.9H250.0", lanes[0].Traces[1].Line)
	assert.Equal(t, []string{"12 ms", "1.5 s"}, []string{lanes[1].Traces[0].Value, lanes[1].Traces[1].Value})
}

func TestTicksAreRoundAndFew(t *testing.T) {
	for length, first := range map[model.Time]string{10 * model.Second: "00:02", 7 * model.Minute: "01:00", 100 * model.Hour: "16:00:00"} {
		ticks := ticksOver(length, 8)
		assert.Equal(t, first, ticks[0].Label)
		assert.LessOrEqual(t, len(ticks), 8)
	}
}
