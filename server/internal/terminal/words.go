package terminal

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strconv"
	"strings"
	"testing/fstest"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

const (
	mostVariables = 256
	mostWords     = 20_000
)

// Get implements expand.Environ.
func (sh *shell) Get(name string) expand.Variable {
	value, set := sh.variables[name]
	switch {
	case name == "?":
		value, set = strconv.Itoa(sh.status), true
	case name == "PWD", name == "HOME", strings.HasPrefix(name, "HOME "):
		// With no answer for "HOME root", ~root would be looked up among the server's users.
		value, set = ".", true
	}
	if !set || sh.budget.spend(len(value)) != nil {
		return expand.Variable{}
	}
	return expand.Variable{Set: true, Kind: expand.String, Str: value}
}

// Each implements expand.Environ. Nothing that this shell has lists its variables.
func (sh *shell) Each(func(string, expand.Variable) bool) {}

func (sh *shell) set(name, value string) error {
	sh.variables[name] = value
	return fit(sh.variables, name)
}

// fit takes a new entry out again if it has made its table too large.
func fit(table map[string]string, name string) error {
	size := 0
	for name, value := range table {
		size += len(name) + len(value)
	}
	if len(table) <= mostVariables && size <= longestText {
		return nil
	}
	delete(table, name)
	return fmt.Errorf("a terminal holds %d variables or aliases at most, of %d MiB in all", mostVariables, longestText>>20)
}

func (sh *shell) expander(ctx context.Context, std streams) *expand.Config {
	return &expand.Config{
		Env: sh,
		CmdSubst: func(w io.Writer, command *syntax.CmdSubst) error {
			inner, printed := sh.subshell(), &capture{budget: sh.budget}
			inner.runAll(ctx, command.Stmts, streams{std.in, printed, std.err})
			sh.status = inner.status
			_, err := io.WriteString(w, printed.text.String())
			return errors.Join(err, ctx.Err())
		},
		ReadDir2: func(folder string) ([]fs.DirEntry, error) {
			if folder != "." {
				return nil, nil
			}
			files, err := sh.files(ctx)
			listed := fstest.MapFS{}
			for name := range files {
				listed[name] = &fstest.MapFile{}
			}
			if err = errors.Join(err, sh.budget.spend(commandCost)); err != nil {
				return nil, err
			}
			return listed.ReadDir(folder)
		},
	}
}

// fields expands words into arguments.
func (sh *shell) fields(ctx context.Context, words []*syntax.Word, std streams) ([]string, error) {
	var fields []string
	for field, err := range expand.FieldsSeq(sh.expander(ctx, std), words...) {
		if err = errors.Join(err, sh.budget.spend(len(field)), ctx.Err()); err != nil {
			return nil, err
		}
		if fields = append(fields, field); len(fields) > mostWords {
			return nil, errors.New("argument list too long")
		}
	}
	return fields, nil
}

func (sh *shell) assign(ctx context.Context, assignments []*syntax.Assign, std streams) error {
	sh.status = 0
	for _, assignment := range assignments {
		if assignment.Naked {
			continue
		}
		value, err := expand.Literal(sh.expander(ctx, std), assignment.Value)
		if assignment.Append {
			value = sh.Get(assignment.Name.Value).Str + value
		}
		if err == nil {
			err = sh.set(assignment.Name.Value, value)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// hereDocument is the text of << or <<-, with variables filled in unless its delimiter was quoted.
func (sh *shell) hereDocument(ctx context.Context, redirect *syntax.Redirect, std streams) (text string, err error) {
	delimiter := redirect.Word.Lit()
	switch {
	case redirect.Hdoc == nil:
	case delimiter == "" || strings.Contains(delimiter, `\`):
		text = redirect.Hdoc.Lit()
	default:
		text, err = expand.Document(sh.expander(ctx, std), redirect.Hdoc)
	}
	if redirect.Op == syntax.DashHdoc {
		var flush strings.Builder
		for line := range strings.Lines(text) {
			flush.WriteString(strings.TrimLeft(line, "\t"))
		}
		text = flush.String()
	}
	return text, errors.Join(err, sh.budget.spend(len(text)))
}
