package view

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	v1 "k8s.io/api/core/v1"

	"github.com/kubestep/kubestep/engine"
	"github.com/kubestep/kubestep/engine/model"
)

// Comparison is two branches side by side, the older first, both run to the same time.
type Comparison struct {
	About string
	Sides [2]ComparedBranch
	Chart Chart
	// Outcomes are what has come of each since they parted, and State is how each ends.
	Outcomes, State []ComparedRow
}

// ComparedBranch has the commands that the other lacks.
type ComparedBranch struct {
	Number   int
	Name     string
	Present  bool
	Commands []BranchCommand
	More     string
}

// ComparedRow is one measure. Where less is better, Better marks the side that has less.
type ComparedRow struct {
	Label, Tip string
	Values     [2]string
	Better     [2]bool
}

// measure is a number to compare, and its text.
type measure struct {
	amount int64
	text   string
}

// Compare sets the present branch beside another. chosen are the targets that the viewer has picked for the charts.
func (s *Scene) Compare(other string, chosen []string) (Comparison, error) {
	const mostCommands = 3
	wanted, _ := strconv.Atoi(other) // what is no number names no branch
	bookmark := s.History.Bookmark()
	pair := slices.DeleteFunc(s.History.Branches(), func(b model.Branch) bool { return b.Number != wanted && b.Number != bookmark.Branch })
	if len(pair) != 2 {
		return Comparison{}, fmt.Errorf("there is no other branch %.20q to compare with", other)
	}
	end := max(pair[0].End.Time, pair[1].End.Time)
	var c Comparison
	var runs [2]*engine.History
	parting := end
	for i, branch := range pair {
		run, err := s.History.Preview(branch.Number, model.EndOf(end))
		if err != nil {
			return c, err
		}
		runs[i], c.Sides[i] = run, ComparedBranch{Number: branch.Number, Name: s.branchName(branch.Number), Present: branch.Number == bookmark.Branch}
		own := lacking(s.History.Path(branch.Tip), s.History.Path(pair[1-i].Tip))
		for _, record := range own[:min(len(own), mostCommands)] {
			c.Sides[i].Commands, parting = append(c.Sides[i].Commands, s.branchCommand(record)), min(parting, record.Entry.At.Time)
		}
		if len(own) > mostCommands {
			c.Sides[i].More = s.words.Say("traffic.more", "count", number(len(own)-mostCommands))
		}
	}
	c.About = s.words.Say("compare.about", "from", Clock(parting), "to", Clock(end))
	c.Chart, c.Outcomes, c.State = s.comparedChart(runs, end, chosen), s.outcomes(runs, parting), s.endStates(runs)
	return c, nil
}

func (s *Scene) comparedChart(runs [2]*engine.History, end model.Time, chosen []string) Chart {
	var panes []ChartPane
	for _, run := range runs {
		branch := Scene{State: State{History: run, Script: s.Script}, words: s.words, cluster: run.Cluster()}
		pane := ChartPane{Now: end, End: end, Lanes: s.chartLanes(run.Cluster(), chosen)}
		pane.Marks = slices.DeleteFunc(branch.Marks(), func(mark Mark) bool { return mark.At.Time > end })
		// The second pane shows what the first does.
		for _, lane := range pane.Lanes {
			for _, subject := range lane.Subjects {
				if subject.Chosen {
					chosen = append(slices.Clip(chosen), subject.Target)
				}
			}
		}
		panes = append(panes, pane)
	}
	return drawChart(end, panes...)
}

func (s *Scene) outcomes(runs [2]*engine.History, parting model.Time) (rows []ComparedRow) {
	add := func(name string, of func(*engine.History, model.Time) measure) {
		a, b := of(runs[0], parting), of(runs[1], parting)
		rows = append(rows, ComparedRow{s.words.Say("compare." + name), s.words.Say("compare." + name + ".tip"), [2]string{a.text, b.text}, [2]bool{a.amount < b.amount, b.amount < a.amount}})
	}
	if len(runs[0].Cluster().Flows())+len(runs[1].Cluster().Flows()) > 0 {
		add("failed", s.failedRequests)
		add("requestsRecover", s.requestsRecovery)
	}
	add("podsRecover", s.podsRecovery)
	add("restarts", restartsSince)
	return rows
}

func (s *Scene) failedRequests(run *engine.History, since model.Time) measure {
	var failed, all int
	for _, flow := range run.Cluster().Flows() {
		for _, sample := range run.Cluster().FlowSeries(flow.Target, 0) {
			// A long sample is all of a kind, so the part of it that counts is in proportion.
			if span := sample.To - sample.From; sample.To > since {
				part := int(min(sample.To-since/model.Second*model.Second, span))
				failed, all = failed+sample.Failed()*part/int(span), all+(sample.Served+sample.Failed())*part/int(span)
			}
		}
	}
	return measure{int64(failed), s.words.Say("compare.of", "part", number(failed), "all", number(all))}
}

// trouble is from when something first went wrong to when it last did.
type trouble struct {
	from, to model.Time
	seen     bool
}

func (t *trouble) add(from, to, since model.Time) {
	if to <= since {
		return
	}
	if from = max(from, since); !t.seen || from < t.from {
		t.from = from
	}
	t.to, t.seen = max(t.to, to), true
}

func (s *Scene) recovery(t trouble, lasts bool) measure {
	length := (t.to - t.from + model.Second - 1) / model.Second
	text := s.words.Say("unit.seconds", "count", number(length))
	switch {
	case !t.seen:
		return measure{0, s.words.Say("compare.untroubled")}
	case lasts:
		return measure{1 << 62, s.words.Say("compare.notYet", "time", text)}
	}
	return measure{int64(length), text}
}

func (s *Scene) requestsRecovery(run *engine.History, since model.Time) measure {
	var t trouble
	for _, flow := range run.Cluster().Flows() {
		for _, sample := range run.Cluster().FlowSeries(flow.Target, 0) {
			if sample.Failed() > 0 {
				t.add(sample.From, sample.To, since)
			}
		}
	}
	return s.recovery(t, run.Cluster().Now().Time-t.to < model.Second)
}

// podsRecovery is how long some workload had fewer ready Pods than it wanted.
func (s *Scene) podsRecovery(run *engine.History, since model.Time) measure {
	var t trouble
	c := run.Cluster()
	for _, workload := range c.Trending() {
		trend := c.Trend(workload)
		var times []model.Time
		for _, point := range slices.Concat(trend.Wanted, trend.Ready) {
			times = append(times, point.At)
		}
		slices.Sort(times)
		times = append(slices.Compact(times), c.Now().Time)
		for i, at := range times[:len(times)-1] {
			if max(valueAt(trend.Ready, at), 0) < valueAt(trend.Wanted, at) {
				t.add(at, times[i+1], since)
			}
		}
	}
	return s.recovery(t, t.to == c.Now().Time)
}

func valueAt(points []model.Point, at model.Time) int64 {
	after, _ := slices.BinarySearchFunc(points, at+1, func(point model.Point, at model.Time) int { return cmp.Compare(point.At, at) })
	if after == 0 {
		return model.NoValue
	}
	return points[after-1].Value
}

func restartsSince(run *engine.History, since model.Time) measure {
	count := 0
	for _, step := range run.Steps() {
		for _, change := range step.Changes {
			before, _ := change.Before.(*v1.Pod)
			if after, _ := change.After.(*v1.Pod); step.At.Time >= since && before != nil && after != nil {
				count += max(engine.Summarize(after).Restarts-engine.Summarize(before).Restarts, 0)
			}
		}
	}
	return measure{int64(count), number(count)}
}

// endStates lists what differs first.
func (s *Scene) endStates(runs [2]*engine.History) (rows []ComparedRow) {
	const most = 12
	a, b := s.endState(runs[0].Cluster()), s.endState(runs[1].Cluster())
	all := maps.Clone(a)
	maps.Copy(all, b)
	for _, label := range slices.Sorted(maps.Keys(all)) {
		rows = append(rows, ComparedRow{Label: label, Values: [2]string{cmp.Or(a[label], noReading), cmp.Or(b[label], noReading)}})
	}
	rank := func(row ComparedRow) int { return map[bool]int{true: 1}[row.Values[0] == row.Values[1]] }
	slices.SortStableFunc(rows, func(a, b ComparedRow) int { return rank(a) - rank(b) })
	return rows[:min(len(rows), most)]
}

func (s *Scene) endState(c *engine.Cluster) map[string]string {
	state, pods, nodes := map[string]string{}, map[string]int{}, map[string]int{}
	for _, workload := range c.Trending() {
		if _, exists := c.Get(workload); exists {
			trend, now := c.Trend(workload), c.Now().Time
			state[workload.String()] = s.words.Say("compare.ready", "ready", number(max(valueAt(trend.Ready, now), 0)), "wanted", number(max(valueAt(trend.Wanted, now), 0)))
		}
	}
	for _, pod := range c.List("Pod", "") {
		pods[engine.Summarize(pod.(*v1.Pod)).Status]++
	}
	for _, node := range c.List("Node", "") {
		nodes[s.nodeStatus(node.(*v1.Node)).Text]++
	}
	state[s.words.Say("compare.pods")], state[s.words.Say("compare.nodes")] = countsText(pods), countsText(nodes)
	var faults []string
	for _, fault := range c.ActiveFaults() {
		active := s.activeFault(fault)
		faults = append(faults, active.Name+" "+active.Label)
	}
	if len(faults) > 0 {
		state[s.words.Say("compare.faults")] = strings.Join(faults, ", ")
	}
	return state
}

func countsText(counts map[string]int) string {
	var parts []string
	for _, word := range slices.Sorted(maps.Keys(counts)) {
		parts = append(parts, number(counts[word])+" "+word)
	}
	return strings.Join(parts, ", ")
}
