package server

import (
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/kubestep/kubestep/engine/model"
	"github.com/kubestep/kubestep/scenarios"
	"github.com/kubestep/kubestep/server/internal/kubectl"
	"github.com/kubestep/kubestep/server/internal/lab"
	"github.com/kubestep/kubestep/server/internal/lesson"
	"github.com/kubestep/kubestep/server/internal/storage"
)

// Flaw is something that a rehearsal has found wrong.
type Flaw struct {
	// Variant and Beat count from 1, and are 0 where the flaw is of none.
	Variant, Beat int
	Message       string
}

func (f Flaw) String() string {
	text := f.Message
	if f.Beat > 0 {
		text = fmt.Sprintf("beat %d: %s", f.Beat, text)
	}
	if f.Variant > 0 {
		text = fmt.Sprintf("variant %d: %s", f.Variant, text)
	}
	return text
}

// Rehearse plays scenarios' lessons as a learner who knows the solutions would, each variant in turn, and reports
// on each scenario. Its error is for what keeps it from playing at all.
func Rehearse(ctx context.Context, all []scenarios.Scenario, report func(index int, flaws []Flaw)) (err error) {
	folder, err := os.MkdirTemp("", "kubestep-test-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(folder)) }()
	store, err := storage.Open(folder)
	if err != nil {
		return err
	}
	s := &server{store: store, hub: lab.NewHub(store), kubectl: kubectl.NewRunner(kubectl.UsualLimits), closing: ctx.Done()}
	for i := 0; i < len(all) && ctx.Err() == nil; i++ {
		report(i, s.rehearseVariants(ctx, all[i]))
	}
	s.hub.Close()
	s.kubectl.Close()
	return errors.Join(ctx.Err(), store.Close())
}

func (s *server) rehearseVariants(ctx context.Context, scenario scenarios.Scenario) (flaws []Flaw) {
	for range max(len(scenario.Variants), 1) {
		if err := s.rehearse(ctx, scenario); err != nil {
			flaw := Flaw{Message: err.Error()}
			if ofBeat, found := errors.AsType[*lesson.BeatError](err); found {
				flaw.Beat, flaw.Message = ofBeat.Beat, ofBeat.Err.Error()
			}
			if count := uint64(len(scenario.Variants)); count > 0 {
				flaw.Variant = int(scenario.Seed%count) + 1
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
			return &lesson.BeatError{Beat: i + 1, Err: err}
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
		if l.AwaitBeat(within); isDone(l) {
			return errors.New("it is done though the learner has not acted")
		}
		return errors.Join(begin(l), pointsAtSomething(l, beat))
	})
	if err == nil {
		err = r.playMoves(moves)
	}
	if err == nil {
		err = r.do(func(l *lab.Lab) error {
			if l.AwaitBeat(within); !isDone(l) {
				return fmt.Errorf("it is not done after %s: %s", within, l.Unmet())
			}
			return checkAnswers(beat.Predict, func(choice scenarios.Choice) string { return l.Holds(choice.When) }, func(c scenarios.Choice) bool { return len(c.When) > 0 })
		})
	}
	if err == nil {
		err = r.playMoves(beat.Evidence)
	}
	if err != nil {
		return err
	}
	return checkAnswers(beat.Predict, func(choice scenarios.Choice) string { return mismatch(choice.Prints, r.printed.String()) }, func(c scenarios.Choice) bool { return c.Prints != "" })
}

func pointsAtSomething(l *lab.Lab, beat scenarios.Beat) error {
	for _, target := range beat.Point {
		query, _ := scenarios.ParseQuery(target) // the lesson has been validated
		// What a beat is about to make may be pointed at before it is there.
		makes := len(beat.Until)+len(beat.Actions) > 0
		if !makes && !strings.HasPrefix(target, "component/") && len(query.Objects(l.Cluster())) == 0 {
			return fmt.Errorf("it points at %s, which is not there", target)
		}
	}
	return nil
}

// checkAnswers holds each answer that makes a claim against what has happened. against says why a claim is untrue, or is "".
func checkAnswers(choices []scenarios.Choice, against func(scenarios.Choice) string, claims func(scenarios.Choice) bool) error {
	for i, choice := range choices {
		switch {
		case choice.Right && len(choice.When) == 0 && choice.Prints == "":
			return fmt.Errorf("answer %d is marked right, and needs a when or a prints that shows it", i+1)
		case !claims(choice):
		case choice.Right && against(choice) != "":
			return fmt.Errorf("answer %d is marked right, but %s", i+1, against(choice))
		case !choice.Right && against(choice) == "":
			return fmt.Errorf("answer %d is not marked right, but it is what has happened", i+1)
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

func (r *rehearsal) playMoves(moves []scenarios.Move) error {
	for _, move := range moves {
		if err := r.playMove(move); err != nil {
			return err
		}
	}
	return nil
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
		return fmt.Errorf("%q exits with %d:\n%s", move.Run, code, printed)
	case mismatch(move.Prints, printed) != "":
		return fmt.Errorf("%q: %s", move.Run, mismatch(move.Prints, printed))
	}
	return nil
}
