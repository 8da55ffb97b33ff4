package terminal

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"github.com/kubestep/kubestep/server/internal/lab"
)

const nowhere = "/dev/null"

func (s *Session) files(ctx context.Context) (files map[string]string, err error) {
	err = s.api.Do(ctx, func(l *lab.Lab) error {
		files = l.Files()
		return nil
	})
	return files, err
}

func plainName(name string) string { return strings.TrimPrefix(name, "./") }

func noSuchFile(name string) error { return fmt.Errorf("%s: No such file or directory", name) }

func (sh *shell) readFile(ctx context.Context, name string) (string, error) {
	files, err := sh.files(ctx)
	text, exists := files[plainName(name)]
	if err == nil && !exists && name != nowhere {
		err = noSuchFile(name)
	}
	return text, errors.Join(err, sh.budget.spend(len(text)))
}

// changeFiles goes through even when the command has been interrupted, so that what it has printed is kept.
func (sh *shell) changeFiles(ctx context.Context, change func(*lab.Lab) error) error {
	if err := sh.budget.spend(saveCost); err != nil {
		return err
	}
	defer sh.send(Event{Type: Files})
	return sh.api.Do(context.WithoutCancel(ctx), change)
}

func (sh *shell) writeFile(ctx context.Context, name, text string, appending bool) error {
	if name == nowhere {
		return nil
	}
	return sh.changeFiles(ctx, func(l *lab.Lab) error {
		if appending {
			text = l.Files()[plainName(name)] + text
		}
		return l.SaveFile(plainName(name), text)
	})
}

// redirect returns a statement's streams, and a function that saves the files it has written.
func (sh *shell) redirect(ctx context.Context, redirects []*syntax.Redirect, std streams) (streams, func() error, error) {
	var saves []func() error
	for _, r := range redirects {
		target, err := expand.Literal(sh.expander(ctx, std), r.Word)
		to, text := &std.out, ""
		if r.N != nil && r.N.Value == "2" {
			to = &std.err
		}
		switch appending := r.Op == syntax.AppOut || r.Op == syntax.AppAll; {
		case err != nil:
		case r.Op == syntax.Hdoc, r.Op == syntax.DashHdoc:
			text, err = sh.hereDocument(ctx, r, std)
			std.in = strings.NewReader(text)
		case r.Op == syntax.WordHdoc:
			std.in = strings.NewReader(target + "\n")
		case r.Op == syntax.RdrIn:
			text, err = sh.readFile(ctx, target)
			std.in = strings.NewReader(text)
		case r.N != nil && r.N.Value != "1" && r.N.Value != "2":
			err = fmt.Errorf("%s: Bad file descriptor", r.N.Value)
		case r.Op == syntax.DplOut && (target == "1" || target == "2"):
			*to = map[string]io.Writer{"1": std.out, "2": std.err}[target]
		case r.Op == syntax.RdrOut, r.Op == syntax.RdrAll, appending:
			*to = io.Discard
			if target != nowhere {
				// Creating the file first refuses a bad name before the command has done anything.
				written := &capture{budget: sh.budget}
				*to, err = written, sh.writeFile(ctx, target, "", true)
				saves = append(saves, func() error { return sh.writeFile(ctx, target, written.text.String(), appending) })
			}
			if r.Op == syntax.RdrAll || r.Op == syntax.AppAll {
				std.err = std.out
			}
		default:
			err = fmt.Errorf("this terminal has no redirection %s%s", r.Op, target)
		}
		if err != nil {
			return std, nil, err
		}
	}
	return std, func() (err error) {
		for _, save := range saves {
			err = errors.Join(err, save())
		}
		return err
	}, nil
}
