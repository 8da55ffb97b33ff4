package terminal

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"sync"

	"mvdan.cc/sh/v3/syntax"
)

const (
	failed      = 1
	interrupted = 130
)

// shell is the state of a terminal's shell, or of a subshell.
type shell struct {
	*Session
	variables map[string]string
	aliases   map[string]string
	status    int
	budget    *budget
	// breaking is set from a break until its loop has ended.
	breaking bool
}

// streams are a command's standard ones. in is nil for the keyboard.
type streams struct {
	in       io.Reader
	out, err io.Writer
}

func newShell(session *Session) *shell {
	return &shell{Session: session, variables: map[string]string{}, aliases: map[string]string{"k": "kubectl"}}
}

func (sh *shell) subshell() *shell {
	twin := *sh
	twin.variables, twin.aliases = maps.Clone(sh.variables), maps.Clone(sh.aliases)
	return &twin
}

func (sh *shell) runScript(ctx context.Context, script *syntax.File) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	sh.budget, sh.breaking = &budget{stop: stop}, false
	std := streams{out: &screen{session: sh.Session, budget: sh.budget, stream: Stdout}, err: &screen{session: sh.Session, budget: sh.budget, stream: Stderr}}
	sh.guarded(func() { sh.runAll(ctx, script.Stmts, std) })
	if cause := context.Cause(ctx); errors.Is(cause, errInterrupted) {
		sh.status = interrupted
	} else if cause != nil {
		sh.status = failed
		sh.send(Event{Type: Stderr, Text: "sh: " + cause.Error() + "\n"})
	}
}

// guarded lets a panic end the command line, and not the server.
func (sh *shell) guarded(run func()) {
	defer func() {
		if cause := recover(); cause != nil {
			slog.Error("a terminal panicked", "cause", cause)
			sh.budget.stop(errors.New("this command hit a bug in kubestep"))
		}
	}()
	run()
}

func (sh *shell) stopped(ctx context.Context) bool { return ctx.Err() != nil || sh.breaking }

func (sh *shell) complain(std streams, who string, err error) {
	if sh.status = failed; !errors.Is(err, errSilent) {
		_, _ = fmt.Fprintf(std.err, "%s: %v\n", who, err) // there is nowhere else to say it
	}
}

func (sh *shell) runAll(ctx context.Context, statements []*syntax.Stmt, std streams) {
	for _, statement := range statements {
		if sh.stopped(ctx) || sh.budget.spend(commandCost) != nil {
			return
		}
		redirected, finish, err := sh.redirect(ctx, statement.Redirs, std)
		if err == nil {
			sh.run(ctx, statement.Cmd, redirected)
			err = finish()
		}
		if err != nil && ctx.Err() == nil {
			sh.complain(std, "sh", err)
		}
		if statement.Negated {
			sh.status = 1 - min(sh.status, 1)
		}
	}
}

func (sh *shell) run(ctx context.Context, command syntax.Command, std streams) {
	var err error
	switch command := command.(type) {
	case *syntax.CallExpr:
		err = sh.call(ctx, command, std)
	case *syntax.DeclClause:
		err = sh.assign(ctx, command.Args, std)
	case *syntax.Block:
		sh.runAll(ctx, command.Stmts, std)
	case *syntax.Subshell:
		inner := sh.subshell()
		inner.runAll(ctx, command.Stmts, std)
		sh.status = inner.status
	case *syntax.BinaryCmd:
		sh.runPair(ctx, command, std)
	case *syntax.IfClause:
		sh.runIf(ctx, command, std)
	case *syntax.WhileClause:
		for sh.runAll(ctx, command.Cond, std); !sh.stopped(ctx) && (sh.status == 0) != command.Until; sh.runAll(ctx, command.Cond, std) {
			sh.runAll(ctx, command.Do, std)
		}
		sh.status, sh.breaking = 0, false
	case *syntax.ForClause:
		err = sh.runFor(ctx, command.Loop.(*syntax.WordIter), command.Do, std)
	}
	if err != nil && ctx.Err() == nil {
		sh.complain(std, "sh", err)
	}
}

func (sh *shell) runPair(ctx context.Context, pair *syntax.BinaryCmd, std streams) {
	first, second := []*syntax.Stmt{pair.X}, []*syntax.Stmt{pair.Y}
	if pair.Op == syntax.AndStmt || pair.Op == syntax.OrStmt {
		if sh.runAll(ctx, first, std); (sh.status == 0) == (pair.Op == syntax.AndStmt) {
			sh.runAll(ctx, second, std)
		}
		return
	}
	in, out := io.Pipe()
	writer, reader, writerStd := sh.subshell(), sh.subshell(), streams{std.in, out, std.err}
	if pair.Op == syntax.PipeAll {
		writerStd.err = out
	}
	var writing sync.WaitGroup
	defer writing.Wait()
	// A writer whose reader has gone ends at its next write, as by SIGPIPE.
	writerCtx, stopWriter := context.WithCancel(ctx)
	writerStd.out = pipeEnd{out, sh.budget, stopWriter}
	writing.Go(func() {
		defer stopWriter()
		writer.guarded(func() { writer.runAll(writerCtx, first, writerStd) })
		_ = out.Close() // it never fails
	})
	defer func() { _ = in.Close() }()
	reader.runAll(ctx, second, streams{in, std.out, std.err})
	sh.status = reader.status
}

type pipeEnd struct {
	pipe   io.Writer
	budget *budget
	broken func()
}

func (p pipeEnd) Write(b []byte) (int, error) {
	n, err := p.pipe.Write(b)
	if err != nil {
		p.broken()
		return n, err
	}
	return n, p.budget.spend(n)
}

func (sh *shell) runIf(ctx context.Context, clause *syntax.IfClause, std streams) {
	for ; clause != nil; clause = clause.Else {
		if sh.runAll(ctx, clause.Cond, std); sh.status == 0 || len(clause.Cond) == 0 {
			sh.runAll(ctx, clause.Then, std)
			return
		}
	}
	sh.status = 0
}

func (sh *shell) runFor(ctx context.Context, loop *syntax.WordIter, body []*syntax.Stmt, std streams) error {
	values, err := sh.fields(ctx, loop.Items, std)
	for i := 0; err == nil && i < len(values) && !sh.stopped(ctx); i++ {
		if err = sh.set(loop.Name.Value, values[i]); err == nil {
			sh.runAll(ctx, body, std)
		}
	}
	sh.breaking = false
	return err
}
