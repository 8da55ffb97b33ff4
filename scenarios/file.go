package scenarios

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	yamlnodes "go.yaml.in/yaml/v3"

	"github.com/kubestep/kubestep/engine"
	"github.com/kubestep/kubestep/engine/model"
	"github.com/kubestep/kubestep/scenarios/internal/source"
)

const mostProblems = 20

// File is a scenario as someone has written it, with the lines that its parts came from.
type File struct {
	Scenario Scenario
	name     string
	root     *yamlnodes.Node
}

// Problems is what is wrong with a scenario file. Its text has a FILE:LINE: for each.
type Problems []*Problem

func (p Problems) Error() string {
	lines := make([]string, len(p))
	for i, problem := range p {
		if lines[i] = problem.Error(); problem.File != "" && problem.Line > 0 {
			lines[i] = fmt.Sprintf("%s:%d: %s", problem.File, problem.Line, problem.Message)
		}
	}
	return strings.Join(lines, "\n")
}

// Read is Parse for a file that a person has written. It also refuses what Parse would silently misread.
// What cannot be read as it stands is repaired as a paste of manifests is. Its error is Problems, or wraps ErrNewer.
func Read(name string, data []byte) (File, error) {
	f, err := readAsItStands(name, data)
	text, undecoded := DecodeText(data)
	if err == nil || undecoded != nil {
		return f, err
	}
	if mended, changed := source.Repair(text); changed {
		repaired, still := readAsItStands(name, []byte(mended))
		if _, version := repaired.find("version"); version != nil {
			return repaired, still
		}
	}
	return f, err
}

func readAsItStands(name string, data []byte) (File, error) {
	f := File{name: name, root: &yamlnodes.Node{Line: 1}}
	encoded, err := source.ReadStrictly(data)
	if problem, unread := errors.AsType[*Problem](err); unread {
		problem.File = name
		return f, Problems{problem}
	}
	text, _ := DecodeText(data) // it has been decoded once
	f.root = source.Tree(text)
	if f.Scenario, err = Parse(encoded); errors.Is(err, ErrNewer) {
		return f, err
	}
	errs := f.misfits(encoded)
	if len(errs) == 0 {
		errs = append(errs, cmp.Or(err, f.Scenario.checkSetup()))
	}
	var problems Problems
	for _, err := range errs {
		if err != nil {
			problems = append(problems, f.Place(err, 0))
		}
	}
	if len(problems) == 0 {
		return f, nil
	}
	slices.SortStableFunc(problems, func(a, b *Problem) int { return a.Line - b.Line })
	return f, problems[:min(len(problems), mostProblems)]
}

// misfits has nothing to say of what is no scenario at all.
func (f File) misfits(encoded []byte) []error {
	var tree map[string]any
	decoder := json.NewDecoder(bytes.NewReader(encoded))
	decoder.UseNumber()
	if decoder.Decode(&tree) != nil {
		return []error{errNoVersion}
	} else if tree["kind"] != nil {
		return nil
	}
	errs := append(misfits(tree, reflect.TypeFor[Scenario](), ""), source.Repeats(f.root)...)
	if tree["version"] == nil {
		return append([]error{errNoVersion}, errs...)
	}
	return errs
}

func (s Scenario) checkSetup() error {
	if _, err := engine.NewCluster(model.Setup{Images: s.Images}); err != nil {
		return Within(err, "images", slices.IndexFunc(s.Images, func(image model.Image) bool { return strings.Contains(err.Error(), fmt.Sprintf("%q", image.Name)) }))
	}
	if _, err := engine.NewCluster(model.Setup{Nodes: s.Nodes}); err != nil {
		return Within(err, "nodes", slices.IndexFunc(s.Nodes, func(node model.NodeSetup) bool {
			return strings.HasPrefix(err.Error(), fmt.Sprintf("node %q", node.Name))
		}))
	}
	return nil
}

// BeatLines has the line on which each beat begins, and after them the first line that is past the beats, or 0.
func (f File) BeatLines() (lines []int) {
	if f.Scenario.Lesson == nil {
		return nil
	}
	last := 0
	for i := range f.Scenario.Lesson.Beats {
		line, node := f.find("lesson", "beats", i)
		if lines = append(lines, line); node != nil {
			source.Walk(node, func(inner *yamlnodes.Node) { last = max(last, inner.Line) })
		}
	}
	past := 0
	source.Walk(f.root, func(node *yamlnodes.Node) {
		if node.Line > last && past == 0 {
			past = node.Line
		}
	})
	return append(lines, past)
}

// BeatAt is the index of the beat that a line is in or nearest to, and the name of its field there.
func (f File) BeatAt(line int) (index int, field string) {
	lines := f.BeatLines()
	for i := 0; i+1 < len(lines) && lines[i] <= line; i++ {
		index = i
	}
	if _, beat := f.find("lesson", "beats", index); beat != nil {
		for pair := range slices.Chunk(beat.Content, 2) {
			if pair[0].Line <= line {
				field = pair[0].Value
			}
		}
	}
	return index, field
}
