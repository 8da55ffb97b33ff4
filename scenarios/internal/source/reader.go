package source

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"
)

var separator = regexp.MustCompile(`^---[\s\pZ]*(#.*)?$`)

// fields are those of a JSON object.
type fields map[string]json.RawMessage

func (f fields) text(name string) (text string) {
	_ = json.Unmarshal(f[name], &text) // what is not a string counts as not set
	return text
}

func encode(value any) json.RawMessage {
	encoded, _ := json.Marshal(value) // strings, and what was JSON before
	return encoded
}

// reader gathers the objects of a file.
type reader struct {
	objects []Object
	notes   notes
	// room is what aliases may still expand to.
	room int
}

// read leaves the lines repaired.
func (r *reader) read(lines []string) *Problem {
	r.notes.unwrap(lines)
	for start, end := 0, 0; end <= len(lines); end++ {
		if end < len(lines) && (!strings.HasPrefix(lines[end], "---") || !separator.MatchString(lines[end])) {
			continue
		}
		if problem := r.readPart(lines[start:end], start); problem != nil {
			return problem.in("", start)
		}
		if end < len(lines) && strings.ContainsFunc(strings.Split(lines[end], "#")[0], isOddSpace) {
			r.notes.add(fixedSpaces.At(end + 1))
			lines[end] = strings.Map(plainSpace, lines[end])
		}
		start = end + 1
	}
	if len(r.objects) == 0 {
		return cmp.Or(foreignText(lines), noObjects.At(0))
	}
	return nil
}

// readPart reads the lines between two separators. Those of its problem count from the first of them.
func (r *reader) readPart(lines []string, offset int) *Problem {
	if !slices.ContainsFunc(lines, needsParsing) {
		return nil
	}
	source := joinLines(lines)
	// Only a List or a series of JSON values can be so long, and the others need not be parsed to know it.
	if len(source) > largestObject && !strings.Contains(source, "items") && strings.Count(source, `"kind"`) < 2 {
		return tooLarge.At(1 + max(slices.IndexFunc(lines, hasContent), 0))
	}
	mended, repairs, problem := mend(lines, r.room)
	if problem != nil {
		return problem
	}
	copy(lines, mended)
	documents, problem := readDocuments(joinLines(lines), r.room)
	if problem != nil {
		return problem
	}
	for _, note := range repairs {
		r.notes.add(note.in("", offset))
	}
	for _, read := range documents {
		r.room -= max(read.size-len(source), 0)
		for _, note := range read.notes {
			r.notes.add(note.in("", offset+read.offset))
		}
		if problem := r.add(Object{read.json, read.node, offset + read.offset}); problem != nil {
			return cmp.Or(foreignText(lines), problem.in("", read.offset))
		}
	}
	return nil
}

func needsParsing(line string) bool {
	text := strings.TrimLeft(line, " ")
	return text != "" && text[0] != '#'
}

// add takes a document, which is empty, an object or a List.
func (r *reader) add(whole Object) *Problem {
	if string(whole.JSON) == "null" {
		return nil
	}
	if depthOf(whole.JSON) > Deepest {
		return tooDeep.At(whole.node.Line)
	}
	list, problem := whole.fields(nil)
	if problem != nil {
		return problem
	}
	kind, isList := strings.CutSuffix(list.text("kind"), "List")
	if !isList || list["items"] == nil && kind != "" {
		return r.addObject(whole)
	}
	var items []json.RawMessage
	if json.Unmarshal(list["items"], &items) != nil {
		return fieldNotSet.At(lineOf(whole.node, "items", nil), "field", "items")
	}
	_, nodes := Child(whole.node, "items")
	for i, encoded := range items {
		item := Object{encoded, whole.node, whole.offset}
		if nodes != nil && i < len(resolved(nodes).Content) {
			item.node = resolved(nodes).Content[i]
		}
		// The items of a PodList need not say that they are Pods.
		implied := fields{"apiVersion": list["apiVersion"], "kind": encode(kind)}
		if _, problem := item.fields(implied); problem != nil {
			return problem
		}
		if problem := r.addObject(item); problem != nil {
			return problem
		}
	}
	return nil
}

// fields checks that this is an object. One that names no type at all is given the implied one.
func (o *Object) fields(implied fields) (fields, *Problem) {
	var object fields
	if json.Unmarshal(o.JSON, &object) != nil || object == nil {
		return nil, notAnObject.At(o.node.Line)
	}
	if implied.text("kind") != "" && object["kind"] == nil && object["apiVersion"] == nil {
		maps.Copy(object, implied)
		o.JSON = encode(object)
	}
	for _, name := range []string{"apiVersion", "kind"} {
		if object.text(name) == "" {
			return nil, fieldNotSet.At(lineOf(o.node, name, nil), "field", name)
		}
	}
	return object, nil
}

func (r *reader) addObject(object Object) *Problem {
	var compact bytes.Buffer
	if json.Compact(&compact, object.JSON) != nil || compact.Len() > largestObject {
		return tooLarge.At(object.node.Line)
	}
	object.JSON = compact.Bytes()
	r.objects = append(r.objects, object)
	return nil
}
