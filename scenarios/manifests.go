package scenarios

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/kubestep/kubestep/engine/model"
)

const largestManifests = 4 << 20

var (
	separator = regexp.MustCompile(`^---\s*(#.*)?$`)
	yamlLine  = regexp.MustCompile(`line (\d+): `)
	// The YAML library counts lines from 0 in these messages, and from 1 in its others.
	countedFromZero = regexp.MustCompile(`^did not find expected (key|node content|'-' indicator|',' or|<document start>)`)
)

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

// Problem is something wrong at a place in a file.
type Problem struct {
	File string `json:"file"`
	// Line counts from 1. It is 0 for a problem of the whole file.
	Line    int    `json:"line,omitempty"`
	Message string `json:"message"`
}

func (p *Problem) Error() string {
	if p.Line == 0 {
		return p.File + ": " + p.Message
	}
	return fmt.Sprintf("%s, line %d: %s", p.File, p.Line, p.Message)
}

// ReadManifests reads YAML or JSON as kubectl does: any number of documents, and Lists. Its errors are Problems.
func ReadManifests(file string, data []byte) (Manifests, error) {
	if len(data) > largestManifests {
		return Manifests{}, &Problem{File: file, Message: fmt.Sprintf("the file is larger than %d MiB", largestManifests>>20)}
	}
	text, err := decodeText(data)
	if err != nil {
		return Manifests{}, problemAt(file, 0, err)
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
	encoded, err := yaml.YAMLToJSONStrict([]byte(source))
	if err != nil {
		return problemAt(m.file, offset, explainSyntax(source, err))
	}
	if line := secondDocument(source); line > 0 {
		return &Problem{File: m.file, Line: offset + line, Message: "another document begins here; put a line with only --- before it"}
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

// problemAt turns an error that may name a line of a document into a Problem with the line of the file.
func problemAt(file string, offset int, err error) *Problem {
	message, line := err.Error(), 1
	if found := yamlLine.FindStringSubmatchIndex(message); found != nil {
		line, _ = strconv.Atoi(message[found[2]:found[3]])
		if message, _, _ = strings.Cut(message[found[1]:], "\n"); countedFromZero.MatchString(message) {
			line++
		}
	}
	return &Problem{File: file, Line: offset + line, Message: strings.TrimPrefix(message, "yaml: ")}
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
