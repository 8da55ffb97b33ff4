package view

import (
	"slices"

	"github.com/kubestep/kubestep/engine"
	"github.com/kubestep/kubestep/engine/model"
)

// Charts is the dock's chart of the present branch, as far as it has been run. chosen are targets that the viewer has picked.
func (s *Scene) Charts(chosen []string) Chart {
	known := s.History.Furthest()
	pane := ChartPane{Now: s.cluster.Now().Time, End: known.Now().Time, Lanes: s.chartLanes(known, chosen)}
	length := max(s.History.Bookmark().End.Time, pane.End)
	pane.Marks = slices.DeleteFunc(s.Marks(), func(mark Mark) bool { return mark.At.Time > length })
	return drawChart(length, pane)
}

// chartLanes are those of one flow and one workload, where the cluster has had any.
func (s *Scene) chartLanes(c *engine.Cluster, chosen []string) (lanes []ChartLane) {
	var targets []model.Ref
	for _, flow := range c.Flows() {
		targets = append(targets, flow.Target)
	}
	if len(targets) > 0 {
		target, subjects := chooseSubject(targets, targets[0], chosen)
		lanes = s.trafficLanes(c.FlowSeries(target, 0), subjects)
	}
	if workloads := c.Trending(); len(workloads) > 0 {
		workload, subjects := chooseSubject(workloads, mostEventful(c, workloads), chosen)
		lanes = append(lanes, s.workloadLanes(c.Trend(workload), subjects)...)
	} else if all := c.Trend(model.Ref{}); len(all.CPU) > 0 {
		lanes = append(lanes, s.cpuLane(all))
	}
	return lanes
}

// mostEventful is the first workload that has an autoscaler, or else the first that still exists.
func mostEventful(c *engine.Cluster, workloads []model.Ref) model.Ref {
	for _, hpa := range byArrival[*autoscaler](c, autoscalerKind) {
		if target := engine.ScaleTarget(hpa); slices.Contains(workloads, target) {
			return target
		}
	}
	for _, workload := range workloads {
		if _, exists := c.Get(workload); exists {
			return workload
		}
	}
	return workloads[0]
}

func chooseSubject(all []model.Ref, choice model.Ref, chosen []string) (model.Ref, []ChartSubject) {
	if at := slices.IndexFunc(all, func(ref model.Ref) bool { return slices.Contains(chosen, ref.String()) }); at >= 0 {
		choice = all[at]
	}
	subjects := make([]ChartSubject, len(all))
	for i, ref := range all {
		subjects[i] = ChartSubject{Target: ref.String(), Label: ref.Name, Chosen: ref == choice}
		if slices.ContainsFunc(all, func(other model.Ref) bool { return other != ref && other.Name == ref.Name }) {
			subjects[i].Label = ref.String()
		}
	}
	return choice, subjects
}

func (s *Scene) chartLane(name string, subjects []ChartSubject, format func(int64) string, traces ...ChartTrace) ChartLane {
	for i := range traces {
		traces[i].Label = s.words.Say("chart.trace." + traces[i].Name)
	}
	return ChartLane{Name: name, Title: s.words.Say("chart." + name), Tip: s.words.Say("chart." + name + ".tip"), Subjects: subjects, Traces: traces, format: format}
}

func (s *Scene) workloadLanes(trend model.Trend, subjects []ChartSubject) []ChartLane {
	return []ChartLane{
		s.chartLane("pods", subjects, number, ChartTrace{Name: "ready", points: trend.Ready, filled: true}, ChartTrace{Name: "wanted", points: trend.Wanted}),
		s.cpuLane(trend),
	}
}

// cpuLane holds use against what an autoscaler aims at, or without one against the requests.
func (s *Scene) cpuLane(trend model.Trend) ChartLane {
	traces := []ChartTrace{{Name: "used", points: trend.CPU, filled: true}}
	if len(trend.Target) > 0 {
		traces = append(traces, ChartTrace{Name: "target", points: trend.Target})
	} else if len(trend.Requested) > 0 {
		traces = append(traces, ChartTrace{Name: "requested", points: trend.Requested})
	}
	return s.chartLane("cpu", nil, func(millicores int64) string { return number(millicores) + "m" }, traces...)
}

func (s *Scene) trafficLanes(samples []model.FlowSample, subjects []ChartSubject) []ChartLane {
	// A rate is in tenths of a request a second, rounded up so that no failure is lost.
	rate := func(count func(model.Tally) int) []model.Point {
		return pointsOf(samples, 0, func(sample model.FlowSample) int64 {
			span := int64(sample.To - sample.From)
			return (int64(count(sample.Tally))*10*int64(model.Second) + span - 1) / span
		})
	}
	latency := func(of func(model.FlowSample) model.Time) []model.Point {
		return pointsOf(samples, model.NoValue, func(sample model.FlowSample) int64 {
			if sample.Served == 0 {
				return model.NoValue
			}
			return int64(of(sample))
		})
	}
	return []ChartLane{
		s.chartLane("requests", subjects, func(tenths int64) string { return s.words.Say("chart.rate", "rate", tenthsText(tenths)) },
			ChartTrace{Name: "served", points: rate(func(t model.Tally) int { return t.Served }), filled: true},
			ChartTrace{Name: "failed", points: rate(model.Tally.Failed), filled: true, alarm: true}),
		s.chartLane("latency", nil, latencyText,
			ChartTrace{Name: "mean", points: latency(func(sample model.FlowSample) model.Time { return sample.MeanLatency }), filled: true},
			ChartTrace{Name: "worst", points: latency(func(sample model.FlowSample) model.Time { return sample.WorstLatency })}),
	}
}

// pointsOf turns samples into a series that has the value idle between them. The last one holds for the second under way.
func pointsOf(samples []model.FlowSample, idle int64, value func(model.FlowSample) int64) (points []model.Point) {
	add := func(at model.Time, value int64) {
		if len(points) == 0 || points[len(points)-1].Value != value {
			points = append(points, model.Point{At: at, Value: value, Low: value, High: value})
		}
	}
	for i, sample := range samples {
		add(sample.From, value(sample))
		if i == len(samples)-1 {
			add(sample.To+model.Second, idle)
		} else if samples[i+1].From > sample.To {
			add(sample.To, idle)
		}
	}
	return points
}

func latencyText(milliseconds int64) string {
	if milliseconds < 1000 {
		return number(milliseconds) + " ms"
	}
	return tenthsText((milliseconds+50)/100) + " s"
}
