package scenarios

import "fmt"

// Problem is something wrong at a place in a file.
type Problem struct {
	File string `json:"file,omitempty"`
	// Line counts from 1. It is 0 for a problem of the whole file.
	Line    int    `json:"line,omitempty"`
	Message string `json:"message"`
}

func (p *Problem) Error() string {
	switch {
	case p.Line == 0 && p.File == "":
		return p.Message
	case p.Line == 0:
		return p.File + ": " + p.Message
	case p.File == "":
		return fmt.Sprintf("line %d: %s", p.Line, p.Message)
	}
	return fmt.Sprintf("%s, line %d: %s", p.File, p.Line, p.Message)
}

// in places a problem of a document that begins after the given number of a file's lines.
func (p *Problem) in(file string, offset int) *Problem {
	return &Problem{File: file, Line: offset + p.Line, Message: p.Message}
}
