// Package source reads YAML and JSON as people write and paste it: it repairs what has one meaning, and tells the rest by
// line. It knows neither the scenario format nor any cluster, and does no I/O.
package source

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"

	yamlnodes "go.yaml.in/yaml/v3"
)

const (
	largestManifests = 4 << 20
	largestObject    = 1 << 20
)

// Object is a Kubernetes object of a file.
type Object struct {
	JSON json.RawMessage
	// node has the lines, which count from after offset.
	node   *yamlnodes.Node
	offset int
}

// LineOf finds a field, or else the nearest thing that holds it. A pattern, if given, recognises the value that is meant.
func (o Object) LineOf(field string, pattern func(key string, value *yamlnodes.Node) bool) int {
	return o.offset + lineOf(o.node, field, pattern)
}

// Reading is what a file of manifests holds. Repaired is its text with the repairs, or "" if it needed none.
type Reading struct {
	Objects  []Object
	Notes    []*Problem
	Repaired string
}

// ReadObjects reads any number of documents, and Lists. Its error is a Problem.
func ReadObjects(file string, data []byte) (Reading, error) {
	if len(data) > largestManifests {
		return Reading{}, fileTooLarge.At(0).in(file, 0)
	}
	text, err := Decode(data)
	if problem, failed := errors.AsType[*Problem](err); failed {
		return Reading{}, problem.in(file, 0)
	}
	r, lines := reader{room: largestManifests}, splitLines(text)
	if problem := r.read(lines); problem != nil {
		return Reading{}, problem.in(file, 0)
	}
	read := Reading{Objects: r.objects}
	for _, note := range r.notes {
		read.Notes = append(read.Notes, note.in(file, 0))
	}
	slices.SortStableFunc(read.Notes, func(a, b *Problem) int { return a.Line - b.Line })
	if repaired := joinLines(lines); repaired != text && repaired != text+"\n" {
		read.Repaired = strings.TrimLeft(repaired, "\n")
	}
	return read, nil
}

// ReadStrictly turns one document into JSON. It repairs nothing, and refuses repeated keys. Its error is a Problem.
func ReadStrictly(data []byte) ([]byte, error) {
	text, err := Decode(data)
	if err != nil {
		return nil, err
	}
	if json.Valid([]byte(text)) {
		return []byte(text), nil
	}
	read, problem := readYAML(text, largestManifests)
	if problem != nil {
		return nil, problem
	}
	if repeats := Repeats(read.node); len(repeats) > 0 {
		return nil, repeats[0]
	}
	return read.json, nil
}

// Repeats has a Problem for each key that is set a second time.
func Repeats(root *yamlnodes.Node) (errs []error) {
	var repeats notes
	repeats.addRepeats(root)
	for _, note := range repeats {
		if note.Code == string(repeatedKey) {
			errs = append(errs, setTwice.At(note.Line, "key", note.Values["key"]))
		}
	}
	return errs
}

// Repair mends a pasted document, and reports whether that has given another text with one meaning.
func Repair(text string) (string, bool) {
	lines := splitLines(text)
	new(notes).unwrap(lines)
	mended, _, unclear := mend(lines, largestManifests)
	return joinLines(mended), unclear == nil && joinLines(mended) != text
}

func splitLines(text string) []string { return strings.Split(strings.TrimSuffix(text, "\n"), "\n") }
