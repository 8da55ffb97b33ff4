package server

import (
	"maps"
	"slices"

	"github.com/kubestep/kubestep/scenarios"
	"github.com/kubestep/kubestep/server/internal/lesson"
	"github.com/kubestep/kubestep/web"
)

// ReadScenario is scenarios.Read, and also finds all that is wrong with a lesson without playing it.
func ReadScenario(name string, data []byte) (scenarios.File, error) {
	file, err := scenarios.Read(name, data)
	if err != nil {
		return file, err
	}
	if problems := problemsOf(file, append(invalid(file.Scenario), misprints(file.Scenario)...)); len(problems) > 0 {
		return file, problems
	}
	return file, nil
}

// invalid finds what would keep a lesson from being played, with any of its variants.
func invalid(s scenarios.Scenario) (flaws []Flaw) {
	for _, err := range lesson.Faults(s) {
		flaws = append(flaws, flawOf(err, 0))
	}
	for i := 0; i < len(s.Variants) && len(flaws) == 0 && s.Lesson != nil; i++ {
		last := len(s.Lesson.Beats) - 1
		if err := lesson.EachMove("solution", s.Variants[i].Solution, lesson.ValidateMove); err != nil {
			flaws = append(flaws, flawOf(lesson.OfBeat(last, err), i+1))
		}
	}
	return flaws
}

// misprints finds the Markdown that would not show as it was meant.
func misprints(s scenarios.Scenario) (flaws []Flaw) {
	check := func(text scenarios.Text, variant int, place func(error) error, path ...any) {
		for _, language := range slices.Sorted(maps.Keys(text)) {
			if problem := web.Misprint(text[language]); problem != nil {
				flaws = append(flaws, flawOf(place(scenarios.Within(problem, append(path, language)...)), variant))
			}
		}
	}
	for i := 0; s.Lesson != nil && i < len(s.Lesson.Beats); i++ {
		beat, place := s.Lesson.Beats[i], func(err error) error { return lesson.OfBeat(i, err) }
		check(beat.Say, 0, place, "say")
		check(beat.Explain, 0, place, "explain")
		for j, choice := range beat.Predict {
			check(choice.Text, 0, place, "predict", j, "text")
		}
		for j, hint := range beat.Hints {
			check(hint, 0, place, "hints", j)
		}
		for j, condition := range beat.Until {
			check(condition.Label, 0, place, "until", j, "label")
		}
	}
	for i, variant := range s.Variants {
		place := func(err error) error { return scenarios.Within(err, "variants", i) }
		check(variant.Explain, i+1, place, "explain")
		for j, hint := range variant.Hints {
			check(hint, i+1, place, "hints", j)
		}
	}
	return flaws
}
