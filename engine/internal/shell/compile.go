package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Program is a compiled script. It is never changed, so that a process is only a position in it.
type Program struct {
	code []instruction
	// native marks a program that stands for a binary of an image. It runs tools in its own process,
	// may use those whose names begin with @, and takes signals at once.
	native bool
	// handlers are the scripts of a native program's traps, which all containers of its image share.
	handlers map[string]*Program
}

type opcode int

const (
	opCommand    opcode = iota // a simple command or a declaration
	opCondition                // [[ ]] or (( ))
	opUnmodelled               // syntax that has no behaviour here
	opCapture                  // forks for a substitution; like the next four, the parent goes on at target
	opSubshell
	opBackground
	opStage
	opLastStage
	opQuit     // ends a fork
	opRedirect // or goes to target if that fails
	opLoop     // begins one that is left at target and goes round at again
	opWhile    // leaves the loop if the status is not as wanted
	opNext     // gives a for loop's variable its next value, or leaves the loop
	opPop      // ends a redirection or a loop
	opCase
	opBranch // to target, unless the status is as wanted
	opJump
	opNot
	opSucceed
	opCheck  // for set -e
	opDefine // a function that ends before target
	opReturn
	opRead // commands from stdin
)

type instruction struct {
	op            opcode
	node          syntax.Node
	target, again int
	// within lists the ${x:-…} and their kin in whose words a substitution stands. It runs only if they all choose those.
	within []*syntax.ParamExp
	// arms are where the items of a case begin.
	arms []int
	// wantsFailure turns opBranch and opWhile round, and endless marks a loop that plainly never ends.
	wantsFailure, endless bool
	place
}

// place is what follows from where a command stands.
type place struct {
	// last says that nothing follows it as long as it works, and tail that nothing follows it at all.
	last, tail bool
	// tested says that its failure is looked at, and so does not count for set -e.
	tested bool
}

func (p place) inner() place { return place{tested: p.tested} }

type compiler struct{ code []instruction }

// readingProgram is a shell that takes its commands from stdin.
var readingProgram = &Program{code: []instruction{{op: opRead}, {op: opJump}}}

// Native compiles a program of an image.
func Native(script string) (*Program, error) {
	program, err := compile(script, false)
	if err != nil {
		return nil, err
	}
	program.native, program.handlers = true, map[string]*Program{}
	for _, in := range program.code {
		if handler, sets := quotedTrap(in.node); sets {
			if program.handlers[handler], err = Native(handler); err != nil {
				return nil, err
			}
		}
	}
	return program, nil
}

// quotedTrap is the script of a command of the form trap 'SCRIPT' SIGNAL.
func quotedTrap(node syntax.Node) (script string, is bool) {
	if statement, is := node.(*syntax.Stmt); is {
		node = statement.Cmd
	}
	if call, is := node.(*syntax.CallExpr); is && len(call.Args) > 2 && call.Args[0].Lit() == "trap" {
		if quoted, is := call.Args[1].Parts[0].(*syntax.SglQuoted); is {
			return quoted.Value, true
		}
	}
	return "", false
}

// compile reads a script. With replaces, its last command takes the shell's place, as that of sh -c does.
func compile(script string, replaces bool) (*Program, error) {
	if len(script) > longestScript {
		return nil, unmodelled("a script this long")
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		return nil, err
	}
	var c compiler
	c.list(file.Stmts, place{last: true, tail: replaces})
	c.emit(instruction{op: opReturn})
	return &Program{code: c.code}, nil
}

func (c *compiler) emit(in instruction) int {
	c.code = append(c.code, in)
	return len(c.code) - 1
}

// land makes the next instruction the target of the one at index.
func (c *compiler) land(index int) { c.code[index].target = len(c.code) }

func (c *compiler) list(statements []*syntax.Stmt, at place) {
	for i, statement := range statements {
		if i == len(statements)-1 {
			c.statement(statement, at)
		} else {
			c.statement(statement, at.inner())
		}
	}
}

func (c *compiler) fork(in instruction, statements ...*syntax.Stmt) {
	start := c.emit(in)
	c.list(statements, place{last: true, tail: true, tested: in.tested})
	c.emit(instruction{op: opQuit})
	c.land(start)
}

// captures runs the substitutions in a node ahead of the instruction that expands it.
func (c *compiler) captures(node syntax.Node, within ...*syntax.ParamExp) {
	syntax.Walk(node, func(inner syntax.Node) bool {
		if p, is := inner.(*syntax.ParamExp); is && p.Param != nil && p.Param.Value != "" && p.Index == nil && p.Exp != nil && p.Exp.Word != nil {
			c.captures(p.Exp.Word, append(slices.Clip(within), p)...)
			return false
		}
		substitution, found := inner.(*syntax.CmdSubst)
		if found && fileRead(substitution) == nil {
			c.fork(instruction{op: opCapture, node: substitution, within: within}, substitution.Stmts...)
			return false
		}
		return true
	})
}

// fileRead is the file of a $(<file), or nil.
func fileRead(substitution *syntax.CmdSubst) *syntax.Word {
	if s := substitution.Stmts; len(s) == 1 && s[0].Cmd == nil && len(s[0].Redirs) == 1 && s[0].Redirs[0].Op == syntax.RdrIn {
		return s[0].Redirs[0].Word
	}
	return nil
}

func (c *compiler) statement(statement *syntax.Stmt, at place) {
	plain := *statement
	switch {
	case statement.Background:
		plain.Background = false
		c.fork(instruction{op: opBackground}, &plain)
		return
	case statement.Negated:
		plain.Negated = false
		c.statement(&plain, place{tested: true})
		c.emit(instruction{op: opNot})
		return
	}
	switch statement.Cmd.(type) {
	case *syntax.CallExpr, *syntax.DeclClause, *syntax.TestClause, *syntax.ArithmCmd:
		c.captures(statement.Cmd)
	}
	if len(statement.Redirs) == 0 {
		if c.command(statement.Cmd, at) && !at.tested {
			c.emit(instruction{op: opCheck})
		}
		return
	}
	for _, redirect := range statement.Redirs {
		c.captures(redirect)
	}
	start := c.emit(instruction{op: opRedirect, node: statement})
	checked := c.command(statement.Cmd, at)
	c.land(start)
	c.emit(instruction{op: opPop})
	if checked && !at.tested {
		c.emit(instruction{op: opCheck})
	}
}

// command reports whether set -e looks at the command's own status.
func (c *compiler) command(command syntax.Command, at place) (checked bool) {
	switch command := command.(type) {
	case nil:
		c.emit(instruction{op: opSucceed})
	case *syntax.CallExpr, *syntax.DeclClause:
		c.emit(instruction{op: opCommand, node: command, place: at})
	case *syntax.TestClause, *syntax.ArithmCmd:
		c.emit(instruction{op: opCondition, node: command})
	case *syntax.Subshell:
		c.fork(instruction{op: opSubshell, place: at}, command.Stmts...)
	case *syntax.BinaryCmd:
		return c.binary(command, at)
	default:
		c.compound(command, at)
		return false
	}
	return true
}

func (c *compiler) compound(command syntax.Command, at place) {
	switch command := command.(type) {
	case *syntax.Block:
		c.list(command.Stmts, at)
	case *syntax.IfClause:
		c.conditional(command, at)
	case *syntax.WhileClause:
		c.while(command, at)
	case *syntax.ForClause:
		c.forLoop(command, at)
	case *syntax.CaseClause:
		c.cases(command, at)
	case *syntax.FuncDecl:
		start := c.emit(instruction{op: opDefine, node: command})
		c.statement(command.Body, place{last: true})
		c.emit(instruction{op: opReturn})
		c.land(start)
	default:
		c.emit(instruction{op: opUnmodelled, node: command, place: at})
	}
}

func (c *compiler) binary(command *syntax.BinaryCmd, at place) (checked bool) {
	if command.Op == syntax.AndStmt || command.Op == syntax.OrStmt {
		or := command.Op == syntax.OrStmt
		// In "server || exit 1" the server is the last command, as long as it works.
		c.statement(command.X, place{last: at.last && or, tested: true})
		branch := c.emit(instruction{op: opBranch, wantsFailure: or})
		c.statement(command.Y, at)
		c.land(branch)
		c.code[branch].again = len(c.code)
		return false
	}
	stages := pipeline(&syntax.Stmt{Cmd: command})
	for _, stage := range stages[:len(stages)-1] {
		c.fork(instruction{op: opStage, place: at}, stage)
	}
	c.fork(instruction{op: opLastStage, place: at}, stages[len(stages)-1])
	return true
}

func pipeline(statement *syntax.Stmt) []*syntax.Stmt {
	pipe, found := statement.Cmd.(*syntax.BinaryCmd)
	if !found || pipe.Op != syntax.Pipe && pipe.Op != syntax.PipeAll {
		return []*syntax.Stmt{statement}
	}
	stages := pipeline(pipe.X)
	if pipe.Op == syntax.PipeAll {
		merged := *stages[len(stages)-1]
		stdout := &syntax.Word{Parts: []syntax.WordPart{&syntax.Lit{Value: "1"}}}
		merged.Redirs = append(slices.Clip(merged.Redirs), &syntax.Redirect{Op: syntax.DplOut, N: &syntax.Lit{Value: "2"}, Word: stdout})
		stages[len(stages)-1] = &merged
	}
	return append(stages, pipeline(pipe.Y)...)
}

func (c *compiler) conditional(clause *syntax.IfClause, at place) {
	if clause == nil {
		c.emit(instruction{op: opSucceed})
		return
	}
	if len(clause.Cond) == 0 {
		c.list(clause.Then, at)
		return
	}
	c.list(clause.Cond, place{tested: true})
	branch := c.emit(instruction{op: opBranch})
	c.list(clause.Then, at)
	over := c.emit(instruction{op: opJump})
	c.land(branch)
	c.conditional(clause.Else, at)
	c.land(over)
	c.code[branch].again = len(c.code)
}

func (c *compiler) while(loop *syntax.WhileClause, at place) {
	start := c.emit(instruction{op: opLoop, again: len(c.code) + 1})
	c.list(loop.Cond, place{tested: true})
	c.emit(instruction{op: opWhile, wantsFailure: loop.Until, endless: !loop.Until && alwaysHolds(loop.Cond)})
	c.endLoop(start, loop.Do, at)
}

func alwaysHolds(condition []*syntax.Stmt) bool {
	if len(condition) != 1 || condition[0].Negated {
		return false
	}
	call, simple := condition[0].Cmd.(*syntax.CallExpr)
	return simple && len(call.Args) > 0 && slices.Contains([]string{"true", ":", "sleep"}, call.Args[0].Lit())
}

func (c *compiler) forLoop(loop *syntax.ForClause, at place) {
	counted, isCounted := loop.Loop.(*syntax.CStyleLoop)
	c.captures(loop.Loop)
	if !isCounted {
		start := c.emit(instruction{op: opLoop, node: loop.Loop, again: len(c.code) + 1})
		c.emit(instruction{op: opNext, node: loop.Loop})
		c.endLoop(start, loop.Do, at)
		return
	}
	calculate := func(expression syntax.ArithmExpr) {
		if expression == nil {
			c.emit(instruction{op: opSucceed})
		} else {
			c.emit(instruction{op: opCondition, node: &syntax.ArithmCmd{X: expression}})
		}
	}
	calculate(counted.Init)
	start := c.emit(instruction{op: opLoop, again: len(c.code) + 2})
	first := c.emit(instruction{op: opJump})
	calculate(counted.Post)
	c.land(first)
	calculate(counted.Cond)
	c.emit(instruction{op: opWhile})
	c.endLoop(start, loop.Do, at)
}

func (c *compiler) endLoop(start int, body []*syntax.Stmt, at place) {
	c.list(body, at.inner())
	c.emit(instruction{op: opJump, target: c.code[start].again})
	c.land(start)
	c.emit(instruction{op: opPop})
}

func (c *compiler) cases(clause *syntax.CaseClause, at place) {
	c.captures(clause.Word)
	start := c.emit(instruction{op: opCase, node: clause})
	exits := []int{start}
	for _, item := range clause.Items {
		c.code[start].arms = append(c.code[start].arms, len(c.code))
		c.list(item.Stmts, at)
		if item.Op != syntax.Fallthrough {
			exits = append(exits, c.emit(instruction{op: opJump}))
		}
	}
	for _, exit := range exits {
		c.land(exit)
	}
}
