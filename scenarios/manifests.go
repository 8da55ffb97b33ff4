package scenarios

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/kubestep/kubestep/engine/model"
)

const largestManifests = 4 << 20

var separator = regexp.MustCompile(`^---\s*(#.*)?$`)

// Manifests are the objects of one file, with the lines that they came from.
type Manifests struct {
	file    string
	objects []manifest
}

type manifest struct {
	json json.RawMessage
	// source is the YAML document, which begins after the given number of lines.
	source string
	offset int
	// path leads to the object within the document, if that is a List.
	path string
}

// ReadManifests reads YAML or JSON as kubectl does: any number of documents, and Lists. Its errors are Problems.
func ReadManifests(file string, data []byte) (Manifests, error) {
	if len(data) > largestManifests {
		return Manifests{}, &Problem{File: file, Message: fmt.Sprintf("the file is larger than %d MiB", largestManifests>>20)}
	}
	text, problem := decodeText(data)
	if problem != nil {
		return Manifests{}, problem.in(file, 0)
	}
	manifests, lines, start := Manifests{file: file}, strings.Split(text, "\n"), 0
	for end := 0; end <= len(lines); end++ {
		if end < len(lines) && !separator.MatchString(lines[end]) {
			continue
		}
		if err := manifests.add(strings.Join(lines[start:end], "\n")+"\n", start); err != nil {
			return Manifests{}, err
		}
		start = end + 1
	}
	if len(manifests.objects) == 0 {
		return Manifests{}, &Problem{File: file, Message: "no objects passed to apply"}
	}
	return manifests, nil
}

func (m *Manifests) add(source string, offset int) error {
	encoded, problem := toJSON(source)
	if problem != nil {
		return problem.in(m.file, offset)
	}
	var list struct {
		Kind  string            `json:"kind"`
		Items []json.RawMessage `json:"items"`
	}
	switch {
	case string(encoded) == "null":
	case json.Unmarshal(encoded, &list) == nil && strings.HasSuffix(list.Kind, "List"):
		for i, item := range list.Items {
			m.objects = append(m.objects, manifest{item, source, offset, fmt.Sprintf("items[%d].", i)})
		}
	default:
		m.objects = append(m.objects, manifest{encoded, source, offset, ""})
	}
	return nil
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
				line := object.offset + lineOf(object.source, object.path+found.field, found.pattern)
				problems = append(problems, &Problem{File: m.file, Line: line, Message: found.message})
			}
		}
	}
	return problems
}
