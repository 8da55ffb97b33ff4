package server

import (
	"errors"
	"fmt"
	"slices"

	"github.com/kubestep/kubestep/scenarios"
	"github.com/kubestep/kubestep/server/internal/lesson"
)

// Flaw is something that a rehearsal has found wrong.
type Flaw struct {
	// variant and beat count from 1, and are 0 where the flaw is of none.
	variant, beat int
	message       string
	cause         error
}

func flawOf(err error, variant int) Flaw {
	flaw := Flaw{variant: variant, message: err.Error(), cause: err}
	if ofBeat, found := errors.AsType[*lesson.BeatError](err); found {
		flaw.beat, flaw.message = ofBeat.Beat, ofBeat.Err.Error()
	}
	return flaw
}

// In finds the flaw's line in the file that the scenario was read from.
func (f Flaw) In(file scenarios.File) *scenarios.Problem {
	problem := file.Place(f.cause, f.variant)
	if problem.Message == f.cause.Error() {
		problem.Message = f.String()
	}
	return problem
}

func (f Flaw) String() string {
	text := f.message
	if f.beat > 0 {
		text = fmt.Sprintf("beat %d: %s", f.beat, text)
	}
	if f.variant > 0 {
		text = fmt.Sprintf("variant %d: %s", f.variant, text)
	}
	return text
}

func problemsOf(file scenarios.File, flaws []Flaw) (problems scenarios.Problems) {
	for _, flaw := range flaws {
		problems = append(problems, flaw.In(file))
	}
	slices.SortStableFunc(problems, func(a, b *scenarios.Problem) int { return a.Line - b.Line })
	return problems
}
