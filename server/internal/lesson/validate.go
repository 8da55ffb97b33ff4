package lesson

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/kubestep/kubestep/engine/model"
	"github.com/kubestep/kubestep/scenarios"
)

// Fastest is the highest speed of play.
const Fastest = 10_000

const (
	mostBeats      = 50
	mostConditions = 12
)

// BeatError is something wrong with a beat.
type BeatError struct {
	// Beat counts from 1.
	Beat int
	Err  error
}

func (e *BeatError) Error() string { return fmt.Sprintf("beat %d: %v", e.Beat, e.Err) }
func (e *BeatError) Unwrap() error { return e.Err }

// OfBeat is an error of the beat with an index, which knows its place in a file.
func OfBeat(index int, err error) error {
	return scenarios.Within(&BeatError{index + 1, err}, "lesson", "beats", index)
}

// Coded is an error that a page can say in its own language. values are pairs of name and text, for the names in braces.
func Coded(code, message string, values ...string) error {
	problem := &scenarios.Problem{Code: code, Values: map[string]string{}}
	var replacements []string
	for pair := range slices.Chunk(values, 2) {
		problem.Values[pair[0]], replacements = pair[1], append(replacements, "{"+pair[0]+"}", pair[1])
	}
	problem.Message = strings.NewReplacer(replacements...).Replace(message)
	return problem
}

// Validate finds what would keep a scenario's lesson from being played.
func Validate(s scenarios.Scenario) error { return cmp.Or(Faults(s)...) }

// Faults is Validate with an error for each beat that has one.
func Faults(s scenarios.Scenario) (errs []error) {
	if s.Lesson == nil {
		return nil
	}
	beats := s.Lesson.Beats
	if len(beats) == 0 || len(beats) > mostBeats || len(s.Progress) > len(beats) {
		return []error{scenarios.Within(fmt.Errorf("a lesson has from 1 to %d beats, and no progress beyond them", mostBeats), "lesson", "beats")}
	}
	for i, beat := range beats {
		err := validateBeat(beat)
		if err == nil && i < len(s.Progress) && (s.Progress[i].Answer < 0 || s.Progress[i].Answer > len(beat.Predict) || s.Progress[i].Hints < 0) {
			err = errors.New("its progress names an answer or a hint that it does not have")
		}
		if err != nil {
			errs = append(errs, OfBeat(i, err))
		}
	}
	return errs
}

func validateBeat(beat scenarios.Beat) error {
	switch {
	case beat.Say.In("en")+beat.Say.In("zh") == "":
		return Coded("silent", "it needs something to say")
	case len(beat.Until) > mostConditions:
		return scenarios.Within(fmt.Errorf("until has at most %d conditions", mostConditions), "until")
	case beat.Speed < 0 || beat.Speed > Fastest:
		return scenarios.Within(fmt.Errorf("the speed must be between 0 and %d", Fastest), "speed")
	}
	if _, err := Within(beat); err != nil {
		return scenarios.Within(fmt.Errorf("within: %w", err), "within")
	}
	if _, err := Checks(beat.Until); err != nil {
		return scenarios.Within(fmt.Errorf("until: %w", err), "until")
	}
	for i, target := range beat.Point {
		if _, err := scenarios.ParseQuery(target); err != nil {
			return scenarios.Within(fmt.Errorf("point: %w", err), "point", i)
		}
	}
	return cmp.Or(
		EachMove("actions", beat.Actions, ValidateMove), EachMove("solution", beat.Solution, ValidateMove),
		EachMove("evidence", beat.Evidence, ValidateMove), scenarios.Within(validateChoices(beat.Predict), "predict"),
	)
}

// EachMove visits the moves of a beat's field until one fails, and places its error.
func EachMove(field string, moves []scenarios.Move, visit func(scenarios.Move) error) error {
	for i, move := range moves {
		if err := visit(move); err != nil {
			return scenarios.Within(err, field, i)
		}
	}
	return nil
}

// Within is how long a test waits for a beat to be done.
func Within(beat scenarios.Beat) (model.Time, error) {
	return model.ParseTime(cmp.Or(beat.Within, "10m"))
}

// ValidateMove finds what would keep a move from being made.
func ValidateMove(move scenarios.Move) error {
	given := []bool{move.Run != "", move.Wait != "", !reflect.ValueOf(move.Command).IsZero()}
	if len(slices.DeleteFunc(given, func(set bool) bool { return !set })) != 1 {
		return Coded("move", "a move is exactly one of a line to run, a wait and a command")
	}
	_, badPattern := regexp.Compile(move.Prints)
	_, badWait := model.ParseTime(cmp.Or(move.Wait, "0s"))
	return errors.Join(badPattern, badWait)
}

func validateChoices(choices []scenarios.Choice) error {
	right := 0
	for i, choice := range choices {
		_, badCondition := Checks(choice.When)
		_, badPattern := regexp.Compile(choice.Prints)
		if err := cmp.Or(scenarios.Within(badCondition, "when"), scenarios.Within(badPattern, "prints")); err != nil {
			return scenarios.Within(fmt.Errorf("answer %d: %w", i+1, err), i)
		}
		if choice.Right {
			right++
		}
	}
	if len(choices) > 0 && (len(choices) < 2 || right != 1) {
		return Coded("answers", "predict needs two or more answers, exactly one of them right")
	}
	return nil
}
