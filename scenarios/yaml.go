package scenarios

import (
	"encoding/json"
	"errors"
	"io"
	"regexp"
	"strconv"
	"strings"

	yamlnodes "go.yaml.in/yaml/v3"
	"sigs.k8s.io/yaml"
)

var (
	yamlLine = regexp.MustCompile(`line (\d+): (.*)`)
	// The YAML library counts lines from 0 in these messages, and from 1 in its others.
	countedFromZero = regexp.MustCompile(`^did not find expected (key|node content|'-' indicator|',' or|<document start>)`)

	// usualSlips are causes that the library's own messages do not name.
	usualSlips = []struct {
		pattern *regexp.Regexp
		message string
	}{
		{regexp.MustCompile(`^ *\t\s*\S`), "YAML is indented with spaces, and this line has a tab"},
		{regexp.MustCompile(`^ *(- *)?([\w./-]+:)?[\x{a0}\x{3000}]`), "this line has non-breaking or full-width spaces; use plain ones"},
		{regexp.MustCompile(`^ *(- )?[\w./-]+：`), "this line has a full-width colon; use a plain one, and a space after it"},
		{regexp.MustCompile("^```"), "remove the ``` fence, which is not part of the YAML"},
	}
)

// toJSON converts one YAML document as kubectl does, but refuses repeated keys.
func toJSON(source string) ([]byte, *Problem) {
	// JSON stays as it is: YAML forbids some characters that a JSON string may hold.
	if json.Valid([]byte(source)) {
		return []byte(strings.TrimSpace(source)), nil
	}
	encoded, err := yaml.YAMLToJSONStrict([]byte(source))
	if err != nil {
		return nil, explain(source, syntaxProblem(err))
	}
	if line := secondDocument(source); line > 0 {
		return nil, &Problem{Line: line, Message: "another document begins here; put a line with only --- before it"}
	}
	return encoded, nil
}

func syntaxProblem(err error) *Problem {
	found := yamlLine.FindStringSubmatch(err.Error())
	if found == nil {
		return &Problem{Line: 1, Message: strings.TrimPrefix(err.Error(), "yaml: ")}
	}
	line, _ := strconv.Atoi(found[1])
	if countedFromZero.MatchString(found[2]) {
		line++
	}
	return &Problem{Line: line, Message: found[2]}
}

// explain looks for a usual slip on the line of a problem, and on those next to it.
func explain(source string, problem *Problem) *Problem {
	lines := strings.Split(source, "\n")
	for number := max(problem.Line-1, 1); number <= min(problem.Line+1, len(lines)); number++ {
		for _, slip := range usualSlips {
			if slip.pattern.MatchString(lines[number-1]) {
				return &Problem{Line: number, Message: slip.message}
			}
		}
	}
	return problem
}

// secondDocument is the line at which more follows a complete document, which the converter would drop unseen, or 0.
func secondDocument(source string) int {
	decoder := yamlnodes.NewDecoder(strings.NewReader(source))
	var first, second yamlnodes.Node
	if decoder.Decode(&first) != nil {
		return 0
	}
	switch err := decoder.Decode(&second); {
	case errors.Is(err, io.EOF):
		return 0
	case err != nil:
		return syntaxProblem(err).Line
	}
	return second.Line
}
