// Package lesson checks a lesson's conditions against a history. It only reads.
package lesson

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/kubestep/kubestep/engine"
	"github.com/kubestep/kubestep/engine/model"
	"github.com/kubestep/kubestep/scenarios"
)

// Check says whether a condition holds in a beat that began at since. If not, it says what it has found instead.
type Check func(h *engine.History, since model.Moment) (holds bool, found string)

// Checks reads conditions.
func Checks(conditions []scenarios.Condition) (checks []Check, err error) {
	for i, condition := range conditions {
		check, err := checkOf(condition)
		if err != nil {
			return nil, scenarios.Within(fmt.Errorf("condition %d: %w", i+1, err), i)
		}
		checks = append(checks, check)
	}
	return checks, nil
}

// Unmet describes the first check that does not hold, or is "".
func Unmet(checks []Check, h *engine.History, since model.Moment) string {
	for i, check := range checks {
		if holds, found := check(h, since); !holds {
			return "condition " + strconv.Itoa(i+1) + " finds " + found
		}
	}
	return ""
}

// Dues lists, in order, the times by which conditions have waited long enough.
func Dues(conditions []scenarios.Condition, since model.Moment) (dues []model.Time) {
	for _, c := range conditions {
		if length, err := model.ParseTime(cmp.Or(c.Elapsed, c.Last)); err == nil {
			dues = append(dues, since.Time+length)
		}
	}
	slices.Sort(dues)
	return dues
}

func checkOf(c scenarios.Condition) (Check, error) {
	given := []bool{c.Objects != "", c.Happened != nil, c.Requests != "", c.Fault != "", c.Elapsed != ""}
	if c.Count == nil {
		c.Count = "> 0"
	}
	count, err := readTest(c.Count)
	switch {
	case len(slices.DeleteFunc(given, func(set bool) bool { return !set })) != 1:
		return nil, errors.New("it needs exactly one of objects, happened, requests, fault and elapsed")
	case len(c.Where) > 0 && c.Objects+c.Requests == "":
		return nil, errors.New("only objects and requests take where")
	case c.Last != "" && c.Requests == "":
		return nil, errors.New("only requests take last")
	case err != nil:
		return nil, err
	case c.Objects != "":
		return checkObjects(c, count)
	case c.Requests != "":
		return checkRequests(c)
	case c.Happened != nil:
		return checkSteps(*c.Happened, count)
	case c.Fault != "":
		return checkFaults(c.Fault, count)
	}
	length, err := model.ParseTime(c.Elapsed)
	return func(h *engine.History, since model.Moment) (bool, string) {
		elapsed := h.Cluster().Now().Time - since.Time
		return elapsed >= length, "that " + elapsed.String() + " have passed"
	}, err
}

func counted(count test, found int, what string) (bool, string) {
	return count.passes(strconv.Itoa(found)), fmt.Sprintf("%d %s, and wants %s", found, what, count)
}

// stepsSince are the kept steps of a beat.
func stepsSince(h *engine.History, since model.Moment) []*model.Step {
	steps := h.Steps()
	first, _ := slices.BinarySearchFunc(steps, since, func(step *model.Step, since model.Moment) int {
		if since.Before(step.At) {
			return 1
		}
		return -1
	})
	return steps[first:]
}

func checkSteps(wanted model.Breakpoint, count test) (Check, error) {
	matches, err := engine.Matcher(wanted)
	return func(h *engine.History, since model.Moment) (bool, string) {
		found := 0
		for _, step := range stepsSince(h, since) {
			if matches(step) {
				found++
			}
		}
		return counted(count, found, "such steps")
	}, err
}

func checkFaults(name string, count test) (Check, error) {
	if !slices.ContainsFunc(engine.Faults(), func(fault model.Fault) bool { return fault.Name == name }) {
		return nil, fmt.Errorf("there is no fault %q", name)
	}
	return func(h *engine.History, _ model.Moment) (bool, string) {
		others := func(fault model.ActiveFault) bool { return fault.Name != name }
		return counted(count, len(slices.DeleteFunc(h.Cluster().ActiveFaults(), others)), "such faults")
	}, nil
}

var requestFields = map[string]func(model.Tally) int{
	"served": func(t model.Tally) int { return t.Served }, "failed": model.Tally.Failed,
	"4xx": func(t model.Tally) int { return t.ClientError }, "5xx": func(t model.Tally) int { return t.ServerError },
	"refused": func(t model.Tally) int { return t.Refused }, "reset": func(t model.Tally) int { return t.Reset },
	"timed-out": func(t model.Tally) int { return t.TimedOut }, "no-endpoints": func(t model.Tally) int { return t.NoEndpoints },
	"unknown-name": func(t model.Tally) int { return t.UnknownName },
}

func checkRequests(c scenarios.Condition) (Check, error) {
	target, err := engine.ParseTarget(c.Requests)
	var last model.Time
	if err == nil && c.Last != "" {
		last, err = model.ParseTime(c.Last)
	}
	if err == nil && len(c.Where) == 0 {
		err = errors.New("requests need a where, such as {failed: 0}")
	}
	names, tests := slices.Sorted(maps.Keys(c.Where)), map[string]test{}
	for _, name := range names {
		if err == nil && requestFields[name] == nil {
			err = fmt.Errorf("requests have no %q; they have %s", name, strings.Join(slices.Sorted(maps.Keys(requestFields)), ", "))
		} else if err == nil {
			tests[name], err = readTest(c.Where[name])
		}
	}
	return func(h *engine.History, since model.Moment) (bool, string) {
		from := since.Time / model.Second * model.Second
		if now := h.Cluster().Now().Time; last > 0 && now-since.Time < last {
			return false, "that less than " + c.Last + " have passed"
		} else if last > 0 {
			from = (now - last) / model.Second * model.Second
		}
		samples := h.Cluster().FlowSeries(target, from)
		for _, name := range names {
			found := 0
			for _, sample := range samples {
				// A long sample is all of a kind, so its part counts in proportion.
				span := sample.To - sample.From
				found += int((model.Time(requestFields[name](sample.Tally))*min(sample.To-from, span) + span - 1) / span)
			}
			if holds, text := counted(tests[name], found, name); !holds {
				return false, text
			}
		}
		return true, ""
	}, err
}
