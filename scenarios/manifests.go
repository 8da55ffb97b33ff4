package scenarios

import (
	"encoding/json"
	"errors"
	"slices"

	"github.com/kubestep/kubestep/engine/model"
	"github.com/kubestep/kubestep/scenarios/internal/source"
)

// Problem is something wrong, or worth a warning, at a place in a file.
type Problem = source.Problem

// Manifests are the objects of one file, with the lines that they came from.
type Manifests struct {
	// Notes say what was repaired, and what kubectl reads in a way that may surprise.
	Notes []*Problem
	// Repaired is the text as kubectl would have to be given it, or "" if it needed no repair.
	Repaired string

	file    string
	objects []source.Object
}

// ReadManifests reads YAML or JSON as kubectl does: any number of documents, and Lists. It also repairs a paste
// from a web page, where that has one meaning. Its errors are Problems.
func ReadManifests(file string, data []byte) (Manifests, error) {
	read, err := source.ReadObjects(file, data)
	if err != nil {
		return Manifests{}, err
	}
	return Manifests{Notes: read.Notes, Repaired: read.Repaired, file: file, objects: read.Objects}, nil
}

// DecodeText reads a file as editors and shells save it: UTF-8 or UTF-16, with or without a byte-order mark,
// with any line endings. Its error is a Problem.
func DecodeText(data []byte) (string, error) { return source.Decode(data) }

// InNamespace gives a namespace to the objects that name none, as kubectl's context does.
func (m Manifests) InNamespace(namespace string) Manifests {
	m.objects = slices.Clone(m.objects)
	for i, placed := range m.objects {
		var object, metadata map[string]json.RawMessage
		if json.Unmarshal(placed.JSON, &object) != nil || json.Unmarshal(object["metadata"], &metadata) != nil || metadata == nil {
			continue
		}
		if named := string(metadata["namespace"]); named == "" || named == `""` || named == "null" {
			metadata["namespace"] = encode(namespace)
			object["metadata"] = encode(metadata)
			m.objects[i].JSON = encode(object)
		}
	}
	return m
}

// Command applies the objects.
func (m Manifests) Command() model.Command {
	command := model.Command{File: m.file}
	for _, object := range m.objects {
		command.Apply = append(command.Apply, object.JSON)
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
					problem = source.NoNamespace.At(0, "namespace", found.namespace)
				}
				problem.File, problem.Line, problem.Message = m.file, object.LineOf(found.field, found.pattern), found.message
				problems = append(problems, problem)
			}
		}
	}
	return problems
}

func encode(value any) json.RawMessage {
	encoded, _ := json.Marshal(value) // plain data, and what was JSON before
	return encoded
}
