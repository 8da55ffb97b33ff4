package server

import (
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/kubestep/kubestep/engine/model"
	"github.com/kubestep/kubestep/scenarios"
	"github.com/kubestep/kubestep/server/internal/lab"
	"github.com/kubestep/kubestep/server/internal/lesson"
	"github.com/kubestep/kubestep/server/internal/limit"
	"github.com/kubestep/kubestep/server/internal/storage"
)

// Rehearse plays scenarios' lessons as a learner who knows the solutions would, each variant in turn, and reports
// on each scenario. Its error is for what keeps it from playing at all.
func Rehearse(ctx context.Context, all []scenarios.Scenario, report func(index int, flaws []Flaw)) error {
	return rehearseWithin(ctx, nil, all, report)
}

func rehearseWithin(ctx context.Context, limits limit.Settings, all []scenarios.Scenario, report func(index int, flaws []Flaw)) (err error) {
	folder, err := os.MkdirTemp("", "kubestep-test-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(folder)) }()
	s, err := newServer(ctx, Options{DataDir: folder, Limits: limits})
	if err != nil {
		return err
	}
	for i := 0; i < len(all) && ctx.Err() == nil; i++ {
		if flaws := s.rehearseVariants(ctx, all[i]); ctx.Err() == nil {
			report(i, flaws)
		}
	}
	return errors.Join(ctx.Err(), s.close())
}

func (s *server) rehearseVariants(ctx context.Context, scenario scenarios.Scenario) (flaws []Flaw) {
	if flaws = misprints(scenario); len(invalid(scenario)) > 0 {
		return append(invalid(scenario), flaws...)
	}
	for range max(len(scenario.Variants), 1) {
		if err := s.rehearse(ctx, scenario); err != nil && ctx.Err() == nil {
			flaw := flawOf(err, 0)
			if count := uint64(len(scenario.Variants)); count > 0 {
				flaw.variant = int(scenario.Seed%count) + 1
			}
			flaws = append(flaws, flaw)
		}
		scenario.Seed++
	}
	return flaws
}

// rehearsal is one lab, and the terminal of its learner.
type rehearsal struct {
	*typist
	// printed is what the present beat's lines have printed.
	printed strings.Builder
}

func (s *server) rehearse(ctx context.Context, scenario scenarios.Scenario) error {
	scenario.Progress = nil
	id, err := s.hub.Create(scenario, storage.Access{})
	if err != nil {
		return err
	}
	r := &rehearsal{typist: s.newTypist(ctx, id)}
	defer r.close()
	if err := r.do(func(l *lab.Lab) error { scenario = l.Scenario(); return l.Refusal() }); err != nil || scenario.Lesson == nil {
		return err
	}
	for i, beat := range scenario.Lesson.Beats {
		if err := r.playBeat(i+1, beat); err != nil {
			return lesson.OfBeat(i, err)
		}
	}
	return r.do((*lab.Lab).Refusal)
}

func (r *rehearsal) playBeat(number int, beat scenarios.Beat) error {
	r.printed.Reset()
	within, _ := lesson.Within(beat) // the lesson has been validated
	moves := slices.Concat(beat.Actions, beat.Solution)
	begin := func(l *lab.Lab) error {
		if err := l.GoToBeat(number); err != nil {
			return err
		}
		if len(beat.Predict) > 0 {
			return l.Answer(slices.IndexFunc(beat.Predict, func(choice scenarios.Choice) bool { return choice.Right }) + 1)
		}
		return nil
	}
	isDone := func(l *lab.Lab) bool { return l.Scenario().Progress[number-1].Done }
	err := r.do(func(l *lab.Lab) error {
		if err := begin(l); err != nil || len(moves) == 0 || len(beat.Until) == 0 {
			return errors.Join(err, pointsAtSomething(l, beat))
		}
		if r.await(l, within); isDone(l) {
			return scenarios.Within(lesson.Coded("too-easy", "it is done though the learner has not acted"), "until")
		}
		return errors.Join(begin(l), pointsAtSomething(l, beat))
	})
	if err == nil {
		err = lesson.EachMove("actions", beat.Actions, r.playMove)
	}
	if err == nil {
		err = lesson.EachMove("solution", beat.Solution, r.playMove)
	}
	if err == nil {
		err = r.do(func(l *lab.Lab) error {
			if r.await(l, within); !isDone(l) {
				unmet := slices.IndexFunc(beat.Until, func(c scenarios.Condition) bool { return l.Holds([]scenarios.Condition{c}) != "" })
				return scenarios.Within(lesson.Coded("not-done", "it is not done after {length}: {found}", "length", within.String(), "found", l.Unmet()), "until", unmet)
			}
			return checkAnswers(beat.Predict, func(choice scenarios.Choice) string { return l.Holds(choice.When) }, func(c scenarios.Choice) bool { return len(c.When) > 0 })
		})
	}
	if err == nil {
		err = lesson.EachMove("evidence", beat.Evidence, r.playMove)
	}
	if err != nil {
		return err
	}
	return checkAnswers(beat.Predict, func(choice scenarios.Choice) string { return mismatch(choice.Prints, r.printed.String()) }, func(c scenarios.Choice) bool { return c.Prints != "" })
}

func pointsAtSomething(l *lab.Lab, beat scenarios.Beat) error {
	for i, target := range beat.Point {
		query, _ := scenarios.ParseQuery(target) // the lesson has been validated
		// What a beat is about to make may be pointed at before it is there.
		makes := len(beat.Until)+len(beat.Actions) > 0
		if !makes && !strings.HasPrefix(target, "component/") && len(query.Objects(l.Cluster())) == 0 {
			return scenarios.Within(lesson.Coded("points-nowhere", "it points at {target}, which is not there", "target", target), "point", i)
		}
	}
	return nil
}

// checkAnswers holds each answer that makes a claim against what has happened. against says why a claim is untrue, or is "".
func checkAnswers(choices []scenarios.Choice, against func(scenarios.Choice) string, claims func(scenarios.Choice) bool) error {
	for i, choice := range choices {
		flawed := func(code, message string) error {
			return scenarios.Within(lesson.Coded(code, message, "number", strconv.Itoa(i+1), "found", against(choice)), "predict", i)
		}
		switch {
		case choice.Right && len(choice.When) == 0 && choice.Prints == "":
			return flawed("unproven", "answer {number} is marked right, and needs a when or a prints that shows it")
		case !claims(choice):
		case choice.Right && against(choice) != "":
			return flawed("not-right", "answer {number} is marked right, but {found}")
		case !choice.Right && against(choice) == "":
			return flawed("not-wrong", "answer {number} is not marked right, but it is what has happened")
		}
	}
	return nil
}

func mismatch(pattern, printed string) string {
	if regexp.MustCompile(pattern).MatchString(printed) {
		return ""
	}
	return fmt.Sprintf("nothing matches %q in what was printed:\n%s", pattern, printed)
}

func (r *rehearsal) playMove(move scenarios.Move) error {
	if length, err := model.ParseTime(move.Wait); err == nil {
		return r.wait(length)
	} else if move.Run == "" {
		return r.do(func(l *lab.Lab) error { return l.Give(move.Command) })
	}
	printed, code, err := r.run(move.Run)
	r.printed.WriteString(printed)
	switch {
	case err != nil:
		return fmt.Errorf("%q: %w", move.Run, err)
	case (code != 0) != move.Fails:
		return lesson.Coded("exits", "{line} exits with {status}:\n{printed}", "line", strconv.Quote(move.Run), "status", strconv.Itoa(code), "printed", strings.TrimSpace(printed))
	case mismatch(move.Prints, printed) != "":
		return fmt.Errorf("%q: %s", move.Run, mismatch(move.Prints, printed))
	}
	return nil
}
