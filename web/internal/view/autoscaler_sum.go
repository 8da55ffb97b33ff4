package view

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/kubestep/kubestep/engine/model"
	"github.com/kubestep/kubestep/web/internal/words"
)

// Arithmetic is how one pass of an autoscaler came to its number of replicas.
type Arithmetic struct {
	Title string
	Next  *Timer
	Rows  []SumRow
	// Error is Kubernetes' own text.
	Error string
}

// SumRow is one stage of the arithmetic, and what it comes to.
type SumRow struct {
	Label, Result string
	Sentence      words.Sentence
	Formula       string
	Pods          []SumPod
	More          string
	// Bars are the recommendations in the window, the oldest first.
	Bars []SumBar
	// Decisive is set for the last stage that changed the number.
	Decisive bool
}

// SumPod is one Pod's use against the target, which lies at half of the bar.
type SumPod struct {
	Name, Use string
	Fill      int
	Counted   bool
}

// SumBar is one recommendation. Height is in percent.
type SumBar struct {
	Height int
	Tip    string
	Rules  bool
}

// arithmetic is nil before the first pass.
func (s *Scene) arithmetic(sum *model.Autoscaling) *Arithmetic {
	if sum == nil {
		return nil
	}
	a := &Arithmetic{Title: s.words.Say("sum.title", "clock", Clock(sum.At)), Error: sum.Error}
	for _, metric := range sum.Metrics {
		a.Rows = append(a.Rows, s.metricRows(metric, sum.Current)...)
	}
	if sum.Error != "" {
		return a
	}
	if len(sum.Metrics) > 0 {
		if len(sum.Metrics) > 1 {
			a.Rows = append(a.Rows, s.sumRow("most", "most", number(sum.Recommended)))
		}
		a.Rows[len(a.Rows)-1].Decisive = sum.Desired == sum.Recommended
		a.Rows = append(a.Rows, s.windowRow(sum))
	}
	limit := cmp.Or(sum.Limit, "within")
	switch {
	case sum.Current == 0:
		limit = "off"
	case sum.Current > sum.Max:
		limit = "TooManyReplicas"
	case sum.Current < sum.Min:
		limit = "TooFewReplicas"
	}
	last := s.sumRow("limit", "limit."+limit, number(sum.Desired), "min", number(sum.Min), "max", number(sum.Max), "from", number(sum.Current))
	last.Decisive = !slices.ContainsFunc(a.Rows, func(row SumRow) bool { return row.Decisive })
	a.Rows = append(a.Rows, last)
	return a
}

func (s *Scene) sumRow(label, key, result string, values ...string) SumRow {
	return SumRow{Label: s.words.Say("sum.label." + label), Result: result, Sentence: s.words.Rich("sum."+key, values...)}
}

func (s *Scene) metricRows(metric model.MetricSum, current int32) []SumRow {
	name := metric.Name
	if metric.Container != "" {
		name += " (" + metric.Container + ")"
	}
	key := "amount"
	if metric.Percent {
		key = "percent"
	}
	measure := s.sumRow("measure", key, metric.Format(metric.Value), "metric", name, "count", number(metric.First.Pods))
	if metric.Error != "" {
		measure = s.sumRow("measure", "unread", "?", "metric", name)
	}
	measure.Pods, measure.More = s.sumPods(metric)
	if metric.Error != "" {
		return []SumRow{measure}
	}
	rows, ratio := []SumRow{measure}, metric.First
	if metric.Second != nil {
		if ratio, key = *metric.Second, "guessHigh"; metric.First.Factor > 1 {
			key = "guessLow"
		}
		rows = append(rows, s.sumRow("guess", key, metric.Format(ratio.Value), "count", number(ratio.Pods-metric.First.Pods)))
	}
	value, goal := metric.Format(ratio.Value), metric.Format(metric.Target)
	divide := s.sumRow("divide", metric.Verdict, number(metric.Replicas), "from", number(current))
	if divide.Formula = fmt.Sprintf("%s ÷ %s = %.2f", value, goal, ratio.Factor); metric.Verdict == "scale" {
		divide.Formula = fmt.Sprintf("%d × %s ÷ %s = %.2f", ratio.Pods, value, goal, float64(ratio.Pods)*ratio.Factor)
	}
	return append(rows, divide)
}

func (s *Scene) sumPods(metric model.MetricSum) (pods []SumPod, more string) {
	const most = 10
	shares := metric.Pods
	if len(shares) > most {
		shares, more = shares[:most-1], moreThings(s.words, len(shares)-most+1)
	}
	for _, share := range shares {
		_, name := words.SplitName(share.Name)
		pod, goal := SumPod{Name: name, Use: s.words.Say("sum.pod." + share.Standing), Counted: share.Standing == "measured"}, float64(metric.Target)
		if pod.Counted {
			if pod.Use = metric.Amount(share.Used); metric.Percent && share.Request == 0 {
				pod.Use, pod.Counted = s.words.Say("sum.pod.noRequest"), false
			} else if metric.Percent {
				pod.Use, goal = pod.Use+" / "+metric.Amount(share.Request), goal*float64(share.Request)/100
			}
		}
		if pod.Counted {
			pod.Fill = int(min(float64(share.Used)*50/max(goal, 1), 100))
		}
		pods = append(pods, pod)
	}
	return pods, more
}

func (s *Scene) windowRow(sum *model.Autoscaling) SumRow {
	key := "window.free"
	if sum.Stabilized > sum.Recommended {
		key = "window.highest"
	} else if sum.Stabilized < sum.Recommended {
		key = "window.lowest"
	}
	row := s.sumRow("window", key, number(sum.Stabilized), "window", number(sum.Window))
	row.Decisive = sum.Desired == sum.Stabilized && sum.Stabilized != sum.Recommended
	if len(sum.Recent) > 1 {
		highest := int(max(slices.Max(sum.Recent), 1))
		for _, count := range sum.Recent {
			row.Bars = append(row.Bars, SumBar{int(count) * 100 / highest, number(count), count == sum.Stabilized})
		}
	}
	return row
}

// arithmeticOfStep leaves out the Pods, which the autoscaler's details list.
func (s *Scene) arithmeticOfStep() *Arithmetic {
	a := s.arithmetic(s.step.Autoscaling)
	if a != nil {
		for i := range a.Rows {
			a.Rows[i].Pods, a.Rows[i].More = nil, ""
		}
	}
	return a
}
