package lesson

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"

	"github.com/kubestep/kubestep/engine/model"
	"github.com/kubestep/kubestep/scenarios"
)

const (
	mostBeats      = 50
	mostConditions = 12
	fastest        = 10_000
)

// BeatError is something wrong with a beat.
type BeatError struct {
	// Beat counts from 1.
	Beat int
	Err  error
}

func (e *BeatError) Error() string { return fmt.Sprintf("beat %d: %v", e.Beat, e.Err) }
func (e *BeatError) Unwrap() error { return e.Err }

// Validate finds what would keep a scenario's lesson from being played.
func Validate(s scenarios.Scenario) error {
	if s.Lesson == nil {
		return nil
	}
	beats := s.Lesson.Beats
	if len(beats) == 0 || len(beats) > mostBeats || len(s.Progress) > len(beats) {
		return fmt.Errorf("a lesson has from 1 to %d beats, and no progress beyond them", mostBeats)
	}
	for i, beat := range beats {
		err := validateBeat(beat)
		if err == nil && i < len(s.Progress) && (s.Progress[i].Answer < 0 || s.Progress[i].Answer > len(beat.Predict) || s.Progress[i].Hints < 0) {
			err = errors.New("its progress names an answer or a hint that it does not have")
		}
		if err != nil {
			return &BeatError{i + 1, err}
		}
	}
	return nil
}

func validateBeat(beat scenarios.Beat) error {
	switch {
	case beat.Say.In("en")+beat.Say.In("zh") == "":
		return errors.New("it needs something to say")
	case len(beat.Until) > mostConditions:
		return fmt.Errorf("until has at most %d conditions", mostConditions)
	case beat.Speed < 0 || beat.Speed > fastest:
		return fmt.Errorf("the speed must be between 0 and %d", fastest)
	}
	if _, err := Within(beat); err != nil {
		return fmt.Errorf("within: %w", err)
	}
	if _, err := Checks(beat.Until); err != nil {
		return fmt.Errorf("until: %w", err)
	}
	for _, target := range beat.Point {
		if _, err := scenarios.ParseQuery(target); err != nil {
			return fmt.Errorf("point: %w", err)
		}
	}
	for _, move := range slices.Concat(beat.Actions, beat.Solution, beat.Evidence) {
		if err := validateMove(move); err != nil {
			return err
		}
	}
	return validateChoices(beat.Predict)
}

// Within is how long a test waits for a beat to be done.
func Within(beat scenarios.Beat) (model.Time, error) {
	return model.ParseTime(cmp.Or(beat.Within, "10m"))
}

func validateMove(move scenarios.Move) error {
	given := []bool{move.Run != "", move.Wait != "", !reflect.ValueOf(move.Command).IsZero()}
	if len(slices.DeleteFunc(given, func(set bool) bool { return !set })) != 1 {
		return errors.New("a move is exactly one of a line to run, a wait and a command")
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
		if err := errors.Join(badCondition, badPattern); err != nil {
			return fmt.Errorf("answer %d: %w", i+1, err)
		}
		if choice.Right {
			right++
		}
	}
	if len(choices) > 0 && (len(choices) < 2 || right != 1) {
		return errors.New("predict needs two or more answers, exactly one of them right")
	}
	return nil
}
