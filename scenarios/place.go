package scenarios

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	yamlnodes "go.yaml.in/yaml/v3"

	"github.com/kubestep/kubestep/engine"
	"github.com/kubestep/kubestep/engine/model"
	"github.com/kubestep/kubestep/scenarios/internal/source"
)

// placed is an error about a part of a scenario.
type placed struct {
	error
	path []any
}

func (p *placed) Unwrap() error { return p.error }

// Within says which part of a scenario an error is about, by names of fields and indexes, for File.Place.
// The path is put before any that err has already. Without an error it returns nil.
func Within(err error, path ...any) error {
	if err == nil {
		return nil
	}
	return &placed{err, slices.Concat(path, pathOf(err))}
}

func pathOf(err error) []any {
	if known, found := errors.AsType[*placed](err); found {
		return known.path
	}
	return nil
}

// RefusedError is a step whose command, one of a scenario's, does not apply.
type RefusedError struct{ Step *model.Step }

func (e *RefusedError) Error() string {
	return fmt.Sprintf("the command at %s is refused: %s", e.Step.At.Time, e.Step.Why.Values["error"])
}

// Place finds the line of an error that was met in a variant, which counts from 1, or in none.
func (f File) Place(err error, variant int) *Problem {
	problem, path := &Problem{File: f.name, Message: err.Error()}, f.unvaried(pathOf(err), variant)
	inner, _ := errors.AsType[*Problem](err)
	if refused, is := errors.AsType[*RefusedError](err); is {
		path, inner = f.commandOf(refused.Step, variant), f.refusedLine(refused.Step, variant)
	}
	problem.Line, _ = f.find(path...)
	if inner == nil {
		return problem
	}
	if problem.Code, problem.Values = inner.Code, inner.Values; inner.File == "" {
		problem.Line = max(problem.Line, inner.Line)
		if err == error(inner) { //nolint:errorlint // only a bare one has nothing but its line to add
			problem.Message = inner.Message
		}
		return problem
	}
	if len(path) > 1 && path[0] == "variants" {
		variant = path[1].(int) + 1
	}
	for _, holder := range [][]any{{"files", inner.File}, {"variants", variant - 1, "files", inner.File}} {
		if line, text := f.find(holder...); text != nil && text.Style == yamlnodes.LiteralStyle {
			problem.Line, problem.Message = text.Line+inner.Line, inner.File+": "+inner.Message
		} else if text != nil {
			problem.Line = line
		}
	}
	return problem
}

// find returns the line of a part, or else of the nearest thing that holds it, and then no node.
func (f File) find(path ...any) (line int, node *yamlnodes.Node) {
	line, node = f.root.Line, f.root
	for _, part := range path {
		key, value := source.Child(node, fmt.Sprint(part))
		if value == nil {
			return line, nil
		}
		line, node = key.Line, value
	}
	return line, node
}

// unvaried undoes what Varied did to the places of the last beat. What it waits for in vain is the variant's fault.
func (f File) unvaried(path []any, variant int) []any {
	if variant == 0 || len(path) < 4 || path[0] != "lesson" || path[2] != len(f.Scenario.Lesson.Beats)-1 {
		return path
	}
	own := len(f.Scenario.Variants[variant-1].Solution)
	switch {
	case path[3] == "until":
		return []any{"variants", variant - 1}
	case path[3] != "solution" || len(path) == 4:
		return path
	case path[4].(int) < own:
		return append([]any{"variants", variant - 1}, path[3:]...)
	}
	return slices.Concat(path[:4], []any{path[4].(int) - own}, path[5:])
}

func (f File) commandOf(step *model.Step, variant int) []any {
	same := func(entry model.Entry) bool {
		return entry.At.Time == step.At.Time && bytes.Equal(encode(entry.Command), encode(step.Command))
	}
	if variant > 0 {
		if at := slices.IndexFunc(f.Scenario.Variants[variant-1].Commands, same); at >= 0 {
			return []any{"variants", variant - 1, "commands", at}
		}
	}
	return []any{"commands", slices.IndexFunc(f.Scenario.Commands, same)}
}

// refusedLine replays as far as the refusal of a file of manifests, to find the field at fault.
func (f File) refusedLine(step *model.Step, variant int) *Problem {
	s := f.Scenario
	if variant > 0 {
		seed := s.Seed
		s.Seed = uint64(variant - 1)
		s = s.Varied()
		s.Seed = seed
	}
	manifests, err := ReadManifests(step.Command.File, []byte(s.Files[step.Command.File]))
	if err != nil || !bytes.Equal(encode(manifests.Command()), encode(step.Command)) {
		return nil
	}
	records, bookmark := s.Records()
	bookmark.At = step.At
	history, err := engine.RestoreHistory(s.Setup(), records, bookmark)
	if err != nil {
		return nil
	}
	_, err = history.Cluster().DryRun(*step.Command)
	return append(manifests.Problems(err), nil)[0]
}
