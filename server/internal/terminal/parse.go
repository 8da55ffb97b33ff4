package terminal

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

const mostNodes = 20_000

var (
	errIncomplete = errors.New("the command goes on")
	errTooComplex = errors.New("this command has too many parts")
)

// parse reads a command as bash does, and refuses the parts of that language that this shell does not have.
func parse(source string) (*syntax.File, error) {
	if len(source) > longestInput {
		return nil, errTooMuchInput
	}
	script, err := syntax.NewParser().Parse(strings.NewReader(source), "")
	line := strings.TrimSuffix(source, "\n")
	switch backslashes := len(line) - len(strings.TrimRight(line, `\`)); {
	case syntax.IsIncomplete(err), err == nil && backslashes%2 == 1:
		return nil, errIncomplete
	case err != nil:
		return nil, err
	}
	nodes := 0
	syntax.Walk(script, func(node syntax.Node) bool {
		if nodes++; nodes > mostNodes {
			err = errTooComplex
		} else if r, ok := node.(*syntax.Redirect); ok && (r.Op == syntax.Hdoc || r.Op == syntax.DashHdoc) && !r.ClosePos.IsValid() {
			err = cmp.Or(err, errIncomplete)
		} else if name := unsupported(node); name != "" {
			err = cmp.Or(err, fmt.Errorf("%s: this terminal has no %s", node.Pos(), name))
		}
		return err == nil
	})
	return script, err
}

var defaulting = []syntax.ParExpOperator{syntax.DefaultUnset, syntax.DefaultUnsetOrNull, syntax.AlternateUnset, syntax.AlternateUnsetOrNull}

func unsupported(node syntax.Node) string {
	switch node := node.(type) {
	case *syntax.Stmt:
		if node.Background {
			return "background jobs; open another tab with +"
		}
	case *syntax.ParamExp:
		if node.Excl || node.Index != nil || node.Slice != nil || node.Repl != nil || node.Exp != nil && !slices.Contains(defaulting, node.Exp.Op) {
			return "such form of ${...}"
		}
	case *syntax.Assign:
		if node.Index != nil || node.Array != nil {
			return "arrays"
		}
	case *syntax.ForClause:
		if _, overWords := node.Loop.(*syntax.WordIter); !overWords || node.Select {
			return "such loop; try for i in $(seq 5)"
		}
	case *syntax.DeclClause:
		if node.Variant.Value != "export" {
			return node.Variant.Value
		}
	case *syntax.ProcSubst:
		return "process substitution; use a pipe"
	case *syntax.FuncDecl:
		return "functions; use alias"
	case *syntax.CaseClause, *syntax.TestClause, *syntax.ArithmCmd, *syntax.LetClause, *syntax.CoprocClause, *syntax.TimeClause, *syntax.ExtGlob:
		return "such construct"
	}
	return ""
}
