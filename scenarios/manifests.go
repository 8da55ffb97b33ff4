package scenarios

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"

	yamlnodes "go.yaml.in/yaml/v3"

	"github.com/kubestep/kubestep/engine/model"
)

const (
	largestManifests = 4 << 20
	largestObject    = 1 << 20
)

// Manifests are the objects of one file, with the lines that they came from.
type Manifests struct {
	// Notes say what was repaired, and what kubectl reads in a way that may surprise.
	Notes []*Problem
	// Repaired is the text as kubectl would have to be given it, or "" if it needed no repair.
	Repaired string

	file    string
	objects []manifest
}

type manifest struct {
	json json.RawMessage
	// node has the lines, which count from after offset.
	node   *yamlnodes.Node
	offset int
}

// ReadManifests reads YAML or JSON as kubectl does: any number of documents, and Lists. It also repairs a paste
// from a web page, where that has one meaning. Its errors are Problems.
func ReadManifests(file string, data []byte) (Manifests, error) {
	if len(data) > largestManifests {
		return Manifests{}, fileTooLarge.at(0).in(file, 0)
	}
	text, err := DecodeText(data)
	if problem, failed := errors.AsType[*Problem](err); failed {
		return Manifests{}, problem.in(file, 0)
	}
	r, lines := reader{room: largestManifests}, strings.Split(strings.TrimSuffix(text, "\n"), "\n")
	if problem := r.read(lines); problem != nil {
		return Manifests{}, problem.in(file, 0)
	}
	manifests := Manifests{file: file, objects: r.objects}
	for _, note := range r.notes {
		manifests.Notes = append(manifests.Notes, note.in(file, 0))
	}
	slices.SortStableFunc(manifests.Notes, func(a, b *Problem) int { return a.Line - b.Line })
	if repaired := joinLines(lines); repaired != text && repaired != text+"\n" {
		manifests.Repaired = strings.TrimLeft(repaired, "\n")
	}
	return manifests, nil
}

// InNamespace gives a namespace to the objects that name none, as kubectl's context does.
func (m Manifests) InNamespace(namespace string) Manifests {
	m.objects = slices.Clone(m.objects)
	for i, placed := range m.objects {
		var object, metadata fields
		if json.Unmarshal(placed.json, &object) != nil || json.Unmarshal(object["metadata"], &metadata) != nil || metadata == nil {
			continue
		}
		if named := string(metadata["namespace"]); named == "" || named == `""` || named == "null" {
			metadata["namespace"] = encode(namespace)
			object["metadata"] = encode(metadata)
			m.objects[i].json = encode(object)
		}
	}
	return m
}

// Command applies the objects.
func (m Manifests) Command() model.Command {
	command := model.Command{File: m.file}
	for _, object := range m.objects {
		command.Apply = append(command.Apply, object.json)
	}
	return command
}

// Problems finds the line for each refusal of the Command. It returns nil for any other error.
func (m Manifests) Problems(err error) []*Problem {
	var joined interface{ Unwrap() []error }
	if !errors.As(err, &joined) {
		return nil
	}
	var problems []*Problem
	for _, cause := range joined.Unwrap() {
		if refusal, ok := errors.AsType[*model.ObjectError](cause); ok {
			object := m.objects[refusal.Index]
			for _, found := range faultsOf(refusal.Err) {
				problem := &Problem{}
				if found.namespace != "" {
					problem = noNamespace.at(0, "namespace", found.namespace)
				}
				problem.Message = found.message
				problems = append(problems, problem.in(m.file, object.offset+lineOf(object.node, found.field, found.pattern)))
			}
		}
	}
	return problems
}
